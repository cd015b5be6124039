import report
from report.builtin.diagnostics._rivals import encompassing_model, titled


@report.test
def encompassing(least_squares: report.Model, *, rival: report.Model) -> report.TestResult:
    """Wald's test, under this model's covariance, that the terms which only a `rival` model has add nothing.

    Example:
        tests:
          - encompassing: habit
    """
    both, added = encompassing_model(least_squares, rival)
    return titled(both.test_zero(added), "encompassing", rival)

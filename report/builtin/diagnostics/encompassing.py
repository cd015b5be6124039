import report
from report.builtin.diagnostics._rivals import encompassing_model, titled


@report.test
def encompassing(least_squares: report.Model, *, other: report.Model) -> report.TestResult:
    """Wald's test, under this model's covariance, that the terms only in the `other` model add nothing.

    Example:
        tests:
          - encompassing: habit
    """
    both, added = encompassing_model(least_squares, other)
    return titled(both.test_zero(added), "encompassing", other)

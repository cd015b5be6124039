import report
from report.builtin.diagnostics._rivals import encompassing_model, phrase, titled, with_columns


@report.test
def j_test(least_squares: report.Model, *, other: report.Model) -> report.TestResult:
    """Davidson and MacKinnon's test of this model against the `other`, where the two are not nested.

    It is the t test, under this model's covariance, of the other's fitted values as an added regressor.
    Both models may be rejected, or neither, so test each against the other.

    Example:
        tests:
          - j_test: habit
    """
    encompassing_model(least_squares, other)
    larger, added = with_columns(least_squares, (other.whole("X") @ other.coef)[:, None])
    if not added or (row := larger.coefficients[added[0]]).statistic is None:
        raise report.NotApplicable(phrase("contained", rival=other.name))
    df = larger.inference.df
    result = report.TestResult(
        row.statistic, row.p_value, [df] if df else (), distribution="t" if df else "z"
    )
    return titled(result, "j_test", other)

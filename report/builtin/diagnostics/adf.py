import report
from report.builtin.diagnostics._series_tests import adf_test
from report.kits.series import Criterion, LagCount, model_series


@report.test
def adf(
    sample: report.Sample,
    *,
    column: report.Expression | None = None,
    lags: int | Criterion | None = None,
    trend: bool = False,
    max_lags: LagCount | None = None,
) -> report.TestResult:
    """The augmented Dickey–Fuller test that a series has a unit root, against its being stationary.

    `column` is a column or an expression, by default the outcome. It is read on the rows of the model's
    `subset` and `by` group; in a panel, the model must be of one unit. The regression has a constant, a
    `trend` if asked, and `lags` lagged differences: by default ⌊(T − 1)^(1/3)⌋, up to 24. `lags: aic`, `bic`
    or `hq` chooses from 0 to `max_lags`, which is ⌊12·(T/100)^(1/4)⌋ by default, on one sample.

    Example:
        tests:
          - adf: {column: income, lags: 1, trend: true}
    """
    return adf_test(model_series(sample, [column or sample.outcome.name]), lags, max_lags, trend=trend)

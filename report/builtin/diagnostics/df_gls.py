import report
from report.builtin.diagnostics._series_tests import df_gls_test
from report.kits.series import Criterion, LagCount, model_series


@report.test
def df_gls(
    sample: report.Sample,
    *,
    column: report.Expression | None = None,
    lags: LagCount | Criterion | None = None,
    trend: bool = False,
    max_lags: LagCount | None = None,
) -> report.TestResult:
    """Elliott, Rothenberg and Stock's test that a series has a unit root. It has more power than `adf`.

    The mean, and any `trend`, are first removed by generalized least squares. The options are as for `adf`,
    and the series must have no gaps.

    Example:
        tests:
          - df_gls: {column: income, lags: aic, trend: true}
    """
    return df_gls_test(model_series(sample, [column or sample.outcome.name]), lags, max_lags, trend=trend)

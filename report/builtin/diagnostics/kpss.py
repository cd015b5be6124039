import report
from report.builtin.diagnostics._series_tests import kpss_test
from report.kits.series import LagCount, model_series


@report.test
def kpss(
    sample: report.Sample,
    *,
    column: report.Expression | None = None,
    lags: LagCount | None = None,
    trend: bool = False,
) -> report.TestResult:
    """The KPSS test that a series is stationary, around its mean or a `trend`, against a unit root.

    `column` is as for `adf`, and must have no gaps. The long-run variance has Bartlett's weights on `lags`
    lags: by default ⌊4·(T/100)^(1/4)⌋. The p-value is from the whole limiting distribution.

    Example:
        tests:
          - kpss: {column: income, trend: true}
    """
    return kpss_test(model_series(sample, [column or sample.outcome.name]), lags, trend=trend)

import report
from report.builtin.diagnostics._series_tests import phillips_perron_test
from report.kits.series import LagCount, model_series


@report.test
def phillips_perron(
    sample: report.Sample,
    *,
    column: report.Expression | None = None,
    lags: LagCount | None = None,
    trend: bool = False,
) -> report.TestResult:
    """Phillips and Perron's test that a series has a unit root, against its being stationary.

    The statistic is Z(τ), with MacKinnon's p-value. The options are as for `kpss`.

    Example:
        tests:
          - phillips_perron: {column: income, trend: true}
    """
    return phillips_perron_test(model_series(sample, [column or sample.outcome.name]), lags, trend=trend)

import report
from report.builtin.diagnostics._residuals import sentences
from report.kits.series import Deterministic, LagCount, model_series, reduced_rank


@report.test(outputs=["cointegration_rank"])
def johansen(
    sample: report.Sample,
    *,
    columns: list[report.Expression] | None = None,
    lags: LagCount = 1,
    deterministic: Deterministic = "constant",
) -> report.TestResult:
    """Johansen's trace test that series with unit roots are not cointegrated. Its table tests each rank.

    `columns` are by default the outcomes of a system, or a regression's outcome and regressors. `lags` counts
    lagged differences. The `constant` is free, which suits series that drift; for others choose
    `restricted_constant`. `restricted_trend` puts a trend in the cointegrating relations.

    Example:
        tests:
          - johansen: {columns: [consumption, income], lags: 2}
    """
    if not columns and len(sample.equations) == 1:
        columns = [each.name for each in (sample.outcome, *sample.predictors)]
    own = model_series(sample, columns)
    found = reduced_rank(own.values, own.order, lags, deterministic)
    table, terms = found.tests(), report.Phrase(f"series.johansen.{deterministic}")
    note = report.Phrase("series.johansen.note", terms=terms, count=lags, n=len(found.changes))
    return report.TestResult(
        table["statistic"][0],
        table["p_value"][0],
        title=report.Phrase("series.johansen.title"),
        null=report.Phrase("series.johansen.null", names=[each.label for each in own.variables]),
        note=sentences([note, *own.order.notes]),
        tables={"ranks": table},
    )

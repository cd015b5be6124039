from collections.abc import Iterator

import report
from report.builtin.diagnostics._residuals import regressors, sentences, weight_notes
from report.builtin.diagnostics._serial import order_without_effects
from report.kits.stats import Block, regress, side_by_side, weighted_residuals

MAX_ORDER = 1000


@report.test
def breusch_godfrey(least_squares: report.Model, *, order: int = 1) -> report.TestResult:
    """Breusch and Godfrey's test that the errors are not autocorrelated. It allows a lagged outcome.

    The statistic is n·R² of the residuals on the regressors and `order` lags of the residuals.
    A lag that falls before the start, or in a gap, is zero.

    Example:
        tests:
          - breusch_godfrey: {order: 2}
    """
    model = least_squares
    if not 1 <= order <= MAX_ORDER:
        raise report.ReportError(f"`order` is {order}", f"Give a number of lags from 1 to {MAX_ORDER:,}.")
    line = order_without_effects(model)
    line.require_lags(order, "order")
    if model.df_residual <= order:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Lower `order`.")
    residuals = weighted_residuals(model)

    def blocks() -> Iterator[Block]:
        for block in model.blocks():
            lags = (line.lagged(residuals, lag, 0, block.rows) for lag in range(1, order + 1))
            X = block.source.weighted(regressors(model, block))
            yield Block(side_by_side(X, *lags), residuals[block.rows])

    auxiliary = regress(blocks())
    df = auxiliary.rank - (model.sample.n - model.df_residual)
    if df < 1:
        raise report.NotApplicable(report.Phrase("diagnostics.serial.no_pairs"))
    return report.chi_squared_test(
        auxiliary.n * auxiliary.explained[-df:].sum() / (residuals @ residuals),
        df,
        title=report.Phrase("diagnostics.breusch_godfrey.title"),
        null=report.Phrase("diagnostics.null.uncorrelated", count=order),
        note=sentences([*line.notes, *weight_notes(model)]),
        checks="autocorrelation",
    )

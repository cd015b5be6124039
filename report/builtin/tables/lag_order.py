import numpy as np

import report
from report.builtin.tables._criteria import criteria_table
from report.kits.series import LagCount, lag_criteria, series_of


@report.output
def lag_order(
    data: report.Dataset,
    words: report.Words,
    *,
    columns: list[report.Expression],
    max_lags: LagCount | None = None,
) -> report.Table:
    """AIC, BIC and HQ of autoregressions of one column, or of several together. It needs no model.

    Each has a constant and 1 to `max_lags` (10) lags, and all are fitted to the same rows.

    Example:
        lag_order: {columns: [inflation, rate], max_lags: 8}
    """
    own = series_of(data, [*map(data.variable, columns)])
    frame = lag_criteria(own.values, own.order, np.ones((len(own.values), 1)), max_lags)
    title = words("series.lags.title_of", names=[each.label for each in own.variables])
    return criteria_table(frame, words("series.label.lags"), title, words)

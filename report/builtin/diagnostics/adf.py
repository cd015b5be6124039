from dataclasses import replace

import numpy as np
import polars as pl

import report
from report.builtin.diagnostics._unit_root import unit_root_test
from report.kits.stats import file_order, time_order


@report.test
def adf(
    sample: report.Sample,
    *,
    column: report.Expression | None = None,
    lags: int | None = None,
    trend: bool = False,
) -> report.TestResult:
    """The augmented Dickey–Fuller test that a series has a unit root, against its being stationary.

    `column` is a column or an expression, by default the outcome. It is read on the rows of the model's
    `subset` and `by` group; in a panel, the model must be of one unit. The regression has a constant, a
    `trend` if asked, and `lags` lagged differences: by default ⌊(T − 1)^(1/3)⌋, up to 24.

    Example:
        tests:
          - adf: {column: income, lags: 1, trend: true}
    """
    data = sample.data
    variable = sample.outcome if column is None else data.variable(column)
    if variable.type != "number" or variable.is_factor:
        raise report.NotApplicable(
            report.Phrase("diagnostics.not_a_number", name=variable.name), "Name a numeric `column`."
        )
    rows = variable.expr.is_not_null() & sample.in_subset
    if data.unit:
        units = sample.select(pl.col(data.unit)).unique().collect().to_series()
        rows &= pl.col(data.unit).is_in(units.implode())
    frame = data.frame.select(value=variable.expr.cast(pl.Float64), keep=rows).filter("keep")
    values = frame.collect()["value"].to_numpy()
    if not np.isfinite(values).all():
        raise report.NotApplicable(
            report.Phrase("diagnostics.unit_root.undefined", name=variable.name),
            "Leave those rows out with `filter`.",
        )
    if len(values) < 3:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    order = time_order(sample.timeline(rows)) if data.time or data.unit else file_order(len(values))
    return replace(
        unit_root_test(values, order, lags, trend=trend, series=1),
        title=report.Phrase("diagnostics.adf.title"),
        null=report.Phrase("diagnostics.adf.null", name=variable.label),
    )

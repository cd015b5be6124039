from dataclasses import replace

import report
from report.builtin.transforms import _r

Given = str | bool | int | float


@report.transform(r=_r.factor)
def factor(
    data: report.Dataset,
    *,
    column: report.ColumnName,
    reference: Given | None = None,
    levels: list[Given] | None = None,
) -> report.Dataset:
    """Treat a column as categories, and choose the reference level or the order of the levels.

    Example:
        factor: {column: year, reference: 1975}
    """
    variable = data.column(column)
    present = variable.levels(data.frame.select(variable.expr.drop_nulls().unique()).collect().to_series())
    chosen = [*([] if reference is None else [reference]), *(levels or [])]
    first = tuple(dict.fromkeys(variable.level(given, present).name for given in chosen))
    return data.described(column, replace(data.columns[column], is_factor=True, first_levels=first))

from typing import Annotated

import polars as pl
from pydantic import Field

import report
from report.kits.columns import Variable, chosen_columns, some_columns_note
from report.kits.tables import Cell, source_note
from report.kits.text import labelled

_SHOWN_UNASKED = 12
_MOST_DECIMALS = 6
_MOST_ROWS = 10_000


@report.output
def data(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[report.ColumnName] | None = None,
    rows: Annotated[int, Field(ge=1, le=_MOST_ROWS)] = 25,
    exact: bool = False,
) -> report.Table:
    """The data themselves, after the transforms, beside their unit and time.

    Without `columns`, it takes the first twelve that the report uses. `rows` is the most rows to print.
    With `exact` it prints every row, column and digit, or stops: a reader can then redo the analysis.

    Example:
        data: {columns: [income, consumption], rows: 10}
    """
    index = [name for name in (data.unit, data.time) if name]
    found = [each for each in chosen_columns(columns, data, results) if each.name not in index]
    variables = [*map(data.column, index), *(found if columns or exact else found[:_SHOWN_UNASKED])]
    if not variables:
        raise report.NotApplicable("the report uses no column", "Name the columns to show.")
    rows = _MOST_ROWS if exact else rows
    frame = data.frame.head(rows).select(each.columns[0] for each in variables).collect()
    if exact:
        _require_exact(frame, data)
    cells = [_cells(values, variable, data) for values, variable in zip(frame, variables, strict=True)]
    notes = [words("tables.data.some_rows", shown=frame.height, total=data.rows)] if data.rows > rows else []
    notes += some_columns_note(len(variables) - len(index), len(found), words)
    notes += source_note(data, words)
    header = [labelled(variable, words) for variable in variables]
    body = list(zip(*cells, strict=True))
    return report.Table(header, body, words("tables.data.title"), notes, stub_columns=len(index))


def _cells(values: pl.Series, variable: Variable, data: report.Dataset) -> list[Cell]:
    if values.name == data.time:
        return [report.Number(None) if value is None else data.period_text(value) for value in values]
    if variable.type != "number" or variable.is_factor or values.name == data.unit:
        names = {level.value: level.name for level in variable.levels(values.drop_nulls().unique())}
        return [names.get(value, report.Number(None)) for value in values]
    if values.dtype.is_integer():
        return [report.Number(value, "exact") for value in values]
    # Typed numbers keep the decimals that they were typed with; computed ones are rounded.
    decimals = _decimals(values)
    return [report.Number(value, decimals=decimals) for value in values]


def _decimals(values: pl.Series) -> int | None:
    known = values.drop_nulls().to_list()
    return next((d for d in range(_MOST_DECIMALS + 1) if all(round(v, d) == v for v in known)), None)


def _require_exact(frame: pl.DataFrame, data: report.Dataset) -> None:
    if data.rows > frame.height:
        cause = f"`exact` prints at most {_MOST_ROWS:,} rows, and there are {data.rows:,}"
        raise report.ReportError(cause, "Keep fewer, with the transform `sample` or `filter`.")
    for values in frame:
        if values.dtype.is_float() and _decimals(values) is None:
            raise report.ReportError(
                f"`{values.name}` has more than {_MOST_DECIMALS} decimals, so the printed data would differ",
                f'Round it first: `- derive: {{{values.name}: "round({values.name}, 2)"}}`.',
            )

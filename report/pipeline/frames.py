"""A polars or pandas frame that an output returns, as a table."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import groupby
from numbers import Integral, Real
from typing import Any, cast

import polars as pl

from report.records.document import Cell, Number, Table
from report.records.formatting import format_cell


def polars_table(frame: pl.DataFrame | pl.LazyFrame | pl.Series) -> Table:
    frame = frame.to_frame() if isinstance(frame, pl.Series) else frame.lazy().collect()
    columns = [_cells(column.to_list()) for column in frame]
    return Table(frame.columns, list(zip(*columns, strict=True)))


def pandas_table(frame: Any) -> Table:
    """The index names the rows, unless it only numbers them. Outer levels of the columns are spanners."""
    if frame.ndim == 1:
        frame = frame.to_frame("" if frame.name is None else frame.name)
    stubs = [] if _only_numbers_rows(frame.index) else _levels(frame.index)
    stub_header = ["" if name is None else str(name) for name in frame.index.names[: len(stubs)]]
    *outer, header = _levels(frame.columns)
    if not outer and frame.columns.name is not None:  # As a cross-tabulation names its second variable.
        outer = [[str(frame.columns.name)] * len(header)]
    above = (", ".join(filter(None, labels)) for labels in zip(*outer, strict=True))
    spanners = [(text, len(list(run))) for text, run in groupby([*[""] * len(stubs), *above])]
    columns = [*stubs, *(_cells(_values(column)) for _, column in frame.items())]
    rows = list(zip(*columns, strict=True))
    return Table([*stub_header, *header], rows, spanners=spanners if outer else (), stub_columns=len(stubs))


def _only_numbers_rows(index: Any) -> bool:
    """Whether it is unnamed, and 0, 1, 2… in some order. Other integers may be years, lags or ids."""
    return index.names == [None] and index.dtype.kind in "iu" and set(index) == set(range(len(index)))


def _levels(index: Any) -> list[list[str]]:
    def label(cell: Cell) -> str:
        is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
        return format_cell(Number(cast(float, cell), "exact") if is_number else cell)

    return [
        list(map(label, _cells(_values(index.get_level_values(level))))) for level in range(index.nlevels)
    ]


def _values(column: Any) -> list[object]:
    """A missing number is NaN, which prints as a dash. Any other missing value is an empty cell."""
    gap = math.nan if column.dtype.kind in "iuf" else None
    return [gap if missing else value for value, missing in zip(column, column.isna(), strict=True)]


def _cells(values: Sequence[object]) -> list[Cell]:
    is_daily = _all_midnight(value for value in values if isinstance(value, datetime))

    def cell(value: object) -> Cell:
        if value is None or isinstance(value, str | bool):
            return value
        if isinstance(value, Integral):
            return int(value)
        if isinstance(value, Real | Decimal):
            return float(value)
        return str(value.date() if is_daily and isinstance(value, datetime) else value)

    return list(map(cell, values))


def _all_midnight(times: Iterable[datetime]) -> bool:
    return all(each.time() == time() for each in times)

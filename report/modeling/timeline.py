"""The times, periods and units of a sample's rows, for what depends on their order."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from report.data.index import HIDDEN, PERIOD, TIME
from report.errors import NotApplicable, ReportError
from report.modeling.groups import Groups
from report.modeling.selection import Picked, Selection
from report.text.phrases import Phrase

_SAME_UNIT = pl.col("unit").diff() == 0


def timeline_of(selection: Selection, rows: pl.Expr | None, groups: Callable[[str], Groups]) -> pl.DataFrame:
    """As `Sample.timeline`. In drawn rows, `groups` tells apart the copies of one unit."""
    data = selection.plan.data
    if data.time is None:
        raise NotApplicable(Phrase("model.needs_time"), "Add `time: COLUMN` to the dataset.")
    try:
        data.require_time_order("a statistic that depends on order")
    except ReportError as error:
        raise NotApplicable(Phrase("model.repeated_periods"), f"In detail: {error}") from error
    unit = pl.col(data.unit).rle_id() if data.unit else pl.lit(0)
    names = [
        pl.col(TIME).alias(f"{HIDDEN}1"),
        pl.col(PERIOD).alias(f"{HIDDEN}2"),
        unit.alias(f"{HIDDEN}3"),
    ]
    unknown = (pl.col(data.unit).is_null() if data.unit else pl.lit(False)) | pl.col(PERIOD).is_null()
    chosen = selection if rows is None else Selection(replace(selection.plan, subset_rows=None), rows)
    line = chosen.select(*names, unknown.alias(f"{HIDDEN}4")).collect()
    line.columns = ["time", "period", "unit", "unknown"]
    if count := line["unknown"].sum():
        raise NotApplicable(Phrase("model.rows_without_time", count=count), "Leave them out with `filter`.")
    if isinstance(chosen, Picked) and data.unit:
        line = line.with_columns(unit=pl.Series(groups(data.unit).codes).rle_id())
    if isinstance(chosen, Picked) and line.select((_SAME_UNIT & (pl.col("period").diff() <= 0)).any()).item():
        raise NotApplicable(Phrase("model.rows_out_of_order"), "Draw whole units, with `cluster`.")
    return line.drop("unknown")

"""Puts rows in unit and time order, however many there are."""

import polars as pl

from report.data.index import PERIOD, POSITION, UNIT_STRIDE
from report.data.sources.values.spool import Spool

#: A prime, so that a sample of every so many rows does not keep step with a panel's periods.
_SAMPLE_STEP = 211
_LAST = 2**63 - 1


def already_in_order(frame: pl.LazyFrame, unit: str | None) -> pl.LazyFrame | None:
    """The frame with its positions, if every row has one and none needs to move."""
    period = pl.col(PERIOD)
    follows, is_known, rank = period >= period.shift(), period.is_not_null(), None
    if unit is not None:
        own, before = pl.col(unit), pl.col(unit).shift()
        follows, is_known = (own > before) | ((own == before) & follows), is_known & own.is_not_null()
        rank = own.rle_id() + 1
    return _positioned(frame, rank) if frame.select((follows & is_known).all()).collect().item() else None


def sorted_in_memory(frame: pl.LazyFrame, unit: str | None) -> pl.LazyFrame:
    """Rows that lack a unit or a period come last and have no position."""
    rows = frame.collect().lazy()
    if (ordered := already_in_order(rows, unit)) is None:
        ordered = _sorted(_positioned(rows, None if unit is None else pl.col(unit).rank("dense")))
    return ordered.collect().lazy()


def sorted_on_disk(frame: pl.LazyFrame, unit: str | None, rows_held: int) -> Spool:
    """The same order. Rows are dealt into ranges of about `rows_held`, and each range is sorted alone."""
    if unit is None:
        frame = _positioned(frame, None)
    else:
        units = frame.select(pl.col(unit).drop_nulls().unique()).sort(unit).with_row_index(POSITION, 1)
        ranked = frame.drop(POSITION, strict=False).join(
            units.collect().lazy(), on=unit, how="left", maintain_order="left"
        )
        frame = _positioned(ranked, pl.col(POSITION))
    key = pl.col(POSITION).fill_null(_LAST)
    sample = frame.select(key).gather_every(_SAMPLE_STEP).collect().to_series().sort()
    bounds = sample.gather_every(max(rows_held // _SAMPLE_STEP, 1)).unique().sort()
    ranges: dict[int, Spool] = {}
    for batch in frame.collect_batches(chunk_size=rows_held):
        keys = batch.select(key).to_series()
        # Rows on a bound get an odd number to themselves. They may be very many, but they need no sorting.
        numbers = bounds.search_sorted(keys, "left") + bounds.search_sorted(keys, "right")
        for (number,), rows in batch.group_by(numbers.alias(f"{POSITION}_range")):
            ranges.setdefault(number, Spool(memory_bytes=1)).add(rows)
    ordered = Spool()
    for number in sorted(ranges):
        part = ranges.pop(number)
        for rows in part.batches() if number % 2 else [_sorted(part.frame()).collect()]:
            ordered.add(rows)
    return ordered


def _positioned(frame: pl.LazyFrame, unit_rank: pl.Expr | None) -> pl.LazyFrame:
    start = 0 if unit_rank is None else unit_rank.cast(pl.Int64) * UNIT_STRIDE
    return frame.with_columns((pl.col(PERIOD) + start).alias(POSITION))


def _sorted(frame: pl.LazyFrame) -> pl.LazyFrame:
    return frame.sort(POSITION, nulls_last=True, maintain_order=True)

"""Tells a row of totals from an observation."""

import math
import re
from collections.abc import Sequence

import polars as pl

from report.data.sources.values import numerals

_TOTAL = re.compile(
    r"(?:(?:grand )?totals?|sum|summe|(?:ins)?gesamt|totale|(?:合|总|總|共)\s*[计計和])\s*[:：]?",
    re.IGNORECASE,
)
#: Each is also the name of a firm or a place.
_ALSO_NAMES = ("total", "sum")
#: Published rows are rounded, so their total is a little off.
_TOLERANCE = 0.005


def is_total_label(cell: str) -> bool:
    return _TOTAL.fullmatch(cell) is not None


def may_be_a_name(label: str) -> bool:
    return label.lower() in _ALSO_NAMES


def sums_the_rest(frame: pl.DataFrame, columns: Sequence[str], index: int) -> bool:
    """Whether this row is the exact sum of the others, in every column."""
    numbers = frame.select(pl.col(columns).cast(pl.Float64, strict=False))
    pairs = [(own, total) for own, total in zip(numbers.row(index), numbers.sum().row(0), strict=True) if own]
    return (
        frame.height > 3
        and bool(pairs)
        and all(math.isclose(2 * own, total, rel_tol=1e-5) for own, total in pairs)
    )


def ends_in_a_total(frame: pl.DataFrame, columns: Sequence[str]) -> bool:
    """Whether the last row's numbers show a total. Only some columns add up: the others may be rates."""
    return any(_ends_in_a_total(frame, columns, decimal) for decimal in ".,")


def _ends_in_a_total(frame: pl.DataFrame, columns: Sequence[str], decimal: str) -> bool:
    exceeds = []
    for name in columns:
        text = numerals.plain(pl.col(name))
        size = numerals.value(text.str.extract(r"([0-9][0-9.,' ]*)"), pl.lit(decimal))
        values = frame.select(pl.when(text.str.contains(r"^[-(]")).then(-size).otherwise(size)).to_series()
        own, others = values[-1], values.head(-1).drop_nulls()
        if own is None or not (total := float(others.sum())):
            continue
        # With subtotals among the rows, each amount is counted twice.
        is_sum = any(math.isclose(own, total / times, rel_tol=_TOLERANCE) for times in (1, 2))
        if is_sum and (others != own).all():
            return True
        exceeds.append(own > total > 0)
    # The rows may be only the largest of those that the total covers.
    return all(exceeds)

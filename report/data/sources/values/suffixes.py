"""Judges the marks after a column's numbers together, since one cell cannot show what its mark means."""

import math
from dataclasses import dataclass, field

import polars as pl

from report.data.sources.values.cells import LINE, TextBatch, shorten
from report.data.sources.values.numerals import Numeral

DASH, PERCENT, FLAG, BARE = "dash", "percent", "flag", "bare"
#: The usual status letters: break, estimated, provisional, revised.
_STATUS_LETTERS = frozenset("beprEPR")


def suffix_of(number: Numeral) -> str:
    if number.has_trailing_minus:
        return DASH
    return PERCENT if "%" in number.marks else FLAG if number.flag else BARE


@dataclass(frozen=True)
class Example:
    """The first cell with some suffix. `batch` is empty, and only says where the cell is."""

    cell: str
    line: int
    batch: TextBatch


@dataclass
class _Sizes:
    """The absolute values of the cells that have one suffix."""

    count: int = 0
    least: float = math.inf
    greatest: float = -math.inf
    are_whole: bool = True

    def add(self, values: pl.Series) -> None:
        if len(sizes := values.drop_nulls().abs().to_numpy()):
            self.count += len(sizes)
            self.least, self.greatest = min(self.least, sizes.min()), max(self.greatest, sizes.max())
            self.are_whole &= bool((sizes.round() == sizes).all())


@dataclass
class Suffixes:
    examples: dict[str, Example] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    sizes: dict[str, _Sizes] = field(
        default_factory=lambda: {suffix: _Sizes() for suffix in (DASH, PERCENT, FLAG, BARE)}
    )

    def meet(self, number: Numeral, cell: str, batch: TextBatch, position: int) -> None:
        self.flags.update(filter(None, [number.flag]))
        if (suffix := suffix_of(number)) not in self.examples:
            place = TextBatch(batch.file, pl.DataFrame(), batch.by_line)
            self.examples[suffix] = Example(shorten(cell), batch.cells[LINE][position], place)

    def add(self, values: pl.Series, suffixes: pl.Series | None = None) -> None:
        """With no `suffixes`, the values are bare."""
        if suffixes is None:
            self.sizes[BARE].add(values)
            return
        for suffix in suffixes.drop_nulls().unique():
            self.sizes[suffix].add(values.filter(suffixes == suffix))

    def doubt(self) -> tuple[Example, str, str] | None:
        """A cell whose mark reads two ways, why, and what `types: number` would make of it."""
        dashed, percent, bare = (self.sizes[suffix] for suffix in (DASH, PERCENT, BARE))
        if dashed.count and self._is_open_ended():
            return self.examples[DASH], "whose dash may be a minus sign or an open range", "as negative"
        if percent.count and percent.greatest > 1 and 0 < bare.greatest < 1:
            why = "beside numbers below 1 that may be fractions"
            return self.examples[PERCENT], why, "without the % and leave the others as they are"
        if len(self.flags) > 1 and not bare.count and _STATUS_LETTERS.isdisjoint("".join(self.flags)):
            why = f"and its numbers end in {' or '.join(sorted(self.flags))}, which may be different units"
            return self.examples[FLAG], why, "without the letters"
        return None

    def _is_open_ended(self) -> bool:
        """`1939-` below every other year, `65-` above every other age, or the bands `20-`, `30-`, `40-`."""
        dashed, bare = self.sizes[DASH], self.sizes[BARE]
        if not bare.count or dashed.count > 2 * bare.count:
            return dashed.are_whole
        is_one_code = dashed.least == dashed.greatest and (dashed.are_whole or dashed.count > 1)
        return is_one_code and not bare.least < dashed.least < bare.greatest

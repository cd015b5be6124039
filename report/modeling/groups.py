"""Rows numbered by group, for fixed effects and clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from report.modeling.blocks import Array
from report.phrases import Text


@dataclass(frozen=True, eq=False)
class Groups:
    """`codes` numbers each row's group from 0 to `count` − 1, in the sample's order."""

    name: str
    label: Text
    codes: NDArray[np.int32]
    count: int

    def add_to(self, totals: Array, rows: slice | None, values: Array) -> None:
        """Add a block's `values` (m × k) to its groups' `totals` (k × count)."""
        codes = self.codes[rows or slice(None)].astype(np.intp)
        for total, column in zip(totals, values.T, strict=True):
            np.add.at(total, codes, column)

    def crossed(self, other: "Groups") -> "Groups":
        codes, count = _crossed((self.codes, self.count), (other.codes, other.count))
        return Groups(f"{self.name}:{other.name}", f"{self.name}:{other.name}", codes, count)

    def is_nested_in(self, other: "Groups") -> bool:
        return bool((other.codes[self.last_rows][self.codes] == other.codes).all())

    @cached_property
    def last_rows(self) -> NDArray[np.int32]:
        """One row of each group."""
        rows = np.zeros(self.count, dtype=np.int32)
        rows[self.codes] = np.arange(len(self.codes), dtype=np.int32)
        return rows

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.bincount(self.codes, minlength=self.count)


_Numbering = tuple[NDArray[np.int32], int]


def numbered(columns: Sequence[pl.Series], rows: int) -> _Numbering:
    """Codes and their count, for each combination of the columns' values."""
    if not columns:
        return np.zeros(rows, dtype=np.int32), 1
    numbering, *others = map(_numbered, columns)
    for other in others:
        numbering = _crossed(numbering, other)
    return numbering


def _crossed(first: _Numbering, second: _Numbering) -> _Numbering:
    return _numbered(pl.Series(first[0].astype(np.int64) * second[1] + second[0]))


def _numbered(values: pl.Series) -> _Numbering:
    if values.dtype.is_integer() and len(values):
        integers = values.to_numpy()
        low, high = integers.min(), integers.max()
        # Identifiers are mostly small integers, which a table numbers far faster than a hash does.
        if int(high) - int(low) < min(4 * len(values), np.iinfo(integers.dtype).max):
            offsets, seen = integers - low, np.zeros(int(high) - int(low) + 1, dtype=bool)
            seen[offsets] = True
            return (np.cumsum(seen, dtype=np.int32) - 1)[offsets], int(seen.sum())
    distinct = values.unique().sort()
    codes = values.replace_strict(distinct, pl.int_range(len(distinct), dtype=pl.Int32, eager=True))
    return codes.to_numpy(), len(distinct)

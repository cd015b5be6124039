"""Rows numbered by group, for fixed effects and clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from report.modeling.blocks import Array
from report.text.phrases import Text

_RUN = 2**16


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows numbered by group, for fixed effects and clusters.

    `codes` numbers each row's group from 0 to `count` − 1, in the sample's order.
    """

    name: str
    label: Text
    codes: NDArray[np.int32]
    count: int

    def add_to(self, totals: Array, rows: slice | None, values: Array) -> None:
        """Add a block's `values` (m × k) to its groups' `totals` (k × count)."""
        add = self.adder(rows)
        for total, column in zip(totals, values.T, strict=True):
            add(total, column)

    def adder(self, rows: slice | None) -> Callable[[Array, Array], None]:
        """A function that adds one column of these rows to a total for each group."""
        codes = self.codes[rows or slice(None)].astype(np.intp)
        low, high = codes.min(initial=self.count), codes.max(initial=0) + 1
        if not 0 < high - low <= 2 * len(codes):
            return lambda total, column: np.add.at(total, codes, column)
        codes -= low

        def add(total: Array, column: Array) -> None:
            # A new table is in the cache, while `total` would be fetched from memory one cell at a time.
            total[low:high] += np.bincount(codes, column)

        return add

    def crossed(self, other: "Groups") -> "Groups":
        codes, count = _crossed((self.codes, self.count), (other.codes, other.count))
        return Groups(f"{self.name}:{other.name}", f"{self.name}:{other.name}", codes, count)

    def shared_with(self, other: "Groups", weights: Array | None) -> Any:
        """A sparse matrix of the weight that each of these groups shares with each of the other's."""
        from scipy import sparse

        if self.count * other.count <= len(self.codes):
            return sparse.csr_array(self.table_with(other, weights))
        shares = np.ones(len(self.codes)) if weights is None else weights.copy()
        return sparse.coo_array((shares, (self.codes, other.codes)), shape=(self.count, other.count)).tocsr()

    def table_with(self, other: "Groups", weights: Array | None) -> Array:
        """The same as a full table, which is filled without sorting the rows."""
        cells = np.zeros(self.count * other.count)
        for run in _runs(len(self.codes)):
            places = self.codes[run].astype(np.intp) * other.count + other.codes[run]
            np.add.at(cells, places, 1.0 if weights is None else weights[run])
        return cells.reshape(self.count, other.count)

    def is_nested_in(self, other: "Groups") -> bool:
        if other is self:
            return True
        homes = other.codes[self.last_rows]
        return all((homes.take(self.codes[run]) == other.codes[run]).all() for run in _runs(len(self.codes)))

    @cached_property
    def last_rows(self) -> NDArray[np.int32]:
        """One row of each group."""
        rows = np.zeros(self.count, dtype=np.int32)
        for run in _runs(len(self.codes)):
            rows[self.codes[run]] = np.arange(run.start, run.stop, dtype=np.int32)
        return rows

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        sizes = np.zeros(self.count, dtype=np.int64)
        for run in _runs(len(self.codes)):
            np.add.at(sizes, self.codes[run].astype(np.intp), 1)
        return sizes


def _runs(rows: int) -> list[slice]:
    """Temporary arrays as long as the sample would cost more to allocate than to fill."""
    return [slice(start, min(start + _RUN, rows)) for start in range(0, rows, _RUN)]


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
        low, high = values.to_frame().select(low=pl.first().min(), high=pl.first().max()).row(0)
        # Identifiers are mostly small integers, which a table numbers far faster than a hash does.
        if high - low < min(4 * len(values), 2**31) and max(-low, high) < 2**63:
            codes, seen = np.empty(len(values), dtype=np.int32), np.zeros(high - low + 1, dtype=bool)
            for run in _runs(len(values)):
                codes[run] = offsets = values[run].cast(pl.Int64).to_numpy() - low
                seen[offsets] = True
            if not seen.all():
                numbers = np.cumsum(seen, dtype=np.int32) - 1
                for run in _runs(len(values)):
                    codes[run] = numbers.take(codes[run])
            return codes, int(seen.sum())
    distinct = values.unique().sort()
    places = pl.int_range(len(distinct), dtype=pl.Int32, eager=True)
    return values.replace_strict(distinct, places).to_numpy(), len(distinct)

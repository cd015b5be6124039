"""A dynamic panel's equations in differences and in levels, and their instruments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.builtin.estimators._gmm import inverse_root
from report.kits.columns import Variable
from report.kits.stats import Array, time_order

#: The weight matrix has the square of this many cells.
MAX_INSTRUMENTS = 3000


@dataclass(frozen=True)
class Lagged:
    """A variable whose levels, from `first` to `last` periods back, are instruments."""

    variable: Variable
    first: int
    last: int


@dataclass(frozen=True)
class Stack:
    """The sample's rows that give a difference from their `previous` row, and then those used as `levels`.

    `periods` has each row of the sample's period, from the data's first.
    """

    differences: NDArray[np.intp]
    previous: NDArray[np.intp]
    levels: NDArray[np.intp]
    periods: NDArray[np.int64]

    @property
    def rows(self) -> NDArray[np.intp]:
        return np.concatenate([self.differences, self.levels])

    @property
    def operator(self) -> Any:
        """The sparse matrix that takes the sample's rows to the stacked ones."""
        from scipy import sparse

        identity = sparse.eye_array(len(self.periods), format="csr")
        return sparse.vstack(
            [identity[self.differences] - identity[self.previous], identity[self.levels]]
        ).tocsr()


def instruments_of(
    sample: report.Sample,
    stack: Stack,
    lagged: Sequence[Lagged],
    own: Array,
    dummies: Array,
    *,
    collapse: bool,
) -> tuple[Any, Array]:
    """The sparse Z, and its `Moments.root`. The columns of `own` instrument themselves in each equation.

    The first step weights as if the errors in levels were independent, and there were no unit effects.
    """
    from scipy import sparse

    periods, operator = stack.periods, stack.operator
    used = [int(periods.max())] if collapse else np.unique(periods[stack.differences]).tolist()
    count = sum(max(min(each.last, period) - each.first + 1, 0) for each in lagged for period in used)
    if count > MAX_INSTRUMENTS:
        raise report.NotApplicable(
            f"it would have {count:,} instruments, and the limit is {MAX_INSTRUMENTS:,}",
            "Use fewer, as with `lags: [2, 4]` and `collapse: true`.",
        )

    def spread(values: Array, rows: NDArray[np.intp]) -> Any:
        """A column for each period, unless collapsed. A missing instrument is zero."""
        known = np.flatnonzero(np.isfinite(values[rows]))
        keys, columns = np.unique(periods[rows[known]] * (not collapse), return_inverse=True)
        return sparse.csc_array((values[rows[known]], (known, columns)), shape=(len(rows), len(keys)))

    changes = (operator @ np.column_stack([own, dummies]))[: len(stack.differences)]
    upper = [sparse.csc_array(changes[:, : own.shape[1]] if stack.levels.size else changes)]
    lower = [sparse.csc_array(np.column_stack([own, dummies])[stack.levels])]
    for each in lagged:
        lag = _lags_of(sample, each.variable)
        depths = range(each.first, min(each.last, int(periods.max())) + 1)
        upper += [spread(lag(depth), stack.differences) for depth in depths]
        if stack.levels.size:
            back = max(each.first - 1, 1)
            lower.append(spread(lag(back) - lag(back + 1), stack.levels))
    Z = sparse.block_diag([sparse.hstack(upper), sparse.hstack(lower)], format="csr")
    in_levels = operator.T @ Z
    cross = (in_levels.T @ in_levels).toarray()
    if not cross.any():
        raise report.NotApplicable("no row has an instrument", "Use earlier `lags`, or a longer panel.")
    scale = np.sqrt(np.where(np.diag(cross) > 0, np.diag(cross), 1))
    return Z, inverse_root(cross / np.outer(scale, scale)) / scale[:, None]


def _lags_of(sample: report.Sample, variable: Variable) -> Callable[[int], Array]:
    """Its value at any lag, for each row. A row outside the sample can still be an instrument."""
    data = sample.data
    is_placed = pl.col(data.unit or "").is_not_null() & pl.col(data.time or "").is_not_null()
    order = time_order(sample.timeline(is_placed))
    values = (
        data.frame.select(variable.expr.cast(pl.Float64).filter(is_placed)).collect().to_series().to_numpy()
    )
    own = order.positions[sample.select(is_placed.cum_sum() - 1).collect().to_series().to_numpy()]

    def at(depth: int) -> Array:
        found = np.searchsorted(order.positions, own - depth)
        return np.where((order.positions[found] == own - depth) & (depth < order.span), values[found], np.nan)

    return at

"""A dynamic panel's equations in differences and in levels, and their instruments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import report
from report.builtin.estimators._gmm import inverse_root
from report.kits.columns import Variable
from report.kits.stats import Array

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
        depths = range(each.first, min(each.last, int(periods.max())) + 1)
        upper += [spread(values, stack.differences) for values in _lags(sample, each.variable, depths)]
        if stack.levels.size:
            later, earlier = _lags(sample, each.variable, range(back := max(each.first - 1, 1), back + 2))
            lower.append(spread(later - earlier, stack.levels))
    Z = sparse.block_diag([sparse.hstack(upper), sparse.hstack(lower)], format="csr")
    in_levels = operator.T @ Z
    cross = (in_levels.T @ in_levels).toarray()
    if not cross.any():
        raise report.NotApplicable("no row has an instrument", "Use earlier `lags`, or a longer panel.")
    scale = np.sqrt(np.where(np.diag(cross) > 0, np.diag(cross), 1))
    return Z, inverse_root(cross / np.outer(scale, scale)) / scale[:, None]


def _lags(sample: report.Sample, variable: Variable, depths: range) -> Iterator[Array]:
    """From all of the data, since a row that lacks a regressor can still be an instrument."""
    for depth in depths:
        text = f"lag({variable.name}, {depth})" if depth else variable.name
        yield sample.values(text).cast(float).to_numpy()

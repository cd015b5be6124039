"""The columns that a model absorbs: each effect's dummies, and the slopes of `state[year]`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from report.data.variables import Variable
from report.modeling.blocks import Array
from report.modeling.groups import Groups

#: Where less than this share of a variable's size is left in a group, the group has no slope on it.
_NO_VARIATION = 1e-11


@dataclass(frozen=True, eq=False)
class Dummies:
    """A column for each group: 1 in its rows, or else those rows' values in `column`."""

    groups: Groups
    column: Array | None = None

    def times(self, values: Array, rows: slice | None = None) -> Array:
        """`values` has a number, or a row of numbers, for each of these rows."""
        return values if self.column is None else (values.T * self.column[rows or slice(None)]).T

    def spread(self, values: Array, rows: slice | None = None) -> Array:
        """From a value for each group, its contribution to each row."""
        return self.times(values.take(self.groups.codes[rows or slice(None)], axis=0), rows)

    def where(self, mask: NDArray[np.bool_]) -> "Dummies":
        groups = replace(self.groups, codes=self.groups.codes[mask])
        return Dummies(groups, None if self.column is None else self.column[mask])


@dataclass(frozen=True, eq=False, kw_only=True)
class Slope(Dummies):
    """A coefficient on `variable` for each group.

    Within each group, `column` is the variable less its `centres` and less its `shares` of the earlier
    slopes at those places. That is the same model, and a trend in calendar years costs no precision.
    `totals` and `sizes` are each group's weighted sums of the column and of its square.
    `rank` counts the slopes that the other absorbed columns do not determine.
    """

    variable: Variable
    centres: Array
    shares: tuple[tuple[int, Array], ...]
    totals: Array
    sizes: Array
    rank: int

    @property
    def name(self) -> str:
        return f"{self.groups.name}[{self.variable.name}]"


def spread(dummies: Sequence[Dummies], values: Sequence[Array], rows: slice | None = None) -> Array:
    """The sum of each row's effects, from the `values` of each set of dummies."""
    total, *others = (each.spread(own, rows) for each, own in zip(dummies, values, strict=True))
    for other in others:
        total += other
    return total


def slopes_of(
    given: Sequence[tuple[Groups, Variable, Array]], effects: Sequence[Groups], weights: Array
) -> tuple[Slope, ...]:
    """By Gram–Schmidt within each group."""
    slopes: list[Slope] = []
    for place, (groups, variable, values) in enumerate(given):
        column, centres, shares = values, np.zeros(groups.count), []
        if any(effect.is_nested_in(groups) for effect in effects):
            centres = _coefficients(groups, weights, np.ones(len(values)), values)
            column = column - centres[groups.codes]
        for earlier, other in enumerate(slopes):
            if other.groups.name == groups.name and other.column is not None:
                shares.append((earlier, _coefficients(groups, weights, other.column, column)))
                column = column - other.spread(shares[-1][1])
        left, size = (np.bincount(groups.codes, weights * each**2) for each in (column, values))
        is_estimated = left > _NO_VARIATION**2 * size
        is_implied = any(
            same is variable and finer.is_nested_in(groups) and (finer.count, at) > (groups.count, place)
            for at, (finer, same, _) in enumerate(given)
        )
        column = column * is_estimated[groups.codes]
        shared = max(_shared(groups, is_estimated, values, effect) for effect in effects)
        slopes.append(
            Slope(
                groups,
                column,
                variable=variable,
                centres=centres,
                shares=tuple(shares),
                totals=np.bincount(groups.codes, weights * column).astype(float),
                sizes=np.where(is_estimated, left, 0.0),
                rank=0 if is_implied else int(is_estimated.sum()) - shared,
            )
        )
    return tuple(slopes)


def slopes_at(
    slopes: Sequence[Slope], codes: Sequence[NDArray[np.int32]], values: Sequence[Array]
) -> list[Dummies]:
    """For new rows, from their groups and their values. A column is NaN where it needs an unknown slope."""
    columns: list[Array] = []
    for slope, own, value in zip(slopes, codes, values, strict=True):
        left = value - slope.centres[own] - sum(share[own] * columns[at] for at, share in slope.shares)
        unknown = np.where(np.abs(left) <= _NO_VARIATION * np.abs(value), 0, np.nan)
        columns.append(np.where(slope.sizes[own] > 0, left, unknown))
    return [
        Dummies(replace(slope.groups, codes=own), column)
        for slope, own, column in zip(slopes, codes, columns, strict=True)
    ]


def _coefficients(groups: Groups, weights: Array, x: Array, y: Array) -> Array:
    """Of y on x, in each group."""
    squares = np.bincount(groups.codes, weights * x * x)
    return np.asarray(np.bincount(groups.codes, weights * x * y) / np.where(squares > 0, squares, 1))


def _shared(groups: Groups, is_estimated: NDArray[np.bool_], values: Array, effect: Groups) -> int:
    """Year effects already hold a common trend: one for each set of groups that those effects link."""
    from scipy import sparse
    from scipy.sparse import csgraph

    if (values[effect.last_rows][effect.codes] != values).any():
        return 0
    size = groups.count + effect.count
    links = sparse.coo_array(
        (np.ones(len(values)), (groups.codes, groups.count + effect.codes)), (size, size)
    )
    sets = csgraph.connected_components(links, directed=False)[1]
    return len(np.unique(sets[: groups.count][is_estimated]))

"""The fixed effects' normal equations, for weights that change at every step of a search.

The largest effect is eliminated exactly, and conjugate gradients solve for the others from the last step's
answer. The tables of links are the rows' own codes beside their weights, so new weights cost no sorting.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from operator import call
from typing import Any

import numpy as np

from report.modeling.blocks import Array
from report.modeling.effects import cross_table
from report.modeling.slopes import Dummies, spread
from report.modeling.sparse_solver import solve_effects
from report.modeling.threads import in_threads

#: Groups that need more iterations than this are badly connected, and go to the solver that can factor.
_PATIENCE = 100
_THREADED_ROWS = 100_000


class EffectEquations:
    """D'WD a = totals. An array of effects has a row for each group of each of `dummies`, in their order."""

    def __init__(self, dummies: Sequence[Dummies]) -> None:
        from scipy import sparse

        self.dummies = dummies
        counts = [each.groups.count for each in dummies]
        ends = np.cumsum(counts).tolist()
        self.parts = [slice(end - count, end) for end, count in zip(ends, counts, strict=True)]
        self.size, self._rows = ends[-1], len(dummies[0].groups.codes)
        self._largest = int(np.argmax(counts))
        self._others = [place for place in range(len(dummies)) if place != self._largest]
        self._is_slow = False
        ones, starts = np.ones(self._rows), np.arange(self._rows + 1, dtype=np.int32)

        def members(each: Dummies) -> Any:
            cells = (each.times(ones), each.groups.codes, starts)
            return sparse.csc_array(cells, (each.groups.count, self._rows))

        self._members, self._weighted = list(map(members, dummies)), list(map(members, dummies))
        self._links: dict[tuple[int, int], Any] = {}
        self._weights = ones
        self._sizes: list[Array] = []

    def together(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        """Their results. Sparse products release the interpreter's lock."""
        return list(in_threads(call, jobs) if self._rows >= _THREADED_ROWS else map(call, jobs))

    def reweight(self, weights: Array) -> None:
        from scipy import sparse

        self._weights, self._sizes = weights, []
        for each, members, weighted in zip(self.dummies, self._members, self._weighted, strict=True):
            weighted.data = each.times(weights)
            sizes = members @ weighted.data
            self._sizes.append(np.where(sizes > 0, sizes, 1)[:, None])
        for i, j in combinations(range(len(self.dummies)), 2):
            first, second = self.dummies[i].groups, self.dummies[j].groups
            shared = self.dummies[j].times(self._weighted[i].data)
            if first.count * second.count <= 2 * self._rows:
                table = first.table_with(second, shared)
                self._links[i, j], self._links[j, i] = table, table.T
            elif (i, j) in self._links:
                self._links[i, j].data = self._links[j, i].data = shared
            else:
                table = sparse.coo_array((shared, (first.codes, second.codes)), (first.count, second.count))
                self._links[i, j], self._links[j, i] = table, table.T

    def totals(self, columns: Array, *, weighted: bool = True) -> Array:
        """D'W columns, or D' columns."""
        tables = self._weighted if weighted else self._members
        return np.concatenate(self.together([partial(each.dot, columns) for each in tables]))

    def spread(self, effects: Array, rows: slice) -> Array:
        """D effects, on a run of rows."""
        return spread(self.dummies, [effects[part] for part in self.parts], rows)

    def solve(self, totals: Array, start: Array, tolerance: float) -> Array:
        """Until one more round of demeaning would move no effect by `tolerance`. Columns are of size 1."""
        if not self._is_slow and (solution := self._iterated(totals, start, tolerance)) is not None:
            return solution
        self._is_slow = True
        squares = np.full(totals.shape[1], self._weights.sum())
        return solve_effects(cross_table(self.dummies, self._weights), totals, squares)

    def _iterated(self, totals: Array, start: Array, tolerance: float) -> Array | None:
        own, sizes = self.parts[self._largest], self._sizes[self._largest]
        if not self._others:
            return totals / sizes
        diagonal = np.concatenate([self._sizes[place] for place in self._others])
        rest = np.delete(start, own, axis=0)
        largest, image = self._reduced(rest, totals[own])
        residual = np.delete(totals, own, axis=0) - image
        direction, previous = np.zeros_like(rest), np.ones(rest.shape[1])
        # A slope's effect moves its rows by the size of its column.
        reach = np.concatenate([self._reach(place) for place in self._others])
        for _ in range(_PATIENCE):
            step = residual / diagonal
            if not (active := np.abs(step * reach).max(axis=0) > tolerance).any():
                return np.concatenate([rest[: own.start], largest, rest[own.start :]])
            current = np.where(active, np.einsum("ij,ij->j", residual, step), 1)
            direction = step + direction * (active * current / previous)
            moved, image = self._reduced(direction, 0.0)
            if not ((curvature := np.where(active, np.einsum("ij,ij->j", direction, image), 1)) > 0).all():
                return None
            length = active * current / curvature
            rest += direction * length
            largest += np.multiply(moved, length, out=moved)
            residual, previous = residual - image * length, current
        return None

    def _reach(self, place: int) -> Array:
        each = self.dummies[place]
        size = 1.0 if each.column is None else max(each.column.max(), -each.column.min())
        return np.full((each.groups.count, 1), size)

    def _reduced(self, rest: Array, totals: Array | float) -> tuple[Array, Array]:
        """The largest effect that meets its `totals` given the `rest`, and the others' totals under both."""
        counts = [self.dummies[place].groups.count for place in self._others]
        effects = dict(zip(self._others, np.split(rest, np.cumsum(counts)[:-1]), strict=True))
        linked = self.together([partial(self._links[self._largest, j].dot, effects[j]) for j in effects])
        largest = np.subtract(totals, linked[0], out=linked[0])
        for other in linked[1:]:
            largest -= other
        largest /= self._sizes[self._largest]
        effects[self._largest] = largest

        def image(i: int) -> Any:
            others = (self._links[i, j] @ effects[j] for j in effects if j != i)
            return sum(others, self._sizes[i] * effects[i])

        images = self.together([partial(image, place) for place in self._others])
        return effects[self._largest], np.concatenate(images)

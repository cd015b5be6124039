"""Fixed effects, swept out of each block with no dummy matrix.

One pass totals every column by group. The effects then solve the dummies' own sparse normal equations,
by conjugate gradients, which touch no row again.
"""

from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report.modeling.blocks import Array, Block
from report.modeling.elimination import eliminating
from report.modeling.groups import Groups
from report.modeling.sample import Sample
from report.modeling.shared import SharedWork
from report.modeling.slopes import Dummies, Slope, spread
from report.modeling.sparse_solver import TOLERANCE, solve_effects

_SWEPT_CELLS = 2**16
_UNLINKED = 1e-6


@dataclass(frozen=True)
class Absorbed:
    """For each effect, its value in each group (rows) for each column of [X Z y], and the groups' weights.

    `values` goes on with those of any `slopes`. `noise` bounds the error that sweeping leaves in each column.
    """

    groups: tuple[Groups, ...]
    values: tuple[Array, ...]
    weights: tuple[Array, ...]
    noise: Array
    slopes: tuple[Slope, ...] = ()

    @classmethod
    def of(cls, sample: Sample, values: Array, weights: Sequence[Array], noise: Array) -> "Absorbed":
        """From the values of all the sample's effects and slopes, one under another."""
        parts = np.split(values, np.cumsum([each.groups.count for each in dummies_of(sample)])[:-1])
        return cls(sample.effects, tuple(parts), tuple(weights), noise, sample.slopes)

    @property
    def dummies(self) -> list[Dummies]:
        return [*map(Dummies, self.groups), *self.slopes]

    @property
    def parameters(self) -> int:
        """One constant and each effect's levels but one, as fixest counts, and the slopes that are free."""
        return 1 + sum(groups.count - 1 for groups in self.groups) + sum(each.rank for each in self.slopes)

    @property
    def average(self) -> Array:
        """What the effects hold of each column, averaged over the sample."""
        totals = [*self.weights, *(each.totals for each in self.slopes)]
        return np.asarray(sum(map(np.matmul, totals, self.values)) / self.weights[0].sum())

    def at(self, rows: slice | None, dummies: Sequence[Dummies] = ()) -> Array:
        """What the effects hold of [X Z y] in these rows: of the sample, or else of new rows' `dummies`."""
        return spread(dummies or self.dummies, self.values, rows)

    def swept(self, block: Block) -> Array:
        """The block's [X Z y], less the effects."""
        assert block.rows is not None
        parts = [part.T for part in (block.X, block.Z, block.net_y[:, None]) if part is not None]
        ends, dummies = np.cumsum([len(part) for part in parts]).tolist(), self.dummies
        swept = np.empty((ends[-1], len(block.y)))
        # The effects come row by row and the columns lie column by column: the cache must hold both.
        size = _SWEPT_CELLS // len(swept) + 64
        for start in range(0, len(block.y), size):
            run = slice(start, min(start + size, len(block.y)))
            held = self.at(slice(block.rows.start + start, block.rows.start + run.stop), dummies).T
            for part, end in zip(parts, ends, strict=True):
                own = slice(end - len(part), end)
                np.subtract(part[:, run], held[own], out=swept[own, run])
        return swept.T

    def shares(self, block: Block) -> Iterator[Array]:
        """For each effect and slope, the leverage that it alone would give the block's rows."""
        own = np.ones(len(block.y)) if block.weights is None else block.weights
        for each, sizes in zip(self.dummies, [*self.weights, *(s.sizes for s in self.slopes)], strict=True):
            yield each.times(each.spread(1 / np.where(sizes > 0, sizes, 1), block.rows), block.rows) * own

    def determines(self, dummies: Sequence[Dummies]) -> NDArray[np.bool_]:
        """Whether the sum of each new row's effects is known. That of unlinked groups is not."""
        if len(dummies) == 1:
            return np.ones(len(dummies[0].groups.codes), dtype=bool)
        return np.asarray(np.abs(spread(dummies, self._invisible)) < _UNLINKED)

    @cached_property
    def _invisible(self) -> list[Array]:
        """Random effects, less what the rows can recover of them: a shift that changes no fitted value."""
        table = cross_table(self.dummies, None)
        effects = np.random.default_rng(0).normal(size=(table.shape[0], 1))
        # A slope's share is on the scale of its column.
        sizes = np.concatenate([each.groups.sizes for each in self.dummies])
        effects *= np.sqrt(sizes / table.diagonal())[:, None]
        totals = table @ effects
        shift = (effects - solve_effects(table, totals, (effects * totals).sum(axis=0)))[:, 0]
        return np.split(shift, np.cumsum([len(each) for each in self.values])[:-1])


def dummies_of(sample: Sample) -> list[Dummies]:
    return [*map(Dummies, sample.effects), *sample.slopes]


def sweep_scope(sample: Sample) -> Hashable:
    """With a column's key, all that its swept values depend on."""
    return sample.effects, tuple(each.name for each in sample.slopes), sample.weights and sample.weights.name


def absorb(sample: Sample) -> Absorbed:
    """A column is swept once for all the models that have the same effects and weights."""
    effects, keys = sample.effects, sample.column_keys
    shared = sample.selection.plan.shared if keys or not sample.weights else SharedWork()
    scope, width = sweep_scope(sample), len(sample.terms) + len(sample.instruments) + 1

    def links() -> tuple[list[Array], Any]:
        return shared.once((scope, "links"), lambda: _links(sample))

    def solve(columns: list[int]) -> list[tuple[Array, float]]:
        with ThreadPoolExecutor(1) as pool:
            linking = pool.submit(links)
            solution, squares, origin = _group_totals(sample, columns)
            sizes, table = linking.result()
        noise = 1e-14 * (np.sqrt(squares) + np.abs(origin) * np.sqrt(sizes[0].sum()))
        if table is None:
            solution /= sizes[0][:, None]
        else:
            counts = [each.groups.count for each in dummies_of(sample)]
            guess = shared.once((scope, "elimination"), lambda: eliminating(table, counts))
            solution = solve_effects(table, solution, squares, guess(solution) if guess else None)
            noise += 1e4 * TOLERANCE * np.sqrt(squares)
        solution[: effects[0].count] += origin
        return list(zip(solution.T, noise, strict=True))

    solved = shared.together([(scope, key) for key in keys], solve) if keys else solve(list(range(width)))
    solutions, noise = zip(*solved, strict=True)
    return Absorbed.of(sample, np.stack(solutions, axis=1), links()[0], np.array(noise))


def _group_totals(sample: Sample, chosen: list[int]) -> tuple[Array, Array, Array]:
    """Each group's weighted totals of the chosen columns of [X Z y], their squares, and their origin."""
    dummies = dummies_of(sample)
    totals = [np.zeros((len(chosen), each.groups.count)) for each in dummies]
    squares, origin = np.zeros(len(chosen)), np.zeros(0)
    for block in sample.blocks():
        columns = block.columns
        # Measured from the first row, a large common offset costs no precision.
        origin = origin if len(origin) else np.array([columns[at][0] for at in chosen])
        adders = [each.groups.adder(block.rows) for each in dummies]
        # One column at a time stays in the cache.
        for place, at in enumerate(chosen):
            column = columns[at] - origin[place]
            weighted = column if block.weights is None else column * block.weights
            squares[place] += np.einsum("i,i", weighted, column)
            for each, add, total in zip(dummies, adders, totals, strict=True):
                add(total[place], each.times(weighted, block.rows))
    return np.ascontiguousarray(np.concatenate(totals, axis=1).T), squares, origin


def _links(sample: Sample) -> tuple[list[Array], Any]:
    """The groups' weights and, for several effects, their cross table."""
    dummies, weights = dummies_of(sample), sample.array("weights") if sample.weights else None
    sizes = [_sizes(each, weights) for each in dummies[: len(sample.effects)]]
    return sizes, cross_table(dummies, weights) if len(dummies) > 1 else None


def _shared(first: Dummies, second: Dummies, weights: Array | None) -> Array | None:
    """Each row's part in the product of two sets of dummies. None if all are 1."""
    factors = [each for each in (first.column, second.column, weights) if each is not None]
    return reduce(np.multiply, factors) if factors else None


def _sizes(dummies: Dummies, weights: Array | None) -> Array:
    """A group that has no slope is given the size 1, and its totals of zero then give it no effect."""
    shared, groups = _shared(dummies, dummies, weights), dummies.groups
    sizes = groups.sizes if shared is None else np.bincount(groups.codes, shared)
    return np.where(sizes > 0, sizes, 1.0)


def cross_table(dummies: Sequence[Dummies], weights: Array | None) -> Any:
    """D'WD for the dummies D: the weight that each pair of groups shares."""
    from scipy import sparse

    table: list[list[Any]] = [[None] * len(dummies) for _ in dummies]
    for i, first in enumerate(dummies):
        table[i][i] = sparse.diags_array(_sizes(first, weights), format="csr")
        for j, second in enumerate(dummies[:i]):
            table[i][j] = first.groups.shared_with(second.groups, _shared(first, second, weights))
            table[j][i] = table[i][j].T.tocsr()
    return sparse.block_array(table, format="csr")

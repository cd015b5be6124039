"""Fixed effects, swept out of each block with no dummy matrix.

One pass totals every column by group. The effects then solve the dummies' own sparse normal equations,
by conjugate gradients, which touch no row again.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report.errors import ReportError
from report.modeling.blocks import Array, Block
from report.modeling.elimination import eliminating
from report.modeling.groups import Groups
from report.modeling.sample import Sample
from report.modeling.shared import SharedWork
from report.modeling.slopes import Dummies, Slope, spread

TOLERANCE = 1e-13
MAX_ITERATIONS = 20_000
_PATIENCE = 50
#: Below this, a residual that has stopped falling is the rounding in the totals.
_ROUNDING = 1e-10
#: So is a residual of which a direct solve would remove less than this share.
_REMOVABLE = 1e-4
_SWEPT_CELLS = 2**16
_UNLINKED = 1e-6
_MAX_FACTOR_WORK = 2e10
_MAX_FACTOR_CELLS = 5e7
#: A hub has this many times the links of the median group.
_HUB = 10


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


def solve_effects(table: Any, totals: Array, squares: Array, start: Array | None = None) -> Array:
    """Solve for every column at once, by conjugate gradients, unless a direct `start` leaves only rounding.

    The table is singular, so the equations are consistent only up to rounding, and no step can remove that
    part of the residual. There the iterates stall or diverge, so each column keeps its best one.
    """
    diagonal = table.diagonal()[:, None]
    solution, residual = (
        (np.zeros(totals.shape), totals) if start is None else (start, totals - table @ start)
    )
    direction, best, previous = np.zeros(totals.shape), np.zeros(totals.shape), np.ones(totals.shape[1])
    least, deadline = np.full((2, totals.shape[1]), np.inf)
    for iteration in range(MAX_ITERATIONS):
        step = residual / diagonal
        # What one more round of demeaning would still remove from each column.
        left = _dot(residual, step)
        if start is not None and not iteration and (left <= _ROUNDING**2 * squares).all():
            return solution
        if (better := (left < least / 2) & (left <= _ROUNDING**2 * squares)).any():
            np.copyto(best, solution, where=better)
            least[better] = left[better]
            # The slower the descent so far, the longer a pause that it is allowed.
            deadline[better] = 1.25 * iteration + 10
        active = (left > TOLERANCE**2 * squares) & (iteration < deadline)
        if not active.any():
            return np.where(left < least, solution, best)
        if iteration == _PATIENCE and (solve := _factored(table)):
            return _conjugate_residuals(table, solve, totals, squares, np.where(left < least, solution, best))
        current = np.where(active, left, 1)
        direction = step + direction * (active * current / previous)
        image = table @ direction
        length = active * current / np.where(active, _dot(direction, image), 1)
        solution += direction * length
        residual, previous = residual - image * length, current
    raise _not_converged()


def _conjugate_residuals(
    table: Any, solve: Callable[[Array], Array], totals: Array, squares: Array, solution: Array
) -> Array:
    """Finish `solution` with a factor of the table.

    The factor magnifies rounding in the directions that change no fitted value, which would derail conjugate
    gradients. Here every step is measured after the table has been applied, so those directions drop out.
    """
    diagonal = table.diagonal()[:, None]
    residual = totals - table @ solution
    direction, previous = np.zeros_like(totals), np.ones(totals.shape[1])
    for _ in range(_PATIENCE, MAX_ITERATIONS):
        step, scaled = solve(residual), residual / diagonal
        left, removable = _dot(residual, scaled), _dot(table @ step, scaled)
        is_rounding = (removable <= _REMOVABLE * left) & (left <= _ROUNDING**2 * squares)
        # Along a chain of groups a small residual hides a far larger error, and these steps are few.
        active = (left > (1e-4 * TOLERANCE) ** 2 * squares) & ~is_rounding
        if not active.any():
            return solution
        current = np.where(active, removable, 1)
        direction = step + direction * (active * current / previous)
        image = table @ direction
        length = active * current / np.where(active, _dot(image, image / diagonal), 1)
        solution += direction * length
        residual, previous = residual - image * length, current
    raise _not_converged()


def _dot(first: Array, second: Array) -> Array:
    """Column by column."""
    return np.asarray(np.einsum("ij,ij->j", first, second))


def _not_converged() -> ReportError:
    return ReportError(
        f"the fixed effects did not converge in {MAX_ITERATIONS:,} iterations",
        "Their groups are barely connected: keep the largest connected set, or absorb fewer effects.",
    )


def _factored(table: Any) -> Callable[[Array], Array] | None:
    """Badly connected groups converge slowly, but for that same reason their table factors cheaply."""
    from scipy import sparse
    from scipy.sparse import linalg

    links = np.diff(table.indptr)
    orderings = (_ordering(table, links > limit) for limit in (np.inf, _HUB * np.median(links)))
    order, fronts = min(orderings, key=lambda ordering: ordering[1].sum())
    if fronts.sum() > _MAX_FACTOR_CELLS or np.square(fronts).sum() > _MAX_FACTOR_WORK:
        return None
    banded = table[order][:, order]
    ridged = (banded + sparse.diags_array(banded.diagonal() * 1e-10)).tocsc()
    factor = linalg.splu(ridged, permc_spec="NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
    back = np.argsort(order)
    return lambda residual: np.asarray(factor.solve(residual[order])[back])


def _ordering(table: Any, is_hub: NDArray[np.bool_]) -> tuple[NDArray[np.intp], Array]:
    """An order that keeps linked groups close, and a bound on each column's length in the factor.

    A hub, such as a year that most firms share, would pull every group together, so hubs go last.
    """
    from scipy.sparse import csgraph

    others = np.flatnonzero(~is_hub)
    close = csgraph.reverse_cuthill_mckee(table[others][:, others], symmetric_mode=True)
    order = np.concatenate([others[close], np.flatnonzero(is_hub)])
    first_links = np.minimum.reduceat(np.argsort(order)[table.indices], table.indptr[:-1])
    return order, np.cumsum(np.bincount(first_links, minlength=len(order)) - 1.0)

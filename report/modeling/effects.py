"""Fixed effects, swept out of each block with no dummy matrix.

One pass totals every column by group. The effects then solve the dummies' own sparse normal equations,
by conjugate gradients, which touch no row again.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report.errors import ReportError
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.groups import Groups
from report.modeling.sample import Sample
from report.modeling.shared import SharedWork

TOLERANCE = 1e-13
MAX_ITERATIONS = 20_000
_PATIENCE = 50
#: Below this, a residual that has stopped falling is the rounding in the totals.
_ROUNDING = 1e-10
#: So is a residual of which a direct solve would remove less than this share.
_REMOVABLE = 1e-4
_SWEPT_ROWS = 4096
_UNLINKED = 1e-6
_MAX_FACTOR_WORK = 2e10
_MAX_FACTOR_CELLS = 5e7
#: A hub has this many times the links of the median group.
_HUB = 10


@dataclass(frozen=True)
class Absorbed:
    """For each effect, its value in each group (rows) for each column of [X Z y], and the groups' weights.

    `noise` bounds the error that sweeping leaves in each column.
    """

    groups: tuple[Groups, ...]
    values: tuple[Array, ...]
    weights: tuple[Array, ...]
    noise: Array

    @property
    def parameters(self) -> int:
        """One constant, and each effect's levels but one, as fixest counts."""
        return 1 + sum(groups.count - 1 for groups in self.groups)

    def swept(self, block: Block) -> Array:
        """The block's [X Z y], less the effects."""
        columns = side_by_side(block.X, block.Z, block.net_y)
        codes = [groups.codes[block.rows] for groups in self.groups]
        # The effects come row by row and the columns lie column by column: the cache must hold both.
        for start in range(0, len(columns), _SWEPT_ROWS):
            run = slice(start, start + _SWEPT_ROWS)
            first, *others = (
                values.take(each[run], axis=0) for values, each in zip(self.values, codes, strict=True)
            )
            for other in others:
                first += other
            np.subtract(columns[run].T, first.T, out=columns[run].T)
        return columns

    def determines(self, codes: Sequence[int]) -> bool:
        """Whether the sum of these groups' effects, one of each kind, is known. Unlinked groups' is not."""
        starts = np.cumsum([0, *(groups.count for groups in self.groups[:-1])])
        return len(codes) == 1 or abs(float(self._invisible[starts + codes].sum())) < _UNLINKED

    @cached_property
    def _invisible(self) -> Array:
        """Random effects, less what the rows can recover of them: a shift that changes no fitted value."""
        table = _cross_table(self.groups, [groups.sizes.astype(float) for groups in self.groups], None)
        effects = np.random.default_rng(0).normal(size=(table.shape[0], 1))
        totals = table @ effects
        return (effects - _conjugate_gradients(table, totals, (effects * totals).sum(axis=0)))[:, 0]


def absorb(sample: Sample) -> Absorbed:
    """A column is swept once for all the models that have the same effects and weights."""
    effects, keys = sample.effects, sample.column_keys
    shared = sample.selection.plan.shared if keys or not sample.weights else SharedWork()
    scope, width = (
        (effects, sample.weights and sample.weights.name),
        len(sample.terms) + len(sample.instruments) + 1,
    )

    def links() -> tuple[list[Array], Any]:
        return shared.once((scope, "links"), lambda: _links(sample))

    def solve(columns: list[int]) -> list[tuple[Array, float]]:
        with ThreadPoolExecutor(1) as pool:
            linking = pool.submit(links)
            solution, squares, origin = _group_totals(sample, columns if len(columns) < width else None)
            sizes, table = linking.result()
        noise = 1e-14 * (np.sqrt(squares) + np.abs(origin) * np.sqrt(sizes[0].sum()))
        if table is None:
            solution /= sizes[0][:, None]
        else:
            solution = _conjugate_gradients(table, solution, squares)
            noise += 1e4 * TOLERANCE * np.sqrt(squares)
        solution[: effects[0].count] += origin
        return list(zip(solution.T, noise, strict=True))

    solved = shared.together([(scope, key) for key in keys], solve) if keys else solve(list(range(width)))
    solutions, noise = zip(*solved, strict=True)
    values = np.split(np.stack(solutions, axis=1), np.cumsum([groups.count for groups in effects])[:-1])
    return Absorbed(effects, tuple(values), tuple(links()[0]), np.array(noise))


def _group_totals(sample: Sample, chosen: list[int] | None) -> tuple[Array, Array, Array]:
    """Each group's weighted totals of the chosen columns of [X Z y], their squares, and their origin."""
    width = len(chosen) if chosen else len(sample.terms) + len(sample.instruments) + 1
    totals = [np.zeros((width, groups.count)) for groups in sample.effects]
    squares, origin = np.zeros(width), None
    for block in sample.blocks():
        columns = side_by_side(block.X, block.Z, block.net_y)
        columns = columns.T[chosen].T if chosen else columns
        # Measured from the first row, a large common offset costs no precision.
        origin = columns[0].copy() if origin is None else origin
        columns -= origin
        weighted = columns if block.weights is None else columns * block.weights[:, None]
        squares += np.einsum("ij,ij->j", weighted, columns)
        for groups, total in zip(sample.effects, totals, strict=True):
            groups.add_to(total, block.rows, weighted)
    assert origin is not None
    return np.ascontiguousarray(np.concatenate(totals, axis=1).T), squares, origin


def _links(sample: Sample) -> tuple[list[Array], Any]:
    """The groups' weights and, for several effects, their cross table."""
    effects, weights = sample.effects, None
    if sample.weights:
        weights = np.concatenate([block.weights for block in sample.blocks() if block.weights is not None])
    sizes = [
        g.sizes.astype(float) if weights is None else np.bincount(g.codes, weights).astype(float)
        for g in effects
    ]
    return sizes, _cross_table(effects, sizes, weights) if len(effects) > 1 else None


def _cross_table(effects: Sequence[Groups], sizes: Sequence[Array], weights: Array | None) -> Any:
    """D'WD for the dummies D: the weight that each pair of groups shares."""
    from scipy import sparse

    table: list[list[Any]] = [[None] * len(effects) for _ in effects]
    for i, first in enumerate(effects):
        table[i][i] = sparse.diags_array(sizes[i], format="csr")
        for j, second in enumerate(effects[:i]):
            table[i][j] = first.shared_with(second, weights)
            table[j][i] = table[i][j].T.tocsr()
    return sparse.block_array(table, format="csr")


def _conjugate_gradients(table: Any, totals: Array, squares: Array) -> Array:
    """Solve for every column at once.

    The table is singular, so the equations are consistent only up to rounding, and no step can remove that
    part of the residual. There the iterates stall or diverge, so each column keeps its best one.
    """
    diagonal = table.diagonal()[:, None]
    solution, residual = np.zeros_like(totals), totals
    direction, previous = np.zeros_like(totals), np.ones(totals.shape[1])
    best = np.zeros_like(totals)
    least, deadline = np.full((2, totals.shape[1]), np.inf)
    for iteration in range(MAX_ITERATIONS):
        step = residual / diagonal
        # What one more round of demeaning would still remove from each column.
        left = _dot(residual, step)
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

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

TOLERANCE = 1e-13
MAX_ITERATIONS = 20_000
_PATIENCE = 50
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
        columns = side_by_side(block.X, block.Z, block.y)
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
    effects = sample.effects
    with ThreadPoolExecutor(1) as pool:
        linking = pool.submit(_links, sample)
        solution, squares, origin = _group_totals(sample)
        sizes, table = linking.result()
    noise = 1e-14 * (np.sqrt(squares) + np.abs(origin) * np.sqrt(sizes[0].sum()))
    if table is None:
        solution /= sizes[0][:, None]
    else:
        solution = _conjugate_gradients(table, solution, squares)
        noise += 1e4 * TOLERANCE * np.sqrt(squares)
    values = np.split(solution, np.cumsum([groups.count for groups in effects])[:-1])
    values[0] += origin
    return Absorbed(effects, tuple(values), tuple(sizes), noise)


def _group_totals(sample: Sample) -> tuple[Array, Array, Array]:
    """Each group's weighted totals of [X Z y], the columns' sums of squares, and the origin of both."""
    width = len(sample.terms) + len(sample.instruments) + 1
    totals = [np.zeros((width, groups.count)) for groups in sample.effects]
    squares, origin = np.zeros(width), None
    for block in sample.blocks():
        columns = side_by_side(block.X, block.Z, block.y)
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
    """Solve for every column at once. The table is singular, but the equations are consistent."""
    diagonal = table.diagonal()[:, None]
    precondition: Callable[[Array], Array] = lambda residual: residual / diagonal  # noqa: E731
    solution, residual = np.zeros_like(totals), totals
    direction, previous = np.zeros_like(totals), np.ones(totals.shape[1])
    for iteration in range(MAX_ITERATIONS):
        # What one more round of demeaning would still remove from each column.
        active = np.einsum("ij,ij->j", residual, residual / diagonal) > TOLERANCE**2 * squares
        if not active.any():
            return solution
        if iteration == _PATIENCE and (direct := _factored(table)):
            precondition, direction = direct, np.zeros_like(totals)
        step = precondition(residual)
        current = np.where(active, np.einsum("ij,ij->j", residual, step), 1)
        direction = step + direction * (active * current / previous)
        image = table @ direction
        length = active * current / np.where(active, np.einsum("ij,ij->j", direction, image), 1)
        solution += direction * length
        residual, previous = residual - image * length, current
    raise ReportError(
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

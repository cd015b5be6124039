"""The sparse normal equations of fixed effects, solved by conjugate gradients or with a factor."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report.errors import ReportError
from report.modeling.blocks import Array

TOLERANCE = 1e-13
MAX_ITERATIONS = 20_000
_PATIENCE = 50
#: Below this, a residual that has stopped falling is the rounding in the totals.
_ROUNDING = 1e-10
#: So is a residual of which a direct solve would remove less than this share.
_REMOVABLE = 1e-4
_MAX_FACTOR_WORK = 2e10
_MAX_FACTOR_CELLS = 5e7
#: A hub has this many times the links of the median group.
_HUB = 10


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

"""The exact minimum of the check loss, Σ r (τ − 1[r < 0]), for any number of rows.

A small problem goes straight to the simplex method. A large one follows Portnoy and Koenker (1997): rows far
from a rough fit are merged, an interior-point method solves what is left, and the simplex method finishes.
"""

import numpy as np
from numpy.typing import NDArray

import report
from report.builtin.estimators._simplex import Vertex, simplex
from report.kits.stats import Array

#: Up to this many rows times the square of the columns, the simplex method alone is quick.
_SMALL = 1_000_000
#: The outcome is moved by this share of its spread while the rows are chosen, so that none are tied.
_JITTER = 1e-10
_MOST_NEWTON_STEPS = 50


def minimize(Q: Array, y: Array, tau: float, axes: Array, start: Array | None = None) -> Vertex:
    """Q is n × k, and orthonormal. `axes` turns its coefficients into the model's; `start` is a guess.

    Where several solutions are equally good, `axes` decides which one a small problem gets.
    """
    n, k = Q.shape
    if n * max(k, 10) ** 2 <= _SMALL and (vertex := simplex(Q, y, tau, axes, 100 + 50 * k)):
        return vertex
    rng, size = np.random.default_rng(0), int(np.sqrt(k) * n ** (2 / 3))
    if start is None:
        some = np.sort(rng.choice(n, min(size, n), replace=False))
        start = _interior_point(Q[some], y[some], tau, 1e-3)
    residuals = y - Q @ start + _JITTER * spread_of(y) * rng.uniform(-1, 1, n)
    # A row's fitted value is uncertain in proportion to its length.
    distances = residuals / np.maximum(np.sqrt(np.einsum("ij,ij->i", Q, Q)), 1e-150)
    near = np.zeros(n, dtype=bool)
    while True:
        near |= np.abs(distances) <= (np.partition(np.abs(distances), size)[size] if 2 * size < n else np.inf)
        for _ in range(3):
            if not (vertex := _with_far_rows_merged(Q, residuals, tau, near)):
                break
            left = residuals - Q @ np.linalg.solve(Q[vertex.rows], residuals[vertex.rows])
            crossed = ~near & (left * residuals < 0)
            if not crossed.any():
                return vertex
            if crossed.sum() > size:
                break
            near |= crossed
        if near.all() and not vertex:
            raise report.NotApplicable("it did not converge", "Rescale the columns, or use fewer terms.")
        size *= 2


def spread_of(y: Array) -> float:
    """A typical distance between values, whatever the ties and outliers."""
    some = y[:: max(1, len(y) // 10_000)]
    gaps = np.abs(some - np.median(some))
    return float(np.median(gaps[gaps > 0]) if gaps.any() else np.abs(y).max())


def _with_far_rows_merged(Q: Array, y: Array, tau: float, near: NDArray[np.bool_]) -> Vertex | None:
    """The solution if every row that is not `near` keeps its sign. None if that cannot be."""
    kept, k = np.flatnonzero(near), Q.shape[1]
    sides = np.array([~near & (y < 0), ~near & (y >= 0)], dtype=np.float64)
    # Merged rows that lie very far off would only spoil the scaling.
    limit = sides.sum(axis=1) * 100 * np.abs(y[kept]).mean()
    X = np.asfortranarray(np.concatenate([Q[kept], sides @ Q]))
    outcome = np.concatenate([y[kept], (sides @ y).clip(-limit, limit)])
    outcome -= X @ _interior_point(X, outcome, tau, 1e-6 if k > 10 else 1)
    vertex = simplex(X, outcome, tau, np.eye(k), 1000 + 500 * k)
    if vertex is None or vertex.rows.max() >= len(kept):
        return None
    slopes = np.where(y < 0, tau - 1, tau)
    slopes[kept] = vertex.slopes[:-2]
    is_crossed = sides.any(axis=1) & (vertex.slopes[-2:] != [tau - 1, tau])
    return None if is_crossed.any() else Vertex(kept[vertex.rows], slopes)


def _interior_point(X: Array, y: Array, tau: float, tolerance: float) -> Array:
    """Coefficients near the solution, by Mehrotra's (1992) predictor and corrector.

    The dual is to maximize y'a, with X'a = (1 − τ) X'1 and 0 ≤ a ≤ 1. The residuals are `above` − `below`.
    It stops once the gap between the two problems has shrunk by `tolerance`.
    """
    n, k = X.shape
    a, rest, coef = np.full(n, 1 - tau), np.full(n, tau), np.zeros(k)
    margin = np.abs(y).mean() or 1.0
    above, below = np.maximum(y, 0) + margin, np.maximum(-y, 0) + margin
    first_gap = a @ below + rest @ above
    for _ in range(_MOST_NEWTON_STEPS):
        if (gap := a @ below + rest @ above) <= tolerance * first_gap:
            break
        weights = 1 / (below / a + above / rest)
        scaled = X * np.sqrt(weights)[:, None]
        normal = scaled.T @ scaled
        # A subset of the rows may lack a rare level.
        normal += (1e-13 * normal.trace() or 1.0) * np.eye(k)
        low, high = -below, -above
        for is_predictor in (True, False):
            pull = low - high
            d_coef = np.linalg.solve(normal, (weights * pull) @ X)
            d_a = weights * (pull - X @ d_coef)
            d_below, d_above = low - below * d_a / a, high + above * d_a / rest
            primal, dual = _step(d_a / a, -d_a / rest), _step(d_below / below, d_above / above)
            if is_predictor:
                reached = (a + primal * d_a) @ (below + dual * d_below)
                reached += (rest - primal * d_a) @ (above + dual * d_above)
                centre = (reached / gap) ** 3 * gap / (2 * n)
                low, high = (centre - d_a * d_below) / a - below, (centre + d_a * d_above) / rest - above
        a, rest, coef = a + primal * d_a, rest - primal * d_a, coef + dual * d_coef
        above, below = above + dual * d_above, below + dual * d_below
    return coef


def _step(*changes: Array) -> float:
    """The longest step, up to 1, that keeps values positive, from their changes in proportion."""
    return 0.9995 / max(0.9995, *(-float(each.min()) for each in changes))

"""The simplex method for a regression quantile (Barrodale and Roberts, 1973; Koenker and d'Orey, 1987).

A vertex is a plane through k of the rows. Each step frees one of them, and turns the plane past as many other
rows as lowers the loss.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from report.kits.stats import Array

_TOLERANCE = 1e-10
#: Only this many of the nearest rows are sorted, unless the step goes past them all.
_SORTED_FIRST = 256


@dataclass(frozen=True)
class Vertex:
    """The plane goes through `rows`. `slopes` is the loss's slope in each row's residual.

    That is τ above the plane and τ − 1 below it. On it, the slopes are those for which X' slopes = 0.
    """

    rows: NDArray[np.intp]
    slopes: Array

    def is_strict(self, tau: float) -> bool:
        """Whether every move raises the loss, so that no other solution is as good."""
        own = self.slopes[self.rows]
        return bool(np.minimum(tau - own, own - tau + 1).min() > 100 * _TOLERANCE)


def simplex(X: Array, y: Array, tau: float, axes: Array, most_steps: int) -> Vertex | None:
    """From coefficients of zero. The first k steps each free one row of `axes @ coef`.

    None if X is not of full rank, or if the steps run out, as they may when many rows are tied.
    """
    k = X.shape[1]
    rows, edges, residuals = np.full(k, -1), np.linalg.inv(axes), y.copy()
    signs, slopes = np.where(y < 0, -1.0, 1.0), np.where(y < 0, tau - 1, tau)
    for step in range(most_steps):
        pulls = slopes @ X @ edges
        if step < k:
            gains = np.where(rows < 0, np.abs(pulls), -1)
        else:
            gains = np.maximum(pulls - (1 - tau), -pulls - tau)
        edge = int(gains.argmax())
        if step >= k and gains[edge] <= _TOLERANCE:
            slopes[rows] = -pulls
            return Vertex(rows, slopes)
        side = -1.0 if pulls[edge] < 0 else 1.0
        rises = X @ (side * edges[:, edge])
        passed = _passed(residuals, rises, signs, gains[edge])
        if not len(passed) and step < k:
            side, rises = -side, -rises
            passed = _passed(residuals, rises, signs, 0)
        if not len(passed):
            return None
        met = passed[-1]
        residuals -= residuals[met] / rises[met] * rises
        signs[passed] *= -1
        slopes[passed] = tau - (signs[passed] < 0)
        if (freed := rows[edge]) >= 0:
            signs[freed], slopes[freed] = -side, tau - (side > 0)
        rows[edge], signs[met], slopes[met], residuals[met] = met, 0, 0, 0
        along = X[met] @ edges
        column = edges[:, edge] / along[edge]
        edges -= np.outer(column, along)
        edges[:, edge] = column
    return None


def _passed(residuals: Array, rises: Array, signs: Array, gain: float) -> NDArray[np.intp]:
    """The rows that the plane meets, in order, up to the one at which the loss stops falling."""
    sizes = signs * rises
    largest = np.abs(rises).max()
    ahead = np.flatnonzero(sizes > _TOLERANCE * largest)
    distances, count = residuals[ahead] / rises[ahead], _SORTED_FIRST
    while True:
        near = np.arange(len(ahead))
        if count < len(ahead):
            near = np.flatnonzero(distances <= np.partition(distances, count)[count])
        order = ahead[near[distances[near].argsort(kind="stable")]]
        last = int(sizes[order].cumsum().searchsorted(gain - _TOLERANCE * largest))
        if last < len(order) or count >= len(ahead):
            return order[: last + 1]
        count *= 16

"""Linear GMM in one or two steps, with moments that are independent between units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import report
from report.kits.stats import Array, Block, regress

#: An eigenvalue below this share of the largest is rounding.
_SINGULAR = 1e-13


def inverse_root(matrix: Array) -> Array:
    """R with R' · matrix · R = I. It has fewer columns than rows if the matrix is singular."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > _SINGULAR * values[-1]
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))


@dataclass(frozen=True)
class Moments:
    """E[Z'(y − Xb)] = 0, for m rows. `Z` (m × L) and `units` (N × m, of ones) are sparse.

    `root` (L × r) turns Z into r independent instruments whose first-step weight matrix is the identity.
    """

    X: Array
    y: Array
    Z: Any
    units: Any
    root: Array

    def total(self, values: Array) -> Array:
        return np.asarray(self.root.T @ (self.Z.T @ values))

    def by_unit(self, values: Array) -> Array:
        """N × r: each unit's Z' · values."""
        return np.asarray((self.units.multiply(values).tocsr() @ self.Z).toarray() @ self.root)


@dataclass(frozen=True)
class Solution:
    """`gain` (k × r) turns total moments into coefficients. `j` is None if their variance is singular."""

    coef: Array
    vcov: Array
    gain: Array
    j: float | None


def solve(moments: Moments, steps: int) -> Solution:
    """The covariance is robust within units, with Windmeijer's (2005) correction after two steps.

    J is the least value of the two-step criterion even after one step, as only that is χ².
    """
    G, g = moments.total(moments.X), moments.total(moments.y)
    first_gain = _gain(G, np.eye(len(G)))
    first = first_gain @ g
    residuals = moments.y - moments.X @ first
    if np.linalg.norm(residuals) <= 1e-10 * np.linalg.norm(moments.y):
        raise report.NotApplicable(
            "the outcome is constant within units, or fitted exactly", "Check the formula."
        )
    own = moments.by_unit(residuals)
    weight, influence = inverse_root(own.T @ own), own @ first_gain.T
    is_regular = weight.shape[1] == len(G) < len(own)
    if steps == 1 and not is_regular:
        return Solution(first, influence.T @ influence, first_gain, None)
    gain = _gain(G, weight)
    left = weight.T @ (g - G @ gain @ g)
    j = float(left @ left) if is_regular else None
    if steps == 1:
        return Solution(first, influence.T @ influence, first_gain, j)
    # How the second step moves with the first, through the weight matrix.
    pull = weight @ left
    by_row = moments.Z @ (moments.root @ pull)
    drift = gain @ (
        moments.total(moments.X * (moments.units.T @ (own @ pull))[:, None])
        + own.T @ (moments.units @ (moments.X * by_row[:, None]))
    )
    influence = own @ gain.T + influence @ drift.T
    return Solution(gain @ g, influence.T @ influence, gain, j)


def _gain(G: Array, weight: Array) -> Array:
    """(G'WG)⁻¹ G'W, where W is weight · weight'."""
    weighted = weight.T @ G
    found = regress([Block(weighted, np.zeros(len(weighted)))])
    if found.rank < G.shape[1]:
        raise report.NotApplicable(
            f"the model is not identified: its instruments and units determine only {found.rank} of its "
            f"{G.shape[1]} parameters",
            "Use more lags as instruments, fewer terms, or more units.",
        )
    return np.asarray(found.basis @ (weighted @ found.basis).T @ weight.T)

"""The largest robust Chow statistic under no break, by a wild bootstrap with the regressors held fixed.

A robust variance from a short end of the sample is very noisy, so the statistic's limiting distribution
rejects far too often. See Hansen, "Testing for structural change in conditional models" (2000).
"""

import numpy as np
from numpy.typing import NDArray

import report
from report.builtin.diagnostics._moments import variance_of_total
from report.kits.stats import Array

_MOST_ROWS, _MOST_PRODUCTS, _CELLS_AT_ONCE = 1000, 2 * 10**9, 2**20


def relative_draws(
    model: report.Model,
    X: Array,
    residuals: Array,
    freed: list[int],
    ends: NDArray[np.intp],
    draws: int,
    rng: np.random.Generator,
) -> Array | None:
    """Each draw's statistic over the sample's own, or None where drawing would be slow or wrong."""
    n, q = len(X), len(freed)
    if n > _MOST_ROWS or model.covariance.clusters:
        return None
    # The weight that the covariance gives each pair of rows.
    kernel = np.triu(variance_of_total(model, np.eye(n)))
    first, second = np.nonzero(kernel > 1e-9)
    weights = kernel[first, second] / (1 + (first == second))
    if len(ends) * len(first) * draws * max(1, q * q / 50) > _MOST_PRODUCTS:
        return None
    Q, largest = np.linalg.qr(X)[0], np.zeros(draws + 1)
    step = max(_CELLS_AT_ONCE // len(first), 1)
    for start in range(0, draws + 1, step):
        own = largest[start : start + step]
        signs = rng.choice([-1.0, 1.0], (len(own), n)).T
        if not start:
            signs[:, 0] = 1
        errors = residuals[:, None] * signs
        errors -= Q @ (Q.T @ errors)
        for end in ends:
            late = X[:, freed] * (np.arange(n)[:, None] >= end)
            Z = np.linalg.qr(late - Q @ (Q.T @ late))[0]
            shifts = Z.T @ errors
            left = errors - Z @ shifts
            pairs = (Z[first, :, None] * Z[second, None, :]).reshape(-1, q * q) * weights[:, None]
            half = ((left[first] * left[second]).T @ pairs).reshape(-1, q, q)
            solved = np.linalg.solve(half + half.transpose(0, 2, 1), shifts.T[:, :, None])[:, :, 0]
            np.maximum(own, (shifts.T * solved).sum(axis=1), out=own)
    return np.asarray(largest[1:] / largest[0])

"""The distribution of a weighted sum of χ² variables, by inverting its moment generating function."""

import numpy as np

from report.kits.stats import Array

_STEP = 0.1
_NODES = np.arange(0, 36, _STEP)


def probability_negative(weights: Array, df: Array) -> float:
    """P(Σ weightsⱼ · χ²(dfⱼ) < 0) = (1/π) ∫₀^∞ Re[M(c + it) / −(c + it)] dt, for c < 0.

    With c at the saddle point nothing cancels, so that a tiny probability keeps its digits.
    """
    if weights.min() >= 0:
        return 0.0
    if weights @ df < 0:
        return 1 - probability_negative(-weights, df)
    c = _saddle_point(weights, df)
    width = (2 * df @ np.square(weights / (1 - 2 * c * weights)) + 1 / c**2) ** -0.5
    # With t = width · sinh(u) the integrand dies exponentially, and the trapezoid rule is exact to rounding.
    s = c + 1j * width * np.sinh(_NODES)
    log_mgf = -0.5 * (np.log(1 - 2 * np.outer(s, weights)) * df).sum(axis=1)
    integrand = (np.exp(log_mgf) / -s).real * width * np.cosh(_NODES)
    return float(np.clip((integrand.sum() - integrand[0] / 2) * _STEP / np.pi, 0, 1))


def _saddle_point(weights: Array, df: Array) -> float:
    """Where M(c) / −c is least, between M's pole and 0."""
    low, high = 0.5 / float(weights.min()), 0.0
    for _ in range(40):
        middle = (low + high) / 2
        slope = df @ (weights / (1 - 2 * middle * weights)) - 1 / middle
        low, high = (low, middle) if slope > 0 else (middle, high)
    return (low + high) / 2

"""Weights for the controls that make them stand for the treated. No pair is ever listed: time is n log n."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

import report
from report.kits import designs
from report.kits.stats import Array

_TIE = 1e-10
_Places = NDArray[np.intp]


@dataclass(frozen=True)
class Arm:
    """One group's propensity scores, in rising order, and its rows' own weights."""

    scores: Array
    weights: Array


def by_neighbours(treated: Arm, controls: Arm, count: int | None, caliper: float) -> tuple[Array, Array]:
    """Both groups' weights. A treated row shares its own among its `count` nearest controls, and their ties.

    With no `count`, it shares it among all within the caliper. One that has none gets weight 0.
    """
    reach = np.minimum(_distance_to(count, treated.scores, controls.scores) if count else np.inf, caliper)
    low = np.searchsorted(controls.scores, treated.scores - reach - _TIE, "left")
    high = np.searchsorted(controls.scores, treated.scores + reach + _TIE, "right")
    is_matched, size = high > low, len(controls.scores)
    low, high = low[is_matched], high[is_matched]
    shares = treated.weights[is_matched] / _sums(controls.weights, low, high)

    def covering(values: Array | None) -> Array:
        return np.cumsum(np.bincount(low, values, size + 1) - np.bincount(high, values, size + 1))[:-1]

    # Counted apart, so that rounding leaves no trace of weight on a control that was never used.
    return treated.weights * is_matched, controls.weights * covering(shares) * (covering(None) > 0)


def _distance_to(count: int, points: Array, others: Array) -> Array:
    """From each point to the `count`-th nearest of the sorted `others`, by bisection on where they start."""
    count = min(count, len(others))
    place, last = np.searchsorted(others, points), len(others) - count
    low, high = np.clip(place - count, 0, last), np.minimum(place, last)
    while (is_open := low < high).any():
        middle = (low + high) // 2
        is_later = is_open & (points - others[middle] > others.take(middle + count, mode="clip") - points)
        low, high = np.where(is_later, middle + 1, low), np.where(is_later, high, middle)
    return np.maximum(np.abs(points - others[low]), np.abs(others[low + count - 1] - points))


def _sums(values: Array, low: _Places, high: _Places) -> Array:
    running = np.concatenate([[0], np.cumsum(values)])
    return np.asarray(running[high] - running[low])


def by_kernel(treated: Arm, controls: Arm, bandwidth: float) -> tuple[Array, Array]:
    """Both groups' weights, as in Heckman, Ichimura and Todd (1997), with Epanechnikov's kernel."""
    totals = _kernel_sums(treated.scores / bandwidth, controls.scores / bandwidth, controls.weights)
    is_matched = totals > 1e-8 * controls.weights.mean()
    shares = treated.weights[is_matched] / totals[is_matched]
    received = _kernel_sums(controls.scores / bandwidth, treated.scores[is_matched] / bandwidth, shares)
    return treated.weights * is_matched, controls.weights * received


def _kernel_sums(points: Array, others: Array, weights: Array) -> Array:
    """Σ weight · (1 − (other − point)²) over the sorted `others` within 1 of each point.

    The square is expanded about the nearest whole number below each other, so that no digits cancel.
    """
    total, cell, rest = np.zeros(len(points)), np.floor(points), others - np.floor(others)
    for start in (cell - 1, cell, cell + 1):
        low = np.searchsorted(others, np.maximum(start, points - 1))
        high = np.searchsorted(others, np.minimum(start + 1, points + 1))
        s0, s1, s2 = (_sums(weights * rest**power, low, high) for power in range(3))
        gap = start - points
        total += s0 * (1 - gap**2) - 2 * gap * s1 - s2
    return np.maximum(total, 0)


def by_entropy(target: Array, X: Array, weights: Array) -> Array:
    """The shares nearest to `weights` that give X the means `target` (Hainmueller, 2012), from the dual."""
    centred, prior = X - target, weights / weights.sum()
    # A column that equals its target but for rounding, as the constant does, constrains nothing.
    centred = centred[:, np.abs(centred).max(axis=0) > 1e-11 * np.abs(target)]
    if not centred.shape[1]:
        return np.asarray(prior)
    Q, base = designs.orthonormal(centred, prior), np.log(prior)

    def evaluate(point: Array) -> tuple[float, Array, Array]:
        index = base + Q @ point
        shares = special.softmax(index)
        mean = shares @ Q
        return float(special.logsumexp(index)), mean, (Q.T * shares) @ Q - np.outer(mean, mean)

    shares = special.softmax(base + Q @ designs.minimize_convex(evaluate, Q.shape[1]))
    if not np.abs(shares @ Q).max() < 1e-7:
        raise report.ReportError(
            "no weights give the controls the means of the treated, which lie beyond what the controls span",
            "Remove the covariate in which the groups do not overlap, or use `nearest` with a `caliper`.",
        )
    return np.where(shares > 1e-12 * prior, shares, 0)

"""The local polynomial density estimator of Cattaneo, Jansson and Ma (2020), on each side of a cutoff."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import hermite_e

import report
from report.kits.stats import Array

_DEGREE = 2
#: Each fit reaches this many distinct values, beyond its number of coefficients.
_SPARE = 20


@dataclass(frozen=True)
class Tail:
    """One side's distinct distances from the cutoff, nearest first, with their counts among all `n` rows."""

    distance: Array
    counts: Array
    n: int
    is_below: bool

    def reach(self, degree: int) -> float:
        return float(self.distance[: _SPARE + degree + 1][-1])

    @cached_property
    def shares(self) -> Array:
        """The distribution function, measured outwards from the cutoff."""
        return (np.cumsum(self.counts) - self.counts * self.is_below) / (self.n - 1)

    def fit(self, bandwidth: float, degree: int) -> tuple[Array, float]:
        """The coefficients of `shares` on the powers of distance, and the jackknife variance of the slope."""
        end = int(np.searchsorted(self.distance, bandwidth))
        if end <= degree + 1:
            raise report.NotApplicable(report.Phrase("rd.density.too_few"))
        u, counts = self.distance[:end] / bandwidth, self.counts[:end]
        powers = np.vander(u, degree + 1, increasing=True)
        weighted = powers.T * (1 - u)
        smoother = np.linalg.solve((weighted * counts) @ powers, weighted)
        slope = smoother[1] / bandwidth
        # A row raises the distribution function at every other row that is at least as high.
        higher = np.cumsum(slope * counts) if self.is_below else np.cumsum((slope * counts)[::-1])[::-1]
        variance = counts @ np.square((higher - slope) / (self.n - 1))
        return smoother @ (counts * self.shares[:end]) / bandwidth ** np.arange(degree + 1), float(variance)


def tails(x: Array) -> list[Tail]:
    """Below zero, and from zero up."""
    found = [np.unique(side, return_counts=True) for side in (-x[x < 0], x[x >= 0])]
    return [Tail(d, counts.astype(float), len(x), at == 0) for at, (d, counts) in enumerate(found)]


def _constants(degree: int, power: int, *, is_uniform: bool) -> tuple[float, float]:
    """The variance and bias constants of one coefficient at a boundary, from the kernel's moments."""
    i, j = np.arange(degree + 1.0)[:, None], np.arange(degree + 2.0)
    moments = 1 / (i + j + 1) - (0 if is_uniform else 1 / (i + j + 2))
    row = np.linalg.inv(moments[:, :-1])[power]
    # ∫∫ min(s, t) sⁱ tʲ ds dt, for the uniform kernel.
    gamma = (1 / (i + 2) + 1 / (i.T + 2)) / (i + i.T + 3)
    return float(row @ gamma @ row), float(row @ moments[:, -1])


def _pilot(x: Array, degree: int, power: int) -> float:
    """The best bandwidth for one coefficient, if the data were normal and the kernel uniform."""
    variance, bias = _constants(degree, power, is_uniform=True)
    spread = float(x.std(ddof=1))
    z = float(x.mean()) / spread
    slope = hermite_e.hermeval(z, [0] * degree + [1]) / math.factorial(degree + 1)
    roughness = max((bias * slope) ** 2 * math.exp(-z * z / 2) / math.sqrt(2 * math.pi), 1e-200)
    ratio = (2 * power - 1) / (2 * (degree + 1 - power)) * variance / roughness / len(x)
    return float(spread * ratio ** (1 / (2 * degree + 1)))


def density_bandwidths(x: Array, sides: list[Tail]) -> list[float]:
    """For each side, the median of the best bandwidths for its own density, the difference and the sum."""
    p, widest = _DEGREE, max(float(side.distance[-1]) for side in sides)
    for_bias, for_variance = (
        max(min(_pilot(x, degree, power), widest), *(side.reach(degree) for side in sides))
        for degree, power in ((p + 2, p + 1), (p, 1))
    )
    variances = [for_variance * side.fit(for_variance, p)[1] for side in sides]
    biases = [_constants(p, 1, is_uniform=False)[1] * side.fit(for_bias, p + 2)[0][p + 1] for side in sides]

    def best(variance: float, bias: float, among: list[Tail]) -> float:
        width = (variance / (2 * p * max(bias**2, 1e-300))) ** (1 / (2 * p + 1))
        return float(max(min(width, max(s.distance[-1] for s in among)), *(s.reach(p) for s in among)))

    both = [best(sum(variances), biases[1] + sign * biases[0], sides) for sign in (-1, 1)]
    return [sorted([best(v, b, [s]), *both])[1] for v, b, s in zip(variances, biases, sides, strict=True)]


def density_at_cutoff(side: Tail, bandwidth: float) -> tuple[float, float]:
    """The density and its variance. One more degree than the bandwidth was chosen for corrects the bias."""
    coef, variance = side.fit(bandwidth, _DEGREE + 1)
    return float(coef[1]), variance

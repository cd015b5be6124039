"""The exact Gaussian likelihood of a regression with seasonal ARIMA errors.

After differencing and the autoregressive filter, the errors' covariance is a band (Ansley, 1979), so one
banded Cholesky factor whitens every column. A missing period is a column of its own, which is integrated out.
"""

from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpbtrf, dtbtrs

from report.kits.stats import Array

Lags = tuple[int, ...]
_NAMES = ("ar", "ma", "sar", "sma")


@dataclass(frozen=True)
class Arima:
    """`lags` are those of the AR, MA, seasonal AR and seasonal MA parts, in the parameters' order."""

    lags: tuple[Lags, Lags, Lags, Lags]
    differences: int
    seasonal_differences: int
    period: int

    @cached_property
    def names(self) -> list[str]:
        return [f"{name}{lag}" for name, lags in zip(_NAMES, self.lags, strict=True) for lag in lags]

    @property
    def lost(self) -> int:
        """The periods that differencing uses up."""
        return self.differences + self.period * self.seasonal_differences

    @property
    def reach(self) -> int:
        p, q, seasonal_p, seasonal_q = (max(lags, default=0) for lags in self.lags)
        return max(p + self.period * seasonal_p, q + self.period * seasonal_q)

    def __str__(self) -> str:
        p, q, sp, sq = (len(lags) if is_full(lags) else f"[{' '.join(map(str, lags))}]" for lags in self.lags)
        seasonal = f"({sp},{self.seasonal_differences},{sq})[{self.period}]"
        return f"ARIMA({p},{self.differences},{q})" + (
            seasonal if sp or sq or self.seasonal_differences else ""
        )

    @cached_property
    def _spans(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(accumulate(map(len, self.lags), initial=0))]

    def parts(self, parameters: Array) -> list[Array]:
        return [parameters[span] for span in self._spans]

    def factors(self, parameters: Array, period: int = 1) -> list[Array]:
        """Each part's polynomial in the lag operator, from the power 0."""
        found = []
        for lags, values, sign, step in zip(
            self.lags, self.parts(parameters), (-1, 1, -1, 1), (1, 1, period, period), strict=True
        ):
            factor = [1.0] + [0.0] * step * max(lags, default=0)
            for lag, value in zip(lags, values.tolist(), strict=True):
                factor[step * lag] = sign * value
            found.append(np.array(factor))
        return found

    def polynomials(self, parameters: Array) -> tuple[Array, Array]:
        ar, ma, seasonal_ar, seasonal_ma = self.factors(parameters, self.period)
        return np.convolve(ar, seasonal_ar), np.convolve(ma, seasonal_ma)

    def largest_roots(self, parameters: Array) -> list[float]:
        """The size of each part's largest inverse root. Below 1, it is stationary or invertible."""
        return [float(np.abs(np.roots(each)).max(initial=0)) for each in self.factors(parameters)]

    def differenced(self, columns: Array) -> Array:
        steps = [1] * self.differences + [self.period] * self.seasonal_differences
        return reduce(lambda values, step: values[step:] - values[:-step], steps, columns)

    def whitened(self, parameters: Array, differenced: Array) -> tuple[Array, float]:
        """Columns whose errors are independent, and the log of the determinant of the errors' covariance.

        It raises LinAlgError if the parameters are not stationary.
        """
        ar, ma = self.polynomials(parameters)
        factor = _factored(_band(ar, ma, len(differenced)))
        return dtbtrs(factor, _filtered(ar, differenced), uplo="L")[0], 2 * float(np.log(factor[0]).sum())

    def conditional(self, parameters: Array, differenced: Array) -> Array:
        """The same, if the first values are taken as given and earlier shocks as zero."""
        ar, ma = self.polynomials(parameters)
        return _divided(_filtered(ar, differenced)[len(ar) - 1 :], ma)


def is_full(lags: Lags) -> bool:
    return lags == tuple(range(1, len(lags) + 1))


def _filtered(ar: Array, columns: Array) -> Array:
    p, result = len(ar) - 1, columns.copy(order="F")
    for column in result.T if len(columns) > p else ():
        column[p:] = np.convolve(column, ar, "valid")
    return result


def _divided(values: Array, polynomial: Array) -> Array:
    return np.asarray(dtbtrs(np.repeat(polynomial[None], len(values), axis=0).T, values, uplo="L")[0])


def _factored(band: Array) -> Array:
    factor, failed = dpbtrf(band, lower=1, overwrite_ab=1)
    if failed:
        raise np.linalg.LinAlgError
    return np.asarray(factor)


@cache
def _places(p: int, width: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each coefficient goes in the Yule–Walker equations, and the cells of a band that precede p."""
    rows = np.arange(p + 1)[:, None]
    return (rows * (p + 1) + abs(rows - rows.T)).ravel(), np.arange(width)[:, None] + np.arange(p) < p


def _band(ar: Array, ma: Array, n: int) -> Array:
    """Row h, column t: the covariance of the filtered series at t and t + h. The first p are not filtered."""
    p, q = len(ar) - 1, len(ma) - 1
    width = max(p, q + 1)
    band, (mixed, own) = np.zeros((width, n), order="F"), np.zeros((2, width + 1))
    band[: q + 1] = np.correlate(ma, ma, "full")[q:, None]
    if p:
        cells, is_early = _places(p, width)
        mixed[: q + 1] = np.correlate(ma, _divided(ma[:, None], ar)[:, 0], "full")[q:]
        system = np.bincount(cells, np.tile(ar, p + 1), (p + 1) ** 2).reshape(p + 1, p + 1)
        own[: p + 1] = np.linalg.solve(system, mixed[: p + 1])
        band[:, :p] = np.where(is_early, own[:width, None], mixed[:width, None])
    return band

"""A Monte Carlo experiment on fixed regressors, and what theory says that it should give."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from report.kits.stats import Array

Errors: TypeAlias = Literal["normal", "skewed", "heteroskedastic"]
_CELLS_AT_ONCE = 2**18
#: An error's standard deviation at the regressor's mean, against 1 more for each standard deviation away.
_SMALLEST_SPREAD = 0.25


@dataclass(frozen=True)
class Replications:
    """One value a replication. Estimates are given less the true value, which does not affect them."""

    least_squares: Array
    rival: Array
    weighted: Array
    ss_errors: Array
    ss_residual: Array
    robust_variance: Array


@dataclass(frozen=True)
class Experiment:
    """The coefficient that is studied is that of column `place`. Its estimators are weighted sums of y."""

    X: Array
    place: int
    sigma: float
    errors: Errors

    @property
    def n(self) -> int:
        return len(self.X)

    @property
    def k(self) -> int:
        return int(self.X.shape[1])

    @property
    def df(self) -> int:
        return self.n - self.k

    @property
    def x(self) -> Array:
        return self.X[:, self.place]

    @cached_property
    def deviations(self) -> Array:
        """Each error's standard deviation."""
        if self.errors != "heteroskedastic":
            return np.full(self.n, self.sigma)
        shape: Array = _SMALLEST_SPREAD + np.abs(self.x - self.x.mean()) / self.x.std()
        return shape * (self.sigma / math.sqrt(np.mean(shape**2)))

    @cached_property
    def _orthonormal(self) -> Array:
        return np.linalg.qr(self.X).Q

    @cached_property
    def leverages(self) -> Array:
        return np.asarray(np.square(self._orthonormal).sum(axis=1))

    def _net_of_others(self, values: Array, scale: Array | float = 1.0) -> Array:
        others = np.linalg.qr((np.delete(self.X, self.place, axis=1).T / scale).T).Q
        scaled = values / scale
        return np.asarray((scaled - others @ (others.T @ scaled)) / scale)

    def _unbiased(self, instrument: Array, scale: Array | float = 1.0) -> Array:
        """Weights that are orthogonal to the other regressors, and whose product with x is 1."""
        net = self._net_of_others(instrument, scale)
        return net / float(net @ self.x)

    @cached_property
    def least_squares(self) -> Array:
        return self._unbiased(self.x)

    @cached_property
    def weighted(self) -> Array:
        return self._unbiased(self.x, self.deviations)

    @cached_property
    def rival(self) -> Array:
        """From the two most distant observations; for a constant, from one."""
        net, ends = self._net_of_others(self.x), np.zeros(self.n)
        ends[np.argmin(net)] = -1 if np.ptp(self.x) else 0
        ends[np.argmax(net)] = 1
        return self._unbiased(ends)

    def variance(self, weights: Array) -> float:
        return float(np.square(weights * self.deviations).sum())

    @property
    def expected_s2(self) -> float:
        return float((1 - self.leverages) @ self.deviations**2) / self.df

    @property
    def expected_s(self) -> float | None:
        """The mean of a χ variable, which s follows under normal errors only."""
        ratio = math.exp(special.gammaln((self.df + 1) / 2) - special.gammaln(self.df / 2))
        return self.sigma * math.sqrt(2 / self.df) * ratio if self.errors == "normal" else None

    def draw_errors(self, random: np.random.Generator, replications: int) -> Array:
        shape = (replications, self.n)
        unit = (
            random.standard_exponential(shape) - 1
            if self.errors == "skewed"
            else random.standard_normal(shape)
        )
        return unit * self.deviations

    def residuals(self, errors: Array) -> Array:
        return errors - errors @ self._orthonormal @ self._orthonormal.T

    def run(self, random: np.random.Generator, replications: int) -> Replications:
        estimators = np.column_stack([self.least_squares, self.rival, self.weighted])
        # A row of leverage 1 has a residual of 0, and adds nothing.
        hc3 = np.square(self.least_squares / np.maximum(1 - self.leverages, 1e-6))
        step, parts = max(1, _CELLS_AT_ONCE // self.n), []
        for start in range(0, replications, step):
            errors = self.draw_errors(random, min(step, replications - start))
            squares = np.square(self.residuals(errors))
            sums = [np.square(errors).sum(axis=1), squares.sum(axis=1), squares @ hc3]
            parts.append(np.column_stack([errors @ estimators, *sums]))
        return Replications(*np.concatenate(parts).T)

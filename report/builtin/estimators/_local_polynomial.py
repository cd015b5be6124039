"""Local polynomials on one side of a cutoff, as in Calonico, Cattaneo and Titiunik (2014)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import report
from report.kits.stats import Array

Kernel = Literal["triangular", "uniform", "epanechnikov"]
_NEIGHBOURS = 3
_TIE = 1.5e-8


@dataclass(frozen=True)
class Side:
    """The rows on one side, nearest first. `Y` has the outcome, any treatment, and then any covariates.

    `rows` are their places in the sample, and `clusters` their clusters' codes.
    """

    name: Literal["below", "above"]
    distance: Array
    Y: Array
    weights: Array
    rows: NDArray[np.intp]
    clusters: NDArray[np.int32] | None
    kernel: Kernel

    def within(self, bandwidth: float) -> "Side":
        """The rows to which the kernel gives weight."""
        end = np.searchsorted(self.distance, bandwidth, "right" if self.kernel == "uniform" else "left")
        clusters = None if self.clusters is None else self.clusters[:end]
        parts = (self.distance[:end], self.Y[:end], self.weights[:end], self.rows[:end])
        return Side(self.name, *parts, clusters, self.kernel)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """The first row at each distinct distance."""
        return np.flatnonzero(np.diff(self.distance, prepend=-1.0))

    @cached_property
    def neighbour_residuals(self) -> Array:
        """√(J / (J + 1)) · (Y − the mean of its J nearest rows), with J at least 3 and ties included."""
        starts, n = self.starts, len(self.distance)
        edges, values = np.append(starts, n), self.distance[starts]
        padded = np.concatenate([[-np.inf], values, [np.inf]])
        totals = np.add.reduceat(self.Y, starts)
        low, high, sums = np.arange(len(starts)), np.arange(1, len(starts) + 1), totals.copy()
        for _ in range(_NEIGHBOURS):
            is_short = edges[high] - edges[low] <= min(_NEIGHBOURS, n - 1)
            nearer, farther = values - padded[low], padded[high + 1] - values
            reach = np.minimum(nearer, farther) * (1 + _TIE)
            inward, outward = is_short & (nearer <= reach), is_short & (farther <= reach)
            low, high = low - inward, high + outward
            sums += inward[:, None] * totals[low] + outward[:, None] * totals[high - 1]
        others = np.repeat(edges[high] - edges[low] - 1, np.diff(edges))[:, None]
        means = (np.repeat(sums, np.diff(edges), axis=0) - self.Y) / others
        return np.asarray(np.sqrt(others / (others + 1)) * (self.Y - means))

    def variance(self, influence: Array, parameters: int) -> float:
        """Of a sum of the rows' `influence`. Clusters have the factor G / (G − 1) · (n − 1) / (n − k)."""
        if self.clusters is None:
            return float(influence @ influence)
        totals = np.bincount(self.clusters, influence)
        return float(totals @ totals) * self.cluster_factor(parameters)

    def cluster_factor(self, parameters: int) -> float:
        assert self.clusters is not None
        n, count = len(self.clusters), int(np.count_nonzero(np.bincount(self.clusters)))
        if count < 2:
            raise report.NotApplicable(
                f"the rows just {self.name} the cutoff are all in one cluster",
                "Cluster by smaller groups, or give a wider `bandwidth`.",
            )
        return count / (count - 1) * (n - 1) / (n - parameters)


class LocalFit:
    """Each column of Y on the powers of distance / bandwidth, weighted by the kernel.

    `coef` is `smoother @ Y`, with a row for each power. The side's rows beyond the bandwidth have weight 0.
    """

    def __init__(self, side: Side, bandwidth: float, degree: int) -> None:
        inside = side.within(bandwidth)
        if len(inside.starts) <= degree or len(inside.distance) <= degree + 1:
            raise report.NotApplicable(
                f"only {len(inside.starts)} distinct values of the running variable lie within "
                f"{bandwidth:.4g} {side.name} the cutoff, too few for a polynomial of degree {degree}",
                "Give a wider `bandwidth` or a lower `degree`, as in `rd: {cutoff: 0, bandwidth: 5}`.",
            )
        u = side.distance / bandwidth
        shape = {"triangular": 1 - u, "epanechnikov": 1 - u * u, "uniform": 1.0 * (u <= 1)}[side.kernel]
        self.side, self.degree, self.u = side, degree, u
        self.weights = side.weights * np.maximum(shape, 0)
        self.powers = np.empty((degree + 1, len(u)))
        self.powers[0] = 1
        for power in range(degree):
            self.powers[power + 1] = self.powers[power] * u
        weighted = self.powers * self.weights
        self.smoother: Array = np.linalg.inv(weighted @ self.powers.T) @ weighted
        self.coef: Array = self.smoother @ side.Y

    @cached_property
    def residuals(self) -> Array:
        return self.side.Y - self.powers.T @ self.coef

    @property
    def errors(self) -> Array:
        """What stands for the errors in a variance: neighbours' differences would break up clusters."""
        return self.side.neighbour_residuals if self.side.clusters is None else self.residuals

    def leakage(self, power: int) -> float:
        """How much of the next higher power, which the fit leaves out, enters this power's coefficient."""
        return float(self.smoother[power] @ (self.powers[-1] * self.u))


def adjustment(fits: list[LocalFit], responses: int) -> Array:
    """Y @ this is each response less its covariates' part (Calonico, Cattaneo, Farrell and Titiunik, 2019).

    The covariates have the same slopes in all of `fits`. One that does not vary there gets no slope.
    """
    if fits[0].side.Y.shape[1] == responses:
        return np.eye(responses)
    moments = np.sum([(fit.residuals.T * fit.weights) @ fit.residuals for fit in fits], axis=0)
    sizes = np.sum([fit.weights @ np.square(fit.side.Y[:, responses:]) for fit in fits], axis=0)
    spreads = np.diag(moments)[responses:]
    scale = np.sqrt(np.where(spreads > 1e-20 * sizes, spreads, np.inf))[:, None]
    inner = moments[responses:, responses:] / scale / scale.T
    slopes = np.linalg.lstsq(inner, moments[responses:, :responses] / scale, rcond=1e-10)[0] / scale
    return np.vstack([np.eye(responses), -slopes])


def linearized(adjusted: Array, values: Array) -> Array:
    """The gradient in Y's columns of the first response or, with two, of the ratio of their `values`."""
    if len(values) == 1:
        return adjusted[:, 0]
    return np.asarray(adjusted @ [1 / values[1], -values[0] / values[1] ** 2])

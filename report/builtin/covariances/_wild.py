"""The wild cluster bootstrap from the clusters' totals, with no refit (Roodman and others, 2019).

With orthonormal regressors Q, a restriction is a unit vector a, and z = Qa. The residuals under the null are
u = e + δz, where δ is the distance from the null. A draw's estimate and its clusters' scores are both linear
in the signs and in δ, so one pass over the signs gives the test of every null value.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from report.kits import stats
from report.kits.stats import Array, Groups, Quantity

#: Statistics that are this close, in proportion, are tied.
_TIE = 1e-8
_BATCH_CELLS = 2**17
#: Up to this many clusters, their links with each other may be held as one matrix.
_MOST_LINKED = 2000
#: A joint test of more restrictions than this is left to the F distribution.
_MOST_RESTRICTIONS = 50
#: If a t this large is not rejected, the interval has no end.
_FARTHEST = 2.0**16


def signs(clusters: int, draws: int, rng: np.random.Generator) -> NDArray[np.int8]:
    """A row of ±1 for each draw, or for each pattern if there are no more of those."""
    if 2**clusters <= draws:
        bits = (np.arange(2**clusters)[:, None] >> np.arange(clusters) & 1).astype(np.int8)
    else:
        bits = rng.integers(2, size=(draws, clusters), dtype=np.int8)
    bits *= 2
    bits -= 1
    return bits


@dataclass(frozen=True)
class _Statistics:
    """Each draw's t, as a function of the sample's own t under the null. `error` is the sample's."""

    numerators: Array
    variances: Array
    error: float

    def p_value(self, t: float, relation: Literal["=", ">=", "<="] = "=") -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            drawn = [1, t] @ self.numerators / np.sqrt(np.abs([1, 2 * t, t * t] @ self.variances))
        drawn, own = {"=": (np.abs(drawn), abs(t)), "<=": (drawn, t), ">=": (-drawn, -t)}[relation]
        return float(1 - np.mean(drawn < own - _TIE * abs(own)))

    def last_accepted(self, side: int, level: float) -> float:
        inside, outside = 0.0, float(side)
        while self.p_value(outside) > level:
            inside, outside = outside, 2 * outside
            if abs(outside) > _FARTHEST:
                return side * math.inf
        for _ in range(32):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if self.p_value(middle) > level else (inside, middle)
        return inside


@dataclass(frozen=True, eq=False)
class WildBootstrap:
    """p-values and intervals of any linear function of the coefficients. Others are taken as linear."""

    projection: stats.Projection
    effects: Sequence[Groups]
    clusters: Groups
    signs: NDArray[np.int8]
    task: str
    _done: dict[bytes, _Statistics] = field(default_factory=dict)

    def p_value(self, quantity: Quantity, relation: Literal["=", ">=", "<="]) -> float:
        statistics = self._statistics(quantity.gradient)
        return statistics.p_value(quantity.estimate / statistics.error, relation)

    def interval(self, quantity: Quantity, confidence: float) -> tuple[float, float]:
        statistics = self._statistics(quantity.gradient)
        low, high = (statistics.last_accepted(side, 1 - confidence + 1e-12) for side in (1, -1))
        return quantity.estimate - low * statistics.error, quantity.estimate - high * statistics.error

    def joint_p_value(self, gradients: Array, distances: Array) -> float | None:
        """The share of draws whose Wald statistic is at least the sample's."""
        if len(distances) > _MOST_RESTRICTIONS:
            return None
        directions, triangle = np.linalg.qr((gradients @ self.projection.basis).T)
        distance, Z = np.linalg.solve(triangle.T, distances), self.projection.Q @ directions
        under_null = self._totals(self.projection.residuals + Z @ distance)
        scorers = [
            self._scorer(self._totals(z), under_null, a) for z, a in zip(Z.T, directions.T, strict=True)
        ]

        def wald(signs: Array) -> Array:
            estimates = signs @ (under_null[0] @ directions)
            scores = np.stack([scorer(signs) for scorer in scorers], axis=1)
            meats = scores @ scores.transpose(0, 2, 1)
            # A pattern of signs may make the meat singular. Its statistic is then as large as can be.
            meats += 1e-15 * meats.trace(axis1=1, axis2=2)[:, None, None] * np.eye(len(distance))
            return np.asarray((estimates * np.linalg.solve(meats, estimates[..., None])[..., 0]).sum(axis=1))

        [own] = wald(np.ones((1, self.clusters.count)))
        return float(np.mean(self._over_signs(wald, len(distance)) >= own * (1 - 100 * _TIE)))

    def _statistics(self, gradient: Array) -> _Statistics:
        if (key := gradient.tobytes()) not in self._done:
            length = float(np.linalg.norm(gradient @ self.projection.basis))
            a = gradient @ self.projection.basis / length
            of_z, of_e = self._totals(self.projection.Q @ a), self._totals(self.projection.residuals)
            error = float(np.linalg.norm(of_e[0] @ a))
            fixed, moving = self._scorer(of_z, of_e, a), self._scorer(of_z, of_z, a)

            def terms(signs: Array) -> Array:
                first, second = fixed(signs) / error, moving(signs)
                products = ((first, first), (first, second), (second, second))
                numerators = (signs @ (of_e[0] @ a) / error, signs @ (of_z[0] @ a))
                return np.column_stack([*numerators, *(np.einsum("ij,ij->i", *pair) for pair in products)])

            found = np.ascontiguousarray(self._over_signs(terms).T)
            self._done[key] = _Statistics(found[:2], found[2:], length * error)
        return self._done[key]

    def _totals(self, column: Array) -> list[Any]:
        """The coordinates of each cluster's part of a column: on Q, and then on the fixed effects.

        Those on an effect that lies within the clusters are zero.
        """
        clusters, effects = self.clusters, self.projection.effects
        totals: list[Any] = [
            np.column_stack([np.bincount(clusters.codes, column * each) for each in self.projection.Q.T])
        ]
        if effects and not all(effect.is_nested_in(clusters) for effect in self.effects):
            from scipy import sparse

            parts = sparse.csr_array((column, (np.arange(len(column)), clusters.codes)))
            largest, others = effects.coordinates(parts)
            totals += [others.T] if effects.largest.is_nested_in(clusters) else [others.T, largest.T]
        return totals

    def _scorer(self, of_z: list[Any], of_u: list[Any], a: Array) -> Callable[[Array], Array]:
        """From signs to each cluster's score z'e*, where e* is what the model leaves of the signed u."""
        own, pairs = of_u[0] @ a, list(zip(of_u, of_z, strict=True))
        if self.clusters.count <= min(_MOST_LINKED, 4 * sum(each.shape[1] for each in of_u)):
            links = np.diag(own) - sum(u @ z.T for u, z in pairs)
            return lambda signs: np.asarray(signs @ links)
        return lambda signs: np.asarray(signs * own - sum(signs @ u @ z.T for u, z in pairs))

    def _over_signs(self, function: Callable[[Array], Array], width: int = 1) -> Array:
        size = max(16, _BATCH_CELLS // (self.clusters.count * width))
        batches = stats.in_batches(
            lambda run: function(self.signs[run].astype(float)), len(self.signs), size, task=self.task
        )
        return np.concatenate(batches)

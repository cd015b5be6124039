"""A least-squares fit as projections, from which a resample's estimates follow with no refit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from report.modeling.blocks import Array
from report.modeling.groups import Groups
from report.modeling.model import Model
from report.modeling.slopes import Slope

#: The fixed effects other than the largest are factored as one dense matrix.
MAX_OTHER_LEVELS = 2000
_NEGLIGIBLE = 1e-10


class EffectSpace:
    """An orthonormal basis of the weighted dummies: the `largest` effect's, and what is left of the others'.

    Absorbed slopes count among the others. The columns that it is given must already be multiplied by the
    root of the weights.
    """

    def __init__(self, effects: tuple[Groups, ...], slopes: tuple[Slope, ...], root: Array) -> None:
        from scipy import sparse

        def dummies(groups: Groups, column: Array = root) -> Any:
            norms = np.sqrt(np.bincount(groups.codes, column**2))
            cells = (
                column / np.where(norms > 0, norms, 1)[groups.codes],
                (groups.codes, np.arange(len(root))),
            )
            return sparse.csr_array(cells, shape=(groups.count, len(root)))

        self.largest, *others = sorted(effects, key=lambda groups: -groups.count)
        self._first = dummies(self.largest)
        trends = [dummies(slope.groups, root * slope.column) for slope in slopes if slope.column is not None]
        self._others = sparse.vstack([self._first[:0], *map(dummies, others), *trends], format="csr")
        self._links = self._others @ self._first.T
        left = self._others @ self._others.T - self._links @ self._links.T
        sizes, axes = np.linalg.eigh(left.toarray())
        self._whitening = (axes[:, sizes > _NEGLIGIBLE] / np.sqrt(sizes[sizes > _NEGLIGIBLE])).T

    def coordinates(self, columns: Any) -> tuple[Any, Array]:
        """In the two parts of the basis. The first is sparse if `columns` is."""
        first = self._first @ columns
        return first, self._whitening @ (self._others @ columns - self._links @ first)

    def swept(self, columns: Array) -> Array:
        first, others = self.coordinates(columns)
        return np.asarray(columns - self._first.T @ first - self._spanned(others))

    @property
    def other_rank(self) -> int:
        return len(self._whitening)

    def other_columns(self) -> Array:
        """The second part of the basis, n × `other_rank`."""
        return self._spanned(np.eye(self.other_rank))

    def _spanned(self, coordinates: Array) -> Array:
        values = self._whitening.T @ coordinates
        return np.asarray(self._others.T @ values - self._first.T @ (self._links.T @ values))


@dataclass(frozen=True)
class Projection:
    """Least squares in orthonormal form. Every row is multiplied by `root`, the root of its weight.

    `Q` is the regressors, swept of the `effects`, times `basis`. So a change of Δy moves the coefficients by
    `basis @ Q.T @ Δy`.
    """

    Q: Array
    basis: Array
    residuals: Array
    root: Array
    effects: EffectSpace | None


def projection_of(model: Model) -> Projection | None:
    """The model as a `Projection`. None if it is not least squares on X, or absorbs too many levels."""
    fit, sample = model.fit, model.sample
    other_levels = sum(sorted(groups.count for groups in sample.effects)[:-1])
    other_levels += sum(slope.groups.count for slope in sample.slopes)
    if not (fit.is_least_squares and model.line) or fit.basis is None or other_levels > MAX_OTHER_LEVELS:
        return None
    root = np.sqrt(model.whole("weights"))
    effects = EffectSpace(sample.effects, sample.slopes, root) if sample.effects else None
    X = model.whole("X")
    columns = effects.swept((X - X[0]) * root[:, None]) if effects else X * root[:, None]
    Q = columns @ fit.basis
    # It would not be orthonormal if the estimator had swept out, or weighted by, anything else.
    if not np.allclose(Q.T @ Q, np.eye(len(fit.coef)), atol=1e-6):
        return None
    return Projection(Q, fit.basis, model.whole("residuals") * root, root, effects)

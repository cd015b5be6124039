"""The covariance of the coefficients, and the sandwich from which the robust ones are made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from report.errors import NotApplicable
from report.modeling.blocks import Array
from report.modeling.groups import Groups
from report.modeling.matrices import LARGE, inverse_form, is_upper, product, solve_upper
from report.text.phrases import Phrase, Text

_SINGULAR = 1e-12
_LARGEST_SUBSTITUTE = 100
Relation = Literal["=", ">=", "<="]
Robustness = Literal["heteroskedasticity", "autocorrelation"]


@dataclass(frozen=True)
class Quantity:
    """A function of the parameters, at the estimates. `function` takes a column for each draw of them."""

    estimate: float
    std_error: float
    gradient: Array
    function: Callable[[Array], Array] | None = None


class SamplingDistribution(Protocol):
    """Where p-values and intervals come from: Wald's t or z, percentiles of draws, or a step's own rule."""

    def p_value(self, quantity: Quantity, relation: Relation) -> float:
        """Of the null that the quantity is = 0, ≥ 0 or ≤ 0."""

    def interval(self, quantity: Quantity, confidence: float) -> tuple[float, float]: ...


@dataclass(frozen=True)
class Covariance:
    """The covariance of a fit's parameters, as an `se` step returns it.

    `label` names it in tables' notes. `df` replaces the residual degrees of freedom of t and F.
    `robust_to` and `clusters` say what it allows for; the audit reads them, and None means unknown.
    `distribution` replaces Wald's p-values and intervals for single quantities. `joint_p_value` does so for
    several restrictions, from their gradients and distances, or gives None to leave it to Wald.
    `stand_in` gives a model cheaper errors, for the further regressions that tests fit.

    With a `basis`, `matrix` is the covariance of θ, where coef = basis @ θ. Kept apart, the two lose no
    digits when the regressors are nearly collinear or far from zero.
    """

    matrix: Array
    label: Text = ""
    df: int | None = None
    basis: Array | None = None
    notes: Sequence[Text] = ()
    is_classical: bool = False
    robust_to: Sequence[Robustness] | None = None
    clusters: Sequence[Groups] = ()
    distribution: SamplingDistribution | None = None
    joint_p_value: Callable[[Array, Array], float | None] | None = None
    stand_in: Callable[[Any], "Covariance"] | None = None
    is_stand_in: bool = False

    @property
    def vcov(self) -> Array:
        return self.matrix if self.basis is None else product(self.basis, self.matrix) @ self.basis.T

    def variances(self, gradients: Array) -> Array:
        """Of each row of `gradients @ coef`."""
        rotated = gradients if self.basis is None else product(gradients, self.basis)
        variances = np.asarray(np.einsum("ij,ij->i", product(rotated, self.matrix), rotated))
        if self.basis is not None and not self.is_classical:
            # What rests on one row or one cluster has a robust variance of zero, but for rounding.
            scale = np.sqrt(np.abs(np.diag(self.matrix)))
            noise = np.abs(rotated) @ (1e-7 * scale + _SINGULAR * scale.max())
            variances[np.abs(variances) <= noise**2] = 0
        return variances

    def quadratic_form(self, gradients: Array, distances: Array) -> float | None:
        """d' (G V G')⁻¹ d, or None if G V G' is singular."""
        scale = np.sqrt(np.abs(np.diag(self.matrix)))
        scale[scale == 0] = 1
        rotated = (gradients if self.basis is None else product(gradients, self.basis)) * scale
        if len(rotated) > len(scale):
            return None
        correlations = self.matrix / np.outer(scale, scale)
        # Scaling would hide a variance that is only rounding, which `variances` is needed to find.
        is_even = self.is_classical or scale.min() > _SINGULAR**0.5 * scale.max()
        if is_even and (reduced := _by_substitution(rotated, correlations, distances)):
            return inverse_form(*reduced, _SINGULAR)
        if not self.variances(gradients).all():
            return None
        Q, R = np.linalg.qr(rotated.T)
        if (np.abs(np.diag(R)) <= _SINGULAR * np.linalg.norm(rotated, axis=1)).any():
            return None
        return inverse_form(product(Q.T, correlations) @ Q, np.linalg.solve(R.T, distances), _SINGULAR)


def _by_substitution(gradients: Array, V: Array, distances: Array) -> tuple[Array, Array] | None:
    """The covariance and the distances of equivalent restrictions, without QR, if there is such a way.

    A run of coefficients, such as a factor's, has the gradients [0 T E] in a triangular basis, where T is a
    triangle. Multiplied by T⁻¹ they are [0 I F], which is nearly orthonormal unless F is large.
    """
    if len(gradients) < LARGE:
        return None
    start = int(gradients.any(axis=0).argmax())
    own, later = slice(start, start + len(gradients)), slice(start + len(gradients), None)
    T = gradients[:, own]
    if T.shape[1] < len(T) or not is_upper(T):
        return None
    if (np.abs(T.diagonal()) <= _SINGULAR * np.linalg.norm(gradients, axis=1)).any():
        return None
    F = solve_upper(T, gradients[:, later])
    if np.linalg.norm(F) > _LARGEST_SUBSTITUTE:
        return None
    across = V[own] + F @ V[later]
    return across[:, own] + across[:, later] @ F.T, solve_upper(T, distances)


@dataclass(frozen=True)
class Sandwich:
    """A fit's scores and bread. `k` counts its parameters, absorbed ones too."""

    score_runs: Array | Callable[[], Iterator[Array]]
    bread: Array
    n: int
    k: int
    leverage_runs: Array | Callable[[], Iterator[Array]] | None = None
    basis: Array | None = None

    def scores(self) -> Iterator[tuple[slice, Array]]:
        """One pass: each run of rows of the sample, and their scores."""
        return _runs(self.score_runs)

    def leverages(self) -> Iterator[tuple[slice, Array]]:
        """In the same runs as the scores."""
        if self.leverage_runs is None:
            raise NotApplicable(Phrase("model.no_leverages"), "Use `se: hc1`.")
        return _runs(self.leverage_runs)

    def influence(self) -> Array:
        """n × parameters: each row's share of the estimates' error. `sample.row_numbers()` names the rows."""
        root = self.bread.T if self.basis is None else (self.basis @ self.bread).T
        return np.concatenate([scores @ root for _, scores in self.scores()])

    def robust(self, name: str = "HC0", factor: float = 1.0) -> Covariance:
        """White's covariance, times `factor`. `Fit(covariance=Sandwich.robust)` makes it a fit's default."""
        meat = np.asarray(sum(scores.T @ scores for _, scores in self.scores()))
        return self.around(factor * meat, Phrase("covariances.robust", name=name))

    def around(
        self,
        meat: Array,
        label: Text,
        df: int | None = None,
        notes: Sequence[Text] = (),
        *,
        robust_to: Sequence[Robustness] = ("heteroskedasticity",),
        clusters: Sequence[Groups] = (),
    ) -> Covariance:
        """bread · meat · bread."""
        matrix = product(product(self.bread, meat), self.bread.T)
        return Covariance(matrix, label, df, self.basis, notes, robust_to=robust_to, clusters=clusters)


def _runs(values: Array | Callable[[], Iterator[Array]]) -> Iterator[tuple[slice, Array]]:
    start = 0
    for run in values() if callable(values) else [values]:
        yield slice(start, start := start + len(run)), run

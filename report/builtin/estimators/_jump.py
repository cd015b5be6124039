"""The jump at a cutoff, with the bias-corrected inference of Calonico, Cattaneo and Titiunik (2014)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

import report
from report.builtin.estimators._local_polynomial import LocalFit, Side, adjustment, linearized
from report.kits.stats import Array, Inference, Quantity


class Jump:
    """The conventional and the bias-corrected jump in each column of Y. Both are weighted sums of rows."""

    def __init__(self, sides: Sequence[Side], bandwidth: float, bias_bandwidth: float, degree: int) -> None:
        self.sides = [side.within(max(bandwidth, bias_bandwidth)) for side in sides]
        self.fits = [LocalFit(side, bandwidth, degree) for side in self.sides]
        self._higher = [LocalFit(side, bias_bandwidth, degree + 1) for side in self.sides]
        shrink = (bandwidth / bias_bandwidth) ** (degree + 1)
        self._smoothers = [
            sign
            * np.stack([fit.smoother[0], fit.smoother[0] - shrink * fit.leakage(0) * higher.smoother[-1]])
            for sign, fit, higher in zip((-1, 1), self.fits, self._higher, strict=True)
        ]
        self.jumps: Array = self._smoothers[0] @ self.sides[0].Y + self._smoothers[1] @ self.sides[1].Y

    def effect(self, responses: int) -> tuple[Array, Array]:
        """The two estimates of the outcome's jump or, with two responses, of the ratio; and the gradient."""
        adjusted = adjustment(self.fits, responses)
        values = self.jumps[0] @ adjusted
        if responses == 2 and abs(values[1]) < 1e-10:
            raise report.NotApplicable(
                "the treatment does not jump at the cutoff", "Check `cutoff` and `treatment`."
            )
        gradient = linearized(adjusted, values)
        estimate = values[0] / values[1] if responses == 2 else values[0]
        return estimate + (self.jumps - self.jumps[0]) @ gradient, gradient

    def influence(self, gradient: Array, *, from_residuals: bool) -> list[Array]:
        """For each side, rows × 2: their shares in the error of the two estimates of `jumps @ gradient`."""
        return [
            smoother.T
            * np.column_stack([(f.residuals if from_residuals else f.errors) @ gradient for f in fits])
            for smoother, *fits in zip(self._smoothers, self.fits, self._higher, strict=True)
        ]

    def vcov(self, gradient: Array) -> Array:
        total = np.zeros((2, 2))
        for fit, shares in zip(self.fits, self.influence(gradient, from_residuals=False), strict=True):
            if (clusters := fit.side.clusters) is not None:
                factors = [fit.side.cluster_factor(fit.degree + more) for more in (1, 2)]
                totals = [np.bincount(clusters, each) for each in shares.T]
                shares = np.column_stack(totals).astype(float) * np.sqrt(factors)
            total += shares.T @ shares
        return total


@dataclass(frozen=True)
class BiasCorrected:
    """Intervals and p-values of the conventional estimate that are those of the bias-corrected one."""

    coef: Array
    inference: Inference
    note = report.Phrase("rd.note.test")

    def _corrected(self, quantity: Quantity) -> Quantity:
        estimate = quantity.estimate + quantity.gradient[0] * (self.coef[1] - self.coef[0])
        return self.inference.quantity(float(estimate), np.array([0, quantity.gradient.sum()]))

    def p_value(self, quantity: Quantity, relation: Literal["=", ">=", "<="]) -> float:
        corrected = self._corrected(quantity)
        return self.inference.distribution.p_value(corrected, relation) if corrected.std_error else 1.0

    def interval(self, quantity: Quantity, confidence: float) -> tuple[float, float]:
        return self.inference.distribution.interval(self._corrected(quantity), confidence)

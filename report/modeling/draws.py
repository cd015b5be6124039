"""Inference from draws of the parameters, as a bootstrap or a posterior gives them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from report.errors import NotApplicable
from report.modeling.blocks import Array
from report.modeling.covariance import Covariance, Quantity, Relation, Robustness
from report.modeling.groups import Groups
from report.text.phrases import Phrase, Text

#: With more failures than this, the draws that are left no longer stand for the whole.
_MOST_FAILED = 0.25


@dataclass(frozen=True)
class Draws:
    """What an `se` step may return in place of a matrix: a row of parameters for each draw.

    Errors are the draws' standard deviations, and intervals and p-values come from their percentiles.
    A draw that failed is None, or a row with NaN; the report counts those. `clusters` are the groups that
    were drawn whole.
    """

    estimates: Array | Sequence[Array | None]
    label: Text = ""
    clusters: Sequence[Groups] = ()
    notes: Sequence[Text] = ()
    robust_to: Sequence[Robustness] = ("heteroskedasticity",)

    def covariance(self, coef: Array) -> Covariance:
        failed = np.full(len(coef), np.nan)
        every = np.array([failed if row is None else row for row in self.estimates], dtype=float)
        if every.ndim != 2 or every.shape[1] != len(coef):
            raise ValueError(f"each draw must hold {len(coef)} parameters")
        kept = every[np.isfinite(every).all(axis=1)]
        remedy = "Merge rare levels, or use `se: robust` or `se: {cluster: COLUMN}`."
        failures = failed_draws(len(kept), len(every), remedy)
        return Covariance(
            np.atleast_2d(np.cov(kept, rowvar=False)),
            self.label,
            notes=[*self.notes, *failures],
            robust_to=self.robust_to,
            clusters=self.clusters,
            distribution=Percentiles(kept, coef),
        )


def failed_draws(kept: int, draws: int, remedy: str) -> list[Text]:
    """A note that counts the draws that failed, if any did. It declines if too many did."""
    counts = {"count": draws - kept, "draws": draws}
    if kept < max(2, (1 - _MOST_FAILED) * draws):
        raise NotApplicable(Phrase("covariances.too_many_failed", **counts), remedy)
    return [Phrase("covariances.failed_draws", **counts)] if kept < draws else []


@dataclass(frozen=True)
class Percentiles:
    """The percentile method (Efron and Tibshirani, 1993, chapter 13), and the test that it inverts."""

    draws: Array
    coef: Array

    def _replicates(self, quantity: Quantity) -> Array:
        if quantity.function and np.isfinite(exact := quantity.function(self.draws.T)).all():
            return exact
        return quantity.estimate + (self.draws - self.coef) @ quantity.gradient

    def p_value(self, quantity: Quantity, relation: Relation) -> float:
        values = self._replicates(quantity)
        below, above = ((1 + int(side.sum())) / (1 + len(values)) for side in (values <= 0, values >= 0))
        return {"=": min(1.0, 2 * min(below, above)), ">=": above, "<=": below}[relation]

    def interval(self, quantity: Quantity, confidence: float) -> tuple[float, float]:
        low, high = np.quantile(self._replicates(quantity), [(1 - confidence) / 2, (1 + confidence) / 2])
        return float(low), float(high)

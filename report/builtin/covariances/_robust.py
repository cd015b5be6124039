"""White's covariance and its small-sample variants (MacKinnon and White, 1985)."""

from collections.abc import Iterator

import numpy as np

import report
from report.kits.stats import Array

#: A leverage this near to 1 is 1, but for rounding.
_FULL_LEVERAGE = 1 - 1e-10


def heteroskedasticity_robust(
    sandwich: report.Sandwich, name: str, *, factor: float = 1.0, power: int = 0
) -> report.Covariance:
    """The meat is `factor` · Σ sᵢsᵢ' / (1 − hᵢ)^`power`, for scores s and leverages h."""
    runs = _inflated(sandwich, power) if power else (scores for _, scores in sandwich.scores())
    meat = np.asarray(sum(scores.T @ scores for scores in runs))
    return sandwich.around(factor * meat, report.Phrase("covariances.robust", name=name))


def _inflated(sandwich: report.Sandwich, power: int) -> Iterator[Array]:
    for (_, scores), (_, leverages) in zip(sandwich.scores(), sandwich.leverages(), strict=True):
        if leverages.max() > _FULL_LEVERAGE:
            raise report.NotApplicable(
                report.Phrase("covariances.full_leverage"),
                "Use `se: hc1`, or remove the term that singles out a row, such as a level seen once.",
            )
        yield scores / (1 - leverages[:, None]) ** (power / 2)

"""White's covariance and its small-sample variants (MacKinnon and White, 1985)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import report
from report.kits.stats import Array

#: A leverage this near to 1 is 1, but for rounding.
_FULL_LEVERAGE = 1 - 1e-10


def heteroskedasticity_robust(
    sandwich: report.Sandwich, name: str, *, factor: float = 1.0, power: int = 0
) -> report.Covariance:
    """The meat is `factor` · Σ sᵢsᵢ' / (1 − hᵢ)^`power`, for scores s and leverages h."""
    if power:
        sandwich = replace(sandwich, score_runs=partial(_inflated, sandwich, power))
    return sandwich.robust(name, factor)


def _inflated(sandwich: report.Sandwich, power: int) -> Iterator[Array]:
    for (_, scores), (_, leverages) in zip(sandwich.scores(), sandwich.leverages(), strict=True):
        if leverages.max() > _FULL_LEVERAGE:
            raise report.NotApplicable(
                report.Phrase("covariances.full_leverage"),
                "Use `se: hc1`, or remove the term that singles out a row, such as a level seen once.",
            )
        yield scores / (1 - leverages[:, None]) ** (power / 2)

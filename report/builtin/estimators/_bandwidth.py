"""The bandwidths that minimize the mean squared error of a jump and of its estimated bias.

The three steps are those of Calonico, Cattaneo and Titiunik (2014), with the pre-asymptotic constants of
Calonico, Cattaneo, Farrell and Titiunik (2019).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import report
from report.builtin.estimators._local_polynomial import LocalFit, Side, adjustment, linearized

#: The normal-reference constant of each kernel.
_REFERENCE = {"triangular": 2.576, "uniform": 1.843, "epanechnikov": 2.34}
#: With this share of repeated values on a side, a pilot fit must reach so many distinct ones.
_REPEATED, _DISTINCT = 0.2, 10
_JUST_PAST = 1 + 1e-8


def has_mass_points(sides: Sequence[Side]) -> bool:
    return any(1 - len(side.starts) / len(side.distance) >= _REPEATED for side in sides)


def optimal_bandwidths(sides: Sequence[Side], degree: int, responses: int) -> tuple[float, float]:
    """One bandwidth for the estimate and one for its bias, each the same on both sides."""
    if responses == 2 and any(np.ptp(side.Y[:, 1]) == 0 for side in sides):
        # Where one side complies fully its ratio is undefined, so the outcome alone decides.
        sides, responses = [replace(side, Y=np.delete(side.Y, 1, axis=1)) for side in sides], 1
    x = np.concatenate([-sides[0].distance, sides[1].distance])
    low, high = np.quantile(x, [0.25, 0.75], method="averaged_inverted_cdf")
    spread = min(x.std(ddof=1), (high - low) / 1.349)
    ranges = [side.distance[-1] * _JUST_PAST for side in sides]
    widest, narrowest = max(side.distance[-1] for side in sides), 0.0
    if has_mass_points(sides):
        narrowest = max(side.distance[side.starts[:_DISTINCT][-1]] for side in sides) * _JUST_PAST
    distinct = sum(len(side.starts) for side in sides)
    pilot = max(min(_REFERENCE[sides[0].kernel] * spread * distinct**-0.2, widest), narrowest)
    near = [side.within(pilot) for side in sides]

    def best(order: int, power: int, wide: Sequence[float], *, is_regularized: bool = True) -> float:
        """For the coefficient of `power` in a fit of this `order`."""
        (v0, b0, r0), (v1, b1, r1) = (
            _constants(LocalFit(close, pilot, order), side.within(width), width, power, responses, pilot)
            for close, side, width in zip(near, sides, wide, strict=True)
        )
        # Distances run leftwards below the cutoff, which turns the sign of odd powers.
        squared_bias = (b1 - (-1) ** power * b0) ** 2 + (3 * (r0 + r1) if is_regularized else 0)
        if not v0 + v1 > 0:
            raise report.NotApplicable(
                "the outcome has no noise near the cutoff, so no bandwidth is best", "Give a `bandwidth`."
            )
        with np.errstate(divide="ignore"):
            ratio = np.divide((2 * power + 1) * (v0 + v1), 2 * (order + 1 - power) * squared_bias)
        return float(min(pilot * ratio ** (1 / (2 * order + 3)), widest))

    curvature = max(best(degree + 2, degree + 2, ranges, is_regularized=False), narrowest)
    bias = best(degree + 1, degree + 1, [curvature] * 2)
    return best(degree, 0, [bias] * 2), bias


def _constants(
    fit: LocalFit, side: Side, width: float, power: int, responses: int, pilot: float
) -> tuple[float, float, float]:
    """At the pilot bandwidth: a coefficient's variance, its bias, and the variance of that bias."""
    adjusted = adjustment([fit], responses)
    sign = (-1) ** power if side.name == "below" else 1
    with np.errstate(divide="ignore", invalid="ignore"):
        # A ratio is taken of derivatives in the running variable's own direction.
        gradient = linearized(adjusted, sign * fit.coef[power] @ adjusted)
    if not np.isfinite(gradient).all():
        raise report.NotApplicable(
            f"the treatment does not vary just {side.name} the cutoff, so no bandwidth is best",
            "Give a `bandwidth`, such as the one chosen without `treatment`.",
        )
    higher = LocalFit(side, width, fit.degree + 1)
    factor = fit.leakage(power) * (pilot / width) ** higher.degree
    return (
        fit.side.variance(fit.smoother[power] * (fit.errors @ gradient), fit.degree + 1),
        factor * float(higher.coef[-1] @ gradient),
        factor**2 * side.variance(higher.smoother[-1] * (higher.errors @ gradient), higher.degree + 1),
    )

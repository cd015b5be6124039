"""The distributions of a count whose mean is exp(index), and what the models with a zero equation share."""

from typing import Any, Literal

import numpy as np
from scipy import special

import report
from report.builtin.estimators._limited import phrase, require_all, require_variation
from report.kits import stats
from report.kits.stats import Array

Distribution = Literal["poisson", "negative_binomial", "geometric"]


def counts_of(sample: report.Sample) -> Array:
    y = sample.array("y")
    rule = f"the outcome `{sample.outcome.name}` must be a whole number, 0 or more"
    remedy = "Mend those values. For an amount that is not a count, use `poisson` with `se: robust`."
    require_all(sample, (y >= 0) & (y == np.round(y)), y, rule, remedy)
    require_variation(sample, y)
    return y


def log_zero(distribution: Distribution, index: Any, theta: Any = 1.0) -> Any:
    """log P(y = 0). The geometric is the negative binomial with θ = 1."""
    return -np.exp(index) if distribution == "poisson" else theta * special.log_expit(np.log(theta) - index)


def log_mass(distribution: Distribution, y: Array, index: Any, theta: Any = 1.0) -> Any:
    # Counts repeat, so the slow gamma function is taken once for each value.
    is_tabled = y.max() < len(y)
    values, places = (np.arange(y.max() + 1), y.astype(int)) if is_tabled else (y, slice(None))
    if distribution == "poisson":
        return y * index - np.exp(index) - special.gammaln(values + 1)[places]
    ways = special.gammaln(values + theta) - special.gammaln(theta) - special.gammaln(values + 1)
    return ways[places] + y * special.log_expit(index - np.log(theta)) + log_zero(distribution, index, theta)


def dispersion(distribution: Distribution, y: Array, instead: str, name: str = "theta") -> list[Any]:
    """The parameter θ, if the distribution has it. `instead` is the spec of the model without it."""
    # A hurdle's own θ nears 0 only slowly, as its coefficients grow in step.
    low = stats.Limit(
        1e-7 if name == "theta" else 1e-3,
        f"`{name}` runs to 0: the counts are more skewed than any negative binomial",
        "Use `negative_binomial` with no zero equation, or `poisson` with `se: robust`."
        if name == "theta"
        else "Leave out `zero_distribution`, which gives a logit.",
    )
    high = stats.Limit(
        1e4 * y.max(),
        f"the counts are not overdispersed: `{name}` grows without limit, which gives the Poisson model",
        f"Use `{instead}`.",
    )
    theta = stats.Parameter(name, 1.0, "positive", phrase(name), low=low, high=high)
    return [theta] if distribution == "negative_binomial" else []


def count_start(y: Array) -> Array:
    return np.asarray(np.log((y + y.mean()) / 2))


def zero_index(sample: report.Sample, y: Array, start: float) -> stats.Index:
    """On the terms of the option `zero`, or else on the formula's."""
    if y.min() > 0:
        raise report.ReportError(
            f"the outcome `{sample.outcome.name}` is never 0, so the zero equation has nothing to explain",
            "Use `poisson` or `negative_binomial`.",
        )
    return stats.Index("zero", start, sample.equations[-1].columns)


def named(distribution: str) -> report.Phrase:
    return phrase(f"distribution.{distribution}")

from typing import Any

import numpy as np

import report
from report.builtin.estimators import _limited
from report.builtin.estimators._bounds import are_fixed, bounded
from report.builtin.estimators._limited import log_between, log_density, phrase, standardized
from report.kits import stats
from report.kits.stats import Array


@report.estimator(weights=True)
def truncated(
    sample: report.Sample, *, lower: report.Expression = "0", upper: report.Expression = "Inf"
) -> report.Fit:
    """Regression on a sample that holds only the rows whose outcome is between `lower` and `upper`.

    Rows at or past a limit are left out, and counted. The coefficients are those of the whole population;
    predictions and marginal effects are of the outcome within the limits.

    Example:
        estimator: {truncated: {lower: 0}}
    """
    sample, low, high = bounded(sample, lower, upper)
    y, label = sample.array("y"), sample.outcome.label
    inside = (y > low) & (y < high)
    sample = sample.without(~inside, phrase("lost.outside", y=label))
    y, low, high = y[inside], low[inside], high[inside]
    _limited.require_variation(sample, y)
    is_fixed = are_fixed(low, high)

    def mean(index: Array, sigma: float) -> Any:
        a, b = standardized(low[0], index, sigma), standardized(high[0], index, sigma)
        kept = log_between(a, b)
        return index + sigma * (np.exp(log_density(a) - kept) - np.exp(log_density(b) - kept))

    fit = stats.maximum_likelihood(
        sample,
        _log_likelihood,
        [stats.Index(start=y), _limited.scale(y.std())],
        mean=mean if is_fixed else lambda index, _: index,
        derivatives="automatic",
        outcomes=[y, low, high],
        if_flat="the outcome does not look like part of a normal distribution",
    )
    latent = phrase("of.population", y=label)
    return _limited.described(
        fit,
        _limited.assumption("normal"),
        sample=sample,
        limits=(low[0], high[0]) if is_fixed else fit.limits,
        method=phrase("method.truncated"),
        meaning=stats.Meaning(latent, lead=phrase("lead.truncated", y=label)),
        predicts=() if is_fixed else [latent],
        nesting=stats.Nesting(given=(lower, upper)),
    )


def _log_likelihood(y: Array, low: Array, high: Array, index: Any, sigma: Any) -> Any:
    kept = log_between(standardized(low, index, sigma), standardized(high, index, sigma))
    return log_density((y - index) / sigma) - np.log(sigma) - kept

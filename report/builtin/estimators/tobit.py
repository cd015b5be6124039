from typing import Any

import numpy as np
from scipy import special

import report
from report.builtin.estimators import _limited, _r_limited
from report.builtin.estimators._bounds import are_fixed, bounded
from report.builtin.estimators._limited import log_density, phrase, standardized
from report.kits import stats
from report.kits.stats import Array


@report.estimator(weights=True, r=_r_limited.tobit)
def tobit(
    sample: report.Sample, *, lower: report.Expression | None = None, upper: report.Expression = "Inf"
) -> report.Fit:
    """Regression of an outcome that is recorded as `lower` or `upper` wherever it would pass that limit.

    `lower` is 0 by default, and `-Inf` for none. A limit may be a column or an expression. The coefficients
    are those of the latent outcome; predictions and marginal effects are of the recorded one.

    Example:
        estimator: {tobit: {lower: 0, upper: 100}}
    """
    sample, low, high = bounded(sample, lower or "0", upper)
    y, label = sample.array("y"), sample.outcome.label
    if lower is None:
        rule = f"the outcome `{sample.outcome.name}` is taken to be censored at 0"
        _limited.require_all(sample, y >= 0, y, rule, "Give the limit as `lower`, or `lower: -Inf` for none.")
    beyond, y = int(((y < low) | (y > high)).sum()), np.clip(y, low, high)
    side = (y == low) * 1.0 - (y == high)
    _limited.require_variation(sample, y[side == 0], "the rows that are not censored")
    is_fixed = are_fixed(low, high)

    def mean(index: Array, sigma: float) -> Any:
        a, b = standardized(low[0], index, sigma), standardized(high[0], index, sigma)
        ends = (end * special.ndtr(z) for end, z in ((low[0], a), (high[0], -b)) if np.isfinite(end))
        inside = index * np.exp(_limited.log_between(a, b))
        return sum(ends) + inside + sigma * (np.exp(log_density(a)) - np.exp(log_density(b)))

    fit = stats.maximum_likelihood(
        sample,
        _log_likelihood,
        [stats.Index(start=y), _limited.scale(y.std())],
        mean=mean if is_fixed else lambda index, _: index,
        derivatives="automatic",
        outcomes=[y, side],
        if_flat="a term picks out rows that are all censored",
    )
    latent = phrase("of.latent", y=label)
    sides = {"n_censored_below": (side > 0, low), "n_censored_above": (side < 0, high)}
    counts = {key: int(rows.sum()) for key, (rows, limit) in sides.items() if np.isfinite(limit).any()}
    lead = phrase("lead.tobit" if is_fixed else "lead.tobit_varying", y=label, rows=int((side != 0).sum()))
    cautions = [phrase("caution.beyond", y=label, rows=beyond)] if beyond else []
    return _limited.described(
        fit,
        _limited.assumption("normal"),
        counts=counts,
        limits=(low[0], high[0]) if is_fixed else fit.limits,
        sample=sample,
        method=phrase("method.tobit"),
        meaning=stats.Meaning(latent, lead=lead),
        predicts=() if is_fixed else [latent],
        cautions=cautions if side.any() else [phrase("caution.uncensored")],
        likelihood_kind=f"censored at {lower or 0} and {upper}" if side.any() else "continuous",
        nesting=stats.Nesting(given=(lower or "0", upper)),
    )


def _log_likelihood(y: Array, side: Array, index: Any, sigma: Any) -> Any:
    """`side` is 1 at the lower limit, −1 at the upper, and 0 between."""
    z = (y - index) / sigma
    return np.where(side == 0, log_density(z) - np.log(sigma), special.log_ndtr(side * z))

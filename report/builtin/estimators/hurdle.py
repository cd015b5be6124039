from typing import Any, Literal

import numpy as np

import report
from report.builtin.estimators import _counts, _r_limited
from report.builtin.estimators._counts import Distribution, log_mass, log_zero, named
from report.builtin.estimators._families import POISSON
from report.builtin.estimators._limited import assumption, described, phrase, require_variation
from report.kits import stats
from report.kits.stats import Array
from report.kits.text import Text


@report.estimator(weights=True, offset=True, r=_r_limited.two_part("pscl::hurdle"))
def hurdle(
    sample: report.Sample,
    *,
    zero: stats.ExtraTerms | None = None,
    distribution: Distribution = "poisson",
    zero_distribution: Literal["binomial", "poisson", "negative_binomial"] = "binomial",
) -> report.Fit:
    """A count in two parts: whether it is above 0 (equation `zero`), and how large it then is (`count`).

    `zero` gives that equation's terms, which are by default the formula's. It is a logit, unless
    `zero_distribution` names a count distribution. The positive counts follow `distribution`, without its 0.
    An offset enters the `count` equation only.

    Example:
        estimator: {hurdle: {zero: quality + income, distribution: negative_binomial}}
    """
    y = _counts.counts_of(sample)
    require_variation(sample, y[y > 0], "the rows where it is above 0")
    # A geometric count is above 0 with the logit's probability.
    gate: Distribution = "geometric" if zero_distribution == "binomial" else zero_distribution
    own = _counts.dispersion(distribution, y, "distribution: poisson")

    def parts(count: Any, passing: Any, *thetas: Any) -> tuple[Any, Any]:
        """log P(y = 0), and the log of the factor that rescales the distribution's positive part."""
        none = log_zero(gate, passing, *thetas[len(own) :])
        cut = log_zero(distribution, count, *thetas[: len(own)])
        return none, np.log(-np.expm1(none)) - np.log(-np.expm1(cut))

    def log_likelihood(y: Array, count: Any, passing: Any, *thetas: Any) -> Any:
        none, factor = parts(count, passing, *thetas)
        return np.where(y > 0, factor + log_mass(distribution, y, count, *thetas[: len(own)]), none)

    fit = stats.maximum_likelihood(
        sample,
        log_likelihood,
        [
            stats.Index("count", _counts.count_start(y), offset=True, rows=y > 0),
            _counts.zero_index(sample, y, 0.0),
            *own,
            *_counts.dispersion(gate, y, "zero_distribution: poisson", "theta_zero"),
        ],
        mean=lambda count, *others: np.exp(count + parts(count, *others)[1]),
        derivatives="automatic",
        if_flat="a term picks out rows whose counts are all 0, all above 0, or never above 1",
    )

    def method(count: str) -> report.Phrase:
        return phrase("method.hurdle", count=named(count), zero=named(zero_distribution))

    inside: list[Text] = [method("geometric")] if own else []
    # With one distribution in both parts, equal coefficients give the model that has no hurdle.
    if distribution == zero_distribution and not sample.offset:
        inside.append(phrase("method.negative_binomial") if own else POISSON.method)
    label, rate = sample.outcome.label, report.Phrase("estimators.rate_ratio")
    is_logit, lead = zero_distribution == "binomial", phrase("lead.hurdle", y=label)
    passing = phrase("of.odds_positive" if is_logit else "of.hurdle_rate", y=label)
    return described(
        fit,
        assumption("count_distribution", "" if own else "distribution: negative_binomial"),
        counts={"n_zero": int((y == 0).sum())},
        equations=["count", "zero"],
        method=method(distribution),
        meaning={
            "count": stats.Meaning(phrase("of.untruncated", y=label), rate, lead),
            "zero": stats.Meaning(passing, report.Phrase("estimators.odds_ratio") if is_logit else rate),
        },
        likelihood_kind="discrete",
        nesting=stats.Nesting(inside, [method("poisson")] if own else []),
    )

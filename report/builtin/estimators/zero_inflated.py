from typing import Any

import numpy as np
from scipy import special

import report
from report.builtin.estimators import _counts, _r_limited
from report.builtin.estimators._limited import assumption, described, phrase
from report.kits import stats
from report.kits.stats import Array


@report.estimator(weights=True, offset=True, r=_r_limited.two_part("pscl::zeroinfl"))
def zero_inflated(
    sample: report.Sample,
    *,
    zero: stats.ExtraTerms | None = None,
    distribution: _counts.Distribution = "poisson",
) -> report.Fit:
    """A count that is always 0 in some rows (a logit, equation `zero`), and else follows `distribution`.

    `zero` gives the logit's terms, which are by default the formula's. The other equation is `count`,
    and takes any offset.

    Example:
        estimator: {zero_inflated: {zero: quality + income}}
    """
    y = _counts.counts_of(sample)
    own = _counts.dispersion(distribution, y, "distribution: poisson")

    def log_likelihood(y: Array, count: Any, always: Any, *theta: Any) -> Any:
        mass = _counts.log_mass(distribution, y, count, *theta)
        # log(exp(always) + exp(mass)), from whichever is the larger.
        gap = always - mass
        either = np.where(gap > 0, always, mass) - special.log_expit(np.where(gap > 0, gap, -gap))
        return special.log_expit(-always) + np.where(y > 0, mass, either)

    fit = stats.maximum_likelihood(
        sample,
        log_likelihood,
        [
            stats.Index("count", _counts.count_start(y), offset=True),
            _counts.zero_index(sample, y, special.logit((y == 0).mean() / 2)),
            *own,
        ],
        mean=lambda count, always, *_: np.exp(count) * special.expit(-always),
        derivatives="automatic",
        if_flat="some or all rows have no more zeros than the count equation explains, or have only zeros",
    )

    def method(count: str) -> report.Phrase:
        return phrase("method.zero_inflated", count=_counts.named(count))

    label, rate = sample.outcome.label, report.Phrase("estimators.rate_ratio")
    return described(
        fit,
        assumption("count_distribution", "" if own else "distribution: negative_binomial"),
        counts={"n_zero": int((y == 0).sum())},
        limits=(0, np.inf),
        equations=["count", "zero"],
        method=method(distribution),
        meaning={
            "count": stats.Meaning(phrase("of.at_risk", y=label), rate, phrase("lead.inflated", y=label)),
            "zero": stats.Meaning(phrase("of.odds_zero", y=label), report.Phrase("estimators.odds_ratio")),
        },
        likelihood_kind="discrete",
        nesting=stats.Nesting([method("geometric")], [method("poisson")]) if own else stats.Nesting(),
    )

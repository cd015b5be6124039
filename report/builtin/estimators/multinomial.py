from typing import Any

import numpy as np
from scipy import special

import report
from report.builtin.estimators import _r_limited
from report.builtin.estimators._categories import level_shares, with_pseudo_r_squared
from report.builtin.estimators._limited import assumption, described, phrase
from report.kits import stats
from report.kits.stats import Array


@report.estimator(outcome="categories", weights=True, r=_r_limited.multinomial)
def multinomial(sample: report.Sample) -> report.Fit:
    """Logit for an outcome whose levels have no order. Each level after the first has an equation.

    The first level is the reference; choose it with the `factor` transform.

    Example:
        estimator: multinomial
    """
    (first, *others), shares = level_shares(sample)
    fit = stats.maximum_likelihood(
        sample,
        lambda y, *indexes: _log_probabilities(*indexes)[y.astype(int), np.arange(len(y))],
        [
            stats.Index(name, np.log(share / shares[0]))
            for name, share in zip(others, shares[1:], strict=True)
        ],
        mean=lambda *indexes: np.exp(_log_probabilities(*indexes)).T,
        derivatives=_derivatives,
        if_flat=f"a term predicts a level of `{sample.outcome.name}` perfectly, or rules one out",
    )
    lead = phrase("lead.multinomial", y=sample.outcome.label, first=first)
    ratio = report.Phrase("estimators.odds_ratio")
    return described(
        with_pseudo_r_squared(fit, sample, shares),
        assumption("irrelevant_alternatives"),
        method=phrase("method.multinomial"),
        meaning={
            name: stats.Meaning(phrase("of.odds_against", level=name, first=first), ratio, lead)
            for name in others
        },
    )


def _log_probabilities(*indexes: Array) -> Array:
    """Levels × rows."""
    return np.asarray(special.log_softmax(np.stack([np.zeros_like(indexes[0]), *indexes]), axis=0))


def _derivatives(y: Array, *indexes: Array) -> tuple[Any, Any]:
    shares = np.exp(_log_probabilities(*indexes))[1:]
    first = [(y == level) - share for level, share in enumerate(shares, 1)]
    return first, [
        share * (shares - own[:, None]) for share, own in zip(shares, np.eye(len(shares)), strict=True)
    ]

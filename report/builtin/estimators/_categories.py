"""An outcome of several levels, and the ordered model of it."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import report
from report.builtin.estimators._limited import FAR, assumption, described, log_between, phrase
from report.kits import stats
from report.kits.columns import sorts_by_number
from report.kits.stats import Array

#: The work grows with the square of the number of levels.
_MOST_LEVELS = 50


def in_order(sample: report.Sample) -> report.Sample:
    """With the outcome's levels in their declared order, or that of their numbers. Never the alphabet's."""
    outcome, coded = sample.outcome, sample.levels[sample.outcome]
    values = [level.value for level in coded]
    levels = outcome.shown_levels(values)
    if sum(level.name not in outcome.first_levels for level in levels) > 1:
        is_natural = levels == replace(outcome, first_levels=()).shown_levels(values)
        if not (is_natural and (outcome.type != "text" or sorts_by_number(values))):
            names = ", ".join(level.name for level in levels[:_MOST_LEVELS])
            raise report.ReportError(
                f"the levels of `{outcome.name}` have no declared order: {names}",
                "List them all from lowest to highest in a transform, "
                f"`factor: {{column: {outcome.name}, levels: [...]}}`. "
                "If they have no order, use `multinomial`.",
            )
    if levels == coded:
        return sample
    places = np.array([levels.index(level) for level in coded])
    recoded = sample.changed(y=places[sample.array("y").astype(int)])
    return replace(recoded, levels={**sample.levels, outcome: levels})


def level_shares(sample: report.Sample) -> tuple[list[str], Array]:
    """The outcome's levels, and the weighted share of each."""
    names = [level.name for level in sample.levels[sample.outcome]]
    if len(names) > _MOST_LEVELS:
        raise report.ReportError(
            f"the outcome `{sample.outcome.name}` has {len(names):,} levels, and the limit is {_MOST_LEVELS}",
            "Merge levels, or use `ols` if it is an amount.",
        )
    totals = np.bincount(sample.array("y").astype(int), sample.array("weights"), len(names))
    if not totals.all():
        raise report.ReportError(
            f"no row has the level `{names[totals.argmin()]}` of `{sample.outcome.name}`", "Widen the sample."
        )
    return names, totals / totals.sum()


def with_pseudo_r_squared(fit: report.Fit, sample: report.Sample, shares: Array) -> report.Fit:
    """McFadden's, against the levels' shares."""
    null = sample.array("weights").sum() * (shares @ np.log(shares))
    return replace(
        fit,
        likelihood_kind="discrete",
        stats={**fit.stats, "pseudo_r_squared": 1 - fit.stats["log_likelihood"] / null},
    )


def fit_ordered(
    sample: report.Sample, log_cdf: Any, quantile: Any, method: report.Phrase, meaning: stats.Meaning
) -> report.Fit:
    """P(y ≤ j) = F(cut j − Xβ), as in MASS::polr.

    It is solved with an intercept and a first cut of 0, which stays accurate for regressors far from zero.
    """
    if not sample.intercept:
        raise report.ReportError(
            "an ordered model's cut points are its intercepts, and cannot be removed",
            "Remove `0 +` or `- 1`.",
        )
    sample = in_order(sample)
    names, shares = level_shares(sample)
    starts = quantile(shares.cumsum()[:-1])
    pairs = list(itertools.pairwise(names))
    terms = [report.Term(f"{a}|{b}", phrase("cut", low=a, high=b), role="auxiliary") for a, b in pairs]

    def log_likelihood(y: Array, index: Any, *cuts: Any) -> Any:
        low, high = (sum(cut * (y == j) for j, cut in enumerate(cuts, first)) - index for first in (2, 1))
        return log_between(np.where(y == 0, -FAR, low), np.where(y == len(pairs), FAR, high), log_cdf)

    def probabilities(index: Array, *cuts: float) -> Array:
        below: Array = np.exp(log_cdf(np.array([-np.inf, 0, *cuts, np.inf]) - index[:, None]))
        return np.diff(below)

    later = [stats.Parameter(t.name, at - starts[0]) for t, at in zip(terms[1:], starts[1:], strict=True)]
    fit = stats.maximum_likelihood(
        sample,
        log_likelihood,
        [stats.Index(start=-starts[0]), *later],
        mean=probabilities,
        derivatives="automatic",
        if_flat=f"a term predicts levels of `{sample.outcome.name}` perfectly",
    )
    assert fit.terms and fit.basis is not None and isinstance(fit.predict, stats.Predictor)
    slopes = len(fit.coef) - len(terms)
    change = np.insert(np.eye(len(fit.coef))[1:], slopes, 0, axis=0)
    change[slopes:, 0] = -1
    fit = replace(
        with_pseudo_r_squared(fit, sample, shares),
        coef=change @ fit.coef,
        basis=change @ fit.basis,
        terms=[*fit.terms[1 : slopes + 1], *terms],
        predict=_Restated(fit.predict, np.linalg.inv(change).astype(float)),
    )
    lead = phrase("lead.ordered", y=sample.outcome.label, order=" < ".join(names))
    parallel = assumption("parallel", "estimator: multinomial")
    return described(fit, parallel, sample=sample, method=method, meaning=replace(meaning, lead=lead))


@dataclass(frozen=True)
class _Restated(stats.Predictor):
    """A predictor whose own parameters are `back @ coef`."""

    inner: stats.Predictor
    back: Array

    def values(self, coef: Array, X: Array) -> Array:
        return self.inner.values(self.back @ coef, X)

    def gradients(self, coef: Array, X: Array) -> Array:
        return self.inner.gradients(self.back @ coef, X) @ self.back

    def total(self, coef: Array, X: Array, weights: Array) -> Array:
        found = self.inner.total(self.back @ coef, X, weights)
        return np.column_stack([found[:, 0], found[:, 1:] @ self.back])

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

import report
from report.builtin.estimators import _r_limited
from report.builtin.estimators._limited import assumption, described, phrase, require_all
from report.builtin.estimators._sets import fit_sets
from report.kits import stats
from report.kits.stats import Array


@report.estimator(outcome="binary", weights=True, r=_r_limited.conditional_logit)
def conditional_logit(sample: report.Sample, *, group: report.ColumnName) -> report.Fit:
    """McFadden's model of a choice among alternatives, from a row for each alternative in each `group`.

    The outcome marks the one row of each group that was chosen. Name the column of alternatives as a term to
    give each its constant. What is the same for a whole group enters only in an interaction.

    Example:
        estimator: {conditional_logit: traveller}
    """
    sample = _with_a_choice(sample, group)
    sets, (X, y, weights) = sample.groups(group), map(sample.array, ("X", "y", "weights"))
    rule = f"the weights must be the same within each `{group}`"
    require_all(
        sample, weights == weights[sets.last_rows][sets.codes], weights, rule, "Weight whole choices."
    )
    choices, centred = _Choices(sets, y, weights), X - X[sets.last_rows][sets.codes]
    fit, kept = fit_sets(
        sample,
        centred,
        choices.evaluate,
        choices.scores,
        events=sets.count,
        if_flat="a term predicts the choice perfectly, or an alternative is never chosen",
    )
    X, terms = centred[:, kept], [sample.terms[column] for column in kept]
    effects = partial(_own_effects, choices, X, fit.coef, terms)
    has_effects = bool(_plain(terms))
    labels = {"own_effects": phrase("own_effects"), **fit.labels}
    return described(
        replace(fit, labels=labels, tables={"own_effects": effects} if has_effects else {}),
        assumption("irrelevant_alternatives"),
        counts={"n_choices": sets.count},
        reading=["model_table"],
        sample=sample,
        observation=group,
        fitted=choices.probabilities(X @ fit.coef),
        method=phrase("method.conditional_logit"),
        meaning=stats.Meaning(
            phrase("of.odds_chosen"), report.Phrase("estimators.odds_ratio"), phrase("lead.choice")
        ),
        likelihood_kind="discrete",
        nesting=stats.Nesting(given=group),
    )


def _with_a_choice(sample: report.Sample, group: str) -> report.Sample:
    y, sets, name = sample.array("y"), sample.groups(group), sample.outcome.name
    remedy = "Give a row for each alternative, and mark the one that was chosen."
    require_all(sample, (y == 0) | (y == 1), y, f"the outcome `{name}` must be 0 or 1", remedy)
    chosen = np.bincount(sets.codes, y)[sets.codes]
    require_all(sample, chosen <= 1, chosen, f"the count of chosen rows in a `{group}` must be 1", remedy)
    return sample.without((chosen == 0) | (sets.sizes[sets.codes] == 1), phrase("lost.no_choice"))


@dataclass(frozen=True)
class _Choices:
    sets: stats.Groups
    y: Array
    weights: Array

    def probabilities(self, index: Array) -> Array:
        codes, top = self.sets.codes, np.full(self.sets.count, -np.inf)
        np.maximum.at(top, codes, index)
        odds = np.exp(index - top[codes])
        return np.asarray(odds / np.bincount(codes, odds)[codes])

    def deviations(self, X: Array, shares: Array) -> Array:
        """From the mean of each set, weighted by its probabilities."""
        return X - stats.group_totals(self.sets.codes, X * shares[:, None], self.sets.count)[self.sets.codes]

    def evaluate(self, X: Array, index: Array) -> tuple[float, Array, Array]:
        shares, chosen = self.probabilities(index), self.y == 1
        apart = self.deviations(X, shares)
        value = float(self.weights[chosen] @ np.log(shares[chosen]))
        return value, (self.weights * self.y) @ apart, (apart.T * (self.weights * shares)) @ apart

    def scores(self, X: Array, index: Array) -> Array:
        """A choice is one observation, so its whole score is in its chosen row."""
        return self.deviations(X, self.probabilities(index)) * (self.weights * self.y)[:, None]


def _plain(terms: list[report.Term]) -> list[int]:
    """The numbers whose columns enter no other term."""
    uses = Counter(name for term in terms for part in term.parts for name in part.variable.inputs)
    return [
        place
        for place, (first, *others) in enumerate(term.parts for term in terms)
        if not others and not first.level and all(uses[name] == 1 for name in first.variable.inputs)
    ]


def _own_effects(
    choices: _Choices, X: Array, coef: Array, terms: list[report.Term], inference: stats.Inference
) -> pl.DataFrame:
    """The mean of β·p(1 − p): the slope of an alternative's probability in its own value of a term."""
    shares, weights, places = (
        choices.probabilities(X @ coef),
        choices.weights / choices.weights.sum(),
        _plain(terms),
    )
    factor = weights @ (shares * (1 - shares))
    slope = (weights * shares * (1 - 2 * shares)) @ choices.deviations(X, shares)
    gradients = (factor * np.eye(len(coef)) + np.outer(coef, slope))[places]
    names = pl.Series("term", [terms[place].name for place in places])
    return inference.frame(factor * coef[places], gradients).insert_column(0, names)

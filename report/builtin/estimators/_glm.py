"""Maximum likelihood for a generalized linear model, by reweighted least squares in flat memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import report
from report.builtin.estimators._absorbed import fit_absorbed
from report.builtin.estimators._families import Family
from report.builtin.estimators._outcome import Outcome, checked_outcome
from report.builtin.estimators._separation import refuse_separation
from report.builtin.estimators._statistics import statistics
from report.kits.stats import (
    REGRESSION,
    Array,
    Assumption,
    Block,
    Point,
    left_out,
    maximize,
    regress,
    weights_of,
)


@dataclass(frozen=True)
class _Glm:
    """`columns` are those of the sample's X that are not collinear."""

    sample: report.Sample
    family: Family
    outcome: Outcome
    columns: list[int]

    def blocks(self) -> Iterator[Block]:
        for block in self.sample.blocks():
            whole = len(self.columns) == block.X.shape[1]
            yield replace(block, X=block.X if whole else block.X[:, self.columns], weights=weights_of(block))

    def at(self, coef: Array, step: Array) -> Point:
        """Its log-likelihood is measured from that of the saturated model."""
        deviance, gradient, moved = 0.0, np.zeros(len(coef)), 0.0

        def reweighted() -> Iterator[Block]:
            nonlocal deviance, gradient, moved
            for block in self.blocks():
                index = block.index(coef)
                with np.errstate(all="ignore"):
                    fit, slope, curvature = self.family.derivatives(block.y, index)
                deviance -= 2 * float(weights_of(block) @ fit)
                if not deviance < 1e200:
                    raise OverflowError
                gradient += (weights_of(block) * slope) @ block.X
                moved = max(moved, float((np.abs(block.X @ step) / (1 + np.abs(index))).max()))
                yield replace(block, weights=weights_of(block) * curvature)

        try:
            information = regress(reweighted())
        except OverflowError:
            return Point(coef, -math.inf, gradient, None, math.inf)
        basis = information.basis if information.rank == len(coef) else None
        return Point(coef, -deviance / 2, gradient, basis, moved)

    def information_weights(self, block: Block, coef: Array) -> Array:
        index, family = block.index(coef), self.family
        each = family.information(index) if family.information else family.derivatives(block.y, index)[2]
        return weights_of(block) * each

    def refuse_separation(self, point: Point) -> None:
        terms = [self.sample.terms[column] for column in self.columns]
        refuse_separation(self.sample, terms, self.blocks, point.parameters, self.family, self.outcome)


def fit_family(sample: report.Sample, family: Family) -> report.Fit:
    """As R's glm: weights multiply each row's log-likelihood, and errors use the expected information."""
    if sample.effects:
        return fit_absorbed(sample, family)
    outcome = checked_outcome(sample, family)
    guesses = (replace(block, y=family.index_of((block.y + outcome.mean) / 2)) for block in sample.blocks())
    start = regress(replace(block, y=block.net_y) for block in guesses)
    problem = _Glm(sample, family, outcome, start.kept)
    point = maximize(problem.at, start.coef, outcome.information, problem.refuse_separation)
    coef = point.parameters

    def expected_basis() -> Array:
        return regress(
            replace(block, weights=problem.information_weights(block, coef)) for block in problem.blocks()
        ).basis

    basis = expected_basis() if family.information or point.basis is None else point.basis

    def scores() -> Iterator[Array]:
        for block in problem.blocks():
            slope = family.derivatives(block.y, block.index(coef))[1]
            yield (block.X @ basis) * (weights_of(block) * slope)[:, None]

    def leverages() -> Iterator[Array]:
        for block in problem.blocks():
            yield np.square(block.X @ basis).sum(axis=1) * problem.information_weights(block, coef)

    return report.Fit(
        coef=coef,
        vcov=np.eye(len(coef)),
        terms=[sample.terms[column].name for column in start.kept],
        dropped=left_out(sample, start.kept),
        distribution="z",
        scores=scores,
        bread=np.eye(len(coef)),
        leverages=leverages,
        basis=basis,
        stats=statistics(sample, family, outcome, -2 * point.log_likelihood, len(coef)),
        link=family.link,
        assumes=REGRESSION,
        method=family.method,
        classical_notes=[report.Phrase("estimators.note.frequency_weights")] if sample.weights else [],
    )


def with_latent_error(fit: report.Fit, law: str) -> report.Fit:
    """With what a model of a yes-or-no outcome assumes of the error behind it."""
    names = (report.Phrase(f"assumptions.latent.{key}") for key in (law, "variance"))
    remark = report.Phrase("assumptions.latent.remark")
    return replace(
        fit, assumes=[*fit.assumes, *(Assumption(name, remark, is_testable=True) for name in names)]
    )

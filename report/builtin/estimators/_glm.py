"""Maximum likelihood for a generalized linear model, by reweighted least squares in flat memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

import report
from report import Array
from report.builtin._models import weights_of
from report.builtin.estimators._families import Family
from report.builtin.estimators._outcome import Outcome, checked_outcome
from report.builtin.estimators._separation import refuse_separation

MAX_PASSES = 200
#: Newton's method squares its error, so after a step this small the index is exact to about 1e-12.
_CONVERGED = 1e-6
#: A step that promises less than this share of one row's information finds the likelihood flat.
_FLAT = 1e-10
_ROUNDING = 1e-11


@dataclass(frozen=True)
class _Point:
    """One pass at `coef`. `moved` is the largest relative change that the last step made in any index."""

    coef: Array
    deviance: float
    gradient: Array
    information: report.Regression | None
    moved: float


@dataclass(frozen=True)
class _Problem:
    """`columns` are those of the sample's X that are not collinear."""

    sample: report.Sample
    family: Family
    outcome: Outcome
    columns: list[int]

    def blocks(self) -> Iterator[report.Block]:
        for block in self.sample.blocks():
            whole = len(self.columns) == block.X.shape[1]
            yield replace(block, X=block.X if whole else block.X[:, self.columns], weights=weights_of(block))

    def at(self, coef: Array, step: Array) -> _Point:
        deviance, gradient, moved = 0.0, np.zeros(len(coef)), 0.0

        def reweighted() -> Iterator[report.Block]:
            nonlocal deviance, gradient, moved
            for block in self.blocks():
                index = block.X @ coef
                with np.errstate(all="ignore"):
                    fit, slope, curvature = self.family.derivatives(block.y, index)
                deviance -= 2 * float(weights_of(block) @ fit)
                if not deviance < 1e200:
                    raise OverflowError
                gradient += (weights_of(block) * slope) @ block.X
                moved = max(moved, float((np.abs(block.X @ step) / (1 + np.abs(index))).max()))
                yield replace(block, weights=weights_of(block) * curvature)

        try:
            information = report.regress(reweighted())
        except OverflowError:
            return _Point(coef, math.inf, gradient, None, math.inf)
        return _Point(coef, deviance, gradient, information, moved)

    def information_weights(self, block: report.Block, coef: Array) -> Array:
        index, family = block.X @ coef, self.family
        each = family.information(index) if family.information else family.derivatives(block.y, index)[2]
        return weights_of(block) * each

    def refuse_separation(self, coef: Array) -> None:
        terms = [self.sample.terms[column] for column in self.columns]
        refuse_separation(self.sample, terms, self.blocks, coef, self.family, self.outcome)


def maximum_likelihood(sample: report.Sample, family: Family) -> report.Fit:
    """As R's glm: weights multiply each row's log-likelihood, and errors use the expected information."""
    outcome = checked_outcome(sample, family)
    start = report.regress(
        replace(block, y=family.index_of((block.y + outcome.mean) / 2)) for block in sample.blocks()
    )
    problem = _Problem(sample, family, outcome, start.kept)
    point = _climb(problem, start.coef)
    coef, information = point.coef, point.information
    if family.information or information is None:
        information = report.regress(
            replace(block, weights=problem.information_weights(block, coef)) for block in problem.blocks()
        )
    basis = information.basis

    def scores() -> Iterator[Array]:
        for block in problem.blocks():
            slope = family.derivatives(block.y, block.X @ coef)[1]
            yield (block.X @ basis) * (weights_of(block) * slope)[:, None]

    def leverages() -> Iterator[Array]:
        for block in problem.blocks():
            yield np.square(block.X @ basis).sum(axis=1) * problem.information_weights(block, coef)

    return report.Fit(
        coef=coef,
        vcov=np.eye(len(coef)),
        terms=[sample.terms[column].name for column in start.kept],
        distribution="z",
        scores=scores,
        bread=np.eye(len(coef)),
        leverages=leverages,
        basis=basis,
        stats=_statistics(problem, point),
        link=family.link,
        method=family.method,
        classical_notes=[report.Phrase("estimators.note.frequency_weights")] if sample.weights else [],
    )


def _climb(problem: _Problem, start: Array) -> _Point:
    """Newton's method, halving any step that overshoots. The log-likelihood is concave."""
    point, share = problem.at(start, np.zeros_like(start)), 1.0
    for _ in range(MAX_PASSES):
        if point.information is None or point.information.rank < len(start):
            break
        rotated = point.information.basis.T @ point.gradient
        step = share * point.information.basis @ rotated
        trial = problem.at(point.coef + step, step)
        if trial.deviance > point.deviance + _ROUNDING * (point.deviance + problem.outcome.information):
            share /= 2
            continue
        converged = share == 1 and trial.moved < _CONVERGED
        if converged or rotated @ rotated < _FLAT * problem.outcome.information:
            problem.refuse_separation(trial.coef)
        if converged:
            return trial
        point, share = trial, 1.0
    problem.refuse_separation(point.coef)
    raise report.ReportError(
        "the likelihood's maximum was not found: the estimates did not converge",
        "Look for extreme values and for regressors that nearly repeat one another; centre or rescale them.",
    )


def _statistics(problem: _Problem, point: _Point) -> dict[str, float | None]:
    """As R's glm, whose null model is the constant or, with no intercept, an index of zero."""
    sample, family = problem.sample, problem.family
    null_index = family.index_of(np.array([problem.outcome.mean])) * sample.intercept
    saturated = null_deviance = 0.0
    for block in sample.blocks():
        y, weights = block.y, weights_of(block)
        null_deviance -= 2 * float(weights @ family.derivatives(y, null_index)[0])
        if not family.is_binary:
            saturated += float(weights @ (special.xlogy(y, y) - y - special.gammaln(y + 1)))
    log_likelihood = saturated - point.deviance / 2
    return {
        **report.information_criteria(log_likelihood, len(point.coef), sample.n),
        "deviance": point.deviance,
        "null_deviance": null_deviance,
        "pseudo_r_squared": 1 - log_likelihood / (saturated - null_deviance / 2),
    }

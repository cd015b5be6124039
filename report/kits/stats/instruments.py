"""The first stage of two-stage least squares, for the tests and the table that examine it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

import report
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.model import FittedBlock
from report.modeling.regression import regress


@dataclass(frozen=True)
class FirstStage:
    """The regression of an instrumented `term` on the exogenous regressors and the instruments.

    `instruments` are the places of the excluded instruments among the `model`'s coefficients.
    """

    term: report.Term
    model: report.Model
    instruments: list[int]

    @property
    def test(self) -> report.TestResult:
        if self.model.is_perfect:
            raise report.NotApplicable(report.Phrase("estimators.declined.exact_first_stage"))
        return self.model.test_zero(self.instruments)


def instrumented(model: report.Model) -> list[report.Term]:
    """The model's instrumented terms. Declines a model that has none, or is not one line."""
    if not (terms := [term for term in model.terms if term.endogenous]):
        raise report.NotApplicable(
            report.Phrase("estimators.declined.no_instruments"), "Write them as y ~ x | endogenous ~ z."
        )
    if not (model.sample.instruments and model.line):
        raise report.NotApplicable(report.Phrase("instruments.not_two_stage", method=model.fit.method))
    return terms


def exogenous(model: report.Model) -> list[report.Term]:
    """The model's terms that are not instrumented."""
    return [term for term in model.terms if not term.endogenous]


def columns_of(model: report.Model, terms: Sequence[report.Term]) -> list[int]:
    """Their places in a fitted block's X."""
    return [model.terms.index(term) for term in terms]


def on_instruments(model: report.Model, outcome: Callable[[FittedBlock], Array]) -> report.Model:
    """Least squares on everything exogenous, with the model's rows, weights, fixed effects and covariance."""
    own = columns_of(model, exogenous(model))

    def blocks() -> Iterator[Block]:
        for block in model.blocks():
            X = side_by_side(block.X[:, own], block.source.Z)
            yield replace(
                block.source,
                X=X,
                y=outcome(block),
                Z=None,
                offset=np.zeros_like(block.y) if model.sample.offset else None,
            )

    return model.with_columns([*exogenous(model), *model.sample.instruments], blocks)


def first_stage_of(model: report.Model, term: report.Term) -> FirstStage:
    """The first stage of one instrumented term."""
    column = model.terms.index(term)
    fitted = on_instruments(model, lambda block: block.X[:, column])
    return FirstStage(term, fitted, excluded_in(fitted, model))


def first_stages(model: report.Model) -> list[FirstStage]:
    """The first stage of each instrumented term."""
    return [first_stage_of(model, term) for term in instrumented(model)]


def excluded_in(fitted: report.Model, model: report.Model) -> list[int]:
    """Any instrument that repeats the others was dropped, and is not counted."""
    return [place for place, term in enumerate(fitted.terms) if term in model.sample.instruments]


@dataclass(frozen=True)
class Partialled:
    """What the fixed effects and the exogenous regressors leave of some columns, times √w.

    `values` (n × m) are orthonormal, and are what is left of the columns times `basis` (m × m).
    """

    values: Array
    basis: Array


def partialled(model: report.Model) -> tuple[Partialled, Partialled]:
    """The instrumented terms, and the excluded instruments less any that repeat the others."""
    sample, absorbed, k = model.sample, model.fit.absorbed, len(model.sample.terms)
    places = {term.name: place for place, term in enumerate(sample.terms)}
    own = [places[term.name] for term in exogenous(model)]

    def left_of(wanted: Sequence[int]) -> Partialled:
        def blocks() -> Iterator[Block]:
            for block in sample.blocks():
                every = absorbed.swept(block) if absorbed else side_by_side(block.X, block.Z)
                yield Block(block.weighted(every[:, [*own, *wanted]]), block.y)

        noise = absorbed.noise[[*own, *wanted, -1]] if absorbed else 0.0
        found = regress(blocks(), noise / np.sqrt(sample.n))
        basis = found.basis[:, len(own) :]
        return Partialled(np.concatenate([b.X[:, found.kept] @ basis for b in blocks()]), basis[len(own) :])

    terms = left_of([places[term.name] for term in instrumented(model)])
    return terms, left_of(range(k, k + len(sample.instruments)))


def exactly_identified() -> report.NotApplicable:
    """The refusal of a test that needs more instruments than instrumented terms."""
    return report.NotApplicable(
        report.Phrase("estimators.declined.exactly_identified"), "Add an instrument, or remove the test."
    )

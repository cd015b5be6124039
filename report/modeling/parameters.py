"""What a fit leaves unsaid about its parameters and predictions, filled in from its sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from report.modeling.blocks import Array
from report.modeling.covariance import Covariance
from report.modeling.design import Term
from report.modeling.fit import Fit
from report.modeling.predictors import DIFFERENCE, CurvePredictor, FunctionPredictor, Line, Predictor
from report.modeling.sample import Sample


def terms_of(fit: Fit, sample: Sample) -> tuple[Term, ...]:
    """One for each parameter. A coefficient with the name of one of X's columns has its label and parts."""
    if sample.curve:
        return tuple(map(_as_term, sample.curve.parameters if fit.terms is None else fit.terms))
    if fit.terms is None:
        dropped = set(fit.dropped)
        return tuple(term for term in sample.terms if term.name not in dropped)
    known = {term.name: term for term in reversed(sample.terms)}

    def completed(term: Term) -> Term:
        if term.parts or term.role != "coefficient" or (column := known.get(term.name)) is None:
            return term if term.label else replace(term, label=term.name)
        return replace(column, label=term.label or column.label, equation=term.equation)

    return tuple(completed(Term(each) if isinstance(each, str) else each) for each in fit.terms)


def _as_term(term: str | Term) -> Term:
    return Term(term, term) if isinstance(term, str) else term


def predictor_of(fit: Fit, sample: Sample, terms: Sequence[Term]) -> Predictor | None:
    """A line is assumed only of parameters that are exactly X's columns, or of a fit that gives a link."""
    if isinstance(fit.predict, Predictor):
        return fit.predict
    if fit.predict:
        return FunctionPredictor(fit.predict, _steps(fit))
    if sample.curve:
        is_whole = tuple(term.name for term in terms) == sample.curve.parameters
        return CurvePredictor(sample.curve, _steps(fit)) if is_whole else None
    places = {term.name: place for place, term in enumerate(sample.terms)}
    columns = [places.get(term.name, -1) if term.role == "coefficient" else -1 for term in terms]
    is_plain = sorted([*columns, *(places[name] for name in fit.dropped)]) == list(range(len(sample.terms)))
    meaning = fit.meaning_of()
    if len(sample.equations) > 1 or any(term.equation for term in terms) or (meaning and meaning.is_effect):
        return None
    # An estimator that brought in effects, and removed them without estimating them, knows no row's level.
    if fit.sample and fit.sample.effects and fit.absorbed is None:
        return None
    is_line = fit.link or (is_plain and not sample.has_categories)
    return Line(columns, fit.link, sample.offset_column) if is_line else None


def _steps(fit: Fit) -> Array:
    variances = Covariance(fit.vcov, basis=fit.basis, is_classical=True).variances(np.eye(len(fit.coef)))
    scale = np.maximum(np.sqrt(np.abs(variances)), np.abs(fit.coef) / 100)
    return DIFFERENCE * np.where(scale > 0, scale, 1)

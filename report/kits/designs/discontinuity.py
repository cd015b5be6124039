"""What a discontinuity design leaves for its charts and tests."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

import report
from report.data.variables import Variable
from report.modeling.blocks import Array
from report.text.phrases import Text


@dataclass(frozen=True)
class Response:
    """A variable that may jump, with its `values` and the local polynomial on each side of the cutoff.

    `below` and `above` are the coefficients of the powers of (running − cutoff) / bandwidth.
    """

    variable: Variable
    values: Array
    below: Array
    above: Array


@dataclass(frozen=True)
class Discontinuity:
    """The `details` of a fit at a cutoff. `responses` are the outcome, and a fuzzy design's treatment.

    `values` are the running variable's. `errors` names those of the fit's own tables.
    """

    running: Variable
    values: Array
    cutoff: float
    bandwidth: float
    responses: Sequence[Response]
    errors: Text


def discontinuity_of(model: report.Model) -> Discontinuity:
    """Declines a model that has no cutoff."""
    if not isinstance(model.fit.details, Discontinuity):
        raise report.NotApplicable(report.Phrase("rd.no_cutoff"), "Use `estimator: {rd: CUTOFF}`.")
    return model.fit.details


def running_values(model: report.Model) -> Array:
    """The running variable in every row of the model's subset, even where the outcome is missing."""
    sample, value = model.sample, discontinuity_of(model).running.number.cast(pl.Float64)
    kept = sample.data.frame.select(value.filter(sample.in_subset & value.is_finite()))
    return kept.collect().to_series().to_numpy()

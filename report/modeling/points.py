"""Predictions at the points that a spec's `predict` names."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import polars as pl

from report.data.dataset import Dataset
from report.data.replay import NewRows
from report.errors import ReportError
from report.modeling.model import Model
from report.modeling.prediction import as_numbers, design_matrix, predict
from report.modeling.sample import Sample
from report.records.results import Prediction, Scalar
from report.text.phrases import Text


def new_row(at: Mapping[str, Scalar], data: Dataset) -> NewRows:
    return NewRows(pl.DataFrame({name: [value] for name, value in at.items()} or {"1": [1]}), data)


def predict_at(model: Model, at: Mapping[str, Scalar], say: Callable[[Text], str]) -> Iterator[Prediction]:
    """At values of the data's own columns, before any transform: one for each of the model's outcomes."""
    sample, predictor = model.sample, model.require_predictor()
    rows = new_row(at, sample.data)
    X = design_matrix(sample, {variable: rows.values(variable.node) for variable in sample.prediction_inputs})
    weighted = sample.weights and set(sample.weights.inputs) <= set(map(sample.data.find, at))
    weight = rows.values(sample.weights.node)[0] if sample.weights and weighted else 1.0
    if not (weight and weight > 0):
        raise ReportError("a prediction's weight must be above zero", "Change it, or leave it out.")
    groups = [_group_at(sample, place, rows) for place in range(len(sample.effects))]
    if model.fit.absorbed and not model.fit.absorbed.determines(groups):
        raise ReportError(
            "the sample's rows do not link these groups, so the sum of their fixed effects is unknown",
            "Predict at groups that occur together.",
        )
    for place, outcome in enumerate(model.outcomes or [""]):
        is_probability = sample.outcome.is_factor
        predicted = predict(
            model.fit, predictor, model.inference, X, place, groups, weight, is_probability=is_probability
        )
        fit, *bounds = (float(values[0]) for values in vars(predicted).values())
        if not np.isfinite(fit):
            raise ReportError("the model is undefined at these values", "Predict at other values.")
        low, high, pred_low, pred_high = (bound if np.isfinite(bound) else None for bound in bounds)
        outside = _outside_range(sample, rows, at)
        yield Prediction(dict(at), fit, low, high, pred_low, pred_high, outside, say(outcome))


def _group_at(sample: Sample, place: int, rows: NewRows) -> int:
    groups, variables = sample.effects[place], sample.selection.plan.effects[place]
    if not variables:
        return 0
    same = pl.all_horizontal(variable.expr == rows.values(variable.node)[0] for variable in variables)
    found = sample.select(same.alias("same")).collect().to_series().arg_true()
    if found.is_empty():
        raise ReportError(
            f"the sample has no such `{groups.name}`, so its effect is unknown", "Name one that it has."
        )
    return int(groups.codes[found[0]])


def _outside_range(sample: Sample, rows: NewRows, at: Mapping[str, Scalar]) -> tuple[str, ...]:
    outside: set[str] = set()
    for variable in sample.predictors:
        if not variable.is_factor:
            extent, number = sample.extent(variable), as_numbers(rows.values(variable.node))[0]
            if not extent.min <= number <= extent.max:
                outside.update(variable.inputs, variable.columns, [variable.name])
    return tuple(name for name in at if (sample.data.find(name) or name) in outside)

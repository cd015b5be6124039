"""The fitted mean at new values, with its two intervals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from report.data.dataset import Dataset
from report.data.replay import NewRows
from report.data.variables import Variable
from report.errors import ReportError, suggest
from report.language.nodes import value_text
from report.language.values import number_of, type_of
from report.modeling.blocks import Array
from report.modeling.design import level_codes, matrix
from report.records.results import Prediction, Scalar

if TYPE_CHECKING:
    from report.modeling.model import Model
    from report.modeling.sample import Sample


@dataclass(frozen=True)
class Predicted:
    """One value for each new row. An interval that the model cannot give is NaN."""

    fit: Array
    conf_low: Array
    conf_high: Array
    pred_low: Array
    pred_high: Array


def _numbers(values: pl.Series) -> Array:
    numbers = pl.select(number_of(pl.lit(values), type_of(values.dtype)).cast(pl.Float64))
    return numbers.to_series().to_numpy()


def design_matrix(sample: Sample, values: Mapping[Variable, pl.Series]) -> Array:
    """X for new rows, from the value of each of the sample's predictors."""
    coded = {}
    for variable, series in values.items():
        if variable in sample.levels:
            levels = sample.levels[variable]
            codes = pl.select(level_codes(pl.lit(series), levels)).to_series()
            if codes.has_nulls():
                unseen = value_text(series.filter(codes.is_null())[0])
                remedy = suggest(unseen, (level.name for level in levels), "levels")
                raise ReportError(f"`{variable.name}` has no level `{unseen}` in the sample", remedy)
            series = codes
        coded[variable] = _numbers(series)
        if not np.isfinite(coded[variable]).all():
            raise ReportError(f"`{variable.name}` is undefined at these values", "Predict at other values.")
    return matrix(sample.terms, coded, sample.levels, len(next(iter(values.values()), [0])))


def predict(
    model: Model, X: Array, groups: list[int] | None = None, weights: Array | float = 1.0
) -> Predicted:
    """With fixed effects, `groups` holds the rows' code in each; left out, the average effect is taken."""
    sigma = model.fit.stats.get("sigma")
    extra_variance: Array | float = 0.0
    offset: Array | float = 0.0
    if absorbed := model.fit.absorbed:
        effects = np.zeros((1, absorbed.values[0].shape[1]))
        for place, (values, sizes) in enumerate(zip(absorbed.values, absorbed.weights, strict=True)):
            effects += np.average(values, axis=0, weights=sizes) if groups is None else values[groups[place]]
        X, offset = X - effects[:, : X.shape[1]], effects[:, -1]
        # The effects' own variance is known only for a single one under classical errors.
        known = model.covariance.is_classical and (len(absorbed.groups) == 1 or groups is None)
        size = absorbed.weights[0].sum() if groups is None else absorbed.weights[0][groups[0]]
        extra_variance = sigma**2 / size if known and sigma is not None else np.nan
    index = model.index(X) + offset
    variance = model.inference.std_errors(model.regressors(X)) ** 2 + extra_variance
    reach = model.inference.critical_value * np.sqrt(variance)
    if link := model.fit.link:
        low, high = np.sort([link.inverse(index - reach), link.inverse(index + reach)], axis=0)
        return Predicted(link.inverse(index), low, high, index * np.nan, index * np.nan)
    wider = model.inference.critical_value * np.sqrt(
        variance + (np.nan if sigma is None else sigma**2 / weights)
    )
    return Predicted(index, index - reach, index + reach, index - wider, index + wider)


def new_row(at: Mapping[str, Scalar], data: Dataset) -> NewRows:
    return NewRows(pl.DataFrame({name: [value] for name, value in at.items()} or {"1": [1]}), data)


def predict_at(model: Model, at: Mapping[str, Scalar]) -> Prediction:
    """At values of the data's own columns, before any transform."""
    sample = model.sample
    rows = new_row(at, sample.data)
    X = design_matrix(sample, {variable: rows.values(variable.node) for variable in sample.predictors})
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
    predicted = predict(model, X, groups, weight)
    fit, *bounds = (float(values[0]) for values in vars(predicted).values())
    if not np.isfinite(fit):
        raise ReportError("the model is undefined at these values", "Predict at other values.")
    low, high, pred_low, pred_high = (bound if np.isfinite(bound) else None for bound in bounds)
    return Prediction(dict(at), fit, low, high, pred_low, pred_high, _outside_range(sample, rows, at))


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
            extent, number = sample.extent(variable), _numbers(rows.values(variable.node))[0]
            if not extent.min <= number <= extent.max:
                outside.update(variable.inputs, variable.columns, [variable.name])
    return tuple(name for name in at if (sample.data.find(name) or name) in outside)

"""Predictions at the points that a spec's `predict` names, or at the rows of a frame."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from report.data.dataset import Dataset
from report.data.index import HIDDEN
from report.data.replay import NewRows
from report.data.variables import Variable
from report.errors import ReportError
from report.modeling.blocks import Array
from report.modeling.groups import Groups
from report.modeling.model import Model
from report.modeling.prediction import Predicted, as_numbers, design_matrix, predict
from report.modeling.sample import Sample
from report.modeling.slopes import Dummies, slopes_at
from report.records.results import Prediction, Scalar
from report.text.phrases import Text


def new_row(at: Mapping[str, Scalar], data: Dataset) -> NewRows:
    return NewRows(pl.DataFrame({name: [value] for name, value in at.items()} or {"1": [1]}), data)


def predict_at(model: Model, at: Mapping[str, Scalar], say: Callable[[Text], str]) -> Iterator[Prediction]:
    """At values of the data's own columns, before any transform: one for each of the model's outcomes."""
    model.require_predictor()
    sample, rows = model.sample, new_row(at, model.sample.data)
    X = design_matrix(sample, {variable: rows.values(variable.node) for variable in sample.prediction_inputs})
    groups = _dummies_at(sample, rows)
    if unknown := [each.groups.name for each in groups if each.groups.codes[0] < 0]:
        raise ReportError(
            f"the sample has no such `{unknown[0]}`, so its effect is unknown", "Name one that it has."
        )
    if not _are_linked(model, groups, 1).all():
        raise ReportError(
            "the sample's rows do not link these groups, so the sum of their fixed effects is unknown",
            "Predict at groups that occur together.",
        )
    for outcome, predicted in _by_outcome(model, X, groups, _weights(sample, rows)):
        fit, *bounds = (float(values[0]) for values in vars(predicted).values())
        if not np.isfinite(fit):
            raise ReportError("the model is undefined at these values", "Predict at other values.")
        low, high, pred_low, pred_high = (bound if np.isfinite(bound) else None for bound in bounds)
        outside = _outside_range(sample, rows, at)
        yield Prediction(dict(at), fit, low, high, pred_low, pred_high, outside, say(outcome))


def predict_rows(model: Model, frame: pl.DataFrame, say: Callable[[Text], str]) -> pl.DataFrame:
    """A line for each row and outcome. It is null where a value or a group's effect is unknown."""
    model.require_predictor()
    sample = model.sample
    rows = NewRows(
        frame.select(_needed(sample, frame.columns) or pl.int_range(len(frame)).alias("1")), sample.data
    )
    values = {variable: rows.values(variable.node) for variable in sample.prediction_inputs}
    groups = _dummies_at(sample, rows)
    known = _are_linked(model, groups, len(frame))
    for variable, series in values.items():
        known &= series.is_not_null().to_numpy() if variable.is_factor else np.isfinite(as_numbers(series))
    X = design_matrix(sample, {variable: series.filter(known) for variable, series in values.items()})
    X = X if values else X.repeat(known.sum(), axis=0)
    parts = []
    for outcome, predicted in _by_outcome(
        model, X, [each.where(known) for each in groups], _weights(sample, rows)[known]
    ):
        columns = np.full((len(vars(predicted)), len(frame)), np.nan)
        columns[:, known] = list(vars(predicted).values())
        part = pl.DataFrame(dict(zip(vars(predicted), columns, strict=True))).fill_nan(None)
        parts.append(part.select(pl.lit(say(outcome)).alias("outcome"), pl.all()) if model.outcomes else part)
    return pl.concat(parts)[np.arange(len(parts) * len(frame)).reshape(len(parts), -1).ravel(order="F")]


def _needed(sample: Sample, names: Sequence[str]) -> list[str]:
    """The given columns that the model reads, whether as the data's own or as terms such as `lag(x)`."""
    variables = [
        *sample.prediction_inputs,
        *sample.selection.plan.absorbed_variables,
        *filter(None, [sample.weights]),
    ]
    used = {name for variable in variables for name in (*variable.inputs, *variable.columns, variable.name)}
    return [name for name in names if (sample.data.find(name) or name) in used]


def _weights(sample: Sample, rows: NewRows) -> Array:
    """Those that the rows give, or else ones."""
    if not sample.weights or not set(sample.weights.inputs) <= set(map(sample.data.find, rows.frame.columns)):
        return np.ones(len(rows.frame))
    weights = as_numbers(rows.values(sample.weights.node))
    if not (weights > 0).all():
        raise ReportError("a prediction's weight must be above zero", "Change it, or leave it out.")
    return weights


def _by_outcome(
    model: Model, X: Array, groups: Sequence[Dummies], weights: Array
) -> Iterator[tuple[Text, Predicted]]:
    predictor, is_probability = model.require_predictor(), model.sample.outcome.is_factor
    for place, outcome in enumerate(model.outcomes or [""]):
        yield (
            outcome,
            predict(
                model.fit,
                predictor,
                model.inference,
                X,
                place,
                groups,
                weights,
                is_probability=is_probability,
            ),
        )


def _dummies_at(sample: Sample, rows: NewRows) -> list[Dummies]:
    """The new rows' place in each fixed effect, and then in each absorbed slope."""
    plan = sample.selection.plan
    effects = [
        Dummies(replace(groups, codes=_codes_at(sample, groups, variables, rows)))
        for groups, variables in zip(sample.effects, plan.effects, strict=False)
    ]
    pairs = zip(sample.slopes, plan.slopes, strict=True)
    codes = [_codes_at(sample, slope.groups, variables, rows) for slope, (variables, _) in pairs]
    values = [as_numbers(rows.values(slope.variable.node)) for slope in sample.slopes]
    return effects + slopes_at(sample.slopes, codes, values)


def _codes_at(
    sample: Sample, groups: Groups, variables: Sequence[Variable], rows: NewRows
) -> NDArray[np.int32]:
    """Each new row's code in one fixed effect, or −1 where the sample has no such group."""
    if not variables:
        return np.zeros(len(rows.frame), np.int32)
    keys = [variable.expr.alias(f"{HIDDEN}{number}") for number, variable in enumerate(variables)]
    table = sample.select(*keys).with_columns(code=pl.Series(groups.codes)).unique("code").collect()
    wanted = pl.DataFrame(
        [rows.values(v.node).alias(name) for v, name in zip(variables, table.columns, strict=False)]
    )
    # 2020 is the same year as 2020.0, and a category is the same as its text.
    alike = [
        pl.col(name).cast(pl.Float64 if kind.is_float() or table[name].dtype.is_float() else pl.String)
        for name, kind in wanted.schema.items()
    ]
    found = wanted.select(alike).join(
        table.with_columns(alike), wanted.columns, "left", maintain_order="left"
    )
    return found["code"].fill_null(-1).to_numpy().astype(np.int32)


def _are_linked(model: Model, groups: Sequence[Dummies], count: int) -> NDArray[np.bool_]:
    """Whether the sum of each row's fixed effects is known."""
    known: NDArray[np.bool_] = np.ones(count, bool) & np.all(
        [each.groups.codes >= 0 for each in groups], axis=0
    )
    return known & model.fit.absorbed.determines(groups) if model.fit.absorbed else known


def _outside_range(sample: Sample, rows: NewRows, at: Mapping[str, Scalar]) -> tuple[str, ...]:
    outside: set[str] = set()
    for variable in (*sample.predictors, *(slope.variable for slope in sample.slopes)):
        if not variable.is_factor:
            extent, number = sample.extent(variable), as_numbers(rows.values(variable.node))[0]
            if not extent.min <= number <= extent.max:
                outside.update(variable.inputs, variable.columns, [variable.name])
    return tuple(name for name in at if (sample.data.find(name) or name) in outside)

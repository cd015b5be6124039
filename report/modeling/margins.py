"""Average marginal effects: what a change in one variable does to the mean, through all of its terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from report.data.index import HIDDEN
from report.data.variables import Level, Variable
from report.errors import NotApplicable
from report.language.calculus import COMPLEX_STEP
from report.language.values import number_of
from report.modeling import blocks as block_sizes
from report.modeling.blocks import Array
from report.modeling.design import level_codes, matrix
from report.modeling.model import Model
from report.modeling.predictors import INFINITE_SLOPE, LineWithEffects, Predictor
from report.modeling.sample import Sample
from report.modeling.underlying import Underlying, underlying
from report.records.results import Coefficient
from report.text.phrases import Phrase, Text

_NO_PARAMETERS = np.empty(0)
#: The columns of X that each predictor enters: under the place of each of its levels, or else under None.
_Users = dict[Variable, dict[int | None, list[int]]]


@dataclass(frozen=True)
class MarginalEffect:
    """The change from `reference` to `level` or, without them, the slope per unit of `variable`.

    `row` is None where a dropped term or a fixed effect hides part of the effect.
    `outcome` is one of the model's `outcomes`, if it has several.
    """

    variable: Variable
    level: Level | None = None
    reference: Level | None = None
    row: Coefficient | None = None
    outcome: Text = ""

    @property
    def name(self) -> str:
        return self.variable.name + (self.level.name if self.level else "")


def average_marginal_effects(model: Model) -> tuple[MarginalEffect, ...]:
    """Averaged over the sample with its weights; errors by the delta method, under the model's covariance."""
    model.require_predictor()
    if model not in _found:
        _found[model] = _averaged(model)
    return _found[model]


#: The summary, the interpretation and the table all ask for the same effects.
_found: WeakKeyDictionary[Model, tuple[MarginalEffect, ...]] = WeakKeyDictionary()


def _averaged(model: Model) -> tuple[MarginalEffect, ...]:
    sample, inputs = model.sample, underlying(model.sample)
    # What is only in the offset has no estimated effect.
    varied = sorted(inputs.variables.keys() & set[int]().union(*(inputs.reads[v] for v in sample.predictors)))
    levels = {place: _levels(sample, inputs, place) for place in varied}
    wanted = [
        (place, MarginalEffect(inputs.variables[place], level, levels[place][0] if level else None))
        for place in varied
        for level in levels[place][1:] or (None,)
    ]
    outcomes = model.outcomes or ("",)
    totals, weight = np.zeros((len(wanted), len(outcomes), 1 + len(model.coef))), 0.0
    absorbed = {name for variable in sample.selection.plan.absorbed_variables for name in variable.columns}
    hidden = np.array([effect.variable.name in absorbed for _, effect in wanted], dtype=bool)
    dropped = {column for column, term in enumerate(sample.terms) if term.name in model.fit.dropped}
    for rows in _rows(model, inputs, levels):
        weight += float(rows.weights.sum())
        for number, (total, moved) in enumerate(rows.changes()):
            totals[number] += total
            hidden[number] |= not dropped.isdisjoint(moved)
    effects: list[MarginalEffect] = []
    for outcome, averages in zip(outcomes, totals.swapaxes(0, 1) / weight, strict=True):
        found = model.inference.rows([effect.name for _, effect in wanted], averages[:, 0], averages[:, 1:])
        effects += (
            replace(effect, row=None if is_hidden else row, outcome=outcome)
            for (_, effect), row, is_hidden in zip(wanted, found, hidden, strict=True)
        )
    return tuple(effects)


def _levels(sample: Sample, inputs: Underlying, place: int) -> tuple[Level, ...]:
    """A factor's, or those of a number that is only 0 or 1. A variable that has a slope has none."""
    for predictor in sample.predictors:
        if predictor.is_factor and place in inputs.reads[predictor]:
            return sample.levels[predictor]
    variable = inputs.variables[place]
    values = sample.select(_as_number(variable.expr, variable).alias(f"{HIDDEN}value"))
    if values.select(pl.all().is_in([0.0, 1.0]).all()).collect().item():
        return variable.levels([False, True] if variable.type == "logical" else [0.0, 1.0])
    return ()


def _as_number(expr: pl.Expr, variable: Variable | None) -> pl.Expr:
    return number_of(expr, variable.type if variable else "number").cast(pl.Float64)


def _rows(model: Model, inputs: Underlying, levels: dict[int, tuple[Level, ...]]) -> Iterator["_Rows"]:
    sample, exprs = model.sample, []
    for place, expr in enumerate(inputs.columns):
        variable = inputs.variables.get(place)
        is_coded = variable and levels.get(place) and not isinstance(levels[place][0].value, int | float)
        exprs.append(level_codes(expr, levels[place]) * 1.0 if is_coded else _as_number(expr, variable))
    exprs.append(sample.weights.expr.cast(pl.Float64) if sample.weights else pl.lit(1.0))
    frame = sample.select(*(expr.alias(f"{HIDDEN}{place}") for place, expr in enumerate(exprs)))
    if sample.selection.plan.optional:
        frame = frame.drop_nulls()
    users, start = _users(sample), 0
    # Through a link, a row's effects change its slope.
    absorbed = model.fit.absorbed if model.line and model.line.link else None
    for batch in frame.collect_batches(chunk_size=block_sizes.block_rows(len(sample.terms) + len(exprs))):
        if batch.height:
            *columns, weights = (column.to_numpy() for column in batch)
            predictor, rows = model.require_predictor(), slice(start, start := start + batch.height)
            if absorbed and model.line:
                predictor = LineWithEffects(model.line, absorbed.at(rows))
            yield _Rows(model, predictor, inputs, levels, users, columns, weights)


def _users(sample: Sample) -> _Users:
    users: _Users = {predictor: {} for predictor in sample.prediction_inputs}
    places = {(v, level): place for v, levels in sample.levels.items() for place, level in enumerate(levels)}
    for column, term in enumerate(sample.design_terms):
        for part in term.parts:
            place = places[part.variable, part.level] if part.level else None
            users[part.variable].setdefault(place, []).append(column)
    return users


@dataclass(frozen=True)
class _Rows:
    """A run of the sample's rows. In `columns`, levels that are not numbers are held as their places."""

    model: Model
    predictor: Predictor
    inputs: Underlying
    levels: dict[int, tuple[Level, ...]]
    users: _Users
    columns: list[Array]
    weights: Array

    def changes(self) -> Iterator[tuple[Array, list[int]]]:
        """For each effect, the weighted total of [effect, its gradient], and the columns that it moves."""
        values = self._predictors(self.columns)
        total_slope = self.predictor.total_slopes(self.model.coef, self._matrix(values), self.weights)
        for place in self.levels:
            if self.levels[place]:
                yield from self._contrasts(place)
            else:
                change = self._derivative(place, values)
                yield total_slope(change), np.flatnonzero(change.any(axis=0)).tolist()

    def _contrasts(self, place: int) -> Iterator[tuple[Array, list[int]]]:
        """Each level against the first. Few of a factor's dummies change, so only those are made."""
        sample, (reference, *others) = self.model.sample, self.levels[place]
        terms = sample.design_terms
        readers = [each for each in self.users if place in self.inputs.reads.get(each, ())]
        low = self._at_level(place, reference)
        X = self._matrix(low)
        base = self._total_mean(X)
        for level in others:
            high = self._at_level(place, level)
            own = sorted(
                {column for each in readers for column in self._columns(each, low[each], high[each])}
            )
            before = X[:, own]
            X[:, own] = after = matrix([terms[at] for at in own], high, sample.levels, len(X))
            yield self._total_mean(X) - base, np.compress((after != before).any(axis=0), own).tolist()
            X[:, own] = before

    def _columns(self, predictor: Variable, *values: Array) -> list[int]:
        """Those of the predictor's columns that need not be zero at these values of it."""
        places = np.unique(np.hstack(values)).tolist() if predictor in self.model.sample.levels else [None]
        return [column for place in places for column in self.users[predictor].get(place, ())]

    def _predictors(self, columns: Sequence[Array]) -> dict[Variable, Array]:
        values = {}
        for predictor, function in self.inputs.functions.items():
            value = function.value(_NO_PARAMETERS, columns)
            levels = self.model.sample.levels.get(predictor)
            if levels and isinstance(levels[0].value, int | float):
                order = np.argsort(numbers := np.array([level.value for level in levels], dtype=float))
                value = order[np.searchsorted(numbers[order], value)].astype(float)
            values[predictor] = value
        return values

    def _matrix(self, values: dict[Variable, Array]) -> Array:
        return matrix(self.model.sample.design_terms, values, self.model.sample.levels, len(self.weights))

    def _with(self, place: int, column: Any) -> list[Array]:
        return [*self.columns[:place], column, *self.columns[place + 1 :]]

    def _at_level(self, place: int, level: Level) -> dict[Variable, Array]:
        number = level.value if isinstance(level.value, int | float) else self.levels[place].index(level)
        return self._predictors(self._with(place, np.float64(number)))

    def _derivative(self, place: int, values: dict[Variable, Array]) -> Array:
        """Of X, by the product rule over each term's parts."""
        sample, nudged = self.model.sample, self._with(place, self.columns[place] + 1j * COMPLEX_STEP)
        every = sample.design_terms
        change = np.zeros((len(self.weights), len(every)), order="F")
        for predictor, function in self.inputs.functions.items():
            if place in self.inputs.reads[predictor]:
                with np.errstate(all="ignore"):
                    slope = np.imag(function.function(_NO_PARAMETERS, nudged)) / COMPLEX_STEP
                if not (np.abs(slope) < INFINITE_SLOPE).all():
                    name = self.inputs.variables[place].name
                    raise NotApplicable(Phrase("estimators.declined.infinite_slope", name=name))
                own = [column for columns in self.users[predictor].values() for column in columns]
                terms = [every[at] for at in own]
                change[:, own] += matrix(terms, values | {predictor: slope}, sample.levels, len(change))
        return change

    def _total_mean(self, X: Array) -> Array:
        return self.predictor.total(self.model.coef, X, self.weights)

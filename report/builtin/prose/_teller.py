"""A change in a regressor, and the change in the outcome that goes with it, as a sentence."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

import report
from report.builtin._labels import percent
from report.builtin.prose._scales import Scale, Step, binary_variables, outcome_scale, phrase, step_of
from report.builtin.prose._sentences import figure
from report.builtin.prose._structure import Structure

_MOST_CONDITIONS = 4


class Teller:
    """What the sentences about one model share."""

    def __init__(self, model: report.Model) -> None:
        self.model, self.sample, self.structure = model, model.sample, Structure(model)
        self.binary = binary_variables(model.sample)
        scale = outcome_scale(model, is_binary=model.sample.outcome in self.binary)
        self.is_known = scale is not None and not model.sample.curve
        self.scale = scale or Scale("unit", model.sample.outcome.label)

    def combination(self, weights: Mapping[int, float]) -> report.Coefficient:
        gradient = np.zeros((1, len(self.model.coef)))
        gradient[0, list(weights)] = list(weights.values())
        return self.model.inference.rows([""], gradient @ self.model.coef, gradient)[0]

    def _interval(self, low: str, high: str, key: str = "interval") -> report.Phrase:
        return phrase(f"change.{key}", low=low, high=high, confidence=percent(self.model.confidence))

    def plain_interval(
        self, row: report.Coefficient, shown: Callable[[float | None], str] = figure
    ) -> report.Text:
        return "" if row.conf_low is None else self._interval(shown(row.conf_low), shown(row.conf_high))

    def change(
        self, step: Step, row: report.Coefficient, conditions: Sequence[report.Phrase], *, exact: bool = True
    ) -> report.Phrase:
        """A slope is told by its tangent where the step is itself a percentage, or lies on a curve."""
        scale, exact = self.scale, exact and not step.is_percent
        size = row.estimate * step.size
        interval: report.Text = ""
        if row.conf_low is not None and row.conf_high is not None:
            ends = [end * step.size for end in (row.conf_low, row.conf_high)]
            ends = ends if spans_zero(row) else sorted(ends, key=abs)
            low, high = (scale.figure(end, exact=exact, signed=False) for end in ends)
            interval = self._interval(low, high, "spanning" if spans_zero(row) else "interval")
        amount = scale.amount(scale.figure(size, exact=exact, signed=False))
        return phrase(
            "change.down" if size < 0 else "change.up",
            step=step.text,
            amount=amount if exact else phrase("amount.about", value=amount),
            outcome=scale.label,
            where=where(conditions),
            interval=interval,
        )

    def step(self, part: report.Part) -> Step:
        return step_of(part, self.sample, is_binary=part.variable in self.binary)

    def mean(self, variable: report.Variable) -> float:
        """Exactly zero for a centred variable."""
        extent = self.sample.extent(variable)
        return extent.mean if abs(extent.mean) > 1e-10 * (extent.max - extent.min) else 0.0

    def excludes_zero(self, variable: report.Variable) -> bool:
        return (
            not variable.is_factor
            and not self.sample.extent(variable).min <= 0 <= self.sample.extent(variable).max
        )

    @cached_property
    def margins(self) -> dict[tuple[str, report.Level | None], report.Coefficient | None]:
        """The average marginal effect of each number, and of each level of a factor."""
        try:
            effects = report.marginal_effects(self.model)
        except report.NotApplicable:
            return {}
        return {(e.variable.name, e.level if e.variable.is_factor else None): e.row for e in effects}


def spans_zero(row: report.Coefficient) -> bool:
    return row.conf_low is not None and row.conf_high is not None and row.conf_low <= 0 <= row.conf_high


def doubt(row: report.Coefficient) -> list[report.Phrase]:
    return [phrase("change.uncertain")] if spans_zero(row) else []


def all_of(conditions: Sequence[report.Phrase]) -> report.Phrase:
    """Chinese joins clauses with another word than it joins nouns with."""
    *earlier, last = conditions[:_MOST_CONDITIONS]
    if len(conditions) > _MOST_CONDITIONS:
        last = phrase("condition.rest")
    if not earlier:
        return last
    listed = reduce(lambda first, second: phrase("condition.comma", first=first, second=second), earlier)
    return phrase("condition.and", first=listed, second=last)


def where(conditions: Sequence[report.Phrase]) -> report.Text:
    return phrase("change.where", conditions=all_of(conditions)) if conditions else ""


def _at_level(variable: report.Variable, level: report.Level) -> report.Phrase:
    if isinstance(level.value, bool):
        return phrase("condition.holds" if level.value else "condition.fails", of=variable.label)
    return phrase("condition.level", of=variable.label, level=level.name)


def active(part: report.Part) -> report.Phrase:
    if part.level:
        return _at_level(part.variable, part.level)
    return phrase("condition.value", of=part.variable.label, value="1")


def baseline(part: report.Part) -> report.Phrase:
    """Where the part's column is zero."""
    variable, operations = part.variable, part.variable.lineage.operations
    if part.reference:
        return _at_level(variable, part.reference)
    if operations and operations[0].name in ("demean", "scale") and not operations[0].by:
        return phrase("condition.mean", of=replace(variable.lineage, operations=operations[1:]).full_label)
    return phrase("condition.value", of=part.label, value="0")

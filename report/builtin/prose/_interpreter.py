"""A change in a regressor, and the change in the outcome that goes with it, as a sentence."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

import report
from report.builtin.prose._scales import Increment, Scale, binary_variables, outcome_scale, phrase, step_of
from report.builtin.prose._structure import Structure
from report.kits.columns import Level, Variable
from report.kits.stats import Coefficient, Part, average_marginal_effects, outcome_lags
from report.kits.text import Text, figure, p_equals, percent, quantile_name

_MOST_CONDITIONS = 4


@dataclass(frozen=True)
class Reading:
    """`finding` can stand alone, and `details` follow it. `places` are those of the coefficients read."""

    label: Text
    places: Sequence[int]
    finding: Sequence[report.Phrase]
    details: Sequence[report.Phrase] = ()
    is_uncertain: bool = False


class Interpreter:
    """What the sentences about one equation of a model share.

    `is_known`: its coefficients are slopes of a known quantity, which `scale` describes. An estimator that
    declares nothing has none. `cites_p`: each interval comes with its p-value.
    """

    def __init__(self, model: report.Model, equation: str = "", *, cites_p: bool = False) -> None:
        self._cites_p = cites_p
        self.model, self.sample, self.structure = model, model.sample, Structure(model, equation)
        self.binary, self.meaning = binary_variables(model.sample), model.fit.meaning_of(equation)
        self.link = model.line.link if model.line else None
        self.outcome = (
            next((e.outcome for e in self.sample.equations if e.name == equation), None)
            or self.sample.outcome
        )
        is_binary = self.outcome in self.binary
        scale: Scale | None = None
        fit = model.fit
        self.is_declared = bool(fit.meaning or fit.assumes or fit.link or fit.is_least_squares)
        if self.meaning and self.meaning.of is not None:
            scale = Scale("percent" if self.meaning.ratio else "unit", self.meaning.of)
        elif (model.line and self.is_declared) or self.meaning:
            scale = outcome_scale(model.sample, self.outcome, self.link, is_binary=is_binary)
        if scale and (quantile := quantile_name(model, scale.label)):
            scale = replace(scale, label=quantile)
        self.is_effect = bool(self.meaning and self.meaning.is_effect)
        self.is_known = scale is not None and not self.is_effect
        self.scale = scale or Scale("unit", self.outcome.label)
        #: Whether a slope is that of the outcome itself.
        self.is_direct = not self.link and not (self.meaning and self.meaning.of is not None)

    def _interval(self, low: str, high: str, row: Coefficient, key: str = "interval") -> report.Phrase:
        values = {"low": low, "high": high, "confidence": percent(self.model.confidence)}
        if self._cites_p:
            return phrase(f"change.{key}_p", p=p_equals(row.p_value), **values)
        return phrase(f"change.{key}", **values)

    def plain_interval(self, row: Coefficient, shown: Callable[[float | None], str] = figure) -> Text:
        return "" if row.conf_low is None else self._interval(shown(row.conf_low), shown(row.conf_high), row)

    def change(
        self,
        step: Increment,
        row: Coefficient,
        conditions: Sequence[report.Phrase],
        *,
        exact: bool = True,
        key: str = "",
        is_average: bool = False,
    ) -> report.Phrase:
        """A slope is told by its tangent where the step is itself a percentage, or lies on a curve."""
        scale, exact = self.scale, exact and not step.is_percent
        size, is_signed = row.estimate * step.size, spans_zero(row)
        interval: Text = ""
        if row.conf_low is not None and row.conf_high is not None:
            ends = [end * step.size for end in (row.conf_low, row.conf_high)]
            ends = ends if is_signed else sorted(ends, key=abs)
            low, high = (scale.figure(end, exact=exact, signed=is_signed) for end in ends)
            interval = self._interval(low, high, row, "spanning" if is_signed else "interval")
        amount = scale.amount(scale.figure(size, exact=exact, signed=False))
        key = key or (f"compare.{step.comparison}" if step.comparison else "change")
        return phrase(
            f"{key}.down" if size < 0 else f"{key}.up",
            step=step.text,
            amount=amount if exact else phrase("amount.about", value=amount),
            outcome=scale.label,
            where=phrase("change.on_average") if is_average else where(conditions),
            interval=interval,
            **step.groups,
        )

    def step(self, part: Part, *, is_timed: bool = True) -> Increment:
        return step_of(part, self.sample, is_binary=part.variable in self.binary, is_timed=is_timed)

    def is_dummy(self, part: Part) -> bool:
        return bool(part.level) or part.variable in self.binary

    def column_beneath(self, place: int) -> Variable | None:
        """The one column of numbers that a term such as log(x) or poly(x, 3) is made from."""
        term = self.model.terms[place]
        if term.equation or len(term.parts) != 1 or term.parts[0].level:
            return None
        inputs = term.parts[0].variable.inputs
        return (
            self.sample.data.column(inputs[0])
            if len(inputs) == 1 and self.sample.data.find(inputs[0])
            else None
        )

    def is_instrumented(self, place: int) -> bool:
        """A lag of the outcome is not counted: its coefficient is persistence, and no effect."""
        term, lagged = self.model.terms[place], outcome_lags(self.sample)
        return term.endogenous and not any(part.variable in lagged for part in term.parts)

    def is_interacted(self, variable: Variable) -> bool:
        return variable in self._interacted

    @cached_property
    def _interacted(self) -> set[Variable]:
        products = (term.distinct for term in self.structure.terms.values())
        return {part.variable for parts in products if len(parts) > 1 for part in parts}

    def is_difference(self, place: int) -> bool:
        """Whether it is the product of dummies for a group and a period, each a term too or absorbed."""
        structure, sample = self.structure, self.sample
        parts = structure.terms[place].parts if place in structure.terms else ()
        return (
            self.is_known
            and len(parts) == 2
            and all(
                (part.reference and len(sample.levels[part.variable]) == 2) or part.variable in self.binary
                for part in parts
            )
            and all(sample.effects or structure.place_of(part) is not None for part in parts)
            and not structure.is_within_higher(parts)
        )

    def excludes_zero(self, variable: Variable) -> bool:
        return (
            not variable.is_factor
            and not self.sample.extent(variable).min <= 0 <= self.sample.extent(variable).max
        )

    @cached_property
    def margins(self) -> dict[tuple[str, Level | None], Coefficient | None]:
        """The average marginal effect of each number, and of each level of a factor."""
        # An effect that several equations share would be read as that of one coefficient.
        if len(self.model.outcomes) > 1 or len({term.equation for term in self.model.terms} - {""}) > 1:
            return {}
        if self.model.line and not self.is_declared:
            return {}
        try:
            effects = average_marginal_effects(self.model)
        except report.NotApplicable:
            return {}
        return {(e.variable.name, e.level if e.variable.is_factor else None): e.row for e in effects}


def combination(model: report.Model, weights: Mapping[int, float]) -> Coefficient:
    gradient = np.zeros((1, len(model.coef)))
    gradient[0, list(weights)] = list(weights.values())
    return model.inference.rows([""], gradient @ model.coef, gradient)[0]


def joint_p_value(model: report.Model, combinations: Sequence[Mapping[int, float]]) -> float | None:
    """Of the null that every one is zero. None if the model's errors cannot test so many."""
    try:
        if all(len(each) == 1 for each in combinations):
            return model.test_zero([place for each in combinations for place in each]).p_value
        gradients = np.zeros((len(combinations), len(model.coef)))
        for gradient, weights in zip(gradients, combinations, strict=True):
            gradient[list(weights)] = list(weights.values())
        return model.inference.joint(gradients, gradients @ model.coef).p_value
    except report.NotApplicable:
        return None


def in_equation(label: Text, equation: str, model: report.Model) -> Text:
    if not equation:
        return label
    outcomes = (each.outcome for each in model.sample.equations if each.name == equation)
    name = model.fit.labels.get(equation) or next((each.label for each in outcomes if each), equation)
    return report.Phrase("model.group", label=name, group=label)


def spans_zero(row: Coefficient) -> bool:
    return row.conf_low is not None and row.conf_high is not None and row.conf_low <= 0 <= row.conf_high


def doubt(row: Coefficient) -> list[report.Phrase]:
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


def where(conditions: Sequence[report.Phrase]) -> Text:
    return phrase("change.where", conditions=all_of(conditions)) if conditions else ""


def _at_level(variable: Variable, level: Level) -> report.Phrase:
    if isinstance(level.value, bool):
        return phrase("condition.holds" if level.value else "condition.fails", of=variable.label)
    return phrase("condition.level", of=variable.label, level=level.name)


def active(part: Part) -> report.Phrase:
    if part.level:
        return _at_level(part.variable, part.level)
    return phrase("condition.value", of=part.variable.label, value="1")


def baseline(part: Part) -> report.Phrase:
    """Where the part's column is zero."""
    variable, operations = part.variable, part.variable.lineage.operations
    if part.reference:
        return _at_level(variable, part.reference)
    if operations and operations[0].name in ("demean", "scale") and not operations[0].by:
        return phrase("condition.mean", of=replace(variable.lineage, operations=operations[1:]).full_label)
    return phrase("condition.value", of=part.label, value="1970-01-01" if variable.type == "date" else "0")

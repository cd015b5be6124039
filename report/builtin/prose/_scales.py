"""The terms in which a change is told: units, percent, percentage points or standard deviations.

They follow from a variable's lineage and a model's link, never from a name.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import Literal

import report
from report.kits.columns import LARGEST_LOG, Variable
from report.kits.stats import Part, periods_back
from report.kits.text import Text, figure, percent

_PERCENT_UNITS = ("%", "％", "percent", "per cent", "百分比")
_LOG_BASES = {"log": 1.0, "log10": math.log(10)}
#: One unit is no useful step for a variable whose range lies outside these.
_NARROW, _WIDE = 2, 10_000
#: A larger fall would round to 100%, which says that nothing is left.
_LARGEST_FALL = 0.999


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"interpretation.{key}", **values)


_YEAR = 365.2425


@dataclass(frozen=True)
class Scale:
    """`factor` turns a change in the variable into one in natural logs (percent), or into points."""

    kind: Literal["unit", "percent", "points", "deviations"]
    label: Text
    unit: Text = ""
    factor: float = 1.0

    def figure(self, change: float, *, exact: bool = True, signed: bool = True) -> str:
        """A change in the variable, on this scale. An exact percentage is exp(change) − 1."""
        size = change * self.factor
        if self.kind != "percent":
            return figure(size if signed else abs(size))
        if exact and size > LARGEST_LOG:
            return report.format_number(report.Number(size, "percent", digits=3, is_log=True))
        share = math.expm1(size) if exact else size
        if exact and share < -_LARGEST_FALL:
            return f"< {percent(-_LARGEST_FALL)}" if signed else f"> {percent(_LARGEST_FALL)}"
        return percent(share if signed else abs(share))

    def amount(self, value: str) -> Text:
        """A figure with its unit."""
        if self.kind in ("points", "deviations"):
            return phrase(f"amount.{self.kind}", value=value)
        return phrase("amount.unit", value=value, unit=self.unit) if self.unit else value


@dataclass(frozen=True)
class Increment:
    """A change in a regressor: in words, and as the change in its column.

    Between two groups it is a `comparison`, whose sentences have that key and the fields in `groups`.
    """

    text: Text
    size: float = 1.0
    is_percent: bool = False
    comparison: str = ""
    groups: Mapping[str, Text] = field(default_factory=dict)


def scale_of(variable: Variable, *, is_timed: bool = True) -> Scale:
    lineage = variable.lineage
    # A difference in a demeaned variable is the same difference in the original.
    unlagged = (each for each in lineage.operations if each.name != "lag")
    operations = list(dropwhile(lambda each: each.name == "demean", unlagged))
    lags = periods_back(variable) if is_timed else 0
    names = [each.name for each in operations]

    def label(peeled: int) -> Text:
        inner = replace(lineage, operations=tuple(operations[peeled:])).full_label
        if not peeled and variable.unlagged_label:
            inner = variable.unlagged_label
        return (
            phrase(f"step.{'earlier' if lags > 0 else 'later'}", of=inner, count=abs(lags)) if lags else inner
        )

    if names[:1] == ["scale"]:
        return Scale("deviations", label(1))
    if names and names[0] in _LOG_BASES:
        return Scale("percent", label(1), factor=_LOG_BASES[names[0]])
    is_change = names[:1] == ["diff"] and operations[0].amount == 1
    if is_change and names[1:2] == ["log"]:
        return Scale("points", phrase("outcome.growth", of=label(2)), factor=100)
    whole = variable.label if isinstance(variable.label, str) else label(0)
    if is_change and not (isinstance(variable.label, str) or variable.unlagged_label):
        whole = phrase("outcome.change", of=label(1))
    if variable.unit.casefold() in _PERCENT_UNITS:
        return Scale("points", whole)
    return Scale("unit", whole, phrase("amount.days") if variable.type == "date" else variable.unit)


def event_of(sample: report.Sample, outcome: Variable) -> Text:
    """What a two-valued outcome's 1 stands for."""
    if outcome.type == "logical":
        return outcome.label
    level = levels[1].name if (levels := sample.levels.get(outcome)) else "1"
    return phrase("outcome.event", of=outcome.label, level=level)


def outcome_scale(
    sample: report.Sample, outcome: Variable, link: report.Link | None, *, is_binary: bool
) -> Scale | None:
    """None for a link that we do not know."""
    event = event_of(sample, outcome) if is_binary else outcome.label
    if link:
        return {
            "logit": Scale("percent", phrase("outcome.odds", of=event)),
            "probit": Scale("unit", phrase("outcome.index", of=event)),
            "log": Scale("percent", phrase("outcome.expected", of=outcome.label)),
        }.get(link.name)
    if is_binary:
        return Scale("points", phrase("outcome.probability", of=event), factor=100)
    return scale_of(outcome)


def step_of(part: Part, sample: report.Sample, *, is_binary: bool, is_timed: bool = True) -> Increment:
    of = {"of": part.variable.label}
    if part.level and part.reference:
        if part.level.value is True:
            return Increment(phrase("step.condition", **of), comparison="condition", groups=of)
        levels = {"level": part.level.name, "reference": part.reference.name}
        return Increment(phrase("step.level", **of, **levels), comparison="level", groups=levels)
    if is_binary:
        return Increment(phrase("step.binary", **of), comparison="binary", groups=of)
    scale = scale_of(part.variable, is_timed=is_timed)
    if scale.kind == "percent":
        return Increment(phrase("step.percent", of=scale.label), 0.01 / scale.factor, is_percent=True)
    if scale.kind == "deviations":
        return Increment(phrase("step.deviations", of=scale.label))
    extent = sample.extent(part.variable)
    if part.variable.type == "date":
        # A date enters as days, whatever the data's frequency: "one unit" would be read as one period.
        is_long = extent.max - extent.min > 2 * _YEAR
        return Increment(phrase(f"step.{'year' if is_long else 'day'}", **of), _YEAR if is_long else 1)
    width = (extent.max - extent.min) * scale.factor
    dtype = sample.data.schema.get(part.variable.name)
    is_whole = dtype is not None and dtype.is_integer()
    if width < _WIDE and not is_whole:  # A share may have a few wild values, far above the rest.
        width = min(width, 2 * (extent.mean - extent.min) * scale.factor)
    is_usual = width < _WIDE and (is_whole or width > _NARROW or width <= 0)
    size = 1 if is_usual else 10.0 ** math.floor(math.log10(width / 4))
    label = phrase("step.with_unit", of=scale.label, unit=scale.unit) if scale.unit else scale.label
    shown = report.format_number(report.Number(size, "count" if size >= 1 else "exact"))
    # A unit such as "1972 dollars" cannot follow a number.
    if scale.kind == "unit" and scale.unit and not str(scale.unit)[0].isdigit():
        text = phrase("step.measured", of=scale.label, unit=scale.unit, size=shown, count=size)
    else:
        text = phrase(f"step.{scale.kind}", of=label, size=shown, count=size)
    return Increment(text, size / scale.factor)


def binary_variables(sample: report.Sample) -> set[Variable]:
    """Those coded 0 and 1. Only a number that runs from exactly 0 to exactly 1 has its rows looked at."""
    variables: Sequence[Variable] = (sample.outcome, *sample.predictors)
    numbers = [each for each in variables if not each.is_factor and each.type == "number"]
    suspects = [each for each in numbers if (sample.extent(each).min, sample.extent(each).max) == (0, 1)]
    found = (
        {sample.outcome}
        if sample.outcome.is_factor and len(sample.levels.get(sample.outcome, ())) < 3
        else set()
    )
    if suspects:
        checks = [((v.expr == 0) | (v.expr == 1)).alias(f"#{place}") for place, v in enumerate(suspects)]
        verdicts = sample.select(*checks).min().collect().row(0)
        found.update(variable for variable, verdict in zip(suspects, verdicts, strict=True) if verdict)
    return found

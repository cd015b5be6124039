"""A model's effects period by period: those of `i(year, treat)`, or its terms `event::TIME`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import report
from report.modeling.design import Indicators, Part
from report.text.phrases import Text

_EVENT = re.compile(r"event::(-?\d+)")
_DAYS = 365.2425


@dataclass(frozen=True)
class EventPath:
    """The parameters at `places` are effects at `times`, measured from the `base` period.

    `start` is the first treated time, if that is known. A relative path counts its times from there.
    """

    label: Text
    axis: Text
    times: list[float]
    places: list[int]
    base: float | None
    start: float | None

    @property
    def is_relative(self) -> bool:
        return self.start == 0

    @property
    def before(self) -> list[int]:
        """The places of the effects before treatment."""
        start = self.start
        return [at for at, t in zip(self.places, self.times, strict=True) if start is not None and t < start]


def event_paths(model: report.Model) -> list[EventPath]:
    """Every set of effects over time that the model has. A date is given in years."""
    own = {
        place: float(found[1])
        for place, term in enumerate(model.terms)
        if not term.parts and (found := _EVENT.fullmatch(term.name))
    }
    if own:
        axis, base = report.Phrase("did.label.time"), None if -1 in own.values() else -1.0
        return [EventPath(model.label, axis, list(own.values()), list(own), base, 0)]
    families: dict[tuple[str, ...], list[int]] = {}
    for place, term in enumerate(model.terms):
        if key := _family(term):
            families.setdefault(key, []).append(place)
    return [_path(model, key, places) for key, places in families.items()]


def _family(term: report.Term) -> tuple[str, ...]:
    """What the terms of one path have in common. It is empty for a term that is in none."""
    if not term.parts or not isinstance(term.parts[0].variable, Indicators) or _time(term.parts[0]) is None:
        return ()
    return (term.equation, term.parts[0].variable.name, *(part.name for part in term.parts[1:]))


def _time(part: Part) -> float | None:
    value = part.level and part.level.value
    if isinstance(value, date):
        return 1 + (value.toordinal() - 1) / _DAYS
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def _path(model: report.Model, key: tuple[str, ...], places: Sequence[int]) -> EventPath:
    first, *others = model.terms[places[0]].parts
    times = [_time(model.terms[place].parts[0]) or 0.0 for place in places]
    every = (_time(Part(first.variable, level)) for level in model.sample.levels[first.variable])
    collinear = {_time(term.parts[0]) for term in model.dropped_terms if _family(term) == key}
    omitted = [time for time in every if time is not None and time not in times]
    # Of several references, the far ones stand for units that are never treated, as −1000 does in fixest.
    bases = [time for time in omitted if time not in collinear] or omitted
    base = min(bases, key=lambda time: (min(abs(time - each) for each in times), abs(time + 1)), default=None)
    start: float | None = None
    if min([*times, *omitted]) < 0 <= max(times):
        start = 0
    elif base is not None and min(times) < base and base not in collinear:
        start = min((time for time in times if time > base), default=None)
    label = others[0].label if others else first.variable.label
    return EventPath(label, first.variable.label, times, list(places), base, start)

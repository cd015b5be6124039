"""A model's effects period by period: those of `i(year, treat)`, or its terms `event::TIME`."""

import re
from collections.abc import Mapping, Sequence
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
    `is_study`: the terms are plainly an event study, and no other set of dummies over numbers.
    """

    label: Text
    axis: Text
    times: list[float]
    places: list[int]
    base: float | None
    start: float | None
    is_study: bool = False

    @property
    def is_relative(self) -> bool:
        return self.start == 0

    @property
    def before(self) -> list[int]:
        """The places of the effects before treatment."""
        start = self.start
        return [at for at, t in zip(self.places, self.times, strict=True) if start is not None and t < start]

    @property
    def after(self) -> list[int]:
        """The places of the effects from the start of treatment on."""
        before = self.before
        return [] if self.start is None else [at for at in self.places if at not in before]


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
    return _paths(model.sample, model.terms, model.dropped_terms)


def has_event_study(sample: report.Sample, fit: report.Fit) -> bool:
    """Whether a regression on this sample's terms has an event study with periods before its base."""
    kept = [term for term in sample.terms if term.name not in fit.dropped]
    dropped = [term for term in sample.terms if term.name in fit.dropped]
    return any(path.is_study and path.before for path in _paths(sample, kept, dropped))


def _paths(
    sample: report.Sample, terms: Sequence[report.Term], dropped: Sequence[report.Term]
) -> list[EventPath]:
    families: dict[tuple[str, ...], dict[int, report.Term]] = {}
    for place, term in enumerate(terms):
        if key := _family(term):
            families.setdefault(key, {})[place] = term
    return [
        _path(sample, own, [term for term in dropped if _family(term) == key])
        for key, own in families.items()
    ]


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


def _path(
    sample: report.Sample, terms: Mapping[int, report.Term], dropped: Sequence[report.Term]
) -> EventPath:
    first, *others = next(iter(terms.values())).parts
    times = [_time(term.parts[0]) or 0.0 for term in terms.values()]
    every = (_time(Part(first.variable, level)) for level in sample.levels[first.variable])
    collinear = {_time(term.parts[0]) for term in dropped}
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
    # Dummies for age or for a score have a reference too. A study has periods, and a group to compare with.
    periods = {sample.data.time, *(each.name for each in sample.effects)}
    is_by_period = bool(others) and bool(periods & set(first.variable.inputs))
    is_since = start == 0 and len(sample.effects) > 1 and base is not None and base < 0
    is_study = start is not None and start <= max(times) and (is_by_period or is_since)
    return EventPath(label, first.variable.label, times, list(terms), base, start, is_study)

"""The rows of a table or chart of coefficients: terms that mean the same are one row."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import report
from report.builtin._inverses import LARGEST_LOG
from report.builtin._labels import with_unit
from report.builtin._models import meaning

_MOST_DIGITS = 8
#: The powers of ten at which a number is written out in full.
_POSITIONAL = range(-4, 12)


@dataclass(frozen=True)
class TermRow:
    """`estimates` is keyed by the model's place. `names` are what a spec may call the row."""

    term: report.Term
    label: str
    names: frozenset[str]
    estimates: Mapping[int, report.Coefficient]
    is_function: bool = False


def term_rows(models: Sequence[report.Model], words: report.Words) -> list[TermRow]:
    rows: dict[Hashable, TermRow] = {}
    for place, model in enumerate(models):
        for key, term, estimate in zip(_keys(model), model.terms, model.coefficients, strict=True):
            row = rows.get(key)
            if row is None or _operations(term) < _operations(row.term):
                row = replace(row or TermRow(term, "", frozenset(), {}), term=term, label=_label(term, words))
            rows[key] = replace(
                row, names=row.names | _names(term), estimates={**row.estimates, place: estimate}
            )
    repeats = Counter(row.label for row in rows.values())
    return [_told_apart(row, words) if repeats[row.label] > 1 else row for row in rows.values()]


def estimate_rows(models: Sequence[report.Model]) -> list[TermRow]:
    """The functions of coefficients that the models' `estimates` name."""
    found: dict[str, dict[int, report.Coefficient]] = {}
    for place, model in enumerate(models):
        for estimate in model.estimates:
            found.setdefault(estimate.term, {})[place] = estimate
    return [
        TermRow(report.Term(name, name), name, frozenset([name]), each, is_function=True)
        for name, each in found.items()
    ]


def chosen_rows(
    rows: Sequence[TermRow],
    keep: Sequence[str] | None,
    drop: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
) -> list[TermRow]:
    """In the order of `keep`. A column's name stands for every term made from it.

    A term that `keep` names itself has that place, and stays although `drop` names its column.
    """
    named = {place: name for name in keep or () for place in _named(name, rows)}
    dropped = {place for name in drop or () for place in _with_column(name, rows) if place not in named}
    dropped.update(place for name in drop or () for place in _named(name, rows))
    kept = [
        place for name in keep or () for place in _with_column(name, rows) if named.get(place, name) == name
    ]
    places = range(len(rows)) if keep is None else kept
    labels = {}
    for name, label in (rename or {}).items():
        first, *others = _matches(name, rows)
        if others:
            raise report.ReportError(
                f"`{name}` stands for several terms, so it cannot be renamed",
                f"Rename each, such as `{rows[first].term.name}`, or give the column a label in the dataset.",
            )
        labels[first] = label
    return [
        replace(rows[place], label=labels.get(place, rows[place].label))
        for place in dict.fromkeys(places)
        if place not in dropped
    ]


@dataclass(frozen=True)
class Precision:
    """What an estimate, its error and its interval are all rounded to."""

    digits: int | None = None
    decimals: int | None = None

    def number(self, value: float | None, stars: int = 0) -> report.Number:
        return report.Number(value, digits=self.digits, decimals=self.decimals, stars=stars)

    def interval(self, low: float | None, high: float | None) -> report.Interval:
        return report.Interval(low, high, self.digits, self.decimals)


def precision(value: float, spread: float | None, least: int = 4, digits: int | None = None) -> Precision:
    """Unless `digits` is given: `least` digits of the larger, and enough to reach the spread's second."""
    size = max(abs(value), spread or 0)
    if digits or not 0 < size < math.inf:
        return Precision(digits or least)
    exponent = math.floor(math.log10(size))
    needed = exponent - math.floor(math.log10(spread)) + 2 if spread and spread > 0 else least
    digits = min(max(least, needed), _MOST_DIGITS)
    return Precision(decimals=max(digits - 1 - exponent, 0)) if exponent in _POSITIONAL else Precision(digits)


def inference_cells(
    estimate: report.Coefficient, digits: int | None = None, *, stars: bool = False
) -> list[report.Cell]:
    """The estimate, its error, its statistic, its p-value and its interval."""
    shown = precision(estimate.estimate, estimate.std_error, digits=digits)
    return [
        shown.number(estimate.estimate, report.stars(estimate.p_value) * stars),
        shown.number(estimate.std_error),
        report.Number(estimate.statistic, decimals=2),
        report.Number(estimate.p_value, "p_value"),
        shown.interval(estimate.conf_low, estimate.conf_high),
    ]


def stacked(
    value: float, error: float | None, least: int = 3, *, stars: int = 0
) -> tuple[report.Number, report.Number]:
    """A figure, and its error in parentheses to stand beneath it."""
    shown = precision(value, error, least)
    return shown.number(value, stars), replace(shown.number(error), parenthesized=True)


def estimate_cells(
    estimate: report.Coefficient, least: int = 4, digits: int | None = None
) -> tuple[report.Number, report.Number, report.Interval]:
    """The estimate, its error and its interval, rounded alike."""
    shown = precision(estimate.estimate, estimate.std_error, least, digits)
    interval = shown.interval(estimate.conf_low, estimate.conf_high)
    return shown.number(estimate.estimate), shown.number(estimate.std_error), interval


def ratio_cells(
    estimate: report.Coefficient, least: int = 4, digits: int | None = None
) -> tuple[report.Number, report.Number, report.Interval]:
    """The same for exp(coefficient), whose error is by the delta method."""
    log, spread = estimate.estimate, estimate.std_error
    log_error = None if spread is None else log + math.log(spread) if spread else -math.inf
    logs = (log, log_error, estimate.conf_low, estimate.conf_high)
    if any(each is not None and LARGEST_LOG < abs(each) < math.inf for each in logs):
        ratio, error = (report.Number(each, digits=digits or least, is_log=True) for each in logs[:2])
        return ratio, error, report.Interval(*logs[2:], digits or least, is_log=True)
    error_size, low, high = (None if each is None else math.exp(each) for each in logs[1:])
    ratios = replace(estimate, estimate=math.exp(log), std_error=error_size, conf_low=low, conf_high=high)
    return estimate_cells(ratios, least, digits)


def reference_note(rows: Sequence[TermRow], words: report.Words) -> list[str]:
    references = dict.fromkeys(
        words("tables.note.reference_of", level=part.reference.name, of=part.variable.label)
        for row in rows
        for part in row.term.parts
        if part.reference and part.variable.type != "logical"
    )
    return (
        [words("tables.note.references", levels=list(references), count=len(references))]
        if references
        else []
    )


def _keys(model: report.Model) -> Iterator[Hashable]:
    uses = Counter(part.variable.lineage.base for term in model.terms for part in term.parts)
    taken: set[Hashable] = set()
    for term in model.terms:
        key: Hashable = frozenset(
            (
                meaning(p.variable, model.sample, shift_matters=uses[p.variable.lineage.base] > 1),
                p.level and p.level.name,
                p.reference and p.reference.name,
            )
            for p in term.parts
        )
        key = term.name if not term.parts or key in taken else key
        taken.add(key)
        yield key


def _operations(term: report.Term) -> int:
    return sum(len(part.variable.lineage.operations) for part in term.parts)


def _label(term: report.Term, words: report.Words) -> str:
    is_plain = len(term.parts) == 1 and term.parts[0].level is None
    return with_unit(term.label, term.parts[0].variable.unit if is_plain else "", words)


def _told_apart(row: TermRow, words: report.Words) -> TermRow:
    references = [part.reference.name for part in row.term.parts if part.reference]
    aside = words("tables.against", level=references) if references else row.term.name
    return (
        row if aside == row.label else replace(row, label=words("tables.aside", text=row.label, aside=aside))
    )


def _names(term: report.Term) -> frozenset[str]:
    return frozenset([term.name, "intercept"] if term.name == report.INTERCEPT else [term.name])


def _spelled(text: str) -> str:
    return "".join(text.split()).replace("`", "")


def _named(name: str, rows: Sequence[TermRow]) -> list[int]:
    return [place for place, row in enumerate(rows) if _spelled(name) in map(_spelled, row.names)]


def _matches(name: str, rows: Sequence[TermRow]) -> list[int]:
    """The term of that name or, if there is none, the terms made from it."""

    def makers(row: TermRow) -> list[str]:
        variables = [part.variable for part in row.term.parts]
        return [
            ":".join(v.name for v in variables),
            *(name for v in variables for name in (v.name, *v.columns)),
        ]

    made = [place for place, row in enumerate(rows) if _spelled(name) in map(_spelled, makers(row))]
    if found := _named(name, rows) or made:
        return found
    known = [row.term.name for row in rows]
    raise report.ReportError(f"there is no term `{name}`", report.suggest(name, known, "terms"))


def _with_column(name: str, rows: Sequence[TermRow]) -> list[int]:
    """The matches and, if the name is a column's, every other term that uses the column."""
    uses = (
        place
        for place, row in enumerate(rows)
        for part in row.term.parts
        if _spelled(name) in map(_spelled, part.variable.columns)
    )
    return [*_matches(name, rows), *uses]

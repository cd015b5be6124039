"""The rows of a table or chart of coefficients: terms that mean the same are one row."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import report
from report.errors import suggest
from report.kits.stats import identity_of
from report.kits.text import with_unit
from report.modeling.design import INTERCEPT
from report.records.document import WhereFound
from report.records.results import Coefficient
from report.text.phrases import Markdown, escape_markdown


@dataclass(frozen=True)
class TermRow:
    """One term's estimates in several models.

    `estimates` is keyed by the model's place. `names` are what a spec may call the row.
    """

    term: report.Term
    label: str
    names: frozenset[str]
    estimates: Mapping[int, Coefficient]
    is_function: bool = False

    @property
    def identity(self) -> Hashable:
        """The same before and after the row is renamed."""
        return self.names, tuple(self.estimates), self.is_function


def term_rows(models: Sequence[report.Model], words: report.Words) -> list[TermRow]:
    """A row for each parameter. Terms that mean the same in several models share one."""
    rows: dict[Hashable, TermRow] = {}
    for place, model in enumerate(models):
        for key, term, estimate in zip(_keys(model), model.terms, model.coefficients, strict=True):
            if term.role == "internal":
                continue
            row = rows.get(key)
            if row is None or _operations(term) < _operations(row.term):
                row = replace(row or TermRow(term, "", frozenset(), {}), term=term, label=_label(term, words))
            rows[key] = replace(
                row, names=row.names | _names(term), estimates={**row.estimates, place: estimate}
            )
    repeats = Counter((row.term.equation, row.label) for row in rows.values())
    found = [_told_apart(r, words) if repeats[r.term.equation, r.label] > 1 else r for r in rows.values()]
    equations = {name: place for place, name in enumerate(dict.fromkeys(row.term.equation for row in found))}
    return sorted(found, key=lambda row: (row.term.role == "auxiliary", equations[row.term.equation]))


def equation_label(equation: str, models: Sequence[report.Model], words: report.Words) -> str:
    """What an estimator calls one of its equations, or else the label of the column of that name."""
    for model in (model for model in models if any(term.equation == equation for term in model.terms)):
        if equation in model.fit.labels:
            return words.text(model.fit.labels[equation])
        for each in model.sample.equations:
            if each.outcome and each.outcome.name == equation:
                return words.text(each.outcome.label)
    return equation


def equation_heading(equation: str, models: Sequence[report.Model], words: report.Words) -> Markdown:
    """The cell that heads an equation's rows in a table."""
    return Markdown(f"*{escape_markdown(equation_label(equation, models, words))}*")


def sections_of(rows: Sequence[TermRow]) -> list[tuple[str, list[TermRow]]]:
    """Runs of rows that share an equation, each with that equation's name. Auxiliary parameters have none."""
    runs = groupby(rows, lambda row: (row.term.role, row.term.equation))
    return [(equation if role == "coefficient" else "", list(run)) for (role, equation), run in runs]


def estimate_rows(models: Sequence[report.Model]) -> list[TermRow]:
    """The functions of coefficients that the models' `estimates` name."""
    found: dict[str, dict[int, Coefficient]] = {}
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
    """The rows that the options `keep`, `drop` and `rename` leave.

    In the order of `keep`. A column's name stands for every term made from it.

    A term that `keep` names itself has that place, and stays although `drop` names its column.
    """
    named = {place: name for name in keep or () for place in _named(name, rows)}
    dropped = {place for name in drop or () for place in _with_column(name, rows) if place not in named}
    dropped.update(place for name in drop or () for place in _named(name, rows))
    kept = [
        place for name in keep or () for place in _with_column(name, rows) if named.get(place, name) == name
    ]
    places = range(len(rows)) if keep is None else kept
    labels: dict[int, str] = {}
    for name, label in (rename or {}).items():
        if not (found := matching_rows(name, rows)):
            continue
        first, *others = found
        if any(rows[place].term.name != rows[first].term.name for place in others):
            raise report.ReportError(
                f"`{name}` stands for several terms, so it cannot be renamed",
                f"Rename each, such as `{rows[first].term.name}`, or give the column a label in the dataset.",
            )
        labels |= dict.fromkeys(found, label)
    return [
        replace(rows[place], label=labels.get(place, rows[place].label))
        for place in dict.fromkeys(places)
        if place not in dropped
    ]


def merged_rows(rows: Sequence[TermRow], labels: Collection[str]) -> list[TermRow]:
    """Rows of one equation that have one of these labels become one, unless a model has both."""
    merged: list[TermRow] = []
    for row in rows:
        for place, other in enumerate(merged if row.label in labels else ()):
            is_alike = (other.label, other.term.equation) == (row.label, row.term.equation)
            if is_alike and not other.estimates.keys() & row.estimates.keys():
                both = {**other.estimates, **row.estimates}
                merged[place] = replace(other, names=other.names | row.names, estimates=both)
                break
        else:
            merged.append(row)
    return merged


def reference_note(rows: Sequence[TermRow], words: report.Words) -> list[str]:
    """The note that names each factor's reference level."""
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
                identity_of(p.variable, model.sample, shift_matters=uses[p.variable.lineage.base] > 1),
                p.level and p.level.name,
                p.reference and p.reference.name,
            )
            for p in term.parts
        )
        key = term.key if not term.parts or (term.equation, key) in taken else (term.equation, key)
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
    return frozenset([term.name, term.key, *(["intercept"] if term.name == INTERCEPT else [])])


def _spelled(text: str) -> str:
    return "".join(text.split()).replace("`", "")


def _named(name: str, rows: Sequence[TermRow]) -> list[int]:
    return [place for place, row in enumerate(rows) if _spelled(name) in map(_spelled, row.names)]


def matching_rows(name: str, rows: Sequence[TermRow]) -> list[int]:
    """The term of that name or, if there is none, the terms made from it."""

    def makers(row: TermRow) -> list[str]:
        variables = [part.variable for part in row.term.parts]
        return [
            ":".join(v.name for v in variables),
            *(name for v in variables for name in (v.name, *v.columns)),
        ]

    made = [place for place, row in enumerate(rows) if _spelled(name) in map(_spelled, makers(row))]
    if (found := _named(name, rows) or made) or isinstance(name, WhereFound):
        return found
    known = [row.term.name for row in rows]
    raise report.ReportError(f"there is no term `{name}`", suggest(name, known, "terms"))


def _with_column(name: str, rows: Sequence[TermRow]) -> list[int]:
    """The matches and, if the name is a column's, every other term that uses the column."""
    uses = (
        place
        for place, row in enumerate(rows)
        for part in row.term.parts
        if _spelled(name) in map(_spelled, part.variable.columns)
    )
    return [*matching_rows(name, rows), *uses]

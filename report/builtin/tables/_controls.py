"""The rows of `compare` that say Yes or No: controls, fixed effects, and the user's own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import report
from report.kits.stats import named_effects
from report.kits.tables import Row, TermRow, chosen_rows
from report.kits.text import LiveValues, Text

Controls: TypeAlias = bool | list[str] | dict[str, list[str] | str] | str


def control_sets(
    asked: Controls,
    every: Sequence[TermRow],
    shown: Sequence[TermRow],
    models: Sequence[report.Model],
    words: report.Words,
    *,
    is_kept: bool,
) -> dict[str, list[TermRow]]:
    """The terms that each row of controls stands for. A term that `keep` shows is never one of them."""
    if not asked:
        return {}
    label, seen = words("tables.compare.controls"), {row.identity for row in shown}
    slopes = [row for row in every if row.term.parts and not (is_kept and row.identity in seen)]
    if asked is True:
        focus = {key for model in models for key in model.focus}
        is_focused = any(row.names & focus for row in slopes)
        found = [
            r for r in slopes if is_kept or r.identity not in seen or (is_focused and not r.names & focus)
        ]
        return {label: found} if found else {}
    sets = {}
    for title, names in (asked if isinstance(asked, dict) else {label: asked}).items():
        named = {row.identity for row in chosen_rows(every, [names] if isinstance(names, str) else names)}
        # The focus may interact with a control, and is still what the table is about.
        focus = {key for model in models if not model.has_default_focus for key in model.focus}
        sets[title] = [
            row
            for row in slopes
            if row.identity in named and (len(row.term.parts) == 1 or not row.names & focus)
        ]
    return {title: found for title, found in sets.items() if found}


def control_rows(sets: Mapping[str, Sequence[TermRow]], count: int, words: report.Words) -> Iterator[Row]:
    """A model has Some if another has all of its controls and more."""
    for title, rows in sets.items():
        held = [
            {tuple(part.variable.name for part in row.term.parts) for row in rows if place in row.estimates}
            for place in range(count)
        ]
        keys = ("no" if not own else "some" if any(own < other for other in held) else "yes" for own in held)
        yield Row([title, *(words(f"tables.{key}") for key in keys)])


def own_rows(
    rows: Mapping[str, list[str | None] | str], count: int, live: LiveValues, words: report.Words
) -> Iterator[Row]:
    answers = {"true": words("tables.yes"), "false": words("tables.no")}
    for label, given in rows.items():
        cells = [given] * count if isinstance(given, str) else given
        if len(cells) != count:
            raise report.ReportError(
                f"the row “{label}” has {len(cells)} cells, and the table has {count} models",
                'Give one value for all of them, or one for each. Write "" for an empty cell.',
            )
        yield Row([label, *(cell and answers.get(cell.lower(), live.in_text(cell)) for cell in cells)])


def hidden_factors(every: Sequence[TermRow], shown: Sequence[TermRow]) -> dict[str, Text]:
    """The labels of the factors none of whose dummies is shown, by name."""
    seen = {part.variable.lineage.base for row in shown for part in row.term.parts}
    dummies = (row.term.parts[0] for row in every if len(row.term.parts) == 1)
    factors = {part.variable.lineage.base: part.variable.label for part in dummies if part.level}
    return {name: label for name, label in factors.items() if name not in seen}


def effect_rows(
    models: Sequence[report.Model], factors: dict[str, Text], words: report.Words
) -> Iterator[Row]:
    labels = {each.name: each.label for model in models for each in named_effects(model.sample)}
    for name, label in (labels | factors).items():
        cells = (words("tables.yes" if _controls_for(model, name) else "tables.no") for model in models)
        key = "effect" if name in labels else "controlled"
        yield Row([words(f"tables.compare.{key}", label=label), *cells])
    absorbed = [{slope.name: slope for slope in model.sample.slopes} for model in models]
    for name, slope in {name: slope for own in absorbed for name, slope in own.items()}.items():
        heading = words("terms.slopes_heading", of=slope.groups.label, on=slope.variable.label)
        yield Row([heading, *(words("tables.yes" if name in own else "tables.no") for own in absorbed)])


def _controls_for(model: report.Model, name: str) -> bool:
    """Whether it has these effects, absorbed or as dummies."""
    dummies = (t.parts[0].variable for t in model.terms if len(t.parts) == 1 and t.parts[0].level)
    return any(each.name == name for each in model.sample.effects) or any(
        name in (variable.name, variable.lineage.base) for variable in dummies
    )

"""The columns of `compare`: which models stand in them, in which panels, and under what headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from string import ascii_uppercase

import report
from report.kits.tables import Caveat, Row, reader_heading
from report.kits.text import Markdown, escape_markdown, labelled, suggest

_LETTERED = re.compile(r"(?i)panel\b|面板|[A-Z][.:：．、]")


@dataclass(frozen=True)
class ModelPanel:
    """`names` are what the notes call its columns. A table without panels has one, with no title."""

    title: str
    models: Sequence[report.Model]
    names: Sequence[str]


def panels_of(
    models: Sequence[report.Model], asked: Mapping[str, list[str] | str] | None, words: report.Words
) -> list[ModelPanel]:
    if not asked:
        return [ModelPanel("", models, numbers(len(models)))]
    if len(asked) > len(ascii_uppercase):
        raise report.ReportError("a table has at most 26 panels", "Split it into several tables.")
    panels = []
    for letter, (title, names) in zip(ascii_uppercase, asked.items(), strict=False):
        own = [models[place] for place in _places(names, models)]
        heading = (
            title if _LETTERED.match(title) else words("tables.compare.panel", letter=letter, title=title)
        )
        panels.append(ModelPanel(heading, own, [f"{letter}{number}" for number in numbers(len(own))]))
    return panels


@dataclass(frozen=True)
class Head:
    """`openings` are the rows that start each panel."""

    header: list[str]
    spanners: list[tuple[str, int]]
    openings: list[list[Row]]
    notes: list[str]


def head_of(
    panels: Sequence[ModelPanel], groups: Mapping[str, int | list[str] | str] | None, words: report.Words
) -> Head:
    """What the panels agree on heads the table, and the rest opens each panel."""
    models = [model for panel in panels for model in panel.models]
    count = max(len(panel.models) for panel in panels)
    # Only a heading over every column has room for a unit.
    is_one = len(set(outcomes(models, words, with_units=True))) == 1
    explained = [outcomes(panel.models, words, with_units=is_one) for panel in panels]
    labels = [headings(panel.models, words) for panel in panels]
    above, beneath = shared(explained), shared(labels)
    notes = [] if is_one else unit_notes(models, words)
    openings = []
    for panel, own, named in zip(panels, explained, labels, strict=True):
        rows = [Row([Markdown(f"**{escape_markdown(panel.title)}**")], spans=True)] if panel.title else []
        rows += [] if beneath or not any(named) else [Row(["", *named], attached=True)]
        rows += [] if above else [Row([words("tables.compare.outcome"), *own], attached=True)]
        openings.append(rows)
    header = [
        " ".join(filter(None, pair)) for pair in zip(numbers(count), beneath or [""] * count, strict=True)
    ]
    if groups and above and any(above):
        if is_one:
            notes.append(Caveat(words("tables.note.outcome", outcome=above[0])))
        else:
            openings[0].insert(0, Row([words("tables.compare.outcome"), *above]))
    titles = group_titles(groups, panels) if groups else above or []
    return Head(["", *header], [("", 1), *runs(titles)], openings, notes)


def numbers(count: int) -> list[str]:
    return [f"({place})" for place in range(1, count + 1)]


def shared(texts: Sequence[Sequence[str]]) -> list[str] | None:
    """The text of each column, if the panels agree on it."""
    longest = max(texts, key=len)
    return list(longest) if all(list(each) == list(longest[: len(each)]) for each in texts) else None


def headings(models: Sequence[report.Model], words: report.Words) -> list[str]:
    return [reader_heading(model, models, words) for model in models]


def outcomes(models: Sequence[report.Model], words: report.Words, *, with_units: bool) -> list[str]:
    """A system has none here, as its outcomes head their own rows."""
    return [
        ""
        if model.estimator.accepts.outcome == "several"
        else labelled(model.sample.outcome, words)
        if with_units
        else words.text(model.sample.outcome.label)
        for model in models
    ]


def unit_notes(models: Sequence[report.Model], words: report.Words) -> list[str]:
    by_unit: dict[str, dict[str, None]] = {}
    for model in models:
        if model.sample.outcome.unit and model.estimator.accepts.outcome != "several":
            by_unit.setdefault(model.sample.outcome.unit, {})[words.text(model.sample.outcome.label)] = None
    return [words("tables.note.unit", of=list(labels), unit=unit) for unit, labels in by_unit.items()]


def runs(texts: Sequence[str]) -> list[tuple[str, int]]:
    return [(text, len(list(run))) for text, run in groupby(texts)]


def group_titles(groups: Mapping[str, int | list[str] | str], panels: Sequence[ModelPanel]) -> list[str]:
    """The title over each column. A group names its models, or counts the columns after the last group."""
    titles = [""] * max(len(panel.models) for panel in panels)
    models = [model for panel in panels for model in panel.models]
    columns = [place for panel in panels for place in range(len(panel.models))]
    start = 0
    for title, given in groups.items():
        if isinstance(given, int):
            places = list(range(start, start + min(given, len(titles) + 1)))
        else:
            places = sorted({columns[place] for place in _places(given, models)})
        if not places or places[-1] >= len(titles):
            raise report.ReportError(
                f"the group “{title}” does not fit the table's {len(titles)} columns",
                "Give each group a list of its models, or its number of columns.",
            )
        if places[-1] - places[0] >= len(places) or any(titles[place] for place in places):
            raise report.ReportError(
                f"the columns of the group “{title}” must stand together, and be in no other group",
                "List `models` in the order of the groups.",
            )
        start = places[-1] + 1
        titles[places[0] : start] = [title] * len(places)
    return titles


def _places(names: list[str] | str, models: Sequence[report.Model]) -> list[int]:
    if not names:
        raise report.ReportError("a panel or a group has no models", "Name its models, or remove it.")
    places = []
    for name in [names] if isinstance(names, str) else names:
        found = [at for at, m in enumerate(models) if name in (m.name, m.family, m.specification)]
        if not found:
            raise report.ReportError(
                f"the table has no model `{name}`", suggest(name, [m.name for m in models], "models")
            )
        places += found
    return places

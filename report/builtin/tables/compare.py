from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

import report
from report.builtin.tables import _columns as columns
from report.builtin.tables._compare_notes import method_notes, own_notes, sample_notes
from report.builtin.tables._controls import (
    Controls,
    control_rows,
    control_sets,
    effect_rows,
    hidden_factors,
    own_rows,
)
from report.builtin.tables._differences import difference_rows
from report.builtin.tables._stacked import Below, EstimateStyle, error_notes, stacked_rows
from report.builtin.tables._statistics import (
    FLAG,
    cautions,
    chosen_statistics,
    statistic_cell,
    statistic_label,
    statistics_of,
)
from report.builtin.tables._test_rows import rows_of_tests
from report.kits.stats import INTERCEPT
from report.kits.tables import (
    Row,
    Stars,
    TermRow,
    chosen_rows,
    equation_heading,
    estimate_rows,
    merged_rows,
    reference_note,
    sections_of,
    stars_note,
    term_rows,
)
from report.kits.text import LiveValues


@dataclass(frozen=True)
class _Terms:
    """The rows of estimates of all the table's models. `hidden` counts those that no row accounts for."""

    every: list[TermRow]
    shown: list[TermRow]
    functions: list[TermRow]
    answers: list[Row]
    hidden: int


@report.output(no_defaults=["groups", "panels"])
def compare(
    words: report.Words,
    live: LiveValues,
    is_manuscript: bool,
    *,
    models: list[report.Model],
    below: Below = "se",
    statistics: list[str] | None = None,
    stars: Stars = True,
    digits: Annotated[int, Field(ge=1, le=15)] | None = None,
    keep: list[str] | None = None,
    drop: list[str] | None = None,
    rename: dict[str, str] | None = None,
    controls: Controls = False,
    rows: dict[str, list[str | None] | str] | None = None,
    groups: dict[str, int | list[str] | str] | None = None,
    panels: dict[str, list[str] | str] | None = None,
    tests: bool | list[str] | str = False,
    estimates: bool | list[str] | str = True,
    ratios: bool = False,
    difference: bool | list[str] | str = False,
    flags: bool | None = None,
) -> report.Table:
    """Models side by side, one to a column, as journals print them.

    `below` is what stands under each estimate. `statistics` chooses the rows at the foot, by their names
    in results.json, or `outcome_mean` and `n_clusters`. `stars` may list its p-values. `digits` fixes the
    significant digits. `keep` and `drop` name terms, or columns that stand for all of their terms; `rename`
    gives a term another label, and terms that are renamed alike share a row. `controls` names terms to
    replace by a row of Yes and No; `true` means all but `keep`, or else the focus. `rows` adds your own.
    `groups` puts titles over columns, and `panels` stacks sets of models.
    `tests` and `estimates` add rows:
    all of them, or those whose ids or names are listed. Once any of the models lists its tests, `tests: true`
    means the listed ones only. `ratios` shows odds or rate ratios for the models that have them.
    `difference` tests that a coefficient is the same in all the columns, or in each model's `by` groups: name
    the terms, or write `true` for the focus.
    A statistic that cannot be compared across these models is flagged, unless `flags` is false.
    A thesis or an article has shorter notes, and no flags unless `flags` is true.

    Example:
        compare: {models: [keynes, elasticity], below: interval, tests: [breusch_pagan]}
    """
    if not models:
        raise report.NotApplicable("its list of models is empty", "Name the models to compare.")
    parts, style = columns.panels_of(models, panels, words), EstimateStyle(below, stars, digits)
    models = [model for part in parts for model in part.models]
    names = [name for part in parts for name in part.names]
    terms = _terms(models, keep, drop, rename, controls, estimates, words)
    keys = chosen_statistics(models, statistics)
    if statistics is None and chosen_statistics(models, ["n_clusters"]):
        keys.insert(keys.index("n") + 1, "n_clusters")
    head = columns.head_of(parts, groups, words)
    flags = not is_manuscript if flags is None else flags
    count, start = len(head.header) - 1, 0
    tested = list(rows_of_tests(models, tests, words))
    body: list[Row] = []
    warnings: list[str] = []
    for part, opening in zip(parts, head.openings, strict=True):
        places = range(start, start := start + len(part.models))
        own = [key for key in keys if any(key in statistics_of(model) for model in part.models)]
        flagged, cautioned = cautions(part.models, own, words) if flags else (set(), [])
        differences, joint = difference_rows(
            part.models, _within(terms.every, places), difference, rename, part.names, words
        )
        warnings += [*joint, *cautioned]
        runs = sections_of(_within(terms.shown, places))
        sections = [
            opening,
            *(list(_section(name, run, part.models, ratios, style, words)) for name, run in runs),
            [
                line
                for row in _within(terms.functions, places)
                for line in stacked_rows(row, [None] * len(places), style)
            ],
            [
                *_sliced(terms.answers, places),
                *([] if panels else own_rows(rows or {}, count, live, words)),
                *_statistic_rows(part.models, keys, flagged, words),
            ],
            differences,
            _sliced(tested, places),
        ]
        # In a table of panels, rules part only the panels.
        body += _ruled([[row for section in sections for row in section]] if panels else sections, count)
    body += _ruled([list(own_rows(rows or {}, count, live, words))] if panels else [], count)
    notes = [
        *head.notes,
        *method_notes(models, names, words, ratios=ratios, brief=is_manuscript),
        *error_notes(models, names, below, words, with_counts=not _counts_clusters(models, keys)),
        *sample_notes(models, names, words, with_size="n" not in keys, brief=is_manuscript),
        *reference_note(terms.shown, words),
        *([words("tables.note.hidden", count=terms.hidden)] if terms.hidden else []),
        *own_notes(models, names, words),
        *dict.fromkeys(warnings),
        *([stars_note(words, stars)] if stars else []),
    ]
    return report.Table(head.header, body, words("tables.compare.title"), notes, head.spanners)


def _terms(
    models: Sequence[report.Model],
    keep: list[str] | None,
    drop: list[str] | None,
    rename: Mapping[str, str] | None,
    controls: Controls,
    estimates: bool | list[str] | str,
    words: report.Words,
) -> _Terms:
    every = [
        row
        for _, run in sections_of(term_rows(models, words))
        for row in sorted(run, key=lambda row: row.term.name == INTERCEPT)
    ]
    both, labels = [*every, *estimate_rows(models)], list((rename or {}).values())
    shown = [row for row in chosen_rows(both, keep, drop, rename) if not row.is_function]
    functions = [row for row in chosen_rows(both, None, drop, rename) if row.is_function and estimates]
    if not isinstance(estimates, bool):
        functions = chosen_rows(functions, [estimates] if isinstance(estimates, str) else estimates)
    sets = control_sets(controls, every, shown, models, words, is_kept=keep is not None)
    covered = {row.identity for found in sets.values() for row in found}
    shown = [row for row in shown if row.identity not in covered]
    rest = [row for row in every if row.identity not in covered]
    answers = [
        *control_rows(sets, len(models), words),
        *effect_rows(models, hidden_factors(rest, shown), words),
    ]
    seen = {row.identity for row in shown}
    hidden = sum(row.identity not in seen and bool(row.term.parts or not controls) for row in rest)
    return _Terms(every, merged_rows(shown, labels), merged_rows(functions, labels), answers, hidden)


def _counts_clusters(models: Sequence[report.Model], keys: Sequence[str]) -> bool:
    """Whether the row of clusters says all that the note would."""
    return "n_clusters" in keys and all(len(model.covariance.clusters) < 2 for model in models)


def _within(rows: Sequence[TermRow], places: range) -> list[TermRow]:
    """The rows that a panel's models have, with those models numbered from 0."""
    own = ({at - places.start: each for at, each in row.estimates.items() if at in places} for row in rows)
    return [replace(row, estimates=found) for row, found in zip(rows, own, strict=True) if found]


def _sliced(rows: Sequence[Row], places: range) -> list[Row]:
    own = (replace(row, cells=[row.cells[0], *(row.cells[at + 1] for at in places)]) for row in rows)
    return [row for row in own if any(row.cells[1:])]


def _ruled(sections: Sequence[Sequence[Row]], count: int) -> list[Row]:
    return [
        replace(row, cells=[*row.cells, *[None] * (count + 1 - len(row.cells))], rule_above=place == 0)
        for section in sections
        for place, row in enumerate(section)
    ]


def _section(
    equation: str,
    rows: Sequence[TermRow],
    models: Sequence[report.Model],
    ratios: bool,
    style: EstimateStyle,
    words: report.Words,
) -> Iterator[Row]:
    if equation:
        yield Row([equation_heading(equation, models, words), *[None] * len(models)], spans=True)
    if rows[0].term.role == "auxiliary":
        ratios, style = False, replace(style, stars=False)
    names = [model.fit.ratio_of(equation) if ratios else None for model in models]
    for row in rows:
        yield from stacked_rows(row, names, style)


def _statistic_rows(
    models: Sequence[report.Model], keys: Sequence[str], flagged: set[str], words: report.Words
) -> Iterator[Row]:
    values = [statistics_of(model, keys) for model in models]
    for key in (key for key in keys if any(key in each for each in values)):
        label = statistic_label(key, models, words) + (f" {FLAG}" if key in flagged else "")
        yield Row([label, *(statistic_cell(key, each.get(key)) for each in values)])

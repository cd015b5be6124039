from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Annotated, Literal

from pydantic import Field

import report
from report.builtin.tables._differences import difference_rows
from report.builtin.tables._statistics import (
    FLAG,
    cautions,
    chosen_statistics,
    statistic_cell,
    statistic_label,
    statistics_of,
)
from report.kits.stats import INTERCEPT, Coefficient, TestOutcome, named_effects
from report.kits.tables import (
    Cell,
    Row,
    TermRow,
    by_model,
    chosen_rows,
    covariance_note,
    equation_heading,
    estimate_cells,
    estimate_rows,
    in_models,
    method_text,
    model_headings,
    model_remarks,
    null_text,
    ratio_cells,
    reference_note,
    sample_facts,
    sections_of,
    star_count,
    stars_note,
    term_rows,
)
from report.kits.text import Text, labelled, percent, suggest

Below = Literal["se", "interval", "t", "p", "none"]
_DIGITS = 3


@dataclass(frozen=True)
class _Style:
    below: Below
    stars: bool
    digits: int | None


@report.output
def compare(
    words: report.Words,
    *,
    models: list[report.Model],
    below: Below = "se",
    statistics: list[str] | None = None,
    stars: bool = True,
    digits: Annotated[int, Field(ge=1, le=15)] | None = None,
    keep: list[str] | None = None,
    drop: list[str] | None = None,
    rename: dict[str, str] | None = None,
    tests: bool | list[str] | str = False,
    estimates: bool | list[str] | str = True,
    ratios: bool = False,
    difference: bool | list[str] | str = False,
) -> report.Table:
    """Models side by side, one to a column, as journals print them.

    `below` is what stands under each estimate. `statistics` chooses the rows at the foot, by their names
    in results.json. `digits` fixes the significant digits. `keep` and `drop` name terms, or columns that
    stand for all of their terms; `rename` gives a term another label. `tests` and `estimates` add rows:
    all of them, or those whose ids or names are listed. Once any of the models lists its tests, `tests: true`
    means the listed ones only. `ratios` shows odds or rate ratios for the models that have them.
    `difference` tests that a coefficient is the same in all the columns, or in each model's `by` groups: name
    the terms, or write `true` for the focus.
    A statistic that cannot be compared across these models is flagged.

    Example:
        compare: {models: [keynes, elasticity], below: interval, tests: [breusch_pagan]}
    """
    if not models:
        raise report.NotApplicable("its list of models is empty", "Name the models to compare.")
    style, count = _Style(below, stars, digits), len(models)
    every = [
        row
        for _, run in sections_of(term_rows(models, words))
        for row in sorted(run, key=lambda row: row.term.name == INTERCEPT)
    ]
    both = [*every, *estimate_rows(models)]
    terms = [row for row in chosen_rows(both, keep, drop, rename) if not row.is_function]
    functions = [row for row in chosen_rows(both, None, drop, rename) if row.is_function and estimates]
    if not isinstance(estimates, bool):
        functions = chosen_rows(functions, _listed(estimates))
    ratio_names = [
        next(filter(None, (model.fit.ratio_of(term.equation) for term in model.terms)), None)
        if ratios
        else None
        for model in models
    ]
    keys = chosen_statistics(models, statistics)
    flagged, warnings = cautions(models, keys, words)
    differences, joint_notes = difference_rows(models, every, difference, rename, words)
    sections = [
        *(list(_section(name, run, models, ratios, style, words)) for name, run in sections_of(terms)),
        [line for row in functions for line in _estimate_rows(row, [None] * count, style)],
        [
            *_effect_rows(models, _hidden_factors(every, terms), words),
            *_statistic_rows(models, keys, flagged, words),
        ],
        differences,
        list(_test_rows(models, tests, words)),
    ]
    rows = [replace(row, rule_above=place == 0) for section in sections for place, row in enumerate(section)]
    numbers = [f"({place})" for place in range(1, count + 1)]
    notes = [
        *by_model("method", [method_text(model, words) for model in models], numbers, words),
        *by_model("ratios", [words.text(name or "") for name in ratio_names], numbers, words),
        *_error_notes(models, below, numbers, words),
        *_sample_notes(models, numbers, words),
        *reference_note(terms, words),
        *([words("tables.note.hidden", count=len(every) - len(terms))] if len(terms) < len(every) else []),
        *_own_notes(models, numbers, words),
        *joint_notes,
        *warnings,
        *([stars_note(words)] if stars else []),
    ]
    spanners, units = _outcomes(models, words)
    # The steps of one formula are known by their numbers alone.
    headings = zip(numbers, model_headings(models), strict=True)
    header = ["", *(number if number == f"({name})" else f"{number} {name}" for number, name in headings)]
    return report.Table(header, rows, words("tables.compare.title"), [*units, *notes], [("", 1), *spanners])


def _outcomes(models: Sequence[report.Model], words: report.Words) -> tuple[list[tuple[str, int]], list[str]]:
    """Their spanners, and notes of their units: only a spanner over every column has room for one."""
    if any(model.estimator.accepts.outcome == "several" for model in models):
        # A system's outcomes head their own rows.
        own = (
            "" if m.estimator.accepts.outcome == "several" else labelled(m.sample.outcome, words)
            for m in models
        )
        return [(label, len(list(run))) for label, run in groupby(own)], []
    outcomes = [model.sample.outcome for model in models]
    if len(named := {labelled(each, words) for each in outcomes}) == 1:
        return [(named.pop(), len(models))], []
    runs = groupby((words.text(each.label), each.unit) for each in outcomes)
    by_unit = {
        each.unit: [v.label for v in outcomes if v.unit == each.unit] for each in outcomes if each.unit
    }
    units = [
        words("tables.note.unit", of=list(dict.fromkeys(map(words.text, labels))), unit=unit)
        for unit, labels in by_unit.items()
    ]
    return [(label, len(list(run))) for (label, _), run in runs], units


def _error_notes(
    models: Sequence[report.Model], below: Below, numbers: Sequence[str], words: report.Words
) -> list[str]:
    if below == "se":
        return covariance_note(models, numbers, words, "covariance_below")
    beneath = [] if below == "none" else [words(f"tables.below.{below}", level=percent(models[0].confidence))]
    return beneath + covariance_note(models, numbers, words)


def _listed(names: list[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else names


def _sample_notes(models: Sequence[report.Model], numbers: Sequence[str], words: report.Words) -> list[str]:
    """What is true of every column is said once."""
    facts = [sample_facts(model.sample, words) for model in models]
    common = [fact for fact in facts[0] if all(fact in each for each in facts)]
    if len({model.sample.n for model in models}) == 1:
        common.insert(0, words("tables.note.observations", count=models[0].sample.n))
    comma = words("tables.comma")
    own = [comma.join(fact for fact in each if fact not in common) for each in facts]
    parts = [*filter(None, [comma.join(common)]), *in_models(own, numbers, words)]
    return [words("tables.note.sample", value=words("tables.semicolon").join(parts))] if parts else []


def _section(
    equation: str,
    rows: Sequence[TermRow],
    models: Sequence[report.Model],
    ratios: bool,
    style: _Style,
    words: report.Words,
) -> Iterator[Row]:
    if equation:
        yield Row([equation_heading(equation, models, words), *[None] * len(models)])
    if rows[0].term.role == "auxiliary":
        ratios, style = False, replace(style, stars=False)
    names = [model.fit.ratio_of(equation) if ratios else None for model in models]
    for row in rows:
        yield from _estimate_rows(row, names, style)


def _estimate_rows(row: TermRow, ratios: Sequence[Text | None], style: _Style) -> Iterator[Row]:
    pairs = (
        _cells(row.estimates[place], style, as_ratio=bool(ratio)) if place in row.estimates else (None, None)
        for place, ratio in enumerate(ratios)
    )
    above, beneath = zip(*pairs, strict=True)
    yield Row([row.label, *above])
    if style.below != "none":
        yield Row(["", *beneath], attached=True)


def _cells(estimate: Coefficient, style: _Style, *, as_ratio: bool) -> tuple[Cell, Cell]:
    """The estimate, and what stands beneath it."""
    value, error, interval = (ratio_cells if as_ratio else estimate_cells)(estimate, _DIGITS, style.digits)
    above = replace(value, stars=star_count(estimate.p_value) * style.stars)
    match style.below:
        case "interval":
            return above, interval
        case "t":
            return above, report.Number(estimate.statistic, decimals=2, parenthesized=True)
        case "p":
            return above, report.Number(estimate.p_value, "p_value", parenthesized=True)
    return above, replace(error, parenthesized=True)


def _hidden_factors(every: Sequence[TermRow], shown: Sequence[TermRow]) -> dict[str, Text]:
    """The labels of the factors none of whose dummies is shown, by name."""
    seen = {part.variable.lineage.base for row in shown for part in row.term.parts}
    dummies = (row.term.parts[0] for row in every if len(row.term.parts) == 1)
    factors = {part.variable.lineage.base: part.variable.label for part in dummies if part.level}
    return {name: label for name, label in factors.items() if name not in seen}


def _effect_rows(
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


def _statistic_rows(
    models: Sequence[report.Model], keys: Sequence[str], flagged: set[str], words: report.Words
) -> Iterator[Row]:
    values = [statistics_of(model) for model in models]
    for key in keys:
        label = statistic_label(key, models, words) + (f" {FLAG}" if key in flagged else "")
        yield Row([label, *(statistic_cell(key, each.get(key)) for each in values)])


def _test_ids(models: Sequence[report.Model], asked: bool | list[str] | str) -> Iterator[str]:
    every = [test for model in models for test in model.tests]
    if isinstance(asked, bool):
        listed = [test for model in models if not model.has_default_tests for test in model.tests]
        yield from (test.id for test in listed or every if asked)
        return
    for name in _listed(asked):
        if not (ids := [test.id for test in every if name in (test.id, test.name)]):
            hint = suggest(name, dict.fromkeys(test.id for test in every), "tests")
            raise report.ReportError(
                f"none of these models has the test `{name}`",
                f"{hint} A test must be listed under its model's `tests`.",
            )
        yield from ids


def _test_rows(
    models: Sequence[report.Model], asked: bool | list[str] | str, words: report.Words
) -> Iterator[Row]:
    for wanted in dict.fromkeys(_test_ids(models, asked)):
        # Two hypotheses may share an id, and are still different tests.
        found: dict[str, dict[int, TestOutcome]] = {}
        for place, model in enumerate(models):
            for test in (test for test in model.tests if test.id == wanted):
                stated = words("model.group", label=test.title, group=null_text(test, model, words))
                found.setdefault(stated if test.is_restriction else test.title, {})[place] = test
        for label, by_place in found.items():
            tests = [by_place.get(place) for place in range(len(models))]
            yield Row(
                [label, *(report.Number(test.statistic, decimals=2) if test else None for test in tests)]
            )
            p_values = (report.Number(test.p_value, "p_value") if test else None for test in tests)
            yield Row([f"\N{EM SPACE}{words('tables.p_value')}", *p_values], attached=True)


def _own_notes(models: Sequence[report.Model], numbers: Sequence[str], words: report.Words) -> Iterator[str]:
    notes = [list(map(words.text, model_remarks(model))) for model in models]
    for note in dict.fromkeys(note for each in notes for note in each):
        columns = [number for number, each in zip(numbers, notes, strict=True) if note in each]
        yield note if len(columns) == len(models) else words("tables.compare.own", columns=columns, note=note)

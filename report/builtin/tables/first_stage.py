from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

import report
from report import Number
from report.builtin.tables._controls import effect_rows
from report.builtin.tables._stacked import Below, EstimateStyle, error_notes, stacked_rows
from report.builtin.tables._stock_yogo import critical_values
from report.kits.stats import FirstStage, Tester, exogenous, first_stages
from report.kits.tables import Cell, Row, Stars, TermRow, distribution_text, sample_note, stars_note


@report.output
def first_stage(
    run_test: Tester,
    words: report.Words,
    is_manuscript: bool,
    *,
    model: report.Model,
    stars: Stars = True,
    below: Below = "se",
) -> report.Table:
    """The first stage of a model with instruments: a column for each instrumented term.

    Beneath the coefficients are the instruments' F test, under the model's covariance, and their partial R².
    At the foot are Stock and Yogo's critical values, and with several terms the F that they apply to.

    Example:
        first_stage: demand
    """
    stages = first_stages(model)
    rows = [
        row
        for term in (*model.sample.instruments, *exogenous(model))
        for row in _term_rows(
            term, stages, EstimateStyle(below, stars), words, is_instrument=term in model.sample.instruments
        )
    ]
    count = len(stages)
    facts = [
        replace(row, cells=[row.cells[0], *[row.cells[1]] * count]) for row in effect_rows([model], {}, words)
    ]
    facts.append(Row([words("tables.statistic.n"), *[Number(model.sample.n, "count")] * count]))
    rows += [replace(facts[0], rule_above=True), *facts[1:], *_strength_rows(stages, words)]
    foot, meanings = _benchmarks(model, stages, run_test, words, brief=is_manuscript)
    if count == 1:  # They belong to the one column, under its F.
        rows, foot = [*rows, *map(Row, foot)], []
    notes = [
        *([] if is_manuscript else [words("estimators.first_stage.note")]),
        *meanings,
        *error_notes([model], [""], below, words),
        *([] if is_manuscript else [sample_note(model, words)]),
        *([stars_note(words, stars)] if stars else []),
    ]
    return report.Table(
        ["", *(words.text(stage.term.label) for stage in stages)],
        rows,
        words("estimators.first_stage.title"),
        notes,
        foot=foot,
    )


def _benchmarks(
    model: report.Model, stages: Sequence[FirstStage], run_test: Tester, words: report.Words, *, brief: bool
) -> tuple[list[tuple[str, Cell]], list[str]]:
    """The critical values, and the notes that say what they mean."""
    foot: list[tuple[str, Cell]] = []
    if len(stages) > 1:
        with suppress(report.NotApplicable):
            joint = run_test(model, "kleibergen_paap")
            foot.append((words.text(joint.title), Number(joint.statistic, decimals=2)))
    values = critical_values(len(stages), len(stages[0].instruments))
    foot += [(words(f"instruments.stock_yogo.{key}"), Number(v, decimals=2)) for key, v in values.items()]
    keys = [] if brief else [f"{key}_note" for key in values]
    keys += ["assumes" if brief or model.covariance.is_classical else "robust"] if values else ["none"]
    return foot, [words(f"instruments.stock_yogo.{key}") for key in keys]


def _term_rows(
    term: report.Term,
    stages: Sequence[FirstStage],
    style: EstimateStyle,
    words: report.Words,
    *,
    is_instrument: bool,
) -> Iterator[Row]:
    if term in stages[0].model.terms:
        found = [stage.model.coefficients[stage.model.terms.index(term)] for stage in stages]
        label = words("estimators.first_stage.instrument", term=term.label) if is_instrument else term.label
        row = TermRow(term, words.text(label), frozenset(), dict(enumerate(found)))
        yield from stacked_rows(row, [None] * len(found), style)


def _strength_rows(stages: Sequence[FirstStage], words: report.Words) -> list[Row]:
    tests = [_test(stage) for stage in stages]
    name = distribution_text("F", (len(stages[0].instruments), stages[0].model.inference.df or 0))
    statistics = (Number(test.statistic if test else None, decimals=2) for test in tests)
    p_values = (Number(test.p_value if test else None, "p_value") for test in tests)
    partial = (Number(_partial_r_squared(stage), decimals=3) for stage in stages)
    return [
        Row([words("estimators.first_stage.f", test=name), *statistics], rule_above=True),
        Row([f"\N{EM SPACE}{words('tables.p_value')}", *p_values], attached=True),
        Row([words("estimators.first_stage.partial_r_squared"), *partial]),
    ]


def _test(stage: FirstStage) -> report.TestResult | None:
    try:
        return stage.test
    except report.NotApplicable:
        return None


def _partial_r_squared(stage: FirstStage) -> float:
    """The instruments' share of what the exogenous regressors leave, from the classical Wald statistic."""
    fit, places = stage.model.fit, stage.instruments
    classical = report.Covariance(fit.vcov, basis=fit.basis)
    wald = classical.quadratic_form(np.eye(len(fit.coef))[places], fit.coef[places])
    return 1.0 if wald is None else wald / (wald + stage.model.df_residual)

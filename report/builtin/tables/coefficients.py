from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field
from scipy import special

import report
from report.builtin.tables._statistics import (
    chosen_statistics,
    statistic_cell,
    statistic_label,
    statistics_of,
)
from report.kits.stats import named_effects
from report.kits.tables import (
    Cell,
    Interval,
    Row,
    Stars,
    TermRow,
    chosen_rows,
    distribution_text,
    equation_heading,
    estimate_cells,
    estimate_rows,
    inference_cells,
    interval_heading,
    model_notes,
    model_remarks,
    precision,
    ratio_cells,
    reference_note,
    sections_of,
    stars_note,
    term_rows,
)
from report.kits.text import capitalized, labelled, percent


@report.output
def coefficients(
    words: report.Words,
    *,
    model: report.Model,
    keep: list[str] | None = None,
    drop: list[str] | None = None,
    rename: dict[str, str] | None = None,
    statistics: list[str] | None = None,
    stars: Stars = False,
    digits: Annotated[int, Field(ge=1, le=15)] | None = None,
    ratios: bool = True,
) -> report.Table:
    """One model's coefficients, with their errors, tests and intervals, its `estimates`, and its fit.

    `keep` and `drop` name terms, or columns that stand for all of their terms; `rename` gives a term
    another label. `statistics` chooses the figures at the foot, by their names in results.json.
    `digits` fixes the significant digits. A logit also shows odds ratios and a Poisson model rate ratios,
    unless `ratios` is false.

    Example:
        coefficients: {model: keynes, statistics: [n, r_squared, aic]}
    """
    every = [*term_rows([model], words), *estimate_rows([model])]
    chosen = chosen_rows(every, keep, drop, rename)
    names = dict.fromkeys(model.fit.ratio_of(row.term.equation) for row in chosen if row.term.parts)
    ratio = words("tables.semicolon").join(words.text(name) for name in names if name) if ratios else ""
    interval = interval_heading(model.confidence, words)
    header = ["", *(words(f"tables.{key}") for key in ("estimate", "std_error")), model.inference.symbol]
    header += [
        words("tables.p_value"),
        interval,
        *([capitalized(ratio), interval] if ratio else []),
    ]
    terms = [row for row in chosen if not row.is_function]
    functions = [row for row in chosen if row.is_function]
    sections: list[list[list[Cell]]] = []
    for name, run in sections_of(terms):
        with_ratio = bool(ratio and model.fit.ratio_of(name))
        sections.append([[equation_heading(name, [model], words)]] if name else [])
        sections[-1] += (_cells(row, digits, starred=stars, with_ratio=with_ratio) for row in run)
    sections.append([_cells(row, digits, starred=stars, with_ratio=False) for row in functions])
    rows = [
        Row([*cells, *[None] * (len(header) - len(cells))], rule_above=place == 0)
        for section in sections
        for place, cells in enumerate(section)
    ]
    notes = [*model_notes(model, words), *reference_note(terms, words)]
    if effects := named_effects(model.sample):
        sizes = [words("tables.note.effect", label=each.label, count=each.count) for each in effects]
        notes.append(words("tables.note.effects", effects=sizes))
    if hidden := len(every) - len(chosen):
        notes.append(words("tables.note.hidden", count=hidden))
    notes += [words("tables.note.delta")] if functions else []
    notes += [words("tables.note.uncentered")] if "r_squared_centered" in model.stats else []
    notes += [*map(words.text, model_remarks(model)), *([stars_note(words, stars)] if stars else [])]
    outcome = words("tables.outcome", outcome=labelled(model.sample.outcome, words))
    outcome = "" if model.estimator.accepts.outcome == "several" else outcome
    title = words("tables.coefficients.title")
    foot = list(_fit(model, statistics, words))
    return report.Table(header, rows, title, notes, [("", 1), (outcome, len(header) - 1)], foot=foot)


def _cells(row: TermRow, digits: int | None, *, starred: Stars, with_ratio: bool) -> list[Cell]:
    estimate = row.estimates[0]
    cells = [row.label, *inference_cells(estimate, digits, stars=starred)]
    if row.term.role == "auxiliary":  # A scale or a cut point is not tested against zero.
        return [row.label, *estimate_cells(estimate, digits=digits)[:2], None, None, cells[-1]]
    if with_ratio and row.term.parts:
        ratio, _, interval = ratio_cells(estimate, digits=digits)
        cells += [ratio, interval]
    return cells


def _fit(model: report.Model, asked: Sequence[str] | None, words: report.Words) -> Iterator[tuple[str, Cell]]:
    keys = chosen_statistics([model], asked)
    values = statistics_of(model, keys)
    if asked is None:
        keys += [key for key in ("f", "wald") if key in values]
    for key in keys:
        label, cell = statistic_label(key, [model], words), statistic_cell(key, values[key])
        if key in ("f", "wald") and (test := model.overall_test):
            df = test.df if isinstance(test.df, Sequence) else [test.df]
            yield words("tables.coefficients.overall", test=distribution_text(test.distribution, df)), cell
            if f"{key}_p_value" not in keys:
                yield (
                    statistic_label(f"{key}_p_value", [model], words),
                    report.Number(test.p_value, "p_value"),
                )
        else:
            yield label, cell
        if key == "sigma" and model.fit.is_least_squares and model.covariance.is_classical and values[key]:
            variance = values[key] ** 2
            yield words("tables.coefficients.variance"), report.Number(variance)
            yield (
                words("tables.coefficients.variance_interval", level=percent(model.confidence)),
                _variance_interval(variance, model.df_residual, model.confidence),
            )


def _variance_interval(variance: float, df: int, confidence: float) -> Interval:
    """With normal errors, df · s²/σ² is χ² on df degrees of freedom."""
    tail = (1 - confidence) / 2
    low, high = (df * variance / float(special.chdtri(df, share)) for share in (tail, 1 - tail))
    return precision(variance, (high - low) / 2).interval(low, high)

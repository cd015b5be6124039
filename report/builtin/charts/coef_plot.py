from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import INTERCEPT, Coefficient, outcomes_differ
from report.kits.tables import (
    TermRow,
    chosen_rows,
    covariance_note,
    equation_label,
    estimate_rows,
    model_headings,
    reference_note,
    term_rows,
)
from report.kits.text import percent

#: More intervals than this do not fit on a page.
_MOST_LINES = 60
_MOST_FIGURES = 12


@report.output
@charts.unvalidated
def coef_plot(
    words: report.Words,
    *,
    models: list[report.Model],
    keep: list[str] | None = None,
    drop: list[str] | None = None,
    rename: dict[str, str] | None = None,
    hover: bool = False,
) -> list[report.Chart]:
    """Coefficients with their confidence intervals, for one model or several.

    The intercept and the models' `estimates` are shown only if `keep` names them. `keep`, `drop` and `rename`
    work as in `compare`. With more than eight models, each term gets a figure that lists the models.

    `hover: true` shows each estimate and its interval under the pointer.

    Example:
        coef_plot: {models: [simple, full], keep: [education]}
    """
    rows = chosen_rows([*term_rows(models, words), *estimate_rows(models)], keep, drop, rename)
    if keep is None:
        rows = [
            row
            for row in rows
            if not row.is_function and row.term.name != INTERCEPT and row.term.role == "coefficient"
        ]
    rows = [
        replace(row, label=words("model.group", label=equation_label(name, models, words), group=row.label))
        if (name := row.term.equation)
        else row
        for row in rows
    ]
    if not rows:
        raise report.NotApplicable("there is no slope to show", "Name the terms in `keep`.")
    names = model_headings(models, words)
    notes = [words("charts.coef.note", level=percent(models[0].confidence))]
    notes += covariance_note(models, names, words)
    links = {model.fit.link and model.fit.link.name for model in models}
    notes += [words("charts.coef.outcomes")] if outcomes_differ(models) or len(links) > 1 else []
    is_crowded = len(models) > charts.MOST_COLOURS
    shown = rows[: _MOST_FIGURES if is_crowded else _MOST_LINES // len(models)]
    notes += reference_note(shown, words)
    if len(shown) < len(rows):
        notes.append(words("charts.some_terms", shown=len(shown), total=len(rows)))
    if is_crowded:
        return [_by_term(row, names, notes, words, hover=hover) for row in shown]
    notes += [words("charts.coef.units")] if len(shown) > 1 else []
    lines = [(row.label, names[place], each) for row in shown for place, each in row.estimates.items()]
    title = words("charts.coef.title")
    drawn = _intervals(lines, names if len(models) > 1 else [], words, hover=hover)
    return [charts.figure([drawn], title, _description(lines, words), notes)]


def _by_term(
    row: TermRow, names: Sequence[str], notes: Sequence[str], words: report.Words, *, hover: bool
) -> report.Chart:
    lines = [(names[place], "", each) for place, each in row.estimates.items()]
    title = words("charts.coef.of", term=row.label)
    return charts.figure(
        [_intervals(lines, [], words, hover=hover)], title, _description(lines, words), notes
    )


def _description(lines: Sequence[tuple[str, str, Coefficient]], words: report.Words) -> str:
    clear = sum(
        1 for *_, each in lines if each.conf_low and each.conf_high and each.conf_low * each.conf_high > 0
    )
    return words("charts.coef.alt", count=len(lines), clear=clear)


def _intervals(
    lines: Sequence[tuple[str, str, Coefficient]],
    series: Sequence[str],
    words: report.Words,
    *,
    hover: bool,
) -> alt.LayerChart:
    """`lines` are a row's label, its series and its estimate. `series` is empty where there is only one."""
    labels, names, estimates = zip(*lines, strict=True)
    told = [
        words("charts.coef.hover", term=label, value=_said(each)) + (f" ({name})" if series else "")
        for label, name, each in lines
    ]
    rows = charts.data(
        label=labels,
        series=names,
        estimate=[each.estimate for each in estimates],
        low=[each.conf_low for each in estimates],
        high=[each.conf_high for each in estimates],
    )
    order, x = list(dict.fromkeys(labels)), charts.Axis(words("tables.estimate"))
    guide = alt.Axis(
        title=None,
        ticks=False,
        domain=False,
        grid=bool(series),
        tickBand="extent",
        labelOverlap=len(order) > _MOST_LINES,
    )
    base = alt.Chart(rows).encode(alt.Y("label:N", scale=alt.Scale(domain=order), axis=guide))
    if series:
        offset = alt.YOffset("series:N", scale=alt.Scale(domain=list(series)))
        base = base.encode(offset, alt.Color("series:N", **charts.legend(series)))
    dots = base.mark_point(opacity=1, size=44).encode(x.x("estimate"))
    if series:
        dots = dots.encode(alt.Shape("series:N", **charts.legend(series)))
    intervals = base.mark_rule(strokeWidth=1.5, color=charts.BLUE).encode(x.x("low"), alt.X2("high"))
    height = min(760, max(50, len(order) * (12 + 11 * max(1, len(series)))))
    layers = [charts.with_hover(dots, told if hover else None), intervals, charts.rule(x=0)]
    return charts.panel(layers, width=360, height=height)


def _said(estimate: Coefficient) -> str:
    value, low, high = map(report.format_number, (estimate.estimate, estimate.conf_low, estimate.conf_high))
    return f"{value} [{low}, {high}]"

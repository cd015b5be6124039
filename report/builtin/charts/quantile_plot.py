from __future__ import annotations

from collections.abc import Sequence

import report
from report.kits import charts, stats
from report.kits.charts import alt
from report.kits.tables import (
    TermRow,
    chosen_rows,
    covariance_note,
    model_headings,
    reference_note,
    term_rows,
)
from report.kits.text import percent


@report.output
@charts.unvalidated
def quantile_plot(
    words: report.Words,
    *,
    models: list[report.Model],
    keep: list[str] | None = None,
    drop: list[str] | None = None,
    rename: dict[str, str] | None = None,
) -> list[report.Chart]:
    """Each coefficient of a quantile regression across its quantiles, beside that of least squares.

    The intercept is shown only if `keep` names it. `keep`, `drop` and `rename` work as in `compare`.
    Models of different groups or terms get a figure each.

    Example:
        quantile_plot: spread
    """
    series: dict[object, dict[float, report.Model]] = {}
    for model in models:
        if (tau := model.fit.stats.get("quantile")) is not None:
            sample = model.sample
            key = (
                model.formula,
                model.group,
                sample.subset,
                sample.n,
                sample.weights and sample.weights.name,
            )
            series.setdefault(key, {}).setdefault(tau, model)
    drawn = [dict(sorted(each.items())) for each in series.values() if len(each) > 1]
    if not drawn:
        raise report.NotApplicable(
            "it needs one regression at several quantiles",
            "Write `estimator: {quantile: [0.25, 0.5, 0.75]}`.",
        )
    figures = []
    for each in drawn:
        rows = chosen_rows(term_rows(list(each.values()), words), keep, drop, rename)
        slopes = [row for row in rows if keep or row.term.name != stats.INTERCEPT]
        figures.append(_figure(each, slopes or rows, words, is_named=len(drawn) > 1))
    return figures


def _figure(
    by_tau: dict[float, report.Model], rows: Sequence[TermRow], words: report.Words, *, is_named: bool
) -> report.Chart:
    models, shown = list(by_tau.values()), rows[: charts.MOST_PANELS]
    if not shown:
        raise report.NotApplicable("there is no term to show", "Name the terms in `keep`.")
    first, line = models[0], stats.least_squares(models[0].sample)
    means = dict(zip(line.terms or (), line.coef.tolist(), strict=True))
    panels = [
        charts.panel(
            _layers(list(by_tau), row, means.get(row.term.name), words),
            row.label,
            **charts.panel_size(len(shown)),
        )
        for row in shown
    ]
    notes: list[str] = [
        charts.BandNote(
            words("quantile.plot.note", level=percent(first.confidence)),
            words("charts.without_band.quantile"),
        )
    ]
    notes += [*covariance_note(models, model_headings(models), words), *reference_note(shown, words)]
    if len(shown) < len(rows):
        notes.append(words("charts.some_terms", shown=len(shown), total=len(rows)))
    title = words("quantile.plot.title")
    if is_named:
        title = words("model.group", label=title, group=first.group or first.formula)
    return charts.figure(panels, title, words("quantile.plot.alt", count=len(models)), notes)


def _layers(taus: list[float], row: TermRow, mean: float | None, words: report.Words) -> list[alt.Chart]:
    x, y = charts.Axis(words("quantile.tau"), domain=(0, 1)), charts.Axis(words("tables.estimate"))
    across, found = [taus[place] for place in row.estimates], list(row.estimates.values())
    values = charts.data(
        x=across,
        y=[each.estimate for each in found],
        low=[each.conf_low for each in found],
        high=[each.conf_high for each in found],
    )
    base = alt.Chart(values).encode(x.x())
    layers = [base.mark_area(color=charts.BLUE, opacity=0.16).encode(y.y("low"), alt.Y2("high"))]
    ends = [end for each in found for end in (each.conf_low, each.conf_high) if end is not None]
    if ends and min(ends) < 0 < max(ends):
        layers.append(charts.line([0, 1], [0, 0], x, y, color=charts.GREY, strokeWidth=0.75))
    if mean is not None:
        layers.append(charts.line([0, 1], [mean, mean], x, y, strokeDash=[4, 3], strokeWidth=1.25))
    return [
        *layers,
        base.mark_line(color=charts.BLUE).encode(y.y()),
        base.mark_point(color=charts.BLUE, opacity=1, size=24).encode(y.y()),
    ]

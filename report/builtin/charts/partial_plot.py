from __future__ import annotations

import numpy as np

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.tables import TermRow, matching_rows, term_rows

_SHOWN_UNASKED, _MOST = 6, 12


@report.output
@charts.unvalidated
def partial_plot(
    words: report.Words, *, model: report.Model, terms: list[str] | None = None, hover: bool = False
) -> report.Chart:
    """Added-variable plots: the outcome against each term, both freed of the other terms and any effects.

    Each line's slope is that term's coefficient. Without `terms`, it shows the first six.

    `hover: true` shows each point's name and values under the pointer.

    Example:
        partial_plot: {model: wages, terms: [education]}
    """
    fit = model.fit
    if not fit.is_least_squares or fit.bread is None:
        raise report.NotApplicable(report.Phrase("model.not_least_squares", method=fit.method))
    slopes = [row for row in term_rows([model], words) if row.term.parts]
    named = dict.fromkeys(place for name in terms or () for place in matching_rows(name, slopes))
    rows = [slopes[place] for place in named] if terms else slopes[:_SHOWN_UNASKED]
    if not 0 < len(rows) <= _MOST:
        raise report.NotApplicable(f"it shows 1 to {_MOST} terms, not {len(rows)}", "List them in `terms`.")
    places = [model.terms.index(row.term) for row in rows]
    # Column j of (X'WX)⁻¹, over its diagonal entry, turns X into what the other terms leave of term j.
    inverse = fit.bread if fit.basis is None else fit.basis @ fit.bread @ fit.basis.T
    rotation = inverse[:, places] / np.diag(inverse)[places]
    clouds = [charts.Cloud(len(rows)) for _ in rows]
    for block in model.blocks():
        X = model.regressors(fit.absorbed.swept(block.source)[:, :-1]) if fit.absorbed else block.X
        for cloud, left, slope in zip(clouds, (X @ rotation).T, model.coef[places], strict=True):
            cloud.add(left, slope * left + block.residuals)
    panels = [
        _panel(cloud, row, len(rows), model, words, hover=hover)
        for cloud, row in zip(clouds, rows, strict=True)
    ]
    notes = [words("charts.partial.note"), *clouds[0].notes(words)]
    if not terms and len(rows) < len(slopes):
        notes.append(words("charts.some_terms", shown=len(rows), total=len(slopes)))
    description = words("charts.partial.alt", y=model.sample.outcome.label, terms=[row.label for row in rows])
    return charts.figure(panels, words("charts.partial.title"), description, notes)


def _panel(
    cloud: charts.Cloud, row: TermRow, panels: int, model: report.Model, words: report.Words, *, hover: bool
) -> alt.LayerChart:
    slope, ends = row.estimates[0].estimate, np.array([end[0] for end in cloud.bounds])
    x, y = (
        charts.Axis(words("charts.partial.axis", of=of))
        for of in (row.term.label, model.sample.outcome.label)
    )
    layers = [cloud.marks(x, y, words, model.sample, hover=hover), charts.line(ends, slope * ends, x, y)]
    title = words("charts.partial.slope", slope=report.format_number(slope))
    return charts.panel(layers, title, **charts.panel_size(panels))

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

import report
from report.kits import charts, designs
from report.kits.charts import alt
from report.kits.stats import Array
from report.kits.text import figure


@report.output
def overlap_plot(
    data: report.Dataset,
    fitted_models: Sequence[report.Model],
    words: report.Words,
    *,
    model: report.Model | None = None,
    bins: Annotated[int, Field(ge=2, le=200)] = 20,
    hover: bool = False,
) -> list[report.Chart]:
    """The propensity scores of the treated above those of the controls, before and after `match` or `aipw`.

    `model` chooses one that has its own `match`, or that is fitted by `aipw`. `hover: true` shows each bar's
    share under the pointer.

    Example:
        overlap_plot: {bins: 30}
    """
    figures = []
    for label, weighting in designs.weightings_of(model, data, fitted_models):
        panels = [
            charts.panel(
                _bars(weighting, weights, bins, words, hover=hover), words(key), **charts.panel_size(2)
            )
            for key, weights in (("matching.before", weighting.before), ("matching.after", weighting.after))
        ]
        ends = {
            f"{group}_{end}": figure(pick(weighting.propensity[weighting.treated == arm]))
            for arm, group in enumerate(("control", "treated"))
            for end, pick in (("low", np.min), ("high", np.max))
        }
        title, found = words("matching.overlap.title"), words("matching.overlap.found", **ends)
        title = words("report.of_model", title=title, label=label) if label else title
        figures.append(
            charts.figure(panels, title, found, [found, words("matching.overlap.note")], shared="xy")
        )
    return figures


@charts.unvalidated
def _bars(
    weighting: designs.Weighting, weights: Array, bins: int, words: report.Words, *, hover: bool
) -> list[alt.Chart]:
    scores = weighting.propensity
    edges = np.linspace(0, min(1, 1.001 * scores.max()), bins + 1)
    x = charts.Axis(words("matching.propensity"), domain=(0, float(edges[-1])))
    y = charts.Axis(words("matching.overlap.axis"))
    up = alt.Y("y:Q", axis=alt.Axis(title=y.title, labelExpr="format(abs(datum.value), '.0%')"))
    names, layers = [words("matching.treated"), words("matching.control")], []
    for name, sign, arm in zip(names, (1, -1), (weighting.treated, 1 - weighting.treated), strict=True):
        shares = np.histogram(scores, edges, weights=weights * arm)[0] / (weights @ arm)
        rows = charts.data(x=edges[:-1], x2=edges[1:], y=sign * shares, y2=0 * shares, series=[name] * bins)
        bars = alt.Chart(rows).mark_rect(opacity=0.85, stroke="white", strokeWidth=0.5)
        bars = bars.encode(
            x.x(), up, alt.Fill("series:N", **charts.legend(names)), alt.X2("x2"), alt.Y2("y2")
        )
        told = charts.hover_texts(edges[:-1], shares, x, y, words, [name] * bins) if hover else None
        layers.append(charts.with_hover(bars, told))
    return [*layers, charts.rule(y=0)]

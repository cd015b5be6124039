from __future__ import annotations

import math
from typing import Annotated

import numpy as np
from numpy.polynomial.polynomial import polyval
from pydantic import Field

import report
from report.kits import charts, designs
from report.kits.charts import alt
from report.kits.stats import Array
from report.kits.text import datum, figure


@report.output
@charts.unvalidated
def rd_plot(
    words: report.Words,
    *,
    model: report.Model,
    bins: Annotated[int, Field(ge=1, le=200)] | None = None,
    zoom: bool = False,
    hover: bool = False,
) -> report.Chart:
    """The outcome's means in bins of the running variable, with the two local fits whose gap is the jump.

    `bins` is their number on each side. They hold equal counts, and none crosses the cutoff. `zoom: true`
    draws only the rows within the bandwidth. A fuzzy design has a second panel, for the treatment.
    `hover: true` shows each bin's means under the pointer.

    Example:
        rd_plot: {model: senate, bins: 15}
    """
    design = designs.discontinuity_of(model)
    x, cutoff, h, data = design.values, design.cutoff, design.bandwidth, model.sample.data
    shown = np.abs(x - cutoff) <= (h if zoom else np.inf)
    weights, codes = model.sample.array("weights") * shown, np.zeros(len(x), dtype=np.intp)
    for side in (x < cutoff, x >= cutoff):
        count = bins or min(30, math.ceil(math.sqrt((side & shown).sum())))
        edges = np.quantile(x[side & shown], np.arange(1, count) / count)
        codes[side] = codes.max() + 1 + np.searchsorted(edges, x[side])
    sizes = np.bincount(codes, weights)

    def means(values: Array) -> Array:
        return np.asarray(np.bincount(codes, weights * values)[sizes > 0] / sizes[sizes > 0])

    across, panels = charts.axis_of(design.running, data, x.min(), x.max(), words), []
    start, end = max(cutoff - h, x.min()), min(cutoff + h, x.max())
    # A date is in days in a model, and in milliseconds on an axis.
    unit = charts.DAY if across.kind == "date" else 1
    window = alt.Chart(charts.data(x=[start * unit], x2=[end * unit])).mark_rect(
        color=charts.GREY, opacity=0.1
    )
    line = alt.Chart(charts.data(x=[cutoff * unit])).mark_rule(strokeDash=[4, 3]).encode(across.x())
    for response in design.responses:
        centres, heights = means(x) * unit, means(response.values)
        up = charts.axis_of(response.variable, data, heights.min(), heights.max(), words)
        told = charts.hover_texts(centres, heights, across, up, words) if hover else None
        layers = [
            window.encode(across.x(), alt.X2("x2")),
            line,
            charts.points(centres, heights, across, up, hover=told),
        ]
        for edge, coef in ((start, response.below), (end, response.above)):
            grid = np.linspace(edge, cutoff, 30)
            layers.append(charts.line(grid * unit, polyval((grid - cutoff) / h, coef), across, up))
        panels.append(charts.panel(layers, None, **charts.panel_size(len(design.responses))))
    first = design.responses[0]
    names = {"outcome": first.variable.label, "running": design.running.label, "cutoff": datum(cutoff)}
    notes = [words("rd.plot.note", h=figure(h))]
    notes += [words("rd.plot.covariates")] if "covariates" in model.fit.tables else []
    description = words("rd.plot.alt", **names, below=figure(first.below[0]), above=figure(first.above[0]))
    return charts.figure(panels, words("rd.plot.title", **names), description, notes)

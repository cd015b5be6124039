from __future__ import annotations

import math

import numpy as np

import report
from report.kits import charts, designs
from report.kits.charts import alt


@report.output
@charts.unvalidated
def density_plot(words: report.Words, *, model: report.Model, hover: bool = False) -> report.Chart:
    """A histogram of a discontinuity's running variable, within three bandwidths of the cutoff.

    No bar crosses the cutoff, so a heap on one side shows. `hover: true` shows each bar's count.

    Example:
        density_plot: senate
    """
    design = designs.discontinuity_of(model)
    x = designs.running_values(model) - design.cutoff
    x = x[np.abs(x) <= 3 * design.bandwidth]
    width = float(np.abs(x).max()) / min(20, math.ceil(math.sqrt(len(x)) / 2))
    # Whole steps of a discrete variable, or bars would hold unequal numbers of its values.
    step = float(np.diff(np.unique(x)).min())
    width = step * math.ceil(width / step)
    places, counts = np.unique(np.floor((x + step * 1e-6) / width), return_counts=True)
    whole = ((places + 1) * width <= 3 * design.bandwidth) & (places * width >= -3 * design.bandwidth)
    places, counts = (places[whole], counts[whole]) if whole.any() else (places, counts)
    ends = design.cutoff + x.min(), design.cutoff + x.max()
    across = charts.axis_of(design.running, model.sample.data, *ends, words)
    up = charts.Axis(words("rd.histogram.axis"), kind="count", zero=True)
    unit = charts.DAY if across.kind == "date" else 1
    starts, layers = (design.cutoff + places * width) * unit, []
    for side, colour in ((places < 0, charts.GREY), (places >= 0, charts.BLUE)):
        left, heights = starts[side], counts[side]
        rows = charts.data(x=left, x2=left + width * unit, y=heights, y2=0 * heights)
        bars = alt.Chart(rows).mark_rect(color=colour, opacity=0.75, stroke="white", strokeWidth=0.5)
        told = charts.hover_texts(left, heights.astype(float), across, up, words) if hover else None
        layers.append(charts.with_hover(bars.encode(across.x(), up.y(), alt.X2("x2"), alt.Y2("y2")), told))
    layers.append(
        alt.Chart(charts.data(x=[design.cutoff * unit])).mark_rule(strokeDash=[4, 3]).encode(across.x())
    )
    title = words("rd.histogram.title", running=design.running.label)
    return charts.figure([charts.panel(layers, height=160)], title, title, [words("rd.histogram.note")])

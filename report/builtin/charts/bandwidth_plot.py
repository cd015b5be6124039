from __future__ import annotations

import report
from report.kits import charts, designs
from report.kits.charts import alt
from report.kits.text import figure, percent


@report.output
@charts.unvalidated
def bandwidth_plot(words: report.Words, *, model: report.Model, hover: bool = False) -> report.Chart:
    """A discontinuity's estimate and robust interval, from half of its bandwidth to twice it.

    The numbers are in the model's table `bandwidths`. `hover: true` shows each estimate under the pointer.

    Example:
        bandwidth_plot: senate
    """
    design, table = designs.discontinuity_of(model), model.tables["bandwidths"]
    widths, estimates = table["bandwidth"].to_numpy(), table["estimate"].to_numpy()
    x, y = charts.Axis(words("rd.label.bandwidth")), charts.Axis(words.text(model.terms[0].label))
    bars = alt.Chart(charts.data(x=widths, y=table["conf_low"], y2=table["conf_high"]))
    told = charts.hover_texts(widths, estimates, x, y, words) if hover else None
    own = widths == design.bandwidth
    layers = [
        charts.rule(y=0),
        bars.mark_rule(color=charts.BLUE).encode(x.x(), y.y(), alt.Y2("y2")),
        charts.points(widths, estimates, x, y, hover=told, opacity=1),
        charts.points(widths[own], estimates[own], x, y, color=charts.ACCENT, size=70, opacity=1),
    ]
    clear = int(((table["conf_low"] > 0) | (table["conf_high"] < 0)).sum())
    low, high = figure(estimates.min()), figure(estimates.max())
    found = words("rd.bandwidths.found", low=low, high=high, clear=clear, count=len(widths))
    note = words("rd.bandwidths.note", level=percent(model.confidence), errors=design.errors)
    return charts.figure(
        [charts.panel(layers, height=180)], words("rd.label.bandwidths"), found, [found, note]
    )

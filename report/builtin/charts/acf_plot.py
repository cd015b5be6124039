import math
from typing import Annotated

import altair as alt
import numpy as np
from pydantic import Field
from scipy import special

import report
from report.kits import charts
from report.kits.stats import named_effects, require_residuals, time_order, weighted_residuals
from report.kits.text import percent


@report.output
@charts.unvalidated
def acf_plot(
    words: report.Words,
    *,
    model: report.Model,
    lags: Annotated[int, Field(ge=1, le=500)] | None = None,
    hover: bool = False,
) -> report.Chart:
    """The residuals' autocorrelation at each lag. It needs `time`, and respects gaps and units.

    `lags` is 10·log₁₀(n) by default, or half of the periods if that is fewer.

    `hover: true` shows each bar's value under the pointer.

    Example:
        acf_plot: {model: keynes, lags: 4}
    """
    require_residuals(model)
    order, n = time_order(model.sample.timeline()), model.sample.n
    lags = lags or max(1, min(int(10 * math.log10(n)), order.span // 2))
    order.require_lags(lags, "lags")
    residuals = weighted_residuals(model)
    residuals -= residuals.mean()
    steps = np.arange(1, lags + 1)
    products = np.array([residuals @ order.lagged(residuals, lag, 0.0) for lag in steps.tolist()])
    correlations = products / (residuals @ residuals)
    reach = min(float(special.ndtri((1 + model.confidence) / 2)) / math.sqrt(n), 1.0)
    x = charts.Axis(words("charts.acf.lag"), kind="whole", domain=(0.4, lags + 0.6))
    top = min(1.0, 1.3 * max(reach, float(np.abs(correlations).max())))
    y = charts.Axis(words("charts.acf.axis"), domain=(-top, top))
    told = charts.hover_texts(steps.astype(float), correlations, x, y, words) if hover else None
    band = alt.Chart(charts.data(y=[-reach], y2=[reach])).mark_rect(color=charts.GREY, opacity=0.14)
    bars = alt.Chart(charts.data(x=steps - 0.2, x2=steps + 0.2, y=correlations, y2=0 * steps)).mark_rect()
    layers = [
        band.encode(y.y(), y2="y2"),
        charts.with_hover(bars.encode(x.x(), y.y(), x2="x2", y2="y2"), told),
        alt.Chart(charts.data(y=[0])).mark_rule().encode(y.y()),
    ]
    notes = [words("charts.acf.note", level=percent(model.confidence)), *map(words.text, order.notes)]
    notes += [words("charts.acf.effects")] if named_effects(model.sample) else []
    first = report.format_number(report.Number(correlations[0], decimals=2))
    outside = np.abs(correlations) > reach
    description = words("charts.acf.alt", lags=lags, first=first, outside=int(outside.sum()))
    return charts.figure([charts.panel(layers, height=160)], words("charts.acf.title"), description, notes)

"""Autocorrelations as bars, over the band within which those of white noise lie."""

from __future__ import annotations

import math

import numpy as np
from scipy import special

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import Array, Order


def default_lags(order: Order) -> int:
    return max(1, min(int(10 * math.log10(len(order.positions))), order.span // 2))


def noise_bound(n: int, confidence: float) -> float:
    return min(float(special.ndtri((1 + confidence) / 2)) / math.sqrt(n), 1.0)


def bars(
    correlations: Array, reach: float, title: str, words: report.Words, *, hover: bool
) -> list[alt.Chart]:
    steps = np.arange(1, len(correlations) + 1)
    x = charts.Axis(words("charts.acf.lag"), kind="whole", domain=(0.4, len(steps) + 0.6))
    top = min(1.0, 1.3 * max(reach, float(np.abs(correlations).max())))
    y = charts.Axis(title, domain=(-top, top))
    told = charts.hover_texts(steps.astype(float), correlations, x, y, words) if hover else None
    band = alt.Chart(charts.data(y=[-reach], y2=[reach])).mark_rect(color=charts.GREY, opacity=0.14)
    marks = alt.Chart(charts.data(x=steps - 0.2, x2=steps + 0.2, y=correlations, y2=0 * steps)).mark_rect()
    return [
        band.encode(y.y(), alt.Y2("y2")),
        charts.with_hover(marks.encode(x.x(), y.y(), alt.X2("x2"), alt.Y2("y2")), told),
        alt.Chart(charts.data(y=[0])).mark_rule().encode(y.y()),
    ]

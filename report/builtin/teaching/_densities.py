"""Probability laws, and charts of simulated values under their densities."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import Array

_POINTS = 121
#: The share of each tail that is left off a chart.
_TAIL = 0.002


@dataclass(frozen=True)
class Law:
    name: str
    log_density: Callable[[Array], Array]
    quantile: Callable[[float], float]


def normal(mean: float, variance: float) -> Law:
    return Law(
        "N",
        lambda x: -((x - mean) ** 2 / variance + math.log(2 * math.pi * variance)) / 2,
        lambda p: mean + math.sqrt(variance) * float(special.ndtri(p)),
    )


def student(df: int) -> Law:
    return Law(
        f"t({df})",
        lambda x: -(df + 1) / 2 * np.log1p(x**2 / df) - math.log(df) / 2 - special.betaln(0.5, df / 2),
        lambda p: float(special.stdtrit(df, p)),
    )


def chi_squared(df: int) -> Law:
    return Law(
        f"χ²({df})",
        lambda x: (df / 2 - 1) * np.log(x) - x / 2 - df / 2 * math.log(2) - special.gammaln(df / 2),
        lambda p: float(special.chdtri(df, 1 - p)),
    )


def fisher(above: int, below: int) -> Law:
    a, b = above / 2, below / 2
    return Law(
        f"F({above}, {below})",
        lambda x: a * np.log(a * x / b) - (a + b) * np.log1p(a * x / b) - np.log(x) - special.betaln(a, b),
        lambda p: float(special.fdtri(above, below, p)),
    )


def _binned(values: Array, law: Law, bins: int) -> tuple[Array, Array]:
    """Edges and densities. The values that fall off the chart still count in the total."""
    tail = 0.02 if law.name.startswith("F") else _TAIL  # Its long right tail would squeeze the rest.
    low, high = np.quantile(values, [_TAIL, 1 - tail])
    span = (min(low, law.quantile(_TAIL)), max(high, law.quantile(1 - tail)))
    counts, edges = np.histogram(values, bins, span)
    return edges, counts / (len(values) * np.diff(edges))


def _curve(law: Law, edges: Array) -> tuple[Array, Array]:
    """From the middle of the first bin, as some densities are infinite at zero."""
    x = np.linspace(edges[:2].mean(), edges[-1], _POINTS)
    return x, np.exp(law.log_density(x))


def _density_axis(words: report.Words) -> charts.Axis:
    return charts.Axis(words("simulation.density"), zero=True)


@charts.unvalidated
def histogram(
    values: Array, law: Law, title: str, words: report.Words, bins: int = 40, panels: int = 1
) -> alt.LayerChart:
    edges, heights = _binned(values, law, bins)
    x, y = charts.Axis(title, domain=(float(edges[0]), float(edges[-1]))), _density_axis(words)
    rows = charts.data(x=edges[:-1], x2=edges[1:], y=heights, y2=0 * heights)
    bars = alt.Chart(rows).mark_rect(opacity=0.55, stroke="white", strokeWidth=0.5)
    layers = [bars.encode(x.x(), y.y(), alt.X2("x2"), alt.Y2("y2")), charts.line(*_curve(law, edges), x, y)]
    return charts.panel(layers, None, **charts.panel_size(panels))


@charts.unvalidated
def overlaid(series: Mapping[str, tuple[Array, Law]], title: str, words: report.Words) -> alt.LayerChart:
    channels = (
        charts.Axis(title).x(),
        _density_axis(words).y(),
        alt.Color("series:N", **charts.legend(list(series))),
    )
    layers = []
    for name, (values, law) in series.items():
        edges, heights = _binned(values, law, 30)
        steps = charts.data(x=edges, y=np.append(heights, heights[-1]), series=[name] * len(edges))
        layers.append(alt.Chart(steps).mark_line(interpolate="step-after", strokeWidth=1).encode(*channels))
        x, y = _curve(law, edges)
        layers.append(alt.Chart(charts.data(x=x, y=y, series=[name] * _POINTS)).mark_line().encode(*channels))
    return charts.panel(layers)

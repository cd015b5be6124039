"""Probability laws, and charts of simulated values under their densities."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

import report
from report.builtin.charts._drawing import ACCENT, Axis, Spec, hover_texts, layer, legend, view

_POINTS = 121
#: The share of each tail that is left off a chart.
_TAIL = 0.002


@dataclass(frozen=True)
class Law:
    name: str
    log_density: Callable[[report.Array], report.Array]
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


def _binned(values: report.Array, law: Law, bins: int) -> tuple[report.Array, report.Array]:
    """Edges and densities. The values that fall off the chart still count in the total."""
    tail = 0.02 if law.name.startswith("F") else _TAIL  # Its long right tail would squeeze the rest.
    low, high = np.quantile(values, [_TAIL, 1 - tail])
    span = (min(low, law.quantile(_TAIL)), max(high, law.quantile(1 - tail)))
    counts, edges = np.histogram(values, bins, span)
    return edges, counts / (len(values) * np.diff(edges))


def _curve(law: Law, edges: report.Array) -> dict[str, report.Array]:
    """From the middle of the first bin, as some densities are infinite at zero."""
    x = np.linspace(edges[:2].mean(), edges[-1], _POINTS)
    return {"x": x, "y": np.exp(law.log_density(x))}


def _density_axis(words: report.Words) -> Axis:
    return Axis(words("simulation.density"), zero=True)


def histogram(values: report.Array, law: Law, title: str, words: report.Words, bins: int = 40) -> Spec:
    edges, heights = _binned(values, law, bins)
    x, y = Axis(title, domain=(float(edges[0]), float(edges[-1]))), _density_axis(words)
    told = hover_texts((edges[:-1] + edges[1:]) / 2, heights, x, y, words)
    bars = {"x": edges[:-1], "x2": edges[1:], "y": heights, "y2": 0 * heights, "description": told}
    mark = {"type": "rect", "opacity": 0.55, "stroke": "white", "strokeWidth": 0.5}
    return view([layer(mark, bars), layer({"type": "line", "color": ACCENT}, _curve(law, edges))], x, y)


def overlaid(series: Mapping[str, tuple[report.Array, Law]], title: str, words: report.Words) -> Spec:
    layers, colours = [], legend(list(series))
    for name, (values, law) in series.items():
        edges, heights = _binned(values, law, 30)
        steps = {"x": edges, "y": np.append(heights, heights[-1]), "color": [name] * len(edges)}
        layers.append(
            layer({"type": "line", "interpolate": "step-after", "strokeWidth": 1}, steps, color=colours)
        )
        layers.append(
            layer({"type": "line"}, {**_curve(law, edges), "color": [name] * _POINTS}, color=colours)
        )
    return view(layers, Axis(title), _density_axis(words))

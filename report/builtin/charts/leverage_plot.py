from __future__ import annotations

import numpy as np

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import (
    Influence,
    influences,
    most_influential,
    parameter_count,
    require_leverages,
)
from report.kits.text import row_names

_NAMED = 3
_DISTANCE = 0.5


@report.output
@charts.unvalidated
def leverage_plot(words: report.Words, *, model: report.Model, hover: bool = False) -> report.Chart:
    """Standardized residuals against leverage, naming the three rows that move the fit most.

    `hover: true` shows each point's name and values under the pointer.

    Example:
        leverage_plot: keynes
    """
    require_leverages(model)
    cloud, top = charts.Cloud(), None
    for block in influences(model):
        cloud.add(block.leverage, block.standardized, block.positions)
        top = most_influential(top, block, model, _NAMED)
    assert top is not None
    if np.isclose(cloud.bounds[0][0], cloud.bounds[1][0], atol=0):
        raise report.NotApplicable("every row has the same leverage", "Use `residual_plot` or `influence`.")
    names = row_names(model.sample, top.positions, words)
    x, y = charts.Axis(words("tables.influence.leverage")), charts.Axis(words("charts.standardized"))
    contours = _contours(cloud, parameter_count(model), x, y)
    layers = [
        cloud.marks(x, y, words, model.sample, hover=hover),
        charts.rule(y=0),
        *contours,
        *_labels(top, names, cloud, x, y),
    ]
    largest = report.format_number(report.Number(float(top.cooks_distance(model)[0]), digits=2))
    notes = [words("charts.leverage.note"), *([words("charts.leverage.contour")] if contours else [])]
    if exact := model.sample.n - cloud.count:
        notes.append(words("tables.influence.exact", count=exact))
    summary = words("charts.leverage.largest", name=names[0], distance=largest)
    return charts.figure(
        [charts.panel(layers)],
        words("charts.leverage.title"),
        words("charts.leverage.alt", summary=summary),
        [*notes, summary, *cloud.notes(words)],
    )


def _contours(cloud: charts.Cloud, count: int, x: charts.Axis, y: charts.Axis) -> list[alt.Chart]:
    """Where Cook's distance, r²·h / (k·(1 − h)), is 0.5, as far as that is among the points."""
    low, high = cloud.bounds
    reach = 1.1 * max(-low[1], high[1])
    start = max(low[0], _DISTANCE * count / (reach**2 + _DISTANCE * count))
    if start >= high[0]:
        return []
    leverage = np.linspace(start, high[0], 25)
    residual = np.sqrt(_DISTANCE * count * (1 - leverage) / leverage)
    rows = charts.data(x=np.tile(leverage, 2), y=np.append(residual, -residual), side=[1] * 25 + [2] * 25)
    curves = alt.Chart(rows).mark_line(color=charts.ACCENT, strokeWidth=1, strokeDash=[5, 3])
    return [curves.encode(x.x(), y.y(), alt.Detail("side:N"))]


def _labels(
    top: Influence, names: list[str], cloud: charts.Cloud, x: charts.Axis, y: charts.Axis
) -> list[alt.Chart]:
    """Each on the side that faces the middle, and a line lower if it would cover an earlier one."""
    low, high = cloud.bounds
    across, up = ((np.array([top.leverage, top.standardized]).T - low) / np.maximum(high - low, 1e-300)).T
    layers, heights = [], up.copy()
    for place, name in enumerate(names):
        near = np.abs(across[:place] - across[place]) < 0.3
        while (np.abs(heights[:place][near] - heights[place]) < 0.06).any():
            heights[place] -= 0.01
        is_right, drop = across[place] > 0.5, round(204 * (up[place] - heights[place]))
        row = charts.data(x=top.leverage[[place]], y=top.standardized[[place]], text=[name])
        label = alt.Chart(row).mark_text(
            align="right" if is_right else "left", dx=-7 if is_right else 7, dy=drop
        )
        layers.append(label.encode(x.x(), y.y(), alt.Text("text:N")))
    return layers

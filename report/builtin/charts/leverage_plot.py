import numpy as np

import report
from report.builtin._influence import (
    Influence,
    influences,
    most_influential,
    parameters,
    require_leverages,
)
from report.builtin._labels import row_names
from report.builtin.charts._cloud import Cloud
from report.builtin.charts._drawing import ACCENT, Axis, Spec, figure, layer, rule, view

_NAMED = 3
_DISTANCE = 0.5


@report.output
def leverage_plot(words: report.Words, *, model: report.Model) -> report.Chart:
    """Standardized residuals against leverage, naming the three rows that move the fit most.

    Example:
        leverage_plot: keynes
    """
    require_leverages(model)
    cloud, top = Cloud(), None
    for block in influences(model):
        cloud.add(block.leverage, block.standardized, block.positions)
        top = most_influential(top, block, model, _NAMED)
    assert top is not None
    if np.isclose(cloud.bounds[0][0], cloud.bounds[1][0], atol=0):
        raise report.NotApplicable("every row has the same leverage", "Use `residual_plot` or `influence`.")
    names = row_names(model.sample, top.positions, words)
    x, y = Axis(words("tables.influence.leverage")), Axis(words("charts.standardized"))
    contours = _contours(cloud, parameters(model))
    layers = [cloud.marks(x, y, model.sample, words), rule(y=0), *contours, *_labels(top, names, cloud)]
    largest = report.format_number(report.Number(float(top.cooks_distance(model)[0]), digits=2))
    notes = [words("charts.leverage.note"), *([words("charts.leverage.contour")] if contours else [])]
    if exact := model.sample.n - cloud.count:
        notes.append(words("tables.influence.exact", count=exact))
    summary = words("charts.leverage.largest", name=names[0], distance=largest)
    return figure(
        [view(layers, x, y)],
        words("charts.leverage.title"),
        words("charts.leverage.alt", summary=summary),
        [*notes, summary, *cloud.notes(words)],
    )


def _contours(cloud: Cloud, count: int) -> list[Spec]:
    """Where Cook's distance, r²·h / (k·(1 − h)), is 0.5, as far as that is among the points."""
    low, high = cloud.bounds
    reach = 1.1 * max(-low[1], high[1])
    start = max(low[0], _DISTANCE * count / (reach**2 + _DISTANCE * count))
    if start >= high[0]:
        return []
    leverage = np.linspace(start, high[0], 25)
    residual = np.sqrt(_DISTANCE * count * (1 - leverage) / leverage)
    columns = {"x": np.tile(leverage, 2), "y": np.append(residual, -residual), "detail": [1] * 25 + [2] * 25}
    mark = {"type": "line", "color": ACCENT, "strokeWidth": 1, "strokeDash": [5, 3]}
    return [layer(mark, columns, detail={"type": "nominal"})]


def _labels(top: Influence, names: list[str], cloud: Cloud) -> list[Spec]:
    """Each on the side that faces the middle, and a line lower if it would cover an earlier one."""
    low, high = cloud.bounds
    across, up = ((np.array([top.leverage, top.standardized]).T - low) / np.maximum(high - low, 1e-300)).T
    layers, heights = [], up.copy()
    for place, name in enumerate(names):
        near = np.abs(across[:place] - across[place]) < 0.3
        while (np.abs(heights[:place][near] - heights[place]) < 0.06).any():
            heights[place] -= 0.01
        side = {"align": "right", "dx": -7} if across[place] > 0.5 else {"align": "left", "dx": 7}
        mark = {"type": "text", "dy": round(204 * (up[place] - heights[place])), **side}
        layers.append(
            layer(mark, {"x": top.leverage[[place]], "y": top.standardized[[place]], "text": [name]})
        )
    return layers

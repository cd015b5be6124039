"""Layers become panels, and panels become a figure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import report
from report.kits.charts.library import alt

_P = ParamSpec("_P")
_T = TypeVar("_T")

#: More panels than this do not fit on a page.
MOST_PANELS = 18
#: Up to this many panels stand two to a row. More would fill most of a page, so they go three to a row.
LARGE_PANELS = 4
#: What altair moves from a layer up to its panel.
_LIFTED = ("params", "width", "height", "view")


def unvalidated(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Decorate a function so that altair does not check each object that it makes, which is slow.

    Check the finished chart in a test instead, with `chart.to_dict()`.
    """

    @wraps(function)
    def unchecked(*arguments: _P.args, **options: _P.kwargs) -> _T:
        with alt.utils.schemapi.debug_mode(False):
            return function(*arguments, **options)

    return unchecked


def panel(
    layers: Sequence[alt.Chart],
    title: str | None = None,
    *,
    width: float | None = None,
    height: float | None = None,
) -> alt.LayerChart:
    """Layers on one pair of axes, the last on top. By default it is as wide as the page's text."""
    given: dict[str, Any] = {"title": title, "width": width, "height": height}
    # Unlike the constructor, `properties` validates even inside `unvalidated`.
    given = {key: value for key, value in given.items() if value is not None}
    if any(getattr(each, key, alt.Undefined) is not alt.Undefined for each in layers for key in _LIFTED):
        return alt.LayerChart(layer=layers, **given)
    # The constructor would copy every layer twice, in search of those.
    chart = alt.LayerChart(**given)
    chart["layer"] = list(layers)
    return chart


def panel_size(count: int) -> dict[str, int]:
    """The `width` and `height` for each of this many panels in one figure."""
    if count == 1:
        return {}
    return {"width": 215, "height": 150} if count <= LARGE_PANELS else {"width": 135, "height": 100}


def figure(
    panels: Sequence[alt.LayerChart],
    title: str,
    description: str,
    notes: Sequence[str] = (),
    *,
    columns: int | None = None,
    shared: Sequence[str] = (),
) -> report.Chart:
    """One panel, or several in a grid whose `shared` axes ("x", "y") have one scale.

    `description` is the alternative text. A note that is repeated is shown once.
    """
    chart: alt.TopLevelMixin = panels[0]
    if len(panels) > 1:
        # The theme counts ticks from the chart's width, which a grid does not have.
        width = 480 if panels[0]["width"] is alt.Undefined else panels[0]["width"]
        scales: dict[str, Any] = dict.fromkeys(shared, "shared")
        chart = alt.ConcatChart(
            concat=panels,
            columns=columns or (2 if len(panels) <= LARGE_PANELS else 3),
            spacing=18,
            resolve=alt.Resolve(scale=alt.ScaleResolveMap(**scales)),
            config=alt.Config(axisXQuantitative=alt.AxisConfig(tickCount=max(3, width // 55))),
        )
    return report.Chart(chart, title, description, list(dict.fromkeys(notes)))

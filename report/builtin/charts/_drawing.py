"""Altair charts from plain mappings.

Altair's own classes validate and copy at every step, which costs more than drawing the chart does. So layers
are mappings, rows are one JSON string, and the tests hold the result to Vega-Lite's schema.
Fields have fixed names, since Vega-Lite reads dots and brackets in a name as a path.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

import report
from report.builtin.tables._labels import labelled

Spec: TypeAlias = dict[str, Any]

ACCENT, INK, GREY = "#D55E00", "#22262b", "#70767d"
#: More series than this cannot be told apart by colour.
MOST_COLOURS = 8
_DAY = 86_400_000
_DATE_FORMATS = ((6 * 365, "%Y"), (200, "%Y-%m"), (6, "%Y-%m-%d"), (0, "%Y-%m-%d %H:%M"))
_YEARS = (1500, 2200)


@dataclass(frozen=True)
class Axis:
    """`name` is the title without its unit. Dates are in milliseconds, and `span` is their range."""

    title: str
    name: str = ""
    kind: Literal["number", "whole", "count", "date"] = "number"
    span: float = 0
    zero: bool = False
    domain: tuple[float, float] | None = None

    def says(self, value: float) -> str:
        """The value as hover text."""
        if self.kind == "date":
            moment = datetime(1970, 1, 1, tzinfo=UTC) + np.timedelta64(round(value), "ms").item()
            text = moment.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")
        else:
            whole = value == int(value) and abs(value) < 1e15
            text = report.format_number(int(value) if whole else value)
        return f"{self.name or self.title} = {text}"

    @property
    def encoding(self) -> Spec:
        scale: Spec = {"domain": list(self.domain), "nice": False} if self.domain else {}
        if self.kind == "date":
            layout = next(layout for days, layout in _DATE_FORMATS if self.span >= days * _DAY)
            guide = {"title": self.title, "format": layout, "tickCount": 5}
            return {"type": "temporal", "scale": scale | {"padding": 8}, "axis": guide}
        guide = {"title": self.title}
        if self.kind != "number":
            guide |= {"format": "d" if self.kind == "whole" else ",d", "tickMinStep": 1}
        scale |= {"zero": self.zero} | ({} if self.zero or self.domain else {"padding": 8, "nice": False})
        return {"type": "quantitative", "scale": scale, "axis": guide}


def axis_of(
    variable: report.Variable, data: report.Dataset, low: float, high: float, words: report.Words
) -> Axis:
    title, name = labelled(variable, words), words.text(variable.label)
    if variable.type == "date":
        return Axis(title, name, "date", high - low)
    is_whole = variable.name in data.schema and data.schema[variable.name].is_integer()
    is_year = variable.name == data.time or (is_whole and _YEARS[0] <= low <= high <= _YEARS[1])
    return Axis(title, name, "whole" if is_year else "number")


def as_number(variable: report.Variable) -> pl.Expr:
    return (variable.expr.dt.epoch("ms") if variable.type == "date" else variable.expr).cast(pl.Float64)


def layer(mark: Spec, columns: Mapping[str, Any], **channels: Spec) -> Spec:
    """Each column feeds the channel of its name. `channels` adds to a channel's definition."""
    values = [_plain(column) for column in columns.values()]
    rows = json.dumps([dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)])
    encoding = {name: {"field": name} | channels.get(name, {}) for name in columns}
    return {
        "data": {"values": rows, "format": {"type": "json"}},
        "mark": mark if "description" in columns else mark | {"aria": False},
        "encoding": encoding,
    }


def rule(**place: float) -> Spec:
    return layer({"type": "rule", "strokeDash": [4, 3]}, {name: [value] for name, value in place.items()})


def legend(names: Sequence[str], title: str | None = None) -> Spec:
    """For a channel that tells series apart, in this order."""
    columns = max(1, min(4, 64 // (6 + max(map(len, names)))))
    return {
        "type": "nominal",
        "scale": {"domain": list(names)},
        "legend": {"title": title, "columns": columns},
    }


def view(layers: Sequence[Spec], x: Axis | Spec, y: Axis | Spec, **properties: object) -> Spec:
    """Layers on one pair of axes. An axis of categories is given as its channel's definition."""
    for channel, axis in (("x", x), ("y", y)):
        definition = axis.encoding if isinstance(axis, Axis) else axis
        for each in (each for each in layers if channel in each["encoding"]):
            each["encoding"][channel] |= definition
            definition = {"type": definition["type"]}
    return {"layer": list(layers), **properties}


def panel_size(count: int) -> Spec:
    """The width and height of each of this many views in one figure."""
    if count == 1:
        return {}
    return {"width": 215, "height": 150} if count <= 6 else {"width": 135, "height": 100}


def figure(
    views: Sequence[Spec],
    title: str,
    description: str,
    notes: Sequence[str] = (),
    *,
    columns: int | None = None,
    shared: Sequence[str] = (),
) -> report.Chart:
    """One view, or several in a grid whose `shared` axes have one scale."""
    import altair as alt
    from altair.utils.schemapi import debug_mode

    chart: alt.TopLevelMixin
    with debug_mode(False):
        if len(views) == 1:
            layers: Any = [alt.LayerSpec(layer=views[0]["layer"])]
            chart = alt.LayerChart(**views[0] | {"layer": layers})
        else:
            panels: Any = [alt.LayerSpec(**each) for each in views]
            # The theme counts ticks from the chart's width, which a grid does not have.
            ticks = {"tickCount": max(3, views[0].get("width", 480) // 55)}
            chart = alt.ConcatChart(
                concat=panels,
                columns=columns or (2 if len(views) <= 6 else 3),
                spacing=18,
                resolve={"scale": dict.fromkeys(shared, "shared")},
                config={"axisXQuantitative": ticks},
            )
    return report.Chart(chart, title, description, list(dict.fromkeys(notes)))


def _plain(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray):
        return [*np.where(np.isfinite(column), column.astype(object), np.array(None))]
    return list(column)

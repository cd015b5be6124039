"""Altair charts from plain mappings.

Altair's own classes validate and copy at every step, which costs more than drawing the chart does. So layers
are mappings, rows are one JSON string, and the tests hold the result to Vega-Lite's schema.
Fields have fixed names, since Vega-Lite reads dots and brackets in a name as a path.
"""

import json
import math
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

import report
from report.builtin._labels import labelled, with_unit

Spec: TypeAlias = dict[str, Any]

ACCENT, INK, GREY = "#D55E00", "#22262b", "#70767d"
#: More series than this cannot be told apart by colour.
MOST_COLOURS = 8
#: Up to this many views stand two to a row. More would fill most of a page, so they go three to a row.
LARGE_PANELS = 4
#: More panels than this do not fit on a page.
MOST_PANELS = 18
#: In milliseconds, which is how Vega takes a date.
DAY = 86_400_000
_DATE_FORMATS = ((6 * 365, "%Y"), (200, "%Y-%m"), (6, "%Y-%m-%d"), (0, "%Y-%m-%d %H:%M"))
_YEARS = (1500, 2200)
_PLAIN = (1e-4, 1e9)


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
            moment = datetime(1970, 1, 1) + timedelta(milliseconds=round(value))
            text = moment.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")
        else:
            whole = value == int(value) and abs(value) < 1e15
            text = report.format_number(int(value) if whole else value)
        return f"{self.name or self.title} = {text}"

    @property
    def encoding(self) -> Spec:
        scale: Spec = {"domain": list(self.domain), "nice": False} if self.domain else {}
        if self.kind == "date":
            layout = next(layout for days, layout in _DATE_FORMATS if self.span >= days * DAY)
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


def fitted_axis(model: report.Model, words: report.Words) -> Axis:
    name = words("charts.fitted")
    return Axis(with_unit(name, model.sample.outcome.unit, words), name)


def time_of(data: report.Dataset) -> report.Variable:
    """The time column by what it means, so that 199012 and 199101 are a month apart."""
    if data.time is None:
        raise report.NotApplicable("the dataset names no time column", "Add `time: COLUMN` to the dataset.")
    is_date = data.schema[report.TIME].is_temporal()
    return replace(data.column(data.time), expr=pl.col(report.TIME), type="date" if is_date else "number")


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


def hover_texts(across: report.Array, up: report.Array, x: Axis, y: Axis, words: report.Words) -> list[str]:
    comma = words("tables.comma")
    return [f"{x.says(a)}{comma}{y.says(b)}" for a, b in zip(across.tolist(), up.tolist(), strict=True)]


def rule(**place: float) -> Spec:
    return layer({"type": "rule", "strokeDash": [4, 3]}, {name: [value] for name, value in place.items()})


def legend(names: Sequence[str], title: str | None = None) -> Spec:
    """For a channel that tells series apart, in this order."""
    columns = max(1, min(4, 480 // (50 + max(map(_pixels, names)))))
    return {
        "type": "nominal",
        "scale": {"domain": list(names)},
        "legend": {"title": title, "titleOrient": "left", "columns": columns, "symbolOpacity": 1},
    }


def unlisted(names: Sequence[str]) -> Spec:
    """The same colours with no legend. Under the very same domain, Vega-Lite would drop the other's too."""
    return {"type": "nominal", "scale": {"domain": [*names, None]}, "legend": None}


def view(layers: Sequence[Spec], x: Axis | Spec, y: Axis | Spec, **properties: object) -> Spec:
    """Layers on one pair of axes. An axis of categories is given as its channel's definition."""
    for channel, axis in (("x", x), ("y", y)):
        definition = axis.encoding if isinstance(axis, Axis) else axis
        if isinstance(axis, Axis) and axis.kind == "number":
            definition["axis"] |= _number_format(layers, channel)
        for each in (each for each in layers if channel in each["encoding"]):
            each["encoding"][channel] |= definition
            definition = {"type": definition["type"]}
    return {"layer": list(layers), **properties}


def panel_size(count: int) -> Spec:
    """The width and height of each of this many views in one figure."""
    if count == 1:
        return {}
    return {"width": 215, "height": 150} if count <= LARGE_PANELS else {"width": 135, "height": 100}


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

    for each in views:
        _wrap_titles(each)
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
                columns=columns or (2 if len(views) <= LARGE_PANELS else 3),
                spacing=18,
                resolve={"scale": dict.fromkeys(shared, "shared")},
                config={"axisXQuantitative": ticks},
            )
    return report.Chart(chart, title, description, list(dict.fromkeys(notes)))


def _number_format(layers: Sequence[Spec], channel: str) -> Spec:
    """Vega would write out every zero of a huge or tiny number, and round a lone value to a whole one."""
    rows = (
        row for each in layers if channel in each["encoding"] for row in json.loads(each["data"]["values"])
    )
    values = [row[channel] for row in rows if row[channel] is not None] or [0]
    low, high = min(values), max(values)
    if low == high:
        return {"format": ",.6~g"}
    return {} if _PLAIN[0] < max(-low, high) < _PLAIN[1] else {"format": "~e"}


def _wrap_titles(drawn: Spec) -> None:
    """Vega never wraps a title, and one longer than its axis runs into the next panel."""
    width, height = drawn.get("width", 480), drawn.get("height", 220)
    holders = [(drawn, width)] + [
        (each["encoding"].get(channel, {}).get("axis", {}), pixels + 20)
        for each in drawn["layer"]
        for channel, pixels in (("x", width), ("y", height))
    ]
    for holder, pixels in holders:
        if isinstance(title := holder.get("title"), str) and title.strip():
            letters = pixels * len(title) // _pixels(title)
            holder["title"] = textwrap.wrap(title, letters) if len(title) > letters else title


def _pixels(text: str) -> int:
    return sum(12 if unicodedata.east_asian_width(letter) in "WF" else 6 for letter in text)


def _plain(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray):
        return [value if math.isfinite(value) else None for value in column.tolist()]
    return list(column)

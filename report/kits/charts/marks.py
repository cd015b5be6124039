"""A chart's rows and colours, and the layers that most charts have."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

import report
from report.kits.charts.axes import Axis
from report.kits.charts.library import alt
from report.modeling.blocks import Array
from report.text.widths import text_width

#: For the data, for what is fitted to them, for emphasis, and for what is only a reference.
BLUE, ACCENT, INK, GREY = "#0072B2", "#D55E00", "#22262b", "#70767d"
#: More series than this cannot be told apart by colour.
MOST_COLOURS = 8


def data(**columns: Iterable[object]) -> alt.InlineData:
    """Rows for `alt.Chart`, from arrays, lists or polars series of one length.

    Choose the field names yourself, and put the data's own names in titles: Vega-Lite reads a dot or a
    bracket in a field's name as a path. A missing or infinite number leaves a gap. A polars date becomes
    milliseconds. Say each field's type when you encode it, as in `"x:Q"`, or use an `Axis`.
    """
    if odd := [name for name in columns if not name.isidentifier()]:
        raise ValueError(f"a chart's field needs a plain name such as `x`, not `{odd[0]}`")
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*map(_plain, columns.values()), strict=True)]
    # As one string, the rows are not visited each time that altair copies or converts the chart.
    return alt.InlineData(values=json.dumps(rows), format=alt.JsonDataFormat(type="json"))


def line(across: Iterable[float], up: Iterable[float], x: Axis, y: Axis, **style: Any) -> alt.Chart:
    """A line in the accent colour. `style` is passed to `mark_line`."""
    style = {"color": ACCENT, **style}
    layer: alt.Chart = alt.Chart(data(x=across, y=up)).mark_line(**style).encode(x.x(), y.y())
    return layer


def band(
    across: Iterable[float], low: Iterable[float], high: Iterable[float], x: Axis, y: Axis, **style: Any
) -> alt.Chart:
    """A pale band from `low` to `high`. `style` is passed to `mark_area`."""
    style = {"color": GREY, "opacity": 0.14, **style}
    layer: alt.Chart = (
        alt.Chart(data(x=across, y=low, y2=high)).mark_area(**style).encode(x.x(), y.y(), alt.Y2("y2"))
    )
    return layer


def rule(*, x: float | None = None, y: float | None = None) -> alt.Chart:
    """A dashed line across the panel: upright at `x`, or level at `y`."""
    if (x is None) == (y is None):
        raise ValueError("a rule takes either `x` or `y`")
    dashed = alt.Chart(data(at=[x if y is None else y])).mark_rule(strokeDash=[4, 3])
    layer: alt.Chart = dashed.encode(alt.X("at:Q") if y is None else alt.Y("at:Q"))
    return layer


def points(
    across: Array,
    up: Array,
    x: Axis,
    y: Axis,
    *,
    hover: Sequence[str] | None = None,
    series: Sequence[str] | None = None,
    **style: Any,
) -> alt.Chart:
    """Dots that are smaller and paler the more there are. `style` is passed to `mark_point`.

    `hover` is each dot's hover text. `series` is kept in the field `series`, for you to encode.
    """
    count = len(across)
    size, opacity = (42, 0.9) if count <= 60 else (24, 0.6) if count <= 300 else (16, 0.45)
    rows = data(x=across, y=up, **({} if series is None else {"series": series}))
    style = {"size": size, "opacity": opacity, **style}
    dots = alt.Chart(rows).mark_point(**style)
    return with_hover(dots.encode(x.x(), y.y()), hover)


def with_hover(chart: alt.Chart, texts: Sequence[str] | None) -> alt.Chart:
    """A layer made from `data`, with hover text for each row; unchanged if `texts` is None.

    Anyone who has the page can read the texts, so give them only where the spec says `hover: true`.
    """
    if texts is None:
        return chart
    rows = json.loads(chart["data"]["values"])
    told = chart.encode(alt.Description("hover:N"))
    told["data"] = data(
        **{name: [row[name] for row in rows] for name in (rows[0] if rows else ())}, hover=texts
    )
    return told


def hover_texts(
    across: Array, up: Array, x: Axis, y: Axis, words: report.Words, names: Sequence[str] = ()
) -> list[str]:
    """Each point's two values in words, after its name if there are `names`."""
    comma = words("tables.comma")
    told = [f"{x.says(a)}{comma}{y.says(b)}" for a, b in zip(across.tolist(), up.tolist(), strict=True)]
    if not names:
        return told
    return [words("model.group", label=name, group=text) for name, text in zip(names, told, strict=True)]


def legend(names: Sequence[str], title: str | None = None, **style: Any) -> dict[str, Any]:
    """Settings for a channel that tells series apart, in this order: `alt.Color("s:N", **legend(names))`."""
    columns = max(1, min(4, 480 // (50 + max(map(text_width, names)))))
    guide = alt.Legend(title=title, titleOrient="left", columns=columns, symbolOpacity=1, **style)
    return {"scale": alt.Scale(domain=list(names)), "legend": guide}


def no_legend(names: Sequence[str]) -> dict[str, Any]:
    """The colours of `legend` for a second channel, such as the fill of a line's band."""
    # Under the very same domain, Vega-Lite would drop the other channel's legend too.
    return {"scale": alt.Scale(domain=[*names, None]), "legend": None}


def _plain(column: Iterable[object]) -> list[object]:
    if isinstance(column, pl.Series) and column.dtype in (pl.Date, pl.Datetime):
        column = column.dt.epoch("ms")
    values = column.tolist() if isinstance(column, np.ndarray) else column
    plain = (value.item() if isinstance(value, np.generic) else value for value in values)
    return [None if isinstance(value, float) and not math.isfinite(value) else value for value in plain]

"""Mends what Vega-Lite does badly on any chart's axes: ticks, number formats and long titles."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any, TypeAlias

from report.text.widths import text_width

_Json: TypeAlias = dict[str, Any]

_PLAIN = (1e-4, 1e9)
_YEARS = (1500, 2200)
#: An axis that spans more than this has no room for ticks between whole numbers.
_SHORT_SPAN = 50
_BETWEEN = "datum.value % 1 != 0"
_COUNTS = ("count", "distinct", "valid", "missing")


def mend_axes(spec: _Json) -> None:
    """Change a Vega-Lite specification in place. What a chart sets for itself is kept."""
    datasets = {name: _rows(values) for name, values in spec.get("datasets", {}).items()}
    default = spec["config"]["view"]
    for panel, layers in _panels(spec, None, datasets):
        width, height = panel.get("width"), panel.get("height")
        width = width if isinstance(width, int | float) else default["continuousWidth"]
        height = height if isinstance(height, int | float) else default["continuousHeight"]
        _wrap_title(panel, width)
        for channel, pixels in (("x", width), ("y", height)):
            fields = [encoding[channel] for encoding, _ in layers if _has_axis(encoding.get(channel))]
            for field in fields:
                _wrap_title(field.get("axis", {}), pixels + 20)
            if fields and all(_is_linear(field) for field in fields):
                own = {key: value for field in fields for key, value in field.get("axis", {}).items()}
                added = _number_settings(own, fields, _values(layers, channel))
                if added:
                    fields[0]["axis"] = added | fields[0].get("axis", {})


def _rows(values: object) -> list[_Json] | None:
    if isinstance(values, str) and values.startswith("[{"):
        values = json.loads(values)
    return values if isinstance(values, list) and all(isinstance(row, dict) for row in values) else None


def _own_rows(node: _Json, inherited: list[_Json] | None, datasets: _Json) -> list[_Json] | None:
    """The rows that a part of the chart draws, or None if only Vega can tell."""
    if "transform" in node:
        return None
    if data := node.get("data"):
        return datasets.get(data["name"]) if "name" in data else _rows(data.get("values"))
    return inherited


def _panels(
    node: _Json, rows: list[_Json] | None, datasets: _Json
) -> Iterator[tuple[_Json, list[tuple[_Json, list[_Json] | None]]]]:
    if "mark" in node or "layer" in node:
        yield node, list(_layers(node, {}, rows, datasets))
        return
    children = [child for key in ("concat", "hconcat", "vconcat") for child in node.get(key, [])]
    for child in [node["spec"]] if "spec" in node else children:
        yield from _panels(child, _own_rows(node, rows, datasets), datasets)


def _layers(
    node: _Json, shared: _Json, rows: list[_Json] | None, datasets: _Json
) -> Iterator[tuple[_Json, list[_Json] | None]]:
    """Each layer's encoding and rows."""
    encoding, rows = shared | node.get("encoding", {}), _own_rows(node, rows, datasets)
    if "mark" in node:
        yield encoding, rows
    for child in node.get("layer", []):
        yield from _layers(child, encoding, rows, datasets)


def _has_axis(field: _Json | None) -> bool:
    return field is not None and "type" in field and field.get("axis", {}) is not None


def _is_linear(field: _Json) -> bool:
    scale = field.get("scale") or {}
    return (field["type"], scale.get("type", "linear")) == ("quantitative", "linear")


def _values(layers: list[tuple[_Json, list[_Json] | None]], channel: str) -> list[float]:
    """Every number drawn along the axis, or none if Vega computes some of them."""
    values: list[float] = []
    for encoding, rows in layers:
        for field in filter(None, (encoding.get(channel), encoding.get(f"{channel}2"))):
            name = field.get("field")
            if (
                rows is None
                or not isinstance(name, str)
                or any(map(field.get, ("aggregate", "bin", "stack")))
            ):
                return []
            values += [row[name] for row in rows if isinstance(row.get(name), int | float)]
    return [value for value in values if value == value]


def _number_settings(own: _Json, fields: list[_Json], values: list[float]) -> _Json:
    if own.keys() & {"values", "labelExpr", "formatType"}:
        return {}
    low, high = min(values, default=0), max(values, default=0)
    layout, added = own.get("format"), {}
    if layout is None:
        are_counts = all(field.get("aggregate") in _COUNTS and not field.get("stack") for field in fields)
        is_whole = are_counts or (low < high and all(value % 1 == 0 for value in values))
        # Vega would write out every zero of a huge or tiny number, and round a lone value to a whole one.
        if values and low == high:
            added = {"format": ",.6~g"}
        elif values and not _PLAIN[0] < max(-low, high) < _PLAIN[1]:
            added = {"format": "~e"}
        elif is_whole and _YEARS[0] <= low <= high <= _YEARS[1]:
            added = {"format": "d"}
    else:
        is_whole = str(layout).endswith(("d", ".0f"))
    if not is_whole or high - low > _SHORT_SPAN:
        return added
    # Vega's `tickMinStep` still lets halves through, and 1987.5 would read 1988.
    unseen = {"condition": {"test": _BETWEEN, "value": 0}, "value": 1}
    label = f"{_BETWEEN} ? '' : replace(datum.label, regexp('[.]0+$'), '')"
    return added | {"labelExpr": label, "tickOpacity": unseen, "gridOpacity": unseen}


def _wrap_title(holder: _Json, pixels: float) -> None:
    """Vega never wraps a title, and one longer than its axis runs into the next panel."""
    if isinstance(title := holder.get("title"), str) and title.strip():
        letters = max(1, int(pixels * len(title) // text_width(title)))
        holder["title"] = textwrap.wrap(title, letters) if len(title) > letters else title

"""A spec's choices for any chart, made on its Vega-Lite specification: axes, size, direction and bands."""

import copy
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Any, TypeAlias

from report.errors import ReportError
from report.records.document import Chart, ChartLook
from report.render.chart_greys import in_greys
from report.text.widths import text_width

_Json: TypeAlias = dict[str, Any]

_PIXELS_PER_CM = 96 / 2.54
#: About what a panel's axes and the gap to the next panel take, in pixels.
_AROUND_PANEL = 66
_ACROSS = ("x", "x2", "xOffset", "x2Offset", "xError", "xError2")
_TURNED = {name: "y" + name[1:] for name in _ACROSS} | {"y" + name[1:]: name for name in _ACROSS}
_OTHER_STEP = {"step-after": "step-before", "step-before": "step-after"}
_DISCRETE = ("nominal", "ordinal")


def apply_look(spec: _Json, chart: Chart) -> None:
    """Change the specification in place."""
    look = chart.look
    if look == ChartLook():
        return
    spec.update(copy.deepcopy(spec))  # Parts of it are the chart's own, and the theme's.
    panels = []
    for panel in _panels(spec):
        if not look.bands:
            _without_bands(panel, {})
        units = list(_units(panel, {}))
        if look.orientation and look.orientation != _orientation(units):
            _turn(panel, units, spec)
        for channel, title, limits in (
            ("x", look.x_title, look.x_limits),
            ("y", look.y_title, look.y_limits),
        ):
            for unit in units:
                _set_axis(unit, channel, title, limits, chart.title)
        panels.append((panel, units))
    _resize(spec, [panel for panel, _ in panels], look)
    if look.black_and_white:
        in_greys(spec, [units for _, units in panels])


def _panels(node: _Json) -> Iterator[_Json]:
    if "mark" in node or "layer" in node:
        yield node
    for key in ("concat", "hconcat", "vconcat"):
        for child in node.get(key, []):
            yield from _panels(child)
    if "spec" in node:
        yield from _panels(node["spec"])


def _units(node: _Json, shared: _Json) -> Iterator[_Json]:
    """The parts that have a mark, each with its whole encoding and its mark as a mapping."""
    encoding = shared | node.pop("encoding", {})
    if "mark" in node:
        mark = node["mark"]
        node.update(
            encoding=copy.deepcopy(encoding), mark={"type": mark} if isinstance(mark, str) else dict(mark)
        )
        yield node
    for child in node.get("layer", []):
        yield from _units(child, encoding)


def _is_band(node: _Json, shared: _Json) -> bool:
    """An area between two edges, or a strip between two heights across the whole panel."""
    mark, encoding = node.get("mark", ""), shared | node.get("encoding", {})
    kind = mark if isinstance(mark, str) else mark["type"]
    is_strip = kind == "rect" and "y2" in encoding and "x" not in encoding
    return is_strip or kind == "errorband" or (kind == "area" and bool(encoding.keys() & {"x2", "y2"}))


def _without_bands(node: _Json, shared: _Json) -> None:
    shared = shared | node.get("encoding", {})
    if kept := [child for child in node.get("layer", []) if not _is_band(child, shared)]:
        node["layer"] = kept
    for child in kept:
        _without_bands(child, shared)


def _is_discrete(units: Sequence[_Json], channel: str) -> bool:
    return any(unit["encoding"].get(channel, {}).get("type") in _DISCRETE for unit in units)


def _orientation(units: Sequence[_Json]) -> str:
    """The direction in which the values run."""
    return "horizontal" if _is_discrete(units, "y") and not _is_discrete(units, "x") else "vertical"


def _turned(settings: _Json) -> _Json:
    return {_TURNED.get(key, key): value for key, value in settings.items()}


def _turn(panel: _Json, units: Sequence[_Json], spec: _Json) -> None:
    was = _orientation(units)
    if _is_discrete(units, "x") or _is_discrete(units, "y"):
        # Its size was chosen for a list of names in the other direction.
        view = spec["config"]["view"]
        panel.update(width=panel.get("width", view["continuousWidth"]), height=view["continuousHeight"])
    for unit in units:
        unit["encoding"] = encoding = _turned(unit["encoding"])
        unit["mark"] = mark = _turned(unit["mark"])
        if "orient" in mark or mark["type"] in ("line", "area", "trail"):
            mark["orient"] = "horizontal" if mark.get("orient", was) == "vertical" else "vertical"
        if mark.get("interpolate") in _OTHER_STEP:
            mark["interpolate"] = _OTHER_STEP[mark["interpolate"]]
        names = encoding.get("x", {})
        if names.get("type") in _DISCRETE and names.get("axis", {}) is not None:
            labels = (names.get("scale") or {}).get("domain") or [""]
            room = panel["width"] / len(labels) if isinstance(panel["width"], int | float) else 0
            fits = max(text_width(str(label)) for label in labels) < room
            names["axis"] = names.get("axis", {}) | {"labelAngle": 0 if fits else -35}
    for holder in (panel, *([] if spec is panel or panel is not next(_panels(spec)) else [spec])):
        if "resolve" in holder:
            holder["resolve"] = {key: _turned(each) for key, each in holder["resolve"].items()}


def _set_axis(
    unit: _Json, channel: str, title: str | None, limits: Sequence[float | date | None] | None, name: str
) -> None:
    field = unit["encoding"].get(channel)
    if limits:
        unit["mark"]["clip"] = True
    if not field or "type" not in field:
        return
    if title is not None and field.get("axis", {}) is not None:
        field["axis"] = field.get("axis", {}) | {"title": title or None}
    if not limits:
        return
    scale = dict(field.get("scale") or {})
    if problem := _unsuited(field["type"], scale, limits):
        raise ReportError(
            f"`{channel}_limits` does not suit the chart “{name}”: {problem}", "Change or remove the limits."
        )
    ends = [_instant(end) if field["type"] == "temporal" and end is not None else end for end in limits]
    scale |= {key: end for key, end in zip(("domainMin", "domainMax"), ends, strict=True) if end is not None}
    field["scale"] = scale | {"nice": False, "padding": 0} | ({} if ends[0] is None else {"zero": False})


def _unsuited(kind: str, scale: _Json, limits: Sequence[float | date | None]) -> str:
    numbers = [end for end in limits if isinstance(end, int | float)]
    if kind in _DISCRETE:
        return "that axis holds names"
    if kind == "temporal":
        return "" if all(1 <= end < 9999 for end in numbers) else "that axis takes years or dates"
    if any(isinstance(end, date) for end in limits):
        return "that axis holds numbers, not dates"
    return (
        "a log axis must stay above zero"
        if scale.get("type") == "log" and min(numbers, default=1) <= 0
        else ""
    )


def _instant(end: float | date) -> float:
    """A date, or a year, in milliseconds."""
    if isinstance(end, date):
        return 1000 * datetime(end.year, end.month, end.day, tzinfo=UTC).timestamp()
    start, following = _instant(date(int(end), 1, 1)), _instant(date(int(end) + 1, 1, 1))
    return start + end % 1 * (following - start)


def _resize(spec: _Json, panels: Sequence[_Json], look: ChartLook) -> None:
    """One panel is fitted exactly. Vega-Lite cannot fit a grid, whose panels share the size out."""
    sizes = {key: cm * _PIXELS_PER_CM for key, cm in (("width", look.width), ("height", look.height)) if cm}
    if not sizes:
        return
    if panels[0] is spec and not spec.get("encoding", {}).keys() & {"row", "column", "facet"}:
        fit = "fit" if len(sizes) == 2 else "fit-x" if look.width else "fit-y"
        spec.update(sizes, autosize={"type": fit, "contains": "padding"})
        return
    across = 1 if "vconcat" in spec else min(spec.get("columns") or len(panels), len(panels))
    counts = {"width": across, "height": -(-len(panels) // across)}
    for panel in panels:
        panel.update({key: max(30, size / counts[key] - _AROUND_PANEL) for key, size in sizes.items()})

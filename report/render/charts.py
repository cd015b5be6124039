"""An altair chart becomes a themed Vega-Lite specification, and that becomes a small, inert SVG."""

import json
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from typing import Any

from report.errors import ReportError
from report.records.document import Chart
from report.render.chart_axes import mend_axes
from report.render.chart_looks import apply_look
from report.render.theme import chart_config
from report.text.phrases import Language

_ALTAIR_DEFAULT_VIEW = {"continuousWidth": 300, "continuousHeight": 300}
_SCALED_CHANNELS = ("x", "y", "color", "fill", "stroke", "size", "opacity")
_ZONELESS_TIME = re.compile(r'("\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?)"')
# Characters that XML cannot hold abort the chart engine. JSON escapes them, twice in an expression.
_NOT_IN_XML = re.compile(r"\\+u00[01][0-9a-f]|\\[bf]|[\ud800-\udfff\ufffe\uffff]|(\\.)")
_GEOMETRY = ("d", "transform", "x", "y", "x2", "y2", "width", "height")
_LONG_FRACTION = re.compile(r"(\.\d\d)\d+(?![\de])")
_DATE_LABEL = re.compile(r"[^…]*\d[^…]*|[A-Z][a-z]{2,8}")
_UNUSED = ("class", "role", "aria-roledescription", "aria-hidden", "aria-label", "pointer-events", "version")


def specify(chart: Chart, language: Language) -> str:
    """The chart's specification as JSON, with the theme applied and all times in UTC."""
    from altair.utils.schemapi import debug_mode  # The process that draws has no need of altair.

    try:
        with debug_mode(False):
            spec = chart.chart.to_dict(validate=False)
    except Exception as error:
        raise _undrawable(chart.title, error) from error
    own = dict(spec.get("config", {}))
    own["view"] = dict(
        item for item in own.get("view", {}).items() if item not in [*_ALTAIR_DEFAULT_VIEW.items()]
    )
    spec["config"] = _merged(chart_config(language), own)
    # Vega-Lite would label each mark with all of its fields, and that label becomes hover text.
    spec["config"]["aria"] = False
    apply_look(spec, chart)
    mend_axes(spec)
    temporal = False
    for part in _parts(spec):
        if "url" in part:
            raise ReportError(
                f"the chart “{chart.title}” would load a file or an address",
                "Give the chart its data as a data frame or as values, and use no image marks.",
            )
        temporal |= _use_utc(part)
    text = _NOT_IN_XML.sub(lambda found: found[1] or " ", json.dumps(spec, ensure_ascii=False, default=str))
    # JavaScript reads a time without a zone as local time.
    return _ZONELESS_TIME.sub(r'\1Z"', text) if temporal else text


def draw(spec: str, title: str) -> str:
    """SVG without a namespace, as it stands inside HTML. Each mark's description is its hover text."""
    import vl_convert

    try:
        drawn = vl_convert.vegalite_to_svg(
            json.loads(spec, parse_constant=lambda _: None), allowed_base_urls=[]
        )
    except ValueError as error:
        raise _undrawable(title, error) from error
    root = ET.fromstring(drawn.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1))
    _simplify(root)
    text = ET.tostring(root, encoding="unicode")
    # Vega counts its ids on from chart to chart; a report must not depend on what was drawn before it.
    for number, name in enumerate([node.attrib["id"] for node in root.iterfind(".//*[@id]")]):
        text = text.replace(f' id="{name}"', f' id=":{number}"').replace(
            f'"url(#{name})"', f'"url(#:{number})"'
        )
    return text


def with_ids(svg: str, prefix: str) -> str:
    """The drawing with ids of its own, so that several can share a page."""
    return re.sub(r'( id="|="url\(#):(?=\d+\)?"[^<>]*>)', lambda found: f"{found[1]}{prefix}-", svg)


def as_file(svg: str) -> str:
    """The drawing as an SVG file for paper, where nothing hovers."""
    svg = re.sub(r"<title>[^<]*</title>", "", with_ids(svg, "id"))
    return svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)


def size(svg: str) -> tuple[float, float]:
    """Width and height in CSS pixels."""
    _, _, width, height = svg.partition('viewBox="')[2].partition('"')[0].split()
    return float(width), float(height)


def warm_up() -> None:
    """Start the JavaScript engine, load the fonts, and run the code that most charts need."""
    encoding = {axis: {"field": axis, "type": "quantitative"} for axis in "xy"}
    layers = [{"mark": mark, "encoding": encoding} for mark in ("point", "line")]
    draw(json.dumps({"data": {"values": [{"x": 1, "y": 1}]}, "layer": layers}), "")


def _undrawable(title: str, error: Exception) -> ReportError:
    reason = " ".join(line.strip() for line in str(error).strip().splitlines()[:2])
    return ReportError(
        f"the chart “{title}” cannot be drawn: {reason}",
        "Check the output that makes it: `chart.to_dict()` names what altair finds wrong.",
    )


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in over.items()
    }


def _parts(node: object) -> Iterator[dict[str, Any]]:
    """Every mapping of the specification, but not the rows of its data."""
    if isinstance(node, dict):
        yield node
        node = [value for key, value in node.items() if key not in ("values", "datasets", "config")]
    if isinstance(node, list):
        for child in node:
            yield from _parts(child)


def _use_utc(part: dict[str, Any]) -> bool:
    """Put this part's time scales and units in UTC, and say whether it has any."""
    unit = part.get("timeUnit")
    if isinstance(unit, str) and "utc" not in unit and not unit.startswith("binned"):
        part["timeUnit"] = f"utc{unit}"
    for channel in _SCALED_CHANNELS:
        field = part.get(channel)
        if isinstance(field, dict) and field.get("type") == "temporal" and field.get("scale", {}) is not None:
            field["scale"] = {"type": "utc"} | field.get("scale", {})
    return unit is not None or part.get("type") == "temporal"


def _simplify(node: ET.Element) -> None:
    """Drop what draws nothing, which is half of Vega's output and of the time to print it."""
    holds_marks = "role-mark" in node.get("class", "")
    children: list[ET.Element] = []
    for child in node:
        label = child.get("aria-label") if holds_marks else None
        _simplify(child)
        if label:
            ET.SubElement(child, "title").text = label
        if child.tag == "a" or (child.tag == "g" and not child.attrib):
            children.extend(child)
        elif not _is_blank(child):
            children.append(child)
    node[:] = _without_repeats(children) if "role-axis-label" in node.get("class", "") else children
    is_frame = node.get("class") in ("background", "foreground")
    if is_frame and "stroke" not in node.attrib and "fill" not in node.attrib:
        node.set("display", "none")
    for name in _UNUSED:
        node.attrib.pop(name, None)
    if node.get("transform") == "translate(0,0)":
        del node.attrib["transform"]
    for name in _GEOMETRY:
        if name in node.attrib:
            node.set(name, _LONG_FRACTION.sub(r"\1", node.attrib[name]))
    # On one shape these look the same as `opacity`, which costs the PDF a transparency group for each.
    if node.tag != "g" and (opacity := float(node.attrib.pop("opacity", 1))) != 1:
        for paint in ("fill", "stroke"):
            if paint in node.attrib:
                node.set(f"{paint}-opacity", f"{opacity * float(node.get(f'{paint}-opacity', 1)):.3g}")


def _without_repeats(labels: list[ET.Element]) -> list[ET.Element]:
    """Ticks may be closer than a date's format can tell. The first tick of each period keeps the label."""
    texts = [label.text or "" for label in labels]
    return [
        label
        for label, text, before in zip(labels, texts, ["", *texts], strict=False)
        if text != before or not _DATE_LABEL.fullmatch(text)
    ]


def _is_blank(node: ET.Element) -> bool:
    """A mark that cannot be seen would still give its place away, so it stays only to be hovered over."""
    paints = [paint for paint in ("fill", "stroke") if node.get(paint, "none") != "none"]
    is_clear = bool(paints) and all(node.get(f"{paint}-opacity") == "0" for paint in paints)
    if node.tag == "text":
        return is_clear or not (node.text or len(node))
    return node.get("display") == "none" or (len(node) == 0 and (is_clear or node.tag in ("g", "defs")))

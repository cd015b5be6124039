"""A chart in black and white. Series that colour told apart get dashes, shapes and greys of their own."""

from collections.abc import Sequence
from typing import Any, TypeAlias

_Json: TypeAlias = dict[str, Any]

_PAINTS = ("color", "fill", "stroke")
_LINES, _POINTS = ("line", "trail"), ("point", "circle", "square")
_SOLIDS = ("bar", "rect", "area", "arc", "boxplot")
#: Thin marks must stay dark. Filled ones have only their shade, so neighbours are far apart.
_DARK = ["#000000", "#777777", "#3a3a3a", "#8f8f8f", "#1c1c1c", "#666666", "#4d4d4d", "#828282"]
_SHADES = ["#4a4a4a", "#c4c4c4", "#878787", "#ededed", "#111111", "#a6a6a6", "#686868", "#d9d9d9"]
_DASHES = [[1, 0], [7, 3], [2, 2], [8, 3, 2, 3], [13, 4], [4, 5], [8, 2, 2, 2, 2, 2], [1, 4]]
_SHAPES = [
    "circle",
    "triangle-up",
    "square",
    "cross",
    "diamond",
    "triangle-down",
    "triangle-right",
    "triangle-left",
]


def in_greys(spec: _Json, panels: Sequence[Sequence[_Json]]) -> None:
    """`panels` are lists of the parts that have a mark. They are changed in place."""
    units = [unit for panel in panels for unit in panel]
    is_solid = any(_is_solid(unit) and _series(unit) for unit in units)
    for panel in panels:
        for kinds in (_LINES, _POINTS, _SOLIDS):
            _part_layers(
                [
                    u
                    for u in panel
                    if u["mark"]["type"] in kinds
                    and not _series(u)
                    and (kinds is not _SOLIDS or _is_solid(u))
                ]
            )
    for unit in units:
        _part_series(unit, _SHADES if is_solid else _DARK)
    if {unit["mark"]["type"] for unit in units if _series(unit)} <= {*_LINES, "area"}:
        # The legend's strokes must be long enough to show their dashes.
        spec["config"]["legend"]["symbolSize"] = 700
    spec["config"]["mark"]["color"] = "#000000"
    _grey_paints(spec)


def _is_solid(unit: _Json) -> bool:
    """A pale band only follows its line."""
    return unit["mark"]["type"] in _SOLIDS and unit["mark"].get("opacity", 1) > 0.3


def _series(unit: _Json) -> _Json | None:
    fields = (unit["encoding"].get(paint, {}) for paint in _PAINTS)
    return next((field for field in fields if "field" in field or "datum" in field), None)


def _part_series(unit: _Json, greys: list[str]) -> None:
    mark, encoding = unit["mark"], unit["encoding"]
    for field in (encoding.get(paint, {}) for paint in _PAINTS):
        if not field.keys() & {"field", "datum", "aggregate"}:
            continue
        scale = {k: v for k, v in (field.get("scale") or {}).items() if k not in ("range", "scheme")}
        if field.get("type", "nominal") not in ("nominal", "ordinal"):
            field["scale"] = {k: v for k, v in scale.items() if k != "domainMid"} | {
                "range": ["#e0e0e0", "#111111"]
            }
            if isinstance(scale.get("domain"), list) and len(scale["domain"]) == 3:
                field["scale"]["range"].insert(1, "#787878")
            continue
        field["scale"] = scale | {"range": greys}
        if mark["type"] in _LINES:
            encoding.setdefault("strokeDash", field | {"scale": scale | {"range": _DASHES}})
        elif mark["type"] in _POINTS:
            mark["type"] = "point"
            encoding.setdefault("shape", field | {"scale": scale | {"range": _SHAPES}})
        elif _is_solid(unit):
            mark.update(stroke="#000000", strokeWidth=0.5)


def _part_layers(units: Sequence[_Json]) -> None:
    """Layers of one kind of mark, each in a colour of its own, are series too."""
    colours = [str(_own_colour(unit)) for unit in units]
    places = {colour: place % len(_DARK) for place, colour in enumerate(dict.fromkeys(colours))}
    for unit, colour in zip(units, colours, strict=True):
        mark, encoding, place = unit["mark"], unit["encoding"], places[colour]
        if "condition" in encoding.get("color", {}):
            continue
        if "value" in encoding.get("color", {}):
            del encoding["color"]
        if mark["type"] in _LINES:
            mark.update(
                {"strokeDash": _DASHES[place], **mark, "color": "#000000"} if place else {"color": "#000000"}
            )
        elif mark["type"] in _POINTS:
            # Dots are paler than the line that is drawn through them.
            shape = {"type": "point", "shape": mark.get("shape", _SHAPES[place])} if place else {}
            mark.update(shape, color="#000000" if place % 2 else "#555555")
        else:
            mark["color"] = _SHADES[place] if len(places) > 1 else "#808080"


def _own_colour(unit: _Json) -> object:
    given = (unit["encoding"].get(paint, {}).get("value") or unit["mark"].get(paint) for paint in _PAINTS)
    return next(filter(None, given), None)


def _grey_paints(node: object, *, is_paint: bool = False) -> Any:
    """Any colour that is left becomes the grey of its own lightness."""
    if isinstance(node, dict):
        for key, value in node.items():
            if key not in ("values", "datasets"):
                paints = (
                    key in _PAINTS or key.endswith("Color") or (is_paint and key in ("value", "condition"))
                )
                node[key] = _grey_paints(value, is_paint=paints)
    elif isinstance(node, list):
        return [_grey_paints(child, is_paint=is_paint) for child in node]
    return _grey(node) if is_paint and isinstance(node, str) else node


def _grey(colour: str) -> str:
    from PIL import ImageColor

    try:
        level = ImageColor.getcolor(colour, "L")
    except ValueError:  # Such as `transparent`.
        return colour
    return f"rgb({level},{level},{level})"

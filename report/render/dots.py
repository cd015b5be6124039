"""A chart's points in a form that WeasyPrint draws quickly. It takes a long time over each SVG element."""

import re
from collections import Counter, defaultdict
from itertools import groupby, product

#: A filled point, as Vega draws it: x, y, radius, colour and opacity.
_DOT = re.compile(
    r'<path transform="translate\(([-\d.]+),([-\d.]+)\)" d="M([\d.]+),0A\3,\3,0,1,1,-\3,0A\3,\3,0,1,1,\3,0"'
    r' fill="(#\w+)"(?: stroke-width="[\d.]+")?(?: fill-opacity="([\d.]+)")?'
    r"(?: />|><title>[^<]*</title></path>)"
)
_RUN = re.compile(f"(?:{_DOT.pattern})+")
_MOST_IN_PATH = 200  # A longer path is slow to parse.


def with_joined_dots(svg: str) -> str:
    """The same picture, with each run of like points as a few paths. A point is a line's round end."""
    return _RUN.sub(lambda run: _paths(_DOT.findall(run[0])), svg)


def _paths(dots: list[tuple[str, ...]]) -> str:
    paths = []
    for (radius, colour, opacity), alike in groupby(dots, key=lambda dot: dot[2:]):
        width = 2 * float(radius)
        look = f'fill="none" stroke="{colour}" stroke-opacity="{opacity or 1}" stroke-width="{width:g}"'
        for layer in _layers([(float(x), float(y)) for x, y, *_ in alike], width):
            for start in range(0, len(layer), _MOST_IN_PATH):
                lines = "".join(f"M{x:g} {y:g}h.01" for x, y in layer[start : start + _MOST_IN_PATH])
                paths.append(f'<path d="{lines}" {look} stroke-linecap="round"/>')
    return "".join(paths)


def _layers(points: list[tuple[float, float]], width: float) -> list[list[tuple[float, float]]]:
    """Points that may overlap go into different layers, since one path does not darken itself."""
    layers = defaultdict(list)
    depths: Counter[tuple[float, float]] = Counter()
    for x, y in points if width else ():
        column, row = x // width, y // width
        depth = max(
            depths[cell] for cell in product((column - 1, column, column + 1), (row - 1, row, row + 1))
        )
        depths[column, row] = depth + 1
        layers[depth].append((x, y))
    return list(layers.values())

"""Mathematics as SVG outlines, so that it looks the same in any browser and in the PDF."""

import unicodedata
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

import ziamath
from ziafont.fonttypes import BBox
from ziamath.nodes import Mnode
from ziamath.zmath import loadedfonts

from report.render.mathml import bad_maths, to_mathml

_EM = 100
_TOKENS = ("mi", "mn", "mo", "mtext")


@dataclass(frozen=True)
class Typeset:
    """Sizes are in ems. `depth` is how far the drawing reaches below the baseline."""

    drawing: str
    view_box: str
    width: float
    height: float
    depth: float


class _Foreign(Mnode, tag="mforeign"):
    """Characters that the mathematical font lacks, such as Chinese, left as text for the page's fonts."""

    def __init__(self, element: ET.Element, parent: Mnode, **options: Any) -> None:
        super().__init__(element, parent, **options)
        self._text = element.text or ""
        ems = sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.62 for c in self._text)
        self._points = 0.92 * self.glyphsize
        self.bbox = BBox(0, ems * self._points, -0.14 * self._points, 0.88 * self._points)

    def draw(self, x: float, y: float, svg: ET.Element) -> tuple[float, float]:
        place = {"x": f"{x:.0f}", "y": f"{y:.0f}", "font-size": f"{self._points:.0f}"}
        ET.SubElement(svg, "text", place).text = self._text
        return x + self.bbox.xmax, y


@lru_cache(maxsize=2048)
def typeset(tex: str, *, display: bool) -> Typeset:
    root = to_mathml(tex)
    root.set("display", "block" if display else "inline")
    _adapt(root)
    ziamath.config.svg2 = False  # Plain paths: no ids to clash, and nothing for the PDF to look up.
    ziamath.config.precision = 1
    try:
        svg = ziamath.Math(root, size=_EM, margin=2).svgxml()
    except Exception as error:  # ziamath fails in many ways on what it does not support.
        raise bad_maths(tex, "this construction is not supported") from error
    for node in svg.iter():
        for paint in ("fill", "stroke"):
            if node.get(paint) == "black":
                node.set(paint, "currentColor")
    _, top, width, height = map(float, svg.attrib["viewBox"].split())
    drawing = "".join(ET.tostring(node, encoding="unicode") for node in svg)
    return Typeset(drawing, svg.attrib["viewBox"], width / _EM, height / _EM, (top + height) / _EM)


def _adapt(root: ET.Element) -> None:
    """Mend what ziamath would draw badly from the converter's MathML."""
    font = loadedfonts["default"]
    for node in list(root.iter()):
        text = node.text or ""
        if node.tag == "mover" and node[1].text in ("^", "~"):
            wide = node[1].get("stretchy") != "false" and node.get("accent") != "true"
            node[1].text = {"^": "\u0302" if wide else "ˆ", "~": "\u0303" if wide else "˜"}[node[1].text]
        elif node.tag == "mtable" and node.get("columnspacing", "").startswith("0em"):
            node.set("columnspacing", "0em 0.3em")
        elif node.tag == "mtext" and not text:
            node.tag = "mrow"
        elif node.tag in _TOKENS and not all(font.glyphindex(character) for character in text):
            for known, run in groupby(text, key=lambda character: bool(font.glyphindex(character))):
                ET.SubElement(node, "mtext" if known else "mforeign").text = "".join(run)
            node.tag, node.text = "mrow", None

"""Mathematics as SVG outlines, so that it looks the same in any browser and in the PDF."""

import unicodedata
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from ziafont.fonttypes import BBox
from ziamath.config import config
from ziamath.nodes.mnode import Mnode
from ziamath.zmath import Math, loadedfonts

from report.render.mathml import RELATIONS, SIGNS, bad_maths, is_sign_of_number, pieces, to_mathml

_EM, _MARGIN = 100, 3
_LONGEST_PIECE = 34  # Characters that fit across a phone.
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
def typeset(tex: str, *, display: bool) -> list[Typeset]:
    """The formula in pieces that stand side by side, so that a long one can wrap."""
    config.svg2, config.precision = True, 2
    root = to_mathml(tex)
    parts = pieces(root, _LONGEST_PIECE)
    _adapt(root)
    try:
        return [_draw(part, display=display) for part in parts]
    except Exception as error:  # ziamath fails in many ways on what it does not support.
        raise bad_maths(tex, "this construction is not supported") from error


def _draw(nodes: list[ET.Element], *, display: bool) -> Typeset:
    root = ET.Element("math", display="block" if display else "inline")
    root.extend(nodes or [ET.Element("mspace", width="0em")])
    laid_out = Math(root, size=_EM).node
    laid_out.draw(0, 0, svg := ET.Element("svg"))
    box = laid_out.bbox
    left, right = min(box.xmin, 0), max(box.xmax, laid_out.xadvance(), 1)
    top, bottom = max(box.ymax, 0) + _MARGIN, min(box.ymin, 0) - _MARGIN
    view_box = f"{left:.0f} {-top:.0f} {right - left:.0f} {top - bottom:.0f}"
    return Typeset(_compact(svg), view_box, (right - left) / _EM, (top - bottom) / _EM, -bottom / _EM)


def _compact(svg: ET.Element) -> str:
    """The drawing in the colour of the text around it, with no ids, which the PDF is slow to look up."""
    symbols = {f"#{symbol.get('id')}": symbol for symbol in svg.findall("symbol")}
    svg[:] = [node for node in svg if node.tag != "symbol"]
    for node in svg.iter():
        if node.tag == "use":
            _place(node, symbols[node.attrib["href"]])
        if node.get("fill") == "black":
            del node.attrib["fill"]
        if node.get("stroke") == "black":
            node.set("stroke", "currentColor")
    return "".join(ET.tostring(node, encoding="unicode") for node in svg)


def _place(use: ET.Element, symbol: ET.Element) -> None:
    """Turn a reference to a glyph into its outline, which reads the same wherever the glyph stands."""
    left, top, _, height = map(float, symbol.attrib["viewBox"].split())
    scale = float(use.attrib["height"]) / height
    x, y = float(use.attrib["x"]) - left * scale, float(use.attrib["y"]) - top * scale
    colour = {"fill": use.attrib["fill"]} if "fill" in use.attrib else {}
    # A tall bracket or a long brace is a group of parts.
    outline = " ".join(part.attrib["d"] for part in symbol.iter("path"))
    use.tag = "path"
    use.attrib = {"d": outline, "transform": f"matrix({scale:.4g} 0 0 {scale:.4g} {x:.1f} {y:.1f})"} | colour


def _adapt(root: ET.Element) -> None:
    """Mend what ziamath would draw badly from the converter's MathML."""
    font = loadedfonts["default"]
    for node in list(root.iter()):
        text = node.text or ""
        if node.tag in ("mrow", "mtd"):
            _space_operators(list(node))
        elif node.tag == "mover" and node[1].text in ("^", "~"):
            wide = node[1].get("stretchy") != "false" and node.get("accent") != "true"
            node[1].text = {"^": "\u0302" if wide else "ˆ", "~": "\u0303" if wide else "˜"}[node[1].text]
        elif node.tag == "mtable":
            is_aligned = node.get("columnspacing", "").startswith("0em")
            node.set("columnspacing", "0em 1.5em" if is_aligned else "0.9em")
            node.set("rowspacing", "0.6em" if is_aligned else "0.45em")
        elif node.tag == "mi" and node.get("mathvariant") == "bold" and text.isascii():
            node.tag = "mtext"  # As an identifier it would slant.
        elif node.tag == "mtext" and not text:
            node.tag = "mrow"
        elif node.tag in _TOKENS and not all(font.glyphindex(character) for character in text):
            for known, run in groupby(text, key=lambda character: bool(font.glyphindex(character))):
                ET.SubElement(node, "mtext" if known else "mforeign").text = "".join(run)
            node.tag, node.text = "mrow", None


def _space_operators(row: list[ET.Element]) -> None:
    """As TeX does: none round the sign of a number, and full spaces even at the start of a piece."""
    for index, (before, node) in enumerate(zip([None, *row], row, strict=False)):
        if node.tag == "mo" and node.text in (*SIGNS, *RELATIONS):
            is_sign = node.text in SIGNS and is_sign_of_number(row[:index])
            space = "0em" if is_sign else "0.22em" if node.text in SIGNS else "0.28em"
            node.attrib |= {"lspace": space, "rspace": space}
        elif node.tag == "mo" and node.text in ("×", "⋅", "·"):
            node.attrib |= {"lspace": "0.22em", "rspace": "0.22em"}
        elif node.tag != "mo" and before is not None and before.tag == "mo" and (before.text or "").isalpha():
            before.set("rspace", "0em" if node.tag == "mrow" else "0.17em")  # `det H`, but `se(b)`.

"""MathML as Office Math (ECMA-376, part 1, section 22.1), which Word can edit."""

import xml.etree.ElementTree as ET
from collections.abc import Sequence
from html import escape

from report.render.mathml import SCRIPTED, pieces, to_mathml

_NAMESPACE = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
_STRUCTURES = {
    "mfrac": ("f", "num", "den"),
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munderover": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
}
_ACCENTS = {
    "^": "\u0302",
    "~": "\u0303",
    "¯": "\u0304",
    "―": "\u0305",
    "˙": "\u0307",
    "¨": "\u0308",
    "→": "\u20d7",
}
_LONGEST_LINE = 85
_LARGE_OPERATORS = ("∑", "∏", "∫")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
_NOT_OPERATORS = (*"()[]{}|‖∣′⊤*∗%#&_",)  # Alone, LibreOffice takes these for its own syntax.
_BLANK = "<m:r><m:rPr><m:nor/></m:rPr><m:t>\u200b</m:t></m:r>"
_STYLES = {"normal": "p", "bold": "b", "italic": "i", "bold-italic": "bi"}


def office_math(tex: str, *, display: bool, room: float = 1) -> list[str]:
    """One equation, or the pieces of a very long one, which LibreOffice would not wrap.

    `room` is the share of a report's line that it has.
    """
    bodies = [_row(piece) for piece in pieces(to_mathml(tex), round(room * _LONGEST_LINE))]
    if display and len(bodies) == 1:
        return [f"<m:oMathPara {_NAMESPACE}><m:oMath>{bodies[0]}</m:oMath></m:oMathPara>"]
    return [f"<m:oMath {_NAMESPACE}>{body}</m:oMath>" for body in bodies]


def _tag(name: str, content: str) -> str:
    return f"<m:{name}>{content}</m:{name}>"


def _value(name: str, value: str) -> str:
    return f'<m:{name} m:val="{escape(value)}"/>'


def _row(nodes: Sequence[ET.Element]) -> str:
    # LibreOffice shows an error mark for an operator that has nothing on one side.
    nodes = [node for node in nodes if node.tag != "mi" or node.text]  # As `aligned` has before `=`.
    dangling = [
        bool(nodes) and nodes[end].tag == "mo" and nodes[end].text not in _NOT_OPERATORS for end in (0, -1)
    ]
    parts, index = [_BLANK] * (dangling[0] and nodes[0].text not in _LARGE_OPERATORS), 0
    while index < len(nodes):
        node, end = nodes[index], _closing(nodes, index)
        if end is not None:
            fenced = _fenced(node.text or "", nodes[index + 1 : end], _base(nodes[end]).text or "")
            parts.append(_structure(nodes[end], fenced) if nodes[end].tag in SCRIPTED else fenced)
        elif node.text == "{" and [each.tag for each in nodes[index + 1 : index + 2]] == ["mtable"]:
            parts.append(_fenced("{", nodes[index + 1 : index + 2], ""))
            end = index + 1
        elif (node[0] if node.tag in _STRUCTURES else node).text in _LARGE_OPERATORS and node.tag != "mfrac":
            end = _closing(nodes, index + 1) or index + 1
            parts.append(_large_operator(node, nodes[index + 1 : end + 1]))
        else:
            parts.append(_node(node))
        index = (index if end is None else end) + 1
    return "".join(parts) + _BLANK * dangling[1]


def _closing(nodes: Sequence[ET.Element], start: int) -> int | None:
    """Where the bracket that opens at `start` closes, if one does."""
    if start >= len(nodes) or nodes[start].tag != "mo":
        return None
    if nodes[start].get("form") == "prefix" and nodes[-1].get("form") == "postfix" and start == 0:
        return len(nodes) - 1
    opener, depth = nodes[start].text or "", 0
    for index in range(start + 1, len(nodes) if opener in _CLOSERS else 0):
        text = _base(nodes[index]).text
        if text == _CLOSERS[opener] and depth == 0:
            return index
        depth += (text == opener) - (text == _CLOSERS[opener])
    return None


def _base(node: ET.Element) -> ET.Element:
    """In `(a + b)^2` the converter puts the power on the bracket alone."""
    return node[0] if node.tag in SCRIPTED else node


def _structure(node: ET.Element, first: str) -> str:
    name, *parts = _STRUCTURES[node.tag]
    barless = _tag("fPr", _value("type", "noBar")) if node.get("linethickness") == "0" else ""
    return _tag(name, barless + "".join(map(_tag, parts, [first, *map(_node, node[1:])])))


def _fenced(opener: str, inside: Sequence[ET.Element], closer: str) -> str:
    return _tag(
        "d", _tag("dPr", _value("begChr", opener) + _value("endChr", closer)) + _tag("e", _row(inside))
    )


def _large_operator(node: ET.Element, operand: Sequence[ET.Element]) -> str:
    scripts = [_node(child) for child in node[1:]]
    below, above = ["", *scripts] if node.tag in ("msup", "mover") else [*scripts, "", ""][:2]
    hidden = _value("subHide", str(int(not below))) + _value("supHide", str(int(not above)))
    properties = _tag("naryPr", _value("chr", (node[0] if scripts else node).text or "") + hidden)
    return _tag("nary", properties + _tag("sub", below) + _tag("sup", above) + _tag("e", _row(operand)))


def _node(node: ET.Element) -> str:
    if node.tag == "mover" and node[1].text in _ACCENTS:
        return _tag("acc", _tag("accPr", _value("chr", _ACCENTS[node[1].text])) + _tag("e", _node(node[0])))
    if node.tag in _STRUCTURES:
        return _structure(node, _node(node[0]))
    match node.tag:
        case "msqrt":
            return _tag(
                "rad", _tag("radPr", _value("degHide", "1")) + "<m:deg/>" + _tag("e", _row(list(node)))
            )
        case "mroot":
            return _tag("rad", _tag("deg", _node(node[1])) + _tag("e", _node(node[0])))
        case "mtable":
            return _matrix(node)
        case "mspace":
            width = node.get("width", "")
            return (
                ""
                if width.startswith(("-", "neg"))
                else _run(" " if width.startswith("0") else "\u2003", "<m:nor/>")
            )
        case "mphantom":
            return ""
        case "mtext":
            return _run(node.text or "", "<m:nor/>")
        case "mi" | "mn" | "mo":
            text = node.text or ""
            variant = node.get("mathvariant", "normal" if len(text) > 1 else "")
            if text in _NOT_OPERATORS or (variant == "normal" and text.isalpha()):
                return _run(text, "<m:nor/>")
            style = _STYLES.get(variant)
            return _run(text, _value("sty", style) if style else "")
    return _row(list(node))


def _matrix(table: ET.Element) -> str:
    count = max(map(len, table), default=1)
    sides = [cell.get("columnalign", "center") for cell in max(table, key=len, default=())]
    columns = "".join(_tag("mc", _tag("mcPr", _value("count", "1") + _value("mcJc", side))) for side in sides)
    rows = ([_row(list(cell)) for cell in row] + [""] * (count - len(row)) for row in table)
    body = "".join(_tag("mr", "".join(_tag("e", cell or _BLANK) for cell in row)) for row in rows)
    return _tag("m", _tag("mPr", _tag("mcs", columns)) + body)


def _run(text: str, properties: str) -> str:
    text = text.replace("\\", "∖").replace('"', "”")  # These would end LibreOffice's quotation of the text.
    properties = properties and _tag("rPr", properties)
    return text and _tag("r", f'{properties}<m:t xml:space="preserve">{escape(text)}</m:t>')

"""Checks TeX and reads it as MathML. Every format goes through this, so all accept the same mathematics."""

import html
import re
import xml.etree.ElementTree as ET
from functools import cache, lru_cache

from latex2mathml import commands, exceptions
from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from report.errors import ReportError
from report.records.formatting import TEX_ESCAPES

# Commands that the converter knows but that define, link or quote rather than typeset.
_REFUSED = re.compile(r"\\(def|let|(re)?new.*|Declare.*|href|class|style|verb|cssId|unicode|require|tag)")
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([^{}]*)\}")
_ENVIRONMENTS = (
    "aligned",
    "gathered",
    "array",
    "cases",
    "smallmatrix",
    *(f"{k}matrix" for k in ("", *"pbBvV")),
)
_ALIASES = {"align": "aligned", "split": "aligned", "gather": "gathered", "equation": "gathered"}
_ARITY = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2) | {
    "msubsup": 3,
    "munderover": 3,
}
_TEXT = re.compile(r"\\(text(?:rm|bf|it|tt|sf|normal)?|mbox)\s*\{((?:\\[a-z]+\{\}|\\.|[^\\{}])*)\}")
_MATHS_IN_TEXT = re.compile(r"(?<!\\)\$(?!\s)([^$]+)(?<![\s\\])\$(?!\d)")
_GROUPED_NUMBER = re.compile(r"(?<![\d^_])\d+(?:\{,\}\d{3})+(?:\.\d+)?")
_UNESCAPES = {escape: character for character, escape in TEX_ESCAPES.items()} | {r"\ ": " ", r"\,": " "}
_ESCAPE = re.compile(r"\\[a-zA-Z]+(?:\{\})?|\\.|[%&#_^$]")
_LONGEST = 100_000
_DEEPEST = 12  # The typesetter's time doubles with each level.
_WIDE_GAPS = ("1em", "2em")

RELATIONS = (*"=≈<>≤≥≠∼≡⇒⟹→⇔⟺",)
SIGNS = (*"+−±∓",)
SCRIPTED = ("msub", "msup", "msubsup")


@lru_cache(maxsize=2048)
def checked(tex: str) -> str:
    """The TeX as LaTeX may be given it: only commands that typeset, so it can read and write no file."""
    to_mathml(tex)
    return _normalised(tex)


def to_mathml(tex: str) -> ET.Element:
    held: list[tuple[str, str]] = []

    def hold(command: str, tag: str, text: str) -> str:
        """The converter neither unescapes text nor keeps a grouped number whole, so those go round it."""
        held.append((tag, text))
        return rf"\{command}{{{len(held) - 1}}}"

    source = _TEXT.sub(lambda found: hold(found[1], "mtext", _unescaped(found[2])), _normalised(tex))
    source = _GROUPED_NUMBER.sub(lambda found: hold("text", "mn", found[0].replace("{,}", ",")), source)
    _check(source, tex)
    source = source.replace("{aligned}", "{align*}").replace("{gathered}", "{matrix}")
    try:
        root = convert_to_element(source.strip() or "{}")
    except Exception as error:  # The converter's own exceptions share no base class.
        reason = re.sub(r"(?<=.)([A-Z])", r" \1", type(error).__name__.removesuffix("Error")).lower()
        raise bad_maths(
            tex, reason if type(error) in vars(exceptions).values() else "it is incomplete"
        ) from error
    root.attrib.clear()
    for node in root.iter():
        if len(node) != _ARITY.get(node.tag, len(node)):
            raise bad_maths(tex, "a command lacks an argument")
        node.text = html.unescape(node.text or "")
        if node.tag == "mtext" and node.text.isdecimal() and int(node.text) < len(held):
            node.tag, node.text = held[int(node.text)]
        elif node.tag == "mi" and node.text in ("~", *RELATIONS, *SIGNS):
            node.tag, node.text = "mo", node.text.replace("~", "∼")
        elif node.text == "&" and r"\&" not in source:
            raise bad_maths(tex, r"`&` stands outside `\begin{aligned}` or a matrix")
    return root


def pieces(root: ET.Element, longest: int) -> list[list[ET.Element]]:
    """The formula cut where a line may break: at relations and wide spaces, then, if need be, at signs.

    A formula or piece of up to `longest` characters stays whole.
    """
    parts = [list(root[0] if len(root) == 1 and root[0].tag == "mrow" else root)]
    for operators in (RELATIONS, SIGNS):
        parts = [
            piece
            for part in parts
            for piece in (_cut(part, operators) if sum(map(_length, part)) > longest else [part])
        ]
    return parts


def is_sign_of_number(before: list[ET.Element]) -> bool:
    """Whether a plus or minus after these nodes is a sign rather than an operation."""
    for node in reversed(before):
        if node.get("width") in _WIDE_GAPS:
            break
        if node.tag != "mspace" and not (node.text or "").isspace():
            return node.text in (*RELATIONS, *SIGNS, *"([{,;×⋅·/")
    return True


def _cut(nodes: list[ET.Element], operators: tuple[str, ...]) -> list[list[ET.Element]]:
    parts: list[list[ET.Element]] = [[]]
    depth = 0
    for before, node in zip([None, *nodes], nodes, strict=False):
        after_gap = before is not None and before.get("width") in _WIDE_GAPS and node.tag != "mspace"
        at_operator = node.tag == "mo" and node.text in operators and not is_sign_of_number(parts[-1])
        if depth == 0 and (after_gap or at_operator):
            parts.append([])
        parts[-1].append(node)
        base = node[0] if node.tag in SCRIPTED else node
        depth += (base.text in ("(", "[", "{")) - (base.text in (")", "]", "}"))
    return parts


def _length(node: ET.Element) -> int:
    """About how many characters wide it is."""
    lengths = [_length(child) for child in node]
    stacked = node.tag in ("mfrac", "munder", "mover", "munderover", "mtable")
    own = len(node.text or "") + (node.tag == "mo" and node.text in (*RELATIONS, *SIGNS))
    return own + (max(lengths, default=0) if stacked else sum(lengths))


def bad_maths(tex: str, reason: str) -> ReportError:
    shown = " ".join(tex.split())
    return ReportError(
        f"the mathematics `{shown[:200]}` cannot be typeset: {reason}",
        r"Correct the TeX. For a plain dollar sign, write `\$`.",
    )


def _normalised(tex: str) -> str:
    """In the forms that may stand inside any other mathematics, with text and per cent signs escaped."""

    def environment(found: re.Match[str]) -> str:
        name = found[2].removesuffix("*")
        return rf"\{found[1]}{{{_ALIASES.get(name, name)}}}"

    def escaped(found: re.Match[str]) -> str:
        if found[0] not in _UNESCAPES and found[0] not in TEX_ESCAPES:
            raise bad_maths(tex, rf"`{found[0]}` stands inside `\text`")
        return TEX_ESCAPES.get(found[0], found[0])

    if len(tex) > _LONGEST:
        raise bad_maths(tex, f"it is longer than {_LONGEST:,} characters")
    source = _MATHS_IN_TEXT.sub(r"}\1\\text{", tex)
    source = _TEXT.sub(lambda found: rf"\{found[1]}{{{_ESCAPE.sub(escaped, found[2])}}}", source)
    # In a report `5%` is a share, never the start of a comment that silently drops the rest.
    source = re.sub(r"(\\.)|([%#])", lambda found: found[1] or rf"\{found[2]}", source)
    source = _ENVIRONMENT.sub(environment, " ".join(source.splitlines()))
    source = re.sub(r"\\bm(?![a-zA-Z])", r"\\boldsymbol", source).strip()
    if r"\\" in source and r"\begin" not in source and r"\substack" not in source:
        lines = "aligned" if "&" in source else "gathered"
        return rf"\begin{{{lines}}}{source}\end{{{lines}}}"
    return source


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _UNESCAPES[found[0]], text.replace("~", " "))


def _check(source: str, tex: str) -> None:
    groups: list[str] = []
    for token in re.finditer(rf"{_ENVIRONMENT.pattern}|\\[a-zA-Z]+|\\.?|\^\^|[{{}}$]", source):
        text = token[0]
        if token[1] and token[2] not in _ENVIRONMENTS:
            raise bad_maths(tex, f"the environment `{token[2]}` is not one of {', '.join(_ENVIRONMENTS)}")
        if text == "{" or token[1] == "begin":
            groups.append(token[2] or "")
            if len(groups) > _DEEPEST:
                raise bad_maths(tex, f"it is nested more than {_DEEPEST} deep")
        elif text == "}" or token[1] == "end":
            if not groups or groups.pop() != (token[2] or ""):
                raise bad_maths(tex, f"`{text}` closes nothing")
        elif not _is_known(text):
            raise bad_maths(tex, f"`{text}` is not a command of mathematics")
    if groups:
        raise bad_maths(
            tex, rf"`\begin{{{groups[-1]}}}` is not ended" if groups[-1] else "a `{` is not closed"
        )


@cache
def _is_known(command: str) -> bool:
    if command in ("^^", "$", "\\", r"\begin", r"\end") or _REFUSED.fullmatch(command):
        return False
    groups = [(value,) if isinstance(value, str) else value for value in vars(commands).values()]
    named = any(command in group for group in groups if isinstance(group, tuple | dict | set | frozenset))
    return named or command == "\\ " or convert_symbol(command) is not None

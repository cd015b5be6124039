"""The one reading of Markdown: CommonMark with tables and `$maths$`, no raw HTML, and Chinese in mind."""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from report.text.phrases import Markdown, escape_markdown

CJK = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]")

_SAME_PARAGRAPH = r"(?!\n[ \t]*\n)"
_VALUE = r"\\val\{(?P<value>[^{}]*)\}"
_TEX = rf"(?:\\val\{{[^{{}}]*\}}|\\.|{_SAME_PARAGRAPH}[^\\$])++"
_DISPLAY = re.compile(rf"\$\$({_TEX}(?:\${_TEX}\${_TEX})*+)\$\$", re.DOTALL)
# Pandoc's rule: no space just inside either dollar sign, and no digit just after the second.
_INLINE = re.compile(rf"\$(?!\s)({_TEX})(?<!\s)\$(?!\d)", re.DOTALL)
# What that rule lets through: `$5 (in US$)`, `$5，而$b$`, `${{ a }}/${{ b }}`, `$5 or {{$param}}`.
_NOT_TEX = re.compile(
    rf"\A\d[^\\^_=]*(?:{CJK.pattern}|[ (][A-Za-z]{{2}})[^\\^_=]*\Z|\A\{{\{{[^{{}}\\]*\}}\}}[^\\^_=]+\Z"
    r"|\{\{[^{}]*\Z|`"
)
_SPAN = re.compile(
    rf"\\.|(?P<ticks>`++)(?:(?:{_SAME_PARAGRAPH}.)+?(?<!`)(?P=ticks)(?!`))?"
    rf"|\{{\{{(?P<live>(?:{_SAME_PARAGRAPH}(?!\{{\{{).)*?)\}}\}}|\$",
    re.DOTALL,
)
#: What gives a heading, a table or a formula its id.
ID = r"\{#(?P<id>\w[\w:.-]*)\}"
_FORMULA_ID = re.compile(rf"[ \t]*{ID}")
_MARKERS = {
    "footnote": re.compile(r"\[\^[^\s\[\]]{1,60}\]"),
    "citation": re.compile(r"\[(?:[^\[\]@\\`$]{0,200}(?<![A-Za-z0-9]))@\w[^\[\]]{0,1000}\]"),
    "reference": re.compile(r"(?<![A-Za-z0-9_/@])@(?=\w)"),
}
_IN_TITLE = re.compile(
    "|".join([r"\\[$@]|\{\{(?P<live>.*?)\}\}|\$", *(marker.pattern for marker in _MARKERS.values())]),
    re.DOTALL,
)


def parse(markdown: str) -> list[Token]:
    """markdown-it's tokens, with `math_inline`, `math_display` (inside a paragraph) and `math_block`.

    A `footnote`, `citation` or `reference` (the `@` alone) holds its text as typed, to be looked up later.
    """
    return parser().parse(markdown)


def title_text(text: str, in_text: Callable[[str], str], in_maths: Callable[[str], str]) -> str:
    """A title or caption, in which only mathematics, references, citations and footnotes are markup.

    It is `Markdown` if it has any of those. The callbacks take an expression, and return plain text and TeX.
    """
    pieces: list[str] = []
    position = 0
    while span := _IN_TITLE.search(text, position):
        pieces.append(text[position : span.start()])
        position = span.end()
        if span["live"] is not None:
            pieces.append(in_text(span["live"].strip()))
        elif span[0] == "$" and (maths := _maths_at(text, span.start(), len(text))):
            pieces.append(Markdown(_substitute(f"${maths[1].strip()}$", in_text, in_maths)))
            position = maths.end()
        else:
            pieces.append(span[0][-1] if span[0][0] in "\\$" else Markdown(span[0]))
    pieces.append(text[position:])
    if any(isinstance(piece, Markdown) for piece in pieces):
        lines = (piece if isinstance(piece, Markdown) else piece.replace("\n", " ") for piece in pieces)
        return Markdown("".join(map(escape_markdown, lines)))
    return "".join(pieces)


def without_footnotes(title: str) -> str:
    """A title as it is given outside the document."""
    return _MARKERS["footnote"].sub("", title)


def substitute(markdown: str, in_text: Callable[[str], str], in_maths: Callable[[str], str]) -> str:
    r"""Replace `{{ expr }}` outside code and maths, and `\val{expr}` inside maths.

    The callbacks take the expression and return Markdown and TeX. What they return is not scanned again.
    """
    code = {
        line
        for token in parse(markdown)
        if token.type in ("fence", "code_block") and token.map
        for line in range(*token.map)
    }
    lines = enumerate(re.split(r"(?<=\n)", re.sub(r"\r\n?", "\n", markdown)))
    runs = (
        (is_code, "".join(text for _, text in run))
        for is_code, run in groupby(lines, lambda line: line[0] in code)
    )
    return "".join(text if is_code else _substitute(text, in_text, in_maths) for is_code, text in runs)


def _substitute(text: str, in_text: Callable[[str], str], in_maths: Callable[[str], str]) -> str:
    pieces, position = [], 0
    while span := _SPAN.search(text, position):
        pieces.append(text[position : span.start()])
        position = span.end()
        if span["live"] is not None:
            pieces.append(in_text(span["live"].strip()))
        elif span[0] != "$":
            pieces.append(span[0])
        elif maths := _maths_at(text, span.start(), len(text)):
            pieces.append(re.sub(_VALUE, lambda live: f"{{{in_maths(live['value'].strip())}}}", maths[0]))
            position = maths.end()
        else:
            pieces.append(r"\$")  # A price stays one, whatever is put in around it.
    return "".join(pieces) + text[position:]


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "typographer": True})
    markdown.enable(["table", "strikethrough", "smartquotes"])
    markdown.block.ruler.before("table", "math_block", _block_maths, {"alt": ["paragraph", "list"]})
    markdown.inline.ruler.before("escape", "math_inline", _inline_maths)
    markdown.block.ruler.before("reference", "footnote", footnote_def, {"alt": ["paragraph", "reference"]})
    markdown.inline.ruler.after("image", "marker", _marker)
    markdown.inline.ruler.at("emphasis", _emphasis)
    markdown.core.ruler.push("join_lines", _join_chinese_lines)
    return markdown


def _maths_at(text: str, start: int, end: int) -> re.Match[str] | None:
    if display := _DISPLAY.match(text, start, end):
        return display
    inline = _INLINE.match(text, start, end)
    return inline if inline and not _NOT_TEX.search(re.sub(_VALUE, r"\\val", inline[1])) else None


def _inline_maths(state: StateInline, silent: bool) -> bool:
    maths = _maths_at(state.src, state.pos, state.posMax) if state.src[state.pos] == "$" else None
    if not maths:
        return False
    named = _FORMULA_ID.match(state.src, maths.end(), state.posMax) if maths.re is _DISPLAY else None
    if not silent:
        token = state.push("math_display" if maths.re is _DISPLAY else "math_inline", "math", 0)
        token.content, token.meta = maths[1], named.groupdict() if named else {}
    state.pos = (named or maths).end()
    return True


def _marker(state: StateInline, silent: bool) -> bool:
    """A link's text has none. While a link's end is sought (`silent`), a bracket here would hide it."""
    if silent or state.linkLevel or state.src[state.pos] not in "[@":
        return False
    for name, pattern in _MARKERS.items():
        if found := pattern.match(state.src, state.pos, state.posMax):
            state.push(name, "", 0).content = found[0]
            state.pos = found.end()
            return True
    return False


def _block_maths(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """`$$` on lines of its own, where a line that begins with `+` or `-` must not start a list."""
    maths = _DISPLAY.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[end - 1])
    if not maths or state.is_code_block(first):
        return False
    last = first + maths[0].count("\n")
    rest = state.src[maths.end() : state.eMarks[last]].strip()
    named = _FORMULA_ID.fullmatch(rest)
    if rest and not named:
        return False
    if not silent:
        token = state.push("math_block", "math", 0)
        lines = state.getLines(first, last + 1, state.blkIndent, False).strip()
        token.content = lines.removesuffix(rest).strip()[2:-2]
        token.meta = named.groupdict() if named else {}
        token.map = [first, last + 1]
        state.line = last + 1
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside `**` and punctuation, which Chinese never has: `**结论：**文字`."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and CJK.search(before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _join_chinese_lines(state: StateCore) -> None:
    """A line break in the source is a space in English and nothing in Chinese."""
    for block in state.tokens:
        tokens = [token for token in block.children or () if token.content or token.type == "softbreak"]
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            sides = before.content[-1:] + after.content[:1]
            if token.type == "softbreak" and re.search(f"{CJK.pattern}{{2}}|[，。；：、！？（）]", sides):
                token.type = "text"

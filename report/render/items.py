"""The parts of an outline, and the text inside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from markdown_it.token import Token

from report.errors import Location
from report.records.document import Callout, Chart, Formula, Image, Table
from report.render.assets import ImageFile
from report.text import markdown
from report.text.phrases import Markdown

Inline: TypeAlias = Sequence[Token]

_COMBINING = str.maketrans("^¯", "\u0302\u0304")


class ParsedText(Markdown):
    """A title, note or cell that carries its tokens, since its references have been looked up."""

    tokens: Inline


def parsed_text(text: str, tokens: Inline) -> ParsedText:
    parsed = ParsedText(text)
    parsed.tokens = tokens
    return parsed


def inline(text: str) -> Inline:
    """The tokens of one line of text, which has markup only if it is `Markdown`."""
    if isinstance(text, ParsedText):
        return text.tokens
    if isinstance(text, Markdown):
        return markdown.parser().parseInline(text)[0].children or []
    return [Token("text", "", 0, content=text)]


def plain(tokens: Inline) -> str:
    """The text without its markup."""
    return "".join(" " if token.type.endswith("break") else token.content for token in tokens)


def readable(tokens: Inline) -> str:
    """The text without markup and with mathematics as its characters, for a bookmark or a window's title."""
    return "".join(_characters(token.content) if token.tag == "math" else plain([token]) for token in tokens)


def _characters(tex: str) -> str:
    from report.render.mathml import to_mathml

    return "".join(to_mathml(tex).itertext()).translate(_COMBINING)


def without_links(tokens: Inline) -> Inline:
    """A title as it is repeated in the contents or a running head."""
    return [
        Token("text", "", 0, content=token.content) if token.type == "reference" else token
        for token in tokens
        if token.tag not in ("a", "cite") and token.type != "footnote"
    ]


def wrapped(name: str, tag: str, tokens: Inline, **meta: object) -> list[Token]:
    return [Token(f"{name}_open", tag, 1, meta=meta), *tokens, Token(f"{name}_close", tag, -1)]


@dataclass(frozen=True)
class NumberedHeading:
    """A heading. `level` starts at 1 and skips none; `number` is empty where there is none."""

    title: Inline
    level: int
    number: str = ""
    anchor: str = ""
    id: str = ""
    is_counted: bool = True
    location: Location | None = None


@dataclass(frozen=True)
class Passage:
    """Markdown blocks between headings."""

    tokens: Sequence[Token]
    location: Location | None = None


@dataclass(frozen=True)
class NumberedTable:
    """`label` is `Table 3` and `number` is `3`. Both are empty for a table without a title."""

    table: Table
    label: str = ""
    anchor: str = "untitled"
    number: str = ""
    location: Location | None = None


@dataclass(frozen=True)
class NumberedFigure:
    """`image` is an `Image`'s checked content. A chart has none: it is drawn later."""

    figure: Chart | Image
    label: str = ""
    anchor: str = "untitled"
    image: ImageFile | None = None
    number: str = ""

    @property
    def alternative_text(self) -> str:
        return plain(inline(self.figure.description or self.figure.title))


@dataclass(frozen=True)
class CitedWork:
    """An entry in the list of references. `label` is `[3]`, or empty in an author-year style."""

    anchor: str
    label: str
    text: Inline


@dataclass(frozen=True)
class Bibliography:
    works: Sequence[CitedWork]


OutlineItem: TypeAlias = (
    NumberedHeading | Passage | Formula | NumberedTable | NumberedFigure | Callout | Bibliography
)

"""What every format shares: one tree of numbered sections, numbered captions, and parsed text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeAlias

from markdown_it.token import Token

from report.errors import located
from report.records.document import (
    Callout,
    Chart,
    Document,
    Element,
    Formula,
    Heading,
    Image,
    Number,
    Prose,
    Table,
)
from report.records.formatting import format_cell
from report.render.assets import Assets, ImageFile, image_file
from report.text import markdown
from report.text.phrases import Markdown, Words

Inline: TypeAlias = Sequence[Token]

_DEEPEST_NUMBERED = 2
_CONTENTS_FROM_SECTIONS, _CONTENTS_FROM_BLOCKS = 4, 16
_OWN_NUMBER = re.compile(
    r"\d{1,2}(\.\d{1,2})*(\.\s|[、．)]|\s)|[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]+[）)]"
)
_PLAIN_NUMBER = re.compile(r"[-−]?(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.([0-9]+))?")
_MOST_DIGITS = 12
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class NumberedHeading:
    """A heading. `level` starts at 1 and skips none; `number` is empty where there is none."""

    title: Inline
    level: int
    number: str = ""
    anchor: str = ""


@dataclass(frozen=True)
class Passage:
    """Markdown blocks between headings."""

    tokens: Sequence[Token]


@dataclass(frozen=True)
class NumberedTable:
    """`label` is `Table 3`, or empty for a table without a title."""

    table: Table
    label: str
    anchor: str


@dataclass(frozen=True)
class NumberedFigure:
    """`image` is an `Image`'s checked content. A chart has none: it is drawn later."""

    figure: Chart | Image
    label: str
    anchor: str
    image: ImageFile | None = None

    @property
    def alternative_text(self) -> str:
        return plain(inline(self.figure.description or self.figure.title))


OutlineItem: TypeAlias = NumberedHeading | Passage | Formula | NumberedTable | NumberedFigure | Callout


@dataclass(frozen=True)
class Outline:
    document: Document
    blocks: Sequence[OutlineItem]
    words: Words
    assets: Assets

    @property
    def charts(self) -> dict[str, Chart]:
        """By anchor."""
        figures = (block for block in self.blocks if isinstance(block, NumberedFigure))
        return {block.anchor: block.figure for block in figures if isinstance(block.figure, Chart)}

    @property
    def tables(self) -> list[NumberedTable]:
        return [block for block in self.blocks if isinstance(block, NumberedTable)]

    @property
    def contents(self) -> list[NumberedHeading]:
        """The sections to list: none for a report short enough to take in at a glance."""
        sections = [b for b in self.blocks if isinstance(b, NumberedHeading) and b.level <= _DEEPEST_NUMBERED]
        long_enough = len(sections) >= _CONTENTS_FROM_SECTIONS and len(self.blocks) >= _CONTENTS_FROM_BLOCKS
        return sections if long_enough else []


def arrange(document: Document) -> Outline:
    document = _printable(document)
    words, assets = Words(document.language), Assets(document.folder)
    parsed = [_parsed(e, assets) if isinstance(e, Prose) else e for e in document.elements]
    # Writers begin at `#` or, leaving that to the title, at `##`. Either way it is a section.
    tags = {token.tag for each in parsed if isinstance(each, list) for token in each}
    blocks = _number_sections(list(_blocks(parsed, words, top=1 if "h1" in tags else 2)))
    return Outline(document, _anchored(blocks), words, assets)


def inline(text: str) -> Inline:
    """The tokens of one line of text, which has markup only if it is `Markdown`."""
    if isinstance(text, Markdown):
        return markdown.parser().parseInline(text)[0].children or []
    return [Token("text", "", 0, content=text)]


def plain(tokens: Inline) -> str:
    """The text without its markup."""
    return "".join(" " if token.type.endswith("break") else token.content for token in tokens)


def callout_tokens(callout: Callout, words: Words) -> list[Token]:
    """The callout as Markdown blocks that begin with the word for its tone."""
    lead = inline(words.markdown(f"document.{callout.tone}"))
    tokens = markdown.parse(callout.text) if isinstance(callout.text, Markdown) else []
    if tokens and tokens[0].type == "paragraph_open":
        tokens[1].children = [*lead, *inline(words("document.space")), *(tokens[1].children or ())]
        return tokens
    first = [*lead, *inline(words("document.space") + ("" if tokens else callout.text))]
    paragraph = Token("inline", "", 0, children=first)
    return [Token("paragraph_open", "p", 1), paragraph, Token("paragraph_close", "p", -1), *tokens]


def notes_inline(notes: Sequence[str], words: Words) -> Inline:
    """The notes of a table or figure, run together as journals do."""
    tokens = list(inline(words.markdown("document.notes"))) if any(notes) else []
    for note in filter(None, notes):
        after_chinese = markdown.CJK.match(plain(tokens)[-1:])
        tokens += [*inline("" if after_chinese else " "), *inline(note)]
        if plain(tokens)[-1:].isalnum():
            tokens += inline(words("document.stop"))
    return tokens


def foot_line(table: Table, words: Words) -> Inline:
    """The foot's figures run together, for formats that cannot set them in columns of their own."""
    figures = (words("document.foot", label=label, value=format_cell(cell)) for label, cell in table.foot)
    return inline(words("tables.semicolon").join(figures) + words("document.stop")) if table.foot else []


def with_tables(tokens: Sequence[Token]) -> Iterator[Token | NumberedTable]:
    """The tokens, with each Markdown table gathered into a table like any other."""
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "table_close":
            yield NumberedTable(Table(rows[0], [list(map(_typed, row)) for row in rows[1:]]), "", "untitled")
            rows = []
        elif token.type == "tr_open":
            rows.append([])
        elif not rows and token.tag not in ("table", "thead"):
            yield token
        elif token.type == "inline":
            rows[-1].append(Markdown(token.content))


def _typed(cell: str) -> str | Number:
    """A cell that is just a number becomes one, with the digits as written, and so is aligned."""
    number = _PLAIN_NUMBER.fullmatch(cell)
    if not number or len(cell) > _MOST_DIGITS:
        return cell
    value = float(cell.replace(",", "").replace("−", "-"))
    return Number(value, "real" if "," in cell else "exact", decimals=len(number[1] or ""))


def _parsed(prose: Prose, assets: Assets) -> list[Token]:
    """Its tokens. Faults of its mathematics and images are found here, where their line is known."""
    tokens = markdown.parse(prose.markdown)
    with located(prose.location):
        for token in (each for block in tokens for each in (block, *(block.children or ()))):
            if token.type == "image":
                assets.linked_image(str(token.attrs["src"]))
            elif token.tag == "math":
                from report.render.mathml import checked

                checked(token.content)
    return tokens


def _printable(value: Any) -> Any:
    """Without control characters, which data may hold and which no format can."""
    if isinstance(value, str):
        return type(value)(_CONTROL.sub(" ", value)) if _CONTROL.search(value) else value
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    if is_dataclass(value) and not isinstance(value, type) and not isinstance(value, Number):
        return replace(
            value, **{field.name: _printable(getattr(value, field.name)) for field in fields(value)}
        )
    return value


def _blocks(elements: Sequence[Element | list[Token]], words: Words, top: int) -> Iterator[OutlineItem]:
    tables = figures = 0
    for element in elements:
        match element:
            case list():
                yield from _split(element, top)
            case Heading():
                yield NumberedHeading(inline(element.text), element.level)
            case Table():
                tables += bool(element.title)
                label = words("document.table", number=tables) if element.title else ""
                yield NumberedTable(
                    element, label, element.id or (f"table-{tables}" if label else "untitled")
                )
            case Chart() | Image():
                figures += bool(element.title)
                label = words("document.figure", number=figures) if element.title else ""
                anchor = element.id or (f"figure-{figures}" if label else "untitled")
                name = f"the image “{element.title}”" if element.title else "an output's image"
                image = image_file(element.content, name) if isinstance(element, Image) else None
                yield NumberedFigure(element, label, anchor, image)
            case Formula() | Callout():
                yield element


def _split(tokens: list[Token], top: int) -> Iterator[NumberedHeading | NumberedTable | Passage]:
    """Take out the headings and tables that are not inside a list or a quotation."""
    start = opened = 0
    for index, token in enumerate(tokens):
        if token.level > 0 or not token.type.startswith(("heading", "table")):
            continue
        if token.nesting > 0:
            opened = index
            continue
        if start < opened:
            yield Passage(tokens[start:opened])
        start = index + 1
        if token.tag == "table":
            yield from (each for each in with_tables(tokens[opened:start]) if isinstance(each, NumberedTable))
        else:
            yield NumberedHeading(tokens[opened + 1].children or [], int(token.tag[1]) - top + 1)
    if start < len(tokens):
        yield Passage(tokens[start:])


def _number_sections(blocks: list[OutlineItem]) -> list[OutlineItem]:
    """Close gaps between levels, and number the sections unless their writer already has."""
    titles = [plain(block.title) for block in blocks if isinstance(block, NumberedHeading)]
    own_numbers = sum(bool(_OWN_NUMBER.match(title)) for title in titles) >= 2
    numbered = len(titles) > 1 and not own_numbers
    open_levels: list[int] = []
    counts: list[int] = []
    for index, block in enumerate(blocks):
        if isinstance(block, NumberedHeading):
            open_levels = [*(level for level in open_levels if level < block.level), block.level]
            level = len(open_levels)
            counts = [*counts, 0][:level]
            counts[-1] += 1
            number = ".".join(map(str, counts)) if numbered and level <= _DEEPEST_NUMBERED else ""
            blocks[index] = NumberedHeading(block.title, level, number, plain(block.title).lower())
    return blocks


def _anchored(blocks: list[OutlineItem]) -> list[OutlineItem]:
    """Make anchors unique, and safe as ids and as file names on any system."""
    taken: set[str] = set()
    for index, block in enumerate(blocks):
        if isinstance(block, NumberedHeading | NumberedTable | NumberedFigure):
            anchor = stem = re.sub(r"\W+", "-", block.anchor)[:60].strip("-") or "section"
            repeat = 1
            while anchor.casefold() in taken:
                repeat += 1
                anchor = f"{stem}-{repeat}"
            taken.add(anchor.casefold())
            blocks[index] = replace(block, anchor=anchor)
    return blocks

"""What every format shares: one tree of numbered sections, numbered captions, and parsed text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from markdown_it.token import Token

from report.errors import Problems, ReportError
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
from report.render.assets import Assets, image_file
from report.render.items import Bibliography
from report.render.items import Inline as Inline
from report.render.items import NumberedFigure as NumberedFigure
from report.render.items import NumberedHeading as NumberedHeading
from report.render.items import NumberedTable as NumberedTable
from report.render.items import OutlineItem as OutlineItem
from report.render.items import Passage as Passage
from report.render.items import inline as inline
from report.render.items import plain as plain
from report.render.linking import Linker
from report.render.numbering import DEEPEST_NUMBERED, numbered, targets
from report.render.prose import ParsedProse, parse_prose, split
from report.render.prose import with_tables as with_tables
from report.text import markdown
from report.text.phrases import Markdown, Words

_CONTENTS_FROM_SECTIONS, _CONTENTS_FROM_BLOCKS = 4, 16
_OWN_CHAPTER = re.compile(r"第.{1,5}章|(?i:chapter)\s")
_REFERENCES = re.compile(r"(?i)(\S{1,5}[\s、]\s*)?(references|bibliography|works cited|参考文献|參考文獻)")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Outline:
    """`abstract` is Markdown blocks. `footnotes` are the tokens that stand in the text, in order."""

    document: Document
    blocks: Sequence[OutlineItem]
    words: Words
    assets: Assets
    abstract: Sequence[Token] = ()
    footnotes: Sequence[Token] = ()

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
        """The sections to list. Unless asked for, none in a short report, an article or a single chapter."""
        sections = [b for b in self.blocks if isinstance(b, NumberedHeading) and b.level <= DEEPEST_NUMBERED]
        settings = self.document.settings
        if settings.contents is not None:
            return sections if settings.contents else []
        long_enough = len(sections) >= _CONTENTS_FROM_SECTIONS and len(self.blocks) >= _CONTENTS_FROM_BLOCKS
        return sections if long_enough and settings.style != "journal" and not settings.chapter else []

    @property
    def chapter_label(self) -> str:
        """`Chapter 4`, to stand before the title of a thesis unless the title says so itself."""
        settings = self.document.settings
        if settings.style != "thesis" or not settings.chapter or _OWN_CHAPTER.match(self.document.title):
            return ""
        return self.words("document.chapter", number=settings.chapter)

    @property
    def keywords(self) -> Inline:
        words, listed = self.words, self.document.keywords
        lead = [*inline(words.markdown("document.keywords")), *inline(words("document.space"))]
        return [*lead, *inline(words("tables.semicolon").join(listed))] if listed else []

    @property
    def is_chinese_thesis(self) -> bool:
        return self.document.settings.style == "thesis" and self.document.language != "en"

    @property
    def has_circled_footnotes(self) -> bool:
        return any(note.meta["mark"] == "①" for note in self.footnotes)


def arrange(document: Document) -> Outline:
    """Raises every fault of the text at once."""
    document = _printable(document)
    words, assets = Words(document.language), Assets(document.folder)
    abstract, *parsed = _parsed([document.abstract or Prose(""), *document.elements], assets)
    assert isinstance(abstract, ParsedProse)
    proses = [each for each in parsed if isinstance(each, ParsedProse)]
    # Writers begin at `#` or, leaving that to the title, at `##`. Either way it is a section.
    top = 1 if any(token.tag == "h1" for prose in proses for token in prose.tokens) else 2
    blocks = _with_references_heading([block for each in parsed for block in _blocks(each, top)])
    opening, *blocks = numbered(
        [Passage(abstract.tokens, abstract.location), *blocks], document.settings, words
    )
    assert isinstance(opening, Passage)

    footnotes = [note for prose in (abstract, *proses) for note in prose.footnotes]
    linker = Linker(document, assets, list(targets([opening, *blocks])), footnotes)
    title, subtitle, author = map(linker.title, (document.title, document.subtitle, document.author))
    summary = linker.passage(opening).tokens
    blocks = list(map(linker.block, blocks))
    if works := linker.finish():
        blocks = _with_bibliography(blocks, Bibliography(works), words)
    document = replace(document, title=title, subtitle=subtitle, author=author)
    return Outline(document, blocks, words, assets, summary, linker.footnotes)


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


def _parsed(elements: Sequence[Element], assets: Assets) -> list[Element | ParsedProse]:
    parsed: list[Element | ParsedProse] = []
    faults = []
    for element in elements:
        try:
            parsed.append(parse_prose(element, assets) if isinstance(element, Prose) else element)
        except ReportError as error:
            faults.append(error)
    if faults:
        raise Problems(faults)
    return parsed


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


def _blocks(element: Element | ParsedProse, top: int) -> Iterator[OutlineItem]:
    match element:
        case ParsedProse():
            yield from split(element, top)
        case Heading():
            yield NumberedHeading(inline(element.text), element.level, id=element.id)
        case Table():
            yield NumberedTable(element)
        case Chart():
            yield NumberedFigure(element)
        case Image():
            name = f"the image “{element.title}”" if element.title else "an output's image"
            yield NumberedFigure(element, image=image_file(element.content, name))
        case Formula() if element.id:
            yield Passage([Token("math_block", "math", 0, content=element.tex, meta={"id": element.id})])
        case Formula() | Callout():
            yield element


def _is_references(block: OutlineItem) -> bool:
    return isinstance(block, NumberedHeading) and bool(_REFERENCES.fullmatch(plain(block.title)))


def _with_references_heading(blocks: list[OutlineItem]) -> list[OutlineItem]:
    """A writer's heading that waits for the list of references has no number."""
    return [
        replace(block, is_counted=False)
        if isinstance(block, NumberedHeading) and _is_references(block) and not isinstance(after, Passage)
        else block
        for block, after in zip(blocks, [*blocks[1:], None], strict=False)
    ]


def _with_bibliography(blocks: list[OutlineItem], works: Bibliography, words: Words) -> list[OutlineItem]:
    """Under the writer's own heading for it, or else at the end."""
    if places := [index for index, block in enumerate(blocks, start=1) if _is_references(block)]:
        return [*blocks[: places[-1]], works, *blocks[places[-1] :]]
    return [
        *blocks,
        NumberedHeading(inline(words("document.references")), 1, anchor="list--references"),
        works,
    ]

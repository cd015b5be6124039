"""A writer's Markdown, cut into headings, tables and passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it.token import Token

from report.errors import Location, ReportError, located
from report.records.document import Number, Prose, Table
from report.render.assets import Assets
from report.render.items import Inline, NumberedHeading, NumberedTable, Passage, inline, parsed_text
from report.text import markdown
from report.text.phrases import Markdown

_PLAIN_NUMBER = re.compile(r"[-−]?(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.([0-9]+))?")
_MOST_DIGITS = 12
_HEADING_ATTRIBUTES = re.compile(
    r"\s*\{(?=[#.-])(?:#(?P<id>\w[\w:.-]*))?\s*(?P<uncounted>-|\.unnumbered)?\}\Z"
)
_TABLE_TITLE = re.compile(rf"(?:(?:Table|表)[:：]|: )\s*(?P<title>\S.*?)\s*(?:{markdown.ID})?", re.DOTALL)
_PARAGRAPH = 3  # Its opening, its text and its close.


@dataclass(frozen=True)
class Footnote:
    """`label` is as typed: `[^1]`."""

    label: str
    text: Inline
    location: Location | None


@dataclass(frozen=True)
class ParsedProse:
    tokens: list[Token]
    footnotes: list[Footnote]
    location: Location | None


def parse_prose(prose: Prose, assets: Assets) -> ParsedProse:
    """Faults of its mathematics and images are found here, where their line is known."""
    tokens: list[Token] = []
    footnotes: list[Footnote] = []
    with located(prose.location):
        stream = iter(every := markdown.parse(prose.markdown))
        check_tokens(every, assets)
        for token in stream:
            if token.type == "footnote_reference_open":
                label = f"[^{token.meta['label']}]"
                footnotes.append(Footnote(label, _footnote_text(label, stream), prose.location))
            else:
                tokens.append(token)
    return ParsedProse(tokens, footnotes, prose.location)


def check_tokens(tokens: Sequence[Token], assets: Assets) -> None:
    for token in (each for block in tokens for each in (block, *(block.children or ()))):
        if token.type == "image":
            assets.linked_image(str(token.attrs["src"]))
        elif token.tag == "math":
            from report.render.mathml import checked

            checked(token.content)


def _footnote_text(label: str, stream: Iterator[Token]) -> Inline:
    """Its paragraphs, each on a new line."""
    text: list[Token] = []
    while (token := next(stream)).type != "footnote_reference_close":
        if token.type == "inline":
            text += [Token("hardbreak", "br", 0), *(token.children or ())]
        elif token.type == "math_block":
            text += [Token("hardbreak", "br", 0), token.copy(type="math_inline", meta={})]
        elif token.tag != "p":
            raise ReportError(
                f"the footnote `{label}` holds more than paragraphs and formulas",
                "Move its list, table, heading or code into the text.",
            )
    return text[1:]


def split(prose: ParsedProse, top: int) -> Iterator[NumberedHeading | NumberedTable | Passage]:
    """Take out the headings and tables that are not inside a list or a quotation."""
    tokens, location = prose.tokens, prose.location
    start = opened = 0
    for index, token in enumerate(tokens):
        if token.level > 0 or not token.type.startswith(("heading", "table")):
            continue
        if token.nesting > 0:
            opened = index
            continue
        before, start = tokens[start:opened], index + 1
        block: NumberedHeading | NumberedTable
        if token.tag == "table":
            (block,) = (each for each in with_tables(tokens[opened:start]) if isinstance(each, NumberedTable))
            if title := _title_in(before[-_PARAGRAPH:]):
                before = before[:-_PARAGRAPH]
            elif title := _title_in(tokens[start : start + _PARAGRAPH]):
                start += _PARAGRAPH
            block = NumberedTable(_titled(block.table, title))
        else:
            block = _heading(
                tokens[opened + 1].content, tokens[opened + 1].children or [], int(token.tag[1]) - top + 1
            )
        if before:
            yield Passage(before, location)
        yield replace(block, location=location)
    if start < len(tokens):
        yield Passage(tokens[start:], location)


def _heading(source: str, title: Inline, level: int) -> NumberedHeading:
    if not (found := _HEADING_ATTRIBUTES.search(source)) or source[: found.start()].endswith("\\"):
        return NumberedHeading(title, level)
    title = inline(Markdown(source[: found.start()]))
    return NumberedHeading(title, level, id=found["id"] or "", is_counted=not found["uncounted"])


def _title_in(paragraph: Sequence[Token]) -> re.Match[str] | None:
    is_paragraph = len(paragraph) == _PARAGRAPH and paragraph[0].type == "paragraph_open"
    return _TABLE_TITLE.fullmatch(paragraph[1].content) if is_paragraph else None


def _titled(table: Table, title: re.Match[str] | None) -> Table:
    """Markdown reads a title on the line after the table as one more row."""
    match table.rows[-1:]:
        case [[str(first), *others]] if not title and not any(others):
            if title := _TABLE_TITLE.fullmatch(first):
                table = replace(table, rows=table.rows[:-1])
    return replace(table, title=Markdown(title["title"]), id=title["id"] or "") if title else table


def with_tables(tokens: Sequence[Token]) -> Iterator[Token | NumberedTable]:
    """The tokens, with each Markdown table gathered into a table like any other."""
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "table_close":
            yield NumberedTable(Table(rows[0], [list(map(_typed, row)) for row in rows[1:]]))
            rows = []
        elif token.type == "tr_open":
            rows.append([])
        elif not rows and token.tag not in ("table", "thead"):
            yield token
        elif token.type == "inline":
            rows[-1].append(parsed_text(token.content, token.children or []))


def _typed(cell: str) -> str | Number:
    """A cell that is just a number becomes one, with the digits as written, and so is aligned."""
    number = _PLAIN_NUMBER.fullmatch(cell)
    if not number or len(cell) > _MOST_DIGITS:
        return cell
    value = float(cell.replace(",", "").replace("−", "-"))
    return Number(value, "real" if "," in cell else "exact", decimals=len(number[1] or ""))

"""The report as a Word document, with real headings, tables and equations."""

import io
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph
from markdown_it.token import Token

from report.records.document import Callout, Formula
from report.render import page, word_template
from report.render.items import Bibliography, readable
from report.render.outline import (
    NumberedFigure,
    NumberedHeading,
    NumberedTable,
    Outline,
    OutlineItem,
    Passage,
    callout_tokens,
    foot_line,
    inline,
    notes_inline,
    plain,
    with_tables,
)
from report.render.pictures import chart_image
from report.render.table_fitting import on_paper
from report.render.word_fields import (
    add_count,
    add_field,
)
from report.render.word_headings import WordHeadings
from report.render.word_styles import (
    blank_document,
    complete_styles,
    new_list,
    remove_indent,
    text_height,
    text_width,
)
from report.render.word_table import add_table, inset, turning_pages
from report.render.word_text import WordText

_INDENT = 18
_NUMBER_COLUMN = 54
_LONGEST_PROPERTY = 255


def word_files(outline: Outline, drawings: Mapping[str, str], stem: str) -> dict[str, bytes]:
    return {f"{stem}.docx": _WordWriter(outline, drawings).write()}


class _WordWriter:
    def __init__(self, outline: Outline, drawings: Mapping[str, str]) -> None:
        self._outline, self._drawings = outline, drawings
        self._document = outline.document
        settings = self._document.settings
        if settings.template:
            self._word = word_template.open_template(settings.template, outline.assets)
            self._body = word_template.body_style(self._word)
            word_template.empty(self._word)
            complete_styles(self._word, self._document)
        else:
            self._word = blank_document(self._document)
            self._body = "Body Text" if settings.is_manuscript else "Normal"
        self._width = text_width(self._word)
        self._area = page.TextArea(self._width, text_height(self._word))
        self._text = WordText(self._word, outline)
        self._headings = WordHeadings(self._word, outline, self._text)
        self._bookmarks, self._paragraph, self._write = (
            self._text.bookmarks,
            self._text.paragraph,
            self._text.write,
        )

    def write(self) -> bytes:
        if not self._document.settings.template:
            self._headings.running_heads()
        self._headings.title_block()
        self._abstract()
        self._headings.contents()
        for block in turning_pages(self._word, self._outline.blocks, self._area):
            self._block(block)
        if self._document.colophon:
            self._paragraph(self._document.colophon, "Notes")
        properties = self._word.core_properties
        properties.title = readable(inline(self._document.title))[:_LONGEST_PROPERTY]
        properties.author = readable(inline(self._document.author))[:_LONGEST_PROPERTY]
        properties.keywords, properties.comments = ", ".join(self._document.keywords)[:_LONGEST_PROPERTY], ""
        properties.created = properties.modified = datetime.now(UTC)
        self._word.save(buffer := io.BytesIO())
        return buffer.getvalue()

    def _abstract(self) -> None:
        if self._outline.abstract:
            self._paragraph(self._outline.words("document.abstract"), "Abstract Title")
            self._passage(self._outline.abstract, "Abstract")
        if self._outline.keywords:
            self._paragraph(self._outline.keywords, "Keywords")

    def _block(self, block: OutlineItem) -> None:
        match block:
            case NumberedHeading():
                self._headings.section(block)
            case Passage():
                self._passage(block.tokens, self._body)
            case Formula():
                self._formula(Token("math_block", "math", 0, content=block.tex))
            case Callout():
                self._passage(callout_tokens(block, self._outline.words), "Callout")
            case NumberedTable():
                self._table(block)
            case NumberedFigure():
                self._figure(block)
            case Bibliography():
                for work in block.works:
                    paragraph = self._paragraph("[" if work.label else "", "Bibliography")
                    with self._bookmarks.around(paragraph, work.anchor):
                        if work.label:
                            add_count(paragraph, "Reference", work.label.strip("[]"))
                    self._write(paragraph, [*inline(work.label and "]\t"), *work.text])

    def _figure(self, block: NumberedFigure) -> None:
        notes, is_above = block.figure.notes, not self._document.settings.is_manuscript
        if is_above:
            self._caption(block, block.figure.title)
        paragraph = self._paragraph("", "Figure")
        paragraph.paragraph_format.keep_with_next = bool(notes or (block.label and not is_above))
        if not is_above:
            paragraph.paragraph_format.space_before = Pt(10)
        image = block.image or chart_image(self._drawings[block.anchor])
        self._text.picture(paragraph, image, block.alternative_text)
        if not is_above and (caption := self._caption(block, block.figure.title)):
            caption.paragraph_format.keep_with_next = bool(notes)
            caption.paragraph_format.space_before = Pt(0)
        if notes:
            self._paragraph(notes_inline(notes, self._outline.words), "Notes")

    def _passage(self, tokens: Sequence[Token], style: str) -> None:
        open_lists: list[int | None] = []  # A quotation indents as a list does, with no numbering.
        opens_item = False
        for token in with_tables(list(_apart_from_equations(tokens))):
            if isinstance(token, NumberedTable):
                self._table(token, may_turn=False)
            elif token.tag in ("ul", "ol", "blockquote") and token.nesting < 0:
                open_lists.pop()
            elif token.tag in ("ul", "ol"):
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                open_lists.append(new_list(self._word, start))
            elif token.tag == "blockquote":
                open_lists.append(None)
            elif token.tag == "li":
                opens_item = token.nesting > 0
            elif token.type == "math_block":
                self._formula(token)
            elif token.type in ("fence", "code_block"):
                self._paragraph(token.content.rstrip("\n"), "Code")
            elif token.type == "inline":
                is_flush = bool(open_lists) or self._follows_heading_or_formula()
                paragraph = self._paragraph(token.children or [], style)
                if is_flush and (style == "Body Text" or self._document.settings.template):
                    remove_indent(paragraph.paragraph_format)
                paragraph.paragraph_format.left_indent = Pt(_INDENT * len(open_lists)) if open_lists else None
                if opens_item:
                    paragraph.paragraph_format.first_line_indent = Pt(-_INDENT)
                    numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
                    numbering.get_or_add_ilvl().val = 0
                    numbering.get_or_add_numId().val = next(filter(None, reversed(open_lists)))
                opens_item = False

    def _follows_heading_or_formula(self) -> bool:
        """Text goes on from a formula without an indent. In English it also begins a section so."""
        last = self._word.element.body[-2:][0]
        if last.xpath("self::w:tbl|m:oMathPara"):
            return True
        is_ours = self._document.language == "en" and not self._document.settings.template
        return is_ours and bool(last.xpath("w:pPr/w:pStyle[starts-with(@w:val, 'Heading')]"))

    def _formula(self, token: Token) -> None:
        """Word displays only a formula that is alone in its paragraph, so a number needs a cell beside it."""
        maths = [token.copy(type="math_display")]
        if "anchor" not in token.meta:
            self._paragraph(maths, "Equation")
            return
        table = self._word.add_table(1, 3)
        table.autofit = False
        widths = (_NUMBER_COLUMN / 2, self._width - 1.5 * _NUMBER_COLUMN, _NUMBER_COLUMN)
        for column, cell, width in zip(table.columns, table.rows[0].cells, widths, strict=True):
            column.width = cell.width = Pt(width)
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            cell.paragraphs[0].style = self._word.styles["Equation"]
        _, middle, right = (cell.paragraphs[0] for cell in table.rows[0].cells)
        self._write(middle, maths)
        right.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        opening, number, closing = token.meta["label"].partition(token.meta["number"])
        right.add_run(opening)
        with self._bookmarks.around(right, token.meta["anchor"]):
            add_count(right, "Equation", number)
        right.add_run(closing)

    def _caption(
        self, block: NumberedTable | NumberedFigure, title: str, *, is_repeated: bool = False
    ) -> Paragraph | None:
        if not block.label:
            return None
        name = block.label.removesuffix(block.number)
        paragraph = self._paragraph(name, "Caption")
        paragraph.paragraph_format.keep_with_next = True
        if is_repeated:
            add_field(paragraph, rf"REF {self._bookmarks.name(block.anchor)} \h", block.number)
        else:
            with self._bookmarks.around(paragraph, block.anchor):
                add_count(paragraph, name.strip(), block.number)
        paragraph.add_run("\N{EN SPACE}")
        if not self._outline.is_chinese_thesis and not self._document.settings.template:
            for run in paragraph.runs:
                run.bold = True
        self._write(paragraph, title)
        return paragraph

    def _table(self, block: NumberedTable, *, may_turn: bool = True) -> None:
        words = self._outline.words
        if not block.label and self._word.element.body[-2:][0].tag == qn("w:tbl"):
            self._paragraph("", "Notes")
        parts = on_paper(block.table, self._area, may_turn=may_turn)
        for index, part in enumerate(parts):
            title = words("document.continued") if index else block.table.title
            inset(self._caption(block, title, is_repeated=index > 0), part)
            add_table(self._word, part, self._write)
            if part is parts[-1] and (foot := foot_line(block.table, words)):
                inset(figures := self._paragraph(foot, "Table Text"), part)
                figures.paragraph_format.keep_with_next = True
            # Even an empty paragraph: Word joins tables that have nothing between them.
            notes = notes_inline(block.table.notes, words) if part is parts[-1] else ""
            inset(self._paragraph(notes, "Notes"), part)


def _apart_from_equations(tokens: Sequence[Token]) -> Iterator[Token]:
    """A numbered equation cannot stand inside a paragraph, so the text goes round it."""
    for token in tokens:
        if token.type != "inline" or not any(map(_is_equation, token.children or ())):
            yield token
            continue
        for is_equation, run in groupby(token.children or (), _is_equation):
            pieces = list(run)
            if is_equation:
                yield from (each.copy(type="math_block") for each in pieces)
            elif plain(pieces).strip():
                yield token.copy(children=pieces)


def _is_equation(token: Token) -> bool:
    return token.tag == "math" and "anchor" in token.meta

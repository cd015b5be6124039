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
from report.render.items import Bibliography, readable, without_links
from report.render.outline import (
    Inline,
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
    add_subsection_number,
    begin_field,
    end_field,
    update_fields_on_opening,
)
from report.render.word_styles import (
    blank_document,
    complete_styles,
    element,
    has_chapter_heading,
    new_list,
    remove_indent,
    text_height,
    text_width,
)
from report.render.word_table import add_table, inset, turning_pages
from report.render.word_text import WordText

_INDENT, _LOGO_HEIGHT = 18, 42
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
        self._top = 1 + has_chapter_heading(self._document)
        self._text = WordText(self._word, outline, self._is_listed)
        self._bookmarks, self._section_bookmark = self._text.bookmarks, ""

    def write(self) -> bytes:
        if not self._document.settings.template:
            self._running_heads()
        self._title_block()
        self._abstract()
        self._contents()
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

    def _running_heads(self) -> None:
        section = self._word.sections[0]
        section.different_first_page_header_footer = not has_chapter_heading(self._document)
        title = readable(inline(self._document.title))
        section.header.paragraphs[0].text = f"{self._outline.chapter_label}\N{EN SPACE}{title}".strip()
        for footer in (section.footer, section.first_page_footer):
            footer.paragraphs[0]._p.append(element("fldSimple", instr="PAGE"))

    def _title_block(self) -> None:
        document = self._document
        if document.logo:
            logo = self._outline.assets.image(document.logo)
            self._text.picture(self._paragraph("", "Author"), logo, "", tallest=_LOGO_HEIGHT)
        title, label = (
            self._paragraph("", "Heading 1" if self._top > 1 else "Title"),
            self._outline.chapter_label,
        )
        if label and (level := word_template.heading_list(self._word, "Heading 1")) is not None:
            level[:] = [
                element("start", val=document.settings.chapter),
                *(e for e in level if e.tag != qn("w:start")),
            ]
        elif label:
            title.add_run(f"{label}\N{EN SPACE}")
        elif self._top > 1:
            self._unnumbered(title)
        self._write(title, document.title)
        for text, style in (
            (document.subtitle, "Subtitle"),
            (document.author, "Author"),
            (document.date, "Author"),
        ):
            if text:
                self._paragraph(text, style)

    def _abstract(self) -> None:
        if self._outline.abstract:
            self._paragraph(self._outline.words("document.abstract"), "Abstract Title")
            self._passage(self._outline.abstract, "Abstract")
        if self._outline.keywords:
            self._paragraph(self._outline.keywords, "Keywords")

    def _contents(self) -> None:
        """A contents field, filled with the headings. Only Word knows their pages, and adds them."""
        if not (sections := self._outline.contents):
            return
        self._paragraph(self._outline.words("document.contents"), "TOC Heading")
        for section in sections:
            entry, name = (
                self._paragraph("", f"toc {section.level}"),
                self._bookmarks.name(section.anchor, "Toc"),
            )
            if section is sections[0]:
                begin_field(entry, rf'TOC \o "{self._top}-{self._top + 1}" \h')
            start = len(entry._p)
            number = section.number and f"{section.number}\N{EN SPACE}"
            self._write(entry, [*inline(number), *without_links(section.title)])
            if self._asks_for_pages:
                entry.add_run("\t")
                add_field(entry, rf"PAGEREF {name} \h", "")
            (link := element("hyperlink", anchor=name)).extend(entry._p[start:])
            entry._p.append(link)
        entry.paragraph_format.space_after = Pt(_INDENT)
        end_field(entry)
        if self._asks_for_pages:
            update_fields_on_opening(self._word)

    @property
    def _asks_for_pages(self) -> bool:
        """Word asks before it updates fields, which the reader of a plain report is spared."""
        return self._document.settings.is_manuscript or bool(self._document.settings.contents)

    def _block(self, block: OutlineItem) -> None:
        match block:
            case NumberedHeading():
                self._heading(block)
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

    def _heading_style(self, level: int) -> str:
        return f"Heading {min(level, 3) + self._top - 1}"

    def _is_listed(self, level: int) -> bool:
        """Whether a template's own list numbers the sections of this level."""
        return word_template.heading_list(self._word, self._heading_style(level)) is not None

    def _heading(self, section: NumberedHeading) -> None:
        paragraph = self._paragraph("", self._heading_style(section.level))
        is_listed = self._is_listed(section.level)
        if section.level == 1:
            self._section_bookmark = self._text.section_bookmark(section.anchor, 1)
        if is_listed and not section.number:
            self._unnumbered(paragraph)
        with self._bookmarks.around(paragraph, section.anchor, "Toc"):
            if section.number and not is_listed:
                with self._bookmarks.around(paragraph, section.anchor):
                    if section.level == 1:
                        add_count(paragraph, "Section", section.number)
                    else:
                        add_subsection_number(paragraph, section.number, self._section_bookmark)
                paragraph.add_run("\N{EN SPACE}")
            self._write(paragraph, section.title)

    def _unnumbered(self, paragraph: Paragraph) -> None:
        paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = 0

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
            elif token.type == "list_item_open":
                opens_item = True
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
        for run in (
            () if self._outline.is_chinese_thesis or self._document.settings.template else paragraph.runs
        ):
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

    def _paragraph(self, text: str | Inline, style: str) -> Paragraph:
        paragraph = self._word.add_paragraph(style=style)
        self._write(paragraph, text)
        return paragraph

    def _write(self, paragraph: Paragraph, text: str | Inline) -> None:
        self._text.write(paragraph, text)


def _apart_from_equations(tokens: Sequence[Token]) -> Iterator[Token]:
    """A numbered equation cannot stand inside a paragraph, so the text goes round it."""
    for token in tokens:
        if token.type != "inline" or not any(
            each.tag == "math" and each.meta for each in token.children or ()
        ):
            yield token
            continue
        for is_equation, run in groupby(
            token.children or (), lambda each: each.tag == "math" and bool(each.meta)
        ):
            pieces = list(run)
            if is_equation:
                yield from (each.copy(type="math_block") for each in pieces)
            elif plain(pieces).strip():
                yield token.copy(children=pieces)

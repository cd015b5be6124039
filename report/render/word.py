"""The report as a Word document, with real headings, tables and equations."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it.token import Token

from report.records.document import Callout, Formula
from report.render import page
from report.render.assets import ImageFile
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
from report.render.pictures import as_png, chart_image
from report.render.table_layout import panels
from report.render.word_maths import office_math
from report.render.word_styles import blank_document, element, new_list
from report.render.word_table import add_table

_INDENT, _LOGO_HEIGHT = 18, 42
_LONGEST_PROPERTY = 255


def word_files(outline: Outline, drawings: Mapping[str, str], stem: str) -> dict[str, bytes]:
    return {f"{stem}.docx": _WordWriter(outline, drawings).write()}


class _WordWriter:
    def __init__(self, outline: Outline, drawings: Mapping[str, str]) -> None:
        self._outline, self._drawings = outline, drawings
        self._document = outline.document
        self._word = blank_document(outline.document)

    def write(self) -> bytes:
        self._running_heads()
        self._title_block()
        self._contents()
        for block in self._outline.blocks:
            self._block(block)
        if self._document.colophon:
            self._paragraph(self._document.colophon, "Notes")
        properties = self._word.core_properties
        properties.title = plain(inline(self._document.title))[:_LONGEST_PROPERTY]
        properties.author, properties.comments = self._document.author[:_LONGEST_PROPERTY], ""
        properties.created = properties.modified = datetime.now(UTC)
        self._word.save(buffer := io.BytesIO())
        return buffer.getvalue()

    def _running_heads(self) -> None:
        section = self._word.sections[0]
        section.different_first_page_header_footer = True
        section.header.paragraphs[0].text = plain(inline(self._document.title))
        for footer in (section.footer, section.first_page_footer):
            footer.paragraphs[0]._p.append(element("fldSimple", instr="PAGE"))

    def _title_block(self) -> None:
        document = self._document
        if document.logo:
            logo = self._outline.assets.image(document.logo)
            self._picture(self._paragraph("", "Author"), logo, "", tallest=_LOGO_HEIGHT)
        self._paragraph(document.title, "Title")
        for text, style in (
            (document.subtitle, "Subtitle"),
            (document.author, "Author"),
            (document.date, "Author"),
        ):
            if text:
                self._paragraph(text, style)

    def _contents(self) -> None:
        """A contents field, filled with the headings. Word adds their pages when it is updated."""
        if not self._outline.contents:
            return
        self._paragraph(self._outline.words("document.contents"), "TOC Heading")
        entries = [self._paragraph(_numbered(each), f"toc {each.level}") for each in self._outline.contents]
        instruction = element("instrText")
        instruction.text = r'TOC \o "1-2" \h'
        opening = [
            element("fldChar", fldCharType="begin"),
            instruction,
            element("fldChar", fldCharType="separate"),
        ]
        for position, part in enumerate(opening, start=1):
            entries[0]._p.insert(position, run := element("r"))
            run.append(part)
        entries[-1].paragraph_format.space_after = Pt(_INDENT)
        entries[-1].add_run()._r.append(element("fldChar", fldCharType="end"))

    def _block(self, block: OutlineItem) -> None:
        match block:
            case NumberedHeading():
                self._paragraph(_numbered(block), f"Heading {min(block.level, 3)}")
            case Passage():
                self._passage(block.tokens, "Normal")
            case Formula():
                self._formula(block.tex)
            case Callout():
                self._passage(callout_tokens(block, self._outline.words), "Callout")
            case NumberedTable():
                self._table(block)
            case NumberedFigure():
                self._caption(block.label, block.figure.title)
                paragraph = self._paragraph("", "Normal")
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
                paragraph.paragraph_format.keep_with_next = bool(block.figure.notes)
                image = block.image or chart_image(self._drawings[block.anchor])
                self._picture(paragraph, image, block.alternative_text)
                if block.figure.notes:
                    self._paragraph(notes_inline(block.figure.notes, self._outline.words), "Notes")

    def _passage(self, tokens: Sequence[Token], style: str) -> None:
        open_lists: list[int | None] = []  # A quotation indents as a list does, with no numbering.
        opens_item = False
        for token in with_tables(tokens):
            if isinstance(token, NumberedTable):
                self._table(token)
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
                self._formula(token.content)
            elif token.type in ("fence", "code_block"):
                self._paragraph(token.content.rstrip("\n"), "Code")
            elif token.type == "inline":
                paragraph = self._paragraph(token.children or [], style)
                paragraph.paragraph_format.left_indent = Pt(_INDENT * len(open_lists)) if open_lists else None
                if opens_item:
                    paragraph.paragraph_format.first_line_indent = Pt(-_INDENT)
                    numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
                    numbering.get_or_add_ilvl().val = 0
                    numbering.get_or_add_numId().val = next(filter(None, reversed(open_lists)))
                opens_item = False

    def _formula(self, tex: str) -> None:
        paragraph = self._paragraph([Token("math_display", "math", 0, content=tex)], "Normal")
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER

    def _caption(self, label: str, title: str) -> None:
        if label:
            paragraph = self._paragraph("", "Caption")
            paragraph.add_run(f"{label}\N{EN SPACE}").bold = True
            self._write(paragraph, title)

    def _table(self, block: NumberedTable) -> None:
        width, words = page.text_width(self._document.paper), self._outline.words
        parts = panels(block.table, width)
        for index, part in enumerate(parts):
            self._caption(block.label, words("document.continued") if index else block.table.title)
            add_table(self._word, part, width, self._write)
            if part is parts[-1] and (foot := foot_line(block.table, words)):
                self._paragraph(foot, "Table Text").paragraph_format.keep_with_next = True
            # Even an empty paragraph: Word joins tables that have nothing between them.
            self._paragraph(notes_inline(block.table.notes, words) if part is parts[-1] else "", "Notes")

    def _paragraph(self, text: str | Inline, style: str) -> Paragraph:
        paragraph = self._word.add_paragraph(style=style)
        self._write(paragraph, text)
        return paragraph

    def _write(self, paragraph: Paragraph, text: str | Inline) -> None:
        within: Counter[str] = Counter()
        link = None
        for token in inline(text) if isinstance(text, str) else text:
            within[token.tag] += token.nesting
            if token.type == "link_open":
                address = paragraph.part.relate_to(
                    str(token.attrs["href"]), RELATIONSHIP_TYPE.HYPERLINK, True
                )
                paragraph._p.append(link := element("hyperlink"))
                link.set(qn("r:id"), address)
            elif token.tag == "math":
                paragraph._p.extend(
                    map(parse_xml, office_math(token.content, display=token.type != "math_inline"))
                )
            elif token.type == "image":
                image = self._outline.assets.linked_image(str(token.attrs["src"]))
                self._picture(paragraph, image, plain(token.children or ()))
            elif content := {"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content):
                run = paragraph.add_run(content)
                for tag, name in (("strong", "bold"), ("em", "italic"), ("s", "strike")):
                    if within[tag]:
                        setattr(run.font, name, True)
                if token.type == "code_inline":
                    run.font.name = "Consolas"
                if within["a"] and link is not None:
                    run.font.color.rgb = RGBColor.from_string("00609C")
                    link.append(run._r)

    def _picture(
        self, paragraph: Paragraph, image: ImageFile, alternative: str, tallest: float = 1e9
    ) -> None:
        png, (width, height) = as_png(image), image.size
        points = min(page.picture_width(width, height, self._document.paper), tallest * width / height)
        shape = paragraph.add_run().add_picture(io.BytesIO(png), width=Pt(points))
        shape._inline.docPr.set("descr", alternative)


def _numbered(section: NumberedHeading) -> Inline:
    return [*inline(section.number and f"{section.number}\N{EN SPACE}"), *section.title]

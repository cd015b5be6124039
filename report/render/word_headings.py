"""The title, running heads, contents and section headings of a Word document."""

from docx.document import Document as WordDocument
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from report.render.items import NumberedHeading, inline, readable, without_links
from report.render.outline import Outline
from report.render.word_fields import (
    add_count,
    add_field,
    add_subsection_number,
    begin_field,
    end_field,
    update_fields_on_opening,
)
from report.render.word_styles import element, has_chapter_heading
from report.render.word_template import heading_list
from report.render.word_text import WordText

_LOGO_HEIGHT, _BELOW_CONTENTS = 42, 18


class WordHeadings:
    def __init__(self, word: WordDocument, outline: Outline, text: WordText) -> None:
        self._word, self._outline, self._text = word, outline, text
        self._document = outline.document
        self._section_bookmark = ""

    def running_heads(self) -> None:
        section = self._word.sections[0]
        section.different_first_page_header_footer = not has_chapter_heading(self._document)
        title = readable(inline(self._document.title))
        section.header.paragraphs[0].text = f"{self._outline.chapter_label}\N{EN SPACE}{title}".strip()
        for footer in (section.footer, section.first_page_footer):
            footer.paragraphs[0]._p.append(element("fldSimple", instr="PAGE"))

    def title_block(self) -> None:
        document, text = self._document, self._text
        if document.logo:
            logo = self._outline.assets.image(document.logo)
            text.picture(text.paragraph("", "Author"), logo, "", tallest=_LOGO_HEIGHT)
        text.write(
            self._chapter() if has_chapter_heading(document) else text.paragraph("", "Title"), document.title
        )
        lines = ((document.subtitle, "Subtitle"), (document.author, "Author"), (document.date, "Author"))
        for line, style in lines:
            if line:
                text.paragraph(line, style)

    def contents(self) -> None:
        """A contents field, filled with the headings. Only Word knows their pages, and adds them."""
        if not (sections := self._outline.contents):
            return
        text, settings = self._text, self._document.settings
        # Word asks before it updates fields, which the reader of a plain report is spared.
        asks_for_pages = settings.is_manuscript or settings.contents
        text.paragraph(self._outline.words("document.contents"), "TOC Heading")
        for section in sections:
            entry = text.paragraph("", f"toc {section.level}")
            if section is sections[0]:
                begin_field(entry, rf'TOC \o "{text.top}-{text.top + 1}" \h')
            start, name = len(entry._p), text.bookmarks.name(section.anchor, "Toc")
            number = section.number and f"{section.number}\N{EN SPACE}"
            text.write(entry, [*inline(number), *without_links(section.title)])
            if asks_for_pages:
                entry.add_run("\t")
                add_field(entry, rf"PAGEREF {name} \h", "")
            (link := element("hyperlink", anchor=name)).extend(entry._p[start:])
            entry._p.append(link)
        entry.paragraph_format.space_after = Pt(_BELOW_CONTENTS)
        end_field(entry)
        if asks_for_pages:
            update_fields_on_opening(self._word)

    def section(self, section: NumberedHeading) -> None:
        text = self._text
        paragraph = text.paragraph("", text.heading_style(section.level))
        is_listed = text.is_listed(section.level)
        if section.level == 1:
            self._section_bookmark = text.section_bookmark(section.anchor, 1)
        if is_listed and not section.number:
            _leave_list(paragraph)
        with text.bookmarks.around(paragraph, section.anchor, "Toc"):
            if section.number and not is_listed:
                with text.bookmarks.around(paragraph, section.anchor):
                    if section.level == 1:
                        add_count(paragraph, "Section", section.number)
                    else:
                        add_subsection_number(paragraph, section.number, self._section_bookmark)
                paragraph.add_run("\N{EN SPACE}")
            text.write(paragraph, section.title)

    def _chapter(self) -> Paragraph:
        """The start of its heading. A template's own list is made to count from the chapter."""
        label, level = self._outline.chapter_label, heading_list(self._word, "Heading 1")
        if level is None:
            return self._text.paragraph(label and f"{label}\N{EN SPACE}", "Heading 1")
        start = element("start", val=self._document.settings.chapter)
        level[:] = [start, *(each for each in level if each.tag != qn("w:start"))]
        paragraph = self._text.paragraph("", "Heading 1")
        if not label:
            _leave_list(paragraph)
        return paragraph


def _leave_list(paragraph: Paragraph) -> None:
    paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = 0

"""An empty Word document with the report's page and named styles, so that users can restyle it."""

from typing import Any

import docx
from docx.document import Document as WordDocument
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

from report.records.document import Document
from report.render import page
from report.render.table_layout import FONT_POINTS

_BLUE, _GREY, _BLACK = "1D3F63", "4A5058", "1B1E22"
_LOCALES = {
    "en": ("en-GB", "zh-CN", "SimSun"),
    "zh-Hans": ("en-US", "zh-CN", "SimSun"),
    "zh-Hant": ("en-US", "zh-TW", "PMingLiU"),
}
# Name: size, colour, bold, space before and after.
_STYLES = {
    "Normal": (10.5, _BLACK, False, 0, 7),
    "Title": (21, _BLUE, True, 0, 8),
    "Subtitle": (12.5, _GREY, False, 0, 8),
    "Author": (10.5, _BLACK, False, 0, 2),
    "Heading 1": (13.5, _BLUE, True, 18, 6),
    "Heading 2": (11.5, _BLUE, True, 14, 4),
    "Heading 3": (10.5, _BLUE, True, 12, 3),
    "TOC Heading": (10.5, _BLUE, True, 16, 3),
    "toc 1": (10, _BLACK, False, 0, 1),
    "toc 2": (10, _BLACK, False, 0, 1),
    "Caption": (10, _BLACK, False, 12, 5),
    "Table Text": (FONT_POINTS, _BLACK, False, 1.5, 1.5),
    "Notes": (8.5, _GREY, False, 4, 12),
    "Callout": (10, _BLACK, False, 6, 8),
    "Code": (9, _BLACK, False, 0, 7),
    "Header": (8.5, _GREY, False, 0, 0),
    "Footer": (8.5, _GREY, False, 0, 0),
}


def element(name: str, **attributes: object) -> Any:
    """A WordprocessingML element, for what python-docx has no property."""
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})


def new_list(word: WordDocument, start: int | None) -> int:
    """The id of a list of Word's own that counts from `start`, or else has bullets."""
    numbering = word.part.numbering_part.element
    identifier = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    level = element("lvl", ilvl=0)
    level.append(element("start", val=1 if start is None else start))
    level.append(element("numFmt", val="bullet" if start is None else "decimal"))
    level.append(element("lvlText", val="•" if start is None else "%1."))
    definition = element("abstractNum", abstractNumId=identifier)
    definition.append(level)
    numbering.insert(0, definition)
    return int(numbering.add_num(identifier).numId)


def blank_document(document: Document) -> WordDocument:
    word = docx.Document()
    section = word.sections[0]
    section.page_width, section.page_height = map(Pt, page.PAPER[document.paper])
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(page.MARGIN)
    latin, chinese, chinese_font = _LOCALES[document.language]
    for name, (size, colour, bold, before, after) in _STYLES.items():
        if name not in word.styles:
            word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Normal"]
        style = word.styles[name]
        style.element.remove_all("w:rPr")
        style.font.name = "Consolas" if name == "Code" else "Cambria"
        style.font.size, style.font.bold = Pt(size), bold
        style.font.color.rgb = RGBColor.from_string(colour)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), chinese_font)
        style.element.rPr.append(element("lang", val=latin, eastAsia=chinese))
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
    for name in ("Title", "Subtitle", "Author", "Footer"):
        word.styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    word.styles["Title"].element.pPr.remove_all("w:pBdr")
    word.styles["Caption"].paragraph_format.keep_with_next = True
    word.styles["Table Text"].paragraph_format.line_spacing = 1
    word.styles["toc 2"].paragraph_format.left_indent = Pt(12)
    word.styles["Callout"].element.pPr.insert(0, element("shd", val="clear", color="auto", fill="F4F5F7"))
    return word

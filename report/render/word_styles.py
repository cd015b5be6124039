"""An empty Word document with the report's page and named styles, so that users can restyle it."""

from typing import Any

import docx
from docx.document import Document as WordDocument
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_LINE_SPACING, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.parts.numbering import NumberingPart
from docx.shared import Pt, RGBColor

from report.records.document import Document
from report.render import page
from report.render.table_layout import FONT_POINTS

_BLUE, _GREY, _BLACK = "1D3F63", "4A5058", "1B1E22"
_CHINESE_LINE = 14  # Points, in a table.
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
    "Heading 4": (10.5, _BLUE, True, 12, 3),
    "Abstract Title": (10, _BLACK, True, 16, 3),
    "Abstract": (10, _BLACK, False, 0, 5),
    "Keywords": (10, _BLACK, False, 4, 12),
    "Equation": (10.5, _BLACK, False, 5, 5),
    "Figure": (10.5, _BLACK, False, 0, 7),
    "Bibliography": (10.5, _BLACK, False, 0, 3),
    "footnote text": (8.5, _BLACK, False, 0, 2),
}
#: The sizes that differ in a style. A thesis has the Chinese 三号, 四号, 小四, 五号 and 小五.
_SIZES: dict[str, dict[str, float]] = {
    "report": {},
    "journal": {"Title": 17, "Heading 1": 12.5}
    | dict.fromkeys(("Normal", "Author", "Equation", "Heading 2", "Heading 3", "Heading 4"), 11),
    "thesis": {"Title": 16, "Caption": 10.5}
    | dict.fromkeys(("Heading 1", "Abstract Title", "TOC Heading"), 14)
    | dict.fromkeys(("Normal", "Author", "Equation", "Heading 2", "Heading 3", "Heading 4"), 12)
    | dict.fromkeys(("Abstract", "Keywords", "toc 1", "toc 2"), 12)
    | dict.fromkeys(("Notes", "Header", "Footer", "footnote text"), 9),
}
_HEADINGS = ("Title", "Heading 1", "Heading 2", "Heading 3", "Heading 4", "TOC Heading", "Abstract Title")
#: The typefaces of text and of headings.
_SONG_AND_HEI = {"zh-CN": ("宋体", "黑体"), "zh-TW": ("新細明體", "微軟正黑體")}
#: The styles that Word does not know by name, and those that are as large as a template's own text.
_OURS = (
    "Author",
    "Table Text",
    "Notes",
    "Callout",
    "Code",
    "Abstract Title",
    "Abstract",
    "Keywords",
    "Equation",
    "Figure",
)
_AS_TEXT = ("Author", "Callout", "Abstract", "Keywords", "Equation", "toc 1", "toc 2")
_CENTRED = ("Title", "Subtitle", "Author", "Footer", "Abstract Title", "Equation", "Figure")


def element(name: str, /, **attributes: object) -> Any:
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


def has_chapter_heading(document: Document) -> bool:
    """A thesis chapter's title is `Heading 1` and its sections `Heading 2`, as in the whole thesis."""
    settings = document.settings
    return bool(settings.chapter and (settings.style == "thesis" or settings.template))


def text_width(word: WordDocument) -> float:
    section = word.sections[-1]
    margins = (section.left_margin or 0) + (section.right_margin or 0) + (section.gutter or 0)
    return ((section.page_width or Pt(page.PAPER["A4"][0])) - margins) / Pt(1)


def text_height(word: WordDocument) -> float:
    section = word.sections[-1]
    margins = (section.top_margin or 0) + (section.bottom_margin or 0)
    return ((section.page_height or Pt(page.PAPER["A4"][1])) - margins) / Pt(1)


def blank_document(document: Document) -> WordDocument:
    word = docx.Document()
    section = word.sections[0]
    section.page_width, section.page_height = map(Pt, page.PAPER[document.paper])
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(page.MARGIN)
    for name in _STYLES:
        _define(word, name, document)
    _define_footnote_mark(word)
    word.styles["Title"].element.pPr.remove_all("w:pBdr")
    if document.settings.is_manuscript:
        body = word.styles["Body Text"].paragraph_format
        body.space_after, body.alignment = Pt(0), WD_ALIGN_PARAGRAPH.JUSTIFY
        _indent(word.styles["Body Text"], document)
        if document.settings.style == "thesis":
            body.line_spacing = Pt(20)
            body.line_spacing_rule = WD_LINE_SPACING.AT_LEAST  # An exact height would clip formulas.
            word.styles["Header"].element.pPr.insert(0, border := element("pBdr"))
            border.append(element("bottom", val="single", sz=4, space=1))
    return word


def complete_styles(word: WordDocument, document: Document) -> None:
    """Give a template the styles that it lacks, in its own typeface."""
    for name in _STYLES:
        if name not in word.styles:
            _define(word, name, document)
    _define_footnote_mark(word)
    if all(relation.reltype != RELATIONSHIP_TYPE.NUMBERING for relation in word.part.rels.values()):
        name = PackURI("/word/numbering.xml")
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, element("numbering"), word.part.package)
        word.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)


def _define_footnote_mark(word: WordDocument) -> None:
    if "footnote reference" not in word.styles:
        word.styles.add_style(
            "footnote reference", WD_STYLE_TYPE.CHARACTER, builtin=True
        ).font.superscript = True


def _define(word: WordDocument, name: str, document: Document) -> None:
    settings = document.settings
    if name not in word.styles:
        added = word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name not in _OURS)
        added.base_style = word.styles["Normal"] if name != "Normal" else None
    style = word.styles[name]
    model = name
    if has_chapter_heading(document) and name.startswith("Heading"):
        model = _HEADINGS[_HEADINGS.index(name) - 1]
    size, colour, bold, before, after = _STYLES[model]
    style.element.remove_all("w:rPr")
    # 黑体 is heavy enough as it is.
    style.font.bold = bold and not (settings.is_manuscript and document.language != "en")
    if not (settings.template and name in _AS_TEXT):
        style.font.size = Pt(_SIZES[settings.style].get(model, size))
    layout = style.paragraph_format
    layout.space_before, layout.space_after = Pt(before), Pt(after)
    if settings.template:
        remove_indent(layout)
        layout.line_spacing = 1
        if name.startswith("Heading"):
            layout.keep_with_next = True
            style.element.pPr.append(element("outlineLvl", val=int(name[-1]) - 1))
    else:
        _set_typeface(style, name, colour, document)
    centred = [*_CENTRED, *("Caption", "Header") * settings.is_manuscript]
    if model in centred or (name == "TOC Heading" and settings.style == "thesis"):
        layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
    if model == "Title" and settings.is_manuscript:
        layout.space_before, layout.space_after = Pt(18), Pt(18)
    _shape(style, name, document, text_width(word))


def _set_typeface(style: Any, name: str, colour: str, document: Document) -> None:
    latin, chinese, chinese_font = _LOCALES[document.language]
    font = "Cambria"
    if document.settings.is_manuscript:
        font, colour, chinese_font = "Times New Roman", "000000", _SONG_AND_HEI[chinese][name in _HEADINGS]
    style.font.name = "Consolas" if name == "Code" else font
    style.font.color.rgb = RGBColor.from_string(colour)
    style.element.rPr.rFonts.set(qn("w:eastAsia"), chinese_font)
    style.element.rPr.append(element("lang", val=latin, eastAsia=chinese))


def _shape(style: Any, name: str, document: Document, width: float) -> None:
    """What single styles have besides type and spacing."""
    layout = style.paragraph_format
    if name in ("Caption", "Abstract Title"):
        layout.keep_with_next = True
    elif name == "Table Text" and document.language != "en":
        # A line with Chinese is taller than one of figures, which would part an estimate from its error.
        layout.line_spacing, layout.line_spacing_rule = Pt(_CHINESE_LINE), WD_LINE_SPACING.AT_LEAST
        layout.space_before, layout.space_after = Pt(0), Pt(1)
    elif name == "Notes":
        # A template's justified text would stretch the line before the stars, which never break.
        layout.keep_together, layout.alignment = True, WD_ALIGN_PARAGRAPH.LEFT
    elif name in ("Table Text", "footnote text"):
        layout.line_spacing = 1
    elif name.startswith("toc"):
        layout.left_indent = Pt(12) if name == "toc 2" else None
        layout.tab_stops.add_tab_stop(Pt(width), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
    elif name == "Callout" and not document.settings.is_manuscript:
        style.element.pPr.insert(0, element("shd", val="clear", color="auto", fill="F4F5F7"))
    elif name == "Bibliography":
        layout.left_indent, layout.first_line_indent = Pt(24), Pt(-24)
    elif name in ("Abstract", "Keywords") and document.settings.style != "thesis":
        layout.left_indent = layout.right_indent = Pt(25)
    if name == "Abstract":
        layout.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
        if document.settings.is_manuscript and document.language != "en":
            _indent(style, document)


def _indent(style: Any, document: Document) -> None:
    """Chinese is indented by two characters, whatever their size."""
    style.paragraph_format.first_line_indent = Pt(18 if document.language == "en" else 24)
    if document.language != "en":
        style.element.pPr.ind.set(qn("w:firstLineChars"), "200")


def remove_indent(layout: Any) -> None:
    """An indent in characters, as Chinese styles have, outweighs one in points."""
    layout.first_line_indent = Pt(0)
    layout.element.pPr.ind.set(qn("w:firstLineChars"), "0")

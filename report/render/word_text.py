"""A line of text as Word's runs, with its links, fields, footnotes, formulas and pictures."""

import io
from collections import Counter
from functools import cached_property

from docx.document import Document as WordDocument
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from markdown_it.token import Token

from report.render import page
from report.render.assets import ImageFile
from report.render.outline import Inline, Outline, inline, plain
from report.render.pictures import as_png
from report.render.word_fields import Bookmarks, Footnotes, add_field
from report.render.word_maths import office_math
from report.render.word_styles import element, has_chapter_heading, text_width
from report.render.word_template import heading_list

_BESIDE_NUMBER, _IN_LARGER_TYPE = 0.8, 0.87
_FONT_PROPERTIES = {"strong": "bold", "em": "italic", "s": "strike", "sup": "superscript"}


class WordText:
    """`top` is the level of Word's heading that a section has."""

    def __init__(self, word: WordDocument, outline: Outline) -> None:
        self._word, self._outline = word, outline
        self.top = 1 + has_chapter_heading(outline.document)
        self.bookmarks = Bookmarks()

    @cached_property
    def _footnotes(self) -> Footnotes:
        return Footnotes(self._word, is_circled=self._outline.has_circled_footnotes)

    def paragraph(self, text: str | Inline, style: str) -> Paragraph:
        paragraph = self._word.add_paragraph(style=style)
        self.write(paragraph, text)
        return paragraph

    def write(self, paragraph: Paragraph, text: str | Inline) -> None:
        within: Counter[str] = Counter()
        link, counted = None, ""
        for token in inline(text) if isinstance(text, str) else text:
            within[token.tag] += token.nesting
            runs: list[Run] = []
            if token.type == "link_open":
                address = paragraph.part.relate_to(
                    str(token.attrs["href"]), RELATIONSHIP_TYPE.HYPERLINK, True
                )
                paragraph._p.append(link := element("hyperlink"))
                link.set(qn("r:id"), address)
            elif token.type == "cite_open" and token.meta["is_number"]:
                counted = token.meta["anchor"]
            elif token.type == "cite_open":
                paragraph._p.append(
                    link := element("hyperlink", anchor=self.bookmarks.name(token.meta["anchor"]))
                )
            elif token.type in ("link_close", "cite_close"):
                link, counted = None, ""
            elif counted:
                runs = self._ref(paragraph, self.bookmarks.name(counted), token.content)
            elif token.type == "reference" and token.meta and token.meta["target"].number:
                runs = self._reference(paragraph, token)
            elif token.type == "footnote" and token.meta:
                symbol = "" if token.meta["is_counted"] else token.meta["mark"]
                self.write(self._footnotes.add(paragraph, token.meta["id"], symbol), token.children or [])
            elif token.tag == "math":
                room = (_BESIDE_NUMBER if token.meta else 1) * (
                    _IN_LARGER_TYPE if self._outline.document.settings.is_manuscript else 1
                )
                pieces = office_math(token.content, display=token.type != "math_inline", room=room)
                paragraph._p.extend(map(parse_xml, pieces))
            elif token.type == "image":
                image = self._outline.assets.linked_image(str(token.attrs["src"]))
                self.picture(paragraph, image, plain(token.children or ()))
            elif content := {"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content):
                runs = [paragraph.add_run(content)]
            for run in runs:
                self._format(run, token, within)
                if link is not None:
                    link.append(run._r)

    def picture(self, paragraph: Paragraph, image: ImageFile, alternative: str, tallest: float = 1e9) -> None:
        png, (width, height) = as_png(image), image.size
        printed = page.picture_width(width, height, self._outline.document.paper)
        points = min(printed, tallest * width / height, text_width(self._word))
        shape = paragraph.add_run().add_picture(io.BytesIO(png), width=Pt(points))
        shape._inline.docPr.set("descr", alternative)

    def heading_style(self, level: int) -> str:
        return f"Heading {min(level, 3) + self.top - 1}"

    def is_listed(self, level: int) -> bool:
        """Whether a template's own list numbers the sections of this level."""
        return heading_list(self._word, self.heading_style(level)) is not None

    def section_bookmark(self, anchor: str, level: int) -> str:
        """What a REF field names to get the section's number."""
        if self.is_listed(level):
            return self.bookmarks.name(anchor, "Toc") + r" \r"
        return self.bookmarks.name(anchor)

    def _format(self, run: Run, token: Token, within: Counter[str]) -> None:
        for tag, name in _FONT_PROPERTIES.items():
            if within[tag]:
                setattr(run.font, name, True)
        if token.type == "code_inline":
            run.font.name = "Consolas"
        if within["a"] and not self._outline.document.settings.is_manuscript:
            run.font.color.rgb = RGBColor.from_string("00609C")

    def _reference(self, paragraph: Paragraph, token: Token) -> list[Run]:
        target = token.meta["target"]
        level = target.number.count(".") + (not self._outline.document.settings.chapter)
        bookmark = self.bookmarks.name(target.anchor)
        if target.kind == "section":
            bookmark = self.section_bookmark(target.anchor, level)
        before = paragraph.add_run(token.meta["before"])
        return [
            before,
            *self._ref(paragraph, bookmark, target.number),
            paragraph.add_run(token.meta["after"]),
        ]

    def _ref(self, paragraph: Paragraph, bookmark: str, cached: str) -> list[Run]:
        """Without MERGEFORMAT, an update would bring the caption's bold type along."""
        return add_field(paragraph, rf"REF {bookmark} \h \* MERGEFORMAT", cached)

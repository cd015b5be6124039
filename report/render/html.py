"""The report as one HTML file that needs nothing else, for the screen or for the PDF's typesetter."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from pathlib import Path

from markdown_it.token import Token

from report.records.document import Callout, Formula
from report.render import charts, page
from report.render.assets import SVG, ImageFile
from report.render.html_table import figure_attributes, foot_html, table_html
from report.render.html_text import blocks_html, formula, inline_html, with_shared_glyphs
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
    inline,
    notes_inline,
)
from report.render.table_fitting import on_paper, on_screen, turned_blocks

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_QUOTATION_MARK = re.compile(r"<svg.*?</svg>|<[^>]*>|([“”])", re.DOTALL)
_HEAD_AND_FOOT = 60


def html_files(outline: Outline, drawings: Mapping[str, str], stem: str) -> dict[str, bytes]:
    return {f"{stem}.html": with_shared_glyphs(_HtmlPage(outline, drawings, paged=False).html()).encode()}


def print_page(outline: Outline, drawings: Mapping[str, str], squeeze: Mapping[str, float]) -> str:
    """`squeeze` narrows the room of tables, by anchor, that came out wider than they were reckoned."""
    return _HtmlPage(outline, drawings, paged=True, squeeze=squeeze).html()


def blocks_page(outline: Outline, drawings: Mapping[str, str]) -> str:
    """The blocks alone. Charts are images, since the ids inside two drawings on one page could clash."""
    own = _HtmlPage(outline, drawings, paged=False, as_images=True)
    return "\n".join(map(own.block, outline.blocks)) + own.footnotes()


def page_around(outline: Outline, drawings: Mapping[str, str], table: str, styles: str) -> str:
    """A page whose charts follow a `table` that is HTML already, with one more of our style sheets."""
    own = _HtmlPage(outline, drawings, paged=False, more_styles=style_sheet(styles))
    figures = [own.block(each) for each in outline.blocks if isinstance(each, NumberedFigure)]
    others = [own.block(each) for each in outline.blocks if not isinstance(each, NumberedFigure)]
    return own.html([*others, table, *figures])


@cache
def style_sheet(name: str) -> str:
    return (Path(__file__).with_name("styles") / f"{name}.css").read_text(encoding="utf-8")


@dataclass(frozen=True)
class _HtmlPage:
    outline: Outline
    drawings: Mapping[str, str]
    paged: bool
    squeeze: Mapping[str, float] = field(default_factory=dict)
    as_images: bool = False
    more_styles: str = ""

    def html(self, blocks: Sequence[str] = ()) -> str:
        """`blocks` take the place of the outline's."""
        document = self.outline.document
        names = escape(readable(inline(document.author)))
        author = f'<meta name="author" content="{names}">' if names else ""
        if document.keywords:
            author += f'<meta name="keywords" content="{escape(", ".join(document.keywords))}">'
        colophon = f"<footer>{self._text(document.colophon)}</footer>" if document.colophon else ""
        return "\n".join(
            [
                f'<!doctype html>\n<html lang="{document.language}"><head><meta charset="utf-8">',
                f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                f"<title>{escape(readable(inline(document.title)))}</title>{author}",
                f'<link rel="icon" href="data:,"><style>\n{self._styles()}</style></head><body>',
                self._title_block(),
                self._abstract() + self._contents(),
                "<main>",
                *(blocks or map(self.block, self.outline.blocks)),
                f"{self.footnotes()}</main>{colophon}</body></html>\n",
            ]
        )

    def _styles(self) -> str:
        document = self.outline.document
        margins = f"{_HEAD_AND_FOOT}pt {page.MARGIN:g}pt"
        paper = f"@page {{ size: {document.paper}; margin: {margins} }}\n"
        paper += f"@page turned {{ size: {document.paper} landscape }}\n{style_sheet('print')}"
        if self.paged and self._opens_turned():
            paper += "header { page: turned }\n"
        if not self.paged:
            paper = f"@media screen {{\n{style_sheet('screen')}}}\n@media print {{\n{paper}}}\n"
        own = self.outline.assets.style_sheet(document.css) if document.css else ""
        style = document.settings.style
        look = style_sheet("manuscript") + style_sheet(style) if document.settings.is_manuscript else ""
        return style_sheet("base") + paper + look + self.more_styles + own

    def _opens_turned(self) -> bool:
        """Whether a wide table would leave the title alone on an upright page."""
        outline = self.outline
        turned = turned_blocks(outline.blocks[:2], page.text_area(outline.document.paper))
        return any(turned[:1]) and not (outline.contents or outline.abstract or outline.keywords)

    def _text(self, text: str | Inline) -> str:
        return inline_html(text, self.outline.assets, paged=self.paged)

    def _passage(self, tokens: Sequence[Token]) -> str:
        html, document = blocks_html(tokens, self.outline.assets, paged=self.paged), self.outline.document
        if document.language == "en" or not document.settings.is_manuscript:
            return html
        return _QUOTATION_MARK.sub(lambda f: f'<span class="wide">{f[1]}</span>' if f[1] else f[0], html)

    def _heading(self, tag: str, title: Inline, number: str, attributes: str = "") -> str:
        """A drawn formula has no text, and a footnote has too much, for a running head or a bookmark."""
        if any(token.tag == "math" or token.type == "footnote" for token in title):
            attributes += f' data-text="{escape(f"{number} {readable(title)}".strip())}"'
        return f"<{tag}{attributes}>{_number(number)}{self._text(title)}</{tag}>"

    def _abstract(self) -> str:
        outline = self.outline
        text = self._passage(outline.abstract)
        text = text and f'<p class="abstract-title">{outline.words("document.abstract")}</p>{text}'
        if outline.keywords:
            text += f'<p class="keywords">{self._text(outline.keywords)}</p>'
        return text and f'<section class="abstract">{text}</section>'

    def footnotes(self) -> str:
        """A screen has no pages, so there they follow the text."""
        notes = "".join(
            f'<p id="note:{note.meta["id"]}">'
            f'<sup><a href="#call:{note.meta["id"]}">{note.meta["mark"]}</a></sup> '
            f"{self._text(note.children or [])}</p>"
            for note in (() if self.paged else self.outline.footnotes)
        )
        return notes and f'<section class="footnotes" role="doc-endnotes">{notes}</section>'

    def _title_block(self) -> str:
        document = self.outline.document
        logo = document.logo and self.outline.assets.image(document.logo)
        lines = {"subtitle": document.subtitle, "author": document.author, "date": document.date}
        return (
            "<header>"
            + (f'<img class="logo" src="{logo.address}" alt="">' if logo else "")
            + self._heading("h1", inline(document.title), self.outline.chapter_label)
            + "".join(f'<p class="{name}">{self._text(text)}</p>' for name, text in lines.items() if text)
            + "</header>"
        )

    def _contents(self) -> str:
        links = "\n".join(
            f'<a class="level-{section.level}" href="#{section.anchor}">{_number(section.number)}'
            f"{self._text(without_links(section.title))}</a>"
            for section in self.outline.contents
        )
        return f"<nav><p>{self.outline.words('document.contents')}</p>\n{links}</nav>" if links else ""

    def block(self, block: OutlineItem) -> str:
        match block:
            case NumberedHeading():
                tag = f"h{min(block.level + 1, 6)}"
                return self._heading(tag, block.title, block.number, f' id="{block.anchor}"')
            case Passage():
                return self._passage(block.tokens)
            case Formula():
                return formula(block.tex)
            case Callout():
                text = blocks_html(callout_tokens(block, self.outline.words), self.outline.assets)
                return f'<aside class="callout {block.tone}">{text}</aside>'
            case NumberedTable():
                return self._table(block)
            case NumberedFigure():
                return self._figure(block)
            case Bibliography():
                works = "\n".join(
                    f'<p id="{work.anchor}">{work.label and f"<span>{work.label}</span> "}'
                    f"{self._text(work.text)}</p>"
                    for work in block.works
                )
                return f'<section class="bibliography" role="doc-bibliography">{works}</section>'

    def _caption(self, label: str, title: str) -> str:
        return f"<figcaption><b>{label}</b> {self._text(title)}</figcaption>" if label else ""

    def _notes(self, tokens: Inline) -> str:
        return f'<p class="notes">{self._text(tokens)}</p>' if tokens else ""

    def _table(self, block: NumberedTable) -> str:
        table, words = block.table, self.outline.words
        area = page.text_area(self.outline.document.paper)
        squeeze = self.squeeze.get(block.anchor, 1)
        parts = on_paper(table, area, squeeze) if self.paged else [on_screen(table, area)]
        may_fix = self.paged and not self.outline.document.css  # Its type could be wider than we reckon.
        closing = foot_html(table.foot, self.outline.assets) + self._notes(notes_inline(table.notes, words))
        figures = []
        for index, part in enumerate(parts):
            grid = table_html(part.layout, self.outline.assets, part.width, may_fix=may_fix)
            figures.append(
                f'<figure {figure_attributes(part)} data-table="{block.anchor}"'
                + (">" if index else f' id="{block.anchor}">')
                + self._caption(block.label, words("document.continued") if index else table.title)
                + f'<div class="scroll">{grid}</div>'
                + (closing if part is parts[-1] else "")
                + "</figure>"
            )
        return "\n".join(figures)

    def _figure(self, block: NumberedFigure) -> str:
        alternative = escape(block.alternative_text)
        if block.image or self.paged or self.as_images:
            # As an image, a drawing's many elements stay out of the page's cascade of styles.
            image = block.image or _chart_file(self.drawings[block.anchor])
            width = page.picture_width(*image.size, self.outline.document.paper)
            shown = f"{width:.1f}pt" if self.paged else f"{image.size[0]:.0f}px"
            picture = f'<img src="{image.address}" alt="{alternative}" style="width:{shown}">'
        else:
            picture = charts.with_ids(self.drawings[block.anchor], f"{block.anchor}.clip")
            picture = picture.replace("<svg", f'<svg role="img" aria-label="{alternative}"', 1)
        caption = self._caption(block.label, block.figure.title)
        body = picture + caption if self.outline.document.settings.is_manuscript else caption + picture
        notes = self._notes(notes_inline(block.figure.notes, self.outline.words))
        return f'<figure class="chart" id="{block.anchor}">{body}{notes}</figure>'


def _chart_file(svg: str) -> ImageFile:
    return ImageFile(charts.as_file(svg).encode(), SVG, charts.size(svg))


def _number(number: str) -> str:
    return number and f'<span class="section-number">{number}</span> '

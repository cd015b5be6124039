"""The report as one HTML file that needs nothing else, for the screen or for the PDF's typesetter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from pathlib import Path

from report.records.document import Callout, Formula
from report.render import charts, page
from report.render.assets import SVG, ImageFile
from report.render.html_table import foot_html, table_html
from report.render.html_text import blocks_html, formula, inline_html, with_shared_glyphs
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
    plain,
)
from report.render.table_layout import FONT_POINTS, lay_out_table, panels

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_HEAD_AND_FOOT = 60
_NARROW_TABLE = 0.5
#: Tables do not float, so a longer one may break rather than leave much of a page empty.
_UNBROKEN_LINES = 16


def html_files(outline: Outline, drawings: Mapping[str, str], stem: str) -> dict[str, bytes]:
    return {f"{stem}.html": with_shared_glyphs(_HtmlPage(outline, drawings, paged=False).html()).encode()}


def print_page(outline: Outline, drawings: Mapping[str, str], squeeze: Mapping[str, float]) -> str:
    """`squeeze` narrows the room of tables, by anchor, that came out wider than they were reckoned."""
    return _HtmlPage(outline, drawings, paged=True, squeeze=squeeze).html()


def blocks_page(outline: Outline, drawings: Mapping[str, str]) -> str:
    """The blocks alone. Charts are images, since the ids inside two drawings on one page could clash."""
    return "\n".join(map(_HtmlPage(outline, drawings, paged=False, as_images=True).block, outline.blocks))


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
        author = f'<meta name="author" content="{escape(document.author)}">' if document.author else ""
        colophon = f"<footer>{self._text(document.colophon)}</footer>" if document.colophon else ""
        return "\n".join(
            [
                f'<!doctype html>\n<html lang="{document.language}"><head><meta charset="utf-8">',
                f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                f"<title>{escape(plain(inline(document.title)))}</title>{author}",
                f'<link rel="icon" href="data:,"><style>\n{self._styles()}</style></head><body>',
                self._title_block(),
                self._contents(),
                "<main>",
                *(blocks or map(self.block, self.outline.blocks)),
                f"</main>{colophon}</body></html>\n",
            ]
        )

    def _styles(self) -> str:
        document = self.outline.document
        margins = f"{_HEAD_AND_FOOT}pt {page.MARGIN:g}pt"
        paper = f"@page {{ size: {document.paper}; margin: {margins} }}\n{style_sheet('print')}"
        if not self.paged:
            paper = f"@media screen {{\n{style_sheet('screen')}}}\n@media print {{\n{paper}}}\n"
        own = self.outline.assets.style_sheet(document.css) if document.css else ""
        return style_sheet("base") + paper + self.more_styles + own

    def _text(self, text: str | Inline) -> str:
        return inline_html(text, self.outline.assets)

    def _title_block(self) -> str:
        document = self.outline.document
        logo = document.logo and self.outline.assets.image(document.logo)
        lines = {"subtitle": document.subtitle, "author": document.author, "date": document.date}
        return (
            "<header>"
            + (f'<img class="logo" src="{logo.address}" alt="">' if logo else "")
            + f"<h1>{self._text(document.title)}</h1>"
            + "".join(f'<p class="{name}">{self._text(text)}</p>' for name, text in lines.items() if text)
            + "</header>"
        )

    def _contents(self) -> str:
        links = "\n".join(
            f'<a class="level-{section.level}" href="#{section.anchor}">{_number(section)}'
            f"{self._text([token for token in section.title if token.tag != 'a'])}</a>"
            for section in self.outline.contents
        )
        return f"<nav><p>{self.outline.words('document.contents')}</p>\n{links}</nav>" if links else ""

    def block(self, block: OutlineItem) -> str:
        match block:
            case NumberedHeading():
                tag = f"h{min(block.level + 1, 6)}"
                return f'<{tag} id="{block.anchor}">{_number(block)}{self._text(block.title)}</{tag}>'
            case Passage():
                return blocks_html(block.tokens, self.outline.assets)
            case Formula():
                return formula(block.tex)
            case Callout():
                text = blocks_html(callout_tokens(block, self.outline.words), self.outline.assets)
                return f'<aside class="callout {block.tone}">{text}</aside>'
            case NumberedTable():
                return self._table(block)
            case NumberedFigure():
                return self._figure(block)

    def _caption(self, label: str, title: str) -> str:
        return f"<figcaption><b>{label}</b> {self._text(title)}</figcaption>" if label else ""

    def _notes(self, tokens: Inline) -> str:
        return f'<p class="notes">{self._text(tokens)}</p>' if tokens else ""

    def _table(self, block: NumberedTable) -> str:
        table, words = block.table, self.outline.words
        width = page.text_width(self.outline.document.paper)
        parts = (
            panels(table, width * self.squeeze.get(block.anchor, 1)) if self.paged else [lay_out_table(table)]
        )
        closing = foot_html(table.foot, self.outline.assets) + self._notes(notes_inline(table.notes, words))
        figures = []
        for index, part in enumerate(parts):
            narrow = len(parts) == 1 and part.widest * FONT_POINTS < _NARROW_TABLE * width
            kinds = "table" + " narrow" * narrow + " short" * part.is_short(width, _UNBROKEN_LINES)
            figures.append(
                f'<figure class="{kinds}" data-table="{block.anchor}"'
                + (">" if index else f' id="{block.anchor}">')
                + self._caption(block.label, words("document.continued") if index else table.title)
                + f'<div class="scroll">{table_html(part, self.outline.assets, width)}</div>'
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
        return (
            f'<figure class="chart" id="{block.anchor}">{self._caption(block.label, block.figure.title)}'
            f"{picture}{self._notes(notes_inline(block.figure.notes, self.outline.words))}</figure>"
        )


def _chart_file(svg: str) -> ImageFile:
    return ImageFile(charts.as_file(svg).encode(), SVG, charts.size(svg))


def _number(section: NumberedHeading) -> str:
    return f'<span class="section-number">{section.number}</span> ' if section.number else ""

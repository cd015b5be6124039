"""Markdown tokens and mathematics as HTML."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from report.render.assets import Assets
from report.render.items import inline, plain
from report.text import markdown
from report.text.phrases import Markdown

# The mathematical font is small for its size; this matches its letters to those of the text.
_MATHS_SCALE = 1.02
_GLYPH = re.compile(r'<path d="([^"]*)"(?= transform="matrix)')
_SERIF = "Noto Serif CJK SC,Source Han Serif SC,Songti SC,SimSun,serif"


class HtmlText(RendererHTML):
    """markdown-it calls the method that is named after each token's type."""

    def __init__(self, assets: Assets, *, paged: bool) -> None:
        super().__init__()
        self._assets, self._paged = assets, paged

    def math_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return maths(tokens[idx].content, display=False)

    def math_display(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        if "anchor" not in token.meta:
            return formula(token.content)
        number = f'<span class="equation-number">{token.meta["label"]}</span>'
        return f'<span class="equation" id="{token.meta["anchor"]}">{formula(token.content)}{number}</span>'

    math_block = math_display

    def reference(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        text, target = escape(tokens[idx].content), tokens[idx].meta.get("target")
        return f'<a class="reference" href="#{target.anchor}">{text}</a>' if target else text

    def citation(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return escape(tokens[idx].content)

    def cite_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f'<a class="citation" href="#{tokens[idx].meta["anchor"]}">'

    def cite_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</a>"

    def footnote(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """On paper the note stands here, and the style sheet floats it to the foot of the page."""
        note = tokens[idx]
        if not note.meta:
            return escape(note.content)
        number, mark = note.meta["id"], note.meta["mark"]
        if self._paged:
            text = self.renderInline(note.children or [], options, env)
            return f'<sup>{mark}</sup><span class="footnote"><sup>{mark}</sup> {text}</span>'
        return f'<sup><a id="call:{number}" href="#note:{number}" role="doc-noteref">{mark}</a></sup>'

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        picture = self._assets.linked_image(str(tokens[idx].attrs["src"]))
        return f'<img src="{picture.address}" alt="{escape(plain(tokens[idx].children or ()))}">'

    def ordered_list_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        start = int(tokens[idx].attrs.get("start", 1))  # The PDF reads the style and not the attribute.
        return f'<ol start="{start}" style="counter-reset:list-item {start - 1}">'

    def table_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return '<div class="scroll written"><table>'

    def table_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</table></div>"


def blocks_html(tokens: Sequence[Token], assets: Assets, *, paged: bool = False) -> str:
    return HtmlText(assets, paged=paged).render(tokens, markdown.parser().options, {})


def inline_html(text: str | Sequence[Token], assets: Assets, *, paged: bool = False) -> str:
    if isinstance(text, str) and not isinstance(text, Markdown):
        return escape(text)
    tokens = inline(text) if isinstance(text, str) else text
    return HtmlText(assets, paged=paged).renderInline(tokens, markdown.parser().options, {})


def with_shared_glyphs(html: str) -> str:
    """The page with each mathematical glyph's outline given once, which makes a derivation far smaller."""
    numbers: dict[str, int] = {}
    html = _GLYPH.sub(lambda glyph: f'<use href="#g.{numbers.setdefault(glyph[1], len(numbers))}"', html)
    outlines = "".join(f'<path id="g.{number}" d="{outline}"/>' for outline, number in numbers.items())
    shared = f'<svg style="display:none"><defs>{outlines}</defs></svg>' if numbers else ""
    return html.replace("</main>", f"{shared}</main>")


def formula(tex: str) -> str:
    return f'<span class="formula">{maths(tex, display=True)}</span>'


def maths(tex: str, *, display: bool) -> str:
    from report.render.maths import typeset

    drawings: list[str] = []
    for piece in typeset(tex, display=display):
        name = 'aria-hidden="true"' if drawings else f'role="img" aria-label="{escape(tex.strip())}"'
        style = f"width:{piece.width * _MATHS_SCALE:.3f}em;vertical-align:{-piece.depth * _MATHS_SCALE:.3f}em"
        # The PDF's SVG inherits no font from the page.
        font = f' font-family="{_SERIF}"' if "<text" in piece.drawing else ""
        drawings.append(
            f'<svg class="maths" fill="currentColor" {name} viewBox="{piece.view_box}" '
            f'style="{style}"{font}>{piece.drawing}</svg>'
        )
    return "\N{ZERO WIDTH SPACE}".join(drawings)

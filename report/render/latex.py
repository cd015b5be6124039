"""The report as a XeLaTeX article, with each table and figure in a file of its own."""

import hashlib
import re
from collections.abc import Mapping, Sequence

from markdown_it.token import Token

from report.records.document import Callout, Formula
from report.render import page
from report.render.assets import SVG, ImageFile
from report.render.items import Bibliography, readable, without_links
from report.render.latex_styles import font_lines, style_lines
from report.render.latex_table import PREAMBLE, table_latex, with_headings
from report.render.latex_text import displayed, escaped, file_stem, formula, inline_latex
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
    with_tables,
)
from report.render.pictures import as_pdf, as_png, chart_image

_PACKAGES = r"""\usepackage{amsmath,amssymb,fontspec,array,booktabs,longtable,graphicx}
\usepackage[normalem]{ulem}
\usepackage[font=small,labelfont=bf,labelsep=quad,singlelinecheck=false,position=top]{caption}
\usepackage{adjustbox,fancyhdr,float}
\tracinglostchars=3 % A character that the font lacks is an error, not a gap.
\emergencystretch=3em
\setcounter{secnumdepth}{2}\setcounter{tocdepth}{2}
\providecommand\lt{<}\providecommand\gt{>}\providecommand\plim{\operatorname*{plim}}
\providecommand\argmin{\operatorname*{arg\,min}}\providecommand\argmax{\operatorname*{arg\,max}}"""
_SECTIONS = ("section", "subsection", "subsubsection", "paragraph")
#: A file that the article reads. In a user's text the closing brace would have a backslash before it.
_PART = re.compile(r"(?<=\{)(?:tables|figures)/[^{}\\]+(?=\})")
_BLOCKS = {
    "paragraph_close": "\n\n",
    "heading_open": r"\textbf{",
    "heading_close": "}\n\n",
    "bullet_list_open": "\\begin{itemize}\n",
    "bullet_list_close": "\\end{itemize}\n",
    "ordered_list_close": "\\end{enumerate}\n",
    "blockquote_open": "\\begin{quote}\n",
    "blockquote_close": "\\end{quote}\n",
    "hr": "\\noindent\\rule{\\linewidth}{0.4pt}\n\n",
}


def latex_files(outline: Outline, drawings: Mapping[str, str], stem: str) -> dict[str, bytes]:
    article = _Article(outline, drawings)
    source = article.source()
    return {f"{stem}.tex": source.encode()} | article.files


def in_subfolders(files: Mapping[str, bytes], stem: str) -> dict[str, bytes]:
    """A report's files, with `tables/ID.tex` as `tables/STEM/ID.tex`, and likewise its figures."""
    subfolder = re.sub(r"[^\w-]+", "-", stem)
    if subfolder != stem:  # TeX cannot read every character in a path, and two stems must stay distinct.
        subfolder += "-" + hashlib.sha256(ascii(stem).encode()).hexdigest()[:6]
    moved = {name: name.replace("/", f"/{file_stem(subfolder)}/") for name in files}

    def repointed(source: bytes) -> bytes:
        return _PART.sub(lambda found: moved.get(found[0], found[0]), source.decode()).encode()

    return {moved[name]: repointed(text) if name.endswith(".tex") else text for name, text in files.items()}


class _Article:
    def __init__(self, outline: Outline, drawings: Mapping[str, str]) -> None:
        self._outline, self._drawings = outline, drawings
        self._document = outline.document
        self._points = 12 if self._document.settings.style == "thesis" else 11
        self.files: dict[str, bytes] = {}

    def source(self) -> str:
        document = self._document
        body = [r"\begin{document}", r"\maketitle", *self._abstract()]
        body.append(r"\tableofcontents" * bool(self._outline.contents))
        blocks = self._outline.blocks
        body += with_headings(list(map(self._block, blocks)), blocks, page.text_area(document.paper))
        body.append(r"\FloatBarrier")
        if document.colophon:
            body.append(rf"\par\bigskip\hrule\smallskip{{\footnotesize {self._text(document.colophon)}\par}}")
        matter = "\n".join([*self._front_matter(), *body, "\\end{document}\n"])
        tables = "".join(content.decode() for name, content in self.files.items() if name.endswith(".tex"))
        opening = [
            "% Compile with xelatex, twice.",
            rf"\documentclass[{self._points}pt]{{article}}",
            rf"\usepackage[{document.paper.lower()}paper,margin={page.MARGIN:g}bp,headheight=14pt]{{geometry}}",
            _PACKAGES,
            PREAMBLE,
            *style_lines(self._outline),
            r"\usepackage[hidelinks]{hyperref}",
        ]
        # A blank line would end the paragraph, and so leave a gap above the equation.
        matter = re.sub(r"\n\n+(?=\\begin\{equation\})|(?<=\\end\{equation\})\n\n+", "\n", matter)
        return "\n".join([*opening, *font_lines(self._outline, matter + tables), matter])

    def _abstract(self) -> list[str]:
        outline = self._outline
        keywords = [rf"\smallskip\noindent {self._text(outline.keywords)}\par"] if outline.keywords else []
        if not outline.abstract:
            return keywords
        text = self._passage(outline.abstract)
        if self._document.settings.style == "thesis":
            title = rf"\centerline{{\large\headingfont {outline.words('document.abstract')}}}"
            return [title, "", text, *keywords]
        name = rf"\renewcommand\abstractname{{{outline.words('document.abstract')}}}"
        return [name, r"\begin{abstract}", r"\noindent " + text, *keywords, r"\end{abstract}"]

    def _front_matter(self) -> list[str]:
        document, words = self._document, self._outline.words
        chapter = self._outline.chapter_label and rf"{self._outline.chapter_label}\quad "
        title = chapter + self._text(document.title)
        head = rf"{{\footnotesize {chapter}{self._text(without_links(inline(document.title)))}}}"
        style, is_manuscript = document.settings.style, document.settings.is_manuscript
        title = rf"{{\Large\headingfont {title}}}" if is_manuscript else rf"\textbf{{{title}}}"
        # LaTeX leaves room for an author and a date even if there are none.
        gap = r"\vspace{-4em}" * (is_manuscript and not document.author and not document.date)
        logo = document.logo and self._picture_file(self._outline.assets.image(document.logo), "image--logo")
        above = rf"\includegraphics[height=4em,width=16em,keepaspectratio]{{{logo}}}\\[1em]" if logo else ""
        below = rf"\\[0.5em]\large {self._text(document.subtitle)}" if document.subtitle else ""
        return [
            rf"\renewcommand\contentsname{{{words('document.contents')}}}",
            rf"\renewcommand\tablename{{{words('document.table', number='').strip()}}}",
            rf"\renewcommand\figurename{{{words('document.figure', number='').strip()}}}",
            rf"\title{{{above}{title}{below}}}",
            rf"\author{{{self._text(document.author)}}}\date{{{self._text(document.date)}{gap}}}",
            r"\pagestyle{fancy}\fancyhead{}" + r"\renewcommand\headrulewidth{0pt}" * (style != "thesis"),
            rf"\fancyhead[{'C' if is_manuscript else 'L'}]{head}",
        ]

    def _text(self, text: str | Inline) -> str:
        return inline_latex(text, self._image)

    def _block(self, block: OutlineItem) -> str:
        match block:
            case NumberedHeading():
                return self._section(block)
            case Passage():
                return self._passage(block.tokens)
            case Formula():
                return formula(block.tex)
            case Callout():
                text = self._passage(callout_tokens(block, self._outline.words))
                return f"\\begin{{quote}}\n{text}\\end{{quote}}\n"
            case NumberedTable():
                name = f"tables/{file_stem(block.anchor)}.tex"
                self.files[name] = self._table(block).encode()
                return f"\\input{{{name}}}\n"
            case NumberedFigure():
                return self._figure(block)
            case Bibliography():
                return self._bibliography(block)

    def _section(self, section: NumberedHeading) -> str:
        command, title = _SECTIONS[min(section.level, len(_SECTIONS)) - 1], self._text(section.title)
        listed = self._text(without_links(section.title))
        if any(token.tag == "math" for token in section.title):
            listed = rf"\texorpdfstring{{{listed}}}{{{escaped(readable(section.title))}}}"
        if section.number:
            short, label = f"[{{{listed}}}]" * (listed != title), rf"\label{{sec:{section.anchor}}}"
            return rf"\{command}{short}{{{title}}}" + label * bool(section.id)
        return rf"\{command}*{{{title}}}\addcontentsline{{toc}}{{{command}}}{{{listed}}}"

    def _bibliography(self, block: Bibliography) -> str:
        is_numeric = bool(block.works[0].label)
        shape = r"\leftmargin=2.5em \labelwidth=2em" if is_numeric else r"\leftmargin=2em \itemindent=-2em"
        items = "".join(
            rf"\item[{{{work.label}}}]\hypertarget{{{work.anchor}}}{{}}{self._text(work.text)}" + "\n"
            for work in block.works
        )
        return f"\\begin{{list}}{{}}{{{shape} \\itemsep=0pt}}\\small\\raggedright\n{items}\\end{{list}}\n"

    def _passage(self, tokens: Sequence[Token]) -> str:
        pieces = []
        for token in with_tables(tokens):
            if isinstance(token, NumberedTable):
                pieces.append(self._table(token, may_turn=False))
            elif token.type == "inline":
                pieces.append(self._text(token.children or ()))
            elif token.type == "math_block":
                pieces.append(displayed(token))
            elif token.type == "ordered_list_open":
                before = int(token.attrs.get("start", 1)) - 1
                pieces.append(
                    f"\\begin{{enumerate}}\\setcounter{{\\csname @enumctr\\endcsname}}{{{before}}}\n"
                )
            elif token.type == "list_item_open":
                pieces.append(r"\item ")
            elif token.type in ("fence", "code_block"):
                # Not verbatim, which the text could end and so break out of.
                lines = (escaped(line).replace(" ", r"\ ") for line in token.content.splitlines())
                code = "\\\\\n".join(rf"\mbox{{}}{line}" for line in lines)
                pieces.append(f"\\begin{{flushleft}}\\small\\ttfamily\n{code}\n\\end{{flushleft}}\n")
            else:
                pieces.append(_BLOCKS.get(token.type, ""))
        return "".join(pieces)

    def _table(self, block: NumberedTable, *, may_turn: bool = True) -> str:
        area = page.text_area(self._document.paper)
        return table_latex(block, area, self._outline.words, self._text, self._points, may_turn=may_turn)

    def _figure(self, block: NumberedFigure) -> str:
        image = block.image or chart_image(self._drawings[block.anchor])
        width = page.picture_width(*image.size, self._document.paper)
        name = self._picture_file(image, block.anchor, width)
        notes = self._text(notes_inline(block.figure.notes, self._outline.words))
        caption = block.label and rf"\caption{{{self._text(block.figure.title)}}}\label{{fig:{block.anchor}}}"
        picture = rf"\centerline{{\includegraphics{{{name}}}}}"
        lines = [
            r"\begin{figure}" + ("[!htbp]" if caption else "[H]"),
            *([picture, caption] if self._document.settings.is_manuscript else [caption, picture]),
            notes and rf"\smallskip{{\footnotesize {notes}\par}}",
            "\\end{figure}\n",
        ]
        return "\n".join(filter(None, lines))

    def _image(self, address: str) -> str:
        name = self._picture_file(self._outline.assets.linked_image(address), f"image--{len(self.files)}")
        return rf"\adjustimage{{max width=\linewidth,max height=0.8\textheight}}{{{name}}}"

    def _picture_file(self, image: ImageFile, stem: str, points: float | None = None) -> str:
        """With `points`, the file itself has that width."""
        is_drawing = image.media_type == SVG
        name = f"figures/{file_stem(stem)}.{'pdf' if is_drawing else 'png'}"
        self.files[name] = as_pdf(image, points) if is_drawing else as_png(image, points)
        return name

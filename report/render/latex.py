"""The report as a XeLaTeX article, with each table and figure in a file of its own."""

import hashlib
import re
from collections.abc import Mapping, Sequence

from markdown_it.token import Token

from report.records.document import Callout, Formula
from report.render import page
from report.render.assets import SVG, ImageFile
from report.render.latex_table import table_latex
from report.render.latex_text import escaped, formula, inline_latex
from report.render.outline import (
    Inline,
    NumberedFigure,
    NumberedHeading,
    NumberedTable,
    Outline,
    OutlineItem,
    Passage,
    callout_tokens,
    notes_inline,
    with_tables,
)
from report.render.pictures import as_pdf, as_png, chart_image
from report.text.markdown import CJK

_PACKAGES = r"""\usepackage{amsmath,amssymb,fontspec,array,booktabs,longtable,graphicx}
\usepackage[normalem]{ulem}
\usepackage[font=small,labelfont=bf,labelsep=quad,singlelinecheck=false,position=top]{caption}
\usepackage{adjustbox,fancyhdr,float,parskip}
\usepackage[hidelinks]{hyperref}
\tracinglostchars=3 % A character that the font lacks is an error, not a gap.
\emergencystretch=3em
\setcounter{secnumdepth}{2}\setcounter{tocdepth}{2}
\providecommand\lt{<}\providecommand\gt{>}\providecommand\plim{\operatorname*{plim}}
\providecommand\argmin{\operatorname*{arg\,min}}\providecommand\argmax{\operatorname*{arg\,max}}"""
_SECTIONS = ("section", "subsection", "subsubsection", "paragraph")
_CHINESE_FONTS = {"SC": ("Songti SC", "SimSun"), "TC": ("Songti TC", "PMingLiU")}
_BEYOND_LATIN = re.compile("[\u0250-\u1dff]")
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
    moved = {name: name.replace("/", f"/{_file_stem(subfolder)}/") for name in files}

    def repointed(source: bytes) -> bytes:
        return _PART.sub(lambda found: moved.get(found[0], found[0]), source.decode()).encode()

    return {moved[name]: repointed(text) if name.endswith(".tex") else text for name, text in files.items()}


def _file_stem(anchor: str) -> str:
    """Windows keeps a few names for devices. No anchor ends in a hyphen, so this one is free."""
    return f"{anchor}-" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", anchor) else anchor


class _Article:
    def __init__(self, outline: Outline, drawings: Mapping[str, str]) -> None:
        self._outline, self._drawings = outline, drawings
        self._document = outline.document
        self._width = page.text_width(self._document.paper)
        self.files: dict[str, bytes] = {}

    def source(self) -> str:
        document = self._document
        body = [r"\begin{document}", r"\maketitle", r"\tableofcontents" * bool(self._outline.contents)]
        body += map(self._block, self._outline.blocks)
        if document.colophon:
            body.append(rf"\par\bigskip\hrule\smallskip{{\footnotesize {self._text(document.colophon)}\par}}")
        matter = "\n".join([*self._front_matter(), *body, "\\end{document}\n"])
        tables = "".join(content.decode() for name, content in self.files.items() if name.endswith(".tex"))
        opening = [
            "% Compile with xelatex, twice.",
            r"\documentclass[11pt]{article}",
            rf"\usepackage[{document.paper.lower()}paper,margin={page.MARGIN:g}bp,headheight=14pt]{{geometry}}",
            _PACKAGES,
        ]
        return "\n".join([*opening, *self._fonts(matter + tables), matter])

    def _fonts(self, text: str) -> list[str]:
        lines = [r"\IfFontExistsTF{Noto Serif}{\setmainfont{Noto Serif}}{}"] * bool(
            _BEYOND_LATIN.search(text)
        )
        if CJK.search(text):
            region = "TC" if self._document.language == "zh-Hant" else "SC"
            choice = ""
            for font in reversed((f"Noto Serif CJK {region}", *_CHINESE_FONTS[region])):
                use = rf"\setCJKmainfont{{{font}}}\setCJKmonofont{{{font}}}"
                choice = rf"\IfFontExistsTF{{{font}}}{{{use}}}{{{choice}}}"
            lines += [r"\usepackage[CJKmath]{xeCJK}", choice]
            # xeCJK takes curly quotation marks and dashes for Chinese ones, and spaces them so.
            latin = r'\xeCJKDeclareCharClass{Default}{"2013,"2014,"2018,"2019,"201C,"201D,"2026,"00B7}'
            lines += [latin] * (self._document.language == "en")
        return lines + [r"\linespread{1.25}"] * (self._document.language != "en")

    def _front_matter(self) -> list[str]:
        document, words = self._document, self._outline.words
        title = self._text(document.title)
        logo = document.logo and self._picture_file(self._outline.assets.image(document.logo), "image--logo")
        above = rf"\includegraphics[height=4em,width=16em,keepaspectratio]{{{logo}}}\\[1em]" if logo else ""
        below = rf"\\[0.5em]\large {self._text(document.subtitle)}" if document.subtitle else ""
        return [
            rf"\renewcommand\contentsname{{{words('document.contents')}}}",
            rf"\renewcommand\tablename{{{words('document.table', number='').strip()}}}",
            rf"\renewcommand\figurename{{{words('document.figure', number='').strip()}}}",
            rf"\title{{{above}\textbf{{{title}}}{below}}}",
            rf"\author{{{self._text(document.author)}}}\date{{{self._text(document.date)}}}",
            r"\pagestyle{fancy}\fancyhead{}\renewcommand\headrulewidth{0pt}",
            rf"\fancyhead[L]{{\footnotesize {title}}}",
            r"\floatplacement{figure}{H}\floatplacement{table}{H}",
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
                name = f"tables/{_file_stem(block.anchor)}.tex"
                self.files[name] = table_latex(block, self._width, self._outline.words, self._text).encode()
                return f"\\input{{{name}}}\n"
            case NumberedFigure():
                return self._figure(block)

    def _section(self, section: NumberedHeading) -> str:
        command, title = _SECTIONS[min(section.level, len(_SECTIONS)) - 1], self._text(section.title)
        if section.number:
            return rf"\{command}{{{title}}}"
        return rf"\{command}*{{{title}}}\addcontentsline{{toc}}{{{command}}}{{{title}}}"

    def _passage(self, tokens: Sequence[Token]) -> str:
        pieces = []
        for token in with_tables(tokens):
            if isinstance(token, NumberedTable):
                pieces.append(table_latex(token, self._width, self._outline.words, self._text))
            elif token.type == "inline":
                pieces.append(self._text(token.children or ()))
            elif token.type == "math_block":
                pieces.append(formula(token.content))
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

    def _figure(self, block: NumberedFigure) -> str:
        image = block.image or chart_image(self._drawings[block.anchor])
        name = self._picture_file(image, block.anchor)
        width = page.picture_width(*image.size, self._document.paper)
        notes = self._text(notes_inline(block.figure.notes, self._outline.words))
        lines = [
            r"\begin{figure}",
            block.label and rf"\caption{{{self._text(block.figure.title)}}}\label{{fig:{block.anchor}}}",
            rf"\centerline{{\includegraphics[width={width:.0f}bp]{{{name}}}}}",
            notes and rf"\smallskip{{\footnotesize {notes}\par}}",
            "\\end{figure}\n",
        ]
        return "\n".join(filter(None, lines))

    def _image(self, address: str) -> str:
        name = self._picture_file(self._outline.assets.linked_image(address), f"image--{len(self.files)}")
        return rf"\adjustimage{{max width=\linewidth,max height=0.8\textheight}}{{{name}}}"

    def _picture_file(self, image: ImageFile, stem: str) -> str:
        is_drawing = image.media_type == SVG
        name = f"figures/{_file_stem(stem)}.{'pdf' if is_drawing else 'png'}"
        self.files[name] = as_pdf(image) if is_drawing else as_png(image)
        return name

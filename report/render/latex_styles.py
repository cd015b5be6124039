"""The lines of a LaTeX preamble that choose its fonts, its style and how it counts."""

import re
from collections.abc import Sequence

from report.render.outline import Outline
from report.text.markdown import CJK

_TIMES = ("Times New Roman", "TeX Gyre Termes", "Liberation Serif")
_SONG = {"SC": ("SimSun", "Songti SC"), "TC": ("PMingLiU", "Songti TC")}
_HEI = {"SC": ("SimHei", "Heiti SC"), "TC": ("Microsoft JhengHei", "Heiti TC")}
_BEYOND_LATIN = re.compile("[\u0250-\u1dff]")
#: The sizes in points of sections and of the two levels below them.
_HEADINGS = {"journal": (12.5, 11, 11), "thesis": (14, 12, 12)}
_FOOTNOTES = r"""\usepackage[bottom]{footmisc}
% A float that follows a full page would take that page's footnotes to a later one.
\newcommand\breakfullpage{\par\ifdim\pagetotal>\pagegoal\penalty0\relax\fi\ifdim\pagetotal>\pagegoal\pagebreak\fi}
\AddToHook{env/table/before}{\breakfullpage}\AddToHook{env/figure/before}{\breakfullpage}"""


def font_lines(outline: Outline, text: str) -> list[str]:
    """`text` is all that will be set, which tells what scripts are needed."""
    language, is_manuscript = outline.document.language, outline.document.settings.is_manuscript
    latin = _TIMES if is_manuscript else ["Noto Serif"] * bool(_BEYOND_LATIN.search(text))
    lines = [_first_of(latin, "setmainfont")] if latin else []
    if CJK.search(text) or language != "en":
        region = "TC" if language == "zh-Hant" else "SC"
        noto, song = f"Noto Serif CJK {region}", _SONG[region]
        fonts = (*song, noto) if is_manuscript else (noto, *reversed(song))
        lines += [r"\usepackage[CJKmath]{xeCJK}", _first_of(fonts, "setCJKmainfont", "setCJKmonofont")]
        if is_manuscript:
            lines.append(_first_of((*_HEI[region], f"Noto Sans CJK {region}"), "setCJKsansfont"))
        if (
            language == "en"
        ):  # xeCJK takes curly quotation marks and dashes for Chinese ones, and spaces them so.
            lines.append(r'\xeCJKDeclareCharClass{Default}{"2013,"2014,"2018,"2019,"201C,"201D,"2026,"00B7}')
    if outline.has_circled_footnotes:
        lines.append(r'\xeCJKDeclareCharClass{CJK}{"2460->"2473}')
        lines.append(r'\renewcommand\thefootnote{\symbol{\numexpr"245F+\value{footnote}\relax}}')
    if outline.document.settings.style == "thesis":
        return [*lines, r"\linespread{1.38}"]  # 20 points from line to line.
    return lines + [r"\linespread{1.25}"] * (language != "en")


def style_lines(outline: Outline) -> list[str]:
    settings, words = outline.document.settings, outline.words
    is_chinese = outline.document.language != "en"
    lines = [_FOOTNOTES] * bool(outline.footnotes)
    if settings.chapter:
        lines.append(rf"\renewcommand\thesection{{{settings.chapter}.\arabic{{section}}}}")
        for counter in ("table", "figure", "equation"):
            number = words("document.in_chapter", chapter=settings.chapter, number=rf"\arabic{{{counter}}}")
            lines.append(rf"\renewcommand\the{counter}{{{number}}}")
    if not settings.is_manuscript:
        return [r"\usepackage{parskip}", *lines]
    face = r"\CJKfamily{\CJKsfdefault}" if is_chinese else r"\bfseries"
    lines += [rf"\newcommand\headingfont{{{face}}}", r"\usepackage{titlesec}"]
    for command, size in zip(
        ("section", "subsection", "subsubsection"), _HEADINGS[settings.style], strict=True
    ):
        lines.append(
            rf"\titleformat*{{\{command}}}{{\fontsize{{{size}}}{{{size + 2}}}\selectfont\headingfont}}"
        )
    label = "labelfont=md," if outline.is_chinese_thesis else ""
    lines.append(rf"\captionsetup{{{label}justification=centering}}\captionsetup[figure]{{position=bottom}}")
    return lines + [r"\usepackage{indentfirst}\setlength\parindent{2em}"] * is_chinese


def _first_of(fonts: Sequence[str], *commands: str) -> str:
    """The commands, given the first of the fonts that is installed."""
    choice = ""
    for font in reversed(fonts):
        use = "".join(rf"\{command}{{{font}}}" for command in commands)
        # Without the colon, TeX would try to make a missing font whose name is one word.
        choice = rf"\IfFontExistsTF{{{font if ' ' in font else font + ':'}}}{{{use}}}{{{choice}}}"
    return choice

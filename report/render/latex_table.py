"""A table as LaTeX that a person can edit: plain columns, named sizes, and one row on each line."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from report.records.formatting import RAISED_RUN, format_cell
from report.render import page
from report.render.latex_text import escaped, file_stem, inline_latex
from report.render.outline import (
    Inline,
    NumberedHeading,
    NumberedTable,
    Outline,
    OutlineItem,
    foot_line,
    notes_inline,
)
from report.render.table_fitting import FittedTable, on_paper, on_screen, turned_blocks
from report.render.table_layout import FONT_POINTS, CellText, ColumnLayout, TableLayout, unwrapped_width
from report.text.phrases import Words

Text = Callable[[str | Inline], str]

#: What the article's preamble holds for its tables and figures.
PREAMBLE = r"""\usepackage{dcolumn,pdflscape}
\usepackage[section,below]{placeins}
\makeatletter % Aligned numbers take the text's digits.
\let\DC@plain\DC@ \def\DC@{\everymath{\fam\z@}\DC@plain}
\makeatother
% Copied from the PDF, a power of ten keeps its meaning.
\newcommand\tenpower[1]{10^{\special{pdf:code /Span<</ActualText(\string^#1)>>BDC}#1\special{pdf:code EMC}}}
\renewcommand\topfraction{0.9}\renewcommand\bottomfraction{0.7}
\renewcommand\textfraction{0.07}\renewcommand\floatpagefraction{0.7}
\makeatletter\setlength\@fptop{0pt}\setlength\@fpsep{18pt}\makeatother % A page of floats starts at its top.
\AddToHook{env/table/begin}{\linespread{1.1}}\AddToHook{env/longtable/begin}{\linespread{1.1}\selectfont}
\AddToHook{env/longtable/before}{\FloatBarrier} % It does not float, and must not pass tables that do."""
#: What a table's file defines if it uses it, so that it also compiles in a paper with fewer packages.
_FALLBACKS = {
    "D{.}": r"\ifcsname DC@\endcsname\else\newcolumntype{D}[3]{>{$}c<{$}}\fi % Centred without dcolumn.",
    r"\begin{landscape}": r"\ifdefined\landscape\else\newenvironment{landscape}{}{}\fi % Needs pdflscape.",
    r"\tenpower": r"\providecommand\tenpower[1]{10^{#1}}",
}
#: The points of each size, in an article of 11 and of 12 points.
_SIZES = {
    11: {r"\small": 10, r"\footnotesize": 9, r"\scriptsize": 8},
    12: {r"\small": 11, r"\footnotesize": 10, r"\scriptsize": 8},
}
_NUMBER = re.compile(r"[(<− ]*[\d,]+(\.\d+)?( × 10[⁻⁰¹²³⁴-⁹]+)?%?\)?\**")
#: Widths in digits, as mathematics is set. Any other character is one digit wide.
_DIGITS = {"−": 1.56, "<": 1.56, "×": 2.45, "%": 1.67, "*": 0.85, "(": 0.78, ")": 0.78, ",": 0.56, " ": 0.2}
_MATHS = str.maketrans({"−": "-", ",": "{,}", "<": r"{<}\,", "×": r"\times", "%": r"\%", " ": ""})


def table_latex(
    block: NumberedTable, area: page.TextArea, words: Words, text: Text, points: int, *, may_turn: bool
) -> str:
    """`points` is the size of the article's text."""
    parts = on_paper(block.table, area, may_turn=may_turn)
    notes = r"\par ".join(
        map(text, filter(None, (foot_line(block.table, words), notes_inline(block.table.notes, words))))
    )
    lines = []
    for index, part in enumerate(parts):
        caption = rf"\caption{{{text(block.table.title)}}}\label{{tab:{block.anchor}}}"
        if index:
            caption = rf"\caption[]{{{words('document.continued')}}}"
            lines += [r"\addtocounter{table}{-1}"] * bool(block.label)
        lines += _part(part, caption if block.label else "", notes if part is parts[-1] else "", text, points)
    if parts[0].turned:
        lines = [r"\begin{landscape}", *lines, r"\end{landscape}"]
    return _file(lines, "array,booktabs" + ",longtable" * (not all(part.fits_page for part in parts)))


def with_headings(sources: Sequence[str], blocks: Sequence[OutlineItem], area: page.TextArea) -> list[str]:
    """The blocks' LaTeX, with the headings just above a turned table moved onto its page."""
    moved, turned = list(sources), turned_blocks(blocks, area)
    for index, block in enumerate(blocks):
        follows_heading = index > 0 and isinstance(blocks[index - 1], NumberedHeading)
        if turned[index] and isinstance(block, NumberedHeading) and not follows_heading:
            moved[index] = "\\begin{landscape}\n" + moved[index]
        elif turned[index] and isinstance(block, NumberedTable) and follows_heading:
            unturned = rf"{{\renewenvironment{{landscape}}{{}}{{}}{moved[index].strip()}}}"
            moved[index] = f"{unturned}\n\\end{{landscape}}\n"
    return moved


def tabular_files(outline: Outline, drawings: Mapping[str, str], stem: str) -> dict[str, bytes]:
    """Each table as a bare tabular: whole, and without float, caption, size or notes."""

    def text(words: str | Inline) -> str:
        return inline_latex(words, lambda address: "")

    files = {}
    for block in outline.tables:
        part = on_screen(block.table, page.text_area(outline.document.paper))
        foot = [
            f"{text(label)} & {_centred(_number(format_cell(cell)), len(part.layout.columns) - 1)} \\\\"
            for label, cell in block.table.foot
            if len(part.layout.columns) > 1
        ]
        columns, head, body = _grid(part, _SIZES[11][r"\small"], text)
        rows = [*head, *body, *[r"\midrule"] * bool(foot), *foot, r"\bottomrule"]
        lines = [rf"\begin{{tabular}}{{{columns}}}", *rows, r"\end{tabular}"]
        files[f"tables/{file_stem(block.anchor)}.tabular.tex"] = _file(lines, "array,booktabs").encode()
    return files


def _file(lines: list[str], packages: str) -> str:
    source = "\n".join(filter(None, lines)) + "\n"
    packages += ",dcolumn" * ("D{.}" in source) + ",pdflscape" * (r"\begin{landscape}" in source)
    fallbacks = [line for use, line in _FALLBACKS.items() if use in source]
    return "\n".join([rf"% Needs \usepackage{{{packages}}}.", *fallbacks, source])


def _part(part: FittedTable, caption: str, notes: str, text: Text, points: int) -> list[str]:
    layout = _as_set(part.layout)
    sizes, ems = _SIZES[points], layout.narrowest
    size = next((name for name, each in sizes.items() if each * ems <= part.area.width), r"\scriptsize")
    # The widths allow half an em at each side of a column. What is not used is spread between them.
    spare = (part.area.width / sizes[size] - ems) / (2 * len(part.layout.columns))
    is_tight = (layout.widest + len(layout.columns) / 2) * sizes[size] > part.area.width
    gaps = rf"\setlength\tabcolsep{{{max(0.4 + min(spare, 0), 0.1):.2g}em}}" * is_tight
    columns, head, body = _grid(part, sizes[size], text)
    notes = notes and rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}"
    if not part.fits_page:
        return [
            r"\begingroup" + size + gaps + r"\setlength\LTpost{0pt}",
            rf"\begin{{longtable}}{{{columns}}}",
            *[caption and caption + r" \\", *head, r"\endfirsthead"],
            *[*head, r"\endhead", r"\bottomrule\endfoot", *body, r"\end{longtable}"],
            "" if caption else r"\addtocounter{table}{-1}",
            notes.replace(r"\parbox", r"\noindent\parbox", 1),
            r"\par\endgroup\bigskip",
        ]
    opening = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}} {columns}}}"
    inside = [caption, size + gaps, opening, *head, *body, r"\bottomrule", r"\end{tabular*}", notes]
    share = max(part.share, math.ceil(21 * layout.widest * sizes[size] / part.area.width) / 20)
    if share < 1:
        inside = [rf"\begin{{minipage}}{{{share:g}\linewidth}}", *inside, r"\end{minipage}"]
    if not caption:
        return [r"\begin{center}", *inside, r"\end{center}"]
    return [r"\begin{table}[!htbp]", r"\centering", *inside, r"\end{table}"]


def _as_set(layout: TableLayout) -> TableLayout:
    """With the widths that dcolumn gives to numbers, which are whole digits of half an em."""
    columns = []
    for column in layout.columns:
        least = (sum(digits) + 0.6) / 2 + 1 if (digits := _digits(column)) else 0
        columns.append(
            replace(column, narrowest=max(column.narrowest, least), widest=max(column.widest, least))
        )
    return replace(layout, columns=columns)


def _grid(part: FittedTable, points: float, text: Text) -> tuple[str, list[str], list[str]]:
    """The column types, the head and the body. Only text that must wrap is given a share of the line."""
    layout, room = replace(_as_set(part.layout), scale=points / FONT_POINTS), part.area.width
    ems = [each / points for each in layout.widths(max(room, layout.narrowest * points))]

    def wrapping(kind: str, first: int, span: int, needed: float, *, centred: bool) -> str:
        has = sum(ems[first : first + span])
        if needed <= has + 0.01:
            return "c" if centred else "l"
        alignment = r"\centering" if centred else r"\raggedright"
        share = math.floor(100 * (has - 1) * points / room) / 100
        return rf">{{{alignment}\arraybackslash}}{kind}{{{share:.2f}\linewidth}}"

    digits = [_digits(column) for column in layout.columns]
    types = [
        "D{{.}}{{.}}{{{}.{}}}".format(*places)
        if places
        else wrapping(
            "p",
            index,
            1,
            max(map(unwrapped_width, (e.text for e in column.entries if not e.numeric)), default=0),
            centred=column.numeric,
        )
        for index, (column, places) in enumerate(zip(layout.columns, digits, strict=True))
    ]

    def cell(words: str, first: int, span: int = 1, *, kind: str, centred: bool) -> str:
        column = wrapping(kind, first, span, unwrapped_width(words), centred=centred)
        is_as_column = span == 1 and (not words or column == types[first])
        return text(words) if is_as_column else rf"\multicolumn{{{span}}}{{{column}}}{{{text(words)}}}"

    head, cells, rules, first = [r"\toprule"], [], "", 0
    for spanner, span in layout.spanners:
        cells.append(cell(spanner, first, span, kind="b", centred=True))
        rules += rf"\cmidrule(lr){{{first + 1}-{first + span}}}" if spanner else ""
        first += span
    if cells:
        head += [" & ".join(cells) + r" \\", rules]
    if layout.has_header:
        cells = [cell(c.header, index, kind="b", centred=c.numeric) for index, c in enumerate(layout.columns)]
        head += [" & ".join(cells) + r" \\", r"\midrule"]
    body = []
    for index, row in enumerate(layout.rows):
        title = layout.title(index)
        cells = [] if title is None else [cell(title, 0, len(types), kind="p", centred=False)]
        for place, entry in enumerate(layout.entries(index) if title is None else ()):
            if _is_aligned(entry):
                cells.append(_maths(entry.text))
            elif entry.numeric:
                cells.append(_centred(_number(entry.text)) if digits[place] else _number(entry.text))
            else:
                cells.append(
                    cell(entry.text, place, kind="p", centred=True) if digits[place] else text(entry.text)
                )
        holds_next = not part.fits_page and index + 1 < len(layout.rows) and layout.rows[index + 1].attached
        body += [r"\midrule"] * (row.rule_above and index > 0)
        body.append(" & ".join(cells) + (r" \\*" if holds_next else r" \\"))
    return " ".join(types), head, body


def _is_aligned(entry: CellText) -> bool:
    return entry.point is not None and bool(_NUMBER.fullmatch(entry.text))


def _digits(column: ColumnLayout) -> tuple[int, int] | None:
    """The room, in digits, that the column's numbers need before and after the point. None if it has none."""
    sides = [(e.text[: e.point], e.text[e.point :].lstrip(".")) for e in column.entries if _is_aligned(e)]
    if not sides:
        return None
    before, after = (
        math.ceil(max(sum(_DIGITS.get(c, 1) for c in text) for text in side))
        for side in zip(*sides, strict=True)
    )
    return before, after


def _centred(latex: str, span: int = 1) -> str:
    return rf"\multicolumn{{{span}}}{{c}}{{{latex}}}"


def _number(text: str) -> str:
    """Outside an aligned column."""
    powers = re.sub(f"10{RAISED_RUN.pattern}", lambda found: f"\0{_maths(found[0])}\0", text).split("\0")
    parts = (f"${part}$" if place % 2 else escaped(part) for place, part in enumerate(powers))
    return "".join(parts).replace(r"\ensuremath{-}", "$-$")


def _maths(number: str) -> str:
    def power(found: re.Match[str]) -> str:
        return rf"\tenpower{{{unicodedata.normalize('NFKC', found[1]).replace('−', '-')}}}"

    latex = re.sub(f"10{RAISED_RUN.pattern}", power, number.translate(_MATHS))
    return re.sub(r"\*+", lambda stars: "{}" * ("\\tenpower" in latex) + f"^{{{stars[0]}}}", latex)

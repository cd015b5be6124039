"""A table as LaTeX that needs only the packages array, booktabs and longtable."""

from collections.abc import Callable

from report.records.formatting import RAISED_RUN
from report.render.latex_text import escaped
from report.render.outline import Inline, NumberedTable, foot_line, notes_inline
from report.render.table_layout import FONT_POINTS, GUTTER, CellText, TableLayout, panels
from report.text.phrases import Words

Text = Callable[[str | Inline], str]


def table_latex(block: NumberedTable, width: float, words: Words, text: Text) -> str:
    parts = panels(block.table, width)
    notes = r"\par ".join(
        map(text, filter(None, (foot_line(block.table, words), notes_inline(block.table.notes, words))))
    )
    pieces = [r"% Needs \usepackage{array,booktabs,longtable}."]
    for index, part in enumerate(parts):
        caption = rf"\caption{{{text(block.table.title)}}}\label{{tab:{block.anchor}}}"
        if index:
            caption = rf"\caption[]{{{words('document.continued')}}}"
            pieces += [r"\addtocounter{table}{-1}"] * bool(block.label)
        pieces += _panel(
            part, width, caption if block.label else "", notes if part is parts[-1] else "", text
        )
    return "\n".join(filter(None, pieces)) + "\n"


def _panel(part: TableLayout, width: float, caption: str, notes: str, text: Text) -> list[str]:
    points = FONT_POINTS * part.scale
    size = rf"\fontsize{{{points:.1f}}}{{{1.25 * points:.1f}}}\selectfont"
    size += rf"\setlength\tabcolsep{{{GUTTER / 2:g}em}}"
    shares = [each / width for each in part.widths(width)]
    columns = "".join(
        rf">{{{_alignment(column.numeric)}\arraybackslash}}p{{{_width(share)}}}"
        for column, share in zip(part.columns, shares, strict=True)
    )
    head, body = _head(part, shares, text), _body(part, text)
    notes = notes and rf"\par\smallskip\noindent\parbox{{\linewidth}}{{\footnotesize {notes}}}\par"
    if part.is_short(width):
        tabular = [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
        return [r"\begin{table}", caption, "{" + size, *tabular, "}", notes, r"\end{table}"]
    return [
        "{" + size + r"\setlength\LTpost{0pt}",
        rf"\begin{{longtable}}{{{columns}}}",
        *[caption and caption + r"\\", *head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule\endfoot"],
        *body,
        r"\end{longtable}}",
        "" if caption else r"\addtocounter{table}{-1}",
        notes,
        r"\bigskip",
    ]


def _alignment(centred: bool) -> str:
    return r"\centering" if centred else r"\raggedright"


def _width(share: float) -> str:
    return rf"\dimexpr{share - 0.00005:.4f}\linewidth-2\tabcolsep\relax"


def _head(part: TableLayout, shares: list[float], text: Text) -> list[str]:
    def heading(words: str, first: int, span: int, *, centred: bool) -> str:
        column = rf">{{{_alignment(centred)}\arraybackslash}}b{{{_width(sum(shares[first : first + span]))}}}"
        return rf"\multicolumn{{{span}}}{{{column}}}{{{text(words)}}}"

    lines, cells, rules, first = [r"\toprule"], [], "", 0
    for spanner, span in part.spanners:
        cells.append(heading(spanner, first, span, centred=True))
        rules += rf"\cmidrule(lr){{{first + 1}-{first + span}}}" if spanner else ""
        first += span
    if cells:
        lines += [" & ".join(cells) + r" \\", rules]
    if part.has_header:
        cells = [heading(c.header, index, 1, centred=c.numeric) for index, c in enumerate(part.columns)]
        lines += [" & ".join(cells) + r" \\", r"\midrule"]
    return lines


def _body(part: TableLayout, text: Text) -> list[str]:
    lines = []
    for index, row in enumerate(part.rows):
        cells = (_number(entry) if entry.numeric else text(entry.text) for entry in part.entries(index))
        holds_next = index + 1 < len(part.rows) and part.rows[index + 1].attached
        lines += [r"\midrule"] * (row.rule_above and index > 0)
        lines.append(" & ".join(cells) + (r" \\*" if holds_next else r" \\"))
    return lines


def _number(entry: CellText) -> str:
    before, after = (pad and rf"\phantom{{{escaped(pad)}}}" for pad in (entry.before, entry.after))
    parts = enumerate(RAISED_RUN.split(entry.text))
    text = "".join(_power(part) if place % 2 else escaped(part) for place, part in parts)
    return rf"\mbox{{{before}{text}{after}}}"


def _power(raised: str) -> str:
    """Marked with its text for xelatex's PDF, from which 10⁴ would otherwise be copied as 104."""
    opening, closing = (
        rf"\ifdefined\XeTeXversion\special{{pdf:code {code}}}\fi"
        for code in (f"/Span<</ActualText<feff{raised.encode('utf-16-be').hex()}>>>BDC", "EMC")
    )
    return f"{opening}{escaped(raised)}{closing}{{}}"

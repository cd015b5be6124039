"""A table as HTML, ruled as the booktabs package rules it."""

from collections.abc import Sequence
from html import escape

from report.records.document import Cell
from report.records.formatting import RAISED_RUN, format_cell
from report.render.assets import Assets
from report.render.html_text import inline_html
from report.render.table_fitting import FittedTable
from report.render.table_layout import (
    FONT_POINTS,
    GUTTER,
    LONGEST_WORD,
    CellText,
    ColumnLayout,
    TableLayout,
    longest_word,
    text_width,
)
from report.text.markdown import CJK

_MANY_ROWS = 200
_DIGITS_AND_MARKS = frozenset("0.,")


def figure_attributes(part: FittedTable) -> str:
    """The class and style of the <figure> that holds the table."""
    kinds = "table" + " narrow" * (part.share < 1) + " turned" * part.turned + " short" * part.fits_page
    return f'class="{kinds}"' + f' style="--inset:{50 * (1 - part.share):.1f}%"' * (part.share < 1)


def table_html(layout: TableLayout, assets: Assets, points: float, *, may_fix: bool = False) -> str:
    """`points` is about how wide it will be. Left alone, long spanners would squeeze the rows' names.

    With `may_fix`, a table of many rows takes our widths, which spares WeasyPrint measuring every cell.
    """
    fixed = may_fix and len(layout.rows) > _MANY_ROWS
    shares = layout.widths(points) if layout.spanners or fixed else []
    margins = _Margins(layout, shares) if fixed else None
    columns = "".join(f'<col style="width:{100 * share / points:.1f}%">' for share in shares)
    style = f' style="font-size:{layout.scale:.3f}em"' if layout.scale < 1 else ""
    head = ""
    if layout.spanners:
        cells = (
            f'<th colspan="{span}" class="spanner"><div>{inline_html(text, assets)}</div></th>'
            if text
            else f'<td colspan="{span}"></td>'
            for text, span in layout.spanners
        )
        head = f"<tr>{''.join(cells)}</tr>"
    if layout.has_header:
        cells = (
            f'<th scope="col"{_class(column, column.header)}>{inline_html(column.header, assets)}</th>'
            for column in layout.columns
        )
        head += f"<tr>{''.join(cells)}</tr>"
    body = "\n".join(_row(layout, index, assets, margins) for index in range(len(layout.rows)))
    opening = f'<style>{margins.rules()}</style><table class="fixed"' if margins else "<table"
    return f"{opening}{style}>{columns}{head and f'<thead>{head}</thead>'}<tbody>\n{body}</tbody></table>"


class _Margins:
    """Aligns plain numbers by a margin at their right. Unseen text would take three times as long."""

    def __init__(self, layout: TableLayout, widths: Sequence[float]) -> None:
        self._rules: dict[str, str] = {}
        self._spare: dict[int, float] = {}
        for position, column in enumerate(layout.columns):
            aligned = [entry for entry in column.entries if entry.point is not None]
            if aligned and all(_DIGITS_AND_MARKS.issuperset(entry.after) for entry in aligned):
                number = text_width(aligned[0].before + aligned[0].text + aligned[0].after)
                self._spare[position] = (widths[position] / (FONT_POINTS * layout.scale) - number) / 2

    def cell(self, position: int, entry: CellText) -> str | None:
        if position not in self._spare or entry.point is None:
            return None
        digits, ems = entry.after.count("0"), self._spare[position] + text_width(entry.after.replace("0", ""))
        name = f"margin-{digits}-{100 * ems:.0f}"
        self._rules[name] = f"td.{name} {{ padding-right: calc({digits}ch + {ems:.2f}em) }}"
        return f'<td class="number flush {name}">{_with_powers(entry.text)}</td>'

    def rules(self) -> str:
        return "".join(self._rules.values())


def foot_html(foot: Sequence[tuple[str, Cell]], assets: Assets) -> str:
    """Labelled figures, in two columns."""
    pairs = [
        f'<th scope="row">{inline_html(label, assets)}</th><td>{_with_powers(format_cell(cell))}</td>'
        for label, cell in foot
    ]
    half = -(-len(pairs) // 2)
    rows = "".join(f"<tr>{''.join(pairs[row::half])}</tr>" for row in range(half))
    return f'<table class="foot"><tbody>{rows}</tbody></table>' if foot else ""


def _row(layout: TableLayout, index: int, assets: Assets, margins: _Margins | None) -> str:
    row = layout.rows[index]
    kinds = ["ruled"] * (row.rule_above and index > 0) + ["attached"] * row.attached
    # A table that breaks leaves four rows or more on each page.
    kinds += ["held"] * (index > 0 and not 4 <= index < len(layout.rows) - 3)
    cells, title = [], layout.title(index)
    if title is not None:
        cells.append(
            f'<th scope="rowgroup" colspan="{len(layout.columns)}">{inline_html(title, assets)}</th>'
        )
    for position, column in enumerate(layout.columns if title is None else ()):
        entry = column.entries[index]
        if position == 0 and _shares_name(layout, index):
            continue
        if position < layout.stubs and entry.text:
            span = ' rowspan="2"' if position == 0 and _shares_name(layout, index + 1) else ""
            cells.append(
                f'<th scope="row"{span}{_class(column, entry.text)}>{inline_html(entry.text, assets)}</th>'
            )
        elif entry.numeric:
            cells.append((margins and margins.cell(position, entry)) or _number_cell(entry))
        else:
            cells.append(f"<td{_class(column, entry.text)}>{inline_html(entry.text, assets)}</td>")
    opening = f'<tr class="{" ".join(kinds)}">' if kinds else "<tr>"
    return f"{opening}{''.join(cells)}</tr>"


def _shares_name(layout: TableLayout, index: int) -> bool:
    """Whether the row shares the name above, which can then wrap without parting estimate and error."""
    if not layout.stubs or not 0 < index < len(layout.rows):
        return False
    names = layout.columns[0].entries
    return layout.rows[index].attached and not names[index].text and bool(names[index - 1].text)


def _class(column: ColumnLayout, text: str) -> str:
    kinds = ["centred"] * column.numeric + ["long"] * (len(text) > 16 and longest_word(text) > LONGEST_WORD)
    # A browser shares out the width by itself, and would break "p-value" beside a long sentence.
    kinds += ["unbroken"] * (
        (len(text) <= 12 or bool(CJK.search(text))) and text_width(text) + GUTTER <= column.narrowest
    )
    return f' class="{" ".join(kinds)}"' if kinds and text else ""


def _number_cell(entry: CellText) -> str:
    """The padding is in attributes, which the style sheet sets unseen, so the cell's text is its value."""
    level, raised = RAISED_RUN.sub("", entry.after), "".join(RAISED_RUN.findall(entry.after))
    pads = {"before": entry.before, "after": level}
    attributes = "".join(f' data-{side}="{escape(pad)}"' for side, pad in pads.items() if pad)
    power_pad = raised and f'<span class="power" data-after="{raised}"></span>'
    return f'<td class="number"{attributes}>{_with_powers(entry.text)}{power_pad}</td>'


def _with_powers(text: str) -> str:
    """The digits stay raised characters: in a <sup>, 10⁴ would be copied and read as 104."""
    return RAISED_RUN.sub(r'<span class="power">\1</span>', escape(text))

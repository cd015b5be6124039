"""A real Word table: three rules, a header that repeats on each page, and decimal tab stops."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from docx.document import Document as WordDocument
from docx.enum.section import WD_ORIENTATION
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from report.render.outline import OutlineItem
from report.render.page import TextArea
from report.render.table_fitting import FittedTable, turned_blocks
from report.render.table_layout import FONT_POINTS, CellText, text_width
from report.render.word_styles import element

_CELL_MARGIN = 1  # Points. Less than the gutter, so that a wider face still breaks no number.
_HEAVY, _LIGHT = 8, 4  # Eighths of a point.


def add_table(word: WordDocument, part: FittedTable, write: Callable[[Paragraph, str], None]) -> None:
    layout, is_short = part.layout, part.fits_page
    widths, points = layout.widths(part.width), round(2 * FONT_POINTS * layout.scale) / 2
    style = word.styles["Table Text"].style_id
    table = word.add_table(0, len(widths))
    table.autofit, table.alignment = False, WD_TABLE_ALIGNMENT.CENTER
    margins = element("tblCellMar")
    margins.extend(element(side, w=20 * _CELL_MARGIN, type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    for column, each in zip(table.columns, widths, strict=True):
        column.width = Pt(each)

    def fill(cell: _Cell, text: str, *, centred: bool, keep: bool) -> Paragraph:
        paragraph: Paragraph = cell.paragraphs[0]
        paragraph._p.style = style  # By id: looking a style up by name for every cell is slow.
        paragraph.paragraph_format.keep_with_next = keep or None
        if centred:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        write(paragraph, text)
        for run in paragraph.runs if layout.scale < 1 else ():
            run.font.size = Pt(points)
        return paragraph

    if layout.spanners:
        cells, first = _new_row(table, "tblHeader"), 0
        for text, span in layout.spanners:
            cell = cells[first].merge(cells[first + span - 1]) if span > 1 else cells[first]
            fill(cell, text, centred=True, keep=True)
            _rule(cell, top=_HEAVY, bottom=_LIGHT if text else 0)
            first += span
    if layout.has_header:
        for cell, column in zip(_new_row(table, "tblHeader"), layout.columns, strict=True):
            fill(cell, column.header, centred=column.numeric, keep=True)
            _rule(cell, top=0 if layout.spanners else _HEAVY, bottom=_LIGHT)
    for index, row in enumerate(layout.rows):
        last = index + 1 == len(layout.rows)
        keep = last or is_short or layout.rows[index + 1].attached
        opens = index == 0 and not layout.has_header
        cells, top = _new_row(table), _HEAVY if opens else _LIGHT * row.rule_above
        if (title := layout.title(index)) is not None:
            fill(cell := cells[0].merge(cells[-1]), title, centred=False, keep=True)
            _rule(cell, top=top, bottom=_HEAVY * last)
            continue
        for cell, column, each in zip(cells, layout.columns, widths, strict=True):
            entry = column.entries[index]
            on_tab = entry.point is not None and not entry.text.startswith(("[", "<"))
            paragraph = fill(cell, entry.text, centred=column.numeric and not on_tab, keep=keep)
            if on_tab:
                stop = Pt(_decimal_stop(entry, each, points))
                paragraph.paragraph_format.tab_stops.add_tab_stop(stop, WD_TAB_ALIGNMENT.DECIMAL)
            _rule(cell, top=top, bottom=_HEAVY * last)


def inset(paragraph: Paragraph | None, part: FittedTable) -> None:
    """A narrow table's caption and notes take its width."""
    if paragraph and part.share < 1:
        shape = paragraph.paragraph_format
        shape.left_indent = shape.right_indent = Pt((part.area.width - part.width) / 2)


def turning_pages(word: WordDocument, blocks: Sequence[OutlineItem], area: TextArea) -> Iterator[OutlineItem]:
    """The blocks. Before each, the page turns if it must."""
    turned = [*turned_blocks(blocks, area), False]  # The last stands for the title.
    for index, block in enumerate(blocks):
        if turned[index] != turned[index - 1]:
            _turn_page(word, landscape=turned[index])
        yield block


def _turn_page(word: WordDocument, *, landscape: bool) -> None:
    """The margins turn with the page."""
    old = word.sections[-1]
    size = old.page_height, old.page_width
    margins = old.top_margin, old.bottom_margin, old.left_margin, old.right_margin
    new = word.add_section()
    # The break's own paragraph could spill onto a page of its own, so the one before takes the break.
    holder = new._sectPr.getprevious()
    if (last := holder.getprevious()) is not None and last.tag == holder.tag:
        last.set_sectPr(holder.pPr.sectPr)
        holder.getparent().remove(holder)
    new.orientation = WD_ORIENTATION.LANDSCAPE if landscape else WD_ORIENTATION.PORTRAIT
    new.page_width, new.page_height = size
    new.left_margin, new.right_margin, new.top_margin, new.bottom_margin = margins
    new.different_first_page_header_footer = False
    for numbering in new._sectPr.xpath("w:pgNumType[@w:start]"):
        del numbering.attrib[qn("w:start")]


def _new_row(table: Any, *properties: str) -> tuple[_Cell, ...]:
    row = table.add_row()
    row._tr.get_or_add_trPr().extend(map(element, ("cantSplit", *properties)))
    return tuple(row.cells)


def _decimal_stop(entry: CellText, width: float, points: float) -> float:
    """Where the point falls when the padded number is centred in its cell."""
    whole = text_width(entry.before + entry.text[: entry.point]) * points
    padded = text_width(entry.before + entry.text + entry.after) * points
    return whole + max(width - 2 * _CELL_MARGIN - padded, 0) / 2


def _rule(cell: _Cell, **weights: int) -> None:
    if sides := [element(side, val="single", sz=weight) for side, weight in weights.items() if weight]:
        borders = element("tcBorders")
        borders.extend(sides)
        cell._tc.get_or_add_tcPr().append(borders)

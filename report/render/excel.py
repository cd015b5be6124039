"""The tables as a workbook: one sheet each, with full-precision numbers shown as the report shows them."""

import io
import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import xlsxwriter

from report.errors import ReportError
from report.records.document import Cell, Interval, Number
from report.records.formatting import as_number, format_number
from report.render.items import readable
from report.render.outline import NumberedTable, Outline, inline, plain
from report.render.table_layout import TableLayout, lay_out_table, text_width
from report.text.phrases import Words

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_NAME = 1_048_576, 16_384, 31
_WIDEST_COLUMN = 60
_FIRST_ROW = 2


def excel_files(outline: Outline, drawings: Mapping[str, str], stem: str) -> dict[str, bytes]:
    book = xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True})
    book.set_properties(
        {"title": readable(inline(outline.document.title)), "author": outline.document.author}
    )
    style = cache(lambda **properties: book.add_format(properties))
    for number, block in enumerate(outline.tables, start=1):
        name = _sheet_name(block) if block.label else f"{outline.words('document.sheet')} ({number})"
        _Sheet(book.add_worksheet(name), style, outline.words).write(block)
    if not outline.tables:
        book.add_worksheet().write_string(0, 0, readable(inline(outline.document.title)))
    book.close()
    return {f"{stem}.xlsx": buffer.getvalue()}


def _sheet_name(block: NumberedTable) -> str:
    """Excel counts in UTF-16, where an emoji or a rare Chinese character takes two places."""
    name = re.sub(r"[\[\]:*?/\\'\s]+", " ", f"{block.label} {readable(inline(block.table.title))}")
    return name.encode("utf-16-le")[: 2 * _LONGEST_NAME].decode("utf-16-le", "ignore").strip()


class _Sheet:
    """Text goes in only by `write_string`, so none of it can become a formula or a link."""

    def __init__(self, sheet: Any, style: Any, words: Words) -> None:
        self._sheet, self._style, self._words = sheet, style, words

    def write(self, block: NumberedTable) -> None:
        table = lay_out_table(block.table)
        if len(table.rows) > _MOST_ROWS - 100 or 2 * len(table.columns) > _MOST_COLUMNS:
            raise ReportError(
                f"{block.label or 'a table'} is too large for a sheet of Excel", "Show less of it."
            )
        title = f"{block.label}  {readable(inline(block.table.title))}".strip()
        self._sheet.write_string(0, 0, title, self._style(bold=True))
        header_row = _FIRST_ROW + bool(table.spanners)
        position = 0
        for index in range(len(table.columns)):
            position += self._column(table, index, position, header_row)
        below = header_row + len(table.rows) + 1
        for row, (label, cell) in enumerate(block.table.foot, start=below):
            for column, value in enumerate([label, _part(cell, 0), _part(cell, 1)]):
                self._cell(row, column, value)
        for row, note in enumerate(block.table.notes, start=below + len(block.table.foot) + 1):
            self._sheet.write_string(row, 0, _text(note), self._style(font_color="#4a5058"))
        self._sheet.freeze_panes(header_row + 1, table.stubs)
        self._sheet.hide_gridlines(2)

    def _column(self, table: TableLayout, index: int, position: int, header_row: int) -> int:
        """Write one column of the table and return how many it took: an interval takes two."""
        column = table.columns[index]
        cells = [row.cells[index] if index < len(row.cells) else None for row in table.rows]
        headers = [_text(column.header)]
        if any(isinstance(cell, Interval) for cell in cells):
            headers = [self._words(f"document.{end}", name=headers[0]) for end in ("low", "high")]
        align = "right" if column.numeric else "left"
        if table.spanners and (index == 0 or table.columns[index - 1].spanner != column.spanner):
            self._sheet.write_string(_FIRST_ROW, position, _text(column.spanner[1]), self._style(bold=True))
        for part, header in enumerate(headers):
            heading = self._style(bold=True, top=1, bottom=1, align=align)
            self._sheet.write_string(header_row, position + part, header, heading)
            width = min(2 * max(column.widest / len(headers), text_width(header) + 1), _WIDEST_COLUMN)
            self._sheet.set_column(position + part, position + part, width)
            for offset, (row, cell) in enumerate(zip(table.rows, cells, strict=True), start=1):
                rules = {"top": int(row.rule_above), "bottom": int(offset == len(cells))}
                self._cell(header_row + offset, position + part, _part(cell, part), align=align, **rules)
        return len(headers)

    def _cell(self, row: int, column: int, cell: str | Number, **look: object) -> None:
        if isinstance(cell, Number) and cell.is_log:  # Excel has no number so large or so small.
            self._sheet.write_string(row, column, format_number(cell), self._style(**look))
        elif isinstance(cell, Number) and cell.value is not None and math.isfinite(cell.value):
            self._sheet.write_number(row, column, cell.value, self._style(num_format=_picture(cell), **look))
        elif text := _text(cell) if isinstance(cell, str) else "":
            self._sheet.write_string(row, column, text, self._style(**look))
        elif isinstance(cell, Number) and math.isinf(cell.value or 0):
            self._sheet.write_string(row, column, format_number(cell), self._style(**look))
        else:
            self._sheet.write_blank(row, column, None, self._style(**look))


def _part(cell: Cell, part: int) -> str | Number:
    if isinstance(cell, Interval):
        return as_number(cell.ends[part])
    if part or cell is None:
        return ""
    return cell if isinstance(cell, str) else str(cell) if isinstance(cell, bool) else as_number(cell)


def _picture(number: Number) -> str:
    """The Excel number format that shows the report's digits, brackets and stars."""
    shown = format_number(number)
    decimals = re.search(r"\.\d+", shown)
    digits = ("#,##0" if "," in shown else "0") + re.sub(r"\d", "0", decimals[0] if decimals else "")
    if "×" in shown or "<" in shown:
        digits = "0.00E+00"
    digits += "%" * ("%" in shown)
    before, after = ('"("', '")"') if number.parenthesized else ("", "")
    after += f'"{"*" * number.stars}"' if number.stars else ""
    return f"{before}{digits}{after};{before}-{digits}{after}" if before or after else digits


def _text(text: str) -> str:
    return plain(inline(text))

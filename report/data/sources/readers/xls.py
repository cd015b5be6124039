"""Reads the old Excel format with xlrd, which opens the loosely written files that calamine rejects."""

import io
import struct
from collections.abc import Iterator
from datetime import time
from typing import Any

import xlrd  # type: ignore[import-untyped]

from report.data.sources.readers.sheets import LockedWorkbook, SheetCells, SheetReader, UnreadableWorkbook

#: xlrd checks little, so a damaged file fails in any of these ways.
_DAMAGE = (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, LookupError, AssertionError, ValueError)


def open_xls(content: bytes, encoding: str | None) -> SheetReader:
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            encoding_override=encoding,
            formatting_info=True,  # For the merged cells.
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    except _DAMAGE as error:
        # An .xlsx with a password is wrapped in this format's container.
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in content:
            raise LockedWorkbook from None
        raise UnreadableWorkbook(error) from None
    visible = [sheet.name for sheet in book.sheets() if not sheet.visibility]
    return SheetReader(
        book.sheet_names(), visible, lambda name: _cells(book.sheet_by_name(name), book.datemode)
    )


def _cells(sheet: Any, date_mode: int) -> SheetCells:
    filled = [
        (row, used[0], used[-1])
        for row in range(sheet.nrows)
        if (used := [column for column, value in enumerate(sheet.row_values(row)) if value != ""])
    ]
    if not filled:
        return SheetCells(lambda: iter(()), ())
    columns = range(min(first for _, first, _ in filled), max(last for _, _, last in filled) + 1)
    special = {xlrd.XL_CELL_DATE, xlrd.XL_CELL_BOOLEAN, xlrd.XL_CELL_ERROR}

    def rows() -> Iterator[tuple[int, list[Any]]]:
        for row in range(filled[-1][0] + 1):
            cells = sheet.row_values(row, columns.start, columns.stop)
            if special.intersection(kinds := sheet.row_types(row, columns.start, columns.stop)):
                cells = [_value(cell, kind, date_mode) for cell, kind in zip(cells, kinds, strict=True)]
            yield row, cells + [""] * (len(columns) - len(cells))

    merges = [(top, bottom - 1, left) for top, bottom, left, right in sheet.merged_cells if right == left + 1]
    return SheetCells(rows, columns, merges)


def _value(cell: Any, kind: int, date_mode: int) -> Any:
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(cell)
    if kind == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell, "#VALUE!")
    # 2,958,465 is the last day of the year 9999.
    if kind != xlrd.XL_CELL_DATE or not 0 <= cell < 2_958_466 - 1462 * date_mode:
        return cell
    moment = xlrd.xldate_as_datetime(cell, date_mode)
    return moment.time() if cell < 1 else moment.date() if moment.time() == time() else moment

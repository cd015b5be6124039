"""Chooses a sheet of an Excel or OpenDocument workbook, and reads it as a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, islice
from pathlib import Path
from statistics import median
from typing import Any

import polars as pl

from report.data.sources.layout.body import table_of
from report.data.sources.layout.rows import profile_of
from report.data.sources.readers.sheets import (
    LockedWorkbook,
    SheetCells,
    SheetReader,
    UnreadableWorkbook,
    column_letters,
)
from report.data.sources.values.cells import (
    HEAD_ROWS,
    LINE,
    CellKind,
    TextBatch,
    TextGrid,
    TextTable,
    as_text,
    frames_of,
    kind,
    trimmed_row,
)
from report.data.sources.values.inferences import listed
from report.data.sources.values.names import distinct_names
from report.errors import Location, ReportError, suggest
from report.spec.model import DatasetSpec
from report.text.phrases import Phrase, Text

_ABOUT_THE_BOOK = re.compile(
    r"(?:table of |list of )?contents?|toc|list of tables|read ?me|cover(?: ?(?:sheet|page))?|meta ?data"
    r"|code ?book|(?:data )?dictionary|inhalt(?:sverzeichnis)?|sommaire"
    r"|目[录錄次]|封面|(?:数据|資料|变量|變數|指[标標])?[说說]明",
    re.IGNORECASE,
)
#: These may also name data, such as a price index.
_MAYBE_ABOUT_THE_BOOK = re.compile(
    r"index|[íi]ndice|notes?|about|info|overview|variables|索引", re.IGNORECASE
)


def workbook_table(path: Path, name: str, spec: DatasetSpec, faults: dict[str, ReportError]) -> TextTable:
    """The sheet asked for, or else the first visible one that holds a table of numbers.

    As its rows are read, `faults` gains the columns in which a formula has no result.
    """
    try:
        book = _opened(path.read_bytes(), spec.encoding)
        if spec.sheet is None:
            cells, grid = _first_table(book, name)
        else:
            cells, grid = _read(book, _named(spec.sheet, book.names), name)
    except LockedWorkbook:
        raise ReportError("the workbook has a password", "Save a copy without one.", Location(name)) from None
    except UnreadableWorkbook as error:
        raise ReportError(
            f"the file cannot be read as a workbook ({error})",
            "If it is a zip archive, unpack it and name the file inside. Otherwise save it again as .xlsx.",
            Location(name),
        ) from None
    table = table_of(grid, spec)
    return _checking_formulas(table, cells, faults) if cells.uncalculated else table


def _opened(content: bytes, encoding: str | None) -> SheetReader:
    """The contents decide the format, whatever the extension says."""
    if content.startswith(b"PK"):
        from report.data.sources.readers.xlsx import open_xlsx

        return open_xlsx(content)
    from report.data.sources.readers.xls import open_xls

    return open_xls(content, encoding)


def _named(sheet: str | int, names: Sequence[str]) -> str:
    for name in sorted(names, key=lambda name: name != str(sheet)):
        if name.strip().casefold() == str(sheet).strip().casefold():
            return name
    if isinstance(sheet, int) and 1 <= sheet <= len(names):
        return names[sheet - 1]
    raise ReportError(f"the workbook has no sheet `{sheet}`", suggest(str(sheet), names, "sheets"))


def _first_table(book: SheetReader, file: str) -> tuple[SheetCells, TextGrid]:
    if not book.visible:
        raise ReportError("the workbook has no visible sheet", "Name one with `sheet`.", Location(file))
    sheets, ranks = {}, {}
    for name in book.visible:
        _, grid = sheets[name] = _read(book, name, file)
        has_numbers = _holds_numbers(grid)
        is_data = len(book.visible) == 1 or not _describes_the_book(name, grid, book.names)
        size = sum(len(row.filled) for row in grid.head)
        ranks[name] = (has_numbers and is_data, has_numbers or is_data, has_numbers, size)
        if has_numbers and is_data:
            break
    name = max(ranks, key=ranks.__getitem__)
    cells, grid = sheets[name]
    others = [other for other in book.visible if other != name]
    note = Phrase("sources.sheet", sheet=name, others=listed(others))
    return cells, replace(grid, notes=(note,) if others else ())


def _holds_numbers(grid: TextGrid) -> bool:
    """Unlike a cover sheet, which has a date or two, or a numbered list of contents."""
    profile = profile_of(grid.head)
    rows = [row for row in grid.head if len(row.filled) > 1]
    data = sum(map(profile.holds_data, rows))
    return bool(profile.measures) and data >= 2 and 2 * data >= len(rows)


def _describes_the_book(name: str, grid: TextGrid, sheets: Sequence[str]) -> bool:
    """A list of contents has numbers too: tables, pages, years and dates, but no measurements."""
    if _ABOUT_THE_BOOK.fullmatch(name.strip(" _.0123456789")):
        return True
    profile = profile_of(grid.head)
    rows = [row for row in grid.head if len(row.filled) > 1 and profile.holds_data(row)]
    columns = [
        [row.cell(position) for row in rows if kind(row.cell(position)) is CellKind.NUMBER]
        for position in profile.measures
    ]
    if not rows or not all(cell.isdecimal() for column in columns for cell in column):
        return False
    others = {other.strip().casefold() for other in sheets if other != name}
    names_a_sheet = [
        any(re.split("[:：] ?|[.] | - ", cell.casefold())[0] in others for cell in row.filled) for row in rows
    ]
    titles = [
        max((len(c.encode()) for c in row.filled if kind(c) is CellKind.WORD), default=0) for row in rows
    ]
    numbers = [list(map(int, column)) for column in columns]
    has_only_pages = all(each == sorted(each) or 1900 <= min(each) <= max(each) <= 2100 for each in numbers)
    has_titles = median(titles) >= 12
    if _MAYBE_ABOUT_THE_BOOK.fullmatch(name.strip()):
        return has_titles or any(names_a_sheet)
    lists_sheets = 2 * sum(names_a_sheet) > len(rows)
    if lists_sheets:
        return has_only_pages or (has_titles and len(columns) == 1)
    return has_only_pages and has_titles and len(rows) <= 2 * len(sheets)


def _read(book: SheetReader, name: str, file: str) -> tuple[SheetCells, TextGrid]:
    sheet = book.cells(name)
    # A cell merged down several rows, such as a province beside its years, belongs to each of them.
    merges: dict[int, list[tuple[int, int]]] = {}
    for top, bottom, column in sheet.merges:
        if column in sheet.columns:
            merges.setdefault(top, []).append((sheet.columns.index(column), bottom))

    def rows() -> Iterator[tuple[int, list[Any]]]:
        merged: list[tuple[int, int, Any]] = []
        for index, cells in sheet.rows():
            if merged or index in merges:
                merged = [each for each in merged if each[1] >= index]
                merged += [(position, bottom, cells[position]) for position, bottom in merges.get(index, ())]
                for position, _, value in merged:
                    cells[position] = value
            yield index + 1, cells

    def batches(width: int, first_line: int) -> Iterator[pl.DataFrame]:
        return frames_of(dropwhile(lambda row: row[0] < first_line, rows()), width)

    first = list(islice(rows(), HEAD_ROWS))
    texts = iter(as_text([cell for _, cells in first for cell in cells]).to_list())
    head = [trimmed_row(line, islice(texts, len(cells))) for line, cells in first]
    return sheet, TextGrid(f"{file} [{name}]", head, batches)


def _checking_formulas(table: TextTable, sheet: SheetCells, faults: dict[str, ReportError]) -> TextTable:
    """Only the table's own rows count, so a formula in a title or a footnote is no fault."""
    names, _ = distinct_names(table.names, table.header)

    def batches(notes: list[Text]) -> Iterator[TextBatch]:
        for batch in table.batches(notes):
            lines = {*batch.cells[LINE], table.header.line if table.header else None}
            for name, column in zip(names, sheet.columns, strict=False):
                line = next((row + 1 for row in sheet.uncalculated.get(column, ()) if row + 1 in lines), None)
                if line and name not in faults:
                    faults[name] = batch.error(
                        f"`{name}` has a formula in cell {column_letters(column)}{line} "
                        "that was never calculated",
                        "Open the workbook in Excel and save it. "
                        "In LibreOffice, press Ctrl+Shift+F9 before saving.",
                        line,
                    )
            yield batch

    return replace(table, batches=batches)

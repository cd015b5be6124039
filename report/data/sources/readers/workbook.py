"""Reads a sheet of an Excel or OpenDocument workbook.

python-calamine gives each cell's exact value, where a reader that casts mixed columns to text rounds them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from report.data.sources.layout.rows import profile_of
from report.data.sources.values.cells import HEAD_ROWS, TextGrid, as_text, frames_of, trimmed_row
from report.data.sources.values.inferences import listed
from report.errors import Location, ReportError, suggest
from report.text.phrases import Phrase


def workbook_grid(path: Path, name: str, sheet: str | int | None) -> TextGrid:
    """The sheet asked for, or else the first visible one that holds a table of numbers."""
    try:
        # From a stream, so that the contents decide the format, whatever the extension says.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if sheet is not None:
                return _grid(book, _named(sheet, book.sheet_names), name)
            return _first_table(book, name)
    except PasswordError:
        raise ReportError("the workbook has a password", "Save a copy without one.", Location(name)) from None
    except CalamineError as error:
        raise ReportError(
            f"the file cannot be read as a workbook ({error})",
            "If it is a zip archive, unpack it and name the file inside. Otherwise save it again as .xlsx.",
            Location(name),
        ) from None


def _named(sheet: str | int, names: Sequence[str]) -> str:
    for name in sorted(names, key=lambda name: name != str(sheet)):
        if name.strip().casefold() == str(sheet).strip().casefold():
            return name
    if isinstance(sheet, int) and 1 <= sheet <= len(names):
        return names[sheet - 1]
    raise ReportError(f"the workbook has no sheet `{sheet}`", suggest(str(sheet), names, "sheets"))


def _first_table(book: CalamineWorkbook, file: str) -> TextGrid:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    grids = {}
    for name in names:
        grids[name] = _grid(book, name, file)
        if _holds_numbers(grids[name]):
            break
    else:
        if not grids:
            raise ReportError("the workbook has no visible sheet", "Name one with `sheet`.", Location(file))
        name = max(grids, key=lambda name: sum(len(row.filled) for row in grids[name].head))
    others = [other for other in names if other != name]
    note = Phrase("sources.sheet", sheet=name, others=listed(others))
    return replace(grids[name], notes=(note,) if others else ())


def _holds_numbers(grid: TextGrid) -> bool:
    """Unlike a cover sheet, which has a date or two, or a numbered list of contents."""
    profile = profile_of(grid.head)
    rows = [row for row in grid.head if len(row.filled) > 1]
    data = sum(map(profile.holds_data, rows))
    return bool(profile.measures) and data >= 2 and 2 * data >= len(rows)


def _grid(book: CalamineWorkbook, name: str, file: str) -> TextGrid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), []
    # A cell merged down several rows, such as a province beside its years, belongs to each of them.
    merged: dict[int, list[int]] = {}
    left_edge = sheet.start[1] if sheet.start else 0
    for (top, left), (bottom, right) in merges:
        if left == right and 0 <= left - left_edge < sheet.width and sheet.end:
            for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
                merged.setdefault(row, []).append(left - left_edge)

    def rows() -> Iterator[tuple[int, list[Any]]]:
        above: list[Any] = []
        if sheet.start is None:
            return
        values: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        for index, cells in enumerate(values):
            if CellError in map(type, cells):
                cells = [cell.value if isinstance(cell, CellError) else cell for cell in cells]
            for position in merged.get(index, ()):
                cells[position] = above[position]
            yield index + 1, cells
            above = cells

    def batches(width: int, first_line: int) -> Iterator[pl.DataFrame]:
        return frames_of(islice(rows(), first_line - 1, None), width)

    first = list(islice(rows(), HEAD_ROWS))
    texts = iter(as_text([cell for _, cells in first for cell in cells]).to_list())
    head = [trimmed_row(line, islice(texts, len(cells))) for line, cells in first]
    return TextGrid(f"{file} [{name}]", head, batches)

"""Reads .xlsx, .xlsb and .ods with python-calamine, which gives each cell's exact value.

It takes memory for every cell of the rectangle in use, and cannot tell a formula that was never
calculated. So a sheet of an .xlsx file is looked over first, and mended in memory if it has either fault.
"""

import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from report.data.sources.readers.sheets import (
    LockedWorkbook,
    SheetCells,
    SheetReader,
    UnreadableWorkbook,
    column_letters,
)

_BOOK = "xl/workbook.xml"
_CELL = re.compile(rb"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_REFERENCE = re.compile(rb' r="([A-Z]+)(\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f\b[^>]*?(?:/>|>([^<]*)</(?:\w+:)?f>)\s*(?:<(?:\w+:)?v\b[^>/]*>([^<]*))?")
_SUMMARY = re.compile(rb"(?:SUM|AVERAGE|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?(\d+)\)", re.IGNORECASE)
_ODS_SPACES = re.compile(
    rb'<table:table-cell( [^>]*value-type="string"[^>/]*)>'
    rb"<text:p>(?:\s|<text:s\b[^>]*/>)+</text:p></table:table-cell>"
)
#: A sheet is closed up if its rectangle has this many more cells than four times those that are filled.
_SPARE_CELLS = 50_000
#: The empty rows or columns that are left of a wider gap.
_GAP = 3


@dataclass(frozen=True)
class _MendedSheet:
    """`rows` and `columns` give the sheet's own number for each one in `xml`, if they were closed up."""

    xml: bytes
    rows: Sequence[int] = range(2**20)
    columns: Sequence[int] = range(2**14)
    uncalculated: Mapping[int, Sequence[int]] = field(default_factory=dict)


def open_xlsx(content: bytes) -> SheetReader:
    try:
        book = _opened(content)
    except PasswordError:
        raise LockedWorkbook from None
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise UnreadableWorkbook(error) from None

    def cells(name: str) -> SheetCells:
        try:
            with ZipFile(io.BytesIO(content)) as archive:
                part = _part_of(archive, name)
                awaits = part and re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read(_BOOK))
                if part and (mended := _mended(archive.read(part), bool(awaits))):
                    return _cells(_with_part(archive, part, mended.xml), name, mended)
            return _cells(book, name, _MendedSheet(b""))
        except (CalamineError, BadZipFile, zlib.error, ElementTree.ParseError, KeyError) as error:
            raise UnreadableWorkbook(error) from None

    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    return SheetReader(book.sheet_names, visible, cells)


def _opened(content: bytes) -> CalamineWorkbook:
    """An .ods is parsed whole on opening, so its cells that hold only spaces are emptied first."""
    with ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            xml, count = _ODS_SPACES.subn(_emptied, archive.read("content.xml"))
            if count:
                return _with_part(archive, "content.xml", xml)
    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _emptied(cell: re.Match[bytes]) -> bytes:
    return b"<table:table-cell%s/>" % b"".join(re.findall(rb' table:number-columns-repeated="\d+"', cell[1]))


def _cells(book: CalamineWorkbook, name: str, mended: _MendedSheet) -> SheetCells:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.start is None:
        return SheetCells(lambda: iter(()), ())

    def rows() -> Iterator[tuple[int, list[Any]]]:
        values: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        for row, cells in zip(mended.rows, values, strict=False):
            if CellError in map(type, cells):
                cells = [cell.value if isinstance(cell, CellError) else cell for cell in cells]
            yield row, cells

    columns = mended.columns[sheet.start[1] : sheet.start[1] + sheet.width]
    down = [(top, bottom, left) for (top, left), (bottom, right) in merges if left == right]
    return SheetCells(rows, columns, down, mended.uncalculated)


def _part_of(archive: ZipFile, name: str) -> str | None:
    """The sheet's file within the archive. None if that is not an .xlsx."""
    if _BOOK not in archive.namelist():
        return None
    sheets = ElementTree.fromstring(archive.read(_BOOK)).iterfind("{*}sheets/{*}sheet")
    ids = [value for s in sheets if s.get("name") == name for key, value in s.items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = [
        link.get("Target", "").lstrip("/").removeprefix("xl/") for link in links if link.get("Id") in ids
    ]
    wanted = [f"xl/{target}".lower() for target in targets]
    return next((part for part in archive.namelist() if part.replace("\\", "/").lower() in wanted), None)


def _with_part(archive: ZipFile, part: str, xml: bytes) -> CalamineWorkbook:
    copy = io.BytesIO()
    with ZipFile(copy, "w") as changed:
        for name in archive.namelist():
            is_needed = not name.startswith(("xl/worksheets/", "xl/media/"))
            changed.writestr(name, xml if name == part else archive.read(name) if is_needed else b"")
    copy.seek(0)
    return CalamineWorkbook.from_filelike(copy)


def _mended(xml: bytes, awaits_calculation: bool) -> _MendedSheet | None:
    uncalculated: dict[int, list[int]] = {}
    # XlsxWriter saves 0 as the result of every formula, and asks Excel to calculate on opening.
    results = {result for _, result in _FORMULA.findall(xml)} if b"f>" in xml else set()
    unknown = {b"", b"0"} if awaits_calculation and results <= {b"", b"0"} else {b""}
    last_row = _last_row(xml)

    def with_stand_in(cell: re.Match[bytes]) -> bytes:
        prefix, attributes, body = cell.groups(b"")
        formula, place = _FORMULA.search(body), _REFERENCE.search(attributes)
        if not formula or (formula[2] or b"") not in unknown:
            return cell[0]
        # The result of =IF(A2>0, A2, "") may be empty text.
        if not place or (b't="str"' in attributes and not formula[2] and not awaits_calculation):
            return cell[0]
        summary = _SUMMARY.fullmatch(formula[1] or b"")
        if summary and summary[1].upper() == place[1] and last_row - 5 <= int(summary[2]) < int(place[2]):
            return b""  # A total under its column is no datum.
        uncalculated.setdefault(_column_number(place[1]), []).append(int(place[2]) - 1)
        return b"<%sc%s><%sv>0</%sv></%sc>" % (prefix, place[0], prefix, prefix, prefix)

    changed = _CELL.sub(with_stand_in, xml) if results & unknown else xml
    widest = max(map(_column_number, set(re.findall(rb' r="([A-Z]{2,3})\d', xml))), default=0) + 1
    if widest * last_row > 4 * xml.count(b"c>") + _SPARE_CELLS and (
        closed := _closed_up(changed, uncalculated)
    ):
        return closed
    return _MendedSheet(changed, uncalculated=uncalculated) if changed != xml else None


def _last_row(xml: bytes) -> int:
    last = re.match(rb' r="[A-Z]*(\d+)"', xml[(start := xml.rfind(b' r="')) : start + 20])
    return int(last[1]) if last else 0


def _closed_up(xml: bytes, uncalculated: Mapping[int, Sequence[int]]) -> _MendedSheet | None:
    """With the wide gaps between filled rows, and between filled columns, made narrow.

    A cell below everything else, alone in both its row and its column, belongs to no table and is left out.
    """
    found = [_REFERENCE.search(cell[2]) for cell in _CELL.finditer(xml) if cell[3]]
    if not found or not all(found):
        return None  # Cells that give no address follow one another.
    places = [(int(place[2]) - 1, _column_number(place[1])) for place in found if place]
    in_row, in_column = (Counter(numbers) for numbers in zip(*places, strict=True))
    bottom = max((row for row, column in places if in_row[row] > 1 or in_column[column] > 1), default=2**20)
    rows = _with_narrow_gaps(row for row in in_row if row <= bottom)
    columns = _with_narrow_gaps({column for row, column in places if row <= bottom})
    new_row = {old: new for new, old in enumerate(rows)}
    new_column = {old: column_letters(new).encode() for new, old in enumerate(columns)}
    remaining = iter(places)

    def moved(cell: re.Match[bytes]) -> bytes:
        if not cell[3] or (place := next(remaining))[0] > bottom:
            return b""
        return _REFERENCE.sub(b' r="%s%d"' % (new_column[place[1]], new_row[place[0]] + 1), cell[0], count=1)

    closed = re.sub(rb"<(?:\w+:)?dimension [^>]*/>", b"", _CELL.sub(moved, xml), count=1)
    return _MendedSheet(closed, rows, columns, uncalculated)


def _with_narrow_gaps(filled: Iterable[int]) -> list[int]:
    return sorted({near for number in filled for near in range(max(number - _GAP, 0), number + 1)})


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1

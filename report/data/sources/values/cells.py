"""Cells of text, which is what every untyped source is reduced to before it is given types."""

import datetime
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache
from itertools import islice, zip_longest
from types import NoneType
from typing import Any

import polars as pl

from report.data.date_layouts import layouts_of
from report.data.sources.values.numerals import SCALES, Decimal, is_infinite, is_missing_mark, numeral
from report.data.sources.values.pages import Page
from report.errors import Location, ReportError
from report.text.phrases import Text

#: A batch has a column of text for each position, "0", "1" and so on, and these three: the row's line,
#: how many cells it was written with, and whatever stood beyond the table's last column.
LINE, COUNT, EXTRA = "line", "count", "extra"
#: Missing among numbers; among text it may be Namibia.
NA = "NA"
HEAD_ROWS = 300
BATCH_CELLS = 1_000_000
_PADDING = " \t\r\n\0\x1a\xa0\u2009\u202f\u3000\u200b\ufeff"
#: A further zero keeps 1.234 from reading as thousands beside cells with decimal commas.
_FLOAT_TEXT = (
    pl.col(pl.Float64).cast(pl.String).str.strip_suffix(".0").str.replace(r"^-?[1-9]\d{0,2}\.\d{3}$", "${0}0")
)


class CellKind(Enum):
    EMPTY = "empty"
    MISSING = "missing"
    NUMBER = "number"
    DATE = "date"
    WORD = "word"


@dataclass(frozen=True)
class TextRow:
    line: int
    cells: Sequence[str]

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass
class PlainColumns:
    """The positions of columns whose text is no longer needed wherever a cell is a plain number.

    Whoever types the batches sets them. Whoever splits the next one may then give such a column as
    Float64, if each of its cells is empty or a number as it stands, which saves a third of the work.
    """

    positions: frozenset[int] = frozenset()


@dataclass(frozen=True)
class TextGrid:
    """A file or a sheet, titles and all. `batches` takes the table's width and its first line.

    `separator` is empty for a sheet, where no row can be too short or too long.
    """

    name: str
    head: Sequence[TextRow]
    batches: Callable[[int, int], Iterator[pl.DataFrame]]
    separator: str = ""
    notes: tuple[Text, ...] = ()
    missing: tuple[str, ...] = ()
    plain: PlainColumns = field(default_factory=PlainColumns)


@dataclass(frozen=True)
class TextBatch:
    """Rows of data alone. `by_line` is false where `LINE` counts records."""

    file: str
    cells: pl.DataFrame
    by_line: bool = True
    page: Page | None = None

    def error(self, cause: str, remedy: str, line: int) -> ReportError:
        if self.by_line:
            return ReportError(cause, remedy, Location(self.file, line))
        return ReportError(f"in row {line}, {cause}", remedy, Location(self.file))


@dataclass(frozen=True)
class TextTable:
    """Named columns of text. `batches` starts afresh at each call, and adds its notes to the list given."""

    names: Sequence[str]
    batches: Callable[[list[Text]], Iterator[TextBatch]]
    separator: str = ""
    header: Location | None = None
    notes: Sequence[Text] = ()
    decimal: Decimal | None = None
    missing: tuple[str, ...] = ()
    plain: PlainColumns = field(default_factory=PlainColumns)


@lru_cache(maxsize=8192)
def kind(cell: str) -> CellKind:
    """What a cell looks like, taken alone."""
    if not cell:
        return CellKind.EMPTY
    number = numeral(cell)
    if is_infinite(cell) or (number and (not number.unit or number.unit in SCALES or number.punctuation)):
        return CellKind.NUMBER
    if is_missing_mark(cell):
        return CellKind.MISSING
    return CellKind.DATE if layouts_of(cell) else CellKind.WORD


def is_value(cell: str) -> bool:
    return kind(cell) in (CellKind.NUMBER, CellKind.DATE)


def clean_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.strip(_PADDING).split()))


def trimmed_row(line: int, cells: Iterable[str]) -> TextRow:
    return TextRow(line, [cell.strip(_PADDING) for cell in cells])


def shorten(text: str, length: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def as_text(values: Sequence[Any]) -> pl.Series:
    """Typed values as text that reads back as the same values. polars writes the floats, for speed."""
    types = set(map(type, values)) - {NoneType}
    if types <= {str}:
        return pl.Series(values=values, dtype=pl.String)
    if types == {int}:
        with suppress(OverflowError, TypeError):
            return pl.Series(values=values, dtype=pl.Int64).cast(pl.String)
    if types == {float}:
        return floats_as_text(pl.Series(values=values, dtype=pl.Float64).to_frame()).to_series()
    others = pl.Series(values=list(map(_word, values)), dtype=pl.String)
    if float not in types:
        return others
    return others.fill_null(as_text([value if type(value) is float else None for value in values]))


def floats_as_text(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.with_columns(_FLOAT_TEXT) if pl.Float64 in cells.dtypes else cells


def _word(value: object) -> str | None:
    if value is None or type(value) is float:
        return None
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def trim(cells: pl.DataFrame) -> pl.DataFrame:
    """Without padding, and null where nothing is left."""
    stripped = cells.with_columns(pl.col(pl.String).str.strip_chars(_PADDING))
    return stripped.with_columns(pl.col(pl.String).replace("", None))


def text_frame(columns: Iterable[Sequence[Any]]) -> pl.DataFrame:
    return pl.DataFrame([as_text(column).alias(str(position)) for position, column in enumerate(columns)])


def frames_of(rows: Iterable[tuple[int, Sequence[Any]]], width: int) -> Iterator[pl.DataFrame]:
    """Batches from rows and their lines. Cells beyond `width` must be text already."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, max(BATCH_CELLS // width, 100))):
        lines, cells = zip(*chunk, strict=True)
        columns = list(islice(zip_longest(*cells), width))
        columns += [(None,) * len(chunk)] * (width - len(columns))
        yield trim(
            text_frame(columns).with_columns(
                pl.Series(EXTRA, [" ".join(row[width:]) for row in cells], pl.String),
                pl.Series(COUNT, list(map(len, cells)), pl.Int64),
                pl.Series(LINE, lines, pl.Int64),
            )
        )

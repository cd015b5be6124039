"""What a reader of workbooks gives, whatever their format."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class SheetCells:
    """Rows and columns are the sheet's own, counted from 0.

    `rows` gives each row's number and its cells, and `columns` the column of each cell in turn.
    `merges` are (top, bottom, column). `uncalculated` has the rows of each column's formulas with no result.
    """

    rows: Callable[[], Iterator[tuple[int, list[Any]]]]
    columns: Sequence[int]
    merges: Sequence[tuple[int, int, int]] = ()
    uncalculated: Mapping[int, Sequence[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class SheetReader:
    names: Sequence[str]
    visible: Sequence[str]
    cells: Callable[[str], SheetCells]


class UnreadableWorkbook(Exception):
    """The library's own account of what is wrong."""


class LockedWorkbook(Exception):
    """It has a password."""


def column_letters(number: int) -> str:
    return (column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)

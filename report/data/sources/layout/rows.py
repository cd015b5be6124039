"""Tells a table's rows apart: data, remarks, units."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high

from report.data.sources.values.cells import CellKind, TextRow, kind, shorten

_REMARK = re.compile(
    r"# |#$|```|©|sep=|\*+ ?\w+ "
    r"|(?:data )?(?:sources?|(?:foot)?notes?|last updated?(?: date)?|exported|copyright|quelle|stand"
    r"|[备備附]?[注註]释?|[说說]明|(?:数据|资料|資料)?[来來]源)\s*(?:[:：]|$)",
    re.IGNORECASE,
)
#: Labels that Wind, CSMAR, the ONS, Eurostat and the Federal Reserve give to rows under the names.
_ABOUT_COLUMNS = re.compile(
    r"units?|unit of measure|frequency|[单單]位|[没沒]有[单單]位|[频頻]率|指[标標]id|cdid|preunit"
    r"|source dataset id|(?:next )?release(?: date)?|important notes|series id|multiplier|currency"
    r"|.*\((?:labels|codes)\)|[-=_]{2,}|.*[:：]",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[（].*[)\]）]|.*(?:[%$€£¥‰°]|= ?100).*|.{0,4}[元人吨噸个個户戶米里件次岁歲]|[-=_]{2,}"
    r"|(?:in )?(?:units?|usd|eur|gbp|cny|rmb|kg|km|[cm]?m|bn|mn|pct|per ?cent|index|number|persons?"
    r"|years?|tonn?e?s|dollars|euros?|thousands?|[mb]illions?)\b.*",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\S+ \S+ \S+|[\u4e00-\u9fff]{5}")
_CELLS_JUDGED = 4000
_VALUES = (CellKind.NUMBER, CellKind.DATE)


@dataclass(frozen=True)
class RowProfile:
    """What the rows of data are like: the first column in use, and the columns of numbers or dates."""

    first: int
    width: int
    kinds: Mapping[int, CellKind]
    usual_filled: int

    @property
    def measures(self) -> list[int]:
        return [position for position in self.kinds if position != self.first]

    def holds_data(self, row: TextRow) -> bool:
        found = [(kind(row.cell(position)), wanted) for position, wanted in self.kinds.items()]
        fitting = sum(actual is wanted for actual, wanted in found)
        clashing = sum(actual not in (wanted, CellKind.EMPTY, CellKind.MISSING) for actual, wanted in found)
        return fitting >= max(clashing, 1)

    def coverage(self, cells: Sequence[str]) -> int:
        """How many columns of values these cells would tell apart as names."""
        return len({cells[position] for position in self.kinds if position < len(cells)} - {""})


def is_remark(row: TextRow) -> bool:
    return bool(row.filled) and _REMARK.match(row.filled[0]) is not None


def is_misprint(cell: str) -> bool:
    """Whether a word, such as `85o.5`, was more likely meant for a number than for a note or a unit."""
    return re.fullmatch(r"[-+<>$]?\d[!-<>-~]*", cell) is not None


def annotates_columns(row: TextRow, profile: RowProfile) -> bool:
    """Whether a row has only remarks where the numbers belong, as notes typed under their columns do."""
    cells = [row.cell(position) for position in profile.measures if row.cell(position)]
    if not cells or any(kind(cell) is not CellKind.WORD or is_misprint(cell) for cell in cells):
        return False
    label = row.cell(profile.first)
    if not label and len(row.filled) == len(cells):
        return True
    return kind(label) not in _VALUES and all(map(_SENTENCE.search, cells))


def profile_of(rows: Sequence[TextRow]) -> RowProfile:
    rows = [row for row in rows if row.filled]
    several = [row for row in rows if len(row.filled) > 1 and not is_remark(row) and row.filled[0][-1] != ":"]
    if not (rows := several if len(several) > 1 else rows):
        return RowProfile(0, 0, {}, 0)
    width = median_high(len(row.cells) for row in rows)
    rows = rows[:: max(1, min(len(rows) // 20, len(rows) * width // _CELLS_JUDGED))]
    kinds, used = {}, []
    for position in range(width):
        counts = Counter(kind(row.cell(position)) for row in rows)
        commonest = max(_VALUES, key=counts.__getitem__)
        if counts[commonest] and 2 * counts[CellKind.WORD] <= len(rows) - counts[CellKind.EMPTY]:
            kinds[position] = commonest
        if counts[CellKind.EMPTY] < len(rows):
            used.append(position)
    return RowProfile(min(used, default=0), width, kinds, median_high(len(row.filled) for row in rows))


def quoted(row: TextRow) -> str:
    return shorten(", ".join(row.filled))


def numbers_columns(row: TextRow) -> bool:
    """(1), (2), (3) under a yearbook's names are not negative numbers."""
    numbered = [cell.strip("()（）") for cell in row.filled if cell[0] in "(（"]
    return len(numbered) > 1 and numbered == [str(number + 1) for number in range(len(numbered))]


def is_units(row: TextRow, profile: RowProfile) -> bool:
    cells = [row.cell(position) for position in profile.measures if row.cell(position)]
    return bool(cells) and all(_UNIT.fullmatch(cell) and not is_misprint(cell) for cell in cells)


def describes_columns(label: str) -> bool:
    return _ABOUT_COLUMNS.fullmatch(label) is not None

"""Finds a table's column names among the titles, group names and units above its data."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from report.data.sources.cells import Grid, Kind, Row, clean_name, is_value, kind, shorten
from report.errors import Location, ReportError
from report.phrases import Phrase, Text

_REMARK = re.compile(
    r"# |#$|```|©|sep=|\*+ ?\w+ |(?:data )?(?:sources?|(?:foot)?notes?|last updated?(?: date)?|exported|copyright"
    r"|quelle|stand|[备備附]?[注註]释?|[说說]明|(?:数据|资料|資料)?[来來]源)\s*(?:[:：]|$)",
    re.IGNORECASE,
)
_ABOUT_COLUMNS = re.compile(
    r"units?|unit of measure|frequency|[单單]位|[没沒]有[单單]位|[频頻]率|指[标標]id|cdid|preunit|source dataset id"
    r"|(?:next )?release(?: date)?|important notes|series id|multiplier|currency|[-=_]{2,}|.*[:：]",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[（].*[)\]）]|.*(?:[%$€£¥‰°]|= ?100).*|.{0,4}[元人吨噸个個户戶米里件次岁歲]|[-=_]{2,}|(?:in )?(?:units?|usd"
    r"|eur|gbp|cny|rmb|kg|km|[cm]?m|bn|mn|pct|per ?cent|index|number|persons?|years?|tonn?e?s|dollars|euros?"
    r"|thousands?|[mb]illions?)\b.*",
    re.IGNORECASE,
)
_VALUES = (Kind.NUMBER, Kind.DATE)


@dataclass(frozen=True)
class Profile:
    """What the rows of data are like: the first column in use, and the columns of numbers or dates."""

    first: int
    kinds: Mapping[int, Kind]
    usual_filled: int

    @property
    def measures(self) -> list[int]:
        return [position for position in self.kinds if position != self.first]

    def holds_data(self, row: Row) -> bool:
        found = [(kind(row.cell(position)), wanted) for position, wanted in self.kinds.items()]
        fitting = sum(actual is wanted for actual, wanted in found)
        clashing = sum(actual not in (wanted, Kind.EMPTY, Kind.MISSING) for actual, wanted in found)
        return fitting >= max(clashing, 1)

    def coverage(self, cells: Sequence[str]) -> int:
        """How many columns of values these cells would tell apart as names."""
        return len({cells[position] for position in self.kinds if position < len(cells)} - {""})


@dataclass(frozen=True)
class Header:
    """`line` is 0 for a table with no names. The data start at `first_line`."""

    names: Sequence[str]
    line: int
    first_line: int
    profile: Profile
    notes: tuple[Text, ...] = ()


def is_remark(row: Row) -> bool:
    return bool(row.filled) and _REMARK.match(row.filled[0]) is not None


def profile_of(rows: Sequence[Row]) -> Profile:
    rows = [row for row in rows if row.filled]
    several = [row for row in rows if len(row.filled) > 1 and not is_remark(row)]
    rows = several if len(several) > 1 else rows
    # Enough cells to judge by, however wide the table. The last rows are the furthest from any titles.
    rows = (
        rows[-max(20, 4000 // max((len(row.cells) for row in rows), default=1)) :]
        if len(rows) > 100
        else rows
    )
    kinds, used = {}, []
    for position in range(max((len(row.cells) for row in rows), default=0)):
        counts = Counter(kind(row.cell(position)) for row in rows)
        commonest = max(_VALUES, key=counts.__getitem__)
        if (
            counts[commonest]
            and counts[Kind.NUMBER] + counts[Kind.DATE] + counts[Kind.MISSING] >= counts[Kind.WORD]
        ):
            kinds[position] = commonest
        if counts[Kind.EMPTY] < len(rows):
            used.append(position)
    filled = sorted(len(row.filled) for row in rows)
    return Profile(min(used, default=0), kinds, filled[len(filled) // 2] if filled else 0)


def find_header(grid: Grid, header_row: int | None) -> Header:
    rows = [row for row in grid.head if row.filled]
    if not rows:
        raise ReportError("the file is empty", "Save or download it again.", Location(grid.name))
    profile = profile_of([row for row in rows if row.line > (header_row or 0)])
    if header_row == 0:
        first = next((row for row in rows if profile.holds_data(row)), rows[0])
        return Header([""] * len(first.cells), 0, first.line, profile)
    named = _given_row(grid, header_row) if header_row else _best_row(grid, rows, profile)
    above = [row for row in rows if row.line < named.line]
    below = [row for row in rows if row.line > named.line]
    between = _subheadings(grid, named, below, profile, is_given=header_row is not None)
    names = _names(named, above, between, profile)
    data = below[len(between) :]
    first_line = data[0].line if data else grid.head[-1].line + 1
    notes: list[Text] = []
    if above:
        notes.append(Phrase("sources.header", line=named.line, count=len(above), text=quoted(above[0])))
    notes += [Phrase("sources.subheading", line=row.line, text=quoted(row)) for row in between]
    return Header(_fitted(names, data, grid), named.line, first_line, profile, tuple(notes))


def quoted(row: Row) -> str:
    return shorten(", ".join(row.filled))


def _given_row(grid: Grid, line: int) -> Row:
    for row in grid.head:
        if row.line == line and row.filled:
            return row
    raise ReportError(
        f"`header_row: {line}` names a line that is empty, or is not among the first {len(grid.head)} rows",
        "Give the line that holds the column names, counting from 1.",
        Location(grid.name),
    )


def _best_row(grid: Grid, rows: Sequence[Row], profile: Profile) -> Row:
    if not profile.kinds:
        full = (row for row in rows if len(row.filled) >= profile.usual_filled - (not row.cells[0]))
        return next((row for row in full if not is_remark(row) or len(row.filled) > 1), rows[0])
    start = _first_data(rows, profile)
    candidates = [row for row in rows[:start] if not profile.holds_data(row)]
    best = max((profile.coverage(row.cells) for row in candidates), default=0)
    if start < len(rows) and best < len(profile.kinds) and _names_periods(rows[start:], profile):
        return rows[start]
    if start < len(rows) and not any(
        len(row.filled) >= min(2, profile.usual_filled - 1, 2) and profile.coverage(row.cells)
        for row in candidates
    ):
        raise ReportError(
            "this line holds data, and no line above it names the columns",
            f"Under `dataset`, add `header_row: {rows[start].line}` if these are the names, "
            "or `header_row: 0` if there are none, to call the columns V1, V2 and so on.",
            Location(grid.name, rows[start].line, quoted(rows[start])),
        )
    width = max(len(row.cells) for row in rows[start:] or rows)
    blank_lines = [row.line for row in grid.head if not row.filled and row.line < rows[start - 1].line]

    def merit(row: Row) -> tuple[int, ...]:
        return (
            len(row.filled) > 1 or profile.usual_filled == 1 or not row.cell(profile.first),
            not _is_units(row, profile) or row is candidates[0],
            profile.coverage(row.cells),
            not any(row.cells[width:]),
            not is_remark(row) and not _ABOUT_COLUMNS.fullmatch(row.filled[0]),
            sum(line < row.line for line in blank_lines),
            len(row.filled),
        )

    return max(candidates or rows[:1], key=merit)


def _first_data(rows: Sequence[Row], profile: Profile) -> int:
    """A short line such as `Year, 2020` among the titles is not yet data."""
    named = False
    for index, row in enumerate(rows):
        if not profile.holds_data(row) or _numbers_columns(row):
            named = named or (len(row.filled) > 1 and 2 * profile.coverage(row.cells) > len(profile.kinds))
        elif not is_remark(row) and not _ABOUT_COLUMNS.fullmatch(row.filled[0]):
            if named or 2 * len(row.filled) > profile.usual_filled + 1 or profile.usual_filled <= 2:
                return index
    return next((index for index, row in enumerate(rows) if profile.holds_data(row)), len(rows))


def _names_periods(rows: Sequence[Row], profile: Profile) -> bool:
    """Whether the first of these rows counts off years, or 0, 1, 2, where the next rows do not."""

    def counts_off(row: Row) -> bool:
        cells = [row.cell(position) for position in profile.kinds if is_value(row.cell(position))]
        if not cells or not all(
            re.match(r"\d{4}(?![.,]?\d)|\d{1,3}$|\d{4}(?:0\d|1[012])$", cell) for cell in cells
        ):
            return False
        numbers = [int(re.split(r"\D", cell)[0]) for cell in cells]
        if all(1700 <= number <= 2200 or 170_000 < number < 220_000 for number in numbers):
            return True
        return len(numbers) > 2 and {after - before for before, after in pairwise(numbers)} == {1}

    following = [row for row in rows[1:6] if profile.holds_data(row)]
    in_first_column_alone = not any(is_value(rows[0].cell(position)) for position in profile.measures)
    return (
        counts_off(rows[0])
        and not in_first_column_alone
        and not (following and all(map(counts_off, following)))
    )


def _numbers_columns(row: Row) -> bool:
    """(1), (2), (3) under a yearbook's names are not negative numbers."""
    numbered = [cell.strip("()（）") for cell in row.filled if cell[0] in "(（"]
    return len(numbered) > 1 and numbered == [str(number + 1) for number in range(len(numbered))]


def _is_units(row: Row, profile: Profile) -> bool:
    cells = [row.cell(position) for position in profile.measures if row.cell(position)]
    return bool(cells) and all(_UNIT.fullmatch(cell) for cell in cells)


def _subheadings(
    grid: Grid, named: Row, below: Sequence[Row], profile: Profile, *, is_given: bool
) -> list[Row]:
    """The rows under the names that cannot be data: units, translations, the lower half of the names."""
    for index, row in enumerate(below):
        label = row.cell(profile.first)
        describes = _ABOUT_COLUMNS.fullmatch(label) and not (is_value(label) or profile.holds_data(row))
        if describes or _numbers_columns(row):
            continue
        words = [p for p in profile.kinds if kind(row.cell(p)) not in (Kind.EMPTY, Kind.MISSING)]
        if profile.holds_data(row) or not words or any(kind(row.cell(p)) is Kind.NUMBER for p in words):
            return list(below[:index])
        if is_given or not label or _is_units(row, profile) or (profile.first in words and profile.measures):
            continue
        if len(words) < max(len(profile.kinds), 2):
            return list(below[:index])
        raise ReportError(
            f"lines {named.line} and {row.line} could both hold the column names",
            f"Add `header_row: {named.line}` or `header_row: {row.line}` under `dataset`; the other line is "
            "then skipped. If this line is data, list its words under `missing`.",
            Location(grid.name, row.line, quoted(row)),
        )
    return []


def _names(named: Row, above: Sequence[Row], between: Sequence[Row], profile: Profile) -> list[str]:
    """The row's own names, or two rows' joined where cells merged across columns leave them unclear."""
    names = list(named.cells)
    upper = above[-1] if above and above[-1].line == named.line - 1 and len(above[-1].filled) > 1 else None
    pairs = [(upper, named)] if upper else []
    for pair in pairs + [(named, row) for row in between[:1]]:
        joined = _joined(*pair)
        if profile.coverage(joined[1:] and ["", *joined[1:]]) > profile.coverage(["", *names[1:]]):
            names = joined
    # A name merged down two rows stands in the upper one.
    for other in (upper, *between[:1]):
        if other and not is_remark(other) and not _is_units(other, profile):
            names = [name or other.cell(position) for position, name in enumerate(names)]
    return [clean_name(name) for name in names]


def _joined(upper: Row, lower: Row) -> list[str]:
    names, group = [], ""
    for position in range(max(len(upper.cells), len(lower.cells))):
        own, part = upper.cell(position), lower.cell(position)
        group = own or group
        names.append(f"{group} {part}".strip() if part and part != own else own)
    return names


def _fitted(names: list[str], data: Sequence[Row], grid: Grid) -> list[str]:
    """Without the blanks of trailing separators, and with a blank for the row names that R leaves unnamed."""
    if not grid.separator:
        return names
    labels = [row.cells[0] for row in data]
    is_numbered = labels == [str(number + 1) for number in range(len(labels))]
    if data and all(len(row.cells) == len(names) + 1 for row in data) and any(row.cells[-1] for row in data):
        if (
            grid.separator.isspace()
            and len(set(labels)) == len(labels)
            and not any(map(is_value, labels))
            or is_numbered
        ):
            return ["", *names]
    even = [row for row in data if len(row.cells) <= len(names)]
    while len(names) > 1 and not names[-1] and not any(row.cell(len(names) - 1) for row in even):
        names = names[:-1]
    return names

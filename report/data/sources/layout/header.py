"""Finds a table's column names among the titles, group names and units above its data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from report.data.date_layouts import looks_like_period
from report.data.sources.layout.rows import (
    RowProfile,
    describes_columns,
    is_remark,
    is_units,
    numbers_columns,
    profile_of,
    quoted,
)
from report.data.sources.values.cells import CellKind, TextGrid, TextRow, clean_name, is_value, kind
from report.errors import Location, ReportError
from report.text.phrases import Phrase, Text

#: As in Kenneth French's files: "Missing data are indicated by -99.99 or -999."
_DECLARED_MISSING = re.compile(
    r"missing (?:data|values?) (?:are|is) \w+ (?:by|as)(?: (?:or|and|-[\d.,]+))+", re.I
)
#: pandas writes the name of its index alone on a row, under names that take several rows.
_INDEX_NAME = re.compile(r"date|datetime|time(?:stamp)?|year|period|日期|时间|時間|年份", re.I)
_MOST_HEADINGS = 4


@dataclass(frozen=True)
class Header:
    """`line` is 0 for a table with no names. The data start at `first_line`."""

    names: Sequence[str]
    line: int
    first_line: int
    profile: RowProfile
    notes: tuple[Text, ...] = ()
    missing: tuple[str, ...] = ()


def find_header(grid: TextGrid, header_row: int | None) -> Header:
    rows = [row for row in grid.head if row.filled]
    if not rows:
        raise ReportError("the file is empty", "Save or download it again.", Location(grid.name))
    if header_row != 0 and (header := _survey_header(rows, header_row)):
        return header
    profile = _profile([row for row in rows if row.line > (header_row or 0)])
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
    declared = _DECLARED_MISSING.search(" ".join(cell for row in above for cell in row.filled))
    missing = re.findall(r"-[\d.]*\d", declared[0]) if declared else ()
    return Header(_fitted(names, data, grid), named.line, first_line, profile, tuple(notes), tuple(missing))


def _survey_header(rows: Sequence[TextRow], header_row: int | None) -> Header | None:
    """Qualtrics writes names, questions and then import codes, which show where the answers start."""
    if len(rows) < 3 or not all(cell.startswith('{"ImportId"') for cell in rows[2].filled):
        return None
    if (named := next((row for row in rows[:3] if row.line == (header_row or row.line)), None)) is None:
        return None
    notes = [
        Phrase("sources.subheading", line=row.line, text=quoted(row)) for row in rows[:3] if row is not named
    ]
    first_line = rows[3].line if rows[3:] else rows[2].line + 1
    return Header(
        list(map(clean_name, named.cells)), named.line, first_line, profile_of(rows[3:]), tuple(notes)
    )


def _profile(rows: Sequence[TextRow]) -> RowProfile:
    """Of the rows below the headings alone, where the data are so few that the headings outnumber them."""
    profile = profile_of(rows)
    start = next(
        (index for index, row in enumerate(rows[: _MOST_HEADINGS + 1]) if any(map(is_value, row.cells))), 0
    )
    if profile.kinds or len(rows) >= 2 * start:
        return profile
    below = profile_of(rows[start:])
    return below if len(below.kinds) > 1 else profile


def _given_row(grid: TextGrid, line: int) -> TextRow:
    for row in grid.head:
        if row.line == line and row.filled:
            return row
    raise ReportError(
        f"`header_row: {line}` names a line that is empty, or is not among the first {len(grid.head)} rows",
        "Give the line that holds the column names, counting from 1.",
        Location(grid.name),
    )


def _best_row(grid: TextGrid, rows: Sequence[TextRow], profile: RowProfile) -> TextRow:
    if not profile.kinds:
        full = (row for row in rows if len(row.filled) >= profile.usual_filled - (not row.cells[0]))
        return next((row for row in full if not is_remark(row) or len(row.filled) > 1), rows[0])
    start = _first_data(rows, profile)
    candidates = [row for row in rows[:start] if not profile.holds_data(row) and _could_name(row, profile)]
    best = max((profile.coverage(row.cells) for row in candidates), default=0)
    for index, row in enumerate(rows[: start + 1]):
        filled = sum(bool(row.cell(position)) for position in profile.kinds)
        if filled > best and _is_numeric_header(
            row, rows[index + 1 : index + 6], profile, is_only_choice=not best
        ):
            return row
    if not best:
        first = next((row for row in rows if profile.holds_data(row)), rows[0])
        raise ReportError(
            "this line holds data, and no line above it names the columns",
            f"Under `dataset`, add `header_row: {first.line}` if these are the names, "
            "or `header_row: 0` if there are none, to call the columns V1, V2 and so on.",
            Location(grid.name, first.line, quoted(first)),
        )
    blank_lines = [row.line for row in grid.head if not row.filled]

    def rank(row: TextRow) -> tuple[int, ...]:
        return (
            not is_units(row, profile) or row is candidates[0],
            profile.coverage(row.cells),
            not any(row.cells[profile.width :]),
            not is_remark(row) and not describes_columns(row.filled[0]),
            sum(line < row.line for line in blank_lines),
            len(row.filled),
        )

    return max(candidates, key=rank)


def _could_name(row: TextRow, profile: RowProfile) -> bool:
    """Unlike a title, which stands alone in the first column."""
    return len(row.filled) > 1 or profile.usual_filled == 1 or not row.cell(profile.first)


def _first_data(rows: Sequence[TextRow], profile: RowProfile) -> int:
    """The first row that is surely data, which a line such as `Base year, 1972` among the titles is not."""
    for index, row in enumerate(rows):
        if not profile.holds_data(row) or numbers_columns(row) or is_remark(row):
            continue
        label = row.cell(profile.first)
        is_full = len(row.filled) >= profile.usual_filled or all(map(row.cell, profile.kinds))
        is_mislabelled = kind(label) is CellKind.WORD and profile.first in profile.kinds
        if is_full and not is_mislabelled and not describes_columns(label):
            return index
    return next((index for index, row in enumerate(rows) if profile.holds_data(row)), len(rows))


def _is_numeric_header(
    row: TextRow, following: Sequence[TextRow], profile: RowProfile, *, is_only_choice: bool
) -> bool:
    """Whether this row of numbers is a header: a run of years, or 0, 1, 2 for want of other names."""
    cells = [row.cell(position) for position in profile.kinds if is_value(row.cell(position))]
    if is_only_choice and len(cells) > 2 and cells == [str(number) for number in range(len(cells))]:
        return True
    if not any(is_value(row.cell(position)) for position in profile.measures) or not all(
        map(looks_like_period, cells)
    ):
        return False
    starts = [int(cell[:4]) for cell in cells if cell[:4].isdecimal()]
    if len(starts) > 1 and median_low(abs(after - before) for before, after in pairwise(starts)) > 10:
        return False
    first = next(position for position in profile.kinds if is_value(row.cell(position)))
    if len(cells) > 2 and first != profile.first:
        return True
    return not all(looks_like_period(other.cell(first)) for other in following if is_value(other.cell(first)))


def _subheadings(
    grid: TextGrid, named: TextRow, below: Sequence[TextRow], profile: RowProfile, *, is_given: bool
) -> list[TextRow]:
    """The rows under the names that cannot be data: units, translations, the lower half of the names."""
    for index, row in enumerate(below):
        label = row.cell(profile.first)
        describes = describes_columns(label) and (
            profile.first in profile.kinds or not profile.holds_data(row)
        )
        if describes or numbers_columns(row) or not "".join(row.cells).strip("-"):
            continue
        words = [p for p in profile.kinds if kind(row.cell(p)) not in (CellKind.EMPTY, CellKind.MISSING)]
        if profile.holds_data(row) or not words or any(kind(row.cell(p)) is CellKind.NUMBER for p in words):
            return list(below[:index])
        if (
            is_given
            or label in ("", named.cell(profile.first))
            or is_units(row, profile)
            or (profile.first in words and profile.measures)
        ):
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


def _names(
    named: TextRow, above: Sequence[TextRow], between: Sequence[TextRow], profile: RowProfile
) -> list[str]:
    """The row's own names, or two rows' joined where cells merged across columns leave them unclear."""
    names = list(named.cells)
    upper = above[-1] if above and above[-1].line == named.line - 1 and len(above[-1].filled) > 1 else None
    pairs = [(upper, named)] if upper else []
    for pair in pairs + [(named, row) for row in between[:1]]:
        joined = _joined(*pair)
        if profile.coverage(["", *joined[1:]]) > profile.coverage(["", *names[1:]]):
            names = joined
    if between and between[-1].filled == [between[-1].cell(0)] and _INDEX_NAME.fullmatch(between[-1].cell(0)):
        names[0] = between[-1].cell(0)
    # A name merged down two rows stands in the upper one.
    for other in (upper, *between[:1]):
        if other and not is_remark(other) and not is_units(other, profile):
            names = [name or other.cell(position) for position, name in enumerate(names)]
    return [
        clean_name(name.removeprefix("# ") if not position else name) for position, name in enumerate(names)
    ]


def _joined(upper: TextRow, lower: TextRow) -> list[str]:
    names, group = [], ""
    for position in range(max(len(upper.cells), len(lower.cells))):
        own, part = upper.cell(position), lower.cell(position)
        group = own or group
        names.append(f"{group} {part}".strip() if part and part != own else own)
    return names


def _fitted(names: list[str], data: Sequence[TextRow], grid: TextGrid) -> list[str]:
    """Without the blanks of trailing separators, and with one for R's row names."""
    if not grid.separator:
        return names
    if _has_row_names(data, len(names), grid.separator):
        return ["", *names]
    even = [row for row in data if len(row.cells) <= len(names)]
    while len(names) > 1 and not names[-1] and not any(row.cell(len(names) - 1) for row in even):
        names = names[:-1]
    return names


def _has_row_names(data: Sequence[TextRow], names: int, separator: str) -> bool:
    """R's `write.table` starts each row, but not the header, with the row's number or its name."""
    if not all(len(row.cells) == names + 1 for row in data) or not any(row.cells[-1] for row in data):
        return False
    labels = [row.cells[0] for row in data]
    if labels == [str(number + 1) for number in range(len(labels))]:
        return True
    return separator.isspace() and len(set(labels)) == len(labels) and not any(map(is_value, labels))

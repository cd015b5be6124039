"""A table's geometry, for every format: aligned decimals, column widths, and fitting it to a page."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from report.errors import ReportError
from report.records.document import Cell, Interval, Number, Row, Table
from report.records.formatting import MISSING, format_cell
from report.render.outline import inline, plain
from report.text.markdown import CJK
from report.text.phrases import Markdown

FONT_POINTS = 9.5
GUTTER = 1.0  # Between columns. Widths are in ems.
LONGEST_WORD = 16.0
_SHORT_LINES = 32
_SMALLEST_SCALE = 0.8
_WRAPPED_TEXT = 11.0
_FACE_ALLOWANCE = 1.08  # The reader's face may be wider than the one reckoned with.
_WIDTHS = dict.fromkeys(" .,:;'|ijl", 0.27) | dict.fromkeys("()[]-ftrI", 0.36) | dict.fromkeys("mwMW%—", 0.9)
_WHOLE_PART = re.compile(r"\[[^ ]*|[(<− ]*[\d,]*")
_AS_ZERO = str.maketrans("123456789", "0" * 9)


@dataclass(frozen=True)
class CellText:
    """A cell's text. Numbers have invisible padding that makes all those of a column equally wide.

    `point` is the place in the text that is aligned.
    """

    text: str
    numeric: bool = False
    before: str = ""
    after: str = ""
    point: int | None = None


@dataclass(frozen=True)
class ColumnLayout:
    """`narrowest` is its width with text wrapped as far as still reads well, and `widest` unwrapped."""

    header: str
    spanner: tuple[int, str]
    entries: Sequence[CellText]
    numeric: bool
    narrowest: float
    widest: float


@dataclass(frozen=True)
class TableLayout:
    """A table, or one panel of a split table. `scale` multiplies its type size."""

    columns: Sequence[ColumnLayout]
    rows: Sequence[Row]
    stubs: int
    scale: float = 1.0

    @property
    def narrowest(self) -> float:
        return sum(column.narrowest for column in self.columns)

    @property
    def widest(self) -> float:
        return sum(column.widest for column in self.columns)

    @property
    def spanners(self) -> list[tuple[str, int]]:
        runs = [(text, len(list(run))) for (_, text), run in groupby(c.spanner for c in self.columns)]
        return runs if any(text for text, _ in runs) else []

    @property
    def has_header(self) -> bool:
        return any(column.header for column in self.columns)

    def title(self, row: int) -> str | None:
        """The text of a row that runs across the table. Its entries are empty."""
        return format_cell(self.rows[row].cells[0]) if self.rows[row].spans else None

    def entries(self, row: int) -> list[CellText]:
        return [column.entries[row] for column in self.columns]

    def widths(self, points: float) -> list[float]:
        """The columns' widths in points, which add up to `points`."""
        em = FONT_POINTS * self.scale
        spare = max(points / em - self.narrowest, 0)
        ems = [column.narrowest for column in self.columns]
        # Columns that need little to be unwrapped get it first.
        needs = sorted((column.widest - column.narrowest, index) for index, column in enumerate(self.columns))
        for served, (need, index) in enumerate(needs):
            given = min(need, spare / (len(needs) - served))
            ems[index] += given
            spare -= given
        return [(each + spare / len(ems)) * points / (sum(ems) + spare) for each in ems]

    def is_short(self, points: float, most_lines: int = _SHORT_LINES) -> bool:
        """Whether it surely fits one page at this width, and so is never broken across two."""
        if len(self.rows) > most_lines:
            return False
        ems = [each / (FONT_POINTS * self.scale) - GUTTER / 2 for each in self.widths(points)]
        lines = (
            max(
                1 + text_width(_shown(entry.text)) // em
                for entry, em in zip(self.entries(row), ems, strict=True)
            )
            for row in range(len(self.rows))
        )
        return sum(lines) <= most_lines


def lay_out_table(table: Table) -> TableLayout:
    rows = [row if isinstance(row, Row) else Row(row) for row in table.rows]
    count = len(table.header) or max((len(row.cells) for row in rows), default=1)
    spanners = [(index, text) for index, (text, span) in enumerate(table.spanners) for _ in range(span)]
    if max([len(spanners), *(len(row.cells) for row in rows)]) > count:
        raise ReportError(
            f"the table “{table.title}” has a row with more cells than the {count} of its header",
            "Give the header one entry for each column.",
        )
    columns = [
        _column(
            format_cell(table.header[index]) if table.header else "",
            spanners[index] if index < len(spanners) else (-1, ""),
            [row.cells[index] if index < len(row.cells) and not row.spans else None for row in rows],
            is_stub=index < table.stub_columns,
        )
        for index in range(count)
    ]
    return TableLayout(_under_spanners(columns), rows, min(table.stub_columns, count - 1))


def panels(table: Table, points: float) -> list[TableLayout]:
    """Fit the table to a width: in smaller type if that is enough, or else split, repeating the stubs."""
    whole = lay_out_table(table)
    stubs, rest = whole.columns[: whole.stubs], whole.columns[whole.stubs :]
    ems = points / FONT_POINTS
    for count in range(1, len(rest) + 1):
        size = -(-len(rest) // count)
        parts = [replace(whole, columns=[*stubs, *rest[i : i + size]]) for i in range(0, len(rest), size)]
        scale = min(1.0, ems / max(part.narrowest for part in parts))
        if scale >= _SMALLEST_SCALE:
            break
    return [
        _without_blank_rows(replace(part, scale=scale)) if len(parts) > 1 else replace(part, scale=scale)
        for part in parts
    ]


def text_width(text: str) -> float:
    """About how many ems the text takes in a book face."""
    return sum(
        _WIDTHS.get(c) or (1.0 if CJK.match(c) else 0.72 if c.isupper() or c in "−×<>=" else 0.52)
        for c in text
    )


def unwrapped_width(text: str) -> float:
    """The ems of a column that holds this text on one line."""
    return text_width(_shown(text)) + GUTTER


def longest_word(text: str) -> float:
    return max(map(text_width, CJK.sub(r" \g<0> ", text).split()), default=0)


def _without_blank_rows(part: TableLayout) -> TableLayout:
    """Leave out of a panel the rows that belong wholly to other panels, as a term in none of its models."""
    kept: list[int] = []
    for _, run in groupby(_groups(part.rows), key=lambda pair: pair[0]):
        indices = [index for _, index in run]
        here = any(entry.text for index in indices for entry in part.entries(index)[part.stubs :])
        elsewhere = any(cell not in (None, "") for i in indices for cell in part.rows[i].cells[part.stubs :])
        if here or not elsewhere or part.rows[indices[0]].rule_above:
            kept += indices
    columns = [replace(column, entries=[column.entries[i] for i in kept]) for column in part.columns]
    return replace(part, columns=columns, rows=[part.rows[index] for index in kept])


def _groups(rows: Sequence[Row]) -> list[tuple[int, int]]:
    """For each row, the index of the row that it is attached to, and its own."""
    pairs: list[tuple[int, int]] = []
    for index, row in enumerate(rows):
        pairs.append((pairs[-1][0] if row.attached and pairs else index, index))
    return pairs


def _column(header: str, spanner: tuple[int, str], cells: Sequence[Cell], *, is_stub: bool) -> ColumnLayout:
    numbers = [cell for cell in cells if cell is not None and not isinstance(cell, str | bool)]
    numeric = bool(numbers) and not is_stub
    entries = [
        CellText(format_cell(cell), cell is not None and not isinstance(cell, str | bool)) for cell in cells
    ]
    if numeric:
        # Among estimates, intervals and counts are centred. On their own they too are aligned.
        alone = all(map(_is_aside, numbers))
        entries = _aligned(entries, [alone or not _is_aside(cell) for cell in cells])
    fixed = max((text_width(e.before + e.text + e.after) for e in entries if e.numeric), default=0)
    texts = {_shown(entry.text) for entry in entries if not entry.numeric}
    text = _FACE_ALLOWANCE * max(map(text_width, texts), default=0)
    word = min(max(map(longest_word, {*texts, _shown(header)})), LONGEST_WORD)
    heading = text_width(_shown(header))
    # Chinese may wrap anywhere, even inside a word, so a short heading is given one line.
    unwrapped = min(heading, 7 if CJK.search(header) else 4)
    narrowest = max(fixed, word, min(text, _WRAPPED_TEXT), min(heading / 3, _WRAPPED_TEXT), unwrapped)
    widest = max(narrowest, text, heading)
    return ColumnLayout(header, spanner, entries, numeric, narrowest + GUTTER, widest + GUTTER)


def _is_aside(cell: Cell) -> bool:
    return isinstance(cell, Interval) or (isinstance(cell, Number) and cell.kind == "count")


def _under_spanners(columns: Sequence[ColumnLayout]) -> list[ColumnLayout]:
    """Widen columns whose spanner has a word longer than they are."""
    widened = []
    for (_, text), run in groupby(columns, key=lambda column: column.spanner):
        under = list(run)
        least = (min(longest_word(_shown(text)), LONGEST_WORD) + GUTTER) / len(under)
        widened += [replace(c, narrowest=max(c.narrowest, least), widest=max(c.widest, least)) for c in under]
    return widened


def _shown(text: str) -> str:
    """Roughly what Markdown and mathematics come to on the page."""
    if not isinstance(text, Markdown):
        return text
    return "".join(
        _as_one_word(token.content) if token.tag == "math" else plain([token]) for token in inline(text)
    )


def _as_one_word(tex: str) -> str:
    return re.sub(r"[{}^_\s]", "", re.sub(r"\\[a-zA-Z]+", "x", tex).replace("=", "=="))


def _aligned(entries: Sequence[CellText], aligns: Sequence[bool]) -> list[CellText]:
    """Pad each number with the very characters that it lacks on either side of the point.

    Digits are equally wide, so this aligns exactly in any font.
    """
    shapes = [
        entry.text.translate(_AS_ZERO) if entry.numeric and wanted and entry.text != MISSING else ""
        for entry, wanted in zip(entries, aligns, strict=True)
    ]
    sides = {shape: _sides(shape) for shape in shapes if shape}
    left: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for whole, fraction in sides.values():
        left |= whole
        right |= fraction
    padding = {
        shape: ("".join((left - whole).elements()), "".join((right - fraction).elements()))
        for shape, (whole, fraction) in sides.items()
    }
    return [
        CellText(entry.text, True, *padding[shape], sides[shape][0].total()) if shape else entry
        for entry, shape in zip(entries, shapes, strict=True)
    ]


def _sides(shape: str) -> tuple[Counter[str], Counter[str]]:
    whole = _WHOLE_PART.match(shape)
    point = whole.end() if whole else 0
    shape = shape.replace(" ", "\N{NO-BREAK SPACE}")
    return Counter(shape[:point]), Counter(shape[point:])

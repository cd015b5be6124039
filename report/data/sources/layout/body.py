"""Takes the rows of data from under a header, leaving blank rows, totals and footnotes."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from report.data.sources.layout.header import Header, find_header
from report.data.sources.layout.rows import annotates_columns, is_misprint, is_remark, quoted
from report.data.sources.layout.totals import ends_in_a_total, is_total_label, may_be_a_name, sums_the_rest
from report.data.sources.values.cells import (
    COUNT,
    EXTRA,
    LINE,
    NA,
    CellKind,
    TextBatch,
    TextGrid,
    TextRow,
    TextTable,
    clean_name,
    floats_as_text,
    is_value,
    kind,
)
from report.errors import Location, ReportError
from report.spec.model import DatasetSpec
from report.text.phrases import Phrase, Text

#: Whether a blank row came just before.
_GAP = "gap"
#: The fewest rows that are held back, because they may turn out to be footnotes.
_TAIL_ROWS = 1000


class UnclearEnd(ReportError):
    """The table may end after `rows` rows, above a total or another table."""

    rows = 0


def table_of(grid: TextGrid, spec: DatasetSpec) -> TextTable:
    header = find_header(grid, spec.header_row)
    batches = partial(_Body(grid, header).batches, spec.rows)
    location = Location(grid.name, header.line or None)
    notes, missing = (*grid.notes, *header.notes), (*grid.missing, *header.missing)
    return TextTable(
        header.names, batches, grid.separator, location, notes, missing=missing, plain=grid.plain
    )


def _joined(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    are_alike = all(frame.dtypes == frames[0].dtypes for frame in frames)
    return pl.concat(frames if are_alike else map(floats_as_text, frames))


@dataclass(frozen=True)
class _Line:
    """A row of a batch, for the few that need a closer look."""

    row: TextRow
    count: int
    extra: str
    after_gap: bool


@dataclass(frozen=True)
class _Body:
    grid: TextGrid
    header: Header

    @property
    def columns(self) -> list[str]:
        return [str(position) for position in range(len(self.header.names))]

    @property
    def measures(self) -> list[int]:
        return [position for position in self.header.profile.measures if position < len(self.header.names)]

    @property
    def needed(self) -> int:
        """The fewest cells that a row may have."""
        named = [position + 1 for position, name in enumerate(self.header.names) if name]
        return max(named, default=len(self.header.names)) if self.grid.separator else 0

    def batches(self, limit: int | None, notes: list[Text]) -> Iterator[TextBatch]:
        held: deque[pl.DataFrame] = deque()
        taken, seen = 0, 0
        for frame in self._filled_rows(notes):
            held.append(frame)
            seen += frame.height
            if limit is not None and seen >= limit:
                last = _joined(held).head(limit - taken)
                notes.append(Phrase("sources.rows", count=limit))
                break
            while seen - taken - held[0].height >= _TAIL_ROWS:
                if rows := held[0].height:
                    yield self._checked(held[0], taken)
                taken += rows
                held.popleft()
        else:
            if not held:
                return
            last = self._without_total(self._without_footnotes(_joined(held), notes), notes, taken)
        if last.height:
            yield self._checked(last, taken)

    def _filled_rows(self, notes: list[Text]) -> Iterator[pl.DataFrame]:
        """Without blank rows, nor short ones that are comments or headings such as `Addenda:`."""
        blank = pl.all_horizontal(pl.col(*self.columns, EXTRA).is_null())
        is_short = pl.col(COUNT) < self.needed
        text = pl.concat_str(self.columns, ignore_nulls=True)
        is_heading = (
            text.str.contains("^[^0-9]+:$")
            & ~is_short.shift(-1, fill_value=True)
            & ~blank.shift(1, fill_value=False)
        )
        comment = is_short & (text.str.starts_with("#") | is_heading)
        blanks, comments, ended_blank = 0, 0, False
        for frame in self.grid.batches(len(self.columns), self.header.first_line):
            has_short = (frame[COUNT] < self.needed).any()
            may_have_blanks = all(column.has_nulls() for column in frame[:, : len(self.columns)])
            if not (has_short or may_have_blanks or ended_blank):
                yield frame.with_columns(pl.lit(False).alias(_GAP))
                continue
            is_blank, is_comment = frame.select(blank=blank, comment=comment if has_short else False)
            frame = frame.with_columns(is_blank.shift(1, fill_value=ended_blank).alias(_GAP))
            blanks, comments = blanks + int(is_blank.sum()), comments + int(is_comment.sum())
            ended_blank = is_blank[-1]
            unwanted = is_blank | is_comment
            yield frame.filter(~unwanted) if unwanted.any() else frame
        notes += [
            Phrase(f"sources.{key}", count=n) for key, n in (("blank", blanks), ("comments", comments)) if n
        ]

    def _line(self, frame: pl.DataFrame, index: int) -> _Line:
        values = floats_as_text(frame.slice(index, 1)).row(0, named=True)
        row = TextRow(values[LINE], [values[column] or "" for column in self.columns])
        return _Line(row, values[COUNT], values[EXTRA] or "", values[_GAP])

    def _is_even(self, line: _Line) -> bool:
        return line.count >= self.needed and not line.extra

    def _has_measures(self, row: TextRow) -> bool:
        return any(is_value(row.cell(position)) for position in self.measures)

    def _is_data(self, line: _Line) -> bool:
        """Beyond doubt, so that no footnote can lie above it."""
        row, profile = line.row, self.header.profile
        is_even = self._is_even(line)
        if annotates_columns(row, profile):
            return False
        if is_remark(row) and not (
            is_even and all(row.cells) and len(row.cells) > 2 and profile.holds_data(row)
        ):
            return False
        if self.measures and not is_even:
            return profile.holds_data(row) and is_value(row.cell(self.measures[-1]))
        if self.measures:
            return self._has_measures(row)
        is_lone_column = len(row.cells) == 1 and not line.after_gap
        return is_even and (len(row.filled) > 1 or profile.holds_data(row) or is_lone_column)

    def _opens_footnotes(self, line: _Line, is_last: bool) -> bool:
        row, profile = line.row, self.header.profile
        label = row.cell(profile.first)
        if is_remark(row) or annotates_columns(row, profile):
            return True
        if self._has_measures(row) or any(
            kind(row.cell(p)) is CellKind.MISSING for p in self.measures if row.cell(p) != label
        ):
            return False
        is_alone = len(row.filled) == 1
        if profile.first in profile.kinds and label:
            is_apart = is_alone or line.after_gap or not self._is_even(line)
            return kind(label) is CellKind.WORD and is_apart and not is_misprint(label)
        is_sentence = is_alone and (
            len(row.filled[0]) > (25 if line.after_gap else 50)
            or re.search("[:：。]", row.filled[0]) is not None
        )
        return is_sentence or (is_alone and line.count < self.needed) or (line.after_gap and not is_last)

    def _without_footnotes(self, frame: pl.DataFrame, notes: list[Text]) -> pl.DataFrame:
        end = frame.height
        for index in reversed(range(max(frame.height - _TAIL_ROWS, 0), frame.height)):
            line = self._line(frame, index)
            if self._is_data(line):
                break
            if self._opens_footnotes(line, is_last=index == frame.height - 1):
                end = index
        if end < frame.height:
            first = self._line(frame, end).row
            notes.append(
                Phrase("sources.footnotes", count=frame.height - end, line=first.line, text=quoted(first))
            )
        return frame.head(end)

    def _without_total(self, frame: pl.DataFrame, notes: list[Text], taken: int) -> pl.DataFrame:
        """A last row called Total, or unlabelled and the sum of the rest, is no observation."""
        if frame.height < 3 or not self.measures:
            return frame
        measures, start = list(map(str, self.measures)), self.header.profile.first
        last = self._line(frame, -1)
        position = next(position for position, cell in enumerate([*last.row.cells, "-"]) if cell)
        label = last.row.cell(position)
        if is_total_label(label):
            is_total = (frame[str(position)] == label).sum() == 1
            if (
                is_total
                and self._may_be_observed(frame, last, position)
                and not ends_in_a_total(floats_as_text(frame), measures)
            ):
                raise self._unclear_total(last, label, taken + frame.height - 1)
        else:
            is_total = not taken and position > start and sums_the_rest(frame, measures, -1)
        if is_total:
            notes.append(Phrase("sources.total", line=last.row.line, text=quoted(last.row)))
            return frame.head(-1)
        first = self._line(frame, 0).row
        if not taken and not is_value(first.cell(start)) and sums_the_rest(frame, measures, 0):
            notes.append(Phrase("sources.kept_total", line=first.line, text=quoted(first)))
        return frame

    def _may_be_observed(self, frame: pl.DataFrame, line: _Line, position: int) -> bool:
        """Whether a row called Total is laid out like the others, in a column of names."""
        is_apart = line.after_gap or position in self.header.profile.kinds
        labels = [name for name in self.columns if int(name) not in self.measures]
        lacks_label = any(frame[name].null_count() == 1 and frame[name][-1] is None for name in labels)
        return may_be_a_name(line.row.cell(position)) and not is_apart and not lacks_label

    def _unclear_total(self, line: _Line, label: str, rows: int) -> ReportError:
        error = UnclearEnd(
            f"the last row is called `{label}`, but it is not the sum of the others",
            f"Under `dataset`, add `rows: {rows}` to leave it out, "
            f"or `rows: {rows + 1}` if it is an observation.",
            Location(self.grid.name, line.row.line, quoted(line.row)),
        )
        error.rows = rows
        return error

    def _checked(self, frame: pl.DataFrame, taken: int) -> TextBatch:
        """Refuses a ragged row or the start of another table."""
        for index in self._suspects(frame):
            line = self._line(frame, index)
            is_ragged = not self._is_even(line)
            start = index
            while start and self._is_title(self._line(frame, start - 1)):
                start -= 1
            is_apart = start < index or line.after_gap
            names_again = [clean_name(cell) for cell in line.row.cells][1:] == list(self.header.names[1:])
            has_values = any(map(is_value, line.row.cells))
            if names_again or (is_apart and not has_values and (is_ragged or self._is_all_words(line.row))):
                raise self._second_table(line, taken + start)
            if is_ragged:
                raise self._ragged(line, taken + start if is_apart or not has_values else None)
        return TextBatch(self.grid.name, frame.select(*self.columns, LINE))

    def _suspects(self, frame: pl.DataFrame) -> list[int]:
        """Rows that are ragged, that repeat a name, or that have a word for a number after a break."""
        position = self.measures[-1] if self.measures else len(self.columns) - 1
        cells = frame[str(position)]
        masks = [frame[EXTRA].is_not_null(), frame[COUNT] < self.needed]
        is_text = cells.dtype == pl.String
        if is_text and len(self.columns) > 1:
            masks.append(cells == self.header.names[position])
        suspects = {index for mask in masks if mask.any() for index in mask.arg_true()}
        if is_text and self.measures and (cells.has_nulls() or frame[_GAP].any()):
            after_break = (frame[_GAP] | cells.is_null().shift(1)).arg_true()
            found = cells.gather(after_break)
            is_word = found.cast(pl.Float64, strict=False).is_null() & found.str.contains(r"^[^\x00-@]")
            suspects.update(after_break.filter(is_word & ~found.is_in([NA, "null"])))
        return sorted(suspects)

    def _is_title(self, line: _Line) -> bool:
        return (
            len(line.row.filled) == 1
            and len(line.row.cells) > 1
            and kind(line.row.filled[0]) is CellKind.WORD
        )

    def _is_all_words(self, row: TextRow) -> bool:
        cells: Sequence[str] = [row.cell(position) for position in self.measures]
        return bool(cells) and all(kind(cell) is CellKind.WORD for cell in cells)

    def _second_table(self, line: _Line, rows: int) -> ReportError:
        error = UnclearEnd(
            "another table seems to start here",
            f"Add `rows: {rows}` under `dataset` to read the first table alone. If the rows below belong "
            "to it, remove this line from the file.",
            Location(self.grid.name, line.row.line, quoted(line.row)),
        )
        error.rows = rows
        return error

    def _ragged(self, line: _Line, rows: int | None) -> ReportError:
        cause = (
            f"this row has {line.count} cell{'s' * (line.count != 1)}, but the header has {len(self.columns)}"
        )
        if line.extra:
            cause += f", so `{line.extra[:60]}` belongs to no column"
            remedy = "Put quotation marks round a cell that holds the separator, or remove the extra cell."
        else:
            remedy = "Fill the row out, with an empty cell or NA for each missing value."
        if rows:
            remedy += f" If the table ends above this line, add `rows: {rows}` under `dataset`."
        elif line.row.line == self.header.first_line:
            remedy += " If the file was misjudged, set `separator` or `header_row` under `dataset`."
        text = ", ".join([*line.row.cells[: line.count], *filter(None, [line.extra])])
        return ReportError(cause, remedy, Location(self.grid.name, line.row.line, text[:200]))

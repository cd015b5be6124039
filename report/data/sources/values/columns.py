"""Reads one column, batch after batch, by its plan, and remembers what it met."""

import json
import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from report.data.dates import as_time, read_dates
from report.data.sources.values import numerals
from report.data.sources.values.cells import LINE, NA, TextBatch, shorten
from report.data.sources.values.numerals import SCALES, Numeral, is_missing_mark, is_multiplier, numeral
from report.data.sources.values.plans import CODE, LOOSE_TRUTHS, TRUTHS, ColumnPlan
from report.data.sources.values.suffixes import Suffixes, suffix_of
from report.errors import ReportError

_SHAPES = {
    "shape": pl.String,
    "start": pl.Int64,
    "length": pl.Int64,
    "factor": pl.Float64,
    "decimal": pl.String,
    "suffix": pl.String,
}
#: Such as -1,5, which is as plain in its own file as -1.5 is in another.
_WITH_BARE_COMMA = pl.when(pl.first().str.contains("^-?[0-9]+,[0-9]+$")).then(
    pl.first().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
)
_HAS_LEADING_ZERO = pl.first().str.starts_with("0") & (pl.first().str.len_bytes() > 1)


@dataclass
class ColumnReader:
    """`better_plan` is set when a batch shows that the sample misled, and the table must be read again."""

    name: str
    position: int
    plan: ColumnPlan
    missing: tuple[str, ...]
    header_line: int | None
    better_plan: ColumnPlan | None = None
    fault: ReportError | None = None
    is_whole: bool = True
    is_empty: bool = True
    has_codes: bool = False
    has_odd_cells: bool = False
    missing_marks: Counter[str] = field(default_factory=Counter)
    stripped: set[str] = field(default_factory=set)
    currencies: set[str] = field(default_factory=set)
    has_decimal_commas: bool = False
    has_thousands: bool = False
    has_na_as_text: bool = False
    suffixes: Suffixes = field(default_factory=Suffixes)

    @property
    def is_plain(self) -> bool:
        """Whether a plain number's text can tell nothing more, and no other kind of cell has been met.

        A whole number's may: with a leading zero it is a code.
        """
        plan = self.plan
        is_simple = plan.type == "number" and plan.decimal == "." and not (plan.units or plan.provisional)
        return is_simple and not (self.is_whole or self.missing or self.has_odd_cells)

    def read(self, batch: TextBatch, plain: pl.Series | None) -> pl.Series:
        """`plain` holds the cells that are numbers just as they stand, for a column of numbers."""
        cells = batch.cells[str(self.position)]
        self.is_empty = self.is_empty and not cells.count()
        if plain is not None:
            values = self._numbers(batch, cells, plain)
        elif self.plan.type == "text":
            values = self._text(cells)
            if self.plan.may_be_choices and not self.fault:
                self._refuse_choices(batch, cells)
        else:
            values = self._dates_or_truths(batch, cells)
        return values.alias(self.name)

    def finish(self) -> None:
        """Judges what only the whole column shows."""
        if self.fault or self.plan.is_given or not (doubt := self.suffixes.doubt()):
            return
        example, why, reading = doubt
        remedy = (
            f"Correct the cells, or under `dataset` add {self._typed('number')} to read such cells "
            f"{reading}, or {self._typed('text')}."
        )
        self.fault = example.batch.error(f"`{self.name}` holds `{example.cell}`, {why}", remedy, example.line)

    def _refuse_choices(self, batch: TextBatch, cells: pl.Series) -> None:
        for position in cells.str.contains(",", literal=True).arg_true().head(1):
            cause = f"`{self.name}` holds `{cells[position]}`, which may be a list of choices or a decimal"
            remedy = (
                f"Under `dataset`, add {self._typed('text')} for choices, "
                f"or {self._typed('number')} for decimals."
            )
            self._refuse(batch, position, cause, remedy)

    def _text(self, cells: pl.Series) -> pl.Series:
        marked = cells.is_in([*self.missing, "#N/A"])
        self._count_missing(cells.filter(marked))
        self.has_na_as_text |= NA not in self.missing and (cells == NA).any()
        text = pl.first()
        if cells.str.len_bytes().sum() != cells.str.len_chars().sum():
            text = text.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
        return cells.to_frame().select(pl.when(~marked).then(text)).to_series()

    def _numbers(self, batch: TextBatch, cells: pl.Series, values: pl.Series) -> pl.Series:
        if math.isnan(values.sum()):  # Asked first, because `fill_nan` takes as long as parsing does.
            values = values.fill_nan(None)
        positions = pl.Series(dtype=pl.UInt32)
        if values.null_count() > cells.null_count() or self.plan.decimal != "." or self.missing:
            is_odd = values.is_null() & cells.is_not_null()
            if self.plan.decimal != ".":
                is_odd |= cells.str.contains(".", literal=True)
            if self.missing:
                listed = pl.Series(self.missing).cast(pl.Float64, strict=False).drop_nulls().to_list()
                is_listed = (cells.is_in(self.missing) | values.is_in(listed)).fill_null(False)
                self._count_missing(cells.filter(is_listed))
                values, is_odd = values.scatter(is_listed.arg_true(), None), is_odd & ~is_listed
            if self.plan.decimal == ",":
                bare = cells.to_frame().select(pl.when(is_odd).then(_WITH_BARE_COMMA)).to_series()
                self.has_decimal_commas |= bool(bare.count())
                values, is_odd = values.fill_null(bare), is_odd & bare.is_null()
            positions = is_odd.arg_true()
        if len(positions) or self.suffixes.examples:
            self.suffixes.add(values.filter(~is_odd) if len(positions) else values)
        if self.plan.units:
            self._check_bare(batch, cells, values)
        if len(positions) and self.missing_marks:
            positions = self._without_known_marks(cells, positions)
        if len(positions):
            self.has_odd_cells = True
            values = values.scatter(positions, self._written_numbers(batch, cells, positions))
        if self.is_whole:
            self._check_whole(cells, values)
        return values

    def _without_known_marks(self, cells: pl.Series, positions: pl.Series) -> pl.Series:
        """Most odd cells are one mark such as NA, which need not be judged again."""
        odd = cells.gather(positions)
        is_known = odd.is_in(list(self.missing_marks))
        self._count_missing(odd.filter(is_known))
        return positions.filter(~is_known)

    def _check_bare(self, batch: TextBatch, cells: pl.Series, values: pl.Series) -> None:
        """350000 beside `1.5 m` may or may not be in millions."""
        if self._has_multiplier and len(bare := (values != 0).arg_true()):
            self._refuse(batch, bare[0], *self._other_unit(cells[bare[0]]))

    @property
    def _has_multiplier(self) -> bool:
        return len(self.plan.units) == 1 and is_multiplier(min(self.plan.units))

    def _other_unit(self, cell: str) -> tuple[str, str]:
        unit = min(self.plan.units) if len(self.plan.units) == 1 else "K`, `M` or `B"
        return f"`{self.name}` holds `{shorten(cell)}`, but its other numbers end in `{unit}`", (
            f"Write them all in one unit, or add {self._typed('text')} under `dataset`."
        )

    def _typed(self, column_type: str) -> str:
        return f"`types: {{{json.dumps(self.name, ensure_ascii=False)}: {column_type}}}`"

    def _check_whole(self, cells: pl.Series, values: pl.Series) -> None:
        numbers = (values.drop_nulls() if values.has_nulls() else values).to_numpy()
        if (np.floor(numbers) != numbers).any():
            self.is_whole = False
            return
        self.is_whole = bool(np.abs(numbers).max(initial=0) <= 2.0**53)
        if self.plan.is_given:
            return
        is_suspect = _HAS_LEADING_ZERO if self.is_whole else _HAS_LEADING_ZERO | (values.abs() > 2.0**53)
        if len(suspects := cells.to_frame().filter(is_suspect).to_series()):
            self.has_codes |= suspects.str.contains(CODE).any()

    def _written_numbers(self, batch: TextBatch, cells: pl.Series, positions: pl.Series) -> pl.Series:
        odd = pl.DataFrame({"cell": cells.gather(positions), "position": positions})
        odd = odd.with_columns(plain=numerals.plain(pl.col("cell")))
        odd = odd.with_columns(shape=numerals.shape(pl.col("plain")))
        known = []
        shapes = odd.group_by("shape", maintain_order=True).agg(pl.col("cell", "position").first(), pl.len())
        for shape, cell, position, count in shapes.iter_rows():
            number = numeral(shape)
            if is_missing_mark(shape):
                self.missing_marks[cell] += count
            elif problem := self._problem(number, cell):
                self._refuse(batch, position, *problem)
            elif number:
                self.suffixes.meet(number, cell, batch, position)
                known.append((shape, number.start, number.length, *self._accept(number), suffix_of(number)))
        read = odd.join(pl.DataFrame(known, _SHAPES, orient="row"), "shape", "left", maintain_order="left")
        digits = pl.col("plain").str.slice(pl.col("start"), pl.col("length"))
        values = read.select(numerals.value(digits, pl.col("decimal")) * pl.col("factor")).to_series()
        self.suffixes.add(values, read["suffix"])
        return values

    def _problem(self, number: Numeral | None, cell: str) -> tuple[str, str] | None:
        """Why this cell cannot be read, and the remedy."""
        holds = f"`{self.name}` holds `{shorten(cell)}`"
        as_text = self._typed("text")
        if number and self.plan.units and number.unit not in self.plan.units:
            # Among units, the b of `1.5 b` is one too, and no status mark.
            is_marked = number.unit or number.flag or (len(self.plan.units) == 1 and "%" in number.marks)
            if is_marked or self._has_multiplier:
                return self._other_unit(cell)
        if number is None or (number.unit and number.unit not in self.plan.units):
            mark = json.dumps(shorten(cell), ensure_ascii=False)
            return f"{holds}, which is not a number", (
                f"Correct the cell. If it marks a missing value, add `missing: [{mark}]` under `dataset`; "
                f"if the column is text, add {as_text}."
            )
        if self.plan.decimal is None and number.reads_two_ways:
            return f"{holds}, whose `{number.punctuation}` may mark decimals or thousands", (
                'Name the decimal mark under `dataset`: `decimal: "."` or `decimal: ","`.'
            )
        if self.plan.decimal and self.plan.decimal not in number.decimals:
            return f"{holds}, but the other numbers have `{self.plan.decimal}` for their decimal mark", (
                f'Correct the cell, or add `decimal: "{number.decimals[0]}"` or {as_text} under `dataset`.'
            )
        if number.currency and self.currencies - {number.currency}:
            return f"{holds}, but its other amounts are in {min(self.currencies)}", (
                f"Convert them to one currency, or add {as_text} under `dataset`."
            )
        return None

    def _accept(self, number: Numeral) -> tuple[float, str]:
        """Notes what is stripped from this numeral, and gives its multiplier and its decimal mark."""
        decimal = self.plan.decimal or number.decimals[0]
        self.stripped.update(filter(None, (*number.marks, number.unit)))
        self.currencies.update(filter(None, [number.currency]))
        self.has_decimal_commas |= decimal == "," and "," in number.punctuation
        self.has_thousands |= bool(number.punctuation.replace(decimal, ""))
        return SCALES.get(number.unit, 1.0) * (-1 if number.negative else 1), decimal

    def _dates_or_truths(self, batch: TextBatch, cells: pl.Series) -> pl.Series:
        distinct = cells.drop_nulls().unique(maintain_order=True)
        wordy = distinct.filter(~distinct.str.contains("[0-9]"))
        marks = [*self.missing, *filter(is_missing_mark, wordy)]
        self._count_missing(cells.filter(cells.is_in(marks)))
        distinct = distinct.filter(~distinct.is_in(marks))
        read = self._truths(distinct) if self.plan.type == "logical" else self._dates(distinct)
        if read.has_nulls() and not self.plan.is_given:
            self.better_plan = ColumnPlan("text")
        elif read.has_nulls():
            cell = distinct.filter(read.is_null())[0]
            wanted = "a date" if self.plan.type == "date" else "true or false"
            remedy = "Correct the cell, list it under `missing`, or change `types` or `date_format`."
            position = (cells == cell).arg_true()[0]
            self._refuse(
                batch, position, f"`{self.name}` holds `{shorten(cell)}`, which is not {wanted}", remedy
            )
        return cells.replace_strict(distinct, read, default=None, return_dtype=read.dtype)

    def _truths(self, text: pl.Series) -> pl.Series:
        truths = LOOSE_TRUTHS if self.plan.is_given else TRUTHS
        return text.str.to_lowercase().replace_strict(truths, default=None, return_dtype=pl.Boolean)

    def _dates(self, text: pl.Series) -> pl.Series:
        if self.plan.layout:
            return read_dates(text, self.plan.layout)
        try:
            times = as_time(text.alias(self.name), None)
        except ReportError as error:
            self.fault = self.fault or error
        else:
            if times.dtype.is_temporal():
                return times
        return read_dates(text, "%Y")

    def _count_missing(self, marks: pl.Series) -> None:
        if len(marks):
            self.missing_marks.update(dict(marks.value_counts().iter_rows()))

    def _refuse(self, batch: TextBatch, position: int, cause: str, remedy: str) -> None:
        line = batch.cells[LINE][position]
        if line - 1 == self.header_line and not any(
            map(str.isdigit, batch.cells[str(self.position)][position])
        ):
            remedy += f" If this line only describes the columns, add `header_row: {self.header_line}`."
        self.fault = self.fault or batch.error(cause, remedy, line)

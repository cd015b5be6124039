"""Decides, from a sample of its cells, what each column is and which decimal mark it uses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from report.data.date_layouts import Layout, layouts_of
from report.data.dates import read_dates, sure_layout
from report.data.sources.values.numerals import (
    SCALES,
    Decimal,
    Numeral,
    is_infinite,
    is_missing_mark,
    numeral,
)
from report.spec.model import ColumnType

TRUTHS = {"true": True, "false": False}
#: With `types`, these are truth values too.
LOOSE_TRUTHS = {**TRUTHS, "t": True, "f": False, "yes": True, "no": False, "y": True, "n": False}
LOOSE_TRUTHS |= {"1": True, "0": False, "是": True, "否": False}
#: Leading zeros, or more digits than a number can hold exactly.
CODE = r"^(?:0[0-9]+|[0-9]{17,}|9[0-9]{15})$"
_IS_CODE = re.compile(CODE).match
_PADDED_POINT = re.compile(r"-?[0-9]+\.[0-9]{2}0").fullmatch
_BARE_INTEGER = re.compile(r"-?[1-9][0-9]{0,2}").fullmatch
#: The answers to a question with several choices: 1,3 or 2,5,11.
_CHOICES = r"^[1-9][0-9]?(?:, ?[1-9][0-9]?)*$"
_MOST_CHOICES = 30
_SAMPLE = 100


@dataclass(frozen=True)
class ColumnPlan:
    """How to read a column. `decimal` is None where 1.234 and 1,234 would be guesses.

    A plan that `is_given` by the spec never changes. One that is `provisional` has seen no value yet.
    """

    type: ColumnType
    decimal: Decimal | None = "."
    units: frozenset[str] = frozenset()
    layout: Layout | str | None = None
    is_given: bool = False
    provisional: bool = False
    may_be_choices: bool = False


@dataclass(frozen=True)
class CellSample:
    """Cells from all through a column, none missing, and some of those that are not plain numbers."""

    cells: Sequence[str]
    odd: Sequence[str]
    missing: Sequence[str]

    @cached_property
    def _readings(self) -> list[Numeral | None]:
        return list(map(numeral, (*self.cells, *self.odd)))

    @cached_property
    def numerals(self) -> list[Numeral]:
        return list(filter(None, self._readings))

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers; or many different numbers beside a few words that recur, such as `withheld`."""
        numbers = [
            cell
            for cell, number in zip(self.cells, self._readings, strict=False)
            if (number and not number.unit) or is_infinite(cell)
        ]
        words = len(set(self.cells)) - len(set(numbers))
        return 2 * len(numbers) >= len(self.cells) or len(set(numbers)) > 3 * words

    @cached_property
    def mixes_periods(self) -> bool:
        """Years among quarters or months, as in a download of several frequencies."""
        cells = (*self.cells, *self.odd)
        return len(self.numerals) < len(cells) and all(map(layouts_of, cells))

    @cached_property
    def may_be_choices(self) -> bool:
        return _choice_lists([*self.cells, *self.odd]) is not None

    @cached_property
    def decimal(self) -> Decimal | None:
        """The mark that most of its cells that read one way call for."""
        votes = Counter(each.decimals[0] for each in self.numerals if len(each.decimals) == 1)
        return max(votes, key=lambda mark: (votes[mark], mark == "."), default=None)


def _choice_lists(cells: Sequence[str]) -> list[list[int]] | None:
    """Each distinct cell as a list of small, different numbers, if all read so and some have several."""
    if not any("," in cell for cell in cells) or not all(re.match(_CHOICES, cell) for cell in cells):
        return None
    lists = [list(map(int, cell.split(","))) for cell in set(cells)]
    return (
        lists if all(len(set(each)) == len(each) and max(each) <= _MOST_CHOICES for each in lists) else None
    )


def sample_of(cells: pl.Series, missing: Sequence[str]) -> CellSample:
    cells = cells.drop_nulls() if cells.has_nulls() else cells
    if len(cells) <= _SAMPLE:
        return CellSample(
            [cell for cell in cells.to_list() if cell not in missing and not is_missing_mark(cell)],
            (),
            missing,
        )
    odd = cells.filter(np.isnan(cells.cast(pl.Float64, strict=False).to_numpy()))
    distinct = list(dict.fromkeys(odd.head(50 * _SAMPLE).to_list()))[:_SAMPLE]
    if marks := [*missing, *filter(is_missing_mark, distinct)]:
        cells = cells.filter(~cells.is_in(marks))
    spread = cells[_places(len(cells))].to_list()
    return CellSample(
        [cell for cell in spread if not is_missing_mark(cell)],
        [c for c in distinct if c not in marks],
        missing,
    )


@lru_cache(maxsize=64)
def _places(count: int) -> pl.Series:
    """Kept, as a file may have thousands of columns of one length."""
    return pl.int_range(count, dtype=pl.UInt32, eager=True).sample(min(_SAMPLE, count), seed=0)


def file_decimal(samples: Sequence[CellSample], separator: str) -> Decimal | None:
    if separator in (",", ""):
        samples = [sample for sample in samples if not sample.may_be_choices]
    votes = Counter(mark for sample in samples if sample.is_numeric and (mark := sample.decimal))
    usual = "," if separator == ";" else "."
    return max(votes, key=lambda mark: (votes[mark], mark == usual), default=None)


@dataclass(frozen=True)
class ColumnPlanner:
    separator: str
    decimal: Decimal | None
    date_format: str | None

    def plan(self, cells: pl.Series, sample: CellSample, given: ColumnType | None) -> ColumnPlan:
        if given:
            layout = self._layout(cells, sample) or self.date_format if given == "date" else None
            decimal = "," if sample.may_be_choices else self._decimal(sample)
            return ColumnPlan(given, decimal, self._units(sample), layout, is_given=True)
        if not sample.cells:
            return ColumnPlan("number", self._decimal(sample), provisional=True)
        if all(cell.lower() in TRUTHS for cell in sample.cells):
            return ColumnPlan("logical")
        if sample.may_be_choices and (plan := self._choices(cells, sample)):
            return plan
        if sample.is_numeric:
            is_code = any(map(_IS_CODE, sample.cells)) and not any(
                each.punctuation for each in sample.numerals
            )
            return (
                ColumnPlan("text")
                if is_code or sample.mixes_periods
                else ColumnPlan("number", self._decimal(sample))
            )
        if layout := self._layout(cells, sample):
            return ColumnPlan("date", layout=layout)
        quantities = [number for cell in sample.cells if (number := numeral(cell))]
        if 2 * len(quantities) > len(sample.cells) and any(each.punctuation for each in quantities):
            return ColumnPlan("number", self._decimal(sample), self._units(sample))
        return ColumnPlan("text")

    def _choices(self, cells: pl.Series, sample: CellSample) -> ColumnPlan | None:
        """Text if `1,3` is surely a list, a doubt if it may be one, and None if it is a decimal."""
        answers = [
            cell
            for cell in cells.drop_nulls().unique()
            if cell not in sample.missing and not is_missing_mark(cell)
        ]
        if (lists := _choice_lists(answers)) is None:
            return None
        if any(len(each) > 2 for each in lists) or any(" " in cell for cell in answers):
            return ColumnPlan("text")
        pairs, alone = (
            [each for each in lists if len(each) == 2],
            {each[0] for each in lists if len(each) == 1},
        )
        # Where decimal commas are usual, it takes several rising pairs of options that are also chosen alone.
        is_likely = len(pairs) > 2 and all(low < high and {low, high} <= alone for low, high in pairs)
        is_unusual = self.decimal != "," and self.separator in (",", "")
        is_unusual &= bool(alone) or len(pairs) > 2
        return ColumnPlan("text", may_be_choices=True) if is_likely or is_unusual else None

    def _decimal(self, sample: CellSample) -> Decimal | None:
        own = sample.decimal
        if own == "," and self.decimal == "." and self.separator == ",":
            return "."  # "1,2" among decimal points is more likely a list of answers.
        if own or self.decimal:
            return own or self.decimal
        if self.separator == ";":
            return None
        marks = {each.punctuation for each in sample.numerals}
        # Decimals padded to three places would be so in every cell, so 950 beside 1.200 may be thousands.
        cells = sample.cells
        if "" in marks and any(map(_PADDED_POINT, cells)) and any(map(_BARE_INTEGER, cells)):
            return None
        # For the same reason, 950 beside 1,234 is thousands.
        return None if marks == {","} and self.separator not in (",", "") else "."

    def _units(self, sample: CellSample) -> frozenset[str]:
        """Multipliers such as K and M, or else the one unit that most cells end in."""
        units = Counter(each.unit for each in sample.numerals if each.unit)
        if units.keys() <= SCALES.keys():
            return frozenset(SCALES if units else ())
        return frozenset([units.most_common(1)[0][0]])

    def _layout(self, cells: pl.Series, sample: CellSample) -> Layout | str | None:
        if not sample.cells:
            return None
        if self.date_format and not read_dates(pl.Series(sample.cells), self.date_format).has_nulls():
            return self.date_format
        if not layouts_of(sample.cells[0]):
            return None
        marks = [
            *sample.missing,
            *filter(is_missing_mark, cells.filter(~cells.str.contains("[0-9]")).unique()),
        ]
        return sure_layout(cells.filter(~cells.is_in(marks)).unique(maintain_order=True))

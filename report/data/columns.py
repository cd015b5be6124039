"""A dataset's columns: their values, their names, and what is remembered about each."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Self

import polars as pl
from typing_extensions import TypeVar

from report.data import index
from report.data.calendar_parts import calendar_part
from report.data.index import PERIOD, POSITION, TIME
from report.data.missing_codes import SuspectCodes, is_dealt_with, yaml_key
from report.data.naming import advice, folded
from report.data.source import Origin
from report.data.summaries import Summaries
from report.errors import ReportError
from report.language.nodes import Call, Name, Node, names_in
from report.spec.model import DatasetSpec, Frequency, Param
from report.text.phrases import Text

#: From here on, not every integer is a floating-point number.
_LONG = 2**53
#: The class of dataset that a column belongs to.
_Data = TypeVar("_Data", default=Any, covariant=True)


@dataclass(frozen=True)
class Recipe(Generic[_Data]):
    """The expression that made a column, and the data as they were then.

    `demeaned_by` is set by demeaning alone: the grouping columns, or () for the overall mean.
    """

    node: Node
    before: _Data
    demeaned_by: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Column(Generic[_Data]):
    """What a dataset remembers about a column.

    `key` follows the column through renaming. `fault` is raised when the column is used.

    `find_codes` gives the values in its source that may mean missing. It reads the data when first called.
    `details` is whatever the transform that made it leaves for models and outputs.
    `default_label` is that transform's name for it, in any language.
    """

    label: str = ""
    unit: str = ""
    value_labels: Mapping[float, str] = field(default_factory=dict)
    is_factor: bool = False
    first_levels: tuple[str, ...] = ()
    recipe: Recipe[_Data] | None = None
    fault: ReportError | None = None
    find_codes: Callable[[], Sequence[SuspectCodes]] = tuple
    key: uuid.UUID = field(default_factory=uuid.uuid4)
    details: object = None
    default_label: Text = ""

    @property
    def definition(self) -> Node | None:
        """The expression that made it. Cleaning, such as winsorizing, leaves that as it was."""
        match self.recipe:
            case Recipe(Call("coalesce", (Name(name),)), BaseDataset() as before):
                return before.columns[before.resolve(name)].definition
        return self.recipe.node if self.recipe else None


@dataclass(frozen=True)
class Lost:
    """Rows that were left out, and why."""

    reason: Text
    rows: int


@dataclass(frozen=True, eq=False)
class BaseDataset:
    """The part of a `Dataset` that expressions are evaluated on.

    `frame` holds the columns in `names`, and hidden ones that keep each row's number and period.
    With `time`, its rows are in unit and time order. `notes` and `lost` tell how it came to be.
    """

    frame: pl.LazyFrame
    columns: Mapping[str, Column[Self]]
    spec: DatasetSpec
    params: Mapping[str, Param]
    origins: tuple[Origin, ...] = ()
    notes: tuple[Text, ...] = ()
    lost: tuple[Lost, ...] = ()
    frequency: Frequency | None = None
    through_origin: bool = False
    keep_alive: tuple[object, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @cached_property
    def names_by_key(self) -> dict[uuid.UUID, str]:
        return {column.key: name for name, column in self.columns.items()}

    @cached_property
    def schema(self) -> pl.Schema:
        return self.frame.collect_schema()

    @cached_property
    def rows(self) -> int:
        return int(self.frame.select(pl.len()).collect().item())

    @cached_property
    def summaries(self) -> Summaries:
        return Summaries(self.frame, self.schema)

    @property
    def time(self) -> str | None:
        return self.find(self.spec.time) if self.spec.time else None

    @property
    def unit(self) -> str | None:
        return self.find(self.spec.unit) if self.spec.unit else None

    @property
    def period_columns(self) -> tuple[str, ...]:
        """The hidden columns that follow from `time` alone. Keep them to keep the periods as they are."""
        return (TIME, PERIOD) if PERIOD in self.schema else ()

    def find(self, name: str) -> str | None:
        """The column of this name, or else the only one that differs from it in case or padding."""
        if name in self.columns:
            return name
        alike = self._by_folded_name.get(folded(name), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(folded(name), []).append(name)
        return names

    def resolve(self, name: str) -> str:
        """The data's spelling of a column that is about to be used."""
        if (found := self.find(name)) is None:
            raise self.unknown_column(name)
        if fault := self.columns[found].fault:
            raise fault
        return found

    def unknown_column(self, name: str) -> ReportError:
        return ReportError(f"unknown column `{name}`", advice(name, self.columns, self.find, self.params))

    def check_codes(self, node: Node, rows: pl.Expr | None = None) -> None:
        """Refuse to compute with a number that may mean missing, unless it is outside the `rows` used."""
        frame = self.frame if rows is None else self.frame.filter(rows)
        for written in names_in(node):
            if (name := self.find(written)) is None or self.columns[name].is_factor:
                continue
            for suspect in self.columns[name].find_codes():
                if not is_dealt_with(node, written, suspect.codes) and suspect.are_in(frame, name):
                    raise suspect.refusal(self.spec.inner.get("missing", self.spec.location))

    def is_long_code(self, name: str) -> bool:
        """Such a column is taken as text."""
        if name not in self._long_codes:
            whole = self.summaries.of([name])[name] if self.schema[name].is_integer() else None
            is_long = bool(whole and whole.n and max(-whole.min, whole.max) >= _LONG)
            self._long_codes[name] = is_long and has_long_codes(self.frame, name, self.schema[name])
        return self._long_codes[name]

    @cached_property
    def _long_codes(self) -> dict[str, bool]:
        return {}

    def period_text(self, time: object) -> str:
        return index.period_text(time, self.frequency)

    def require_time_order(self, user: str) -> None:
        """Refuse `user`, which depends on the order of rows, unless each has a period of its own."""
        for key in ("time", "unit"):
            if name := getattr(self.spec, key):
                self.resolve(name)
        if POSITION not in self.schema:
            raise ReportError(f"{user} needs to know the time", "Add `time: COLUMN` to the dataset.")
        if self.time and self.unit and self._is_unit_a_season(self.time, self.unit):
            seasons = 4 if calendar_part(self.unit) == "quarter" else 12
            raise ReportError(
                f"{user} would step a whole year, because `unit` is `{self.unit}`, a part of the year",
                f"Remove `unit`, and write `time: [{yaml_key(self.time)}, {yaml_key(self.unit)}]`. "
                f"The same season a year before is then `lag(x, {seasons})`.",
                self.spec.inner.get("unit"),
            )
        if repeat := self._first_repeat:
            raise repeat.refusal(user)

    def _is_unit_a_season(self, time: str, unit: str) -> bool:
        is_yearly = calendar_part(time) == "year" or self.frequency == "yearly"
        return is_yearly and calendar_part(unit) in ("quarter", "month")

    @cached_property
    def _first_repeat(self) -> index.Repeat | None:
        return index.first_repeat(self.frame, self.time, self.unit, self.frequency)

    def label_of(self, name: str) -> str:
        return self._declared(self.spec.labels, name) or self.columns[name].label

    def unit_of(self, name: str) -> str:
        return self._declared(self.spec.units, name) or self.columns[name].unit

    def _declared(self, declared: Mapping[str, str], name: str) -> str:
        return declared.get(name) or next((v for key, v in declared.items() if self.find(key) == name), "")


def has_long_codes(frame: pl.LazyFrame, name: str, dtype: pl.DataType) -> bool:
    """Whether a column's integers are so long that two of them would become one floating-point number."""
    if dtype not in (pl.Int64, pl.UInt64, pl.Int128, pl.UInt128):
        return False
    # Plain comparisons, which Parquet's own statistics can answer with no row read.
    long = frame.select(name).filter((pl.col(name) >= _LONG) | (pl.col(name) <= -_LONG))
    codes = long.unique().collect().to_series()
    return codes.cast(pl.Float64).n_unique() < len(codes)

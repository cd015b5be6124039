"""The data as transforms, models and outputs see them. Every change gives a new Dataset."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from report.data import index
from report.data.calendar_parts import with_date
from report.data.columns import BaseDataset, Column, Lost, Recipe
from report.data.index import HIDDEN, PERIOD, POSITION, ROW, TIME
from report.data.missing_codes import CodeSearch, suspect_codes
from report.data.naming import check_new_name
from report.data.scopes import GroupScope, RowScope
from report.data.sorting import already_in_order, sorted_in_memory, sorted_on_disk
from report.data.source import Source
from report.data.sources import read_source
from report.data.variables import Variable, variable_of
from report.errors import ReportError, located, suggest
from report.language.compiler import compile_condition, compile_node
from report.language.nodes import Binary, Call, Name, Node
from report.language.parser import parse
from report.spec.model import DatasetSpec, Param, is_same_name
from report.text.phrases import Phrase, Text

#: Data with up to this many cells are held in memory; larger data are streamed on every pass.
CELLS_IN_MEMORY = 2**24
#: With `time` the limit is this many times higher, since lags are worked out again on every pass.
_ROOM_FOR_TIME = 4


@dataclass(frozen=True, eq=False)
class Dataset(BaseDataset):
    """Data that can be loaded, changed, and asked for the value of an expression.

    Two datasets have the same `numbering` if a row's number means the same row in both.
    """

    numbering: object = field(default_factory=object)

    @staticmethod
    def load(spec: DatasetSpec, params: Mapping[str, Param]) -> Dataset:
        with located(spec.inner.get("path", spec.location)):
            source = read_source(spec, params)
        return Dataset.of(source, spec, params)

    @staticmethod
    def of(source: Source, spec: DatasetSpec, params: Mapping[str, Param]) -> Dataset:
        columns = {
            name: Column(
                label=source.labels.get(name, ""),
                value_labels=source.value_labels.get(name, {}),
                first_levels=tuple(dtype.categories) if isinstance(dtype, pl.Enum) else (),
                fault=source.faults.get(name),
            )
            for name, dtype in source.frame.collect_schema().items()
        }
        data = Dataset(source.frame, columns, spec, params, (source.origin,), source.notes)
        for name in spec.missing_by_column:
            if not any(is_same_name(name, column) for column in columns):
                cause = f"`missing` names `{name}`, which is not a column"
                raise ReportError(cause, suggest(name, columns, "columns"), spec.inner.get("missing"))
        data = replace(data, keep_alive=(source.keep_alive,))
        return data.reshaped(data._with_time_from_parts())._with_code_checks()

    def _with_time_from_parts(self) -> pl.LazyFrame:
        if not (self.spec.time and self.spec.time_parts):
            return self.frame
        with located(self.spec.inner.get("time", self.spec.location)):
            if self.time:
                raise ReportError(f"there is already a column `{self.time}`", f"Write `time: {self.time}`.")
            return with_date(self.frame, list(map(self.resolve, self.spec.time_parts)), self.spec.time)

    def _with_code_checks(self) -> Dataset:
        """Codes are judged on all the source's rows, as a group of them may have gaps by chance."""
        columns = dict(self.columns)
        for name, column in self.columns.items():
            is_settled = name in (self.time, self.unit) or self.spec.lists_missing_for(name)
            if self.schema[name].is_numeric() and not is_settled:
                find = CodeSearch(partial(suspect_codes, self.summaries, name, column.value_labels))
                columns[name] = replace(column, find_codes=find)
        data = replace(self, columns=columns)
        vars(data).update(summaries=self.summaries)
        return data

    def read(self, spec: DatasetSpec) -> Dataset:
        """A second source, under the same params."""
        return Dataset.load(spec, self.params)

    @property
    def is_in_memory(self) -> bool:
        """Whether the rows are few enough to be held."""
        return self.rows * len(self.columns) <= CELLS_IN_MEMORY * (_ROOM_FOR_TIME if self.time else 1)

    def column(self, name: str) -> Variable:
        return variable_of(Name(self.resolve(name)), self)

    def variable(self, text: str) -> Variable:
        """A column or an expression, with its label and lineage."""
        variable = self.column(text) if self.find(text) else variable_of(parse(text), self)
        self.check_codes(variable.node)
        return variable

    def condition(self, text: str) -> pl.Expr:
        return compile_condition(parse(text), RowScope(self))

    def aggregation(self, text: str) -> pl.Expr:
        """An expression for `group_by(...).agg`."""
        node = parse(text)
        self.check_codes(node)
        return compile_node(node, GroupScope(self)).expr

    def derive(self, name: str, expression: str | Node) -> Dataset:
        """Add or replace a column, remembering how it was made."""
        return self._derived(
            name, Recipe(parse(expression) if isinstance(expression, str) else expression, self)
        )

    def demean(self, name: str, source: str, by: Sequence[str] = ()) -> Dataset:
        """Add `source` less its mean. A model of such columns counts the means among its parameters."""
        groups = tuple(map(self.resolve, by))
        mean = Call("mean", (Name(source),), (("by", Call("c", tuple(map(Name, groups)))),) if groups else ())
        return self._derived(name, Recipe(Binary("-", Name(source), mean), self, groups))

    def cleaned(self, values: Mapping[str, pl.Expr], *notes: Text) -> Dataset:
        """Replace the values of columns that keep their meaning: label, unit, and being a log or a lag.

        A prediction takes such a column's value as it is given.
        """
        columns = dict(self.columns)
        for name in values:
            # The same quantity, but by a step that marginal effects do not take for arithmetic.
            recipe = Recipe(Call("coalesce", (Name(name),)), self)
            columns[name] = Column(self.columns[name].label, self.columns[name].unit, recipe=recipe)
        frame = self.frame.with_columns(each.alias(name) for name, each in values.items())
        return replace(self, frame=frame, columns=columns, notes=(*self.notes, *notes))._settled()

    def _derived(self, name: str, recipe: Recipe) -> Dataset:
        check_new_name(name)
        variable = variable_of(recipe.node, self)
        self.check_codes(recipe.node)
        column = Column("", "", variable.value_labels, variable.is_factor, variable.first_levels, recipe)
        frame = self.frame.with_columns(variable.expr.alias(name))
        data = replace(self, frame=frame, columns={**self.columns, name: column})
        if name == self.time:
            return replace(data, frame=frame.drop(TIME, PERIOD, strict=False))._settled(reorder=True)
        # Handed on, since a streamed frame would go through every earlier step to tell them.
        read = pl.LazyFrame(schema={each: self.schema[each] for each in variable.expr.meta.root_names()})
        added = read.select(variable.expr.alias(name)).collect_schema()
        vars(data).update(rows=self.rows, schema=pl.Schema({**self.schema, **added}, check_dtypes=False))
        return data._settled(reorder=name == self.unit)

    def filter(self, condition: str) -> Dataset:
        """Keep the rows where the condition is true, and count the others."""
        keep = self.condition(condition)
        kept = self.where(keep)
        unknown = self.frame.select(keep.null_count()).collect().item() if kept.rows < self.rows else 0
        lost = (
            Lost(Phrase("data.filtered", condition=condition), self.rows - kept.rows - unknown),
            Lost(Phrase("data.filter_unknown", condition=condition), unknown),
        )
        if self.rows and not kept.rows:
            raise ReportError(
                f"no rows are left: none of the {self.rows:,} meets `{condition}`",
                "Check the condition's values, and the spelling and case of quoted text.",
            )
        return replace(kept, lost=(*self.lost, *(each for each in lost if each.rows)))

    def where(self, keep: pl.Expr) -> Dataset:
        """Some of the rows, with nothing counted as lost: one group of a `by`, say."""
        return replace(self, frame=self.frame.filter(keep))._settled()

    def described(self, name: str, column: Column) -> Dataset:
        return replace(self, columns={**self.columns, name: column})

    def renamed(self, new_names: Mapping[str, str]) -> Dataset:
        """`new_names` is keyed by the data's own spelling. Labels, units, `time` and `unit` follow."""
        for name in new_names.values():
            check_new_name(name)
        columns = {
            new_names.get(name, name): replace(column, label=self.label_of(name), unit=self.unit_of(name))
            for name, column in self.columns.items()
        }
        time, unit = (new_names.get(name or "") for name in (self.time, self.unit))
        # The columns now carry what was declared for their old names, which others may take.
        labels, units = (
            {key: text for key, text in declared.items() if self.find(key) not in new_names}
            for declared in (self.spec.labels, self.spec.units)
        )
        spec = replace(
            self.spec, time=time or self.spec.time, unit=unit or self.spec.unit, labels=labels, units=units
        )
        return replace(self, frame=self.frame.rename(dict(new_names)), columns=columns, spec=spec)._settled()

    def reshaped(self, frame: pl.LazyFrame, *notes: Text, other: Dataset | None = None) -> Dataset:
        """The data after any change to the frame. Columns keep what was known of them, here or in `other`.

        Rows that have lost the hidden columns, as after a `group_by`, are numbered and ordered afresh.
        """
        schema, is_unchanged = frame.collect_schema(), frame is self.frame
        if ROW not in schema:
            frame = frame.with_row_index(ROW, offset=1)
        known = {**(other.columns if other else {}), **self.columns}
        # New columns may hold the values of those that are gone, as after `longer`.
        gone = [column.find_codes for name, column in self.columns.items() if name not in schema]
        inherited = CodeSearch(lambda: [suspect for find in gone for suspect in find()])
        columns = {
            name: known.get(name) or Column(find_codes=inherited if schema[name].is_numeric() else tuple)
            for name in schema
            if not name.startswith(HIDDEN)
        }
        for name in columns:
            check_new_name(name)
        # An index column that is gone, as when a panel is summed to one series, no longer indexes.
        time = None if self.time and self.time not in columns else self.spec.time
        unit = None if self.unit and self.unit not in columns else self.spec.unit
        if time is None:
            frame = frame.drop(TIME, PERIOD, POSITION, strict=False)
        spec = replace(self.spec, time=time, unit=unit)
        changed = replace(self, frame=frame, columns=columns, spec=spec, notes=(*self.notes, *notes))
        if ROW not in schema:
            changed = replace(changed, numbering=object())
        if other:
            changed = replace(
                changed, origins=self.origins + other.origins, keep_alive=self.keep_alive + other.keep_alive
            )
        return changed._settled(reorder=True, is_stored=is_unchanged)

    def _settled(self, *, reorder: bool = False, is_stored: bool = False) -> Dataset:
        """Index the rows as soon as the time column exists, since a transform may be what makes it.

        `is_stored` says that the rows are cheap to scan, and come in the same order each time.
        """
        data = self
        if self.time and PERIOD not in self.schema:
            with located(self.spec.inner.get("time", self.spec.location)):
                periods = index.periods_in(self.frame, self.resolve(self.time), self.unit, self.spec)
            data = replace(self, frame=periods.added_to(self.frame, self.time), frequency=periods.frequency)
        if self.time and (self.unit or not self.spec.unit) and (reorder or POSITION not in self.schema):
            is_large = is_stored and self.rows * len(self.columns) > CELLS_IN_MEMORY
            if is_large and (ordered := already_in_order(data.frame, self.unit)) is not None:
                return replace(data, frame=ordered)
            if self.is_in_memory:
                return replace(data, frame=sorted_in_memory(data.frame, self.unit))
            spool = sorted_on_disk(data.frame, self.unit, max(CELLS_IN_MEMORY // len(data.schema), 1))
            return replace(data, frame=spool.frame(), keep_alive=(*self.keep_alive, spool))
        if self.is_in_memory:
            return replace(data, frame=data.frame.collect().lazy())
        return data

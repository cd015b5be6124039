"""A column or an expression together with what it means: its lineage, label and levels."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from report.data.columns import BaseDataset, Column
from report.data.ordering import alphabetical, natural
from report.data.scopes import RowScope
from report.errors import ReportError, suggest
from report.language.compiler import compile_node, periods_back
from report.language.functions import FACTORS, WRAPPERS, arguments_of
from report.language.nodes import Binary, Call, Constant, Group, Name, Node, names_in, text_of, value_text
from report.language.values import ValueType, number_of
from report.text.phrases import Phrase, Text

_CHINESE_WORDS = re.compile("[\u4e00-\u9fff]+")
_ANSWERS = frozenset({"yes", "no", "y", "n", "true", "false", "是", "否", "有", "无", "無"})

_NAMED_FUNCTIONS = ("log", "log10", "log1p", "sqrt", "scale")


@dataclass(frozen=True)
class Operation:
    """One step in a variable's lineage.

    `name` is log, log10, log1p, sqrt, scale, power, lag, diff or demean.

    `amount` is the power or the number of periods; `by` holds the groups of a demeaning.
    """

    name: str
    amount: float = 1
    by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Lineage:
    """A variable is `operations`, outermost first, applied to `base`: a column, or else an expression."""

    base: str
    label: str
    unit: str = ""
    operations: tuple[Operation, ...] = ()

    @property
    def full_label(self) -> Text:
        """The label with the operations applied: `log Income, lag 1`."""
        return _label(self)


@dataclass(frozen=True)
class Level:
    """One value of a factor, and its name for readers."""

    value: Any
    name: str


@dataclass(frozen=True, eq=False)
class Variable:
    """A column or an expression, with its label, unit, lineage and levels.

    `name` is as R prints it. `columns` are those of `data` that it names.
    """

    name: str
    node: Node
    expr: pl.Expr
    type: ValueType
    label: Text
    unit: str
    lineage: Lineage
    columns: tuple[str, ...]
    is_factor: bool
    first_levels: tuple[str, ...]
    value_labels: Mapping[float, str]
    data: BaseDataset = field(repr=False)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The columns that its own were made from. Traced on demand, as a chain of recipes may be long."""
        return _inputs(self.columns, self.data)

    @property
    def unlagged_label(self) -> str:
        """The label that the user gave to what this variable is a lag or a lead of, if any."""
        return _unlagged_label(self.node, self.data)

    @property
    def number(self) -> pl.Expr:
        """As it enters a model: a condition as 0 or 1, and a date as days."""
        return number_of(self.expr, self.type)

    def levels(self, values: Iterable[Any]) -> tuple[Level, ...]:
        """Distinct values as a model's levels: as `shown_levels`, but with R's reference level first."""
        levels = self.shown_levels(values)
        if not levels or levels[0].name in self.first_levels:
            return levels
        reference = min(levels, key=lambda level: alphabetical(level.value))
        return (reference, *(level for level in levels if level is not reference))

    def shown_levels(self, values: Iterable[Any]) -> tuple[Level, ...]:
        """Distinct values for a table or a chart: any that were chosen, then in natural order."""
        ordered = sorted(values, key=natural)
        names = [self.value_labels.get(value) or value_text(value) for value in ordered]
        if len(set(names)) < len(names):
            names = list(map(str, ordered))
        rank = {name: place for place, name in enumerate(self.first_levels)}
        levels = map(Level, ordered, names)
        return tuple(sorted(levels, key=lambda level: rank.get(level.name, len(rank))))

    def heading(self, level: Level) -> Text:
        """A group's name. A number, or a yes or no, also says what it is a value of."""
        if self.type == "logical":
            return Phrase(
                "model.level", of=self.label, level=Phrase("tables.yes" if level.value else "tables.no")
            )
        if level.name.casefold() in _ANSWERS:
            return Phrase("model.level", of=self.label, level=level.name)
        is_named = self.type == "text" or level.value in self.value_labels
        return level.name if is_named else Phrase("model.equals", of=self.label, value=level.name)

    def level(self, given: object, levels: Sequence[Level]) -> Level:
        """The level that a user means by a name or a value."""
        for level in levels:
            if value_text(given) in (level.name, value_text(level.value)):
                return level
        remedy = suggest(value_text(given), (level.name for level in levels), "levels")
        raise ReportError(f"`{self.name}` has no level `{value_text(given)}`", remedy)


def variable_of(node: Node, data: BaseDataset) -> Variable:
    value = compile_node(node, RowScope(data))
    lineage = _lineage(node, data)
    named = _named_column(node, data)
    column = _categories(node, data)
    own_label = (
        data.label_of(named) if named and named != lineage.base else data.spec.labels.get(text_of(node))
    )
    if named and not own_label and _is_its_own_label(named, data):
        own_label = named
    label = own_label if own_label and own_label != lineage.label else _label(lineage)
    if not own_label and (inner := _unlagged_label(node, data)):
        label = _label(replace(lineage, label=inner, operations=lineage.operations[:1]))
    if named and not data.label_of(named):
        label = data.columns[named].default_label or label
    keeps_unit = all(operation.name in ("lag", "diff", "demean") for operation in lineage.operations)
    own_unit = data.unit_of(named) if named and named != lineage.base else ""
    return Variable(
        name=text_of(node),
        node=node,
        expr=value.expr.cast(pl.Float64) if value.type == "missing" else value.expr,
        type="number" if value.type == "missing" else value.type,
        label=label,
        unit=own_unit or (lineage.unit if keeps_unit else ""),
        lineage=lineage,
        columns=tuple(filter(None, map(data.find, names_in(node)))),
        is_factor=column.is_factor or value.type in ("text", "logical"),
        first_levels=column.first_levels or value.levels,
        value_labels=column.value_labels,
        data=data,
    )


def _is_its_own_label(name: str, data: BaseDataset) -> bool:
    """A new column that is named in Chinese words, unlike `lnwage`, is named for readers."""
    made = data.columns[name].definition
    return made is not None and bool(_CHINESE_WORDS.fullmatch(name)) and name not in names_in(made)


def _unlagged_label(node: Node, data: BaseDataset) -> str:
    if not (isinstance(node, Call) and node.function in ("lag", "lead")):
        return ""
    inner = arguments_of(node)["x"]
    named = _named_column(inner, data)
    return (data.label_of(named) if named else data.spec.labels.get(text_of(inner))) or ""


def _named_column(node: Node, data: BaseDataset) -> str | None:
    match node:
        case Name(name):
            return data.find(name)
        case Call(function, (inner,)) if function in FACTORS:
            return _named_column(inner, data)
    return None


def _categories(node: Node, data: BaseDataset) -> Column:
    """What is known of the levels, which stay levels when they are lagged."""
    match node:
        case Name(name) if found := data.find(name):
            return data.columns[found]
        case Group(inner):
            return _categories(inner, data)
        case Call(function) if function in (*WRAPPERS, "lag", "lead", "first", "last"):
            column = _categories(arguments_of(node)["x"], data)
            return replace(column, is_factor=True) if function in FACTORS else column
    return Column()


def _inputs(columns: Iterable[str], data: BaseDataset) -> tuple[str, ...]:
    """A loop with a memory, as each of many derived columns may name the one before it twice."""
    found: dict[str, None] = {}
    seen = set()
    pending = [(name, data) for name in reversed(list(columns))]
    while pending:
        name, source = pending.pop()
        column = source.columns[name]
        if column.key in seen:
            continue
        seen.add(column.key)
        if recipe := column.recipe:
            names = filter(None, map(recipe.before.find, reversed(names_in(recipe.node))))
            pending.extend((each, recipe.before) for each in names)
        else:
            found[data.names_by_key.get(column.key, name)] = None
    return tuple(found)


def _lineage(node: Node, data: BaseDataset) -> Lineage:
    operations: list[Operation] = []
    source, last_named = data, None
    while True:
        if isinstance(node, Name) and (name := source.find(node.name)):
            last_named = (name, len(operations), source)
            if (recipe := source.columns[name].recipe) is None:
                break
            node, source = recipe.node, recipe.before
            if recipe.demeaned_by is not None and isinstance(node, Binary):
                operations.append(Operation("demean", by=recipe.demeaned_by))
                node = node.left
        elif peeled := _peel(node, source):
            operations.extend(peeled[0])
            node = peeled[1]
        else:
            break
    if last_named is None or last_named[1] < len(operations):
        is_compound = isinstance(node, Binary) and operations
        return Lineage(
            text_of(node), f"({text_of(node)})" if is_compound else text_of(node), "", tuple(operations)
        )
    name, _, source = last_named
    if (current := data.names_by_key.get(source.columns[name].key)) is not None:
        source = source if current == name else data
        name = current
    return Lineage(name, source.label_of(name) or name, source.unit_of(name), tuple(operations))


def _peel(node: Node, data: BaseDataset) -> tuple[list[Operation], Node] | None:
    match node:
        case Group(inner):
            return [], inner
        case Call(function, (inner,), ()) if function in WRAPPERS:
            return [], inner
        case Call(function, (inner,), ()) if function in _NAMED_FUNCTIONS:
            return [Operation(function)], inner
        case Call("coalesce", (inner,)):
            return [], inner
        case Call("lag" | "lead" | "diff" as function):
            name = "diff" if function == "diff" else "lag"
            return [Operation(name, periods_back(node, RowScope(data)))], arguments_of(node)["x"]
        case Binary("^", inner, Constant(float(power))):
            return [Operation("power", power)], inner
        case Binary("*", left, right) if left == right:
            return [Operation("power", 2)], left
    return None


def _label(lineage: Lineage) -> Text:
    label: Text = lineage.label
    for operation in reversed(lineage.operations):
        key = "square" if (operation.name, operation.amount) == ("power", 2) else operation.name
        key = "log_of" if key == "log" and isinstance(label, Phrase) else key
        is_lead = key == "lag" and operation.amount < 0
        count = -operation.amount if is_lead else operation.amount
        label = Phrase(f"data.label.{'lead' if is_lead else key}", of=label, count=count)
    return label

"""A variable's value on new rows, found by replaying the transforms that made its columns."""

import uuid
from functools import cached_property

import polars as pl

from report.data.columns import BaseDataset
from report.data.index import ROW
from report.data.scopes import RowScope
from report.data.variables import variable_of
from report.errors import ReportError
from report.language.compiler import compile_node
from report.language.functions import arguments_of, grouping_of, is_summary, needs_other_rows
from report.language.nodes import Call, Name, Node, names_in, quoted, text_of, value_text
from report.language.parser import parse
from report.language.values import Value, all_whole, literal, value_of


class NewRows:
    """Values under the names of columns, or under the text of a term such as `lag(x)`.

    A column that a transform overwrote is given as it was before. A single row that names a period of the
    data, and its unit in a panel, takes from there any value that it lacks.
    """

    def __init__(self, frame: pl.DataFrame, data: BaseDataset) -> None:
        self.frame = frame
        self.data = data
        self.known: dict[uuid.UUID | str, Value] = {}
        for name in frame.columns:
            given = value_of(pl.col(name), frame.schema[name])
            if found := _column_named(name, data):
                source, spelled = found
                expected = variable_of(Name(spelled), source).type
                self.known[source.columns[spelled].key] = _as_type(
                    frame[name], given, expected, source, spelled
                )
            elif isinstance(node := parse(name), Name):
                raise data.unknown_column(name)
            else:
                self.known[text_of(node)] = given

    def values(self, node: Node) -> pl.Series:
        return self.evaluate(node, self.data)

    def evaluate(self, node: Node, data: BaseDataset) -> pl.Series:
        return self.frame.with_columns(compile_node(node, _ReplayScope(data, self)).expr.alias(""))[""]

    @cached_property
    def _row(self) -> int | None:
        data = self.data
        keys = [name for name in (data.time, data.unit) if name]
        given = set(map(data.find, self.frame.columns))
        if not data.time or self.frame.height != 1 or not given >= set(keys):
            return None
        same = (pl.col(name) == self.values(Name(name))[0] for name in keys)
        found = data.frame.filter(*same).select(ROW).collect()[ROW]
        if len(found) != 1:
            raise ReportError(
                f"the data have {len(found) or 'no'} rows for that period to take the other values from",
                "Give every value. For periods after the data, use `forecast`.",
            )
        return int(found[0])

    def stored(self, node: Node, data: BaseDataset) -> Value | None:
        """The data's own value in the period that the row names, unless a given value would change it."""
        is_shift = isinstance(node, Call) and node.function in ("lag", "lead")
        given = set(map(self.data.find, self.frame.columns)) - {data.time, data.unit}
        if (not is_shift and given & set(variable_of(node, data).inputs)) or self._row is None:
            return None
        value = compile_node(node, RowScope(data))
        found = data.frame.select(ROW, value=value.expr).filter(pl.col(ROW) == self._row).collect()["value"]
        return Value(pl.lit(found), value.type, value.levels) if found.count() else None


def _column_named(name: str, data: BaseDataset) -> tuple[BaseDataset, str] | None:
    if (spelled := data.find(name)) is None:
        # A column that was dropped or renamed may still be an input of the ones that remain.
        earlier = (column.recipe.before for column in data.columns.values() if column.recipe)
        return next(((each, found) for each in earlier if (found := each.find(name))), None)
    while recipe := data.columns[spelled].recipe:
        if spelled not in map(recipe.before.find, names_in(recipe.node)):
            break
        data = recipe.before
    return data, spelled


def _as_type(values: pl.Series, given: Value, expected: str, data: BaseDataset, name: str) -> Value:
    if given.type == expected:
        return given
    if expected == "text":
        return Value(pl.lit(pl.Series([value_text(value) for value in values])), "text")
    codes = {label: code for code, label in data.columns[name].value_labels.items()}
    if given.type == "text" and set(values) <= set(codes):
        return Value(given.expr.replace_strict(codes, return_dtype=pl.Float64), "number")
    if expected == "date" and len(values) == 1:
        return RowScope(data).as_date(parse(f'"{value_text(values[0])}"'), given)
    raise ReportError(
        f"`{name}` is a {expected} column, but is given as {value_text(values[0])!r}",
        f"Give a {expected} value.",
    )


class _ReplayScope(RowScope):
    def __init__(self, data: BaseDataset, rows: NewRows) -> None:
        super().__init__(data)
        self.rows = rows

    def resolve(self, node: Node) -> Value | None:
        if isinstance(node, Name) and (name := self.data.find(node.name)):
            return self._column(name)
        if (given := self.rows.known.get(text_of(node))) is not None:
            return given
        if needs_other_rows(node):
            if stored := self.rows.stored(node, self.data):
                return stored
            raise ReportError(
                f"a prediction needs the value of `{text_of(node)}`",
                f'Give it beside the others, as "{text_of(node)}": VALUE.',
            )
        if isinstance(node, Call) and is_summary(node):
            return self._summary(node)
        return None

    def are_whole(self, numbers: pl.Expr) -> bool:
        return bool(self.rows.frame.select(all_whole(numbers)).item())

    def _column(self, name: str) -> Value:
        column = self.data.columns[name]
        if column.key not in self.rows.known:
            if column.recipe is None:
                if stored := self.rows.stored(Name(name), self.data):
                    return stored
                raise ReportError(f"a prediction needs a value for `{name}`", f"Add {quoted(name)}: VALUE.")
            values = self.rows.evaluate(column.recipe.node, column.recipe.before)
            self.rows.known[column.key] = value_of(pl.lit(values), values.dtype)
        return self.rows.known[column.key]

    def _summary(self, call: Call) -> Value:
        """The data's own summary, not the new rows'."""
        summary = compile_node(call, RowScope(self.data))
        groups = [Name(name) for name in grouping_of(arguments_of(call).get("by"))]
        if not groups:
            return summary
        keys = [compile_node(group, RowScope(self.data)).expr.alias(group.name) for group in groups]
        table = self.data.frame.select(*keys, summary.expr.alias("")).unique().collect()
        wanted = pl.DataFrame({group.name: self.rows.evaluate(group, self.data) for group in groups})
        found = wanted.join(table, on=wanted.columns, how="left", maintain_order="left")[""]
        return Value(pl.lit(found), summary.type) if len(found) else literal(None)

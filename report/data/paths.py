"""One series carried past a period: expressions are evaluated there, and forecasts are fed back into them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from report.data.calendar_parts import calendar_part
from report.data.columns import BaseDataset
from report.data.index import PERIOD, ROW, TIME
from report.data.replay import NewRows
from report.data.scopes import RowScope
from report.data.variables import Variable, variable_of
from report.errors import ReportError
from report.language.compiler import compile_node, periods_back
from report.language.functions import arguments_of, is_summary, needs_other_rows, standardized
from report.language.nodes import Binary, Call, Group, Name, Node, names_in, quoted, text_of
from report.language.values import Value, all_whole, value_of
from report.records.results import Scalar

Numbers = NDArray[np.float64]
_Solver = Callable[[Numbers, Numbers], Numbers]
_EXPONENTIALS: dict[str, Callable[[Numbers], Numbers]] = {"log": np.exp, "log10": lambda power: 10**power}
#: From a result and one operand: the left operand, and the right.
_OPERANDS: dict[str, tuple[_Solver, _Solver]] = {
    "+": (np.subtract, np.subtract),
    "-": (np.add, lambda result, left: left - result),
    "*": (np.divide, np.divide),
    "/": (np.multiply, lambda result, left: left / result),
}


class UnknownValue(ReportError):
    """Neither the data, the spec nor a forecast has a value that is needed."""


@dataclass(frozen=True)
class Solved:
    """The column that an outcome was made from, on each path. `is_logged`: a log was undone to reach it."""

    column: str
    values: Numbers
    is_logged: bool


class Paths:
    """`count` paths of the unit that has these `rows`, which agree up to the period `origin`.

    A step counts periods from the origin. After it the `outcomes` are never read from the data.
    `given` has columns' values for steps 1, 2, …, and `times` those steps' times.
    """

    def __init__(
        self,
        data: BaseDataset,
        rows: pl.Expr,
        origin: int,
        outcomes: Sequence[Variable],
        given: Mapping[str, Sequence[Scalar]],
        times: pl.Series,
        count: int = 1,
    ) -> None:
        self.data, self.times = data, times
        self.frame = pl.DataFrame({"path": range(count)})
        own = data.frame.filter(rows).select(pl.col(PERIOD) - origin, ROW, TIME).drop_nulls().collect()
        self._rows = {step: (row, time) for step, row, time in own.iter_rows()}
        self._hidden = {name for each in outcomes for name in each.inputs} - {data.time}
        self._known: dict[tuple[Hashable, int], Value] = {}
        self._columns: dict[Hashable, tuple[pl.DataFrame, Value]] = {}
        for name, values in given.items():
            data.resolve(name)
            for step, value in enumerate(values, start=1):
                new = NewRows(pl.DataFrame({name: [value]}), data)
                for key, typed in new.known.items():
                    self._known[key, step] = _constant(new.frame.select(typed.expr).to_series(), typed)

    def values(self, node: Node, step: int, data: BaseDataset | None = None) -> pl.Series:
        """On each path."""
        value = compile_node(node, _StepScope(data or self.data, self, step))
        return self.frame.with_columns(value.expr.alias("value"))["value"]

    def assign(self, node: Node, step: int, values: Numbers, data: BaseDataset) -> Solved | None:
        """Give an expression these values, and solve for what it is made of, as far as that can be done."""
        self.remember(node, step, values, data)
        match node:
            case Name(name) if recipe := data.columns[data.resolve(name)].recipe:
                return self.assign(recipe.node, step, values, recipe.before)
            case Name(name):
                return Solved(data.resolve(name), values, False)
            case Group(inner) | Call("I" | "coalesce", (inner,), ()):
                return self.assign(inner, step, values, data)
            case Call(function, (inner,), ()) if function in _EXPONENTIALS:
                solved = self.assign(inner, step, _EXPONENTIALS[function](values), data)
                return solved and Solved(solved.column, solved.values, True)
            case Call("diff"):
                inner = arguments_of(node)["x"]
                earlier = self._numbers(inner, step - periods_back(node, RowScope(data)), data)
                return None if earlier is None else self.assign(inner, step, values + earlier, data)
            case Binary(operator, left, right) if operator in _OPERANDS:
                for solve, wanted, other in zip(
                    _OPERANDS[operator], (left, right), (right, left), strict=True
                ):
                    if (known := self._numbers(other, step, data)) is not None:
                        return self.assign(wanted, step, solve(values, known), data)
        return None

    def _numbers(self, node: Node, step: int, data: BaseDataset) -> Numbers | None:
        try:
            return self.values(node, step, data).cast(pl.Float64).to_numpy()
        except UnknownValue:
            return None

    def remember(self, node: Node, step: int, values: Numbers, data: BaseDataset) -> None:
        self._known[_key(node, data), step] = Value(pl.lit(pl.Series(values)), "number")

    def known(self, node: Node, step: int, data: BaseDataset) -> Value | None:
        return self._known.get((_key(node, data), step))

    def column(self, name: str, step: int, data: BaseDataset) -> Value:
        recipe = data.columns[name].recipe
        if (stored := self.stored(Name(name), step, data)) and not (recipe and step > 0):
            return stored
        if recipe:
            try:
                values = self.values(recipe.node, step, recipe.before)
            except UnknownValue:
                if stored:
                    return stored
                raise
            self._known[data.columns[name].key, step] = value = value_of(pl.lit(values), values.dtype)
            return value
        if step > 0 and (calendar := self._calendar(name, step, data)):
            return calendar
        raise self.unknown(quoted(name), step)

    def _calendar(self, name: str, step: int, data: BaseDataset) -> Value | None:
        """The columns that only say which period, or which unit, a row is of."""
        if name == data.unit:
            return self.stored(Name(name), 0, data)
        if (time := self.times.slice(step - 1, 1)).null_count() or time.is_empty():
            return None
        if name == data.time and data.schema[name] == time.dtype:
            return _constant(time, value_of(pl.lit(time), time.dtype))
        part = calendar_part(name) if name in map(data.find, data.spec.time_parts) else None
        if part and data.schema[name].is_numeric():
            return _constant(getattr(time.dt, part)().cast(pl.Float64), Value(pl.lit(0), "number"))
        return None

    def stored(self, node: Node, step: int, data: BaseDataset) -> Value | None:
        """The data's own value, unless it would give an outcome away."""
        if step not in self._rows or (step > 0 and self._hidden & set(variable_of(node, data).inputs)):
            return None
        if (key := _key(node, data)) not in self._columns:
            current = self.data.names_by_key.get(key)  # type: ignore[call-overload]
            source, node = (self.data, Name(current)) if current else (data, node)
            value = compile_node(node, RowScope(source))
            self._columns[key] = source.frame.select(ROW, value=value.expr).collect(), value
        frame, value = self._columns[key]
        found = frame["value"].filter(frame[ROW] == self._rows[step][0]).drop_nulls()
        return _constant(found, value) if len(found) else None

    def unknown(self, name: str, step: int) -> UnknownValue:
        time = self.times[step - 1] if 0 < step <= len(self.times) else self._rows.get(step, (0, None))[1]
        when = f"at step {step}" if time is None else f"in {self.data.period_text(time)}"
        if step <= 0:
            remedy = "Fill in that value, or end the model's `subset` before it."
            return UnknownValue(
                f"the forecast starts from the value of `{name}` {when}, which is missing", remedy
            )
        return UnknownValue(
            f"the forecast needs the value of `{name}` {when}",
            f"Write `forecast: {{steps: {len(self.times)}, at: {{{name}: VALUE}}}}`, with a value or a list, "
            "or add rows for those periods to the data, with the outcome left empty.",
        )


def _constant(one: pl.Series, like: Value) -> Value:
    return Value(pl.lit(one).first(), like.type, like.levels)


def _key(node: Node, data: BaseDataset) -> Hashable:
    """The same for a column under any of its names, and different for two columns that had one name."""
    keys = tuple(data.columns[name].key for name in filter(None, map(data.find, names_in(node))))
    return keys[0] if isinstance(node, Name) and keys else (text_of(node), keys)


class _StepScope(RowScope):
    def __init__(self, data: BaseDataset, paths: Paths, step: int) -> None:
        super().__init__(data)
        self.paths, self.step = paths, step

    def resolve(self, node: Node) -> Value | None:
        paths, step, data = self.paths, self.step, self.data
        if known := paths.known(node, step, data):
            return known
        match node:
            case Name(name) if data.find(name):
                return paths.column(data.resolve(name), step, data)
            case Call("lag" | "lead"):
                return self._at(arguments_of(node)["x"], step - periods_back(node, RowScope(data)))
            case Call("diff", arguments, keywords):
                return self._at(Binary("-", arguments_of(node)["x"], Call("lag", arguments, keywords)), step)
            case Call("scale"):
                return self._at(standardized(arguments_of(node)["x"], node), step)
            case Call() if is_summary(node) or needs_other_rows(node):
                is_fixed = is_summary(node) and "by" not in arguments_of(node)
                if stored := paths.stored(node, 0 if is_fixed else step, data):
                    return stored
                if node.function != "cumsum" or step <= 0:
                    raise paths.unknown(text_of(node), step)
                total = self._at(node, step - 1).expr + self._at(arguments_of(node)["x"], step).expr
                values = paths.frame.with_columns(value=total)["value"]
                paths.remember(node, step, values.to_numpy(), data)
                return paths.known(node, step, data)
        return None

    def _at(self, node: Node, step: int) -> Value:
        return compile_node(node, _StepScope(self.data, self.paths, step))

    def are_whole(self, numbers: pl.Expr) -> bool:
        return bool(self.paths.frame.select(all_whole(numbers)).item())

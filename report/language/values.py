"""A compiled expression with its type, and the scope that gives names their meaning."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias

import polars as pl

from report.errors import ReportError, suggest
from report.language.nodes import Call, Constant, Name, Node, Param, text_of
from report.spec.model import Param as ParamValue

ValueType: TypeAlias = Literal["number", "text", "logical", "date", "missing"]
_MILLISECONDS_IN_A_DAY = 86_400_000


@dataclass(frozen=True)
class Value:
    """A number is always Float64. Null is missing; NaN and infinity are undefined, and refused when used.

    `levels` are the categories in their own order, where the expression gives them one.
    """

    expr: pl.Expr
    type: ValueType
    levels: tuple[str, ...] = ()


def type_of(dtype: pl.DataType) -> ValueType:
    if dtype.is_numeric() or dtype == pl.Null:
        return "number"
    if dtype == pl.Boolean:
        return "logical"
    return "date" if dtype in (pl.Date, pl.Datetime) else "text"


def value_of(expr: pl.Expr, dtype: pl.DataType) -> Value:
    kind = type_of(dtype)
    if kind == "number":
        return Value(expr.cast(pl.Float64), kind)
    return Value(expr.cast(pl.String) if kind == "text" else expr, kind)


def number_of(expr: pl.Expr, kind: ValueType) -> pl.Expr:
    """A condition counts as 0 or 1, and a date as its days since 1970, as in R."""
    if kind == "date":
        return expr.dt.epoch("ms") / _MILLISECONDS_IN_A_DAY
    return expr if kind == "number" else expr.cast(pl.Float64)


def date_of(days: pl.Expr) -> pl.Expr:
    """The time this many days after 1970 began. Outside the years 1 to 9999 it is missing."""
    known = pl.when(pl.field("days").is_between(-719_162, 2_932_896)).then(pl.field("days"))
    days = pl.struct(days=days).struct.with_fields(days=known).struct.field("days")
    return (days * _MILLISECONDS_IN_A_DAY).round().cast(pl.Int64).cast(pl.Datetime("ms"))


def literal(value: object) -> Value:
    if value is None:
        return Value(pl.lit(None), "missing")
    if isinstance(value, bool):
        return Value(pl.lit(value), "logical")
    if isinstance(value, int | float):
        return Value(pl.lit(float(value), dtype=pl.Float64), "number")
    return Value(pl.lit(value), "text" if isinstance(value, str) else "date")


class Scope:
    """What an expression can see. This one has params alone; others add columns or results."""

    def __init__(self, params: Mapping[str, ParamValue]) -> None:
        self.params = params

    def param(self, name: str) -> ParamValue:
        if name not in self.params:
            raise ReportError(f"unknown param `${name}`", suggest(name, self.params, "params"))
        return self.params[name]

    def resolve(self, node: Node) -> Value | None:
        """The value of a node that this scope knows, asked before the node is taken apart."""
        return None

    def unknown(self, name: Name) -> ReportError:
        return ReportError(f"unknown name `{name.name}`")

    def as_date(self, node: Node, value: Value) -> Value:
        """Text or a number read as a date. A value that is none comes back unchanged."""
        if value.type == "text" and isinstance(node, Constant | Param):
            with suppress(ValueError):
                return literal(date.fromisoformat(pl.select(value.expr).item()))
        return value

    def are_whole(self, numbers: pl.Expr) -> bool:
        """Whether these are known to be whole numbers."""
        return bool(pl.select(all_whole(numbers)).item())

    def as_labels(self, node: Node, value: Value, label: Node) -> Value:
        """Coded numbers as their value labels, to compare with `label`. Others come back unchanged."""
        return value

    def pinned(self, value: Value) -> Value:
        """A value that looks at other rows, fixed so that it stays the same inside any group."""
        return value

    def lagged(self, call: Call, value: Value, periods: int) -> Value:
        raise _needs_rows(call)

    def summarized(self, call: Call, summary: Value, by: tuple[str, ...]) -> Value:
        raise _needs_rows(call)

    def windowed(self, call: Call, values: Value, by: tuple[str, ...]) -> Value:
        """Ranks or running sums, which have a value for each row of a group."""
        raise _needs_rows(call)


def all_whole(numbers: pl.Expr) -> pl.Expr:
    """To the millisecond, if they are days."""
    return (((numbers + 0.5) % 1 - 0.5).abs().fill_nan(None) < 1e-9).all()


def _needs_rows(call: Call) -> ReportError:
    return ReportError(f"`{text_of(call)}` needs rows of data", "Use it in a formula or in `derive`.")

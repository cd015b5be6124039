"""A compiled expression with its type, and the scope that gives names their meaning."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import polars as pl

from report.errors import ReportError, suggest
from report.language.nodes import Call, Name, Node, text_of
from report.spec.model import Param as ParamValue

ValueType: TypeAlias = Literal["number", "text", "logical", "date", "missing"]
_MILLISECONDS_IN_A_DAY = 86_400_000


@dataclass(frozen=True)
class Value:
    """A number is always Float64. Null is missing; NaN and infinity are undefined, and refused when used."""

    expr: pl.Expr
    type: ValueType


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
        return value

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


def _needs_rows(call: Call) -> ReportError:
    return ReportError(f"`{text_of(call)}` needs rows of data", "Use it in a formula or in `derive`.")

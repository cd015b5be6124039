"""A call's arguments, compiled as the type that the function needs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import polars as pl

from report.errors import ReportError
from report.language.nodes import Call, Constant, Name, Node, Param, text_of, ungrouped
from report.language.values import Scope, Value, ValueType, number_of


class Operands(ABC):
    """What a function of the language may ask of the compiler."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.steps = 0

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    def repeated(self, node: Node, times: int) -> Value:
        """A value that the result will hold this many times, which counts towards the limit on steps."""
        before = self.steps
        value = self.value(node)
        self.steps += (times - 1) * (self.steps - before)
        return value

    def number(self, node: Node, times: int = 1) -> pl.Expr:
        return as_number(node, self.repeated(node, times))

    def logical(self, node: Node) -> pl.Expr:
        value = self.value(node)
        if value.type in ("text", "date"):
            raise ReportError(f"`{text_of(node)}` is not a condition", "Compare it with ==, < or %in%.")
        return value.expr.fill_nan(None) != 0 if value.type == "number" else value.expr.cast(pl.Boolean)

    def date(self, node: Node) -> pl.Expr:
        value = self.scope.as_date(node, self.value(node))
        if value.type != "date":
            raise ReportError(
                f"`{text_of(node)}` is not a date", "Give a column of dates such as 2020-12-31."
            )
        return value.expr

    def alike(self, nodes: Sequence[Node], values: Sequence[Value]) -> tuple[list[pl.Expr], ValueType]:
        """Values as one type. Beside a number, a condition is 0 or 1."""
        typed = {
            value.type: node for node, value in zip(nodes, values, strict=True) if value.type != "missing"
        }
        if typed.keys() == {"number", "logical"}:
            return [value.expr.cast(pl.Float64) for value in values], "number"
        if len(typed) > 1:
            first, second, *_ = (f"`{text_of(node)}` ({kind})" for kind, node in typed.items())
            raise ReportError(
                f"{first} and {second} differ in type",
                'Quote text and dates, as in "1980Q1", and leave numbers bare. year(x) gives a date\'s year.',
            )
        return [value.expr for value in values], next(iter(typed), "missing")

    def constant(self, node: Node, kind: ValueType) -> Any:
        """An argument that must be the same for every row."""
        value = self.value(node)
        if (
            value.type != kind
            or not is_constant(value.expr)
            or (found := pl.select(value.expr).item()) is None
        ):
            wanted = {"text": "text in quotes", "logical": "TRUE or FALSE"}.get(kind, "a number")
            raise ReportError(
                f"`{text_of(node)}` must be one {kind} value, the same for every row", f"Write {wanted}."
            )
        return found

    def flag(self, node: Node | None, *, default: bool = False) -> bool:
        if node in (Name("T"), Name("F")):
            return node == Name("T")
        return default if node is None else bool(self.constant(node, "logical"))

    def listed(self, node: Node) -> Sequence[Node]:
        """The members of `c(...)` or of a list param. Anything else is a list of one."""
        match ungrouped(node):
            case Call("c", members, ()):
                return [each for member in members for each in self.listed(member)]
            case Param(name) if isinstance(values := self.scope.param(name), tuple | list):
                return list(map(Constant, values))
        return [node]


def as_number(node: Node, value: Value) -> pl.Expr:
    if value.type == "text":
        raise ReportError(
            f"`{text_of(node)}` is text, and a number is needed here",
            "Compare it with quoted text, or set its type under `types` in the dataset.",
        )
    return number_of(value.expr, value.type)


def is_constant(expr: pl.Expr) -> bool:
    return not expr.meta.root_names() and pl.select(expr).height == 1


def defined(value: Value) -> pl.Expr:
    """With NaN as missing, as R's `is.na` takes it."""
    return value.expr.fill_nan(None) if value.type == "number" else value.expr

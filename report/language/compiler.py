"""A syntax tree compiled to a polars expression. Types are checked here, so that the errors are ours."""

import math

import polars as pl

from report.errors import ReportError
from report.language.functions import (
    ARITHMETIC,
    COMPARE,
    DATE_PARTS,
    FACTORS,
    ROW_WISE,
    SUMMARIES,
    WRAPPERS,
    arguments_of,
    grouping_of,
    is_summary,
    logarithm,
    rounded,
    standardized,
)
from report.language.nodes import (
    Binary,
    Call,
    Constant,
    Group,
    Name,
    Node,
    Param,
    Unary,
    text_of,
    ungrouped,
)
from report.language.values import Scope, Value, literal, number_of

MAX_STEPS = 20_000
_MISPLACED = {
    "=": "To compare, write `==`.",
    "~": "`~` belongs in a model's formula.",
    ":": "To multiply, write `*`; a range such as 1:3 follows `%in%`.",
}


def compile_node(node: Node, scope: Scope) -> Value:
    return _Compiler(scope).value(node)


def compile_condition(node: Node, scope: Scope) -> pl.Expr:
    return _Compiler(scope).logical(node)


def whole_number(node: Node | None, scope: Scope, default: int) -> int:
    """An argument that must be known before any row is seen, such as a number of lags."""
    if node is None:
        return default
    value = pl.select(_Compiler(Scope(scope.params)).number(node)).item()
    if value is None or not (abs(value) <= 1e6 and value == int(value)):
        raise ReportError(f"`{text_of(node)}` is not a whole number up to a million", "Write one, such as 2.")
    return int(value)


class _Compiler:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.steps = 0
        self.open_summaries = 0

    def value(self, node: Node) -> Value:
        # scale, diff and lag repeat their argument, so a short text could otherwise grow without bound.
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise ReportError(
                f"the expression takes more than the limit of {MAX_STEPS:,} operations",
                "Split it into steps with `derive`.",
            )
        if (known := self.scope.resolve(node)) is not None:
            return known
        match node:
            case Constant(constant):
                return literal(constant)
            case Name("pi"):
                return literal(math.pi)
            case Name():
                raise self.scope.unknown(node)
            case Param(name):
                if isinstance(bound := self.scope.param(name), tuple | list):
                    raise ReportError(f"`${name}` is a list", f"Use it as `x %in% ${name}`.")
                return literal(bound)
            case Group(inner):
                return self.value(inner)
            case Unary("!", operand):
                return Value(~self.logical(operand), "logical")
            case Unary(sign, operand):
                return Value(-self.number(operand) if sign == "-" else self.number(operand), "number")
            case Binary():
                return self.binary(node)
            case Call():
                return self.call(node, arguments_of(node))
        raise ReportError(f"unexpected [ ] in `{text_of(node)}`", "Put such a column's name in backticks.")

    def number(self, node: Node) -> pl.Expr:
        value = self.value(node)
        if value.type == "text":
            raise ReportError(
                f"`{text_of(node)}` is text, and a number is needed here",
                "Compare it with quoted text, or set its type under `types` in the dataset.",
            )
        return number_of(value.expr, value.type)

    def logical(self, node: Node) -> pl.Expr:
        value = self.value(node)
        if value.type in ("text", "date"):
            raise ReportError(f"`{text_of(node)}` is not a condition", "Compare it with ==, < or %in%.")
        return value.expr.fill_nan(None) != 0 if value.type == "number" else value.expr.cast(pl.Boolean)

    def binary(self, node: Binary) -> Value:
        operator, left, right = node.operator, node.left, node.right
        if operator in ARITHMETIC:
            return Value(ARITHMETIC[operator](self.number(left), self.number(right)), "number")
        if operator in COMPARE:
            return Value(self.compare(operator, left, right), "logical")
        if operator == "%in%":
            return Value(self.membership(left, ungrouped(right)).fill_null(False), "logical")
        if operator in ("&", "|"):
            first, second = self.logical(left), self.logical(right)
            return Value(first & second if operator == "&" else first | second, "logical")
        raise ReportError(f"unexpected `{operator}` in `{text_of(node)}`", _MISPLACED[operator])

    def compare(self, operator: str, left: Node, right: Node) -> pl.Expr:
        first, second = self.value(left), self.value(right)
        if "missing" in (first.type, second.type):
            raise ReportError("a comparison with NA is never true", "Write is.na(x) or !is.na(x).")
        if {first.type, second.type} == {"date", "text"}:
            first, second = self.scope.as_date(left, first), self.scope.as_date(right, second)
        if {first.type, second.type} == {"number", "text"} and operator in ("==", "!="):
            first, second = (
                self.scope.as_labels(left, first, right),
                self.scope.as_labels(right, second, left),
            )
        first, second = self.alike(left, first, right, second)
        if first.type == "text" and operator not in ("==", "!="):
            # In the order of levels, not of code points, where Z comes before a.
            return COMPARE[operator](first.expr.str.to_lowercase(), second.expr.str.to_lowercase())
        if first.type == "number":
            # polars sorts NaN above every number, so it would pass `x > 0`.
            return COMPARE[operator](first.expr.fill_nan(None), second.expr.fill_nan(None))
        return COMPARE[operator](first.expr, second.expr)

    def alike(self, left: Node, first: Value, right: Node, second: Value) -> tuple[Value, Value]:
        types = {first.type, second.type} - {"missing"}
        if types == {"number", "logical"}:
            return Value(first.expr.cast(pl.Float64), "number"), Value(second.expr.cast(pl.Float64), "number")
        if len(types) > 1:
            raise ReportError(
                f"`{text_of(left)}` ({first.type}) and `{text_of(right)}` ({second.type}) differ in type",
                'Quote text and dates, as in "1980Q1", and leave numbers bare. year(x) gives a date\'s year.',
            )
        return first, second

    def membership(self, item: Node, collection: Node) -> pl.Expr:
        match collection:
            case Binary(":", low, high):
                number, start, end = self.number(item), self.number(low), self.number(high)
                within = number.is_between(start, end) | number.is_between(end, start)
                return within & ((number - start) % 1 == 0)
            case Call("c", members, ()) if members:
                return pl.any_horizontal(self.membership(item, member) for member in members)
            case Param(name) if isinstance(values := self.scope.param(name), tuple | list) and values:
                return self.membership(item, Call("c", tuple(map(Constant, values))))
            case Constant(None):
                return self.value(Call("is.na", (item,))).expr
            case Constant() | Param() | Unary("-", Constant()):
                return self.compare("==", item, collection)
        raise ReportError(
            f"`%in%` takes a list of values, not `{text_of(collection)}`", 'Write x %in% c("a", "b").'
        )

    def call(self, call: Call, given: dict[str, Node]) -> Value:
        function = call.function
        if function == "ifelse":
            return self.ifelse(given["test"], given["yes"], given["no"])
        if is_summary(call):
            return self.summarized(call, given.get("x"), grouping_of(given.get("by")))
        x = given["x"]
        if function in DATE_PARTS:
            return Value(DATE_PARTS[function](self.date(x)).cast(pl.Float64), "number")
        if function in WRAPPERS:
            return self.value(x)
        match function:
            case "as.numeric" if isinstance(x, Call) and x.function in FACTORS:
                raise ReportError(
                    f"`{text_of(call)}` would number the levels", "Use the column itself, or `ifelse`."
                )
            case "is.na":
                value = self.value(x)
                known = value.expr.fill_nan(None) if value.type == "number" else value.expr
                return Value(known.is_null(), "logical")
            case "lag":
                periods = whole_number(given.get("k"), self.scope, 1)
                return self.across_rows(self.scope.lagged(call, self.value(x), periods))
            case "diff":
                return self.value(Binary("-", x, Call("lag", call.arguments, call.keywords)))
            case "scale":
                return self.value(standardized(x, call))
            case "round":
                digits = whole_number(given.get("digits"), self.scope, 0)
                return Value(rounded(self.number(x), digits), "number")
            case "log" if "base" in given:
                return Value(logarithm(self.number(x), self.number(given["base"])), "number")
        return Value(ROW_WISE[function](self.number(x)), "number")

    def ifelse(self, test: Node, yes: Node, no: Node) -> Value:
        condition = self.logical(test)
        first, second = self.alike(yes, self.value(yes), no, self.value(no))
        kind = second.type if first.type == "missing" else first.type
        return Value(pl.when(condition).then(first.expr).when(~condition).then(second.expr), kind)

    def summarized(self, call: Call, x: Node | None, by: tuple[str, ...]) -> Value:
        self.open_summaries += 1
        summary = self.summary(call.function, x)
        self.open_summaries -= 1
        value = self.scope.summarized(call, summary, by)
        return self.across_rows(value) if by else value

    def across_rows(self, value: Value) -> Value:
        """Inside a summary by groups, polars would show a lag or another grouping only one group's rows."""
        return self.scope.pinned(value) if self.open_summaries else value

    def summary(self, function: str, x: Node | None) -> Value:
        if x is None:
            return Value(pl.len().cast(pl.Float64), "number")
        if function in ("min", "max") and (value := self.value(x)).type in ("date", "text"):
            return Value(value.expr.min() if function == "min" else value.expr.max(), value.type)
        return Value(SUMMARIES[function](self.number(x)), "number")

    def date(self, node: Node) -> pl.Expr:
        value = self.scope.as_date(node, self.value(node))
        if value.type != "date":
            raise ReportError(
                f"`{text_of(node)}` is not a date", "Give a column of dates such as 2020-12-31."
            )
        return value.expr

"""A syntax tree compiled to a polars expression. Types are checked here, so that the errors are ours."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import polars as pl

from report.errors import ReportError
from report.language import bins, choices, over_rows, strings
from report.language.days import sum_or_difference
from report.language.functions import (
    ARITHMETIC,
    COMPARE,
    DATE_PARTS,
    FACTORS,
    ROW_WISE,
    WINDOWS,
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
from report.language.operands import Operands, defined
from report.language.values import Scope, Value, literal

MAX_STEPS = 20_000
_MISPLACED = {
    "=": "To compare, write `==`.",
    "~": "`~` belongs in a model's formula.",
    ":": "To multiply, write `*`; a range such as 1:3 follows `%in%`.",
}
_COMPOSED: dict[str, Callable[[Operands, Call, Mapping[str, Node]], Value]] = {
    "ifelse": choices.ifelse,
    "case_when": choices.case_when,
    "coalesce": choices.coalesce,
    **dict.fromkeys(("pmin", "pmax"), choices.extreme),
    "cut": bins.cut,
    "substr": strings.substr,
    **dict.fromkeys(("paste", "paste0"), strings.paste),
    **dict.fromkeys(("startsWith", "endsWith"), strings.affix),
    "grepl": strings.grepl,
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


def periods_back(call: Call, scope: Scope) -> int:
    """How far `lag`, `diff` or `lead` looks back; negative for ahead."""
    given = arguments_of(call)
    periods = whole_number(given.get("k", given.get("n")), scope, 1)
    return -periods if call.function == "lead" else periods


class _Compiler(Operands):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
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
            case Name("Inf"):
                return literal(math.inf)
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

    def binary(self, node: Binary) -> Value:
        operator, left, right = node.operator, node.left, node.right
        if operator in ("+", "-"):
            return sum_or_difference(self, node)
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
        both, kind = self.alike((left, right), (first, second))
        first, second = (Value(each, kind) for each in both)
        if first.type == "text" and operator not in ("==", "!="):
            # In the order of levels, not of code points, where Z comes before a.
            return COMPARE[operator](first.expr.str.to_lowercase(), second.expr.str.to_lowercase())
        if first.type == "number":
            # polars sorts NaN above every number, so it would pass `x > 0`.
            return COMPARE[operator](first.expr.fill_nan(None), second.expr.fill_nan(None))
        return COMPARE[operator](first.expr, second.expr)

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
        if function in _COMPOSED:
            return _COMPOSED[function](self, call, given)
        if is_summary(call) or function in WINDOWS:
            return self.over_rows(call, given)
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
                return Value(defined(self.value(x)).is_null(), "logical")
            case "as.Date":
                return Value(self.date(x).cast(pl.Date), "date")
            case "lag" | "lead":
                value = self.value(x)
                moved = self.scope.lagged(call, value, periods_back(call, self.scope))
                return replace(self.across_rows(moved), levels=value.levels)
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

    def over_rows(self, call: Call, given: Mapping[str, Node]) -> Value:
        by = grouping_of(given.get("by"))
        self.open_summaries += 1
        within = (over_rows.summary if is_summary(call) else over_rows.window)(self, call, given)
        self.open_summaries -= 1
        if not is_summary(call):
            return self.scope.windowed(call, within, by)
        value = self.scope.summarized(call, within, by)
        return replace(self.across_rows(value) if by else value, levels=within.levels)

    def across_rows(self, value: Value) -> Value:
        """Inside a summary by groups, polars would show a lag or another grouping only one group's rows."""
        return self.scope.pinned(value) if self.open_summaries else value

"""Functions that choose among their arguments, row by row."""

from collections.abc import Mapping, Sequence

import polars as pl

from report.errors import ReportError
from report.language.nodes import Binary, Call, Constant, Node, text_of
from report.language.operands import Operands, defined
from report.language.values import Value, ValueType


def ifelse(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    condition = operands.logical(given["test"])
    (yes, no), kind = _one_type(operands, [given["yes"], given["no"]])
    return Value(pl.when(condition).then(yes).when(~condition).then(no), kind)


def case_when(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    """As dplyr: the first condition that is true wins, and one that is missing is passed over."""
    cases = [each for each in call.arguments if isinstance(each, Binary) and each.operator == "~"]
    if len(cases) < len(call.arguments):
        raise ReportError(
            f"each case of `{text_of(call)}` needs a condition, `~` and a value",
            'Write case_when(x < 0 ~ "loss", x > 0 ~ "gain", .default = "even").',
        )
    default = given.get(".default", Constant(None))
    (*values, otherwise), kind = _one_type(operands, [*(case.right for case in cases), default])
    chain = pl.when(False).then(None)
    for case, value in zip(cases, values, strict=True):
        chain = chain.when(operands.logical(case.left)).then(value)  # type: ignore[assignment]
    return Value(chain.otherwise(otherwise), kind)


def coalesce(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    values, kind = _one_type(operands, call.arguments)
    return Value(pl.coalesce(defined(Value(each, kind)) for each in values), kind)


def extreme(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    """`pmin` and `pmax`, which are missing where any argument is, unless `na.rm = TRUE`."""
    values, kind = _one_type(operands, call.arguments, times=3)
    if kind == "text":
        raise ReportError(f"`{text_of(call)}` takes numbers or dates, not text", "Use `ifelse` for text.")
    if kind != "date":
        values, kind = [each.cast(pl.Float64) for each in values], "number"
    pick = pl.min_horizontal if call.function == "pmin" else pl.max_horizontal
    found = pick(defined(Value(each, kind)) for each in values)
    if operands.flag(given.get("na.rm")):
        return Value(found, kind)
    if kind == "number":
        found = (
            pl.when(pl.any_horizontal(each.is_nan() for each in values)).then(float("nan")).otherwise(found)
        )
    return Value(pl.when(pl.all_horizontal(each.is_not_null() for each in values)).then(found), kind)


def _one_type(operands: Operands, nodes: Sequence[Node], times: int = 1) -> tuple[list[pl.Expr], ValueType]:
    values = [operands.repeated(node, times) for node in nodes]
    if {value.type for value in values} >= {"date", "text"}:
        values = list(map(operands.scope.as_date, nodes, values))
    exprs, kind = operands.alike(nodes, values)
    return [each.cast(pl.Float64) for each in exprs] if kind == "number" else exprs, kind

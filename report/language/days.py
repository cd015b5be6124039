"""Sums and differences, in which a date counts in days."""

import re

import polars as pl

from report.language.functions import ARITHMETIC
from report.language.nodes import Binary, Node
from report.language.operands import Operands, as_number, is_constant
from report.language.values import Value, date_of

_STARTS_AS_A_DATE = re.compile(r"\d{4}[-/年Q]")


def sum_or_difference(operands: Operands, node: Binary) -> Value:
    """As in R, a date and a number give a date, and two dates give a number."""
    left, right = (_dated(operands, side) for side in (node.left, node.right))
    days = ARITHMETIC[node.operator](as_number(node.left, left), as_number(node.right, right))
    if (left.type == "date") == (right.type == "date") or (node.operator, right.type) == ("-", "date"):
        return Value(days, "number")
    if operands.scope.are_whole(days):
        return Value(date_of(days).cast(pl.Date), "date")
    return Value(date_of(days), "date")


def _dated(operands: Operands, node: Node) -> Value:
    """Text such as `$run_date` is read as a date."""
    value = operands.value(node)
    if value.type == "text" and is_constant(value.expr):
        text = pl.select(value.expr).item()
        return operands.scope.as_date(node, value) if _STARTS_AS_A_DATE.match(text or "") else value
    return value

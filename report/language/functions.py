"""The functions of the language that take numbers, and the arithmetic operators."""

import operator
from collections.abc import Callable

import polars as pl


def _divide(top: pl.Expr, bottom: pl.Expr) -> pl.Expr:
    """0/0 is missing, as in R. The struct lets each side be computed once."""
    both_zero = (pl.field("top") == 0) & (pl.field("bottom") == 0)
    quotient = pl.when(~both_zero).then(pl.field("top") / pl.field("bottom"))
    return pl.struct(top=top, bottom=bottom).struct.with_fields(quotient=quotient).struct.field("quotient")


ARITHMETIC: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "^": operator.pow,
    "%%": operator.mod,
}
COMPARE: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ROW_WISE: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "log": pl.Expr.log,
    "log1p": pl.Expr.log1p,
    "log10": pl.Expr.log10,
    "exp": pl.Expr.exp,
    "sqrt": pl.Expr.sqrt,
    "abs": pl.Expr.abs,
    "sin": pl.Expr.sin,
    "cos": pl.Expr.cos,
    "atan": pl.Expr.arctan,
    "floor": pl.Expr.floor,
    "ceiling": pl.Expr.ceil,
    "as.numeric": lambda number: number,
}
DATE_PARTS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "year": lambda date: date.dt.year(),
    "quarter": lambda date: date.dt.quarter(),
    "month": lambda date: date.dt.month(),
}
SUMMARIES: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "mean": pl.Expr.mean,
    # A group with no values has no total; polars would give 0.
    "sum": lambda values: pl.when(values.count() > 0).then(values.sum()),
    "sd": pl.Expr.std,
    "min": pl.Expr.nan_min,
    "max": pl.Expr.nan_max,
    "median": pl.Expr.median,
}

#: Each function's parameters. One ending in ? may be left out.
SIGNATURES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys([*ROW_WISE, *DATE_PARTS, "I", "factor", "as.factor", "is.na"], ("x",)),
    **dict.fromkeys(SUMMARIES, ("x", "by?", "na.rm?")),
    "scale": ("x", "by?"),
    "log": ("x", "base?"),
    "round": ("x", "digits?"),
    "ifelse": ("test", "yes", "no"),
    "lag": ("x", "k?"),
    "diff": ("x", "k?"),
    "n": ("by?",),
}

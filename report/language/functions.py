"""The functions of the language and their arguments, and the arithmetic operators."""

import operator
from collections.abc import Callable

import polars as pl

from report.errors import ReportError, suggest
from report.language.nodes import Binary, Call, Constant, Name, Node, text_of

_X, _Y = pl.field("x"), pl.field("y")


def _of_pair(x: pl.Expr, y: pl.Expr, result: pl.Expr) -> pl.Expr:
    """`result`, written in _X and _Y. In a struct each is computed once, and a constant becomes a column.

    polars divides by a constant through its reciprocal, which makes 6 / 10 differ from 0.6.
    """
    return pl.struct(x=x, y=y).struct.with_fields(result=result).struct.field("result")


def _divide(top: pl.Expr, bottom: pl.Expr) -> pl.Expr:
    """0/0 is missing, as in R."""
    return _of_pair(top, bottom, pl.when((_X != 0) | (_Y != 0)).then(_X / _Y))


def logarithm(number: pl.Expr, base: pl.Expr) -> pl.Expr:
    """Exact at whole powers, where a ratio of logarithms would put log10(1000) just under 3."""
    ratio = _X.log() / _Y.log()
    return _of_pair(number, base, pl.when(_Y.pow(ratio.round()) == _X).then(ratio.round()).otherwise(ratio))


def rounded(number: pl.Expr, digits: int) -> pl.Expr:
    """As R: the nearer of the two candidates as they are stored, and the even one of a tie."""
    # A power of ten below 1 has no exact form, so negative digits divide where positive ones multiply.
    scale, back = (operator.mul, operator.truediv) if digits >= 0 else (operator.truediv, operator.mul)
    low, high = scale(_X, _Y).floor(), scale(_X, _Y).ceil()
    excess = (back(high, _Y) - _X) - (_X - back(low, _Y))
    nearer = pl.when((excess < 0) | ((excess == 0) & (low % 2 == 1))).then(high).otherwise(low)
    result = pl.when(low.abs() < 2.0**52).then(back(nearer, _Y)).otherwise(_X)
    return _of_pair(number, pl.lit(10.0 ** min(300, abs(digits))), result)


ARITHMETIC: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "^": operator.pow,
    "%%": lambda number, modulus: _of_pair(number, modulus, _X % _Y),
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
    "log10": lambda number: logarithm(number, pl.lit(10.0)),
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
#: Summaries that, as in dplyr, skip missing values only if they are asked to.
_PICKS = ("first", "last", "n_distinct")
#: Functions of all a group's rows that give a value for each row.
WINDOWS = ("rank", "ntile", "cumsum")
FACTORS = ("factor", "as.factor")
#: These leave their argument's values as they are.
WRAPPERS = ("I", *FACTORS)

#: Each function's parameters. One ending in ? may be left out, and ... is one argument or more.
SIGNATURES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys([*ROW_WISE, *DATE_PARTS, *WRAPPERS, "is.na", "as.Date"], ("x",)),
    **dict.fromkeys(SUMMARIES, ("x", "by?", "na.rm?")),
    "scale": ("x", "by?"),
    "log": ("x", "base?"),
    "round": ("x", "digits?"),
    "ifelse": ("test", "yes", "no"),
    "lag": ("x", "k?"),
    "diff": ("x", "k?"),
    "lead": ("x", "n?"),
    "n": ("by?",),
    "quantile": ("x", "probs?", "by?", "na.rm?"),
    **dict.fromkeys(_PICKS, ("x", "by?", "na.rm?", "na_rm?")),
    "rank": ("x", "by?", "ties.method?"),
    "ntile": ("x", "n", "by?"),
    "cumsum": ("x", "by?"),
    **dict.fromkeys(("pmin", "pmax"), ("...", "na.rm?")),
    **dict.fromkeys(("coalesce", "paste0"), ("...",)),
    "case_when": ("...", ".default?"),
    "cut": ("x", "breaks", "labels?", "include.lowest?", "right?"),
    "substr": ("x", "start", "stop"),
    "paste": ("...", "sep?"),
    "startsWith": ("x", "prefix"),
    "endsWith": ("x", "suffix"),
    "grepl": ("pattern", "x", "ignore.case?", "fixed?"),
}
_OTHER_NAMES = {"ln": "log", "std": "sd", "avg": "mean", "C": "factor", "L": "lag"}
_OTHER_NAMES |= {"xtile": "ntile", "min_rank": "rank", "if_else": "ifelse", "str_detect": "grepl"}
_BY_NAME_ONLY = ("by", "na.rm", "na_rm", "ties.method", "fixed")
_ADVICE = {
    **{
        name: f"{name}() is a term of a model's formula, and cannot be inside an expression: y ~ {example}."
        for name, example in (("poly", "poly(x, 2)"), ("offset", "x + offset(z)"), ("i", "i(year, treat)"))
    },
    "sunab": "Write y ~ treated, with `estimator: {did: sun_abraham}`.",
    "relevel": "Choose the reference with a transform: `factor: {column: x, reference: VALUE}`.",
}


def arguments_of(call: Call) -> dict[str, Node]:
    """A call's arguments, by the names of its function's parameters."""
    if call.function not in SIGNATURES:
        remedy = suggest(_OTHER_NAMES.get(call.function, call.function), SIGNATURES, "functions")
        raise ReportError(f"unknown function `{call.function}`", _ADVICE.get(call.function, remedy))
    signature = SIGNATURES[call.function]
    names = [name.rstrip("?") for name in signature]
    positional = [name for name in names if name not in _BY_NAME_ONLY]
    arguments = call.arguments[:1] if "..." in names else call.arguments
    given = dict(zip(positional, arguments, strict=False)) | dict(call.keywords)
    required = {name for name in signature if not name.endswith("?")}
    if len(given) < len(arguments) + len(call.keywords) or not required <= set(given) <= set(names):
        shown = (name for name in names if not name.startswith("na"))
        by_name = [name for name in names if name in _BY_NAME_ONLY or "..." in names[: names.index(name)]]
        usage = ", ".join(
            f"{name} = {'group' if name == 'by' else '...'}" if name in by_name else name for name in shown
        )
        raise ReportError(f"`{text_of(call)}` has the wrong arguments", f"Write {call.function}({usage}).")
    always_skips = call.function in (*SUMMARIES, "quantile")
    if always_skips and given.get("na.rm", Constant(True)) not in (Constant(True), Name("T")):
        raise ReportError(f"`{call.function}` always skips missing values", "Leave out `na.rm`.")
    return given


def is_summary(node: Node) -> bool:
    return isinstance(node, Call) and node.function in (*SUMMARIES, *_PICKS, "quantile", "n")


def needs_other_rows(node: Node) -> bool:
    """Whether a new row's value cannot be told from that row and the data's summaries."""
    return isinstance(node, Call) and node.function in ("lag", "lead", *WINDOWS)


def standardized(x: Node, scale: Call) -> Node:
    """A call of `scale` on x, as the arithmetic that it stands for."""
    mean, sd = (Call(name, scale.arguments, scale.keywords) for name in ("mean", "sd"))
    return Binary("/", Binary("-", x, mean), sd)


def grouping_of(by: Node | None) -> tuple[str, ...]:
    groups = () if by is None else by.arguments if isinstance(by, Call) and by.function == "c" else (by,)
    if not all(isinstance(group, Name) for group in groups):
        raise ReportError("`by` takes the names of columns", "Write `by = firm` or `by = c(firm, year)`.")
    return tuple(group.name for group in groups if isinstance(group, Name))

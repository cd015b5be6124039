"""Functions of text."""

import re
from collections.abc import Mapping

import polars as pl

from report.errors import ReportError
from report.language.nodes import Call, Node
from report.language.operands import Operands
from report.language.values import Value

MAX_PATTERN = 1_000
#: In R these cover every script; in polars, ASCII alone.
_CLASSES = {
    "[:alpha:]": r"\p{Alphabetic}",
    "[:alnum:]": r"\p{Alphabetic}\d",
    "[:upper:]": r"\p{Uppercase}",
    "[:lower:]": r"\p{Lowercase}",
    "[:space:]": r"\s",
    "[:punct:]": r"\p{P}\p{S}",
}


def substr(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    """Characters are counted from 1, and `stop` is included."""
    start, stop = (
        operands.number(given[key], 2).fill_nan(None).clip(low, 2**31).cast(pl.Int64)
        for key, low in (("start", 1), ("stop", 0))
    )
    length = (stop - start + 1).clip(0)
    # In a struct a constant is spread over the rows, which `slice` does not do for its text.
    parts = pl.struct(text=_text(operands, given["x"]), offset=start - 1, length=length)
    cut = pl.field("text").str.slice(pl.field("offset"), pl.field("length"))
    known = pl.when(pl.field("length").is_not_null()).then(cut)
    return Value(parts.struct.with_fields(text=known).struct.field("text"), "text")


def paste(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    """As in R, a missing value is written NA."""
    between = "" if call.function == "paste0" else " "
    separator = operands.constant(given["sep"], "text") if "sep" in given else between
    pieces = (_text(operands, each).fill_null("NA") for each in call.arguments)
    return Value(pl.concat_str(pieces, separator=separator), "text")


def affix(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    """`startsWith` and `endsWith`."""
    text = _text(operands, given["x"]).str
    if "prefix" in given:
        return Value(text.starts_with(_text(operands, given["prefix"])), "logical")
    return Value(text.ends_with(_text(operands, given["suffix"])), "logical")


def grepl(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    """polars' regular expressions never backtrack, so the time is linear in the text."""
    written = operands.constant(given["pattern"], "text")
    if len(written) > MAX_PATTERN:
        cause = f"the pattern is longer than the limit of {MAX_PATTERN:,} characters"
        raise ReportError(cause, "For a list of values, write x %in% c(...).")
    # R's users double each backslash, since R's quotes take one away.
    pattern = written.replace("\\\\", "\\")
    if operands.flag(given.get("fixed")):
        pattern = pl.escape_regex(pattern)
    else:
        pattern = re.sub(r"\[:\w+:\]", lambda found: _CLASSES.get(found[0], found[0]), pattern)
    pattern = f"(?s{'i' * operands.flag(given.get('ignore.case'))}){pattern}"
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.ComputeError as error:
        reason = re.search(r"^error: (.*)", str(error), re.MULTILINE)
        raise ReportError(
            f"the pattern `{written}` cannot be used: {reason[1] if reason else 'it is too large'}",
            "To find the text just as it is written, add `fixed = TRUE`.",
        ) from None
    return Value(_text(operands, given["x"]).str.contains(pattern).fill_null(False), "logical")


def _text(operands: Operands, node: Node) -> pl.Expr:
    """As R's `as.character`, except that a whole number, such as a code, is always in plain digits."""
    value = operands.repeated(node, 2)
    match value.type:
        case "number":
            rounded = (
                pl.when(value.expr.abs() < 1e15).then(value.expr.round_sig_figs(15)).otherwise(value.expr)
            )
            return (rounded + 0.0).cast(pl.String).str.strip_suffix(".0").str.replace("inf", "Inf")
        case "logical":
            return value.expr.cast(pl.String).str.to_uppercase()
        case "date":
            return value.expr.cast(pl.Datetime).dt.to_string("%F %T").str.strip_suffix(" 00:00:00")
    return value.expr.cast(pl.String)

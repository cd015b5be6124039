"""Functions of all the rows of a group: summaries, which give one value, and ranks and running sums."""

from collections.abc import Mapping

import polars as pl

from report.errors import ReportError, suggest
from report.language.functions import SUMMARIES
from report.language.nodes import Call, Node, text_of
from report.language.operands import Operands, as_number, defined
from report.language.values import Value, date_of

_TIES = {"average": "average", "min": "min", "max": "max", "first": "ordinal"}


def summary(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    function = call.function
    if function == "n":
        return Value(pl.len().cast(pl.Float64), "number")
    x = given["x"]
    value = operands.repeated(x, 8 if function == "quantile" else 1)
    if function in ("first", "last", "n_distinct"):
        # As in dplyr, these take a missing value for a value unless they are told not to.
        values = defined(value)
        if operands.flag(given.get("na.rm", given.get("na_rm"))):
            values = values.drop_nulls()
        if function == "n_distinct":
            return Value(values.n_unique().cast(pl.Float64), "number")
        return Value(values.first() if function == "first" else values.last(), value.type, value.levels)
    if function in ("min", "max") and value.type in ("date", "text"):
        return Value(value.expr.min() if function == "min" else value.expr.max(), value.type)
    numbers = as_number(x, value)
    found = (
        quantile(numbers, _share(operands, given)) if function == "quantile" else SUMMARIES[function](numbers)
    )
    is_a_date = value.type == "date" and function in ("mean", "median", "quantile")
    return Value(date_of(found), "date") if is_a_date else Value(found, "number")


def quantile(values: pl.Expr, share: float) -> pl.Expr:
    """Hyndman and Fan's (1996) type 7, in R's order of operations, so that `x >= quantile` agrees at ties."""
    known = values.fill_nan(None)
    place = 1 + (known.count().cast(pl.Float64) - 1).clip(0) * share
    ordered = known.sort(nulls_last=True)
    low, high = (
        ordered.get(each.cast(pl.Int64) - 1, null_on_oob=True) for each in (place.floor(), place.ceil())
    )
    weight = place - place.floor()
    return pl.when(low == high).then(low).otherwise((1 - weight) * low + weight * high)


def _share(operands: Operands, given: Mapping[str, Node]) -> float:
    shares = operands.listed(given["probs"]) if "probs" in given else ()
    if len(shares) != 1 or not 0 <= (share := operands.constant(shares[0], "number")) <= 1:
        raise ReportError("`quantile` needs one share, from 0 to 1", "Write quantile(x, 0.75).")
    return float(share)


def window(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    """A value for each row. A missing value has no rank, and ends a running sum."""
    value = operands.repeated(given["x"], 2 if call.function == "cumsum" else 12)
    # A constant is spread over the rows, so that cumsum(1) counts them.
    x: pl.Expr = pl.when(pl.int_range(pl.len()) >= 0).then(as_number(given["x"], value))
    if call.function == "cumsum":
        return Value(pl.when(x.is_null().cum_sum() == 0).then(x.cum_sum()), "number")
    x = x.fill_nan(None)
    if call.function == "ntile":
        count = operands.constant(given["n"], "number")
        if not (1 <= count <= 2**31 and count.is_integer()):
            raise ReportError(f"`{text_of(call)}` needs a whole number of groups", "Write ntile(x, 4).")
        return Value(_ntile(x, int(count)).cast(pl.Float64), "number")
    ties = operands.constant(given["ties.method"], "text") if "ties.method" in given else "average"
    if ties not in _TIES:
        raise ReportError(f"`ties.method` cannot be `{ties}`", suggest(ties, _TIES, "methods"))
    return Value(x.rank(_TIES[ties]).cast(pl.Float64), "number")  # type: ignore[arg-type]


def _ntile(x: pl.Expr, groups: int) -> pl.Expr:
    """As dplyr: sizes differ by at most one, the larger groups come first, and ties go by row."""
    place, rows = x.rank("ordinal").cast(pl.Int64) - 1, x.count().cast(pl.Int64)
    size, larger = rows // groups, rows % groups
    return pl.max_horizontal(place // (size + 1), (place - larger) // size) + 1

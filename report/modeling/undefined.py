"""Tracing an undefined value back to the logarithm or the division that made it."""

from collections.abc import Callable, Iterator

import polars as pl

from report.data.dataset import Dataset
from report.data.index import ROW, TIME
from report.data.variables import Variable, variable_of
from report.errors import ReportError
from report.language.nodes import Binary, Call, Name, Node, text_of, walk


def undefined_value(variable: Variable, data: Dataset, select: Callable[..., pl.LazyFrame]) -> ReportError:
    """`select` evaluates expressions on the rows that are to be used."""
    for node, source in _suspects(variable.node, data, set()):
        if fault := _fault(node, source, variable, select):
            return fault
    rows = select(*_naming(data), variable.expr.alias("value")).filter(~pl.col("value").is_finite()).collect()
    if rows.is_empty():
        return ReportError(
            f"the values of `{variable.name}` are too large to add", "Rescale it with `derive`."
        )
    return ReportError(
        f"`{variable.name}` is infinite or undefined {_where(rows, data)}",
        "Mend those values, or leave the rows out with `filter`.",
    )


def _suspects(node: Node, data: Dataset, seen: set[object]) -> Iterator[tuple[Node, Dataset]]:
    for each in reversed(list(walk(node))):
        if isinstance(each, Name) and (name := data.find(each.name)):
            column = data.columns[name]
            if column.recipe and column.key not in seen:
                seen.add(column.key)
                yield from _suspects(column.recipe.node, column.recipe.before, seen)
        else:
            yield each, data


def _fault(
    node: Node, data: Dataset, variable: Variable, select: Callable[..., pl.LazyFrame]
) -> ReportError | None:
    match node:
        case Call("log" | "log10", (operand, *_)):
            bad, what, allowed = pl.col("value") <= 0, "zero or negative", "> 0"
        case Call("log1p", (operand,)):
            bad, what, allowed = pl.col("value") <= -1, "−1 or less", "> -1"
        case Call("sqrt", (operand,)):
            bad, what, allowed = pl.col("value") < 0, "negative", ">= 0"
        case Binary("/", _, operand):
            bad, what, allowed = pl.col("value") == 0, "zero", "!= 0"
        case _:
            return None
    value = variable_of(operand, data).expr.cast(pl.Float64).alias("value")
    rows = data.frame.with_columns(value).select(*_naming(data), "value").filter(bad).collect()
    if rows.is_empty():
        return None
    # A lag or a mean carries the fault to other rows, so the culprits need not be in the sample.
    used = rows.join(select(pl.col(ROW)).collect(), on=ROW, how="semi")
    name = text_of(operand)
    remedy = f"Leave those rows out with `filter: {name} {allowed}`"
    if allowed == "> 0":
        remedy += f", or, if zeros are real, use log1p({name})"
    return ReportError(
        f"`{variable.name}` is undefined: `{name}` is {what} {_where(used if used.height else rows, data)}",
        remedy + ".",
    )


def _naming(data: Dataset) -> list[pl.Expr]:
    return [pl.col(name) for name in (ROW, TIME) if name in data.schema]


def _where(rows: pl.DataFrame, data: Dataset) -> str:
    first = rows.sort(ROW).row(0, named=True)
    period = f" ({data.time} {data.period_text(first[TIME])})" if TIME in first else ""
    count = "1 row," if rows.height == 1 else f"{rows.height:,} rows, first in"
    return f"in {count} row {first[ROW]} of the data{period}"

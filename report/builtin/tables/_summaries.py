"""Summaries of columns, overall or within groups, each in one query."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import polars as pl

import report

Measure: TypeAlias = Literal["n", "missing", "mean", "sd", "min", "q1", "median", "q3", "max"]
#: Keyed by a group's place in each grouping, then by the column's place and the measure.
Summaries: TypeAlias = dict[tuple[int, ...], dict[tuple[int, Measure], float | None]]

#: Whole numbers that may well be years, and so take no thousands mark.
_YEARS = range(1800, 2101)

# Quartiles are R's default, type 7.
_MEASURES: dict[Measure, Callable[[pl.Expr], pl.Expr]] = {
    "n": pl.Expr.count,
    "missing": pl.Expr.null_count,
    "mean": pl.Expr.mean,
    "sd": pl.Expr.std,
    "min": pl.Expr.min,
    "q1": lambda values: values.quantile(0.25, "linear"),
    "median": pl.Expr.median,
    "q3": lambda values: values.quantile(0.75, "linear"),
    "max": pl.Expr.max,
}


def summarise(
    data: report.Dataset, columns: Sequence[pl.Expr], measures: Sequence[Measure], by: Sequence[pl.Expr] = ()
) -> Summaries:
    keys = [(place, measure) for place in range(len(columns)) for measure in dict.fromkeys(measures)]
    exprs = [_MEASURES[m](columns[place].cast(pl.Float64)).alias(f"{place} {m}") for place, m in keys]
    groups = [group.alias(f"by {place}") for place, group in enumerate(by)]
    found = (data.frame.group_by(groups).agg(exprs) if by else data.frame.select(exprs)).collect()
    return {
        row[: len(by)]: dict(zip(keys, row[len(by) :], strict=True))
        for row in found.iter_rows()
        if None not in row[: len(by)]
    }


def summary_cell(measure: Measure, value: float | None) -> report.Number:
    if measure in ("n", "missing"):
        return report.Number(value or 0, "count")
    if measure not in ("mean", "sd") and value is not None and value.is_integer() and abs(value) < 1e12:
        return (
            report.Number(int(value), "exact") if int(value) in _YEARS else report.Number(value, decimals=0)
        )
    return report.Number(value)

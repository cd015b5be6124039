"""Regressors that are made from the variable on a chart's axis, and so cannot be held while it moves."""

from dataclasses import dataclass

import numpy as np
import polars as pl

import report
from report.kits import charts
from report.kits.columns import NewRows, Variable
from report.kits.stats import Array

_MOST_STEPS = 40


@dataclass(frozen=True)
class Steps:
    """A dummy or a category of x. It takes each of `values` from one of `starts` to one of `ends`."""

    values: pl.Series
    starts: Array
    ends: Array

    def at(self, x: Array) -> pl.Series:
        return self.values.gather(np.searchsorted(self.starts[1:], x, side="right"))


@dataclass(frozen=True)
class Bend:
    """A number that is computed from x, though not smoothly, such as `ifelse(x > 5, x - 5, 0)`."""

    variable: Variable
    x: Variable

    def at(self, x: Array) -> pl.Series:
        given = pl.Series(x).cast(pl.Int64).cast(pl.Datetime("ms")) if self.x.type == "date" else pl.Series(x)
        rows = NewRows(given.to_frame(self.x.name), self.x.data)
        return rows.values(self.variable.node)


def tie_of(variable: Variable, x: Variable, sample: report.Sample) -> Steps | Bend | None:
    """How the variable follows x, if it does. Both may be made from a third, as around a cutoff."""
    sources = {*x.columns, *x.inputs} & {*variable.columns, *variable.inputs} & set(sample.data.schema)
    if not sources or variable.type == "date":
        return None
    first = sample.select(*map(pl.col, sorted(sources))).head(1).collect()
    if not all(_follows_from(each, first) for each in (variable, x)):
        return None
    pairs = sample.select(charts.as_number(x).alias("x"), variable.expr.alias("value")).unique().sort("x")
    runs = pairs.group_by(pl.col("value").rle_id().alias("run")).agg(
        pl.col("value").first(), start=pl.col("x").min(), end=pl.col("x").max()
    )
    found = runs.sort("run").head(_MOST_STEPS + 1).collect()
    starts, ends = found["start"].to_numpy(), found["end"].to_numpy()
    is_stepped = found.height <= _MOST_STEPS and (starts[1:] > ends[:-1]).all()
    # A number that differs from each x to the next is a slope, not a flight of steps.
    if is_stepped and (variable.is_factor or found.height == 2 or (starts < ends).mean() > 0.5):
        return Steps(found["value"], starts, ends)
    if not variable.is_factor and x.name in sources and _follows_from(variable, first.select(x.name)):
        return Bend(variable, x)
    return None


def _follows_from(variable: Variable, row: pl.DataFrame) -> bool:
    """Whether these columns of one row settle it, as they do not a lag or a group's mean."""
    try:
        NewRows(row, variable.data).values(variable.node)
    except report.ReportError:
        return False
    return True

"""The ways in which a treatment could have been assigned: who may take whose values."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.kits import stats

Places = NDArray[np.intp]


@dataclass(frozen=True)
class Assignments:
    """Each block of rows has a path of values, and blocks exchange paths within their stratum.

    A block is a row, a unit or a cluster, as `column` says. An assignment gives each block its donor.
    `paths` numbers the blocks' distinct paths, and the blocks are in the order of their `strata`.
    The data's row `rows[i]` is step `steps[i]` of block `blocks[i]`, and `cells[starts[block] + step]` is
    a row that holds that step's value.
    """

    column: str | None
    paths: Places
    strata: Places
    rows: Places
    blocks: Places
    steps: Places
    starts: Places
    cells: Places
    height: int

    def sources(self, donors: Places) -> Places:
        """For each row of the data, the row whose value it takes."""
        sources = np.arange(self.height)
        sources[self.rows] = self.cells[self.starts[donors][self.blocks] + self.steps]
        return sources

    def random(self, rng: np.random.Generator) -> Places:
        shuffled = rng.permutation(len(self.paths))
        return shuffled[np.argsort(self.strata[shuffled], kind="stable")] if self.strata[-1] else shuffled

    def log_count(self) -> float:
        """The logarithm of the number of distinct assignments."""
        sizes, alike = (np.bincount(codes).tolist() for codes in (self.strata, self.paths))
        return sum(math.lgamma(size + 1) for size in sizes) - sum(math.lgamma(size + 1) for size in alike)

    def every(self) -> list[Places]:
        """Each distinct assignment, once."""
        holders = np.unique(self.paths, return_index=True)[1]
        strata = np.split(self.paths, np.bincount(self.strata).cumsum()[:-1])
        orders = itertools.product(*(list(_orders(paths)) for paths in strata))
        return [holders[np.concatenate(parts)] for parts in orders]


def _orders(values: Places) -> Iterator[Places]:
    """The distinct orders of values that may repeat."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == 1:
        yield values
        return
    rarest = distinct[counts.argmin()]
    for rest in _orders(values[values != rarest]):
        for places in itertools.combinations(range(len(values)), int(counts.min())):
            yield np.insert(rest, np.array(places) - np.arange(len(places)), rarest)


def assignments(
    model: report.Model, moved: stats.Reassignment, columns: Sequence[str], cluster: str | None
) -> Assignments:
    """Between the groups of `cluster` or, by default, the largest groups that the columns never split."""
    sample, data = model.sample, model.sample.data
    values = pl.struct(columns).rank("dense")
    known = data.frame.select(
        row=pl.int_range(pl.len()),
        value=pl.when(pl.all_horizontal(pl.col(columns).is_not_null())).then(values),
        period=pl.col(data.period_columns[-1]) if data.time else pl.lit(0),
    ).collect()
    clusters = [each.name for each in sorted(model.covariance.clusters, key=lambda each: each.count)]
    if data.unit:
        units = sample.groups(data.unit)
        clusters = [name for name in clusters if units.is_nested_in(sample.groups(name))]
        clusters += [data.unit] if units.count > 1 else []
    for column in [cluster] if cluster else [name for name in clusters if name != data.time]:
        rows = known.with_columns(block=data.frame.select(pl.col(column).rank("dense")).collect().to_series())
        used = rows[moved.places]
        if used["block"].has_nulls():
            raise report.NotApplicable(f"`{column}` is missing in some rows", "Leave them out with `filter`.")
        rows = rows.drop_nulls().filter(pl.col("block").is_in(used["block"].implode()))
        if not moved.reads_other_rows:
            rows = rows.filter(pl.col("period").is_in(used["period"].implode()))
        for tried in (rows.with_columns(period=0), rows, used):
            if tried.select(pl.col("value").n_unique().over("block", "period").max()).item() == 1:
                return _between(column, tried, known.height)
    if cluster:
        raise report.NotApplicable(
            f"`{columns[0]}` varies within the groups of `{cluster}` in one period",
            "Name the groups that were treated as a whole. If it changes over time, declare `time`.",
        )
    if stats.is_time_series(sample):
        raise report.NotApplicable(
            report.Phrase("resampling.time_series"), "Use a t test, with `se: newey_west`."
        )
    return _between(None, known[moved.places].with_columns(block="row", period=0), known.height)


def _between(column: str | None, rows: pl.DataFrame, height: int) -> Assignments:
    """Only blocks that are seen in the same periods can exchange paths."""
    cells = rows.unique(["block", "period"], keep="first", maintain_order=True).sort("block", "period")
    cells = cells.with_columns(step=pl.int_range(pl.len()).over("block"), cell=pl.int_range(pl.len()))
    blocks = (
        cells.group_by("block")
        .agg("period", "value", start=pl.col("cell").first())
        .with_columns(
            stratum=pl.col("block").min().over("period"), path=pl.col("block").min().over("period", "value")
        )
        .sort("stratum", "block")
        .with_columns(pl.col("stratum", "path").rank("dense") - 1, place=pl.int_range(pl.len()))
    )
    rows = rows.join(cells.select("block", "period", "step"), on=["block", "period"])
    rows = rows.join(blocks.select("block", "place"), on="block").sort("row")

    def places(series: pl.Series) -> Places:
        return series.to_numpy().astype(np.intp)

    return Assignments(
        column,
        places(blocks["path"]),
        places(blocks["stratum"]),
        places(rows["row"]),
        places(rows["place"]),
        places(rows["step"]),
        places(blocks["start"]),
        places(cells["row"]),
        height,
    )

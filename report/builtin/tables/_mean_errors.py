"""The means of groups with their errors, for independent rows or for clusters, and their differences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy import special

import report
from report.builtin.tables._summaries import Measure, Summaries
from report.kits.columns import Variable
from report.kits.stats import Array

Group = tuple[int, ...]


@dataclass(frozen=True)
class Mean:
    """`parts` are signed, and their squares add up to the variance: one for each group, or each cluster.

    `sizes` has the rows of each group, for Welch's degrees of freedom. With clusters it is empty.
    A part is NaN where a group is empty, or too small to give a variance.
    """

    value: float
    parts: Array
    sizes: Array = field(default_factory=lambda: np.empty(0))

    def __sub__(self, other: "Mean") -> "Mean":
        parts = np.r_[self.parts, other.parts] if self.sizes.size else self.parts - other.parts
        return Mean(self.value - other.value, parts, np.r_[self.sizes, other.sizes])

    @property
    def error(self) -> float:
        return math.sqrt(self.parts @ self.parts)

    @property
    def p_value(self) -> float | None:
        """By t, on Welch and Satterthwaite's degrees of freedom, or on the clusters less one."""
        if not self.error > 0:
            return None
        shares = (self.parts / self.error) ** 2
        df = 1 / (shares**2 / (self.sizes - 1)).sum() if self.sizes.size else len(self.parts) - 1
        return float(2 * special.stdtr(df, -abs(self.value) / self.error))


def independent_means(found: Summaries, groups: Sequence[Group], place: int) -> dict[Group, Mean]:
    measures: tuple[Measure, ...] = ("n", "mean", "sd")
    means = {}
    for group in groups:
        n, mean, sd = (found.get(group, {}).get((place, measure)) for measure in measures)
        error = sd / math.sqrt(n) if n and sd is not None else math.nan
        means[group] = Mean(math.nan if mean is None else mean, np.array([error]), np.array([n or 0]))
    return means


def clustered_means(
    data: report.Dataset, column: pl.Expr, by: Sequence[pl.Expr], groups: Sequence[Group], cluster: Variable
) -> dict[Group, Mean]:
    """As in a regression on a dummy for each group, scaled by G / (G − 1) · (n − 1) / (n − k)."""
    keys = [f"by {place}" for place in range(len(by))]
    named = (each.alias(key) for each, key in zip(by, keys, strict=True))
    rows = data.frame.select(*named, y=column.cast(pl.Float64), cluster=cluster.expr).drop_nulls([*keys, "y"])
    totals = rows.group_by(*keys, "cluster").agg(pl.col("y").sum(), n=pl.len()).sort("cluster").collect()
    if totals["cluster"].has_nulls():
        raise report.ReportError(
            f"`{cluster.name}` is missing in some rows, so they are in no cluster",
            f'Leave them out first, with `filter: "!is.na({cluster.name})"`.',
        )
    count, n = totals["cluster"].n_unique(), int(totals["n"].sum())
    cells = totals.with_columns(pl.col("cluster").rle_id()).partition_by(keys, as_dict=True)
    means = dict.fromkeys(groups, Mean(math.nan, np.full(max(count, 1), math.nan)))
    for group, cell in cells.items():
        sums, sizes = cell["y"].to_numpy(), cell["n"].to_numpy()
        # One cluster's residuals add up to zero, which would pass for an exact mean.
        factor = count / (count - 1) * (n - 1) / (n - len(cells)) if cell.height > 1 else math.nan
        mean, parts = sums.sum() / sizes.sum(), np.zeros(count)
        parts[cell["cluster"].to_numpy()] = math.sqrt(factor) * (sums - sizes * mean) / sizes.sum()
        means[group] = Mean(float(mean), parts)
    return means

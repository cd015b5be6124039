"""The time axis of a table that has a `time` column."""

import numpy as np
import polars as pl

import report
from report.kits import charts
from report.kits.stats import Array

MOST_PERIODS = 2000


def places(times: pl.Series) -> Array:
    return (times.dt.epoch("ms") if times.dtype.is_temporal() else times).cast(pl.Float64).to_numpy()


def time_axis(data: report.Dataset, across: Array, words: report.Words) -> charts.Axis:
    if not data.time:
        return charts.Axis(words("series.row"), kind="count")
    return charts.axis_of(charts.time_of(data), data, np.nanmin(across), np.nanmax(across), words)


def outline(values: Array) -> list[int]:
    """All the rows or, of very many, the highest and the lowest of each run, so that no peak is lost."""
    if len(values) <= MOST_PERIODS:
        return list(range(len(values)))
    runs = np.array_split(np.arange(len(values)), MOST_PERIODS // 2)
    return sorted({int(run[pick(values[run])]) for run in runs for pick in (np.argmin, np.argmax)})

"""Columns that are plainly a time or a panel's unit, though the dataset does not say so."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

import report
from report.kits.stats import weighted_residuals
from report.kits.text import as_periods

_TIME_NAME = re.compile(
    r"(year|yr|quarter|qtr|month|week|day|date|time|period|wave|t|年份?|年度|季度?|月份?|日期|时间|時間|时期|時期)",
    re.IGNORECASE,
)
#: Periods that are written year first.
_PERIOD = r"^(?:1[6-9]|20)\d\d(?:[-/.年 ]?[QqMm]|[-/.年])\d"
_IDENTIFIER = re.compile(r"(.+[_. ])?id|.*(编号|編號)", re.IGNORECASE)
#: Only so many rows and columns are looked at, so that large data cost no pass.
_ROWS, _COLUMNS = 200_000, 60
_FEWEST_PERIODS = 10
#: The one-sided 1% point: Durbin and Watson's d is about normal, with mean 2 and variance 4 / n.
_CRITICAL = 2.33


@dataclass(frozen=True)
class Undeclared:
    """`ends` and `durbin_watson` are those of a single series. `is_in_order`: the file is sorted by time."""

    time: str = ""
    unit: str = ""
    ends: tuple[str, str] = ("", "")
    durbin_watson: float | None = None
    is_autocorrelated: bool = False
    is_in_order: bool = False


_found: WeakKeyDictionary[report.Model, Undeclared | None] = WeakKeyDictionary()


def undeclared(model: report.Model) -> Undeclared | None:
    if model not in _found:
        is_settled = model.sample.data.unit or model.fit.observation or not model.fit.assumes
        _found[model] = None if is_settled else _search(model)
    return _found[model]


def _search(model: report.Model) -> Undeclared | None:
    sample, data = model.sample, model.sample.data
    names = [n for n in data.names if not data.columns[n].fault and not data.columns[n].recipe]
    names = [n for n in names if _is_discrete(data.schema[n]) or _TIME_NAME.fullmatch(n)]
    names = [n for n in names if n not in sample.outcome.inputs][:_COLUMNS]
    times = [data.time] if data.time else list(_times(data, names))
    identifiers = [name for name in names if _IDENTIFIER.fullmatch(name)]
    if not times and not identifiers:
        return None
    head = sample.select(*map(pl.col, dict.fromkeys([*times, *identifiers]))).head(_ROWS).collect()
    for time in (each for each in times if not head[each].null_count()):
        if head[time].n_unique() == head.height:
            is_series = not data.time and _FEWEST_PERIODS <= sample.n == head.height
            return _series(model, head[time]) if is_series else None
        if unit := _unit(sample, head[time], [name for name in names if name not in times]):
            return Undeclared(time, unit)
    repeated = (
        n for n in identifiers if not head[n].null_count() and 1 < head[n].n_unique() <= len(head) / 2
    )
    unit = next(repeated, "")
    return Undeclared(unit=unit) if unit else None


def _is_discrete(dtype: pl.DataType) -> bool:
    return dtype.is_integer() or dtype in (pl.String, pl.Categorical, pl.Enum, pl.Date, pl.Datetime)


def _times(data: report.Dataset, names: list[str]) -> Iterator[str]:
    texts = [name for name in names if data.schema[name] == pl.String]
    first = data.frame.select(texts).head(20).collect() if texts else pl.DataFrame()
    for name in names:
        dtype = data.schema[name]
        if name in texts:
            if first[name].str.contains(_PERIOD).fill_null(value=False).all():
                yield name
        elif dtype.is_temporal() or (dtype.is_numeric() and _TIME_NAME.fullmatch(name)):
            yield name


def _unit(sample: report.Sample, times: pl.Series, names: list[str]) -> str:
    """A column with one row for each period, for most of the periods."""
    if not names or (periods := times.n_unique()) < 2:
        return ""
    head = sample.select(*map(pl.col, names)).head(_ROWS).collect()
    for column in head:
        count = column.n_unique()
        is_panel = 1 < count <= len(times) / 1.5 and 2 * len(times) >= count * periods >= len(times)
        if is_panel and not column.null_count() and pl.DataFrame([column, times]).n_unique() == len(times):
            return column.name
    return ""


def _series(model: report.Model, times: pl.Series) -> Undeclared | None:
    try:
        keys, first, last = as_periods(times, model.sample.data)
    except report.ReportError:
        return None
    order = keys.arg_sort().to_numpy()
    if not model.has_residuals or model.is_perfect or model.fit.link:
        return Undeclared(times.name, ends=(first, last))
    residuals = weighted_residuals(model)[order]
    statistic = float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    is_autocorrelated = statistic < 2 - 2 * _CRITICAL / len(order) ** 0.5
    is_in_order = bool((np.abs(np.diff(order.astype(int))) == 1).all())
    return Undeclared(times.name, "", (first, last), statistic, is_autocorrelated, is_in_order)

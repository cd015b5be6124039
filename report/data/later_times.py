"""The times of periods that lie beyond the data."""

import numpy as np
import polars as pl

from report.data.columns import BaseDataset
from report.data.index import PERIOD, TIME

_MONTHS = {"yearly": 12, "quarterly": 3, "monthly": 1}


def times_of(data: BaseDataset, periods: range) -> pl.Series:
    """The data's own time for each period, or else one that continues them. Null if they have no rule."""
    known = data.frame.select(TIME, PERIOD).drop_nulls().unique(PERIOD).sort(PERIOD).collect()
    wanted = pl.DataFrame({PERIOD: periods}, schema={PERIOD: known[PERIOD].dtype})
    later = _continued(known[TIME], known[PERIOD], data.frequency or "")
    joined = wanted.join(known, on=PERIOD, how="left", maintain_order="left")
    return joined.select(pl.coalesce(TIME, later.cast(known[TIME].dtype)).alias("time")).to_series()


def _continued(times: pl.Series, periods: pl.Series, frequency: str) -> pl.Expr:
    span = periods[-1] - periods[0]
    ahead, last = pl.col(PERIOD) - periods[-1], pl.lit(times.tail(1)).first()
    if not span:
        return pl.lit(None)
    if times.dtype.is_numeric():
        value = last + ahead * ((times[-1] - times[0]) / span)
        return pl.Expr.round(value, 0 if times.dtype.is_integer() else 6)
    if frequency in _MONTHS:
        months = (times[-1].year - times[0].year) * 12 + times[-1].month - times[0].month
        value = last.dt.offset_by(pl.format("{}mo", ahead * round(months / span)))
        return value.dt.month_end() if (times.dt.month_end() == times).all() else value
    steps = np.diff(times.dt.epoch("us").to_numpy()) / np.diff(periods.to_numpy())
    if frequency == "weekly":
        return last + pl.duration(weeks=ahead * round(np.median(steps) / (7 * 86_400e6)))
    if not np.ptp(steps):
        return last + pl.duration(microseconds=ahead * int(steps[0]))
    if frequency == "daily" and (times.dt.weekday() <= 5).all():
        return last.cast(pl.Date).dt.add_business_days(ahead.cast(pl.Int32))
    return last + pl.duration(days=ahead) if frequency == "daily" else pl.lit(None)

"""Time order: periods counted in the data's own step, and lags that respect gaps and units."""

from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from report.data.dates import as_time
from report.data.fiscal import fiscal_periods
from report.errors import ReportError
from report.language.nodes import value_text
from report.spec.model import DatasetSpec, Frequency

HIDDEN = "__report_"
#: The row's number in the data, from 1.
ROW = f"{HIDDEN}row"
#: The time as a number or a date, however it was written.
TIME = f"{HIDDEN}time"
#: Consecutive periods differ by 1.
PERIOD = f"{HIDDEN}period"
#: Rises through the sorted rows, by 1 from period to period and by far more from unit to unit.
POSITION = f"{HIDDEN}position"
UNIT_STRIDE = 2**32
#: A look-up, unlike a join, is skipped in a pass that needs no period. But each batch rebuilds its table.
_FEW_PERIODS = 10_000
_MONTHS: dict[Frequency | None, int] = {"yearly": 12, "quarterly": 3, "monthly": 1}


@dataclass(frozen=True)
class Periods:
    """Each distinct value of a time column, with its time and its period."""

    written: pl.Series
    times: pl.Series
    numbers: pl.Series
    frequency: Frequency | None

    def added_to(self, frame: pl.LazyFrame, time: str) -> pl.LazyFrame:
        frame, added = frame.drop(TIME, strict=False), {TIME: self.times, PERIOD: self.numbers}
        if len(self.written) <= _FEW_PERIODS:
            look_up = partial(pl.col(time).replace_strict, self.written, default=None)
            frame = frame.with_columns(
                look_up(values, return_dtype=values.dtype).alias(name) for name, values in added.items()
            )
        else:
            table = pl.LazyFrame({time: self.written, **added})
            frame = frame.join(table, on=time, how="left", maintain_order="left")
        # Text gives way to what it means, so that `year >= 1990` works; 199001 stays as the user knows it.
        return frame if self.written.dtype.is_numeric() else frame.with_columns(pl.col(TIME).alias(time))


def periods_in(frame: pl.LazyFrame, time: str, unit: str | None, spec: DatasetSpec) -> Periods:
    written = frame.select(pl.col(time).drop_nulls().unique(maintain_order=True)).collect().to_series()
    if written.is_empty():
        raise ReportError(f"the time column `{written.name}` has no values", "Check `time` in the dataset.")
    times, frequency = as_time(written, spec.date_format), spec.frequency
    if times.dtype.is_numeric():
        return Periods(written, times, _counted(times, frequency), frequency)
    found = frequency or _calendar_frequency(times.unique().sort())
    dated = frame.select(list(dict.fromkeys([time, unit or time])))
    if fiscal := fiscal_periods(dated, written, times, frequency):
        return Periods(written, times, _counted(fiscal[1], frequency), fiscal[0])
    if found in _MONTHS:
        months = times.dt.year().cast(pl.Int64) * 12 + times.dt.month().cast(pl.Int64) - 1
        numbers = months // _MONTHS[found]
    elif found == "weekly":
        numbers = times.dt.truncate("1w").dt.epoch("d") // 7
    elif found is None and _is_evenly_spaced(instants := times.dt.epoch("us")):
        numbers = instants - instants.min()
    else:
        numbers = times.rank("dense")
    return Periods(written, times, _counted(numbers, frequency), found)


def _is_evenly_spaced(instants: pl.Series) -> bool:
    """Whether times of day are a clock's, such as every hour with a few missed, and not those of events."""
    gaps = np.diff(instants.unique().sort().to_numpy())
    return bool(gaps.size) and bool(np.median(gaps) == np.gcd.reduce(gaps))


def _calendar_frequency(times: pl.Series) -> Frequency | None:
    if times.dtype == pl.Datetime and (times.dt.truncate("1d") != times).any():
        return None
    months = (times.dt.year().cast(pl.Int64) * 12 + times.dt.month()).to_numpy()
    days = np.diff(times.dt.epoch("d").to_numpy())
    # A panel's units may date the same month differently, such as by their last trading day.
    day = times.dt.day()
    ends_only = len(set(months)) > 2 and bool((day >= 24).all() or (day <= 5).all())
    if len(set(months)) == len(months) or ends_only:
        step = int(np.gcd.reduce(np.diff(months)))
        return "yearly" if step % 12 == 0 else "quarterly" if step % 3 == 0 else "monthly"
    weeks = times.dt.truncate("1w")
    return "weekly" if weeks.n_unique() == len(weeks) and np.median(days) % 7 == 0 else "daily"


def _counted(times: pl.Series, frequency: Frequency | None) -> pl.Series:
    """Periods from the first. With no frequency, the step is the largest that divides every gap."""
    values = times.cast(pl.Float64).to_numpy()
    offsets = values - values.min()
    gaps = np.diff(np.unique(offsets))
    if not gaps.size:
        return pl.Series(np.zeros(len(values), dtype=np.int64))
    if (offsets == np.round(offsets)).all():
        step = 1.0 if frequency else float(np.gcd.reduce(gaps.astype(np.int64)))
    elif frequency in _MONTHS:
        step = _MONTHS[frequency] / 12
    else:
        # Fractions of a year, such as 1950.083, are rounded: the mean of the single steps is the truer one.
        step = float(gaps[gaps < 1.5 * gaps.min()].mean())
        if np.abs(gaps / step - np.round(gaps / step)).max() > 0.2:
            raise ReportError(
                f"the values of `{times.name}` are not evenly spaced, so their period is unknown",
                "Write quarters as 1995Q1 and months as 1995-01, or number the periods.",
            )
    numbers = np.round(offsets / step)
    if numbers.max() >= UNIT_STRIDE / 2:
        return times.rank("dense").cast(pl.Int64)
    return pl.Series(numbers.astype(np.int64))


@dataclass(frozen=True)
class Repeat:
    """A period that has more than one row, in this unit if the data have units."""

    period: str
    unit: str | None

    def refusal(self, user: str) -> ReportError:
        cause = f"{user} needs one row per period, but {self.period} is repeated"
        if self.unit is None:
            remedy = "For a panel, add `unit: COLUMN` to the dataset; otherwise filter or aggregate the rows."
            return ReportError(cause, remedy)
        remedy = "Remove or aggregate the repeated rows, or name the right `unit` in the dataset."
        return ReportError(f"{cause} for {self.unit}", remedy)


def first_repeat(
    ordered: pl.LazyFrame, time: str | None, unit: str | None, frequency: Frequency | None
) -> Repeat | None:
    repeats = pl.col(POSITION).diff() == 0
    if not ordered.select(repeats.any()).collect().item():
        return None
    row = ordered.filter(repeats).select(TIME, *filter(None, [unit])).head(1).collect().row(0, named=True)
    return Repeat(f"{time} {period_text(row[TIME], frequency)}", value_text(row[unit]) if unit else None)


def lagged(values: pl.Expr, periods: int) -> pl.Expr:
    position = pl.col(POSITION)
    wanted = position - periods
    found = position.fill_null(2**62).search_sorted(wanted.fill_null(0)).clip(upper_bound=pl.len() - 1)
    # A constant must be spread over the rows before it can be looked up in them.
    by_row = pl.when(position.is_not_null()).then(values)
    return pl.when(position.gather(found) == wanted).then(by_row.gather(found))


def period_text(time: object, frequency: Frequency | None) -> str:
    """A time as its readers write it: 1995, 1995Q1, 1995-01 or 1995-01-31."""
    if isinstance(time, date) and frequency in _MONTHS:
        within = {"yearly": "", "quarterly": f"Q{(time.month + 2) // 3}", "monthly": f"-{time.month:02}"}
        return f"{time.year}{within[str(frequency)]}"
    return value_text(time)

"""Years and quarters that end on other days from unit to unit, or from year to year."""

import polars as pl

from report.spec.model import Frequency

_MONTHS: dict[Frequency, int] = {"yearly": 12, "quarterly": 3}
_DAYS_IN_MONTH = 365.25 / 12
#: A year of 52 weeks may end on 2 January. Counted some days earlier, it stays in its own year.
_DAYS_EARLIER = (0, 14, 45, 75, 135, 195)
#: The share of gaps that must be whole periods, and how far off each may be. Firms do change their year-end.
_REGULAR_SHARE, _TOLERANCE = 0.85, 0.2
_FEWEST_GAPS = 3
_UNITS_JUDGED = 200


def fiscal_periods(
    rows: pl.LazyFrame, written: pl.Series, times: pl.Series, declared: Frequency | None
) -> tuple[Frequency, pl.Series] | None:
    """The frequency, and the period of each of `times`, if each unit's dates are years or quarters apart.

    `rows` has the time as `written`, and then the unit if there is one.
    """
    wanted = [each for each in _MONTHS if declared in (None, each)]
    if not wanted:
        return None
    time, *unit = rows.collect_schema()
    dates = pl.LazyFrame({"written": written, "date": times.cast(pl.Date)})
    rows = rows.select(written=time, unit=unit[0] if unit else pl.lit(0)).drop_nulls()
    some = rows.select("unit").unique(maintain_order=True).head(_UNITS_JUDGED)
    gaps = _steps(rows.join(some, on="unit", how="semi"), dates)["days"]
    for frequency in wanted:
        periods = gaps / (_MONTHS[frequency] * _DAYS_IN_MONTH)
        is_whole = (periods > 0.5) & ((periods - periods.round()).abs() < _TOLERANCE)
        if len(gaps) >= _FEWEST_GAPS and is_whole.sum() >= _REGULAR_SHARE * len(gaps):
            months = _MONTHS[frequency]
            earlier = _best_offset(_steps(rows, dates), months)
            return frequency, dates.select(_period("date", months, earlier)).collect().to_series()
    return None


def _steps(rows: pl.LazyFrame, dates: pl.LazyFrame) -> pl.DataFrame:
    """Each date, the one before it in its unit, and the days between them."""
    ordered = rows.unique().join(dates, on="written").sort("unit", "date")
    before = pl.when(pl.col("unit") == pl.col("unit").shift()).then(pl.col("date").shift())
    steps = ordered.select("date", before=before).drop_nulls()
    return steps.with_columns(days=(pl.col("date") - pl.col("before")).dt.total_days()).collect()


def _period(name: str, months: int, days_earlier: int) -> pl.Expr:
    date = (pl.col(name) - pl.duration(days=days_earlier)).dt
    return (date.year().cast(pl.Int64) * 12 + date.month() - 1) // months


def _best_offset(steps: pl.DataFrame, months: int) -> int:
    """Where to cut the calendar, so that the most steps span as many periods as their days suggest."""
    expected = (pl.col("days") / (months * _DAYS_IN_MONTH)).round()

    def miscounted(earlier: int) -> int:
        counted = _period("date", months, earlier) - _period("before", months, earlier)
        return int(steps.select((counted != expected).sum()).item())

    return min(_DAYS_EARLIER, key=miscounted)

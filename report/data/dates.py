"""Dates as people write them."""

import datetime

import polars as pl

from report.errors import ReportError


def as_time(values: pl.Series, date_format: str | None) -> pl.Series:
    """A column's distinct values, in the same order, as numbers or dates."""
    if values.dtype.is_numeric() or values.dtype.is_temporal():
        return values
    dates = values.cast(pl.String).str.to_date(date_format or "%Y-%m-%d", strict=False)
    if dates.has_nulls():
        raise ReportError(f"`{values.filter(dates.is_null())[0]}` is not a date", "Set `date_format`.")
    return dates


def read_date(text: str) -> datetime.date | None:
    """The date that a literal names, if it names one."""
    date: datetime.date | None = pl.Series([text]).str.to_date("%Y-%m-%d", strict=False).item()
    return date

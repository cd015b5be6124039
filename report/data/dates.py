"""Reads dates and periods. A period is its first day, and a bare year is a number."""

import datetime
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from report.data import date_layouts
from report.data.date_layouts import Layout, layouts_of
from report.errors import ReportError

#: A two-digit year from here on is in the 1900s.
_CENTURY_PIVOT = 40
_MINGUO_EPOCH = 1911
_QUARTERS = {**dict(zip("1234", range(4), strict=True)), **dict(zip("一二三四", range(4), strict=True))}


@dataclass(frozen=True)
class _Reading:
    layout: Layout
    values: pl.Series


def as_time(values: pl.Series, date_format: str | None) -> pl.Series:
    """A column's distinct values, none of them null, in the same order as numbers or dates."""
    if values.dtype.is_temporal() or values.is_empty():
        return values
    if values.dtype.is_numeric():
        return _numbers_as_time(values, date_format)
    text = values.cast(pl.String).str.strip_chars()
    if date_format and not (formatted := _by_format(text, date_format)).has_nulls():
        return formatted
    if not (numbers := text.cast(pl.Float64, strict=False)).has_nulls():
        return _numbers_as_time(numbers.cast(pl.Int64) if (numbers % 1 == 0).all() else numbers, date_format)
    if date_format:
        raise ReportError(
            f"`{text.filter(formatted.is_null())[0]}` in `{values.name}` does not fit "
            f"`date_format: {date_format}`",
            "Correct the value or the format: %Y is the year, %m the month, %d the day and %q the quarter.",
        )
    readings = _readings(text)
    if len(whole := _whole(readings, text)) == 1:
        return whole[0].values
    raise _two_ways(text, whole) if whole else _no_date(text, readings)


@lru_cache
def read_date(text: str) -> datetime.date | None:
    """The day that a literal such as "1980Q1" or "2020-03" begins on, if it reads one way."""
    values = pl.Series([text.strip()])
    readings = [each for each in _readings(values) if each.layout is not date_layouts.FISCAL_YEAR]
    if len(whole := _whole(readings, values)) != 1:
        return None
    value: datetime.date | int = whole[0].values[0]
    return datetime.date(value, 1, 1) if isinstance(value, int) else value


def sure_layout(text: pl.Series) -> Layout | None:
    """The one layout in which all this text is dates or years, with no hint from the spec."""
    whole = _whole(_readings(text), text)
    # 2019/20 is better shown as written, and 100年 may be a length of time.
    doubtful = (date_layouts.FISCAL_YEAR, date_layouts.MINGUO_YEAR, date_layouts.MONTH_AND_DAY)
    if len(whole) != 1 or whole[0].layout in doubtful:
        return None
    # X2001 and F1999 may be codes.
    if whole[0].layout is date_layouts.YEAR and not text.str.contains("^[12]").all():
        return None
    return whole[0].layout


def read_dates(text: pl.Series, layout: Layout | str) -> pl.Series:
    """Dates by a layout or a `date_format`; null where the text does not fit."""
    if isinstance(layout, str):
        return _by_format(text, layout)
    parts = text.str.normalize("NFKC").str.to_lowercase().str.extract_groups(layout.whole).struct.unnest()
    if "hour" in parts.columns and parts["hour"].count():
        return _with_clock(parts).alias(text.name)
    return parts.select(_period(parts.columns).alias(text.name)).to_series()


def _readings(text: pl.Series) -> list[_Reading]:
    return [_Reading(layout, read_dates(text, layout)) for layout in layouts_of(text[0])]


def _whole(readings: list[_Reading], text: pl.Series) -> list[_Reading]:
    """The readings that fit every value and differ from each other."""
    whole = {each.layout: each for each in readings if not each.values.has_nulls()}
    if date_layouts.FISCAL_YEAR in whole and len(text) > 1:
        return [whole[date_layouts.FISCAL_YEAR]]
    if (
        date_layouts.COLON_QUARTER in whole
        and whole[date_layouts.COLON_QUARTER].values.dt.year().n_unique() > 1
    ):
        return [whole[date_layouts.COLON_QUARTER]]
    if not text.str.contains("民|^[01][0-9]{2}").any():
        whole = {layout: each for layout, each in whole.items() if "minguo" not in layout.pattern}
    distinct: list[_Reading] = []
    for reading in whole.values():
        if not any(reading.values.equals(other.values) for other in distinct):
            distinct.append(reading)
    return [] if [each.layout for each in distinct] == [date_layouts.MONTH_AND_DAY] else distinct


def _number(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64)


def _year(names: Collection[str]) -> pl.Expr:
    short = _number("short_year")
    years = {
        "year": _number("year"),
        "short_year": short + pl.when(short < _CENTURY_PIVOT).then(2000).otherwise(1900),
        "minguo": _number("minguo") + _MINGUO_EPOCH,
    }
    # A month and day with no year is only ever a rival reading, so any leap year will do.
    return pl.coalesce([year for name, year in years.items() if name in names] or [pl.lit(2000)])


def _period(names: Collection[str]) -> pl.Expr:
    year = _year(names)
    if "next_year" in names:
        return pl.when((year + 1) % 100 == _number("next_year")).then(year)
    if "week" in names:
        return pl.format("{}-{}-1", year, "week").str.to_date("%G-%V-%u", strict=False)
    months = {
        "month": _number("month"),
        "name": pl.col("name").str.head(3).cast(pl.Enum(date_layouts.MONTHS)).to_physical() + 1,
        "quarter": pl.col("quarter").replace_strict(_QUARTERS, default=None) * 3 + 1,
        "half": _number("half") * 6 - 5,
    }
    month = next((month for name, month in months.items() if name in names), None)
    if month is None:
        return year
    return _date(year, month, _number("day").fill_null(1) if "day" in names else pl.lit(1))


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    # Through text, because `pl.date` raises on 30 February where this gives null.
    digits = (year * 10_000 + month.cast(pl.Int64) * 100 + day).cast(pl.String)
    return pl.when(month.is_between(1, 12)).then(digits.str.to_date("%Y%m%d", strict=False))


def _with_clock(parts: pl.DataFrame) -> pl.Series:
    """Dates if every time is midnight; otherwise times, in UTC where an offset is written."""
    of_twelve = _number("hour") % 12 + (pl.col("noon") == "pm") * 12
    hour = pl.when(pl.col("noon").is_null()).then(_number("hour")).otherwise(of_twelve)
    seconds = (hour * 3600 + _number("minute") * 60).fill_null(0) + pl.col("second").cast(float).fill_null(0)
    offset = pl.col("offset").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64).fill_null(0)
    ahead = offset.sign() * (offset.abs() // 100 * 3600 + offset.abs() % 100 * 60)
    day = pl.when(seconds <= 86_400).then(_period(parts.columns))
    if parts.select((seconds == 0).all()).item():
        return parts.select(day).to_series()
    elapsed = pl.duration(microseconds=((seconds - ahead) * 1e6).round().cast(pl.Int64))
    return parts.select(day.cast(pl.Datetime("us")) + elapsed).to_series()


def _by_format(text: pl.Series, date_format: str) -> pl.Series:
    """strftime's codes, and %q for a quarter. A missing month or day is the first."""
    if "%q" in date_format:
        # Read the quarter as a month, then move to the quarter's first month.
        read = _by_format(text, date_format.replace("%q", "%m")).to_frame("date")
        date = pl.col("date").dt
        return read.select(_date(date.year(), date.month() * 3 - 2, pl.lit(1)).alias(text.name)).to_series()
    for code, rivals in (("%m", "mbBhjFDVUWs"), ("%d", "dejFDVUWs")):
        if not any(f"%{flag}{rival}" in date_format for rival in rivals for flag in ("", "-")):
            text, date_format = text + "|1", f"{date_format}|{code}"
    has_clock = any(f"%{code}" in date_format for code in "HIRTs")
    try:
        dates = text.str.strptime(pl.Datetime("us") if has_clock else pl.Date, date_format, strict=False)
    except pl.exceptions.PolarsError:
        return pl.Series(text.name, [None] * len(text), pl.Date)
    date_ = pl.col(text.name)
    if "%y" in date_format:
        date_ = (
            pl.when(date_.dt.year() >= 2000 + _CENTURY_PIVOT)
            .then(date_.dt.offset_by("-100y"))
            .otherwise(date_)
        )
    # %Y would take the 20 of 1/2/20 for the year 20.
    return dates.to_frame().select(pl.when(date_.dt.year() >= 1000).then(date_)).to_series()


def _numbers_as_time(values: pl.Series, date_format: str | None) -> pl.Series:
    """Numbers stay numbers, unless they can only be dates: 19670131, 192607, 19951, 1995.1 or 2020.01."""
    if date_format and not (dates := _by_format(values.cast(pl.String), date_format)).has_nulls():
        return dates
    for year_scale, part_scale in ((10_000, 1), (100, 1), (10, 1), (1, 10), (1, 100)):
        year = (values // year_scale).cast(pl.Int64, strict=False)
        if year.has_nulls() or not year.is_between(1600, 2200).all():
            continue
        part = (values % year_scale * part_scale).cast(pl.Float64).round(2)
        room = year_scale * part_scale
        if (part % 1 == 0).all() and (packed := _packed_dates(year, part.cast(pl.Int64), room)) is not None:
            return packed.alias(values.name)
    return values


def _packed_dates(year: pl.Series, part: pl.Series, room: int) -> pl.Series | None:
    """The dates whose digits after the year are `part`, a number below `room`."""
    digits = pl.col("part")
    if room == 10_000:
        month, day = digits // 100, digits % 100
    elif set(part.unique()) == {1, 2, 3, 4} and year.n_unique() > 1:
        month, day = digits * 3 - 2, pl.lit(1)
    elif room == 100:
        month, day = digits, pl.lit(1)
    else:
        return None
    dates = pl.DataFrame({"year": year, "part": part}).select(_date(pl.col("year"), month, day)).to_series()
    return None if dates.has_nulls() else dates


def _two_ways(text: pl.Series, readings: list[_Reading]) -> ReportError:
    first, second = (each.values.cast(pl.String) for each in readings[:2])
    example = text.filter(first != second)[0]
    formats = [each.layout.date_format for each in readings if each.layout.date_format] or ["%Y-%m"]
    if "-" in example:
        formats = [each.replace(" ", "-") for each in formats]
    if " " in example and ":" in example:
        clock = " %H:%M:%S" if example.count(":") > 1 else " %H:%M"
        clock = clock.replace("%H", "%I") + " %p" if example[-1] in "mM" else clock
        formats = [each + clock for each in formats]
    choices = " or ".join(f'`date_format: "{each}"`' for each in formats)
    return ReportError(
        f"the dates in `{text.name}`, such as `{example}`, can be read in two ways",
        f"Add {choices} under `dataset`. %d is the day, %m the month and %q the quarter.",
    )


def _no_date(text: pl.Series, readings: list[_Reading]) -> ReportError:
    best = min(readings, key=lambda each: each.values.null_count(), default=None)
    misfits = text if best is None else text.filter(best.values.is_null())
    if best is None or len(misfits) in (0, len(text)):
        return ReportError(
            f"`{text[0]}` in `{text.name}` is not a date or a period",
            'Correct it, or say how dates are written, such as `date_format: "%d/%m/%Y"` under `dataset`.',
        )
    return ReportError(
        f"`{misfits[0]}` in `{text.name}` is not a date of the same kind as "
        f"`{text.filter(best.values.is_not_null())[0]}`",
        "Correct it. If the file mixes frequencies, `filter` for one, then `rename` this column, "
        "and give `time` the new name.",
    )

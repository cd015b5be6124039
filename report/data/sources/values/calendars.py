"""Turns the counts in which other programs keep time into dates. A period becomes its first day."""

import re
from datetime import date

import polars as pl

_DAY_SECONDS = 86_400
_UNIX, _STATA_AND_SAS, _SPSS = date(1970, 1, 1), date(1960, 1, 1), date(1582, 10, 14)
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
#: The months that began just after a leap second. Stata's %tC counts those seconds.
_AFTER_LEAP_SECONDS = sorted(
    [date(year, 7, 1) for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)]
    + [date(year, 1, 1) for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
)
_SAS_DATES = re.compile(
    r"DATE|DAY|DOWNAME|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|JULDAY|JULIAN|PDJUL[GI]|MINGUO|NENGO"
    r"|MONNAME|MONTH|MONYY|QTRR?|WEEKDAT[EX]|WEEKDAY|WEEK[UVW]|WORDDAT[EX]|YEAR|YYMON|YYQZ|YYWEEK[UVW]"
    r"|(?:[BE]|IS)8601DA|NLDATE[A-Z]*|EURDF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)|HDATE|HEBDATE"
)
_SAS_DATETIMES = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)|(?:[BE]|IS)8601(?:D[NTXZ]|LX)"
    r"|NLDATM[A-Z]*|EURDFDT"
)
_SAS_TIMES = re.compile(r"TIME|TIMEAMPM|TOD|HHMM|(?:[BE]|IS)8601(?:T[MXZ]|LZ)|NLTIM(?:E|AP)")
_PANDAS_SECONDS = {"h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1, "ms": 1e-3, "L": 1e-3}
_PANDAS_SECONDS |= {"us": 1e-6, "U": 1e-6, "ns": 1e-9, "N": 1e-9}


def from_months(months: pl.Expr, year: int) -> pl.Expr:
    """Months since the start of `year`."""
    whole = months.floor().cast(pl.Int64, strict=False)
    return pl.date(year + whole // 12, whole % 12 + 1, 1)


def from_days(days: pl.Expr, origin: date = _UNIX) -> pl.Expr:
    return (days.floor() + (origin - _UNIX).days).cast(pl.Int32, strict=False).cast(pl.Date)


def from_seconds(seconds: pl.Expr, origin: date = _UNIX) -> pl.Expr:
    unix = seconds.cast(pl.Float64) + (origin - _UNIX).days * _DAY_SECONDS
    return (unix * 1e6).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))


def stata_time(values: pl.Series, display: str) -> pl.Expr | None:
    """What follows the family's letter, as in %tdnn/dd/CCYY, changes only the display.

    Years stay numbers. So do weeks, of which Stata has 52 in every year: as dates they would leave gaps.
    """
    column = pl.col(values.name).cast(pl.Float64)
    family = match[1][-1] if (match := re.match(r"%-?(t.|d)", display)) else ""
    if family == "d":
        return from_days(column, _STATA_AND_SAS)
    if family in _STATA_MONTHS:
        return from_months(column.floor() * _STATA_MONTHS[family], 1960)
    if family not in ("c", "C"):
        return None
    if re.match(r"%-?t.[Hh]", display) and (clock := _time_of_day(values / 1000)) is not None:
        return clock
    seconds = column / 1000
    if family == "C":
        seconds -= pl.sum_horizontal(
            seconds > (day - _STATA_AND_SAS).days * _DAY_SECONDS + earlier
            for earlier, day in enumerate(_AFTER_LEAP_SECONDS)
        )
    return from_seconds(seconds, _STATA_AND_SAS)


def spss_time(values: pl.Series, display: str) -> pl.Expr | None:
    """Every date is kept in seconds. WKDAY and MONTH are plain numbers."""
    family = display.upper().rstrip("0123456789.")
    if family in ("DATE", "ADATE", "EDATE", "JDATE", "SDATE", "QYR", "MOYR", "WKYR"):
        return from_days(pl.col(values.name) / _DAY_SECONDS, _SPSS)
    if family in ("DATETIME", "YMDHMS"):
        return from_seconds(pl.col(values.name), _SPSS)
    return _time_of_day(values) if family in ("TIME", "DTIME") else None


def sas_time(values: pl.Series, display: str) -> pl.Expr | None:
    family = display.upper().rstrip("0123456789.")
    if _SAS_DATES.fullmatch(family):
        return from_days(pl.col(values.name), _STATA_AND_SAS)
    if _SAS_DATETIMES.fullmatch(family):
        return from_seconds(pl.col(values.name), _STATA_AND_SAS)
    return _time_of_day(values) if _SAS_TIMES.fullmatch(family) else None


def pandas_period(ordinal: pl.Expr, frequency: str) -> pl.Expr:
    """`frequency` is as in M, 2M, Q-MAR or W-SUN. A year stays a number, as pandas prints it."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    if unit in ("Y", "A"):
        return ordinal + 1970
    if unit == "Q":
        months_early = "DEC NOV OCT SEP AUG JUL JUN MAY APR MAR FEB JAN".index(end or "DEC") // 4
        return from_months(3 * ordinal - months_early, 1970)
    if unit == "M":
        return from_months(ordinal, 1970)
    if unit == "W":
        return from_days(7 * ordinal - 10 + "SUN MON TUE WED THU FRI SAT".index(end or "SUN") // 4)
    if unit == "B":
        return from_days((ordinal + 3) // 5 * 7 + (ordinal + 3) % 5 - 3)
    if unit == "D":
        return from_days(ordinal)
    return from_seconds(ordinal * _PANDAS_SECONDS[unit]) if unit in _PANDAS_SECONDS else ordinal


def regular_times(start: float, frequency: float, steps: pl.Expr) -> pl.Expr:
    """A series with `frequency` periods a year, as R and gretl keep it. 1990.25 is the second quarter.

    Where the periods are not years, halves, quarters or months of a calendar, they are numbered from 1.
    """
    if frequency in (2, 4, 12) and start >= 1000:
        return from_months((round(start * frequency) + steps) * (12 // frequency), 0)
    if frequency <= 1 and start.is_integer():
        return int(start) + steps * round(1 / frequency)
    return steps + 1


def _time_of_day(seconds: pl.Series) -> pl.Expr | None:
    """None for durations that no clock shows, which stay in seconds."""
    if not seconds.fill_nan(None).is_between(0, _DAY_SECONDS, closed="left").all():
        return None
    return from_seconds(pl.lit(seconds)).dt.time()

"""The ways in which people write a date or a period, as patterns that both `re` and polars read."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_YEAR = r"(?P<year>[12][0-9]{3})"
_SHORT_YEAR = r"(?P<short_year>[0-9]{2})"
_ANY_YEAR = rf"(?:{_YEAR}|{_SHORT_YEAR})"
_MINGUO = r"(?:民[國国] ?)?(?P<minguo>[01]?[0-9]{2})"
_MONTH = r"(?P<month>[0-9]{1,2})"
_DAY = r"(?P<day>[0-9]{1,2})"
_QUARTER = r"(?P<quarter>[1-4一二三四])"
_NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_CLOCK = (
    r"(?:[t ](?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:\.[0-9]+)?))?"
    r" ?(?P<noon>[ap]m)? ?(?:z|utc|(?P<offset>[+-][0-9]{2}(?::?[0-9]{2})?))?)?"
)


#: Spares most words the compiling of every pattern.
_COULD_BE_DATE = re.compile(rf"\d{{3}}|\d\D+\d|\d ?年|^(?:{'|'.join(MONTHS)})\D*\d")
_PACKED_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[012])(?:[0-3]\d)?")


@dataclass(frozen=True)
class Layout:
    """`pattern` matches lower-case text. `date_format` is set where another layout may match too."""

    pattern: str
    date_format: str = ""

    @property
    def whole(self) -> str:
        return f"^(?:{self.pattern})$"


def _periods(year: str) -> tuple[Layout, ...]:
    return (
        Layout(rf"{year} ?[-/.年] ?{_MONTH} ?[-/.月] ?{_DAY}日?{_CLOCK}"),
        Layout(rf"{year} ?(?:[-:_.]?q|年 ?第?) ?{_QUARTER}(?:季度?)?"),
        Layout(rf"{year} ?(?:[-:_]?m|年) ?{_MONTH}(?:月份?)?"),
    )


#: 1957:01 is a month or a quarter, and 2011-12 a month or a fiscal year.
COLON_QUARTER = Layout(rf"{_YEAR}:0?(?P<quarter>[1-4])", "%Y:%q")
COLON_MONTH = Layout(rf"{_YEAR}:{_MONTH}", "%Y:%m")
FISCAL_YEAR = Layout(rf"(?:fy ?)?{_YEAR}[-/–](?:[12][0-9])?(?P<next_year>[0-9]{{2}})")
YEAR = Layout(rf"(?:fy|yr|[xyf])? ?{_YEAR} ?(?:年度?|年[末底]|\[yr[0-9]{{4}}\]|\*+|[(\[]?[epr][)\]]?)?")
MINGUO_YEAR = Layout(rf"{_MINGUO} ?(?:年度?|年底)")
MONTH_AND_DAY = Layout(rf"{_NAME}[- ]{_DAY}")

LAYOUTS = (
    *_periods(_YEAR),
    YEAR,
    FISCAL_YEAR,
    Layout(rf"{_YEAR}[-/]{_MONTH}"),
    Layout(rf"{_MONTH}[-/]{_YEAR}"),
    COLON_QUARTER,
    COLON_MONTH,
    Layout(rf"q{_QUARTER}[-/ ]?{_YEAR}"),
    Layout(rf"{_QUARTER}q[-/ ]?{_ANY_YEAR}"),
    Layout(rf"{_YEAR}[- ]?[hs](?P<half>[12])"),
    Layout(rf"{_YEAR}[- ]?w(?P<week>[0-9]{{1,2}})"),
    Layout(rf"{_YEAR}[- ]?{_NAME}(?:[- ]{_DAY})?"),
    Layout(rf"{_NAME}[-, ]*{_ANY_YEAR}", "%b %y"),
    MONTH_AND_DAY,
    Layout(rf"{_DAY}(?:st|nd|rd|th|\.)?[-/ ]?{_NAME}[-/, ]*{_ANY_YEAR}{_CLOCK}"),
    Layout(rf"{_NAME}[- ]{_DAY}(?:st|nd|rd|th)?[-, ]+{_ANY_YEAR}{_CLOCK}"),
    *(
        Layout(rf"{first}[{mark}]{second}[{mark}]{year}{_CLOCK}", mark.join((*codes, year_code)))
        for mark in "/.-"
        for first, second, codes in ((_DAY, _MONTH, ("%d", "%m")), (_MONTH, _DAY, ("%m", "%d")))
        for year, year_code in ((_YEAR, "%Y"), (_SHORT_YEAR, "%y"))
    ),
    *_periods(_MINGUO),
    MINGUO_YEAR,
)


@cache
def _compiled(layout: Layout) -> re.Pattern[str]:
    return re.compile(layout.whole)


@lru_cache(maxsize=4096)
def layouts_of(text: str) -> tuple[Layout, ...]:
    """The layouts that this text has the look of, whether or not it names a real day."""
    lowered = unicodedata.normalize("NFKC", text).lower()
    if len(text) > 40 or not _COULD_BE_DATE.search(lowered):
        return ()
    return tuple(layout for layout in LAYOUTS if _compiled(layout).match(lowered))


def looks_like_period(name: str) -> bool:
    """Whether a column's name is a year, a period or a date."""
    return bool(layouts_of(name) or _PACKED_DATE.fullmatch(name))

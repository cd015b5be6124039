"""Each expected date is read off the calendar."""

from datetime import date, datetime

import polars as pl
import pytest

from report.data.dates import as_time, read_date
from report.errors import ReportError


def times(*values, date_format=None):
    return as_time(pl.Series("when", values), date_format).to_list()


@pytest.mark.parametrize(
    "text",
    [
        *("2020-04-01", "2020/4/1", "2020.04.01", "2020年4月1日", "２０２０年４月", "20200401"),
        *("2020Q2", "2020-q2", "2020 Q2", "Q2 2020", "2Q20", "2020年第二季度"),
        *("2020M04", "2020m4", "2020-04", "04/2020", "2020年4月", "202004"),
        *("Apr 2020", "2020 APR", "1 April 2020", "01apr2020", "Apr 1, 2020"),
        *("109年4月", "109/04/01", "109M04"),
        *("2020-04-01T00:00:00", "2020-04-01 00:00:00-05:00"),
    ],
)
def test_a_period_is_its_first_day(text):
    assert times(text) == [date(2020, 4, 1)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["2024年", "2023年"], [2024, 2023]),
        (["1966 [YR1966]", "2000"], [1966, 2000]),
        (["99年", "100年"], [2010, 2011]),
        (["2010-11", "2011-12", "2012-13"], [2010, 2011, 2012]),
        (["01", "02"], [1, 2]),
        ([1950.25, 1950.5], [1950.25, 1950.5]),
        ([1970, 1971], [1970, 1971]),
        ([192612, 192613], [192612, 192613]),
        ([192612, 192701], [date(1926, 12, 1), date(1927, 1, 1)]),
        ([19670131], [date(1967, 1, 31)]),
        (["1957:04", "1958:01"], [date(1957, 10, 1), date(1958, 1, 1)]),
        (["1957:04", "1957:05"], [date(1957, 4, 1), date(1957, 5, 1)]),
        (["12/31/2020", "1/2/2021"], [date(2020, 12, 31), date(2021, 1, 2)]),
        (["31.12.59", "01.02.21"], [date(1959, 12, 31), date(2021, 2, 1)]),
        (["Nov 25", "Jan 85"], [date(2025, 11, 1), date(1985, 1, 1)]),
        (["2020-W01", "2020-W53"], [date(2019, 12, 30), date(2020, 12, 28)]),
        (["2020-S2"], [date(2020, 7, 1)]),
        (["2020-01-01T08:00+05:30"], [datetime(2020, 1, 1, 2, 30)]),
        (
            ["1/13/2020 12:30 AM", "1/13/2020 1:00 PM"],
            [datetime(2020, 1, 13, 0, 30), datetime(2020, 1, 13, 13)],
        ),
    ],
)
def test_a_column_is_read_as_a_whole(values, expected):
    assert times(*values) == expected


@pytest.mark.parametrize(
    "values",
    [[19952, 19953, 19954, 19961], [1995.2, 1995.3, 1995.4, 1996.1], [199502, 199503, 199504, 199601]],
)
def test_numbers_that_count_to_four_each_year_are_quarters(values):
    assert times(*values) == [date(1995, 4, 1), date(1995, 7, 1), date(1995, 10, 1), date(1996, 1, 1)]


@pytest.mark.parametrize(
    ("text", "date_format", "expected"),
    [
        ("01/02/2020", "%d/%m/%Y", date(2020, 2, 1)),
        ("01/02/2020", "%m/%d/%Y", date(2020, 1, 2)),
        ("1.2.50", "%d.%m.%y", date(1950, 2, 1)),
        ("Nov-25", "%b-%y", date(2025, 11, 1)),
        ("1957:02", "%Y:%q", date(1957, 4, 1)),
        ("01/02/2020 10:30", "%d/%m/%Y %H:%M", datetime(2020, 2, 1, 10, 30)),
    ],
)
def test_dates_that_read_two_ways_name_the_format_that_settles_them(text, date_format, expected):
    with pytest.raises(ReportError, match=f'date_format: "{date_format}"'):
        times(text)
    assert times(text, date_format=date_format) == [expected]


@pytest.mark.parametrize("stray", ["2021-02-30", "soon", "2020Q1", "2020-13-01"])
def test_a_value_that_is_no_date_is_quoted(stray):
    with pytest.raises(ReportError, match=f"`{stray}` in `when`"):
        times("2020-01-31", stray)


@pytest.mark.parametrize("date_format", ["%Y-%m-%d", "%Q", "%H", ""])
def test_a_format_that_does_not_fit_is_our_own_error(date_format):
    with pytest.raises(ReportError):
        times("1/2/20", date_format=date_format)


def test_a_literal_is_a_date_only_if_it_reads_one_way():
    assert read_date("1980Q1") == read_date("1980") == date(1980, 1, 1)
    assert read_date("2011-12") == date(2011, 12, 1)
    assert read_date("01/02/2020") is read_date("north") is read_date("") is None

"""R 4.5 wrote the files, by r/make.R, which holds the expected values."""

from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from report.errors import ReportError

FOLDER = Path(__file__).with_name("r")
DAYS = [date(2020, 1, day) for day in (2, 3, 6)]
QUARTERS = [date(1990, 10, 1), date(1991, 1, 1), date(1991, 4, 1)]


def saved(name):
    return (FOLDER / name).read_bytes(), name


@pytest.mark.parametrize("name", ["frame.rds", "frame_version_2.rds"])
def test_a_data_frame_keeps_its_types_levels_and_labels(read, table, name):
    zone = ZoneInfo("Asia/Shanghai")
    assert table(*saved(name)) == {
        "rownames": ["a", "b", "c"],
        "size": ["large", None, "small"],
        "wage": [1.5, None, None],
        "count": [1, None, 3],
        "id": [1, 2, 3],
        "yes": [True, None, False],
        "place": ["北京", None, "Zürich"],
        "day": [date(2020, 1, 31), None, date(1959, 12, 31)],
        "moment": [datetime(2020, 1, 1, 0, 30, tzinfo=zone), None, datetime(2020, 7, 1, 12, tzinfo=zone)],
        "long": [2**53 + 1, None, -1],
        "scaled": [-1, 0, 1],
        "school": [12, None, 0],
        "income": [10, None, None],
    }
    source = read(name=name)
    assert source.frame.collect_schema()["size"] == pl.Enum(["small", "medium", "large"])
    assert (source.labels, source.value_labels["school"][0]) == ({"wage": "Hourly wage"}, "None")
    assert any("nested" in str(note) for note in source.notes)


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("quarterly", {"time": QUARTERS, "gdp": [1, 2, 3], "cpi": [4, 5, 6]}),
        ("monthly", {"time": [date(1949, 11, 1), date(1949, 12, 1), date(1950, 1, 1)], "monthly": [1, 2, 3]}),
        ("yearly", {"time": [1871, 1872, 1873], "yearly": [1, 2, 3]}),
        ("weekly", {"time": [1, 2, 3], "weekly": [1, 2, 3]}),
        ("irregular", {"time": DAYS, "irregular": [1, 2, 3]}),
        ("by_quarter", {"time": QUARTERS, "by_quarter": [1, 2, 3]}),
        ("prices", {"time": DAYS, "close": [1, 2, 3]}),
        ("fast", {"x": [2, 1], "day": DAYS[:2]}),
        ("waves$second", {"x": [3, 4]}),
    ],
)
def test_sheet_chooses_an_object_and_a_series_brings_its_times(table, sheet, expected):
    assert table(*saved("several.RData"), sheet=sheet) == expected


def test_several_tables_need_a_choice(read):
    with pytest.raises(ReportError, match="sheet: quarterly"):
        read(*saved("several.RData"))
    with pytest.raises(ReportError, match="Did you mean `monthly`"):
        read(*saved("several.RData"), sheet="montly")


def test_a_table_of_descriptions_gives_the_labels(read):
    source = read(*saved("described.RData"))
    assert source.frame.collect().rows() == [(3.1,), (3.24,)]
    assert source.labels == {"wage": "average hourly earnings"}


def test_loose_vectors_of_one_length_are_columns(table):
    assert table(*saved("vectors.rda")) == {"x": [1, 2], "y": [3, 4]}


def test_text_of_no_stated_encoding_is_decoded_as_a_text_file_is(table):
    assert table(*saved("gbk.rds")) == {"place": ["北京市", "上海市", "广东省"]}


def test_a_file_with_no_data_or_cut_short_is_our_own_error(read):
    with pytest.raises(ReportError, match="holds no data frame"):
        read(*saved("function.rds"))
    for content in (saved("frame.rds")[0][:100], b"x,y\n1,2\n", b""):
        with pytest.raises(ReportError, match="cannot be read as R data"):
            read(content, "a.rds")

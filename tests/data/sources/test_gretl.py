"""Files laid out as in gretl's gretldata.dtd, with the attributes that its own sample data have."""

import gzip
from datetime import date

import polars as pl
import pytest

from report.errors import ReportError


def gdt(structure, rows=("1", "2", "3"), names=("x",), after="", marks=None):
    variables = "".join(f'<variable name="{name}" label="About {name}"/>' for name in names)
    marks = [f' label="{mark}"' for mark in marks] if marks else [""] * len(rows)
    body = "".join(f"<obs{mark}>{row} </obs>" for mark, row in zip(marks, rows, strict=True))
    return (
        f'<?xml version="1.0"?><!DOCTYPE gretldata SYSTEM "gretldata.dtd"><gretldata {structure}>'
        f'<variables>{variables}</variables><observations count="{len(rows)}">{body}</observations>'
        f"{after}</gretldata>"
    ).encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cross_section_brings_labels_strings_and_row_names(read, pack):
    strings = r'<string-tables><valstrings owner="s">"west" "a \"far\" east" </valstrings></string-tables>'
    content = gdt(
        'type="cross-section"', ["1.5 2", "NA 1", "2,5 NA"], ["x", "s"], strings, ["AL", "AK", "AZ"]
    )
    source = read(pack(content), "a.gdt")
    assert source.frame.collect().rows() == [
        ("AL", 1.5, 'a "far" east'),
        ("AK", None, "west"),
        ("AZ", 2.5, None),
    ]
    assert source.frame.collect_schema()["s"] == pl.Enum(["west", 'a "far" east'])
    assert source.labels == {"x": "About x", "s": "About s"}


@pytest.mark.parametrize(
    ("frequency", "start", "times"),
    [
        (1, "1959", "1959 1960 1961"),
        (10, "1790", "1790 1800 1810"),
        (4, "1990:4", "1990-10-01 1991-01-01 1991-04-01"),
        (4, "1990.2", "1990-04-01 1990-07-01 1990-10-01"),
        (12, "1990.01", "1990-01-01 1990-02-01 1990-03-01"),
        (12, "1990:11", "1990-11-01 1990-12-01 1991-01-01"),
        (52, "1966/01/05", "1966-01-05 1966-01-12 1966-01-19"),
        (5, "2020-01-02", "2020-01-02 2020-01-03 2020-01-06"),
        (6, "2020-01-03", "2020-01-03 2020-01-04 2020-01-06"),
        (7, "2020-01-04", "2020-01-04 2020-01-05 2020-01-06"),
        (5, "1", "1 2 3"),
        (24, "1.01", "1 2 3"),
        ("special:3", "1:1", "1 2 3"),
    ],
)
def test_a_time_series_gains_its_times(table, frequency, start, times):
    read = table(gdt(f'type="time-series" frequency="{frequency}" startobs="{start}"'), "a.gdt")
    assert list(map(str, read["time"])) == times.split()


def test_listed_trading_days_are_the_times_and_a_variable_keeps_its_name(table):
    days = ["2019-12-31", "2020-01-02", "2020-01-03"]
    content = gdt('type="time-series" frequency="5" startobs="2019-12-31"', names=["Time"], marks=days)
    assert table(content, "a.gdt") == {"time_index": list(map(date.fromisoformat, days)), "Time": [1, 2, 3]}


def test_a_panel_gains_its_units_and_times(table):
    years = '<panel-info time-frequency="1" time-start="1935"/>'
    read = table(gdt('type="stacked-time-series" frequency="2"', "1234", after=years), "a.gdt")
    assert (read["unit"], read["time"]) == ([1, 1, 2, 2], [1935, 1936, 1935, 1936])
    read = table(gdt('type="stacked-cross-section" frequency="2"', "1234"), "a.gdt")
    assert (read["unit"], read["time"]) == ([1, 2, 1, 2], [1, 1, 2, 2])
    unbalanced = gdt(
        'type="stacked-time-series" frequency="3"', ["7 1 3", "8 2 1"], ["x", "unit__", "time__"], years
    )
    assert table(unbalanced, "a.gdt") == {"unit": [1, 2], "time": [1937, 1935], "x": [7, 8]}


@pytest.mark.parametrize("content", [gdt("")[:90], gdt("", ["1 2"]), gdt("", ["one"]), b"<html/>"])
def test_a_damaged_file_is_our_own_error(read, content):
    with pytest.raises(ReportError, match="cannot be read as gretl data"):
        read(content, "a.gdt")

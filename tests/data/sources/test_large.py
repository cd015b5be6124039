"""A file of many batches reads as one of a single batch does. The limits are lowered to make it so."""

import gc
from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from report.data.sources.layout import body
from report.data.sources.readers import decoding, delimited
from report.data.sources.readers.separators import Separator
from report.data.sources.values import spool
from report.data.sources.values.cells import LINE, frames_of
from report.data.sources.values.columns import ColumnReader
from report.errors import ReportError

ROWS = 600


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1500)
    monkeypatch.setattr(body, "_TAIL_ROWS", 5)
    monkeypatch.setattr(spool, "MEMORY_BYTES", 2000)


def with_late(early, late):
    return "id,x\n" + "".join(f"{row},{late if row == ROWS - 20 else early}\n" for row in range(ROWS))


@pytest.mark.parametrize(
    ("early", "late", "first", "expected"),
    [
        ("7", "1.5", 7, 1.5),
        ("7", '"1,200"', 7, 1200),
        ("7", "NA", 7, None),
        ("7.5", '"1,200"', 7.5, 1200),
        ("7.5", "nan", 7.5, None),
        ("7.5", " 2 ", 7.5, 2),
        ("7", "007", "7", "007"),
        ("", "word", None, "word"),
        ("", "2.5", None, 2.5),
        ("", "2020Q2", None, date(2020, 4, 1)),
        ("true", "maybe", "true", "maybe"),
        ("2020-01-05", "soon", "2020-01-05", "soon"),
        ("2020-01-05", "2020-01-05 10:00", datetime(2020, 1, 5), datetime(2020, 1, 5, 10)),
    ],
)
def test_a_late_value_is_neither_lost_nor_changed(table, early, late, first, expected):
    read = table("Title\n" + with_late(early, late) + "Source: here\n")
    assert read["id"] == list(range(ROWS))
    assert (read["x"][0], read["x"][-20]) == (first, expected)


def test_a_late_stray_word_is_a_fault_with_its_line(read):
    assert f"data.csv:{ROWS - 18}: `x` holds `oops`" in str(read(with_late("7", "oops")).faults["x"])


def test_a_late_ragged_row_is_refused_with_its_line(read):
    with pytest.raises(ReportError, match=f"data.csv:{ROWS - 18}: this row has 3 cells"):
        read(with_late("7", "7,8"))


def test_late_bytes_of_another_encoding_name_the_option(read, monkeypatch):
    monkeypatch.setattr(decoding, "_EVIDENCE_BYTES", 100)
    with pytest.raises(ReportError, match="encoding: gbk"):
        read(with_late("a", "é").encode("cp1252"))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_cells_and_characters_may_straddle_blocks(table, encoding):
    text = "编号,说明\r\n" + "".join(f'{row},"第一行\r\n第二行"\r\n' for row in range(ROWS))
    assert table(text.encode(encoding)) == {"编号": list(range(ROWS)), "说明": ["第一行\n第二行"] * ROWS}


def test_the_temporary_files_go_with_the_source(read):
    source = read(with_late("7", "7"))
    folder = Path(source.keep_alive._folder.name)
    assert list(folder.iterdir())
    del source
    gc.collect()
    assert not folder.exists()


CELLS = st.sampled_from(
    ["", "1", "a b", " 2 ", '"x,y"', '"q""r"', '5" x', ' "z"', '"a\nb"', '""', '"u" ', '"v"w', "é"]
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(CELLS, min_size=2, max_size=3), min_size=1, max_size=3))
def test_polars_splits_a_block_only_as_the_csv_module_would(rows):
    block = "".join(",".join(row) + "\n" for row in rows).encode()
    if (split := delimited._rectangle(block, ",", 2, ())) is not None:
        file = decoding.TextFile(Path(), "", "utf-8")
        (expected,) = frames_of(delimited._rows(block.splitlines(keepends=True), 1, Separator(","), file), 2)
        assert_frame_equal(split, expected.drop(LINE))


NUMBERS = ["", "1.5", "-0", "1e3", " 2", "2 ", " ", "inf", "nan", "NA", "1.5x", "-", "1_0", "\t3", "3\0"]
QUOTED = ['"4.5"', '""', '"1,5"', '"1"5', '"1.55', '1.5"', ' "6"', '"7" ', '"8\n"', '"', '"9""']


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(st.sampled_from(NUMBERS + QUOTED), min_size=1, max_size=3), min_size=1, max_size=2))
def test_cells_are_parsed_straight_to_numbers_only_where_their_text_would_give_the_same(rows):
    block = "".join(",".join(row) + "\n" for row in rows).encode()
    if (split := delimited._rectangle(block, ",", 2, {1})) is not None and split["1"].dtype == pl.Float64:
        file = decoding.TextFile(Path(), "", "utf-8")
        (expected,) = frames_of(delimited._rows(block.splitlines(keepends=True), 1, Separator(","), file), 2)
        assert_frame_equal(split, expected.drop(LINE).cast({"1": pl.Float64}))


def outcome(read, text):
    try:
        source = read(text)
    except ReportError as error:
        return str(error)
    faults = {name: str(fault) for name, fault in source.faults.items()}
    return source.frame.collect().to_dict(as_series=False), source.notes, faults


@pytest.mark.parametrize("header", ["name,x,y", "name,0.50,2020"])
@pytest.mark.parametrize("place", [ROWS // 2, ROWS])
@pytest.mark.parametrize(
    "late",
    [
        "HEADER",
        ",,",
        "\nz,1.5,2.5",
        "Total,1000000.5,2000000.5",
        "Source: here,,",
        "z,1.5",
        "z,1.5,2.5,3",
        "z,NaN,oops",
    ],
)
def test_numbers_that_skip_their_text_meet_the_same_checks(read, monkeypatch, header, place, late):
    lines = [f"n{row},{row}.25,{row}.5" for row in range(ROWS)]
    lines.insert(place, late.replace("HEADER", header))
    text = "\n".join([header, *lines, ""])
    direct = outcome(read, text)
    monkeypatch.setattr(ColumnReader, "is_plain", False)
    assert direct == outcome(read, text)


def test_stacked_files_may_order_their_columns_differently(read, table):
    read("x,code\n" + "1.5,007\n" * ROWS, "a.csv")
    read("code,x\n" + "008,2.5\n" * ROWS, "b.csv")
    assert table(name="*.csv") == {"x": [1.5] * ROWS + [2.5] * ROWS, "code": ["007"] * ROWS + ["008"] * ROWS}

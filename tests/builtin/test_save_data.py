"""The saved data, read back by other readers."""

import csv
import io
from datetime import date

import polars as pl
import pyreadstat
import pytest

import report

DATA = {
    "y": [1.0, 3.0, 2.0, 6.0, None],
    "x": [1, 2, 3, 4, 5],
    "day": [date(2020, 1, day) for day in (5, 4, 3, 2, 1)],
    "=备注 1": ["=1+1", "-3", "北京", None, "@a"],
    "big": [2**40, 1, 2, 3, None],
    "in": [True, False, None, True, True],
}
#: Of y on x, by hand: the line is -0.5 + 1.4 x.
RESIDUALS = [0.1, 0.7, -1.7, 0.9]


@pytest.fixture
def build(write_spec, tmp_path):
    def run(*outputs):
        spec = write_spec(
            "dataset: {path: data.parquet, time: day, labels: {y: 工资}}\nformats: [json]\n"
            f"models: {{m: {{formula: y ~ x, tests: []}}}}\noutputs: [{', '.join(outputs)}]",
            DATA,
        )
        report.build(spec, out=tmp_path / "out", drop_ins=False)
        return tmp_path / "out"

    return run


def test_parquet_holds_the_rows_in_their_first_order_with_residuals(build):
    saved = pl.read_parquet(build("{save_data: d.parquet}") / "d.parquet")
    assert saved.select(list(DATA)).to_dict(as_series=False) == DATA
    assert saved["residuals_m"].to_list() == [*map(pytest.approx, RESIDUALS), None]


def test_text_in_a_csv_file_is_never_a_formula(build):
    text = (build("{save_data: d.csv}") / "d.csv").read_bytes().decode("utf-8-sig")
    assert [row[3] for row in csv.reader(io.StringIO(text))] == ["'=备注 1", "'=1+1", "-3", "北京", "", "'@a"]


def test_a_stata_file_has_valid_names_and_keeps_labels_and_values(build):
    saved, about = pyreadstat.read_dta(build("{save_data: d.dta}") / "d.dta", output_format="polars")
    assert about.column_names_to_labels["y"] == "工资"
    assert about.column_names_to_labels["_备注_1"] == "=备注 1"
    assert saved["_备注_1"].to_list() == ["=1+1", "-3", "北京", "", "@a"]
    assert (saved["big"].to_list(), saved["day"].to_list()) == (DATA["big"], DATA["day"])
    assert saved["_in"].to_list() == [1, 0, None, 1, 1]
    assert saved["residuals_m"].to_list()[:4] == pytest.approx(RESIDUALS)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("../d.csv", "cannot name"),
        ("con.csv", "cannot name"),
        ("d.xlsx", "not known"),
        ("D.csv", "two outputs"),
    ],
)
def test_a_bad_name_stops_the_build_and_nothing_is_written(build, tmp_path, name, said):
    with pytest.raises(report.ReportError, match=said):
        build("{save_data: d.csv}", f"{{save_data: {name}}}")
    assert not list(tmp_path.rglob("*.csv"))


def test_a_file_of_the_users_own_is_not_replaced(build, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/d.csv").write_text("mine")
    with pytest.raises(report.ReportError, match="not an earlier output"):
        build("{save_data: d.csv}")
    assert (tmp_path / "out/d.csv").read_text() == "mine"

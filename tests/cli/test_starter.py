"""`report init` writes a spec that builds, and never overwrites a file."""

import sqlite3
from contextlib import closing

import pytest

import report
from report.cli.starter import write_starter
from report.spec.load import load_spec

SERIES = "".join(f"{1970 + row},{row * row % 7 + row}.5,{row * 3 % 5 + row}\n" for row in range(12))
PANEL = "".join(f"{firm},{row}\n" for firm in "AB" for row in SERIES.split())


def started(tmp_path, text, name="my data.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    (spec,) = write_starter(tmp_path / name, tmp_path)
    return load_spec(spec), report.build(spec, out=tmp_path / "out", formats=["json"])


@pytest.mark.parametrize(
    ("text", "time", "unit", "formula"),
    [
        ("year,y,x\n" + SERIES, "year", None, "y ~ x"),
        ("firm,Year,y,x\n" + PANEL, "Year", "firm", "y ~ x"),
        ("年份,消费 (亿元),a: #b\n" + SERIES, "年份", None, "`消费 (亿元)` ~ `a: #b`"),
        (f"year,y,x\n{SERIES}\nMore\nyear,y,x\n{SERIES}", "year", None, "y ~ x"),
        ("year,y,x\n" + SERIES * 2, None, None, "y ~ x"),
        ("area,2019,2020\nA,1.5,2\nB,3,4\n", None, None, None),
        ("name,x\na,1\nb,2\nc,oops\n", None, None, None),
    ],
)
def test_a_first_spec_fits_the_file_and_builds(tmp_path, text, time, unit, formula):
    spec, results = started(tmp_path, text)
    assert (spec.dataset.time, spec.dataset.unit) == (time, unit)
    assert [model.formula.text for model in spec.models] == [formula] * bool(formula)
    assert len(results.models) == len(spec.models)


def test_an_existing_spec_is_left_alone(tmp_path):
    (tmp_path / "a.yaml").write_text("mine")
    spec, _ = started(tmp_path, "year,y,x\n" + SERIES, "a.csv")
    assert (spec.path.name, (tmp_path / "a.yaml").read_text()) == ("a-2.yaml", "mine")


def test_bare_init_writes_the_example_and_keeps_an_edited_copy(tmp_path):
    spec, _ = write_starter(None, tmp_path)
    assert report.build(spec, out=tmp_path / "out", formats=["json"]).models
    spec.write_text("mine")
    with pytest.raises(report.ReportError, match="already exists"):
        write_starter(None, tmp_path)
    assert spec.read_text() == "mine"


def test_a_first_spec_for_a_database_reads_its_first_table(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute('create table "my sales" (year, y, x)')
        database.executemany(
            'insert into "my sales" values (?, ?, ?)', [r.split(",") for r in SERIES.split()]
        )
    (spec,) = write_starter(tmp_path / "a.db", tmp_path)
    assert report.build(spec, out=tmp_path / "out", formats=["json"]).models["first"].stats["n"] == 12


@pytest.mark.parametrize(
    ("year", "season", "count"), [("Year", "Month", 12), ("year", "qtr", 4), ("年", "月", 12)]
)
@pytest.mark.parametrize("firms", ["A", "AB"])
def test_a_year_and_its_season_are_one_time(tmp_path, year, season, count, firms):
    rows = [
        f"{firm},{2000 + t // count},{t % count + 1},{t * t % 7}.5,{t % 5}\n"
        for firm in firms
        for t in range(36)
    ]
    spec, results = started(tmp_path, f"firm,{year},{season},y,x\n" + "".join(rows))
    assert (spec.dataset.time_parts, spec.dataset.unit) == ((year, season), "firm" if firms == "AB" else None)
    assert results.models["first"].stats["n"] == len(rows)


def test_codes_for_missing_are_written_into_the_spec(tmp_path):
    spec, results = started(tmp_path, "year,y,x\n" + SERIES + "1982,3.5,-999\n")
    assert spec.dataset.missing_marks("x") == ("-999",)
    assert results.models["first"].stats["n"] == 12

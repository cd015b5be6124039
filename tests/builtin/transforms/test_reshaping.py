"""rename, longer, join and aggregate. Each expected table is worked out by hand from the small input."""

from datetime import date

import pytest

from report.errors import ReportError

WIDE = "area,code,2020年,2019年\nB,b,1,2\nA,a,3.5,..\n"
PANEL = "area,year,x\nA,2019,1\nA,2020,3\nB,2019,5\nC,2019,7\n,2019,9\n"


@pytest.fixture
def transformed(findings, tmp_path):
    def transformed(main, *steps, other="", dataset=""):
        (tmp_path / "main.csv").write_text(main, encoding="utf-8")
        (tmp_path / "other.csv").write_text(other, encoding="utf-8")
        spec = f"dataset: {{path: main.csv, {dataset}}}\ntransforms:\n" + "".join(f"  - {s}\n" for s in steps)
        return findings(spec).data

    return transformed


def columns(data):
    return data.frame.select(data.names).collect().to_dict(as_series=False)


def test_rename_can_swap_names_and_carries_labels_and_time(transformed):
    data = transformed(
        "t,x,y\n2,1,2\n1,3,4\n", "rename: {X: y, y: x, t: year}", dataset="time: t, labels: {x: Ex}"
    )
    assert columns(data) == {"year": [1, 2], "y": [3, 1], "x": [4, 2]}
    assert (data.time, data.label_of("y")) == ("year", "Ex")


@pytest.mark.parametrize("step", ["longer: {names_to: year}", "longer: {keep: [area], names_to: year}"])
def test_longer_makes_a_panel_that_lags(transformed, step):
    data = transformed(WIDE, step, "derive: {before: lag(value)}", dataset="time: year, unit: area")
    assert columns(data) == {
        "area": ["A", "A", "B", "B"],
        "code": ["a", "a", "b", "b"],
        "year": [2019, 2020, 2019, 2020],
        "value": [None, 3.5, 2, 1],
        "before": [None, None, None, 2],
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("1966 [YR1966],1967 [YR1967]", [1966, 1967]),
        ("2020Q1,2020Q2", [date(2020, 1, 1), date(2020, 4, 1)]),
        ("men,women", ["men", "women"]),
    ],
)
def test_longer_reads_names_as_periods_where_they_are(transformed, names, expected):
    assert columns(transformed(f"area,{names}\nA,1.5,2.5\n", "longer: area"))["name"] == expected


def test_longer_gives_each_indicator_a_column(transformed):
    main = "area,what,code,2019,2020\nA,gdp,g,1,2\nA,jobs,j,3,4\nB,gdp,g,5,6\n"
    assert columns(transformed(main, "longer: {keep: area, variables_from: what}")) == {
        "area": ["A", "A", "B", "B"],
        "name": [2019, 2020, 2019, 2020],
        "gdp": [1, 2, 5, 6],
        "jobs": [3, 4, None, None],
    }


@pytest.mark.parametrize(
    ("how", "areas", "sizes", "lost"),
    [
        ("left", ["A", "A", "B", "C", None], [10, 10, 20, None, None], 0),
        ("inner", ["A", "A", "B"], [10, 10, 20], 2),
        ("full", ["A", "A", "B", "C", None, "D", None], [10, 10, 20, None, None, 30, 40], 0),
    ],
)
def test_join_keeps_order_and_counts_what_does_not_match(transformed, how, areas, sizes, lost):
    step = f"join: {{dataset: other.csv, by: {{area: place}}, how: {how}}}"
    data = transformed(PANEL, step, other="place,size\nB,20\nA,10\nD,30\n,40\n")
    assert (columns(data)["area"], columns(data)["size"]) == (areas, sizes)
    assert sum(each.rows for each in data.lost) == lost
    assert "3 of 5 rows found a match, and 2 did not. 2 of its 4 rows" in " ".join(map(str, data.notes))
    assert [origin.name for origin in data.origins] == ["main.csv", "other.csv"]


def test_join_matches_periods_however_they_are_written_and_marks_shared_names(transformed):
    step = "join: {dataset: {path: other.csv, labels: {z: Zed}}, by: when}"
    data = transformed(
        "when,x\n2020M01,1\n2020M02,2\n", step, other="when,x,z\n202002,5,6\n", dataset="time: when"
    )
    assert columns(data) | {"when": 0} == {"when": 0, "x.x": [1, 2], "x.y": [None, 5], "z": [None, 6]}
    assert data.label_of("z") == "Zed"


def test_aggregate_gives_one_row_for_each_group_and_counts_rows_with_none(transformed):
    data = transformed(
        PANEL, "aggregate: {by: area, values: {x: sum(x), years: n()}}", dataset="time: year, unit: area"
    )
    assert columns(data) == {"area": ["A", "B", "C"], "x": [4, 5, 7], "years": [2, 1, 1]}
    assert [each.rows for each in data.lost] == [1]


def test_a_panel_aggregated_by_time_is_a_series_that_lags(transformed):
    data = transformed(PANEL, "aggregate: year", "derive: {before: lag(x)}", dataset="time: year, unit: area")
    assert columns(data) == {"year": [2019, 2020], "x": [5.5, 3], "before": [None, 5.5]}


@pytest.mark.parametrize(
    ("main", "step", "other", "words"),
    [
        (PANEL, "rename: {x: year}", "", "two columns would be called `year`"),
        (PANEL, "rename: {output: x}", "", "`x: output`"),
        (WIDE.replace("3.5", "3.o"), "longer: area", "", "main.csv:3: `2020年` holds `3.o`"),
        ("area,kind,x\nA,k,1\n", "longer: area", "", "`kind` does not hold numbers"),
        (PANEL, "longer: {keep: [area], names_to: area}", "", "two columns"),
        ("area,what,2019\nA,g,1.5\nA,g,2\n", "longer: {variables_from: what}", "", "more than one row"),
        (PANEL, "join: other.csv", "area,z\nA,1\nA,2\n", "2 rows for A in area, so the join would multiply"),
        (PANEL, "join: other.csv", "area,z\nX,1\n", "no row has a match"),
        ("id,x\n007,1\n", "join: other.csv", "id,z\n7,1\n", "holds text here but numbers"),
        (PANEL, "join: {dataset: other.csv, by: year}", "area,z\nA,1\n", "`other.csv` has no column `year`"),
        (PANEL, "aggregate: {by: area, values: {z: x + 1}}", "", "not one for each group"),
    ],
)
def test_a_step_that_would_mislead_is_refused(transformed, main, step, other, words):
    with pytest.raises(ReportError) as caught:
        transformed(main, step, other=other)
    assert words in str(caught.value)

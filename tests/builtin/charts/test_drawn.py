"""What a reader gets: hover text, breaks and axes, read from the rendered SVG."""

import re
import xml.etree.ElementTree as ET
from datetime import date

import altair as alt
import numpy as np
import polars as pl
import pytest
from pytest import approx

import report
from report.kits import charts
from report.render.charts import draw, specify

STAFF = {
    "name": [f"Person{row:03}" for row in range(200)],
    "year": [2020] * 200,
    "age": 20 + np.arange(200) % 41,
    "salary": 50_001 + 137 * np.arange(200),
}
YEARS = np.arange(1980, 2001)
SERIES = {"year": YEARS, "y": 0.5 * (YEARS - 1980) + 20 * (YEARS >= 1990) + np.sin(YEARS)}


def svg_of(chart):
    return draw(specify(chart if isinstance(chart, report.Chart) else report.Chart(chart), "en"), "")


def labels(chart):
    return [node.text for node in ET.fromstring(svg_of(chart)).iter("text")]


def curves(chart):
    """The corners of each fitted line, in pixels."""
    paths = (
        node for node in ET.fromstring(svg_of(chart)).iter("path") if node.get("stroke") == charts.ACCENT
    )
    return [np.array(re.findall(r"[ML]([-\d.]+),([-\d.]+)", each.get("d")), dtype=float) for each in paths]


@pytest.fixture
def drawn(document):
    def of(spec, data):
        return [each for each in document(spec, data).elements if isinstance(each, report.Chart)]

    return of


@pytest.mark.parametrize("output", ["scatter_plot", "fit_plot", "residual_plot", "qq_plot", "partial_plot"])
def test_people_are_named_only_if_the_spec_asks(drawn, output):
    spec = "dataset: {path: data.parquet, unit: name, time: year}\n"
    spec += "models: {m: {formula: salary ~ age, tests: []}}\n"
    plain, asked = drawn(f"{spec}outputs: [{output}, {output}: {{hover: true}}]", STAFF)
    assert not re.search("Person|<title|aria-", svg_of(plain))
    assert "Person" not in specify(plain, "en")
    assert len(re.findall(r"<title>Person\d+ 2020", svg_of(asked))) == 200


def test_a_plugins_chart_does_not_give_away_its_rows():
    dots = alt.Chart(pl.DataFrame(STAFF)).mark_point().encode(x="age", y="salary")
    svg = svg_of(dots.encode(detail="name", tooltip=["name", "salary"], href="name").configure(aria=True))
    assert svg.count("<path") >= 200
    assert not re.search("Person|50,?138|<title|aria-", svg)
    assert "<path" not in svg_of(dots.mark_point(opacity=0))


@pytest.mark.parametrize(
    ("derive", "formula"),
    [
        ("post: year >= 1990", "y ~ year + post"),
        ("post: 'ifelse(year >= 1990, 1, 0)'", "y ~ year + post"),
        ("post: year >= 1990", "y ~ year + I(year > 1989)"),
        ("post: \"ifelse(year >= 1990, 'late', 'early')\"", "y ~ year + post"),
        ("post: year >= 1990, t: year - 1990", "y ~ t + post"),
        ("post: year >= 1990", "y ~ year * post"),
    ],
)
def test_the_fit_breaks_where_a_dummy_of_x_jumps(drawn, derive, formula):
    spec = f"transforms: [derive: {{{derive}}}]\nmodels: {{m: {{formula: {formula}, tests: []}}}}\n"
    [chart] = drawn(f"{spec}outputs: [fit_plot]", SERIES)
    before, after = curves(chart)
    # numpy's least squares at 1980, 1989, 1990 and 2000, as shares of the whole rise.
    t, post = YEARS - 1990, YEARS >= 1990
    X = np.column_stack([np.ones(21), t, post, *([t * post] if "*" in formula else [])])
    fit = (X @ np.linalg.lstsq(X, SERIES["y"])[0])[[0, 9, 10, 20]]
    ends = np.array([before[0], before[-1], after[0], after[-1]])
    shares = (ends - ends[0]) / (ends[-1] - ends[0])
    assert shares[:, 0] == approx([0, 0.45, 0.5, 1], abs=1e-3)
    assert shares[:, 1] == approx((fit - fit[0]) / (fit[-1] - fit[0]), abs=1e-3)
    assert "Held" not in " ".join(chart.notes)


def test_a_kink_in_x_bends_the_fit(drawn):
    spec = "transforms: [derive: {late: 'ifelse(year > 1990, year - 1990, 0)'}]\n"
    data = {"year": YEARS, "y": np.abs(YEARS - 1990) + np.sin(YEARS) / 100}
    [chart] = drawn(spec + "models: {m: {formula: y ~ year + late, tests: []}}\noutputs: [fit_plot]", data)
    [line] = curves(chart)
    assert line[line[:, 1].argmax(), 0] == approx(line[[0, -1], 0].mean(), abs=0.1)


@pytest.mark.parametrize("other", ["lag(x)", "I(z > 0)", "I(x + z > 10)", "I(lag(x) > 10)"])
def test_what_x_does_not_settle_is_still_held(drawn, other):
    data = SERIES | {"x": np.arange(21) + np.cos(YEARS), "z": 5 * np.sin(3 * YEARS)}
    spec = "dataset: {path: data.parquet, time: year}\n"
    spec += f"models: {{m: {{formula: y ~ x + {other}, tests: []}}}}\n"
    [chart] = drawn(f"{spec}outputs: [fit_plot]", data)
    assert len(curves(chart)) == 1
    assert "Held" in " ".join(chart.notes)


def test_a_prediction_is_marked_only_on_its_own_side_of_a_jump(drawn):
    model = "formula: y ~ year + post, tests: [], predict: [{year: 2005}, {year: 1995, post: false}]"
    spec = f"transforms: [derive: {{post: year >= 1990}}]\nmodels: {{m: {{{model}}}}}\noutputs: [fit_plot]"
    paths = ET.fromstring(svg_of(drawn(spec, SERIES)[0])).iter("path")
    assert sum(each.get("fill") == charts.INK for each in paths) == 1


@pytest.mark.parametrize("count", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "output", ["series_plot: y", "scatter_plot: [y, year]", "scatter_plot: [year, y]", "histogram: year"]
)
def test_a_few_years_are_each_labelled_once(drawn, output, count):
    years = list(range(1987, 1987 + count))
    spec = f"dataset: {{path: data.parquet, time: year}}\noutputs:\n  - {output}"
    [chart] = drawn(spec, {"year": years, "y": np.sin(years)})
    assert [text for text in labels(chart) if re.match("1,?9[89]", text)] == list(map(str, years))


@pytest.mark.parametrize("axis", [alt.Axis(), alt.Axis(format="d")])
def test_a_plugins_axis_of_years_has_a_tick_at_each_year(axis):
    rows = pl.DataFrame({"year": [1987, 1988, 1989]})
    chart = alt.Chart(rows).mark_point().encode(alt.X("year", axis=axis, scale=alt.Scale(zero=False)))
    assert labels(chart) == ["1987", "1988", "1989", "year"]
    ticks = [each for each in ET.fromstring(svg_of(chart)).iter("line") if each.get("y2") == "4"]
    assert [each.get("transform") for each in ticks] == [None, "translate(240,0)", "translate(480,0)"]


def test_a_date_axis_names_each_period_once():
    rows = pl.DataFrame({"day": [date(year, 1, 1) for year in (1987, 1988, 1989)]})
    chart = alt.Chart(rows).mark_point().encode(alt.X("day", axis=alt.Axis(format="%Y")))
    assert labels(chart) == ["1987", "1988", "1989", "day"]


def test_an_axis_of_fractions_keeps_its_ticks():
    chart = alt.Chart(pl.DataFrame({"share": [0.0, 0.3, 1.0]})).mark_point().encode(x="share")
    assert "0.4" in labels(chart)


def test_the_kit_takes_dates_and_gaps_and_refuses_a_field_that_would_be_lost():
    days = pl.Series([date(2020, month, 1) for month in range(1, 13)])
    x, y = charts.Axis("Day", kind="date", span=335 * charts.DAY), charts.Axis("a.b[0]")
    line = charts.line(days, np.where(np.arange(12) == 5, np.nan, np.arange(12)), x, y)
    chart = charts.figure([charts.panel([line])], "Title", "Text")
    assert {"2020-04", "a.b[0]"} <= set(labels(chart))
    assert re.search(rf'd="M[^"]*M[^"]*" stroke="{charts.ACCENT}"', svg_of(chart))
    with pytest.raises(ValueError, match="plain name"):
        charts.data(**{"a.b": [1]})

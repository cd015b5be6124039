"""The options that every chart takes, read back from the drawing."""

import json
import re

import altair as alt
import polars as pl
import pytest
from PIL import ImageColor

import report
from report.records.document import ChartLook
from report.render import charts

FIRMS = """
dataset: {path: DATA/investment.csv, unit: firm, time: year}
transforms: [derive: {big: value > 1000}]
defaults: {tests: []}
models: {a: invest ~ value, b: invest ~ value + capital}
"""


@pytest.fixture
def chart(document):
    return lambda step, more="": next(
        each
        for each in document(f"{FIRMS}{more}\noutputs: [{step}]").elements
        if isinstance(each, report.Chart)
    )


def drawn(chart):
    return charts.draw(charts.specify(chart, "en"), "")


def colours(svg):
    found = set(re.findall(r'(?:fill|stroke|stop-color)="([^"]+)"', svg)) - {"none", "transparent"}
    return {ImageColor.getrgb(each)[:3] for each in found if not each.startswith("url")}


def test_titles_limits_and_size_reach_the_drawing(chart):
    svg = drawn(
        chart(
            "scatter_plot: {columns: [invest, value], x_title: Worth, y_limits: [0, 50], width: 8, height: 5}"
        )
    )
    labels = re.findall(r">([^<>]+)</text>", svg)
    assert {"Worth", "50"} <= set(labels)
    assert not {"value", "500"} & set(labels)
    assert charts.size(svg) == pytest.approx((8 / 2.54 * 96, 5 / 2.54 * 96), abs=2)


def test_turning_a_chart_swaps_its_axes(chart):
    for wanted, channel in (("vertical", "x"), ("horizontal", "y")):
        layers = json.loads(charts.specify(chart(f"coef_plot: {{orientation: {wanted}}}"), "en"))["layer"]
        assert layers[0]["encoding"][channel]["field"] == "label"


def test_a_band_goes_with_its_note(chart):
    plain = chart("series_plot: invest", "charts: {bands: false}")
    assert '"area"' in charts.specify(chart("series_plot: invest"), "en")
    assert '"area"' not in charts.specify(plain, "en")
    assert plain.notes == ["A line is the mean of each period’s rows."]


@pytest.mark.parametrize("step", ["series_plot: {columns: invest, by: big}", "coef_plot", "fit_plot: a"])
def test_black_and_white_leaves_no_colour(chart, step):
    assert all(r == g == b for r, g, b in colours(drawn(chart(step, "charts: {black_and_white: true}"))))


@pytest.mark.parametrize("by_field", [True, False])
def test_a_plugins_lines_stay_apart_in_black_and_white(by_field):
    base = alt.Chart(pl.DataFrame({"x": [0, 1] * 3, "y": range(6), "s": list("aabbcc")})).encode(x="x", y="y")
    layers = [base.mark_line(color=colour) for colour in ("red", "green", "teal")]
    own = base.mark_line().encode(color="s") if by_field else alt.layer(*layers)
    before = own.to_dict()
    svg = drawn(report.Chart(own, look=ChartLook(black_and_white=True)))
    assert {"7,3", "2,2"} <= set(re.findall(r'stroke-dasharray="([^"]+)"', svg))
    assert all(r == g == b for r, g, b in colours(svg))
    assert own.to_dict() == before


def test_limits_that_cannot_hold_are_refused(chart, refusal):
    assert "lower limit" in refusal(f"{FIRMS}outputs: [coef_plot: {{x_limits: [2, 1]}}]")
    with pytest.raises(report.ReportError, match="holds names"):
        drawn(chart("coef_plot: {y_limits: [0, 1]}"))

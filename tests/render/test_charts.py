import os
import subprocess
import sys

import altair as alt
import pytest

from report.errors import ReportError
from report.records.document import Chart, Document
from report.render.charts import draw, size, specify
from report.render.glyphs import missing_glyphs
from report.render.theme import PALETTE


def test_a_users_chart_takes_the_theme_but_keeps_its_own_settings(scatter):
    plain = scatter()
    assert PALETTE[0] in draw(specify(plain, "en"), "")
    own = Chart(plain.chart.properties(width=200).configure_mark(color="#123456"))
    svg = draw(specify(own, "en"), "")
    assert "#123456" in svg
    assert size(svg)[0] < 300 < 480 < size(draw(specify(plain, "en"), ""))[0]


def test_chinese_labels_are_given_their_room(render, scatter):
    render(Document("T", [scatter("收入")]), "tex")  # Skips where there is no Chinese font.

    def width(label):
        bars = alt.Chart(alt.Data(values=[{"name": label}])).mark_bar().encode(y="name:N")
        return size(draw(specify(Chart(bars), "zh-Hans"), ""))[0]

    assert width("收入" * 6) - width("收入") == pytest.approx(10 * 12, abs=3)  # An em each, at 12 pixels.


def test_control_characters_in_a_label_become_spaces(scatter):
    assert ">a  b \\b</text>" in draw(specify(scatter("a\x1b\x08b\uffff\\b"), "en"), "")


def test_a_chart_that_names_a_file_is_refused():
    with pytest.raises(ReportError, match="would load a file or an address"):
        specify(Chart(alt.Chart("rows.csv").mark_point()), "en")


def test_a_broken_chart_is_an_error_that_names_it():
    broken = alt.Chart(alt.Data(values=[{"a": 1}])).mark_point().transform_calculate(b="1 +")
    with pytest.raises(ReportError, match="“Mine” cannot be drawn"):
        draw(specify(Chart(broken), "en"), "Mine")


def test_dates_do_not_move_with_the_time_zone():
    script = """
import altair as alt
from report.records.document import Chart
from report.render.charts import draw, specify
rows = [{"day": "2020-01-01"}, {"day": "2020-01-03T00:00:00"}]
axis = alt.Axis(format="%Y/%m/%d %H", values=["2020-01-01", "2020-01-03T00:00:00"])
chart = alt.Chart(alt.Data(values=rows)).mark_point().encode(x=alt.X("day:T", axis=axis))
print(draw(specify(Chart(chart), "en"), ""))
"""
    zone = os.environ | {"TZ": "America/Los_Angeles"}
    svg = subprocess.check_output([sys.executable, "-c", script], env=zone, text=True)
    assert ">2020/01/01 00</text>" in svg
    assert ">2020/01/03 00</text>" in svg


@pytest.mark.parametrize("file_format", ["docx", "tex"])
def test_a_glyph_that_no_font_has_is_an_error_in_a_converted_chart(render, scatter, file_format):
    with pytest.raises(ReportError, match=r"U\+10FFFC"):
        render(Document("T", [scatter("a\U0010fffc")]), file_format)


@pytest.mark.parametrize(("character", "font"), [("收", "Noto Serif CJK"), ("ก", "Noto Sans Thai")])
def test_the_remedy_names_a_font_for_the_script(character, font):
    assert font in missing_glyphs(character).remedy

"""What an output plugin may return. Each expected cell is the frame's own value."""

import io
import subprocess
import sys
import textwrap

import PIL.Image
import pytest

import report
from report.pipeline.analysis import find
from report.pipeline.composing import compose
from report.plugin.registry import Registry
from report.records.formatting import format_cell
from report.spec.load import load_spec

IMPORTS = """
import datetime, decimal, pathlib
import altair as alt, matplotlib.figure, numpy as np, pandas as pd, PIL.Image, polars as pl, report
HERE = pathlib.Path(__file__).parent
"""


@pytest.fixture
def returned(tmp_path, write_spec):
    def run(body, options="{}"):
        (folder := tmp_path / "plugins").mkdir(exist_ok=True)
        source = f"{IMPORTS}\n@report.output\ndef mine():\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        (folder / "mine.py").write_text(source, encoding="utf-8")
        spec = load_spec(write_spec(f"outputs:\n  - mine: {options}", {"x": [1, 2]}))
        return compose(find(spec, Registry.discover([folder], drop_ins=False))).elements

    return run


def text_of(table):
    return [list(table.header), *([format_cell(cell) for cell in row] for row in table.rows)]


@pytest.mark.parametrize(
    ("frame", "stubs", "text"),
    [
        ("pd.DataFrame({'a': [2.5, None]}).iloc[::-1]", 0, [["a"], ["—"], ["2.500"]]),
        ("pd.Series({'north': 1, 'south': 2})", 1, [["", ""], ["north", "1"], ["south", "2"]]),
        (
            "pd.Series({1990: True, 20001: False}, name=7)",
            1,
            [["", "7"], ["1990", "True"], ["20001", "False"]],
        ),
        ("pd.Series([5, 6], name='n').rename_axis('lag')", 1, [["lag", "n"], ["0", "5"], ["1", "6"]]),
        ("pd.Series([1], pd.period_range('2020Q1', periods=1, freq='Q'))", 1, [["", ""], ["2020Q1", "1"]]),
        (
            "pd.DataFrame({'d': pd.to_datetime(['2020-01-02', None]), 'n': pd.array([None, 3], 'Int64')})",
            0,
            [["d", "n"], ["2020-01-02", "—"], ["", "3"]],
        ),
        ("pd.Series(pd.to_datetime(['2020-01-02 03:04']))", 0, [[""], ["2020-01-02 03:04:00"]]),
        ("pd.DataFrame([[1, 'x']], columns=['a', 'a'])", 0, [["a", "a"], ["1", "x"]]),
        ("pd.DataFrame({'a': []})", 0, [["a"]]),
        ("pl.DataFrame({'a': ['x'], 'b': [decimal.Decimal('1.5')]})", 1, [["a", "b"], ["x", "1.500"]]),
        (
            "pl.LazyFrame({'d': [datetime.date(2020, 1, 2)], 'b': [None]})",
            1,
            [["d", "b"], ["2020-01-02", ""]],
        ),
    ],
)
def test_a_frame_becomes_a_table(returned, frame, stubs, text):
    (table,) = returned(f"return {frame}")
    assert (table.stub_columns, text_of(table)) == (stubs, text)


def test_levels_of_an_index_are_stubs_and_outer_levels_of_columns_are_spanners(returned):
    grouped, crossed = returned("""
        rows = pd.DataFrame({'g': ['a', 'a'], 'year': [1990, 1991], 'y': [1, 2]})
        return rows.groupby(['g', 'year']).agg({'y': ['min', 'max']}), pd.crosstab(rows.g, rows.year)
    """)
    assert text_of(grouped) == [["g", "year", "min", "max"], ["a", "1990", "1", "1"], ["a", "1991", "2", "2"]]
    assert (grouped.stub_columns, grouped.spanners) == (2, [("", 2), ("y", 2)])
    assert crossed.spanners == [("", 1), ("year", 2)]


@pytest.mark.parametrize(
    "body",
    [
        "return PIL.Image.new('CMYK', (4, 4), (0, 255, 255, 0))",
        "PIL.Image.new('RGB', (4, 4), 'red').save(HERE / 'a.png'); return HERE / 'a.png'",
        "return matplotlib.figure.Figure((1, 1)).add_subplot(facecolor='red')",
        "return report.Image(matplotlib.figure.Figure((1, 1)).add_subplot(facecolor='red').figure, 'Own')",
    ],
)
def test_a_picture_becomes_an_image_with_the_outputs_title_caption_and_id(returned, body):
    (image,) = returned(body, "{title: Red, caption: A square., id: square}")
    assert (image.title, image.notes, image.id) == ("Red", ["A square."], "square")
    picture = PIL.Image.open(io.BytesIO(image.content)).convert("RGB")
    assert picture.getpixel((picture.width * 2 // 3, picture.height // 2)) == (255, 0, 0)


def test_a_subclass_of_a_chart_is_a_chart_and_a_string_is_markdown(returned):
    elements = returned("class Own(alt.Chart): pass\nreturn [Own().mark_point(), ['*a*']]")
    assert list(map(type, elements)) == [report.Chart, report.Prose]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return {}", "returned dict"),
        ("return HERE / 'absent.png'", "absent.png`, which cannot be read"),
        ("return report.Image('a.png')", "an image that holds str"),
        ("f = matplotlib.figure.Figure(); f.suptitle('收入'); return f", "a character that its font lacks"),
        ("f = matplotlib.figure.Figure(); f.suptitle('$x^$'); return f", "a figure that cannot be drawn"),
    ],
)
def test_what_cannot_be_shown_is_blamed_on_the_plugin(returned, body, message):
    with pytest.raises(report.ReportError, match=message) as caught:
        returned(body)
    assert "mine.py" in str(caught.value)


def test_no_library_is_imported_to_check_a_type():
    script = """
import sys
from report.pipeline.elements import checked_elements
checked_elements([b"", "text"], None)
print(sorted({"altair", "pandas", "matplotlib", "PIL"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"

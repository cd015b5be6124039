import os
import subprocess
import sys

import pytest

from report.errors import ReportError
from report.records.document import Document, Prose
from report.render import charts
from report.render.engine_process import EngineProcess
from report.render.renderer import Renderer


def test_the_helper_makes_the_same_page_and_raises_the_same_errors(render, everything):
    expected = render(everything, "html")
    with Renderer(["html", "pdf"], helper=True) as renderer:
        rendered = renderer.render(everything, "r", ["html", "json"])
        assert rendered.files == expected
        assert {path.name for path in rendered.inputs} == {"own.css", "logo.svg", "a b.png"}
        render(Document("T", []), "pdf")  # Skips where there is no Pango.
        with pytest.raises(ReportError, match="no installed font"):
            renderer.render(Document("\U0010fffc", []), "r", ["pdf"])
        assert renderer.render(Document("T", []), "r", ["pdf"]).files["r.pdf"].startswith(b"%PDF")


def test_a_helper_that_dies_is_reported_and_replaced():
    helper = EngineProcess("json")
    with pytest.raises(ReportError, match="ended with status 9"):
        helper.call(os._exit, 9)
    assert helper.call(abs, -2) == 2
    helper.close()


def test_unchanged_charts_are_not_drawn_again(scatter, monkeypatch):
    drawn, draw = [], charts.draw
    monkeypatch.setattr(charts, "draw", lambda *arguments: drawn.append(arguments) or draw(*arguments))
    renderer = Renderer(["html"], helper=False)
    for text, axis in (("first", "a"), ("second", "a"), ("third", "b")):
        renderer.render(Document("T", [Prose(text), scatter(axis)]), "r", ["html"])
    assert len(drawn) == 2


def test_without_pango_the_html_is_still_made_and_light_libraries_suffice():
    script = """
import sys, cffi
from report.records.document import Document, Prose
from report.render.renderer import Renderer

def absent(*arguments):
    raise OSError("cannot load library")

Renderer(["html"], helper=False).render(Document("T", [Prose("a")]), "r", ["html"])
print(sorted({"altair", "numpy", "polars", "weasyprint", "ziamath", "docx", "PIL"} & set(sys.modules)))
cffi.FFI.dlopen = absent
rendered = Renderer([], helper=False).render(Document("T", []), "r", ["html", "pdf"])
print(list(rendered.files), rendered.failure)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines[:2] == [
        "[]",
        "['r.html'] the PDF was not written, because the Pango library is not installed",
    ]
    assert "conda env create" in lines[2]
    assert "pango" in lines[3]

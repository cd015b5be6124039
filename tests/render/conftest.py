import io

import altair as alt
import PIL.Image
import pypdf
import pytest

from report.errors import ReportError
from report.records.document import (
    Callout,
    Chart,
    Document,
    Formula,
    Heading,
    Interval,
    Number,
    Prose,
    Row,
    Table,
)
from report.records.formatting import tex_text
from report.render.renderer import Renderer


@pytest.fixture(scope="session")
def render(lacking):
    def files(document, *formats):
        try:
            rendered = Renderer(formats, helper=False).render(document, "r", formats)
        except ReportError as error:
            if "Noto Serif CJK" in error.remedy:
                lacking("A Chinese font")
            raise
        if rendered.failure:
            lacking("Pango")
        return rendered.files

    return files


@pytest.fixture(scope="session")
def pages(pango, render):
    return lambda document: pypdf.PdfReader(io.BytesIO(render(document, "pdf")["r.pdf"])).pages


@pytest.fixture(scope="session")
def scatter():
    def chart(axis_title="Income"):
        rows = [{"x": x, "y": x * x, "hover": f"<{x}> & more"} for x in range(4)]
        points = alt.Chart(alt.Data(values=rows)).mark_point(clip=True)
        encoded = points.encode(x=alt.X("x:Q", title=axis_title), y="y:Q", description="hover:N")
        return Chart(encoded, "Scatter", "Four points on a parabola")

    return chart


@pytest.fixture(scope="session")
def comparison():
    def table(models, terms):
        rows = []
        for term in range(terms):
            values = [
                (-1) ** model * (1.001 + model / 100) * 10.0 ** (term % 4 - 1) for model in range(models)
            ]
            rows.append(Row([f"term{term}x", *(Number(value, stars=term % 4) for value in values)]))
            rows.append(Row(["", *(Number(abs(v) / 7, parenthesized=True) for v in values)], attached=True))
        return Table(["", *(f"M{model}x" for model in range(models))], rows, "Models", ["The last note."])

    return table


@pytest.fixture(scope="session")
def awkward():
    """Text that means something in every format."""
    return r"=1+1 <b>&amp; {{ x }} \input{a} 5% $y$ #_^~ [*] 收入"


@pytest.fixture(scope="session")
def everything(tmp_path_factory, scatter, comparison, awkward):
    folder = tmp_path_factory.mktemp("spec")
    PIL.Image.new("RGB", (1600, 40), "navy").save(folder / "a b.png")
    logo = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><circle cx="15" cy="15" r="9"/></svg>'
    )
    (folder / "logo.svg").write_text(logo)
    (folder / "own.css").write_text('h2 { color: rgb(1, 2, 3) } h6::after { content: "</style><script>" }')
    prose = (
        "## Theory\nAt $5, **β ≥ 0** and $\\plim\\hat\\beta = (X'X)^{-1}X'y$, [see](https://example.org/a_b#c).\n\n"
        "1. one\n   - two\n\n> quoted\n\n| a | b |\n|---|---|\n| $x_1$ | 2 |\n\n"
        "```\n\\end{verbatim}\\input{a}\n```\n\n![A band](<a b.png>)\n"
    )
    row = [awkward, Number(-67.580654, stars=2), Interval(0.9064, 1.052), Number(1e-9, "p_value")]
    elements = [
        Prose(prose),
        Formula(rf"\widehat{{{tex_text(awkward)}}} = \frac{{\sum_i (x_i - \bar x)^2}}{{\sqrt{{n}}}}"),
        Formula("y = " + " + ".join(rf"0.5\,\text{{term {i}}}" for i in range(12))),
        Heading(awkward),
        Table(["Term", "b", "Interval", "p"], [row], awkward, [awkward], [("", 1), ("Fit", 3)], id="../main"),
        scatter(),
        scatter("收入"),
        Callout(awkward, "warning"),
        comparison(12, 2),
    ]
    own = {"css": folder / "own.css", "logo": folder / "logo.svg", "folder": folder}
    return Document("Everything", elements, subtitle=awkward, author="A & B", colophon="The end.", **own)

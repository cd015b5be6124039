"""Narrow, wide and long tables in each format, and LaTeX that a person can edit."""

import io
import re
import subprocess
import xml.etree.ElementTree as ET
from dataclasses import replace

import docx
import PIL.Image
import pypdf
import pytest

from report.records.document import Document, Heading, Image, Number, Prose, Table


@pytest.fixture
def with_wide_table(comparison):
    return Document(
        "T", [Prose("Before."), Heading("Wide"), comparison(10, 2), Heading("Next"), Prose("After.")]
    )


@pytest.fixture
def compiled(program, tmp_path):
    def typeset(files, name):
        for path, content in files.items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_bytes(content)
        command = [program("xelatex"), "-halt-on-error", "-interaction=nonstopmode", f"{name}.tex"]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
        assert b"Overfull" not in log
        return tmp_path / f"{name}.pdf"

    return typeset


@pytest.fixture
def words_of(program):
    def words(path):
        """The text, left edge and right edge of each."""
        page = ET.fromstring(subprocess.check_output([program("pdftotext"), "-bbox", path, "-"]))
        return [(w.text, float(w.get("xMin")), float(w.get("xMax"))) for w in page.iterfind(".//{*}word")]

    return words


def test_the_pdf_turns_a_wide_table_with_its_heading(pages, with_wide_table):
    before, turned, after = pages(with_wide_table)
    assert [page.mediabox.width > page.mediabox.height for page in (before, turned, after)] == [0, 1, 0]
    assert re.search(r"Wide\s+Table 1.*M0x.*M9x", turned.extract_text(), re.DOTALL)
    assert "continued" not in turned.extract_text()
    assert "After." in after.extract_text()


def test_word_turns_a_wide_table(render, with_wide_table):
    word = docx.Document(io.BytesIO(render(with_wide_table, "docx")["r.docx"]))
    assert [section.page_width > section.page_height for section in word.sections] == [0, 1, 0]
    heading, _, table, _ = word.sections[1].iter_inner_content()
    assert "Wide" in heading.text
    assert len(table.columns) == 11


def test_latex_turns_a_wide_table(render, compiled, with_wide_table):
    path = compiled(render(with_wide_table, "tex"), "r")
    (turned,) = (page for page in pypdf.PdfReader(path).pages if page.rotation)
    assert re.search("Wide.*M0x.*M9x", turned.extract_text(), re.DOTALL)


def test_one_model_stays_near_its_row_names(render, comparison, words_of, tmp_path, pango):
    files = render(Document("T", [comparison(1, 2)]), "pdf", "docx")
    (tmp_path / "r.pdf").write_bytes(files["r.pdf"])
    edges = {text: (left, right) for text, left, right in words_of(tmp_path / "r.pdf")}
    assert edges["0.1001"][0] - edges["term0x"][1] < 120  # The text is 455 points wide.
    table = docx.Document(io.BytesIO(files["r.docx"])).tables[0]
    assert sum(column.width.pt for column in table.columns) == pytest.approx(455 / 2, abs=1)


def test_a_table_of_many_rows_keeps_its_points_in_line(render, words_of, tmp_path, pango):
    rows = [["row", Number(value)] for value in (-1234.0, 5.5, 0.05)] * 70
    (tmp_path / "r.pdf").write_bytes(render(Document("T", [Table(["", "b"], rows)]), "pdf")["r.pdf"])
    edges = {text: (left, right) for text, left, right in words_of(tmp_path / "r.pdf")}
    digit = (edges["0.05000"][1] - edges["5.500"][1]) / 2
    assert edges["5.500"][0] == pytest.approx(edges["0.05000"][0], abs=0.3)
    assert edges["−1,234.0"][1] == pytest.approx(edges["5.500"][1] - 2 * digit, abs=0.3)


def test_a_latex_table_has_plain_rows_and_no_fixed_sizes(render, comparison):
    source = render(Document("T", [comparison(2, 2)]), "tex")["tables/table-1.tex"].decode()
    assert r"term1x & 1.001^{*} & -1.011^{*} \\" in source
    assert not re.search(r"phantom|fontsize|dimexpr|\d(pt|bp|cm)", source)


def test_a_bare_tabular_is_aligned_in_another_paper(render, compiled, words_of):
    table = Table(["term", "b"], [["x", Number(0.25)], ["y", Number(3.5, stars=2)]], "Title", ["Note."])
    files = render(Document("T", [replace(table, id="main", foot=[("N", 12)])]), "tabular")
    assert list(files) == ["tables/main.tabular.tex"]
    paper = rb"\documentclass{article}\usepackage{array,booktabs,dcolumn}\pagestyle{empty}"
    paper += rb"\begin{document}\fbox{\input{tables/main.tabular}}\end{document}"
    lefts = {text[:5]: left for text, left, _ in words_of(compiled(files | {"paper.tex": paper}, "paper"))}
    assert {"term", "b", "x", "0.250", "y", "3.500", "N", "12"} <= set(lefts)
    assert not {"Title", "Note."} & set(lefts)
    assert lefts["0.250"] == pytest.approx(lefts["3.500"], abs=0.1)


def test_the_files_of_figures_have_their_printed_size(render, scatter):
    PIL.Image.new("RGB", (2000, 500)).save(photograph := io.BytesIO(), "PNG")
    files = render(Document("T", [scatter(), Image(photograph.getvalue(), "Photograph")]), "tex", "docx")
    chart, picture = (shape.width.pt for shape in docx.Document(io.BytesIO(files["r.docx"])).inline_shapes)
    (page,) = pypdf.PdfReader(io.BytesIO(files["figures/figure-1.pdf"])).pages
    assert page.mediabox.width == pytest.approx(chart, abs=0.1)
    dots_per_inch = PIL.Image.open(io.BytesIO(files["figures/figure-2.png"])).info["dpi"][0]
    assert 72 * 2000 / dots_per_inch == pytest.approx(picture, abs=0.5)


def test_the_title_shares_the_page_of_a_wide_table_that_opens_the_report(pages, comparison):
    (page,) = pages(Document("T", [comparison(10, 2)]))
    assert page.mediabox.width > page.mediabox.height

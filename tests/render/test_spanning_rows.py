"""A row whose title runs across its table, and a row that is indented, in each format."""

import io

import docx
import lxml.html

from report.records.document import Document, Number, Row, Table
from report.render.renderer import Renderer
from report.render.table_layout import lay_out_table

TITLE = "Panel A: firms that had a union before the grant began"
ROWS = [Row(["x", Number(1.5), Number(2.5)]), Row(["\N{EM SPACE}p-value", Number(0.5), Number(0.2)])]
TABLE = Table(["", "(1)", "(2)"], [Row([TITLE], spans=True), *ROWS], "Results", id="t")


def test_the_title_does_not_widen_the_first_column():
    assert lay_out_table(TABLE).widest == lay_out_table(Table(TABLE.header, ROWS)).widest


def test_each_format_merges_its_cells():
    document = Document(title="T", elements=[TABLE])
    files = Renderer((), helper=False).render(document, "r", ["html", "docx", "tex"]).files
    assert lxml.html.fromstring(files["r.html"]).xpath("//th[@colspan=3]/text()") == [TITLE]
    row = docx.Document(io.BytesIO(files["r.docx"])).tables[0].rows[1]
    assert (row.cells[0].text, row.cells[0].grid_span) == (TITLE, 3)
    latex = files["tables/t.tex"].decode()
    assert r"\multicolumn{3}" in latex and r"\quad{}p-value" in latex

"""Where tables and figures fall on the PDF's pages. The lengths of text are chosen to leave a known gap."""

import io
import re
from dataclasses import replace

import PIL.Image
import pytest

from report.records.document import Document, Heading, Image, Prose, Table
from report.records.settings import DocumentSettings


def lines(count, word="Line"):
    """A page holds 32."""
    return Prose(f"{word}.\n\n" * count)


def table(rows, title="Listing"):
    """A page holds 44 rows."""
    return Table(["name", "value"], [[f"{title}{row}x", row] for row in range(rows)], title)


def picture(height, title="Picture"):
    PIL.Image.new("RGB", (600, height), "navy").save(content := io.BytesIO(), "PNG")
    return Image(content.getvalue(), title)


@pytest.fixture
def texts(pages):
    return lambda *elements: [page.extract_text() for page in pages(Document("T", elements))]


def test_a_table_that_fits_a_page_stays_whole_and_text_fills_its_place(texts):
    first, second = texts(lines(14), table(30), lines(18, "After"))
    assert first.count("After") > 12
    assert re.search(r"Table 1.*Listing0x.*Listing29x.*After", second, re.DOTALL)
    assert (first + second).count("After") == 18


def test_a_figure_may_pass_a_table_but_tables_keep_their_order(texts):
    first, second = texts(lines(14), table(30), table(2, "Small"), picture(200))
    assert "Figure 1" in first
    assert re.findall(r"Table \d", second) == ["Table 1", "Table 2"]


def test_a_figure_shrinks_a_little_to_stay_on_its_page(texts):
    assert ["Figure 1" in text for text in texts(lines(14), picture(560))] == [True]
    assert ["Figure 1" in text for text in texts(lines(22), picture(560))] == [False, True]


def test_a_table_shrinks_a_little_rather_than_leave_half_a_page(texts):
    (page,) = texts(lines(12), Heading("Results"), table(24))
    assert "Listing23x" in page


@pytest.mark.parametrize("above", [Heading("Results"), Prose("Results are these:")])
def test_a_heading_or_a_lead_in_stays_with_its_table(texts, above):
    first, second = texts(lines(20), above, table(30), Heading("Next"), lines(2))
    assert "Results" not in first
    assert re.search(r"Results.*Table 1.*Next", second, re.DOTALL)


def test_a_table_without_a_number_keeps_its_place_in_the_text(texts):
    assert "After" not in texts(lines(20), replace(table(30), title=""), lines(2, "After"))[0]


def test_a_table_longer_than_a_page_starts_where_it_stands(texts):
    first, second = texts(lines(14), table(55))
    assert "Listing0x" in first
    assert "Listing54x" in second


def test_nothing_floats_past_a_page_break_in_the_style_sheet(pages, tmp_path):
    (tmp_path / "own.css").write_text("h2 { break-before: page }")
    elements = [lines(14), table(30), Heading("Next"), lines(2)]
    texts = [page.extract_text() for page in pages(Document("T", elements, css=tmp_path / "own.css"))]
    assert [("Table 1" in text, "Next" in text) for text in texts] == [(0, 0), (1, 0), (0, 1)]


def test_no_block_is_lost_or_repeated_when_pages_are_made_again(pages, tmp_path):
    """The contents and these references make WeasyPrint return to some pages and skip others."""
    (tmp_path / "own.css").write_text('h3::after { content: " of " counter(pages) }')
    elements = []
    for part in range(5):
        title = Heading(f"Part{part}", 2 if part == 3 else 1)
        elements += [title, lines(3), table(25, f"T{part}r"), picture(300), lines(7, f"After{part}")]
    text = "".join(page.extract_text() for page in pages(Document("T", elements, css=tmp_path / "own.css")))
    assert re.findall(r"T(\d)r24x", text) == list("01234")
    assert re.findall(r"Figure (\d)", text) == list("12345")
    assert re.findall(r"After(\d)", text) == sorted("01234" * 7)


def test_no_table_floats_into_the_references(pages, tmp_path):
    (tmp_path / "works.bib").write_text("@book{k, author={Keynes, J. M.}, title={Theory}, year={1936}}")
    settings = DocumentSettings(bibliography=(tmp_path / "works.bib",))
    document = Document("T", [Prose("[@k]"), lines(18), table(30)], settings=settings)
    assert re.search(
        "Table 1.*References", "".join(page.extract_text() for page in pages(document)), re.DOTALL
    )

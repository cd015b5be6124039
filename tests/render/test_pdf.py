import re

import pytest

from report.errors import ReportError
from report.records.document import Document, Formula, Heading, Prose, Table
from report.render import pdf
from report.render.html import print_page
from report.render.outline import arrange

NO_FONT_HAS = "\U0010fffc"


def test_a_whole_report_has_running_heads_and_page_numbers(pages, everything):
    first, second, *_ = (page.extract_text() for page in pages(everything))
    assert re.search("1 +Theory", first)
    assert "Everything" in second
    assert second.split()[-1] == "2"


@pytest.mark.parametrize(("paper", "size"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_paper_has_its_standard_size_in_points(pages, paper, size):
    (page,) = pages(Document("T", [], paper=paper))
    assert (round(page.mediabox.width), round(page.mediabox.height)) == size


def test_twenty_models_are_split_and_each_part_names_its_rows(pages, comparison):
    text = "".join(page.extract_text() for page in pages(Document("T", [comparison(20, 2)])))
    assert re.findall(r"M(\d+)x", text) == [str(model) for model in range(20)]
    assert text.count("term1x") == text.count("(continued)") + 1 > 1
    assert text.count("The last note.") == 1


def test_sixty_terms_repeat_the_header_and_keep_errors_with_estimates(pages, comparison):
    texts = [page.extract_text() for page in pages(Document("T", [comparison(1, 60)]))]
    assert len(texts) > 2
    assert sum(text.count("term") for text in texts) == 60
    for text in texts:
        assert "M0x" in text
        assert text.count("term") == text.count("(")


def test_a_table_that_own_css_makes_too_wide_is_turned(pages, comparison, tmp_path):
    (tmp_path / "large.css").write_text("td { font-size: 16pt }")
    document = Document("T", [comparison(5, 2)], css=tmp_path / "large.css")
    assert pdf.lay_out(print_page(arrange(document), {}, {}))["table-1"] < 1
    page = pages(document)[-1]
    assert "M0x M1x M2x M3x M4x" in page.extract_text()
    assert page.mediabox.width > page.mediabox.height


def test_a_table_that_cannot_fit_is_an_error(pages, tmp_path):
    (tmp_path / "wide.css").write_text("table { width: 900pt }")
    with pytest.raises(ReportError, match="Table 1 is wider than the page"):
        pages(Document("T", [Table(["a"], [[1]], "A")], css=tmp_path / "wide.css"))


def test_a_wide_table_written_in_markdown_is_split_too(pages):
    written = "|name|" + "wide|" * 24 + "\n|" + "-|" * 25 + "\n|007|" + "12,345.60|" * 24
    text = "".join(page.extract_text() for page in pages(Document("T", [Prose(f"3. third\n\n{written}")])))
    assert text.count("007") > 1
    assert text.count("12,345.60") == 24
    assert "3." in text


def test_a_heading_goes_to_the_page_of_its_chart(pages, scatter):
    first, second = pages(Document("T", [Prose("Line.\n\n" * 22), Heading("Findings"), scatter()]))
    assert "Findings" not in first.extract_text()
    assert re.search(r"Findings\s+Figure 1", second.extract_text())


def test_contents_give_each_section_its_page(pages):
    sections = [each for name in "ABCDEFGH" for each in (Heading(f"Part{name}"), Prose("Line.\n\n" * 6))]
    texts = [page.extract_text() for page in pages(Document("T", sections))]
    listed = int(re.search(r"PartH[ .]+(\d)", texts[0])[1])
    assert listed > 1
    assert re.search(r"8 +PartH\s+Line", texts[listed - 1])


def test_generated_words_are_in_the_language(pages, comparison):
    (page,) = pages(Document("消費", [comparison(1, 1)], language="zh-Hant"))
    assert re.search("表 1.*註：", page.extract_text(), re.DOTALL)


@pytest.mark.parametrize("place", ["text", "maths", "chart"])
def test_a_glyph_that_no_font_has_is_an_error(pages, scatter, place):
    element = {
        "text": Prose(NO_FONT_HAS),
        "maths": Formula(rf"\text{{{NO_FONT_HAS}}}"),
        "chart": scatter(NO_FONT_HAS),
    }[place]
    with pytest.raises(ReportError, match=r"no installed font can draw .*U\+10FFFC"):
        pages(Document("T", [element]))

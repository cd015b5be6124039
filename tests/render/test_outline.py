import pytest

from report.errors import Location, ReportError
from report.records.document import Document, Heading, Prose, Table
from report.render.outline import NumberedHeading, arrange, plain
from report.render.table_layout import lay_out_table, panels


def sections(*elements):
    blocks = arrange(Document("T", elements)).blocks
    return [f"{b.level}|{b.number}|{plain(b.title)}" for b in blocks if isinstance(b, NumberedHeading)]


@pytest.mark.parametrize("text", ["## A\n### B", "# A\n## B", "## A\n##### B"])
def test_written_and_generated_headings_form_one_outline(text):
    assert sections(Prose(text), Heading("C", 2), Heading("D")) == ["1|1|A", "2|1.1|B", "2|1.2|C", "1|2|D"]


@pytest.mark.parametrize("titles", [("1. A", "2. B"), ("一、甲", "二、乙")])
def test_headings_that_their_writer_numbered_are_not_numbered_twice(titles):
    assert sections(*map(Heading, titles)) == [f"1||{title}" for title in titles]


def test_only_titled_tables_are_numbered_and_ids_make_safe_distinct_file_names():
    tables = [Table(["a"], [], title, id=name) for title, name in (("A", "../x"), ("", "X"), ("B", ""))]
    outline = arrange(Document("T", tables))
    assert [(t.label, t.anchor) for t in outline.tables] == [
        ("Table 1", "x"),
        ("", "X-2"),
        ("Table 2", "table-2"),
    ]


@pytest.mark.parametrize("text", [r"$\betta$", "![a](absent.png)"])
def test_a_fault_in_prose_names_its_line_of_the_spec(text):
    with pytest.raises(ReportError, match=r"^a\.yaml:7: "):
        arrange(Document("T", [Prose(text, Location("a.yaml", 7))]))


def test_a_short_report_has_no_contents():
    assert arrange(Document("T", [Heading(name) for name in "ABCD"])).contents == []


def test_a_row_longer_than_its_header_is_an_error_not_cut():
    with pytest.raises(ReportError, match="more cells than the 1 of its header"):
        lay_out_table(Table(["a"], [[1, 2]]))


def test_type_shrinks_before_a_table_is_split(comparison):
    table = comparison(6, 2)
    needed = lay_out_table(table).narrowest * 9.5
    assert [part.scale for part in panels(table, 0.9 * needed)] == [pytest.approx(0.9)]
    assert [len(part.columns) for part in panels(table, 0.7 * needed)] == [4, 4]


def test_a_few_rows_of_long_text_may_be_broken_across_pages():
    assert lay_out_table(Table(["a"], [["word"]] * 10)).is_short(450)
    assert not lay_out_table(Table(["a"], [["word " * 100]] * 10)).is_short(450)


def test_a_panel_leaves_out_terms_that_none_of_its_models_has():
    table = Table(["", "a", "b"], [["heading"], ["x", 1.0, None], ["z", None, 2.0]])
    names = [[entry.text for entry in part.columns[0].entries] for part in panels(table, 70)]
    assert names == [["heading", "x"], ["heading", "z"]]

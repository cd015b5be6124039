"""Cross-references, numbered equations, footnotes and citations, as the text that a reader sees."""

from pathlib import Path

import pytest

from report.errors import ReportError
from report.records.document import Document, Prose, Table
from report.records.settings import DocumentSettings
from report.render.items import Bibliography, NumberedHeading, Passage, inline, plain
from report.render.outline import arrange
from report.text.markdown import title_text
from report.text.phrases import Markdown

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "specs/data/examples.bib"
NAMED = [
    Prose("## One {#one}\n$$ y = x $$ {#eq}\n\n## Two {-}\n\n### Inner {#inner}"),
    Table(["a"], [[1]], "First", id="main"),
    Table(["a"], [[1]], "Second", id="main_2"),
    Table(["a"], [[1]], "Third", id="基准"),
]


def outline(text, *others, language="en", **settings):
    return arrange(Document("T", [Prose(text), *others], language, settings=DocumentSettings(**settings)))


def read(text, *others, **settings):
    return plain(outline(text, *others, **settings).blocks[0].tokens[1].children)


def works(text, **settings):
    (listed,) = (block for block in outline(text, **settings).blocks if isinstance(block, Bibliography))
    return [f"{work.label} {plain(work.text)}".strip() for work in listed.works]


@pytest.fixture
def bibliography(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "a.bib").write_text(text, encoding=encoding)
        return (tmp_path / "a.bib",)

    return write


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("@main, @main_2 and @eq in @one.", "Table 1, Table 2 and Equation (1) in Section 1."),
        ("Tables @main and @main_2; eq. @eq; [-@main]; [@main]", "Tables 1 and 2; eq. (1); 1; Table 1"),
        ("See @inner", "See “Inner”"),
        (
            r"a@main.org @mainly @main-x \@main `@main` [@nobody] [^a-z]",
            "a@main.org @mainly @main-x @main @main [@nobody] [^a-z]",
        ),
        ("[@main](https://example.org/@main)", "@main"),
    ],
)
def test_a_reference_is_the_number_and_any_other_at_sign_stays(typed, shown):
    assert read(typed, *NAMED) == shown


def test_chinese_references_need_no_spaces_and_count_within_the_chapter():
    shown = read("如@基准所示，表@main和\n@eq 见第@one节。", *NAMED, language="zh-Hans", chapter=4)
    assert shown == "如表 4-3 所示，表 4-1 和式（4-1）见第 4.1 节。"


@pytest.mark.parametrize(
    "layout", ["Table: Names {#t}\n\nGRID", "GRID\n\n: Names {#t}", "GRID\n表：Names {#t}"]
)
def test_a_markdown_table_takes_a_title_from_the_line_beside_it(layout):
    found = outline("@t\n\n" + layout.replace("GRID", "| a | b |\n|---|---|\n| 1 | @t |"))
    _, table = found.blocks
    assert (table.label, table.table.title, len(table.table.rows)) == ("Table 1", "Names", 1)
    assert plain(inline(table.table.rows[0][1])) == "Table 1"


def test_footnotes_count_in_reading_order_and_a_tables_join_its_notes(document):
    spec = """
        title: Wages[^t]
        outputs:
          - text: "B[^2] A[^1]\\n\\n[^1]: one\\n[^2]: two\\n[^t]: thanks"
          - describe: {title: "Data[^d]"}
          - text: "C[^1]\\n\\n[^1]: three\\n[^d]: source"
    """
    found = arrange(document(spec, {"x": [1, 2]}))
    notes = [(note.meta["mark"], plain(note.children)) for note in found.footnotes]
    assert notes == [("*", "thanks"), ("1", "two"), ("2", "one"), ("3", "three")]
    assert found.tables[0].table.notes[-1] == "a source"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A[^1]", "has no text"),
        ("[^1]: lost", "nothing refers to it"),
        ("A[^1]\n\n[^1]: B[^1]", "referred to in a footnote"),
        ("$$a$$ {#e}\n\n$$b$$ {#e}\n\n@e", "could mean 2 things"),
        ("[@card1995]", "Did you mean `card1994`"),
    ],
)
def test_what_cannot_be_looked_up_is_refused(text, cause):
    with pytest.raises(ReportError, match=cause):
        outline(text, bibliography=(EXAMPLES,))


@pytest.mark.parametrize("typed", ["From $5 to $10", "*a* <b> _c_ `d`", "a@b.org [1]"])
def test_a_title_without_mathematics_stays_plain_text(typed):
    title = title_text(typed, str, str)
    assert (title, isinstance(title, Markdown)) == (typed, False)


def test_only_the_mathematics_of_a_title_is_markup():
    tokens = inline(title_text(r"*{{ a }}* and $\beta = \val{b}$", lambda _: "$x$", lambda _: "2"))
    assert [(each.type, each.content) for each in tokens] == [
        ("text", "*$x$* and "),
        ("math_inline", r"\beta = {2}"),
    ]


@pytest.mark.parametrize(
    ("language", "style", "shown"),
    [
        ("en", None, "Bertrand et al. (2004) (see Card and Krueger, 1994, 7; 温忠麟等, 2004; Keynes, 1936)"),
        ("zh-Hans", None, "Bertrand 等[1][3-4]see[2]7"),
        (
            "zh-Hans",
            "gb7714-author-year",
            "Bertrand 等（2004）（see Card and Krueger，1994，7；温忠麟等，2004；Keynes，1936）",
        ),
    ],
)
def test_citations_follow_the_style(language, style, shown):
    text = "@bertrand2004 [see @card1994, 7; @wen2004; @keynes1936]"
    assert read(text, language=language, bibliography=(EXAMPLES,), citation_style=style) == shown


def test_gb7714_entries_are_each_in_their_own_language():
    """The forms are those of GB/T 7714-2015, sections 4.1 and 4.4."""
    assert works("[@wen2004; @chen2014; @card1994]", language="zh-Hans", bibliography=(EXAMPLES,)) == [
        "[1] 温忠麟, 张雷, 侯杰泰, 等. 中介效应检验程序及其应用[J]. 心理学报, 2004, 36(5): 614-620.",
        "[2] 陈强. 高级计量经济学及Stata应用[M]. 2 版. 北京: 高等教育出版社, 2014.",
        "[3] CARD D, KRUEGER A B. Minimum Wages and Employment: A Case Study of the Fast-Food Industry in "
        "New Jersey and Pennsylvania[J]. American Economic Review, 1994, 84(4): 772-793.",
    ]


def test_author_year_entries_agree_with_pandoc():
    """tests/references/citations.sh wrote these, with pandoc's own CSL processor and the same style."""
    expected = (ROOT / "tests/references/citations.txt").read_text("utf-8").strip().split("\n\n")
    assert works("[@keynes1936; @card1994; @bertrand2004]", bibliography=(EXAMPLES,)) == expected


def test_chinese_authors_go_by_pinyin_and_one_year_gets_letters(bibliography):
    names = {"a": "曾, 三", "b": "Adams, A. and others", "c": "李四,王五,赵六,孙七", "d": "陈八", "e": "陈八"}
    entries = "".join(
        f"@book{{{key}, author={{{name}}}, title={{{key} <i> 5% & 9876}}, year=2020}}\n"
        for key, name in names.items()
    )
    settings = {"language": "zh-Hans", "citation_style": "gb7714-author-year"}
    settings["bibliography"] = bibliography(entries, "gbk")
    assert works("[@a; @b; @c; @d; @e]", **settings) == [
        "陈八, 2020a. d <i> 5% & 9876[M].",
        "陈八, 2020b. e <i> 5% & 9876[M].",
        "李四, 王五, 赵六, 等, 2020. c <i> 5% & 9876[M].",
        "曾三, 2020. a <i> 5% & 9876[M].",
        "ADAMS A, et al., 2020. b <i> 5% & 9876[M].",
    ]
    assert read("[@d; @e]", **settings) == "（陈八，2020a，2020b）"


@pytest.mark.parametrize(
    "kind", ["article", "book", "incollection", "inproceedings", "phdthesis", "techreport", "misc"]
)
@pytest.mark.parametrize("style", ["author-year", "gb7714", "gb7714-author-year"])
def test_a_work_needs_only_a_title(bibliography, kind, style):
    (entry,) = works(
        "[@a]", bibliography=bibliography(f"@{kind}{{a, title={{Alone}}}}"), citation_style=style
    )
    assert "Alone" in entry


def test_a_broken_entry_is_refused_at_its_line(bibliography):
    with pytest.raises(ReportError) as caught:
        outline("", bibliography=bibliography("@book{a, title={A}}\n@book{b, title={B}\n@book{c, title={C}}"))
    assert caught.value.location.line == 2


def test_the_list_goes_under_the_writers_heading():
    text = "## Text\n[@card1994]\n\n## References\n\n## Appendix\nMore."
    blocks = outline(text, bibliography=(EXAMPLES,)).blocks
    kinds = [block.number if isinstance(block, NumberedHeading) else type(block) for block in blocks]
    assert kinds == ["1", Passage, "", Bibliography, "2", Passage]


def test_an_outputs_id_numbers_its_equation(document):
    spec = "models: {m: y ~ x}\noutputs: [text: See @line., equation: {model: m, id: line}]"
    found = arrange(document(spec, {"x": [1, 2, 3], "y": [1, 3, 2]}))
    assert plain(found.blocks[0].tokens[1].children) == "See Equation (1)."

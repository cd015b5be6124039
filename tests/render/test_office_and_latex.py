import io
import re
import subprocess
from dataclasses import replace

import docx
import openpyxl
import pypdf
import pytest

from report.records.document import Document, Prose, Table


def save(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def text_of(path):
    """Without spaces, which a PDF does not keep."""
    return "".join("".join(page.extract_text() for page in pypdf.PdfReader(path).pages).split())


@pytest.fixture
def xelatex(program, lacking, tmp_path):
    def typeset(name):
        command = [program("xelatex"), "-halt-on-error", "-interaction=nonstopmode", f"{name}.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
        if missing := re.search(r"File `([\w-]+\.sty)' not found", run.stdout):
            lacking(missing[1])
        assert run.returncode == 0, run.stdout[-2000:]
        return text_of(tmp_path / f"{name}.pdf")

    return typeset


@pytest.fixture(scope="module")
def word_file(render, everything):
    return render(everything, "docx")


def test_word_gets_real_headings_tables_equations_and_described_pictures(word_file, awkward):
    word = docx.Document(io.BytesIO(word_file["r.docx"]))
    assert [p.text[2:] for p in word.paragraphs if p.style.name == "Heading 1"] == ["Theory", awkward]
    assert [c.text for c in word.tables[1].rows[2].cells] == [
        awkward,
        "−67.58**",
        "[0.9064, 1.052]",
        "< 0.001",
    ]
    assert "".join(word.element.xpath("//m:f/m:den/m:rad//m:t/text()")) == "n"
    assert word.element.xpath("//wp:docPr/@descr") == ["", "A band", *["Four points on a parabola"] * 2]


def test_the_word_file_opens_in_libreoffice(program, word_file, tmp_path):
    save(word_file, tmp_path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", "pdf", "r.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = text_of(tmp_path / "r.pdf")
    assert all(part in text for part in ("[0.9064,1.052]", "M11x", "Theend."))
    assert "¿" not in text  # LibreOffice's mark for an equation that it cannot read.


def test_the_tex_compiles_in_chinese_with_users_text_as_text(
    xelatex, render, everything, comparison, tmp_path
):
    document = replace(everything, language="zh-Hans", elements=[*everything.elements, comparison(2, 30)])
    save(render(document, "tex"), tmp_path)
    text = xelatex("r")
    assert all(part in text for part in (r"\input{a}5%$y$#_", "表3Models", "term29x", "M11x"))


def test_a_table_can_be_input_into_another_paper(xelatex, render, comparison, tmp_path):
    save(render(Document("T", [replace(comparison(2, 2), id="main")]), "tex"), tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{array,booktabs,longtable}"
        r"\begin{document}\input{tables/main}\end{document}"
    )
    assert "Table1:Models" in xelatex("paper")


def test_excel_gets_full_numbers_and_no_formulas(render, everything, awkward):
    book = openpyxl.load_workbook(io.BytesIO(render(everything, "xlsx")["r.xlsx"]))
    name, estimate, *others = book.worksheets[1][5]
    assert (name.value, name.data_type) == (awkward, "s")
    assert (estimate.value, estimate.number_format) == (-67.580654, '0.00"**";-0.00"**"')
    assert [cell.value for cell in others] == [0.9064, 1.052, 1e-9]
    assert book.sheetnames[2] == "Table 2 Models"


def test_control_characters_in_data_break_no_format(render):
    files = render(Document("T", [Table(["a"], [["x\x00\x0by"]])]), "html", "docx", "tex", "xlsx")
    assert docx.Document(io.BytesIO(files["r.docx"])).tables[0].cell(1, 0).text == "x  y"
    assert b"x  y" in files["tables/untitled.tex"]


@pytest.mark.parametrize("item", ["", "$$x = 1$$", "```\n  code\n  ```"])
def test_text_after_a_list_that_ends_without_words_is_no_item_in_word(render, item):
    files = render(Document("T", [Prose(f"- one\n- {item}\n\nafter")]), "docx")
    last = docx.Document(io.BytesIO(files["r.docx"])).paragraphs[-1]
    assert last.text == "after"
    assert not last._p.xpath("w:pPr/w:numPr")


def test_word_lists_are_its_own_and_each_keeps_its_first_number(render):
    files = render(Document("T", [Prose("3. three\n   - inner\n4. four\n\ntext\n\n1. one")]), "docx")
    word = docx.Document(io.BytesIO(files["r.docx"]))
    numbering = word.part.numbering_part.element

    def kind(paragraph):
        definition = numbering.num_having_numId(paragraph._p.pPr.numPr.numId.val).abstractNumId.val
        return numbering.xpath(f"w:abstractNum[@w:abstractNumId={definition}]/w:lvl/*/@w:val")[:2]

    assert {each.text: kind(each) for each in word.paragraphs if each._p.xpath(".//w:numPr")} == {
        "three": ["3", "decimal"],
        "inner": ["1", "bullet"],
        "four": ["3", "decimal"],
        "one": ["1", "decimal"],
    }


def test_a_tables_foot_reaches_every_format(render):
    document = Document("T", [Table(["", "b"], [["x", 1.5]], "Fit", foot=[("Rows & more", 12345)])])
    assert "Rows &amp; more</th><td>12,345" in render(document, "html")["r.html"].decode()
    assert rb"Rows \& more: 12,345." in b"".join(render(document, "tex").values())
    word = docx.Document(io.BytesIO(render(document, "docx")["r.docx"]))
    assert "Rows & more: 12,345." in [each.text for each in word.paragraphs]
    sheet = openpyxl.load_workbook(io.BytesIO(render(document, "xlsx")["r.xlsx"])).active
    assert ("Rows & more", 12345) in [row[:2] for row in sheet.values]


def test_a_sheets_name_is_cut_to_31_units_of_utf_16(render):
    files = render(Document("T", [Table(["a"], [[1]], "𠮷" * 30)]), "xlsx")
    assert openpyxl.load_workbook(io.BytesIO(files["r.xlsx"])).sheetnames == ["Table 1 " + "𠮷" * 11]


@pytest.mark.parametrize("text", ["<r>a & b</r>", "<r><t>a</t></r>", "{=1+1}", "https://example.org"])
def test_text_that_the_workbooks_writer_could_take_for_markup_stays_text(render, text):
    files = render(Document("T", [Table(["a"], [[text]])]), "xlsx")
    cell = openpyxl.load_workbook(io.BytesIO(files["r.xlsx"])).active["A4"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)


def test_no_file_takes_the_name_of_a_windows_device(render):
    files = render(Document("T", [Table(["a"], [[1]], "Auxiliary", id="aux")]), "tex")
    assert set(files) == {"r.tex", "tables/aux-.tex"}
    assert rb"\input{tables/aux-.tex}" in files["r.tex"]

"""A thesis chapter in each format, read back by other programs."""

import io
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import lxml.html
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt

import report
from report.cli import main
from report.errors import ReportError
from report.records.document import Document, Prose
from report.records.settings import DocumentSettings

EXAMPLES = Path(__file__).parents[2] / "specs/data/examples.bib"
TEXT = r"""
## 设定 {#design}
### 模型
见@main、@model和@last[@wen2004]。[^1]

$$ \begin{aligned} y &= \beta x \end{aligned} $$ {#model}

表：系数 $\beta$ {#main}

| 变量 | 含义 |
|---|---|
| x | 收入 |

[^1]: 脚注提到@main。

## 结果
### 稳健性[^2] {#last}
完。

[^2]: 标题的脚注。
"""
SENTENCE = "见表4-1、式（4-1）和第4.2.1节[1]。"
DATA = {"y": [1, 3, 2, 5, None], "x": [1, 2, 3, 4, 5], "twice": [2, 4, 6, 8, 10]}


def chapter(**settings):
    settings = DocumentSettings("thesis", chapter=4, contents=True, bibliography=(EXAMPLES,), **settings)
    front = {"abstract": Prose("本章概要。"), "keywords": ["甲", "乙"]}
    return Document("实证分析", [Prose(TEXT)], "zh-Hans", settings=settings, **front)


def squeezed(text):
    return "".join(text.split())


def part(content, name):
    return zipfile.ZipFile(io.BytesIO(content)).read(f"word/{name}.xml").decode()


@pytest.fixture(scope="module")
def files(render):
    return render(chapter(), "html", "docx", "tex", "xlsx")


def test_every_link_of_the_page_has_its_target(files):
    page = lxml.html.fromstring(files["r.html"].decode())
    text = squeezed(page.text_content())
    assert all(
        each in text
        for each in (SENTENCE, "第4章实证分析", "摘要本章概要。关键词：甲；乙", "①脚注提到表4-1。")
    )
    assert {address[1:] for address in page.xpath("//a/@href")} <= set(page.xpath("//@id"))


def test_the_pdf_has_its_footnotes_at_the_foot_of_the_page(pages):
    heights = {}
    first = pages(chapter())[0]
    text = first.extract_text(
        visitor_text=lambda text, cm, tm, *_: heights.setdefault(text, tm[5] * cm[3] + cm[5])
    )
    assert "表4-1" in squeezed(text)
    (height,) = (height for text, height in heights.items() if "脚注提到" in text)
    assert height < 120


def test_words_fields_cache_what_their_bookmarks_hold(files):
    body = part(files["r.docx"], "document")
    marked = {
        name: "".join(
            re.findall(r"<w:t[ >][^<]*?([^<>]*)</w:t>", inside.replace(' xml:space="preserve"', ""))
        )
        for name, inside in re.findall(
            r'(?=<w:bookmarkStart w:id="\d+" w:name="(_Ref\d+)"/>(.*?)<w:bookmarkEnd)', body
        )
    }
    cached = re.findall(r" REF (\w+) .*?<w:t>(.*?)</w:t>", body + part(files["r.docx"], "footnotes"))
    assert [text for _, text in cached] == ["4.1", "4-1", "4-1", "4.2.1", "1", "4.2", "4-1"]
    assert all(marked[name] == text for name, text in cached)
    assert {"表", "Equation", "Section", "Reference"} <= set(re.findall(r" SEQ (\S+)", body))
    assert r'TOC \o "2-3"' in body


def test_a_chinese_thesis_in_word_has_the_usual_typefaces_and_indent(files):
    word = docx.Document(io.BytesIO(files["r.docx"]))
    fonts = {name: word.styles[name].element.xpath("w:rPr/w:rFonts/@*") for name in ("Normal", "Heading 2")}
    assert set(fonts["Normal"]) == {"Times New Roman", "宋体"}
    assert "黑体" in fonts["Heading 2"]
    (paragraph,) = (each for each in word.paragraphs if squeezed(each.text) == SENTENCE)
    assert paragraph.style.element.xpath("w:pPr/w:ind/@w:firstLineChars") == ["200"]


def test_libreoffice_works_the_fields_out_to_the_same_numbers(files, program, tmp_path):
    (tmp_path / "r.docx").write_bytes(files["r.docx"])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", "pdf", "r.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.run(
        [program("pdftotext"), "-layout", "r.pdf", "-"], cwd=tmp_path, capture_output=True, text=True
    )
    assert all(each in squeezed(text.stdout) for each in (SENTENCE, "4.2.1稳健性②", "①脚注提到表4-1。"))
    assert "¿" not in text.stdout


def test_latex_works_out_the_same_numbers(files, program, tmp_path):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    for _ in range(2):
        command = [program("xelatex"), "-halt-on-error", "-interaction=nonstopmode", "r.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    text = subprocess.run(
        [program("pdftotext"), "-layout", "r.pdf", "-"], cwd=tmp_path, capture_output=True, text=True
    )
    assert all(
        each in squeezed(text.stdout) for each in (SENTENCE, "4.2.1稳健性", "脚注提到表4-1。", "标题的脚注")
    )


def test_excel_names_a_sheet_by_the_tables_number(files):
    assert openpyxl.load_workbook(io.BytesIO(files["r.xlsx"])).sheetnames == ["表 4-1 系数 β"]


@pytest.fixture
def template(tmp_path):
    """A cover, and then a section that inherits its header. Its headings number themselves."""
    word = docx.Document()
    word.add_paragraph("The cover")
    word.sections[0].header.paragraphs[0].text = "The school"
    word.add_section().left_margin = Cm(5)
    word.styles["Normal"].font.name, word.styles["Heading 2"].font.size = "Garamond", Pt(19)
    word.styles["Caption"].delete()
    levels = ""
    for level, text in enumerate(["第%1章", "%1.%2", "%1.%2.%3"]):
        levels += f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
        levels += f'<w:pStyle w:val="Heading{level + 1}"/><w:lvlText w:val="{text}"/></w:lvl>'
    numbering = word.part.numbering_part.element
    numbering.insert(
        0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>')
    )
    identifier = numbering.add_num(90).numId
    for level in range(3):
        listed = word.styles[f"Heading {level + 1}"].element.pPr.get_or_add_numPr()
        listed.get_or_add_ilvl().val, listed.get_or_add_numId().val = level, identifier
    word.save(path := tmp_path / "school.docx")
    return path


def test_a_template_gives_its_styles_page_header_and_numbering_but_no_text(render, template):
    content = render(chapter(template=template), "docx")["r.docx"]
    word = docx.Document(io.BytesIO(content))
    (section,) = word.sections
    assert (round(section.left_margin.cm), section.header.paragraphs[0].text) == (5, "The school")
    assert (word.styles["Normal"].font.name, word.styles["Heading 2"].font.size.pt) == ("Garamond", 19)
    assert word.styles["Caption"].font.name is None
    assert "The cover" not in part(content, "document")
    assert [each.text for each in word.paragraphs if each.style.name == "Heading 2"][:2] == ["设定", "结果"]
    assert '<w:lvl w:ilvl="0"><w:start w:val="4"/>' in part(content, "numbering")


def test_a_template_that_is_no_word_file_is_refused(render):
    with pytest.raises(ReportError, match="is not a Word document"):
        render(chapter(template=EXAMPLES), "docx")


def test_a_changed_bibliography_or_template_is_built_again(write_spec, template, tmp_path, capsys):
    bibliography = Path(shutil.copy(EXAMPLES, tmp_path))
    spec = write_spec(
        "template: school.docx\nbibliography: examples.bib\noutputs: [text: '[@card1994]']", DATA
    )

    def is_skipped():
        assert (
            main(["build", str(spec), "--out", str(tmp_path / "o"), "--format", "docx", "--no-plugins"]) == 0
        )
        return "Nothing has changed" in capsys.readouterr().out

    assert [is_skipped(), is_skipped()] == [False, True]
    bibliography.write_text(EXAMPLES.read_text("utf-8").replace("David", "D."), "utf-8")
    assert [is_skipped(), is_skipped()] == [False, True]
    docx.Document().save(template)
    assert not is_skipped()


def test_check_finds_each_unknown_key_at_its_line(write_spec, capsys):
    text = f"bibliography: {EXAMPLES}\nabstract: A [@a]\n"
    text += "outputs:\n- text: B [@b]\n- describe: {caption: 'C [@c]'}"
    assert main(["check", str(write_spec(text, DATA)), "--no-plugins"]) == 2
    found = re.findall(r"yaml:(\d): the bibliography has no work `(\w)`", capsys.readouterr().err)
    assert found == [("2", "a"), ("4", "b"), ("5", "c")]


def test_notes_that_are_left_out_reach_the_author(write_spec, tmp_path, capsys):
    spec = write_spec(
        "appendix: false\nfooter: false\nmodels: {m: y ~ x + twice}\noutputs: [text: Only.]", DATA
    )
    assert (
        main(
            ["build", str(spec), "--quiet", "--format", "html", "--out", str(tmp_path / "o"), "--no-plugins"]
        )
        == 0
    )
    page = lxml.html.fromstring(next((tmp_path / "o").glob("*.html")).read_text("utf-8"))
    assert (page.xpath("string(//main)").strip(), page.xpath("//footer")) == ("Only.", [])
    told = capsys.readouterr().err
    assert "twice was dropped" in told
    assert "1 row was left out" in told
    assert len(json.loads((tmp_path / "o/results.json").read_text("utf-8"))["omitted_notes"]) == 2
    with pytest.warns(UserWarning, match="Not in the document"):
        report.run(spec).save(tmp_path / "r.html")

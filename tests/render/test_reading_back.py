"""A cell's text is its value: each format is read by another program, and must give the rows written here."""

import io
import subprocess

import docx
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from report.records.document import Document, Interval, Number, Table

ROWS = [
    ["first", Number(-67.58, stars=2), Number(1e-9, "p_value"), Interval(-1300, -4.5), 12345.6],
    ["second", Number(0.9793), Number(0.042, "p_value"), Interval(0.9064, 1.052), 2.5],
    ["third", Number(0.03, parenthesized=True), Number(0.5, "p_value"), Interval(1, 2), 1.2e-7],
    ["fourth", Number(7), Number(1, "p_value"), Interval(10, 20), Number(1000, is_log=True)],
]
TEXT = [
    ["first", "−67.58**", "< 0.001", "[−1,300.0, −4.500]", "12,345.6"],
    ["second", "0.9793", "0.042", "[0.9064, 1.052]", "2.500"],
    ["third", "(0.03000)", "0.500", "[1.000, 2.000]", "1.200 × 10⁻⁷"],
    ["fourth", "7.000", "1.000", "[10.00, 20.00]", "1.970 × 10⁴³⁴"],  # e¹⁰⁰⁰ = 1.97007 × 10⁴³⁴.
]


@pytest.fixture(scope="module")
def folder(render, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    document = Document("T", [Table(["term", "b", "p", "interval", "size"], ROWS)])
    for name, content in render(document, "html", "pdf", "docx", "tex", "xlsx").items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def assert_in_pdf(program):
    def check(path):
        text = subprocess.check_output([program("pdftotext"), "-raw", path, "-"], encoding="utf-8")
        text = (
            text.replace("∗", "*").replace("10^-7", "10⁻⁷").replace("10^434", "10⁴³⁴")
        )  # As LaTeX has them.
        assert "".join("".join(map("".join, TEXT)).split()) in "".join(text.split())

    return check


def test_pandas_reads_the_html(folder):
    page = io.StringIO((folder / "r.html").read_text(encoding="utf-8"))
    assert pd.read_html(page, thousands=None)[0].to_numpy().tolist() == TEXT


def test_libreoffice_reads_the_html(folder, program, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    options = ["--headless", "--infilter=HTML (StarCalc)", "--convert-to", "xlsx", "--outdir", tmp_path]
    command = [program("soffice", "libreoffice"), profile, *options, folder / "r.html"]
    subprocess.run(command, check=True, capture_output=True)
    rows = {row[0]: row[1:5] for row in openpyxl.load_workbook(tmp_path / "r.xlsx").active.values}
    assert rows["second"] == (0.9793, 0.042, "[0.9064, 1.052]", 2.5)
    assert rows["fourth"] == (7, 1, *TEXT[3][3:])


def test_a_browser_reads_the_html_and_lines_up_the_points(folder, program):
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable).new_page()
        page.goto((folder / "r.html").as_uri())
        rows = page.locator("tbody tr")
        assert [row.split("\t") for row in rows.all_inner_texts()] == TEXT
        points = rows.evaluate_all(
            """rows => rows.map(row => [...row.querySelectorAll('td')].map(cell => {
                const range = new Range(), text = cell.firstChild;
                range.setStart(text, text.data.indexOf('.'));
                range.setEnd(text, text.data.indexOf('.') + 1);
                return range.getBoundingClientRect().left;
            }))"""
        )
    estimates, p_values, _, sizes = zip(*points, strict=True)
    assert all(max(column) - min(column) < 0.5 for column in (estimates, p_values, sizes))


def test_poppler_reads_the_pdf(folder, assert_in_pdf):
    assert_in_pdf(folder / "r.pdf")


def test_poppler_reads_the_compiled_latex(folder, program, assert_in_pdf):
    command = [program("xelatex"), "-halt-on-error", "-interaction=nonstopmode", "-jobname=latex", "r.tex"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    assert_in_pdf(folder / "latex.pdf")


def test_python_docx_reads_the_word_file(folder):
    rows = docx.Document(folder / "r.docx").tables[0].rows[1:]
    assert [[cell.text for cell in row.cells] for row in rows] == TEXT


def test_openpyxl_reads_the_workbook(folder):
    assert list(openpyxl.load_workbook(folder / "r.xlsx").active.values)[3:] == [
        ("first", -67.58, 1e-9, -1300, -4.5, 12345.6),
        ("second", 0.9793, 0.042, 0.9064, 1.052, 2.5),
        ("third", 0.03, 0.5, 1, 2, 1.2e-7),
        ("fourth", 7, 1, 10, 20, "1.970 × 10⁴³⁴"),
    ]

"""The gallery's article in LaTeX. Its first page is full, and floats follow it."""

import subprocess
from pathlib import Path

from report.cli import main

ARTICLE = Path(__file__).parents[2] / "specs/article.yaml"


def test_a_footnote_stays_on_the_page_of_its_mark(program, tmp_path):
    assert main(["build", str(ARTICLE), "--format", "tex", "--quiet", "--out", str(tmp_path)]) == 0
    command = [program("xelatex"), "-halt-on-error", "-interaction=nonstopmode", "article.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    pages = subprocess.check_output([program("pdftotext"), "article.pdf", "-"], cwd=tmp_path).split(b"\f")
    [marked] = [page for page in pages if b"main industry" in page]
    assert b"those of Durlauf" in marked

"""The gallery's notebook, in a real kernel, and its outputs in a real browser."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
HOST = "<h2>Notes</h2><p>Text</p><table><tr><th>a</th><td>1</td></tr></table><figure><img></figure>"
STYLES = """() => [...document.querySelectorAll('html, body, #host *')].map(each => {
  const style = getComputedStyle(each);
  const names = [...style].filter(name => !/height|block-size|origin/.test(name));
  return names.map(name => style.getPropertyValue(name));
})"""


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    shutil.copytree(ROOT / "specs/data", folder / "data")
    notebook = nbformat.read(ROOT / "specs/wages.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert [path.name for path in folder.iterdir()] == ["data"]
    return [output["data"] for cell in notebook.cells for output in cell.get("outputs", ())]


def test_a_notebook_shows_tables_charts_and_a_cells_own_test(outputs):
    model, *_, chart, whole = outputs
    assert all("0.08976" in shown for shown in model.values())  # R's lm
    assert "<img" in chart["text/html"]
    assert "The errors are symmetric" in whole["text/html"]


def test_outputs_leave_the_page_around_them_as_it_was(outputs, program):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser")).new_page()
        page.set_content(f"<div id=host>{HOST}</div>")
        before = page.evaluate(STYLES)
        ours = [each["text/html"] for each in outputs if "report-output" in each["text/html"]]
        page.set_content(f"<div id=host>{HOST}</div>{''.join(ours)}")
        assert len(ours) == 3
        assert page.evaluate(STYLES) == before
        assert page.evaluate("document.querySelector('.report-output img').naturalWidth") > 0

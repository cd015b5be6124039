"""`report build --watch --open`, as a process, with a real browser on the page that it serves."""

import os
import re
import subprocess
import sys

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

LONG_TEXT = "\\n\\n".join(["A line."] * 99)
SPEC = f'title: %s\ndataset: d.csv\nformats: json\noutputs: [text: "{LONG_TEXT}"]\n'


@pytest.fixture
def address(tmp_path):
    (tmp_path / "d.csv").write_text("x\n1\n2\n")
    (tmp_path / "s.yaml").write_text(SPEC % "First")
    command = [
        sys.executable,
        "-m",
        "report",
        "build",
        "s.yaml",
        "--watch",
        "--open",
        "--out",
        ".",
        "--quiet",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"BROWSER": "true"}, stdout=subprocess.PIPE, text=True
    ) as process:
        yield re.search(r"http://127\.0\.0\.1:\S+/", process.stdout.readline())[0]
        process.terminate()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no `true` to stand for the browser")
def test_the_page_follows_each_save_and_nothing_else_is_served(address, tmp_path, program):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser")).new_page()
        page.goto(address)
        title, error = page.frame_locator("iframe").locator("h1"), page.locator("pre")
        expect(title).to_have_text("First", timeout=60_000)
        page.frames[1].evaluate("scrollTo(0, 700)")
        (tmp_path / "s.yaml").write_text("dataset: <b>none.csv\n")
        expect(error).to_contain_text("<b>none.csv", timeout=60_000)
        (tmp_path / "s.yaml").write_text(SPEC % "Second")
        expect(title).to_have_text("Second", timeout=60_000)
        expect(error).to_be_hidden()
        page.wait_for_function("frames[0].scrollY == 700")
        (tmp_path / "s.yaml").write_text(SPEC % "Parts" + "for_each: x")
        expect(page.frame_locator("iframe").locator("tbody th")).to_have_text(["1", "2"], timeout=60_000)
        (tmp_path / "s.yaml").write_text(SPEC % "Third")
        expect(title).to_have_text("Third", timeout=60_000)
    with requests.Session() as session:
        session.trust_env = False
        assert session.get(f"{address}s.html").ok
        root = address.rsplit("/", 2)[0]
        for other in (
            f"{address}d.csv",
            f"{address}s.yaml",
            f"{address}%2e%2e/s.html",
            f"{root}/s.html",
            f"{root}/",
        ):
            assert session.get(other).status_code == 404

"""Every example in specs/, the README and docs/ is run."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

import report
from report.pipeline.analysis import analyse
from report.pipeline.parts import split
from report.plugin.registry import Registry
from report.spec.load import load_spec

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {
    f"{page.stem}-{number}": block
    for page in PAGES
    for number, block in enumerate(
        re.findall(r"^```yaml\n(.*?)^```", page.read_text("utf-8"), re.S | re.M), 1
    )
}


def is_spec(text):
    return bool(re.search(r"^dataset:", text, re.M))


SPECS = [path for path in sorted((ROOT / "specs").glob("*.yaml")) if is_spec(path.read_text("utf-8"))]


@pytest.mark.parametrize("spec", SPECS, ids=lambda path: path.stem)
def test_the_gallery_builds(spec, tmp_path):
    report.build(spec, out=tmp_path, formats=["html"], plugins=[ROOT / "plugins"], drop_ins=False)
    pages = [page.read_text("utf-8") for page in tmp_path.rglob("*.html")]
    assert pages
    assert not any(re.search(r"\{\{|\bNaN\b|>nan<|\bNone\b", page) for page in pages)


@pytest.mark.parametrize("text", BLOCKS.values(), ids=BLOCKS)
def test_an_example_in_the_manual_runs(text, tmp_path, manual_plugins):
    if not is_spec(text):
        assert yaml.compose(text) is not None
        return
    shutil.copytree(ROOT / "specs", tmp_path, dirs_exist_ok=True)
    (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
    spec, data = load_spec(tmp_path / "example.yaml"), None
    if spec.for_each:
        first = split(spec)[0]
        spec, data = first.spec, first.data
    analysis = analyse(spec, Registry.discover([ROOT / "plugins", manual_plugins], drop_ins=False), data=data)
    assert analysis.document.elements
    assert analysis.results.expectations_hold


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []

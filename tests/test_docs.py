"""Every example in specs/, the READMEs and docs/ is run, and every link is followed.

Each page gets a folder with the files of specs/, as its reader has. A block that starts with a comment such
as `# pay.yaml` or `# plugins/runs.py` is saved there under that name. Only specs/ is rendered; the manual's
specs stop at the document. docs/steps.md has fragments, which test_step_examples.py completes.
"""

import re
import runpy
import shlex
import shutil
import socket
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import report
from report.cli.entry import main, make_parser
from report.pipeline.analysis import analyse
from report.pipeline.parts import split
from report.plugin.registry import Registry
from report.spec.load import load_spec

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
WRITTEN = [page for page in PAGES if page != ROOT / "docs/steps.md"]


def name_of(page):
    return page.relative_to(ROOT).with_suffix("").as_posix().removeprefix("docs/").replace("README", "readme")


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def inline(page, kind):
    return [child for token in tokens(page) for child in token.children or [] if child.type == kind]


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def file_name(block):
    found = re.match(r"# (\S+\.(?:ya?ml|py))\n", block)
    return found and found[1]


def has_jobs(block):
    """Whether it is a schedule or a CI workflow. Any other YAML must be a whole spec."""
    return bool(re.search(r"^jobs:", block, re.M))


def commands(page):
    """The arguments of each `report` command in a page's shell blocks and CI workflows."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    lines += re.findall(r"- run: (.*)", "".join(blocks(page, "yaml")))
    found = (
        re.match(r"(?:\w+=\S+ )?report ([^>]*)", part.strip()) for line in lines for part in line.split("&&")
    )
    return [shlex.split(each[1], comments=True) for each in found if each]


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    @cache
    def make(page):
        folder = tmp_path_factory.mktemp("page")
        shutil.copytree(ROOT / "specs", folder, dirs_exist_ok=True)
        if page.parent == ROOT:  # The README's reader is in a clone.
            shutil.copytree(ROOT / "specs", folder / "specs")

        if page.stem.startswith("first-report"):
            (folder / "wages.yaml").unlink()  # `report init` writes it.
        (folder / "plugins").mkdir()
        for block in filter(file_name, blocks(page, "yaml", "python")):
            path = folder / file_name(block)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(without_paper(block) if has_jobs(block) else block, encoding="utf-8")
        return folder

    return make


def without_paper(schedule):
    """The schedule, building no document but what it attaches, and that as HTML."""
    return re.sub(r"^( +)specs:", r"\1formats: [json]\n\g<0>", schedule, flags=re.M).replace(
        "attach: pdf", "attach: html"
    )


SPECS = [path for path in sorted((ROOT / "specs").glob("*.yaml")) if not has_jobs(path.read_text("utf-8"))]


@pytest.mark.parametrize("spec", SPECS, ids=lambda path: path.stem)
def test_the_gallery_builds(spec, tmp_path):
    report.build(spec, out=tmp_path, formats=["html"], plugins=[ROOT / "plugins"], drop_ins=False)
    pages = [page.read_text("utf-8") for page in tmp_path.rglob("*.html")]
    assert pages
    assert not any(re.search(r"\{\{|\bNaN\b|>nan<|\bNone\b", page) for page in pages)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        pytest.param(page, text, id=f"{name_of(page)}-{number}")
        for page in WRITTEN
        for number, text in enumerate(blocks(page, "yaml"), 1)
        if not has_jobs(text)
    ],
)
def test_a_spec_in_the_manual_runs(page, text, folder_of):
    path = folder_of(page) / "example.yaml"
    path.write_text(text, encoding="utf-8")
    spec, data = load_spec(path), None
    if spec.for_each:
        first = split(spec)[0]
        spec, data = first.spec, first.data
    analysis = analyse(spec, Registry.discover([path.parent / "plugins"], drop_ins=False), data=data)
    assert analysis.document.elements
    assert analysis.results.expectations_hold


@pytest.fixture
def mail_address(monkeypatch):
    """A port of our own that accepts nothing, since no example may send mail."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        monkeypatch.setenv("REPORT_MAIL", f"mailto://127.0.0.1:{port}?from=a@example.org&to=b@example.org")
        yield


@pytest.mark.usefixtures("mail_address")
@pytest.mark.parametrize("page", [page for page in WRITTEN if commands(page)], ids=name_of)
def test_the_commands_of_a_page_run_in_order(page, folder_of, monkeypatch):
    monkeypatch.chdir(folder_of(page))
    for typed in commands(page):
        make_parser().parse_command(typed)
        if "--cluster" in typed:  # tests/batch starts a cluster.
            continue
        arguments = [each for each in typed if each not in {"--open", "--watch"}]
        quick = ["--format", "json"] if typed[0] in {"build", "batch"} else []
        assert main(arguments + quick) == 0, typed


@pytest.mark.parametrize("page", WRITTEN, ids=name_of)
def test_no_schedule_or_option_is_only_shown(page):
    run = {typed[1] for typed in commands(page) if typed[0] == "schedule"}
    schedules = [
        each
        for each in filter(has_jobs, blocks(page, "yaml"))
        if "on" not in yaml.load(each, yaml.BaseLoader)
    ]
    assert {file_name(each) for each in schedules} <= run
    for span in inline(page, "code_inline"):
        if found := re.match(r"report ([a-z]+)(.*)", span.content):
            usage = make_parser().commands[found[1]].format_help()
            assert set(re.findall(r"--[\w-]+", found[2])) <= set(re.findall(r"--[\w-]+", usage)), span.content


@pytest.mark.parametrize("page", [page for page in WRITTEN if blocks(page, "python")], ids=name_of)
def test_the_python_of_a_page_runs_in_order(page, folder_of, monkeypatch):
    monkeypatch.chdir(folder_of(page))
    specs, session = "".join(blocks(page, "yaml")), {}
    for code in blocks(page, "python"):
        if not file_name(code):
            exec(code, session)
            continue
        for name, value in runpy.run_path(file_name(code)).items():
            if name.startswith("test_"):
                value()
        # A plugin's body runs only if one of the page's specs uses it.
        for step in re.findall(r"^@report\..*\ndef (\w+)", code, re.M):
            assert re.search(rf"\b{step}\b", specs), step


def anchors(page):
    """The ids that GitHub gives to a page's headings. A second `sample` is `sample-1`."""
    found = tokens(page)
    headings = (found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open")
    counts = Counter(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {*counts, *(f"{name}-{again}" for name, count in counts.items() for again in range(1, count))}


def links(page):
    targets = [each.attrs["href"] for each in inline(page, "link_open")]
    targets += [each.attrs["src"] for each in inline(page, "image")]
    for target in map(MarkdownIt().normalizeLinkText, targets):
        if not re.match("https?:", target):
            path, _, anchor = target.partition("#")
            yield ((page.parent / path).resolve() if path else page), anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    assert [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ] == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs/README.md"
    listed = {path for path, _ in links(contents)}
    assert {page for page in PAGES if page.parent != ROOT} - listed - {contents} == set()

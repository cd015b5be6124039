"""`report plugins` and `report schema`, as a plugin's author uses them."""

import json
import runpy
from pathlib import Path

import pypdf
import pytest

from report.cli import main
from report.plugin.files import KINDS

DROP_IN = '''\
from typing import Literal
import report
open("ran", "w").close()

@report.test
def mine(residuals, *, columns: list[report.ColumnName], side: Literal["less", "greater"] = "less",
         odd: Odd = f()):
    """My own test.

    Example:
        mine: [a]
    """
'''


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(arguments), *capsys.readouterr())


@pytest.fixture
def drop_ins():
    Path("plugins").mkdir()
    Path("plugins/mine.py").write_text(DROP_IN, encoding="utf-8")
    Path("plugins/broken.py").write_text("def broken(:", encoding="utf-8")


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_passes_its_own_tests(run, tmp_path, kind):
    assert run("plugins", "new", kind, "mine")[0] == 0
    written = runpy.run_path(str(tmp_path / "plugins/test_mine.py"))
    written["test_it_meets_the_contract"]()
    written["test_it_gives_the_right_number"](tmp_path / "out")


def test_a_new_test_reaches_a_pdf_by_the_command_that_is_suggested(run, pango):
    suggested = (
        run("plugins", "new", "test", "my_test")[1].partition("with: report ")[2].partition(" --open")[0]
    )
    status, out, _ = run(*suggested.split(), "--format", "pdf")
    assert (status, f"Ran the plugin file {Path('plugins/my_test.py')}" in out) == (0, True)
    pages = pypdf.PdfReader("out/my_test/my_test.pdf").pages
    assert "my_test" in "".join(page.extract_text() for page in pages).partition("Table 2")[2]


@pytest.mark.parametrize(
    ("kind", "name", "said"),
    [
        ("tset", "a", "Did you mean `test`?"),
        ("chart", "a", "Did you mean `output`?"),
        ("test", "my-test", "Try `my_test`."),
        ("test", "../a", "cannot be the name"),
        ("test", "class", "Try `my_class`."),
        ("test", "report", "Try `my_report`."),
        ("test", "demean", "`my_demean`"),
        ("test", "broken", "exists already"),
    ],
)
def test_a_new_plugin_that_could_not_work_is_refused_and_nothing_is_written(run, drop_ins, kind, name, said):
    status, _, err = run("plugins", "new", kind, name)
    assert (status, said in err) == (2, True)
    assert sorted(path.name for path in Path().rglob("*.*")) == ["broken.py", "mine.py"]


def test_drop_ins_are_listed_explained_and_in_the_schema_without_being_run(run, drop_ins):
    status, out, err = run("plugins")
    assert (status, f"My own test. [{Path('plugins/mine.py')}]" in out, "broken.py:1" in err) == (
        0,
        True,
        True,
    )

    lines = [" ".join(line.split()) for line in run("plugins", "mine")[1].splitlines()]
    assert {"columns list of column required", "side less or greater less", "odd any value"} <= set(lines)
    assert lines[-2:] == ["tests:", "- mine: [a]"]

    assert "greater" in str(json.loads(run("schema")[1])["$defs"]["test"])
    assert "mine" not in run("plugins", "--no-plugins")[1].split()
    assert not Path("ran").exists()


def test_steps_are_listed_by_topic_on_one_line_each(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    topics = dict(part.partition("\n")[::2] for part in run("plugins")[1].split("\n\n"))
    assert "arima estimator ARIMA" in " ".join(topics["Time series"].split())
    assert [line for lines in topics.values() for line in lines.splitlines() if line.startswith("   ")] == []


def test_an_outputs_options_include_its_condition(run):
    Path("a.csv").write_text("x\n1\n2\n", encoding="utf-8")
    Path("a.yaml").write_text("dataset: a.csv\noutputs: [describe: {zzz: 1}]", encoding="utf-8")
    assert ", when," in run("check", "a.yaml")[2]
    assert "when expression" in " ".join(run("plugins", "describe")[1].split())

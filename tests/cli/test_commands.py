"""The command as it is typed: what it prints, where, and its exit status."""

import json
import os
import subprocess
import sys
import webbrowser
from pathlib import Path

import polars as pl
import pytest

from report.cli import main

DATA = "x,收入\n1,1\n2,3\n3,2\n4,5\n5,4\n"
SPEC = """\
params: {first: 1}
dataset: data.csv
transforms:
  - filter: x >= $first
models:
  m: {formula: 收入 ~ x, tests: []}
"""
BUILD = ["build", "spec.yaml", "--format", "json"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA, encoding="utf-8")
    write_spec()


def write_spec(more=""):
    Path("spec.yaml").write_text(SPEC + more, encoding="utf-8")


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def process(*arguments, **settings):
    return subprocess.run([sys.executable, *arguments], stderr=subprocess.PIPE, **settings)


def test_a_build_prints_its_summary_and_its_paths(run):
    status, out, err = run(*BUILD)
    assert (status, err) == (0, "")
    # By hand: Sxy / Sxx = 8 / 10, and s² = 3.6 / 3, so the slope's standard error is √0.12.
    assert ["x", "0.8000", "0.3464"] in [line.split()[:3] for line in out.splitlines()]
    assert str(Path("out/spec/results.json")) in out


def test_options_reach_the_build(run):
    assert run(*BUILD, "--set", "first=2", "--out", "here", "--quiet") == (0, "", "")
    assert json.loads(Path("here/results.json").read_bytes())["models"]["m"]["stats"]["n"] == 4


def test_an_unchanged_build_says_so_unless_it_is_forced(run):
    run(*BUILD)
    assert "Nothing has changed" in run(*BUILD)[1]
    assert "Wrote:" in run(*BUILD, "--force")[1]


def test_a_failed_expectation_gives_status_1_and_is_told_even_when_quiet(run):
    write_spec("expect: m.stats.n > 5")
    status, out, err = run(*BUILD, "--quiet")
    assert (status, out) == (1, "")
    assert "m.stats.n > 5" in err
    assert "m.stats.n is 5" in err


def test_a_fault_gives_status_2_and_leaves_the_last_output(run):
    run(*BUILD)
    before = Path("out/spec/results.json").read_bytes()
    write_spec("confidence: 95")
    status, out, err = run(*BUILD)
    assert (status, out) == (2, "")
    assert err.startswith("spec.yaml:7: ")
    assert Path("out/spec/results.json").read_bytes() == before


def test_check_lists_every_problem_and_writes_nothing(run):
    assert run("check", "spec.yaml")[:2] == (0, "spec.yaml: no problems found\n")
    write_spec("  a: 收入 ~ z\n  b: {formula: 收入 ~ x, se: hc9}")
    status, _, err = run("check", "spec.yaml")
    assert (status, "spec.yaml:7: " in err, "spec.yaml:8: " in err) == (2, True, True)
    assert not Path("out").exists()


def test_the_spec_that_init_suggests_builds(run):
    command = run("init", "data.csv")[1].rpartition("report ")[2].split()
    assert command == ["build", "data.yaml", "--open"]
    assert run(*command[:2], "--format", "json")[0] == 0


def test_open_shows_the_page(run, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    write_spec("outputs: [coefficients]")
    run("build", "spec.yaml", "--format", "html", "--open")
    assert opened == [Path("out/spec/spec.html").absolute().as_uri()]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("biuld spec.yaml", "Did you mean `build`?"),
        ("render spec.yaml", "Did you mean `build`?"),
        ("spec.yaml", "Did you mean `report build spec.yaml`?"),
        ("data.csv", "Did you mean `report init data.csv`?"),
        ("--quiet build spec.yaml", "A command comes first"),
        ("build", "required: SPEC"),
        ("build spek.yaml", "Did you mean `spec.yaml`?"),
        ("build spec", "Did you mean `spec.yaml`?"),
        ("build .", "a folder"),
        ("build data.csv", "`report init data.csv`"),
        ("check data.csv", "`report init data.csv`"),
        ("build spec.yaml other.yaml", "`report batch`"),
        ("build --fromat pdf spec.yaml", "Did you mean `--format`?"),
        ("build spec.yaml -o here", "Did you mean `--out`?"),
        ("build spec.yaml --out", "expected one argument"),
        ("build spec.yaml --out data.csv --format json", "data.csv"),
        ("build spec.yaml --format html,pfd", "Did you mean `pdf`?"),
        ("build spec.yaml --pdf", "Write `--format pdf`."),
        ("build spec.yaml word", "Write `--format word`."),
        ("build spec.yaml --language zh", "Write `language: VALUE` in the spec."),
        ("build spec.yaml --out paper.pdf", "Write `--out paper --format pdf`."),
        ("build analysis.R", "this is a program"),
        ("init spec.yaml", "`report build spec.yaml`"),
        ("plugins new test", "needs a kind and a name"),
        ("schedule", "Write `report schedule FILE`."),
        ("build spec.yaml --format html pdf", "--format html,pdf"),
        ("build spec.yaml --format json --set first", "NAME=VALUE"),
        ("build spec.yaml --format json --set frist=1", "Did you mean `first`?"),
        ("build spec.yaml --format json --plugins nowhere", "plugins cannot be read"),
        ("plugins breush_pagan", "Did you mean `breusch_pagan`?"),
        ("plugins new test", "new KIND NAME"),
    ],
)
def test_a_mistake_on_the_command_line_says_what_to_type(run, typed, said):
    status, out, err = run(*typed.split())
    assert (status, out) == (2, "")
    assert said in err


@pytest.mark.parametrize("typed", ["", "--help", "help build", "build -h", "plugins --help", "--version"])
def test_help_is_not_a_fault(run, typed):
    status, out, err = run(*typed.split())
    assert (status, err) == (0, "")
    assert out.startswith("report " if typed == "--version" else "usage: report")


@pytest.mark.parametrize(
    ("error", "status", "traceback"), [(KeyboardInterrupt, 130, False), (ZeroDivisionError, 70, True)]
)
def test_an_interrupt_or_a_fault_of_ours_has_a_status_of_its_own(run, monkeypatch, error, status, traceback):
    def fail(request):
        raise error

    monkeypatch.setattr(sys.modules["report.building.build"], "build_one", fail)
    found, _, err = run(*BUILD)
    assert (found, "Traceback" in err) == (status, traceback)


def test_help_and_an_unchanged_build_import_nothing_heavy(run):
    run(*BUILD)
    for arguments in (["--help"], ["plugins"], BUILD):
        done = process("-X", "importtime", "-m", "report", *arguments, stdout=subprocess.DEVNULL, check=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
        assert "argparse" in imported
        assert not imported & {"polars", "numpy", "pydantic", "altair", "rich", "yaml"}


def test_a_terminal_that_cannot_show_a_name_gets_escapes(run):
    run(*BUILD)
    done = process(
        "-m", "report", *BUILD, stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u6536\u5165 ~ x" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as an invalid argument")
def test_a_closed_pipe_ends_the_command_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    done = process("-m", "report", "plugins", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_check_finds_bad_mathematics_and_missing_images_beside_other_faults(run):
    write_spec("outputs:\n  - text: $\\betta$\n  - text: '![a](no.png)'\n  - histogram: nope\n")
    status, _, err = run("check", "spec.yaml")
    assert status == 2
    assert [line[:12] for line in err.splitlines() if line.startswith("spec")] == [
        "spec.yaml:8:",
        "spec.yaml:9:",
        "spec.yaml:10",
    ]
    write_spec("outputs:\n  - text: $b = \\val{m.coef.x}$ of {{ m.stats.n }}\n")
    assert run("check", "spec.yaml")[0] == 0


def test_a_term_without_its_field_is_told_what_to_write(run):
    write_spec("expect: [m.x > 0]")
    assert "Write `m.coef.x`" in run(*BUILD)[2]


def test_a_report_without_a_title_or_models_is_not_named_for_its_file(run):
    Path("spec.yaml").write_text("dataset: data.csv")
    assert run(*BUILD)[1].startswith("Description of the data\n")


def test_chinese_file_names_work_in_an_ascii_locale():
    Path("data.csv").rename("数据.csv")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in (["init", "数据.csv"], ["build", "数据.yaml", "--format", "json"]):
        done = process("-m", "report", *command, stdout=subprocess.PIPE, env=ascii_only)
        assert (done.returncode, done.stderr) == (0, b"")
    assert "收入".encode() in done.stdout


@pytest.mark.parametrize(("models", "status"), [("", 0), ("models: {m: x ~ absent}", 2)])
def test_neither_a_summary_nor_an_error_sends_a_columns_codes_to_the_terminal(run, models, status):
    pl.DataFrame({"x": [1, 2], "\x1b[2Jwiped": [3, 4]}).write_parquet("data.parquet")
    Path("spec.yaml").write_text(f"dataset: data.parquet\n{models}", encoding="utf-8")
    found, out, err = run(*BUILD)
    assert (found, "wiped" in out + err, "\x1b" in out + err) == (status, True, False)

"""Where plugins are found, and when their files are run."""

import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from report import ReportError
from report.cli import main
from report.errors import Location
from report.plugin.registry import Registry
from report.plugin.schema import spec_schema
from report.spec.model import Step

ANSWER = "import report\n\n@report.test\ndef answer():\n    return {}\n"
LEAVES_A_MARK = "open('ran', 'w').close()\n" + ANSWER.format(1)


@pytest.fixture(autouse=True)
def drop_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plugins").mkdir()


def drop(name, text):
    Path("plugins", name).write_text(text, encoding="utf-8")


def answer(registry):
    return registry.bind("test", Step("answer")).call({})


def error_of(kind, name):
    with pytest.raises(ReportError) as caught:
        Registry.discover().bind(kind, Step(name, location=Location("spec.yaml", 7)))
    return caught.value


def test_a_drop_in_is_run_only_when_a_step_uses_it():
    drop("mine.py", LEAVES_A_MARK)
    registry = Registry.discover()
    registry.bind("transform", Step("origin"))
    assert "answer" in registry.names("test")
    assert registry.signature(registry.find("test", "answer")).needs == ()
    assert (Path("ran").exists(), registry.used) == (False, ())

    assert answer(registry) == 1
    (used,) = registry.used
    assert (Path("ran").exists(), used.path) == (True, Path("plugins/mine.py"))
    assert used.sha256 == hashlib.sha256(used.path.read_bytes()).hexdigest()


def test_drop_ins_can_be_switched_off_and_named_by_path():
    drop("mine.py", ANSWER.format(1))
    assert "answer" not in Registry.discover(drop_ins=False).names("test")
    assert answer(Registry.discover([Path("plugins/mine.py")], drop_ins=False)) == 1
    assert answer(Registry.discover([Path("plugins").absolute()])) == 1


def test_a_path_that_is_not_there_is_an_error():
    with pytest.raises(ReportError, match="plugins cannot be read"):
        Registry.discover([Path("plugns")])


def test_an_edit_of_the_same_size_and_time_is_seen_by_a_warm_process():
    for value in (1, 2):
        drop("mine.py", ANSWER.format(value))
        os.utime("plugins/mine.py", (0, 0))
        assert answer(Registry.discover()) == value


@pytest.mark.parametrize(
    ("imports", "mark"),
    [
        ("import report as r", "r.test"),
        ("from report import test", "test"),
        ("from report import test as t", "t"),
    ],
)
def test_a_decorator_is_found_under_any_name(imports, mark):
    drop("我的 检验.py", f"\ufeff{imports}\r\n@{mark}\r\ndef answer():\r\n    return 1\r\n")
    assert answer(Registry.discover()) == 1


def test_a_drop_in_may_hold_a_dataclass_and_be_named_as_a_library():
    dataclass = "import json\nfrom dataclasses import dataclass\n@dataclass\nclass A:\n    x: 'int'\n"
    drop("json.py", dataclass + ANSWER.format("json.dumps(A(1).x)"))
    assert answer(Registry.discover()) == "1"


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("import report\n@report.test\ndef answer(:\n", 3, "not valid Python"),
        ("import no_such_package\n" + ANSWER.format(1), 1, "no_such_package"),
        (ANSWER.format(1) + "1 / 0\n", 6, "ZeroDivisionError"),
        (ANSWER.format(1) + "raise SystemExit(0)\n", 6, "SystemExit"),
        (ANSWER.format(1) + "answer = 1\n", 4, "no longer this test"),
        ("@report.test\ndef answer(): ...", 1, "'report' is not defined"),
        ("import report\n@report.test\ndef answer(*, a: 'Unknown' = 1): ...", 3, "'Unknown' is not defined"),
    ],
)
def test_a_broken_drop_in_stops_only_the_steps_that_use_it(text, line, said):
    drop("broken.py", text)
    assert Registry.discover().bind("transform", Step("origin")).name == "origin"
    error = error_of("test", "answer")
    assert (Path(error.location.file), error.location.line) == (Path("plugins/broken.py"), line)
    assert said in error.cause


def test_a_helper_in_a_broken_file_does_not_hide_a_built_in_of_its_name():
    drop("broken.py", "def origin(:")
    assert Registry.discover().bind("transform", Step("origin")).plugin.file.built_in
    assert [fault.location.line for fault in Registry.discover().faults()] == [1]


def test_a_clash_of_names_gives_both_places():
    drop("a.py", ANSWER.format(1))
    drop("b.py", ANSWER.format(2))
    said = str(error_of("test", "answer"))
    assert "a.py:4" in said
    assert "b.py:4" in said


OWN_LOG = 'import report\n@report.transform\ndef log(data):\n    """My own."""\n'


def test_a_drop_in_takes_the_place_of_a_built_in_of_its_name():
    drop("mine.py", OWN_LOG + ANSWER.format(1))
    registry = Registry.discover()
    assert registry.built_ins.bind("transform", Step("log", "x")).plugin.file.built_in
    assert registry.used == ()
    assert registry.bind("transform", Step("log")).plugin.summary == "My own."
    answer(registry)
    assert {used.name: used.replaces_built_in for used in registry.used} == {"log": True, "answer": False}
    assert registry.faults() == []


def test_the_list_and_the_schema_show_the_step_in_force(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    drop("mine.py", OWN_LOG)
    for command in (["plugins"], ["plugins", "log"]):
        main(command)
        (line,) = [line for line in capsys.readouterr().out.splitlines() if line.split()[:1] == ["log"]]
        assert "mine.py, in place of the built-in" in line
    forms = spec_schema(Registry.discover())[0]["$defs"]["transform"]["anyOf"]
    logs = [form["properties"]["log"] for form in forms if "log" in form.get("properties", ())]
    assert [form["description"] for form in logs] == ["My own."]


def test_two_replacements_of_one_built_in_clash():
    drop("a.py", OWN_LOG)
    drop("b.py", OWN_LOG)
    assert all(place in str(error_of("transform", "log")) for place in ("a.py:3", "b.py:3"))


def test_a_replacement_that_does_not_parse_does_not_bring_back_the_built_in():
    drop("mine.py", OWN_LOG + "    return (\n")
    assert "not valid Python" in error_of("transform", "log").cause


def test_a_decorator_with_declarations_is_found():
    drop("mine.py", "import report\n@report.estimator(\n    weights=True,\n)\ndef mine(y, X): ...")
    assert Registry.discover().find("estimator", "mine").location.line == 5


@pytest.mark.parametrize(
    ("kind", "name", "said"),
    [
        ("transform", "demaen", "Did you mean `demean`?"),
        ("output", "demean", "under `transforms:`"),
        ("test", "unmarked", "Put `@report.test` on the line above"),
        ("test", "bptest", "Did you mean `breusch_pagan`?"),
        ("estimator", "2SLS", "in the formula"),
        ("covariance", "cluster(firm)", "Write `se: {cluster: firm}`."),
        ("transform", "log income", "Write `- log: income`."),
        ("output", "Some words for you.", "`- text: ...`"),
        ("covariance", "white", "Did you mean `robust`?"),
        ("covariance", "ｈｃ３", "Did you mean `hc3`?"),
        ("transform", "lwage", "`- derive: {lwage: ...}`"),
        ("transform", "drop_na", "drops its own incomplete rows"),
        ("output", "## Results", "`- text: ...`"),
        ("output", "esttab", "Did you mean `compare`?"),
        ("test", "os.system", "--plugins"),
    ],
)
def test_an_unknown_step_is_an_error_at_the_specs_line(kind, name, said):
    drop("mine.py", "def unmarked(residuals): ...")
    error = error_of(kind, name)
    assert (error.location.line, said in error.remedy) == (7, True)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A wheel, installed by pip into a folder that is then put on the path."""
    files = {
        "field_kit/__init__.py": "",
        "field_kit/numbers.py": "VALUE = 42\n",
        "field_kit/steps/__init__.py": "",
        "field_kit/steps/answer.py": "from ..numbers import VALUE\n" + ANSWER.format("VALUE"),
        "field_kit-1.2.dist-info/METADATA": "Metadata-Version: 2.1\nName: field-kit\nVersion: 1.2\n",
        "field_kit-1.2.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "field_kit-1.2.dist-info/entry_points.txt": "[report.plugins]\na = field_kit.steps\nb = gone.x\n",
        "field_kit-1.2.dist-info/RECORD": "",
    }
    wheel, target = tmp_path / "field_kit-1.2-py3-none-any.whl", tmp_path / "site"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    options = ["--no-index", "--no-deps", "--disable-pip-version-check", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True, capture_output=True)
    monkeypatch.syspath_prepend(target)
    yield
    for name in [name for name in sys.modules if name.startswith("field_kit")]:
        del sys.modules[name]


def test_an_installed_package_gives_plugins_through_its_entry_point(installed):
    registry = Registry.discover(drop_ins=False)
    assert "answer" in registry.names("test")
    assert "field_kit" not in sys.modules
    assert answer(registry) == 42
    assert [(used.distribution, used.version) for used in registry.used] == [("field-kit", "1.2")]

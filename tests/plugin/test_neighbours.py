"""The files beside a plugin: helpers and translations, and what an edit to them does."""

import copy
import os
import pickle
import sys
from contextlib import closing
from pathlib import Path

import pytest

import report
from report.batch.watch import watch
from report.building.request import Request
from report.plugin.registry import Registry
from report.spec.model import Step


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def step(value, imports="", name="answer"):
    return f"{imports}\nimport report\n@report.test\ndef {name}():\n    return {value}\n"


def answer(name="answer", registry=None):
    return (registry or Registry.discover()).bind("test", Step(name)).call({})


def failure():
    with pytest.raises(report.ReportError) as caught:
        answer()
    return caught.value


@pytest.mark.parametrize(
    ("imports", "value"),
    [
        ("import helpers", "helpers.N"),
        ("from helpers import N", "N"),
        ("from . import helpers", "helpers.N"),
        ("from .helpers import *", "N"),
        ("import kit.deep.one", "kit.deep.one.N"),
        ("import kit.deep.one as one", "one.N"),
        ("from kit import late", "late.value()"),
        ("from kit import *", "late.value()"),
        ("from kit import ping", "ping.pong.N"),
    ],
)
def test_a_drop_in_imports_the_files_beside_it_and_sees_an_edit(imports, value):
    write(
        {
            "plugins/mine.py": step(value, imports),
            "plugins/kit/__init__.py": "__all__ = ['late']",
            "plugins/kit/deep/one.py": "from ...helpers import N",
            "plugins/kit/late.py": "def value():\n    import helpers\n    return helpers.N",
            "plugins/kit/ping.py": "from . import pong",
            "plugins/kit/pong.py": "from . import ping\nfrom helpers import N",
        }
    )
    digests = set()
    for number in (1, 2):
        write({"plugins/helpers.py": f"N = {number}"})
        os.utime("plugins/helpers.py", (0, 0))
        registry = Registry.discover()
        assert answer(registry=registry) == number
        assert Path("plugins/helpers.py") in registry.used[0].files
        digests.add(registry.used[0].sha256)
    assert len(digests) == 2


def test_two_folders_keep_their_own_helpers_and_words():
    for name in "ab":
        value = "helpers.N, report.Phrase('own.name')"
        write({f"{name}/mine.py": step(value, "import helpers", name), f"{name}/helpers.py": f"N = {name!r}"})
        write({f"{name}/locales/en/own.toml": f"name = {name.upper()!r}"})
    registry = Registry.discover([Path("a"), Path("b")])
    (a, first), (b, second) = answer("a", registry), answer("b", registry)
    assert (a, str(first), b, str(second)) == ("a", "A", "b", "B")
    assert first != second
    assert "helpers" not in sys.modules


def test_a_helper_with_a_librarys_name_is_seen_only_from_its_folder():
    write(
        {
            "plugins/mine.py": step(
                "statistics.middle([1, 2, 9]), datetime.datetime.strptime('2020', '%Y').strftime('%y')",
                "import datetime, statistics",
            ),
            "plugins/statistics.py": "import statistics\nmiddle = statistics.median",
            "plugins/time.py": "1 / 0",
        }
    )
    assert answer() == (2, "20")
    assert not hasattr(__import__("statistics"), "middle")


def test_a_file_of_steps_or_a_plain_folder_does_not_hide_a_library():
    write({"plugins/json.py": step(0, name="other"), "plugins/math/notes.txt": "", "plugins/report.py": ""})
    write({"plugins/mine.py": step("json.dumps(math.floor(1.5))", "import json, math")})
    assert answer() == "1"


@pytest.mark.parametrize(
    ("helper", "said"),
    [
        ("\ndef f(): return 1 / 0", "ZeroDivisionError"),
        ("\ndef f(:", "SyntaxError"),
        ("\nimport no_such_package", "no_such_package"),
    ],
)
def test_an_error_is_at_the_helpers_own_line(helper, said):
    write({"plugins/mine.py": step("f()", "from kit.helpers import f"), "plugins/kit/helpers.py": helper})
    error = failure()
    assert (Path(error.location.file), error.location.line) == (Path("plugins/kit/helpers.py"), 2)
    assert (error.location.text, said in error.cause) == (helper.strip(), True)


def in_each_language(phrase):
    return [report.Words(language).text(phrase) for language in ("en", "zh-Hans", "zh-Hant")]


@pytest.mark.parametrize(
    "phrase",
    ["report.Phrase('runs.name', n=3)", "report.Phrase.of(en='{n} runs', zh_Hans='{n} 个游程', n=3)"],
)
def test_a_plugins_phrase_is_translated_falls_back_to_english_and_travels(phrase):
    files = {
        "plugins/mine.py": step(phrase),
        "plugins/locales/en/runs.toml": "name = {one = 'one run', other = '{count} runs'}",
        "plugins/locales/zh-Hans/runs.toml": "\ufeffname = '{n} 个游程'",
    }
    write(files | {"plugins/mine.py": step(phrase.replace("n=3", "n=3, count=3"))})
    made = answer()
    assert made == answer()
    for name in files:
        Path(name).unlink()
    for same in (pickle.loads(pickle.dumps(made)), copy.deepcopy(made)):
        assert (same, hash(same)) == (made, hash(made))
        assert in_each_language(same) == ["3 runs", "3 个游程", "3 runs"]
        assert report.Words("zh-Hans").markdown(same.key, **same.values) == "3 个游程"
    assert made != report.Phrase(made.key, n=4, count=4)


def test_a_plugins_area_adds_to_ours_for_that_plugin_alone():
    value = "words('common.and'), words('common.comma'), words.join('ab')"
    write({"plugins/mine.py": step(value, "from report import Words\nwords = Words()")})
    write({"plugins/locales/en/common.toml": "and = ' & '"})
    assert answer() == (" & ", ", ", "a and b")


@pytest.mark.parametrize(
    ("english", "said"),
    [
        ("other = 'x'", ["`runs.name`", str(Path("plugins/locales/en/runs.toml"))]),
        ("name = unquoted", ["runs.toml is not TOML", "line 1"]),
        ("name = '{n} runs'", ["`n=...`"]),
    ],
)
def test_faulty_words_are_an_error_at_the_plugins_line(english, said):
    write({"plugins/mine.py": step("report.Phrase('runs.name')"), "plugins/locales/en/runs.toml": english})
    error = failure()
    assert error.location.line == 5
    assert [each for each in said if each not in error.cause] == []


SAYS = """\
import report
{imports}
@report.output
def says(words):
    return report.Prose(words("own.line", n=N))
"""


@pytest.fixture(params=["drop-in", "editable package", "editable module"])
def plugin(request, tmp_path, monkeypatch):
    """A spec and its plugin. Gives the helper's file and the folder of translations."""
    write(
        {"d.csv": "x,y\n1,2\n2,3\n3,5\n", "spec.yaml": "dataset: d.csv\nlanguage: zh-Hans\noutputs: [says]"}
    )
    file, imports, helper, locales = {
        "drop-in": ("plugins/mine.py", "from kit.n import N", "plugins/kit/n.py", "plugins/locales"),
        "editable package": ("src/kit/steps/a.py", "from ..n import N", "src/kit/n.py", "src/kit/locales"),
        "editable module": ("src/kit.py", "from kit_n import N", "src/kit_n.py", "src/locales"),
    }[request.param]
    write({file: SAYS.format(imports=imports), helper: "N = 1", f"{locales}/en/own.toml": "line = 'is {n}!'"})
    if request.param != "drop-in":
        # What `pip install -e` leaves: the metadata in one folder, and the source on the path.
        module = "kit.steps" if "package" in request.param else "kit"
        write({"site/kit-1.dist-info/METADATA": "Name: kit\nVersion: 1\n"})
        write({"site/kit-1.dist-info/entry_points.txt": f"[report.plugins]\nkit = {module}\n"})
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.syspath_prepend(tmp_path / "src")
        monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield helper, locales
    for name in [name for name in sys.modules if name.partition(".")[0] in ("kit", "kit_n")]:
        del sys.modules[name]


def page():
    return Path("out/spec/spec.html").read_text(encoding="utf-8")


def test_a_build_follows_each_edit_to_a_helper_or_a_translation(plugin):
    helper, locales = plugin
    for edit, said in [
        ({}, "is 1!"),
        ({helper: "N = 2"}, "is 2!"),
        ({f"{locales}/en/own.toml": "line = 'IS {n}!'"}, "IS 2!"),
        ({f"{locales}/zh-Hans/own.toml": "line = '等于 {n}!'"}, "等于 2!"),
    ]:
        write(edit)
        report.build("spec.yaml", formats=["html"])
        assert said in page()
    written = Path("out/spec/spec.html").stat().st_mtime_ns
    report.build("spec.yaml", formats=["html"])
    assert Path("out/spec/spec.html").stat().st_mtime_ns == written


def test_watching_follows_a_helper_through_a_mistake(plugin):
    helper, locales = plugin
    with closing(watch(Request(Path("spec.yaml"), formats=("html",)))) as builds:
        next(builds)
        write({helper: "N = ("})
        assert Path(next(builds).location.file).name == Path(helper).name
        for edit, said in [
            ({helper: "N = 3"}, "is 3!"),
            ({f"{locales}/en/own.toml": "line = '{n}?!'"}, "3?!"),
        ]:
            write(edit)
            next(builds)
            assert said in page()

import errno
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from report import ReportError
from report.building.publish import publish, retract

NAMES = ("r.html", "r.pdf", "figures/1.pdf", "results.json")
PUBLISHER = f"""
import itertools, json, sys
from pathlib import Path
from report.building.publish import publish
for number in itertools.count():
    content = json.dumps({{"format": 1, "run": f"{{sys.argv[2]}}{{number}}", "pad": "x" * 20_000}}).encode()
    publish(Path(sys.argv[1]), "r", dict.fromkeys({NAMES}, content))
    print(flush=True)
"""


def run(mark, names=NAMES):
    return dict.fromkeys(names, json.dumps({"format": 1, "run": mark}).encode())


def visible(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".report" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def runs_in(folder):
    """A half-written file would not parse."""
    return {json.loads(content)["run"] for content in visible(folder).values()}


def test_documents_in_formats_no_longer_asked_for_are_removed(tmp_path):
    publish(tmp_path, "r", run("old"))
    publish(tmp_path, "r", run("new", ["r.html", "results.json"]))
    assert visible(tmp_path) == run("new", ["r.html", "results.json"])
    assert not (tmp_path / "figures").exists()


def test_the_users_own_files_stay_even_with_the_reports_stem(tmp_path):
    own = {"r.yaml": b"spec", "r.docx": b"draft", "notes.txt": b"notes"}
    for name, content in own.items():
        (tmp_path / name).write_bytes(content)
    publish(tmp_path, "r", run("old"))
    publish(tmp_path, "r", run("new", ["results.json"]))
    assert visible(tmp_path) == own | run("new", ["results.json"])


@pytest.mark.parametrize("name", ["r.pdf", "results.json"])
def test_a_file_that_was_never_an_output_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_text("[1, 2]")
    with pytest.raises(ReportError, match=f"would replace `{name}`"):
        publish(tmp_path, "r", run("new"))
    assert visible(tmp_path) == {name: b"[1, 2]"}


def test_an_output_that_has_become_the_data_is_neither_replaced_nor_removed(tmp_path):
    publish(tmp_path, "r", run("old", ["r.xlsx", "results.json"]))
    sources = [tmp_path / "r.xlsx"]
    with pytest.raises(ReportError, match="would replace"):
        publish(tmp_path, "r", run("new", ["r.xlsx", "results.json"]), sources=sources)
    publish(tmp_path, "r", run("new", ["results.json"]), sources=sources)
    assert visible(tmp_path) == run("old", ["r.xlsx"]) | run("new", ["results.json"])


def test_a_minimal_results_file_is_replaced(tmp_path):
    (tmp_path / "results.json").write_text(
        '{"format": 1, "title": "", "dataset": {"rows": 0, "columns": {}}, "models": {}}'
    )
    publish(tmp_path, "r", run("new"))
    assert visible(tmp_path) == run("new")


def test_each_edited_document_is_kept_under_a_new_name(tmp_path):
    publish(tmp_path, "r", run("first", ["r.docx", "results.json"]))
    (tmp_path / "r.docx").write_text("an afternoon's work")
    assert publish(tmp_path, "r", run("second", ["r.docx", "results.json"])).kept == (
        tmp_path / "r.edited.docx",
    )
    (tmp_path / "r.docx").write_text("an evening's work")
    publish(tmp_path, "r", run("third", ["results.json"]))
    kept = {"r.edited.docx": b"an afternoon's work", "r.edited-2.docx": b"an evening's work"}
    assert visible(tmp_path) == kept | run("third", ["results.json"])


def test_another_specs_documents_are_left_alone(tmp_path):
    publish(tmp_path, "a", run("a", ["a.html", "results.json"]))
    publish(tmp_path, "b", run("b", ["b.html", "results.json"]))
    assert visible(tmp_path) == run("a", ["a.html"]) | run("b", ["b.html", "results.json"])


def test_a_record_cannot_have_a_file_outside_its_folder_removed(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    out = tmp_path / "out"
    (out / ".report").mkdir(parents=True)
    record = {"written": {"../thesis.txt": ""}, "replaced": {}, "inputs": None}
    (out / ".report" / "r.json").write_text(json.dumps(record))
    publish(out, "r", run("new"))
    assert (tmp_path / "thesis.txt").read_text() == "mine"


@pytest.mark.parametrize("writes_that_fit", range(len(NAMES) + 1))
def test_a_full_disk_leaves_the_last_run_whole(tmp_path, monkeypatch, writes_that_fit):
    publish(tmp_path, "r", run("old"))
    room = iter(range(writes_that_fit))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(ReportError, match="no space left"):
            publish(tmp_path, "r", run("new"))
    assert visible(tmp_path) == run("old")
    assert not (tmp_path / ".report" / "staging").exists()
    publish(tmp_path, "r", run("next"))
    assert visible(tmp_path) == run("next")


def test_a_document_held_open_leaves_the_last_run_whole(tmp_path, monkeypatch):
    publish(tmp_path, "r", run("old"))
    replace = Path.replace

    def as_on_windows(self, target):
        if self == tmp_path / "r.pdf":
            raise PermissionError(errno.EACCES, "Access is denied", str(self))
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(ReportError, match=r"r\.pdf.*access is denied"):
        publish(tmp_path, "r", run("new"))
    assert visible(tmp_path) == run("old")


def test_between_any_two_steps_the_folder_holds_one_run(tmp_path, monkeypatch):
    publish(tmp_path, "r", run("old"))
    replace, seen = Path.replace, []

    def observed(self, target):
        moved = replace(self, target)
        assert (tmp_path / "results.json").exists()
        seen.append(runs_in(tmp_path))
        return moved

    monkeypatch.setattr(Path, "replace", observed)
    publish(tmp_path, "r", run("new"))
    assert seen == [{"old"}] * 4 + [{"new"}] * 4


def test_two_builds_killed_at_random_moments_leave_one_run_and_the_next_recovers(tmp_path):
    chance = random.Random(7)
    for _ in range(8):
        command = [sys.executable, "-c", PUBLISHER, str(tmp_path)]
        builds = [subprocess.Popen([*command, mark], stdout=subprocess.PIPE) for mark in "ab"]
        assert builds[0].stdout.readline()
        time.sleep(chance.uniform(0, 0.05))
        for build in builds:
            assert build.poll() is None
            build.kill()
            build.communicate()
        assert len(runs_in(tmp_path)) == 1
        assert publish(tmp_path, "r", run("recovered")).kept == ()
        assert visible(tmp_path) == run("recovered")


def test_retracting_removes_only_what_was_published(tmp_path):
    for name in ("clean", "touched"):
        publish(tmp_path / "run" / name, "r", run("old"))
    (tmp_path / "run/touched/r.html").write_text("edited")
    (tmp_path / "run/notes.txt").write_text("mine")
    retract(tmp_path / "run")
    assert visible(tmp_path) == {"run/touched/r.html": b"edited", "run/notes.txt": b"mine"}
    assert not (tmp_path / "run/clean").exists()

"""However a build ends, no copy of its data stays in the temporary folder."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals")

#: Has even a small file copied to disk, as one of 100 MB is.
SPILLS = """
import report
from report.data.sources.values import spool

@report.transform
def spills(data: report.Dataset) -> report.Dataset:
    '''Reads the data again.'''
    spool.MEMORY_BYTES = 1
    spool.held = data.read(data.spec)
    return data
"""
API = "import report; report.build('a.yaml', formats='json')"
COMMANDS = {
    "build": ["-m", "report", "build", "a.yaml", "--format", "json"],
    "batch": ["-m", "report", "batch", "a.yaml", "--format", "json"],
    "schedule": ["-m", "report", "schedule", "jobs.yaml", "--once"],
    "python": ["-c", API],
    "thread": [
        "-c",
        f"import threading; t = threading.Thread(target=exec, args=[{API!r}]); t.start(); t.join()",
    ],
}


@pytest.fixture
def temporary(project, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    project.write("plugins/spills.py", SPILLS)
    project.spec("a", test="waits", more="transforms: [spills]")
    project.write("jobs.yaml", "jobs: {j: {cron: 0 6 * * *, timezone: UTC, specs: a.yaml, formats: json}}")
    return folder


def start(project, temporary, *command):
    process = subprocess.Popen(command, start_new_session=True, stdin=subprocess.DEVNULL)
    project.until(lambda: project.waiting() or process.poll() is not None)
    assert list(temporary.rglob("*.arrow"))
    return process


@pytest.mark.parametrize(
    ("command", "name"), [("build", "SIGTERM"), ("batch", "SIGHUP"), ("schedule", "SIGTERM")]
)
def test_a_command_has_removed_it_by_the_time_it_exits(project, temporary, command, name):
    process = start(project, temporary, sys.executable, *COMMANDS[command])
    os.killpg(process.pid, getattr(signal, name))
    process.wait()
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "name"), [("python", "SIGTERM"), ("thread", "SIGHUP"), ("batch", "SIGKILL")]
)
def test_it_is_removed_after_a_process_that_could_not_tidy_up(project, temporary, command, name):
    process = start(project, temporary, sys.executable, *COMMANDS[command])
    os.killpg(process.pid, getattr(signal, name))
    assert process.wait() == -getattr(signal, name)
    project.until(lambda: list(temporary.iterdir()) == [])


def test_a_worker_that_times_out_leaves_nothing(project, temporary):
    process = start(project, temporary, sys.executable, *COMMANDS["batch"], "--timeout", "5")
    assert process.wait() == 1
    assert list(temporary.iterdir()) == []


def test_under_nohup_a_hangup_stops_nothing(project, temporary):
    process = start(project, temporary, "nohup", sys.executable, *COMMANDS["build"])
    process.send_signal(signal.SIGHUP)
    Path("go").touch()
    assert process.wait() == 0
    assert list(temporary.iterdir()) == []

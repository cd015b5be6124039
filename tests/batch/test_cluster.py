"""Against a real Dask scheduler and workers, on loopback."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from report import ReportError
from report.batch import cluster
from report.batch.executors import Resources, start_workers
from report.batch.runner import run_batch
from report.building.request import Request


@pytest.fixture
def dask(project, tmp_path_factory):
    """Starts a scheduler and the workers asked for, in a directory other than the batch's."""
    elsewhere, started = tmp_path_factory.mktemp("dask"), []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))

    def cluster_of(workers):
        file = elsewhere / "scheduler.json"
        start("scheduler", "--port", "0", "--scheduler-file", str(file))
        for _ in range(workers):
            start("worker", "--scheduler-file", str(file), "--nthreads", "1", "--no-nanny")
        project.until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        return json.loads(file.read_text())["address"]

    yield cluster_of
    for process in started:
        process.kill()
        process.wait()


def batch(address):
    requests = [Request(spec, formats=("json",)) for spec in sorted(Path().glob("*.yaml"))]
    with start_workers(Resources(cluster=address)) as workers:
        return run_batch(requests, Path("out"), workers)


def test_a_batch_with_plugins_survives_a_worker_killed_in_the_middle(project, dask):
    for scale in range(1, 5):
        project.spec(f"s{scale}", scale, test="waits")
    project.regions({"east": 5, "west": 6})
    address = dask(workers=2)
    with ThreadPoolExecutor(1) as background:
        running = background.submit(batch, address)
        try:
            project.until(lambda: len(project.waiting()) == 2)
            psutil.Process(project.waiting()[0][1]).kill()
        finally:
            Path("go").touch()
        entries = running.result().entries
    assert [entry.status for entry in entries] == ["built"] * 6
    slopes = sorted(entry.estimates[1].row.estimate for entry in entries)
    assert slopes == pytest.approx([0.8 * scale for scale in range(1, 7)])


def test_a_cluster_with_no_workers_is_not_waited_on_for_ever(project, dask, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0)
    project.spec("a")
    assert "has had no workers" in batch(dask(workers=0)).entries[0].trouble


def test_an_address_where_nothing_answers_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ReportError, match="no Dask scheduler answers"):
            cluster.connect(f"tcp://127.0.0.1:{reserved.getsockname()[1]}")

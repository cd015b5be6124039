"""Timing whole processes. Memory is sampled in a run of its own, so that sampling slows no timed run."""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import report

REPORT = shutil.which("report", path=Path(sys.executable).parent)


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str
    cpu: float = 0.0


def compile_package():
    """As a wheel's install does; an editable one under PYTHONDONTWRITEBYTECODE compiles on every run."""
    compileall.compile_dir(Path(report.__file__).parent, quiet=1)


def run(command, folder, *, sample_memory=False):
    """Each run has an empty cache, so it parses its data and pays for keeping them, as a first build does."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory() as cache:
        start, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
        process = subprocess.Popen(
            [str(part) for part in command],
            cwd=folder,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=os.environ | {"REPORT_CACHE": cache},
        )
        while sample_memory and process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.02)
        status = process.wait()
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read().decode(errors="replace")
    if status:
        raise SystemExit(f"{command} failed:\n{text}")
    return Measured(seconds, peak / 1e6, text, sum(os.times()[2:4]) - used)


def in_turn(commands, folder, repeats):
    """Median times, with the commands taking turns so that drift in the machine's speed hits all alike."""
    first = [run(command, folder, sample_memory=True) for command in commands]
    rounds = [[run(command, folder) for command in commands] for _ in range(repeats)]
    return [
        Measured(
            statistics.median(one.seconds for one in runs),
            each.megabytes,
            each.output,
            statistics.median(one.cpu for one in runs),
        )
        for each, runs in zip(first, zip(*rounds, strict=True), strict=True)
    ]

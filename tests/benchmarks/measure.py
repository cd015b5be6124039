"""Timing whole processes. Memory is sampled in a run of its own, so that sampling slows no timed run."""

import os
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str


def run(command, folder, *, sample_memory=False):
    """Each run has an empty cache, so it parses its data and pays for keeping them, as a first build does."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory() as cache:
        start, peak = time.perf_counter(), 0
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
    return Measured(seconds, peak / 1e6, text)


def in_turn(commands, folder, repeats):
    """Median times, with the commands taking turns so that drift in the machine's speed hits all alike."""
    first = [run(command, folder, sample_memory=True) for command in commands]
    rounds = [[run(command, folder).seconds for command in commands] for _ in range(repeats)]
    return [
        Measured(statistics.median(times), each.megabytes, each.output)
        for each, times in zip(first, zip(*rounds, strict=True), strict=True)
    ]

"""A progress bar on standard error, which appears only once a build has proved to be long."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from report.process.progress import reporting

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE_SECONDS = 1.0


@contextmanager
def progress_bar(*, shown: bool) -> Iterator[None]:
    started = time.monotonic()
    bar: Progress | None = None

    def listen(task: str, done: int, total: int, unit: str) -> None:
        nonlocal bar
        if bar is None and shown and done < total and time.monotonic() - started >= PATIENCE_SECONDS:
            bar = _start_bar()
        if bar is not None:
            bar.update(bar.task_ids[0], description=task, completed=done, total=total, unit=unit)

    try:
        with reporting(listen):
            yield
    finally:
        if bar is not None:
            bar.stop()


def _start_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.completed:,} of {task.total:,} {task.fields[unit]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=0, unit="")
    bar.start()
    return bar

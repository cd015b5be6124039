"""Batches, schedules and their history, on a terminal or in a log."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from report.batch.entry import STATUSES, Batch, Entry
from report.batch.history import History, StoredRun
from report.batch.index import ESTIMATES, INDEX
from report.batch.notices import Notice
from report.batch.runner import Progress
from report.batch.runs import where
from report.cli.summary import aligned, tell, tell_kept, tell_plugins
from report.text.phrases import Words

_WORDS = Words()
_HEADER = ("Run", "Job", "Started", "Status", "Seconds", "Reports", "Failed", "Changed", "Notice", "Folder")


def log(news: str, *, is_bad: bool) -> None:
    with suppress(OSError):  # A log on a full disk must not end the scheduler.
        tell(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z} {news}", is_bad=is_bad)


class ProgressLines:
    """A line for each report as it ends. An error or note that many reports share is given in full once."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._first_with: dict[str, str] = {}

    def __call__(self, entry: Entry, done: int, total: int) -> None:
        if done == 1:
            self._first_with.clear()
        name = entry.place.name.replace("\n", " ")
        line = f"[{done}/{total}] {name}: {_WORDS(f'batch.status.{entry.status}')}"
        if entry.trouble:
            first = self._first_with.setdefault(entry.trouble, name)
            why = f"\n{textwrap.indent(entry.trouble, '  ')}" if first == name else f", as {first} did"
            tell(line + why, is_bad=True)
        elif entry.status == "gone" or not self._quiet:
            tell(line, is_bad=entry.status == "gone")
        tell_kept(entry.kept)
        for note in entry.omitted_notes:
            if self._first_with.setdefault(note, name) == name:
                tell(f"{name}: not in the document: {note}", is_bad=True)


@contextmanager
def showing_progress(quiet: bool) -> Iterator[Progress]:
    """A bar on a terminal, with only the failures above it. Elsewhere, plain lines."""
    if quiet or not sys.stderr.isatty():
        yield ProgressLines(quiet)
        return
    from rich import progress as bars
    from rich.console import Console

    failures = ProgressLines(quiet=True)
    columns = ("Building", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def advance(entry: Entry, done: int, total: int) -> None:
            failures(entry, done, total)
            bar.update(task, completed=done, total=total)

        yield advance


def print_batch(batch: Batch, *, quiet: bool) -> None:
    for folder in batch.left_over:
        tell(f"{folder} is from an earlier run: its value is no longer in the data.", is_bad=True)
    if quiet:
        return
    tell_plugins(path for entry in batch.entries for path in entry.plugins)
    counts = [_WORDS(f"batch.count.{status}", count=n) for status in STATUSES if (n := batch.count(status))]
    if changed := sum(bool(entry.changes) for entry in batch.entries):
        counts.append(f"{changed:,} with alerts")
    tell(f"Reports: {', '.join(counts)}.\nWrote:\n  {batch.folder / INDEX}\n  {batch.folder / ESTIMATES}")


def print_notices(job: str, notices: Sequence[Notice]) -> None:
    for notice in notices:
        attached = f"\nAttached: {', '.join(notice.files)}" if notice.files else ""
        tell(f"\nTo: {notice.addressee}\nSubject: {notice.subject}{attached}\n")
        tell(textwrap.indent(notice.body, "  "))
    tell(f"\n{job}: notices that would be sent: {len(notices)}. Nothing was sent or kept.")


def print_runs(history: History, runs: Sequence[StoredRun]) -> None:
    rows = [_HEADER, *(_row(history, run) for run in runs)]
    tell("\n".join(aligned(rows, "><<<>>>><<")) if runs else "There are no such runs.")
    if troubled := next((run for run in runs if run.status in ("failed", "unexpected", "gone")), None):
        tell(f"\n`--run {troubled.id}` tells what went wrong in that run.")


def _row(history: History, run: StoredRun) -> list[str]:
    reports = history.reports(run)
    counts = len(reports), sum(bool(r.error) for r in reports), sum(bool(r.changes) for r in reports)
    return [
        str(run.id),
        run.job,
        f"{run.started.astimezone():%Y-%m-%d %H:%M %z}",
        _WORDS(f"batch.status.{run.status}") if run.status in ("unexpected", "gone") else run.status,
        f"{(run.finished - run.started).total_seconds():.0f}" if run.finished else "",
        *map(str, counts),
        run.notice,
        "(pruned)" if run.pruned else str(where(history.path.parent, run)),
    ]


def print_run(history: History, run: StoredRun) -> None:
    scheduled = f"{run.scheduled.astimezone():%Y-%m-%d %H:%M %z}"
    tell(f"Run {run.id} of {run.job}, for {scheduled}: {run.status}. Attempts: {run.attempts}.")
    if run.error:
        tell(run.error)
    for report in history.reports(run):
        details = "".join(
            f"\n{textwrap.indent(text, '  ')}" for text in (report.error, report.changes) if text
        )
        tell(f"{report.name}: {_WORDS(f'batch.status.{report.status}')}{details}")

"""Running a schedule's jobs when they are due."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from report.batch import notices
from report.batch.entry import Entry
from report.batch.executors import start_workers
from report.batch.history import History, RunStatus, StoredRun
from report.batch.jobs import Job, Schedule, load_schedule
from report.batch.names import find_specs
from report.batch.runner import Progress, run_batch
from report.batch.runs import new_folder, promote, prune, unfinished, where
from report.building.publish import writing
from report.building.record import STATE_FOLDER
from report.building.request import Request
from report.errors import ReportError

#: The clock is read at least this often, since the machine may sleep, and the file be edited.
_LONGEST_SLEEP = 30.0
#: How many runs back to look for a report's last results.
_LOOK_BACK = 30


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Scheduler:
    """`say` is given each piece of news, and whether it is bad."""

    say: Callable[[str, bool], None]
    progress: Progress | None = None
    now: Callable[[], datetime] = _now
    sleep: Callable[[float], None] = time.sleep

    def once(self, schedule: Schedule, *, force: bool = False) -> int:
        """Run what is due, or with `force` every job. Returns the exit status."""
        status = 0
        for job in schedule.jobs:
            try:
                status = max(status, self._run_if_due(schedule, job, force=force))
            except ReportError as error:
                self._stuck(job, error)
                status = 2
            self._say_next(job)
        return status

    def forever(
        self, schedule: Schedule, choose: Callable[[Schedule], Schedule] = lambda whole: whole
    ) -> None:
        """Nothing ends this but a signal. A fault that lasts, such as a full disk, is told once."""
        faults: dict[str, str] = {}
        for job in schedule.jobs:
            self._say_next(job)
        while True:
            for job in schedule.jobs:
                try:
                    self._run_if_due(schedule, job)
                    faults.pop(job.name, None)
                except ReportError as error:
                    if faults.get(job.name) != error.cause:
                        self._stuck(job, error)
                    faults[job.name] = error.cause
            now = self.now()
            waits = [(next(job.times_after(now)) - now).total_seconds() for job in schedule.jobs]
            self.sleep(min(*waits, _LONGEST_SLEEP))
            try:
                schedule = choose(load_schedule(schedule.path))
                faults.pop("", None)
            except ReportError as error:
                if faults.get("") != str(error):
                    self.say(f"{error}\nThe schedule as it was last read stays in force.", True)
                faults[""] = str(error)

    def _say_next(self, job: Job) -> None:
        upcoming = next(job.times_after(self.now())).astimezone(job.zone)
        self.say(f"{job.name}: next due {upcoming:%a %Y-%m-%d %H:%M} {job.zone}", False)

    def _stuck(self, job: Job, error: ReportError) -> None:
        """A fault of the history or the disk, which leaves nowhere to record it."""
        self.say(f"{job.name}: {error}", True)
        if job.notify and {"failure", "always"} & set(job.notify.occasions):
            self._send(job, f"report {job.name}: the scheduler is in trouble", str(error), failure=True)

    def _run_if_due(self, schedule: Schedule, job: Job, *, force: bool = False) -> int:
        history, base = History(schedule.path), schedule.path.parent
        with writing(base), _claim(schedule, job) as claimed:
            if not claimed:
                self.say(f"{job.name}: another scheduler is running it", False)
                return 0
            now = self.now()
            scheduled = job.due(history.last_scheduled(job.name), now) or (now if force else None)
            if scheduled is None:
                return 0
            past = history.unpruned(job.name)
            run = history.begin(job.name, scheduled, now, new_folder(base, job, scheduled, past))
            self.say(f"{job.name}: run {run.id} started, for {run.folder.name}", False)
            earlier = [where(base, each) for each in past if each.complete or each.status == "failed"]
            try:
                run, entries = self._attempts(schedule, job, run, earlier[:_LOOK_BACK])
            except BaseException:
                with suppress(ReportError):
                    history.finish(replace(run, status="interrupted", finished=self.now()))
                raise
            history.finish(run, entries)
            self.say(f"{job.name}: {_verdict(run)}: {run.error or where(base, run)}", run.status != "ok")
            if not run.complete:
                self.say(f"{job.name}: once it is mended, `--force` runs it again before it is due", False)
            delivered = self._notify(job, run, entries, where(base, run), history)
            prune(base, job, history)
            return 0 if run.status == "ok" and delivered else 1

    def _attempts(
        self, schedule: Schedule, job: Job, run: StoredRun, earlier: Sequence[Path]
    ) -> tuple[StoredRun, Sequence[Entry]]:
        """A retry builds into the same folder, where what has already been built is current."""
        folder = schedule.path.parent / run.folder
        expected = History(schedule.path).expected_reports(job.name)
        while True:
            entries: Sequence[Entry] = ()
            try:
                with start_workers(job.resources) as workers:
                    requests = _requests(schedule, job, run)
                    batch = run_batch(requests, unfinished(folder), workers, self.progress, earlier, expected)
                entries = batch.entries
                if (status := _status(entries)) != "failed":
                    promote(folder)
                error = ""
            except Exception as fault:  # Whatever it is, it is recorded and told, and later runs go ahead.
                status = "failed"
                error = str(fault) if isinstance(fault, ReportError) else f"{type(fault).__name__}: {fault}"
            run = replace(run, status=status, error=error, attempts=run.attempts + 1, finished=self.now())
            if run.complete or run.attempts > job.retries:
                return run, entries
            self.say(f"{job.name}: attempt {run.attempts} failed; again in {job.retry_after:g} s", True)
            self.sleep(job.retry_after)

    def _notify(
        self, job: Job, run: StoredRun, entries: Sequence[Entry], folder: Path, history: History
    ) -> bool:
        if job.notify is None or not notices.is_wanted(job.notify, run, entries):
            return True
        title, text = notices.compose(run, entries, folder.absolute())
        delivered = self._send(job, title, text, failure=run.status != "ok")
        history.note_notice(run, "sent" if delivered else "undelivered")
        return delivered

    def _send(self, job: Job, title: str, text: str, *, failure: bool) -> bool:
        assert job.notify
        try:
            refused = notices.send(job.notify, title, text, failure=failure)
        except ReportError as error:
            self.say(f"{job.name}: {error}", True)
            return False
        for variable in refused:
            self.say(f"{job.name}: the notice could not be delivered to the address in `{variable}`", True)
        return not refused


@contextmanager
def _claim(schedule: Schedule, job: Job) -> Iterator[bool]:
    """Whether this scheduler has the job. The system frees the lock if its holder is killed."""
    path = schedule.path.parent / STATE_FOLDER / f"{schedule.path.stem}.{job.name}.lock"
    lock = FileLock(path)
    with suppress(Timeout):
        path.parent.mkdir(exist_ok=True)
        lock.acquire(timeout=0)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def _requests(schedule: Schedule, job: Job, run: StoredRun) -> list[Request]:
    # No plugins/ from the working directory, which under cron is an accident.
    return [
        Request(
            spec,
            formats=job.formats,
            params=job.params,
            plugins=schedule.plugins,
            drop_ins=False,
            run_date=run.scheduled.astimezone(job.zone).date(),
        )
        for spec in find_specs(job.specs, schedule.path.parent, job.location)
    ]


def _status(entries: Sequence[Entry]) -> RunStatus:
    statuses = {entry.status for entry in entries}
    worst_first: tuple[RunStatus, ...] = ("failed", "unexpected", "gone")
    return next((status for status in worst_first if status in statuses), "ok")


def _verdict(run: StoredRun) -> str:
    how = {
        "ok": "is complete",
        "unexpected": "is complete, but an expectation failed",
        "gone": "is complete, but a `for_each` value has left the data",
    }
    return f"run {run.id} {how.get(run.status, 'failed')}"

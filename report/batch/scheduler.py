"""Running a schedule's jobs when they are due."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from report.batch import outbox
from report.batch.channels import channels_of
from report.batch.entry import Batch, Entry
from report.batch.executors import start_workers
from report.batch.history import History, RunStatus, StoredRun
from report.batch.jobs import Job, Schedule, load_schedule
from report.batch.names import find_specs
from report.batch.notices import Notice, notices_of, without_folders
from report.batch.runner import Past, Progress, run_batch
from report.batch.runs import keep_old_name, new_folder, promote, prune, where
from report.building.publish import writing
from report.building.record import STATE_FOLDER
from report.building.request import Request
from report.errors import ReportError

#: The clock is read at least this often, since the machine may sleep, and the file be edited.
_LONGEST_SLEEP = 30.0


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Scheduler:
    """`say` is given each piece of news, and whether it is bad."""

    say: Callable[[str, bool], None]
    progress: Progress | None = None
    now: Callable[[], datetime] = _now
    sleep: Callable[[float], None] = time.sleep

    def once(self, schedule: Schedule, *, force: bool = False, only_failed: bool = False) -> int:
        """Run what is due, or with `force` every job. Returns the exit status.

        With `only_failed`, take up each job's last run instead, and build only what failed in it.
        """
        status = 0
        for job in schedule.jobs:
            try:
                status = max(status, self._run_if_due(schedule, job, force=force, only_failed=only_failed))
            except ReportError as error:
                self._stuck(schedule, job, error)
                status = 2
            self._say_next(job)
        return status

    def rehearse(self, schedule: Schedule, job: Job) -> list[Notice]:
        """The notices of a run made now. It is built in a temporary folder, and nothing is kept or sent."""
        base, now = schedule.path.parent, self.now()
        with TemporaryDirectory() as scratch:
            history = History(schedule.path).copied_to(Path(scratch))
            run = history.begin(job.name, now, now, new_folder(base, job, now, history.unpruned(job.name)))
            run, batch = self._attempts(schedule, replace(job, retries=0), run, history)
            return notices_of(job, run, batch, (), history.past_values(run), base) if job.notify else []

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
                        self._stuck(schedule, job, error)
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

    def _stuck(self, schedule: Schedule, job: Job, error: ReportError) -> None:
        """A fault of the history, the disk or the file of recipients. No reader is told of it."""
        self.say(f"{job.name}: {error}", True)
        if job.notify and {"failure", "always"} & set(job.notify.occasions):
            subject = f"report {job.name}: the scheduler is in trouble"
            body = without_folders(str(error), schedule.path.parent)
            with suppress(ReportError):
                for channel in channels_of(job.notify):
                    for recipient in channel.own_recipients:
                        channel.send(recipient, subject, body, {}, failure=True)

    def _run_if_due(
        self, schedule: Schedule, job: Job, *, force: bool = False, only_failed: bool = False
    ) -> int:
        history, base = History(schedule.path), schedule.path.parent
        with writing(base), _claim(schedule, job) as claimed:
            if not claimed:
                self.say(f"{job.name}: another scheduler is running it", False)
                return 0
            if only_failed and any(r.status in ("running", "interrupted") for r in history.runs(job.name, 1)):
                force, only_failed = True, False  # What a stopped run built is not known, so it is made up.
            run = self._taken_up(job, history) if only_failed else self._begun(job, history, force=force)
            if run is None:
                return int(not self._deliver(job, history, early=only_failed))
            is_ok = self._run(schedule, job, run, history, only_failed=only_failed)
            delivered = self._deliver(job, history, early=True)
            prune(base, job, history, outbox.runs_with_waiting(history) if job.notify else ())
            return 0 if is_ok and delivered else 1

    def _begun(self, job: Job, history: History, *, force: bool) -> StoredRun | None:
        now = self.now()
        scheduled = job.due(history.last_scheduled(job.name), now) or (now if force else None)
        if scheduled is None:
            return None
        folder = new_folder(history.path.parent, job, scheduled, history.unpruned(job.name))
        run = history.begin(job.name, scheduled, now, folder)
        self.say(f"{job.name}: run {run.id} started, for {run.folder.name}", False)
        return run

    def _taken_up(self, job: Job, history: History) -> StoredRun | None:
        for run in history.runs(job.name, 1):
            if not run.pruned and (run.status != "ok" or run.notice == outbox.WITHHELD):
                self.say(f"{job.name}: run {run.id} is taken up again", False)
                return run
        self.say(f"{job.name}: nothing failed in its last run", False)
        return None

    def _run(
        self, schedule: Schedule, job: Job, run: StoredRun, history: History, *, only_failed: bool
    ) -> bool:
        """Build, record, and post the notices. Returns whether all went well."""
        base = schedule.path.parent
        try:
            done, batch = self._attempts(schedule, job, run, history, only_failed=only_failed)
            fault = self._record(job, done, batch, history)
        except BaseException:
            with suppress(ReportError):
                if not only_failed and history.runs(job.name, 1)[0].status == "running":
                    history.finish(replace(run, status="interrupted", finished=self.now()))
            raise
        self.say(f"{job.name}: {_verdict(done)}: {done.error or where(base, done)}", done.status != "ok")
        if not done.complete:
            self.say(f"{job.name}: once it is mended, `--failed` builds what is missing", False)
        if job.notify and job.notify.link and only_failed and done.complete and not run.complete:
            keep_old_name(base / run.folder)
        if fault:
            self.say(f"{job.name}: no report was sent. Once this is mended, `--failed` sends them.", True)
            raise fault
        return done.status == "ok"

    def _record(self, job: Job, run: StoredRun, batch: Batch, history: History) -> ReportError | None:
        """A run and its notices are stored in one step, so that a kill cannot part them.

        Returns the fault, if any, for which the notices are withheld.
        """
        if not job.notify:
            history.finish(run, batch.entries)
            return None
        told, is_error_told = outbox.already_told(history, run, batch.entries)
        news = replace(run, error="") if is_error_told else run
        try:
            notices = notices_of(job, news, batch, told, history.past_values(run), history.path.parent)
        except ReportError as fault:
            history.finish(run, batch.entries, partial(outbox.withhold, run))
            return fault
        history.finish(run, batch.entries, partial(outbox.post, run, batch.entries, notices, self.now()))
        return None

    def _attempts(
        self, schedule: Schedule, job: Job, run: StoredRun, history: History, *, only_failed: bool = False
    ) -> tuple[StoredRun, Batch]:
        """A retry builds into the same folder, where what has already been built is current."""
        base, last_attempt = history.path.parent, run.attempts + 1 + job.retries
        past = Past(partial(history.earlier, run), history.expected_reports(run))
        while True:
            batch, status, error = Batch(where(base, run), ()), run.status if run.complete else "failed", ""
            try:
                with start_workers(job.resources) as workers:
                    requests = _requests(schedule, job, run)
                    batch = run_batch(
                        requests,
                        batch.folder,
                        workers,
                        self.progress,
                        past,
                        job.index,
                        only_failed=only_failed,
                    )
                if (found := _status(batch.entries)) != "failed" and not run.complete:
                    promote(base / run.folder)
                    batch = batch.moved_to(base / run.folder)
                # A complete run has its plain name, and every report's earlier files.
                status = status if found == "failed" else found
            except Exception as fault:  # Whatever it is, it is recorded and told, and later runs go ahead.
                error = str(fault) if isinstance(fault, ReportError) else f"{type(fault).__name__}: {fault}"
            run = replace(run, status=status, error=error, attempts=run.attempts + 1, finished=self.now())
            if run.complete or run.attempts >= last_attempt:
                return run, batch
            self.say(f"{job.name}: attempt {run.attempts} failed; again in {job.retry_after:g} s", True)
            self.sleep(job.retry_after)

    def _deliver(self, job: Job, history: History, *, early: bool) -> bool:
        troubles = list(outbox.deliver(history, job.name, self.now(), early=early)) if job.notify else []
        for trouble in troubles:
            self.say(f"{job.name}: {trouble}", True)
        return not troubles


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
            extra_formats=job.notify.attach if job.notify else (),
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

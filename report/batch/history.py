"""A schedule's past runs, in a SQLite file beside it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeAlias

from report.batch.entry import Entry
from report.errors import Location, ReportError

#: A complete run has every report. It is `ok`, `unexpected` if an expectation failed, or else `gone`
#: if a `for_each` value has left the data.
RunStatus: TypeAlias = Literal["running", "ok", "unexpected", "gone", "failed", "interrupted"]
_COMPLETE = ("ok", "unexpected", "gone")
_APPLICATION_ID = 0x52505254  # RPRT
#: Step n takes a history from version n to n + 1. Steps are only ever added.
_STEPS = (
    (
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY, job TEXT NOT NULL, scheduled TEXT NOT NULL, started TEXT NOT NULL,
            finished TEXT, status TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, folder TEXT NOT NULL,
            pruned INTEGER NOT NULL DEFAULT 0, error TEXT NOT NULL DEFAULT '',
            notice TEXT NOT NULL DEFAULT '')""",
        "CREATE INDEX runs_by_job ON runs (job, pruned)",
        """CREATE TABLE reports (
            run INTEGER NOT NULL REFERENCES runs, name TEXT NOT NULL, status TEXT NOT NULL,
            error TEXT NOT NULL, changes TEXT NOT NULL)""",
        "CREATE INDEX reports_by_run ON reports (run)",
    ),
)
SCHEMA_VERSION = len(_STEPS)


@dataclass(frozen=True)
class StoredRun:
    """`folder` is its name once complete, relative to the schedule's folder."""

    id: int
    job: str
    scheduled: datetime
    started: datetime
    finished: datetime | None
    status: RunStatus
    attempts: int
    folder: Path
    pruned: bool
    error: str
    notice: str

    @property
    def complete(self) -> bool:
        return self.status in _COMPLETE


@dataclass(frozen=True)
class PastReport:
    name: str
    status: str
    error: str
    changes: str


class History:
    """Each method is one transaction on a connection of its own, so nothing is held between runs."""

    def __init__(self, schedule: Path) -> None:
        self.path = schedule.with_name(f"{schedule.stem}.history.sqlite")

    def last_scheduled(self, job: str) -> datetime | None:
        """An interrupted run does not count, so it is made up."""
        query = "SELECT max(scheduled) FROM runs WHERE job = ? AND status NOT IN ('running', 'interrupted')"
        with self._transaction() as database:
            (last,) = database.execute(query, (job,)).fetchone()
        return datetime.fromisoformat(last) if last else None

    def begin(self, job: str, scheduled: datetime, now: datetime, folder: Path) -> StoredRun:
        """The caller holds the job's lock, so an earlier run that is still marked as running has died."""
        with self._transaction() as database:
            database.execute(
                "UPDATE runs SET status = 'interrupted' WHERE job = ? AND status = 'running'", (job,)
            )
            added = database.execute(
                "INSERT INTO runs (job, scheduled, started, status, folder) VALUES (?, ?, ?, 'running', ?)",
                (job, _stored(scheduled), _stored(now), folder.as_posix()),
            )
            return _run(database.execute("SELECT * FROM runs WHERE id = ?", (added.lastrowid,)).fetchone())

    def finish(self, run: StoredRun, entries: Sequence[Entry] = ()) -> None:
        reports = [
            (each.place.name, each.status, each.trouble, "\n".join(map(str, each.changes)))
            for each in entries
        ]
        with self._transaction() as database:
            database.execute(
                "UPDATE runs SET finished = ?, status = ?, attempts = ?, error = ? WHERE id = ?",
                (run.finished and _stored(run.finished), run.status, run.attempts, _text(run.error), run.id),
            )
            database.executemany(
                "INSERT INTO reports VALUES (?, ?, ?, ?, ?)", [(run.id, *map(_text, row)) for row in reports]
            )

    def note_notice(self, run: StoredRun, outcome: str) -> None:
        with self._transaction() as database:
            database.execute("UPDATE runs SET notice = ? WHERE id = ?", (outcome, run.id))

    def note_pruned(self, run: StoredRun) -> None:
        with self._transaction() as database:
            database.execute("UPDATE runs SET pruned = 1 WHERE id = ?", (run.id,))

    def runs(self, job: str | None = None, limit: int = -1) -> list[StoredRun]:
        """The newest first."""
        return self._select("? IS NULL OR job = ? ORDER BY id DESC LIMIT ?", job, job, limit)

    def unpruned(self, job: str) -> list[StoredRun]:
        return self._select("job = ? AND pruned = 0 ORDER BY id DESC", job)

    def run(self, number: int) -> StoredRun | None:
        return next(iter(self._select("id = ?", number)), None)

    def reports(self, run: StoredRun) -> list[PastReport]:
        query = "SELECT name, status, error, changes FROM reports WHERE run = ? ORDER BY rowid"
        with self._transaction() as database:
            return [PastReport(*row) for row in database.execute(query, (run.id,))]

    def expected_reports(self, job: str) -> list[str]:
        """The names of the reports of the last complete run and of any since, less those told as gone."""
        query = f"""
            SELECT name, reports.status FROM reports JOIN runs ON run = id WHERE job = :job AND id >= (
                SELECT coalesce(max(id), 0) FROM runs WHERE job = :job AND status IN {_COMPLETE}
            ) ORDER BY reports.rowid"""
        with self._transaction() as database:
            latest = dict(database.execute(query, {"job": job}).fetchall())
        return [name for name, status in latest.items() if status != "gone"]

    def _select(self, condition: str, *values: object) -> list[StoredRun]:
        with self._transaction() as database:
            return [_run(row) for row in database.execute(f"SELECT * FROM runs WHERE {condition}", values)]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                database.row_factory = sqlite3.Row
                self._upgrade(database)
                database.execute("BEGIN")
                yield database
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise ReportError(
                f"the history cannot be used: {error}",
                "Check that the disk has room and that you may write here. Move a damaged file away.",
                Location(str(self.path)),
            ) from error

    def _upgrade(self, database: sqlite3.Connection) -> None:
        if self._version(database) == SCHEMA_VERSION:
            return
        database.execute("BEGIN IMMEDIATE")
        # Read again under the lock, since another scheduler may have been first.
        for step in _STEPS[self._version(database) :]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        database.execute("COMMIT")

    def _version(self, database: sqlite3.Connection) -> int:
        query = (
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
        application, version, tables = database.execute(query).fetchone()
        where = Location(str(self.path))
        if tables and application != _APPLICATION_ID:
            raise ReportError(
                "this database is not a schedule's history", "Rename it, or the schedule.", where
            )
        if version > SCHEMA_VERSION:
            cause = (
                f"this history has schema version {version}, and this release reads up to {SCHEMA_VERSION}"
            )
            raise ReportError(cause, "Upgrade report to use it.", where)
        return int(version)


def _stored(moment: datetime) -> str:
    """In UTC and at one width, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="seconds")


def _text(text: str) -> str:
    """SQLite takes only Unicode, which a file's name need not be."""
    return text.encode("utf-8", "backslashreplace").decode()


def _run(row: sqlite3.Row) -> StoredRun:
    times = {
        key: row[key] and datetime.fromisoformat(row[key]) for key in ("scheduled", "started", "finished")
    }
    return StoredRun(**{**row, **times, "folder": Path(row["folder"]), "pruned": bool(row["pruned"])})

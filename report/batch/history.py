"""A schedule's past runs, in a SQLite file beside it."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeAlias

from report.batch.entry import Entry
from report.batch.schema import packed_results, upgrade
from report.errors import Location, ReportError
from report.records.results import Results

#: A complete run has every report. It is `ok`, `unexpected` if an expectation failed, or else `gone`
#: if a `for_each` value has left the data.
RunStatus: TypeAlias = Literal["running", "ok", "unexpected", "gone", "failed", "interrupted"]
_COMPLETE = ("ok", "unexpected", "gone")
#: How many of a report's past runs its next run is given.
MOST_EARLIER = 60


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

    def copied_to(self, folder: Path) -> "History":
        copy = History(folder / "copy")
        if self.path.exists():
            with closing(sqlite3.connect(self.path)) as source, closing(sqlite3.connect(copy.path)) as target:
                source.backup(target)
        return copy

    def last_scheduled(self, job: str) -> datetime | None:
        """An interrupted run does not count, so it is made up."""
        query = "SELECT max(scheduled) FROM runs WHERE job = ? AND status NOT IN ('running', 'interrupted')"
        with self.transaction() as database:
            (last,) = database.execute(query, (job,)).fetchone()
        return datetime.fromisoformat(last) if last else None

    def begin(self, job: str, scheduled: datetime, now: datetime, folder: Path) -> StoredRun:
        """The caller holds the job's lock, so an earlier run that is still marked as running has died."""
        with self.transaction() as database:
            database.execute(
                "UPDATE runs SET status = 'interrupted' WHERE job = ? AND status = 'running'", (job,)
            )
            added = database.execute(
                "INSERT INTO runs (job, scheduled, started, status, folder) VALUES (?, ?, ?, 'running', ?)",
                (job, stored_time(scheduled), stored_time(now), folder.as_posix()),
            )
            return _run(database.execute("SELECT * FROM runs WHERE id = ?", (added.lastrowid,)).fetchone())

    def finish(
        self,
        run: StoredRun,
        entries: Sequence[Entry] = (),
        also: Callable[[sqlite3.Connection], None] = lambda _: None,
    ) -> None:
        """A run that is taken up again has its reports replaced. `also` is done in the same transaction."""
        # A spec that now fails as a whole leaves its parts' files, and so their results stay too.
        spared = {stored_text(each.place.spec) for each in entries if each.error and not each.place.split_by}
        reports = (
            (
                run.id,
                *map(
                    stored_text,
                    (each.place.name, each.status, each.trouble, "\n".join(map(str, each.changes))),
                ),
                stored_text(each.place.spec),
                stored_text(each.place.shown_value) if each.place.split_by else None,
                packed_results(each.place.folder) if each.files else None,
            )
            for each in entries
        )
        with self.transaction() as database:
            database.execute(
                "UPDATE runs SET finished = ?, status = ?, attempts = ?, error = ? WHERE id = ?",
                (
                    run.finished and stored_time(run.finished),
                    run.status,
                    run.attempts,
                    stored_text(run.error),
                    run.id,
                ),
            )
            query = "SELECT rowid, spec, value NOT NULL AND results NOT NULL FROM reports WHERE run = ?"
            old = database.execute(query, (run.id,)).fetchall() if entries else []
            replaced = [(number,) for number, spec, is_part in old if not (is_part and spec in spared)]
            database.executemany("DELETE FROM reports WHERE rowid = ?", replaced)
            database.executemany("INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?)", reports)
            also(database)

    def note_pruned(self, run: StoredRun) -> None:
        with self.transaction() as database:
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
        with self.transaction() as database:
            return [PastReport(*row) for row in database.execute(query, (run.id,))]

    def expected_reports(self, run: StoredRun) -> list[str]:
        """The names of the reports of the last complete run before it and of any since, less those gone."""
        query = f"""
            SELECT name, reports.status FROM reports JOIN runs ON run = id
            WHERE job = :job AND id < :id AND id >= (
                SELECT coalesce(max(id), 0) FROM runs WHERE job = :job AND id < :id AND status IN {_COMPLETE}
            ) ORDER BY id, reports.rowid"""
        with self.transaction() as database:
            latest = dict(database.execute(query, {"job": run.job, "id": run.id}).fetchall())
        return [name for name, status in latest.items() if status != "gone"]

    def past_values(self, run: StoredRun) -> set[str]:
        """Every `for_each` value that the job had before this run."""
        query = """SELECT DISTINCT value FROM reports JOIN runs ON run = id
            WHERE job = ? AND id < ? AND value NOT NULL"""
        with self.transaction() as database:
            return {value for (value,) in database.execute(query, (run.job, run.id))}

    def earlier(self, run: StoredRun, name: str) -> list[Results]:
        """A report's results in the runs before this one, oldest first."""
        query = """SELECT results FROM reports JOIN runs ON run = id
            WHERE name = ? AND run < ? AND job = ? AND results NOT NULL ORDER BY run DESC LIMIT ?"""
        with self.transaction() as database:
            rows = database.execute(query, (stored_text(name), run.id, run.job, MOST_EARLIER)).fetchall()
        return [results for (packed,) in reversed(rows) if (results := _unpacked(packed))]

    def results(self, run: StoredRun) -> Iterator[tuple[str, str | None, Results]]:
        """Each report's spec, `for_each` value and results."""
        query = "SELECT spec, value, results FROM reports WHERE run = ? AND results NOT NULL ORDER BY rowid"
        with self.transaction() as database:
            rows = database.execute(query, (run.id,)).fetchall()
        return ((spec, value, results) for spec, value, packed in rows if (results := _unpacked(packed)))

    def _select(self, condition: str, *values: object) -> list[StoredRun]:
        with self.transaction() as database:
            return [_run(row) for row in database.execute(f"SELECT * FROM runs WHERE {condition}", values)]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                database.row_factory = sqlite3.Row
                upgrade(database, self.path)
                database.execute("BEGIN")
                yield database
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise ReportError(
                f"the history cannot be used: {error}",
                "Check that the disk has room and that you may write here. Move a damaged file away.",
                Location(str(self.path)),
            ) from error


def stored_time(moment: datetime) -> str:
    """In UTC and at one width, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="seconds")


def _unpacked(packed: bytes) -> Results | None:
    """None for a file that someone had replaced with their own."""
    try:
        return Results.from_json(zlib.decompress(packed).decode(errors="replace"))
    except ReportError:
        return None


def stored_text(text: str) -> str:
    """SQLite takes only Unicode, which a file's name need not be."""
    return text.encode("utf-8", "backslashreplace").decode()


def _run(row: sqlite3.Row) -> StoredRun:
    times = {
        key: row[key] and datetime.fromisoformat(row[key]) for key in ("scheduled", "started", "finished")
    }
    return StoredRun(**{**row, **times, "folder": Path(row["folder"]), "pruned": bool(row["pruned"])})

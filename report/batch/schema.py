"""The tables of a schedule's history, and the steps that bring an earlier release's up to date."""

import sqlite3
import zlib
from collections.abc import Callable
from pathlib import Path

from report.batch.entry import MISSING_VALUE
from report.batch.names import folder_names
from report.building.ownership import RESULTS
from report.errors import Location, ReportError

_APPLICATION_ID = 0x52505254  # RPRT


def packed_results(folder: Path) -> bytes | None:
    """A report's results.json, as the history keeps it."""
    try:
        return zlib.compress((folder / RESULTS).read_bytes())
    except OSError:
        return None


def _first_tables(database: sqlite3.Connection, base: Path) -> None:
    for statement in (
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
    ):
        database.execute(statement)


def _add_results_and_notices(database: sqlite3.Connection, base: Path) -> None:
    """Past results are taken from the runs' folders that are still there."""
    for statement in (
        "ALTER TABLE reports ADD COLUMN spec TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE reports ADD COLUMN value TEXT",
        "ALTER TABLE reports ADD COLUMN results BLOB",
        "CREATE INDEX reports_by_name ON reports (name, run)",
        """CREATE TABLE notices (
            id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, notice TEXT NOT NULL,
            state TEXT NOT NULL DEFAULT 'waiting', tries INTEGER NOT NULL DEFAULT 0, due TEXT NOT NULL)""",
        "CREATE INDEX notices_by_run ON notices (run)",
        "CREATE INDEX notices_by_state ON notices (state)",
        """CREATE TABLE told (
            run INTEGER NOT NULL REFERENCES runs, name TEXT NOT NULL, outcome TEXT NOT NULL,
            PRIMARY KEY (run, name))""",
        "INSERT OR IGNORE INTO told SELECT run, name, iif(status = 'gone', status, error) FROM reports",
    ):
        database.execute(statement)
    query = "SELECT reports.rowid, name, reports.status, folder FROM reports JOIN runs ON run = id"
    for number, name, status, folder in database.execute(query).fetchall():
        found = [
            (spec, value, results)
            for spec, value, inside in _readings(name)
            for run in (folder, f"{folder}.incomplete")
            if status != "failed" and (results := packed_results(base / run / inside))
        ]
        spec, _, value = name.partition("/")
        row = found[0] if found else (spec, value or None, None)
        database.execute(
            "UPDATE reports SET spec = ?, value = ?, results = ? WHERE rowid = ?", (*row, number)
        )


def _readings(name: str) -> list[tuple[str, str | None, Path]]:
    """Each spec, value and folder that a report's name may stand for, since either may hold a slash."""
    pairs = [(name[:place], name[place + 1 :]) for place, letter in enumerate(name) if letter == "/"]
    return [
        *(
            (
                spec,
                value,
                Path(*folder_names([spec]), *folder_names([None if value == MISSING_VALUE else value])),
            )
            for spec, value in pairs
        ),
        (name, None, Path(*folder_names([name]))),
    ]


#: Step n takes a history from version n to n + 1. Steps are only ever added.
_STEPS: tuple[Callable[[sqlite3.Connection, Path], None], ...] = (_first_tables, _add_results_and_notices)
SCHEMA_VERSION = len(_STEPS)


def upgrade(database: sqlite3.Connection, path: Path) -> None:
    if _version(database, path) == SCHEMA_VERSION:
        return
    database.execute("BEGIN IMMEDIATE")
    # Read again under the lock, since another scheduler may have been first.
    for step in _STEPS[_version(database, path) :]:
        step(database, path.parent)
    database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
    database.execute("COMMIT")


def _version(database: sqlite3.Connection, path: Path) -> int:
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    application, version, tables = database.execute(query).fetchone()
    where = Location(str(path))
    if tables and application != _APPLICATION_ID:
        raise ReportError("this database is not a schedule's history", "Rename it, or the schedule.", where)
    if version > SCHEMA_VERSION:
        cause = f"this history has schema version {version}, and this release reads up to {SCHEMA_VERSION}"
        raise ReportError(cause, "Upgrade report to use it.", where)
    return int(version)

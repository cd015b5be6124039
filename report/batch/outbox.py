"""Notices wait in the history until they are delivered, so that none is lost and none is sent twice."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from report.batch.channels import Channel
from report.batch.entry import Entry
from report.batch.history import History, StoredRun, stored_text, stored_time
from report.batch.notices import Notice
from report.batch.runs import where
from report.errors import ReportError

MOST_TRIES = 20
#: The outcome of a run's notices when the file of recipients was faulty.
WITHHELD = "withheld"
#: In the table `told`, the name under which a fault of the whole run is kept.
_WHOLE_RUN = ""
#: Between runs, a notice is tried after this long, and then after twice as long each time.
_FIRST_WAIT = timedelta(minutes=5)


def already_told(history: History, run: StoredRun, entries: Sequence[Entry]) -> tuple[set[str], bool]:
    """The reports whose present outcome has been dealt with in this run, and whether its own fault has."""
    with history.transaction() as database:
        told = dict(database.execute("SELECT name, outcome FROM told WHERE run = ?", (run.id,)).fetchall())
    same = {name for name, outcome in _outcomes(run, entries).items() if told.get(name) == outcome}
    return {e.place.name for e in entries if stored_text(e.place.name) in same}, _WHOLE_RUN in same


def _outcomes(run: StoredRun, entries: Sequence[Entry]) -> dict[str, str]:
    outcomes = {each.place.name: "gone" if each.status == "gone" else each.trouble for each in entries}
    return {
        stored_text(name): stored_text(text) for name, text in (outcomes | {_WHOLE_RUN: run.error}).items()
    }


def post(
    run: StoredRun,
    entries: Sequence[Entry],
    notices: Sequence[Notice],
    now: datetime,
    database: sqlite3.Connection,
) -> None:
    """`notices` are all that is to be said of the `entries`."""
    database.executemany(
        "INSERT INTO notices (run, notice, due) VALUES (?, ?, ?)",
        [(run.id, json.dumps(asdict(notice)), stored_time(now)) for notice in notices],
    )
    database.executemany(
        "INSERT OR REPLACE INTO told VALUES (?, ?, ?)",
        [(run.id, *each) for each in _outcomes(run, entries).items()],
    )
    database.execute("UPDATE runs SET notice = '' WHERE id = ? AND notice = ?", (run.id, WITHHELD))


def withhold(run: StoredRun, database: sqlite3.Connection) -> None:
    database.execute("UPDATE runs SET notice = ? WHERE id = ?", (WITHHELD, run.id))


def runs_with_waiting(history: History) -> set[int]:
    with history.transaction() as database:
        return {run for (run,) in database.execute("SELECT run FROM notices WHERE state = 'waiting'")}


def deliver(history: History, job: str, now: datetime, *, early: bool) -> Iterator[str]:
    """Send the job's notices that are due or, if `early`, all that wait. Yields what went wrong.

    A notice is marked before it is sent. If the process dies just then, it may have arrived, and is left.
    """
    query = """SELECT notices.* FROM notices JOIN runs ON run = runs.id
        WHERE state = 'waiting' AND job = ? AND (? OR due <= ?) ORDER BY notices.id"""
    with history.transaction() as database:
        waiting = database.execute(query, (job, early, stored_time(now))).fetchall()
    for row in waiting:
        notice, run, tries = Notice(**json.loads(row["notice"])), history.run(row["run"]), row["tries"] + 1
        assert run
        due = stored_time(now + _FIRST_WAIT * 2 ** row["tries"])
        _mark(history, row["id"], "sending", tries, due)
        trouble = _send(notice, run, history)
        state = "sent" if not trouble else "waiting" if tries < MOST_TRIES else "abandoned"
        _mark(history, row["id"], state, tries, due)
        if trouble:
            yield trouble + (
                ". It will be tried again" if state == "waiting" else ". It will not be tried again"
            )


def _send(notice: Notice, run: StoredRun, history: History) -> str:
    paths = {name: where(history.path.parent, run) / path for name, path in notice.files.items()}
    try:
        files = {name: path.read_bytes() for name, path in paths.items() if path.exists()}
        channel = Channel(notice.variable)
        is_sent = channel.send(
            notice.recipient, notice.subject, notice.body, files, failure=notice.is_failure
        )
    except (ReportError, OSError) as error:
        return f"a notice could not be sent: {error}"
    return "" if is_sent else f"a notice could not be delivered to {notice.addressee}"


def _mark(history: History, number: int, state: str, tries: int, due: str) -> None:
    with history.transaction() as database:
        database.execute(
            "UPDATE notices SET state = ?, tries = ?, due = ? WHERE id = ?", (state, tries, due, number)
        )
        database.execute(
            """UPDATE runs SET notice = (
                SELECT iif(min(state = 'sent'), 'sent', 'undelivered') FROM notices WHERE run = runs.id
            ) WHERE id = (SELECT run FROM notices WHERE id = ?) AND notice != ?""",
            (number, WITHHELD),
        )

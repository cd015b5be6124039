"""Notices wait in the history until they are delivered, so that none is lost and none is sent twice."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from report.batch.channels import Channel
from report.batch.history import History, StoredRun, stored_time
from report.batch.notices import Notice
from report.batch.runs import where
from report.errors import ReportError

MOST_TRIES = 20
#: Between runs, a notice is tried after this long, and then after twice as long each time.
_FIRST_WAIT = timedelta(minutes=5)


def post(history: History, run: StoredRun, notices: Sequence[Notice], now: datetime) -> None:
    with history.transaction() as database:
        database.executemany(
            "INSERT INTO notices (run, notice, due) VALUES (?, ?, ?)",
            [(run.id, json.dumps(asdict(notice)), stored_time(now)) for notice in notices],
        )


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
            ) WHERE id = (SELECT run FROM notices WHERE id = ?) AND notice != 'withheld'""",
            (number,),
        )

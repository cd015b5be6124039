"""Every estimate of a batch, or of a schedule's past runs, as CSV with one to a row."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter

from report.batch.entry import Entry, Estimate, estimates_of
from report.batch.history import History, StoredRun
from report.records.results import Coefficient

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")
_FIELDS = [field.name for field in fields(Coefficient)]
_COLUMNS = ("report", "value", "model", "kind", *_FIELDS, "n")
_Cell = str | float | None


def estimates_csv(entries: Iterable[Entry]) -> bytes:
    rows = ([e.place.spec, e.place.value, *_cells(each)] for e in entries for each in e.estimates)
    return _csv(_COLUMNS, rows)


def past_estimates_csv(history: History, runs: Iterable[StoredRun]) -> bytes:
    rows = (
        [run.id, run.job, results.provenance.run_date, spec, value, *_cells(each), str(each.is_focus).lower()]
        for run in runs
        for spec, value, results in history.results(run)
        for each in estimates_of(results)
    )
    return _csv(("run", "job", "date", *_COLUMNS, "focus"), rows)


def _cells(each: Estimate) -> list[_Cell]:
    return [
        each.model,
        "estimate" if each.derived else "coefficient",
        *attrgetter(*_FIELDS)(each.row),
        each.n,
    ]


def _csv(header: Sequence[str], rows: Iterable[Sequence[_Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *(map(_cell, row) for row in rows)])
    # Without the byte order mark, Excel reads the file in the system's code page, such as GBK.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _cell(value: _Cell) -> _Cell:
    if not isinstance(value, str):
        return value if value is not None and math.isfinite(value) else None
    is_number = value.removeprefix("-").replace(".", "", 1).isdigit()
    return f"'{value}" if value.lstrip(" ").startswith(_STARTS_A_FORMULA) and not is_number else value

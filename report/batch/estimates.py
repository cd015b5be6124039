"""estimates.csv: every estimate of every report, one to a row."""

import csv
import io
import math
from collections.abc import Iterable
from dataclasses import astuple, fields

from report.batch.entry import Entry
from report.records.results import Coefficient

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def estimates_csv(entries: Iterable[Entry]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["report", "value", "model", "kind", *(field.name for field in fields(Coefficient)), "n"])
    for entry in entries:
        for each in entry.estimates:
            kind = "estimate" if each.derived else "coefficient"
            row = [entry.place.spec, entry.place.value, each.model, kind, *astuple(each.row), each.n]
            writer.writerow(map(_cell, row))
    # Without the byte order mark, Excel reads the file in the system's code page, such as GBK.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _cell(value: str | float | None) -> str | float | None:
    if not isinstance(value, str):
        return value if value is not None and math.isfinite(value) else None
    is_number = value.removeprefix("-").replace(".", "", 1).isdigit()
    return f"'{value}" if value.lstrip(" ").startswith(_STARTS_A_FORMULA) and not is_number else value

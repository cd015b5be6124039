"""Who gets which value's report: a table with the `for_each` columns and `email`."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from report.batch.entry import MISSING_VALUE, Entry
from report.batch.tasks import value_name
from report.errors import Location, Problems, ReportError, located, suggest
from report.language.nodes import value_text
from report.spec.model import DatasetSpec, is_same_name

_MAILBOX = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)+")
_BETWEEN = re.compile(r"[\s,;，；]+")
_MOST_ERRORS = 10


class Recipients:
    """Reading it checks every address."""

    def __init__(self, path: Path) -> None:
        from report.data.sources import read_source

        self._where = Location(str(path))
        with located(self._where):
            spec = DatasetSpec(path.name, folder=path.parent)
            self._table = self._texts = read_source(spec, {}).frame.collect()
            if decimals := [column.name for column in self._table if column.dtype.is_float()]:
                self._texts = read_source(
                    replace(spec, types=dict.fromkeys(decimals, "text")), {}
                ).frame.collect()
        names = [name for name in self._table.columns if name.casefold() == "email"] or [
            column.name for column in self._table if any("@" in str(cell) for cell in column)
        ]
        if len(names) != 1:
            remedy = "Start it with a line such as `region,email`."
            raise ReportError(
                "the file of recipients needs one column of e-mail addresses", remedy, self._where
            )
        self._mailboxes = [[*filter(None, _BETWEEN.split(str(cell or "")))] for cell in self._table[names[0]]]
        self._refuse(
            [
                (f"`{each}` is not an e-mail address", "Write it as name@example.org.")
                for row in self._mailboxes
                for each in row
                if not _MAILBOX.fullmatch(each)
            ]
        )

    def of(self, entries: Sequence[Entry], past_values: Collection[str]) -> dict[str, list[Entry]]:
        """Each mailbox's reports. Every value must be in the file, and the file must have no other."""
        parts = [entry for entry in entries if entry.place.split_by]
        found: dict[str, list[Entry]] = {}
        spellings: dict[str, str] = {}
        faults = []
        usable = [each for each in dict.fromkeys(e.place.split_by for e in parts) if self._columns(each)]
        for split_by in usable:
            own = [entry for entry in parts if entry.place.split_by == split_by]
            listed: dict[str, list[str]] = {}
            present = {entry.place.shown_value for entry in own}
            values = self._values(self._columns(split_by), {*present, *past_values})
            for value, mailboxes in zip(values, self._mailboxes, strict=True):
                listed.setdefault(value, []).extend(spellings.setdefault(m.casefold(), m) for m in mailboxes)
            faults += [
                (f"`{value}` is no value of `{split_by}`", suggest(value, sorted(present), "values"))
                for value in sorted(listed.keys() - present - set(past_values))
            ]
            faults += [
                (f"`{value}` has no recipient", "Add its row. Leave `email` empty if nobody should get it.")
                for value in sorted({e.place.shown_value for e in own if e.status != "gone"} - listed.keys())
            ]
            for entry in own:
                for mailbox in dict.fromkeys(listed.get(entry.place.shown_value, ())):
                    found.setdefault(mailbox, []).append(entry)
        # A spec that failed as a whole has no parts.
        if not usable and not any(entry.error and not entry.place.split_by for entry in entries):
            wanted = f"`{parts[0].place.split_by}`" if parts else "a spec's `for_each`"
            faults.append((f"the file of recipients has no column for {wanted}", "Name it as in `for_each`."))
        self._refuse(faults)
        return found

    def _values(self, columns: Sequence[str], known: Collection[str]) -> Iterator[str]:
        """Each row's value, named as its report is. A code such as 1.10 is not taken for the number 1.1."""
        for rows in zip(self._texts[columns].rows(), self._table[columns].rows(), strict=True):
            written, read = (
                ", ".join(map(value_text, row))
                if len(row) > 1
                else MISSING_VALUE
                if row[0] is None
                else value_name(row[0])
                for row in rows
            )
            yield written if written in known else read

    def _columns(self, split_by: str) -> list[str]:
        names = split_by.split(", ")
        found = [column for name in names for column in self._table.columns if is_same_name(name, column)]
        return found if len(found) == len(names) else []

    def _refuse(self, faults: Sequence[tuple[str, str]]) -> None:
        if faults:
            raise Problems([ReportError(*fault, self._where) for fault in faults[:_MOST_ERRORS]])

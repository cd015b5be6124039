"""Who gets which value's report: a table with the `for_each` columns and `email`."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from report.batch.entry import MISSING_VALUE, Entry
from report.batch.tasks import value_name
from report.errors import Location, Problems, ReportError, located, suggest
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
            source = read_source(DatasetSpec(path.name, folder=path.parent), {})
            self._table = source.frame.collect()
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
            for row, mailboxes in zip(
                self._table[self._columns(split_by)].rows(), self._mailboxes, strict=True
            ):
                value = ", ".join(MISSING_VALUE if cell is None else value_name(cell) for cell in row)
                listed.setdefault(value, []).extend(spellings.setdefault(m.casefold(), m) for m in mailboxes)
            present = {entry.place.shown_value for entry in own}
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

    def _columns(self, split_by: str) -> list[str]:
        names = split_by.split(", ")
        found = [column for name in names for column in self._table.columns if is_same_name(name, column)]
        return found if len(found) == len(names) else []

    def _refuse(self, faults: Sequence[tuple[str, str]]) -> None:
        if faults:
            raise Problems([ReportError(*fault, self._where) for fault in faults[:_MOST_ERRORS]])

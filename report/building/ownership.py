"""Whose each file in an output folder is: this report's, another report's, or the user's."""

import os
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from report.building.record import (
    STATE_FOLDER,
    Record,
    file_digest,
    read_record,
    record_path,
    recorded_stems,
)
from report.errors import ReportError
from report.records.results import Results

RESULTS = "results.json"


@dataclass(frozen=True)
class Owners:
    """A folder's records: that of the report in hand, and those of the others by their stems."""

    folder: Path
    own: Record | None
    others: Mapping[str, Record]

    @staticmethod
    def read(folder: Path, stem: str | None = None, names: Collection[str] = ()) -> "Owners":
        """Where the disk takes `Sales.html` for `sales.html`, a recorded name is spelled as in `names`."""
        spellings = {folded(name): name for name in names}

        def respelled(digests: Mapping[str, str]) -> dict[str, str]:
            pairs = ((name, spellings.get(folded(name), name)) for name in digests)
            return {new if same_file(folder / old, folder / new) else old: digests[old] for old, new in pairs}

        own, others = None, {}
        for each in recorded_stems(folder):
            if record := read_record(folder, each):
                record = replace(
                    record, written=respelled(record.written), replaced=respelled(record.replaced)
                )
                if stem is not None and same_file(record_path(folder, each), record_path(folder, stem)):
                    own = record
                else:
                    others[each] = record
        return Owners(folder, own, others)

    def known_versions(self) -> dict[str, set[str]]:
        """The digests of all that any report has published here, by name."""
        known: dict[str, set[str]] = {}
        for record in filter(None, [self.own, *self.others.values()]):
            for name, digest in [*record.written.items(), *record.replaced.items()]:
                known.setdefault(name, set()).add(digest)
        return known

    def other_authors(self, name: str) -> list[str]:
        """The stems of the other reports that wrote this file as it now is."""
        stems = [stem for stem, record in self.others.items() if name in record.written]
        digest = file_digest(self.folder / name) if stems else None
        return [stem for stem in stems if self.others[stem].written[name] == digest]

    def needed_by_others(self) -> set[str]:
        """The tables and figures that other reports' LaTeX articles read, as folded names."""
        own = self.own.written if self.own else {}
        return {
            folded(name)
            for stem, record in self.others.items()
            if (self.folder / f"{stem}.tex").exists()
            for name, digest in record.written.items()
            # Where two records have one name, the file is the report's whose version it holds.
            if "/" in name and not (name in own and digest != own[name] == file_digest(self.folder / name))
        }


def stored_results(folder: Path) -> Results | None:
    """What the folder's results.json holds, or None if it is absent or not ours to read."""
    return _read_results(folder / RESULTS)


def previous_results(folder: Path, spec: Path) -> Results | None:
    """The last results that this spec, and no other, had in the folder."""
    owners = Owners.read(folder, spec.stem)
    own = owners.own
    if own and own.spec and (folder / own.spec).exists() and not same_file(folder / own.spec, spec):
        return None  # A spec of the same name, from another folder.
    own_digest = own and own.written.get(RESULTS)
    if not owners.other_authors(RESULTS) or file_digest(folder / RESULTS) == own_digest:
        return stored_results(folder)
    copy = displaced_results_path(folder, spec.stem)
    return _read_results(copy) if own_digest and file_digest(copy) == own_digest else None


def displaced_results_path(folder: Path, stem: str) -> Path:
    """Where a report's results are kept once another report's have taken their place."""
    return folder / STATE_FOLDER / "results" / f"{stem}.json"


def path_from(folder: Path, spec: Path) -> str:
    """Relative, so that it still holds when the project is moved or copied."""
    try:
        return Path(os.path.relpath(spec.resolve(), folder.resolve())).as_posix()
    except ValueError:  # They are on different drives.
        return str(spec.resolve())


def same_file(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False


def folded(name: str) -> str:
    """As a file system that ignores case and accents' encoding sees it."""
    return unicodedata.normalize("NFKC", name).upper().casefold()


def _read_results(path: Path) -> Results | None:
    try:
        return Results.from_json(path.read_text(encoding="utf-8"))
    except (OSError, ValueError, ReportError):
        return None

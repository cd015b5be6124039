"""What is asked of one build, and what comes of it."""

import datetime
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from report.building.freshness import Start, code_digest
from report.building.record import digest_of, file_digest
from report.errors import Location, ReportError, suggest
from report.plugin.marks import DROP_IN_FOLDER
from report.records.formats import FORMAT_NAMES, format_named
from report.records.results import Results


@dataclass(frozen=True)
class Request:
    """`formats` None leaves the choice to the spec.

    `extra_formats` are added to either. A scheduled run has `earlier`, which gives the report's past results,
    oldest first. Any other build is compared with the results in its folder.
    """

    spec: Path
    out: Path | None = None
    formats: tuple[str, ...] | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    plugins: tuple[Path, ...] = ()
    drop_ins: bool = True
    force: bool = False
    run_date: datetime.date = field(default_factory=datetime.date.today)
    extra_formats: tuple[str, ...] = ()
    earlier: Callable[[], Sequence[Results]] | None = None

    @property
    def folder(self) -> Path:
        return self.out or Path("out", self.spec.stem)

    @property
    def plugin_paths(self) -> tuple[Path, ...]:
        return (*self.plugins, DROP_IN_FOLDER) if self.drop_ins else self.plugins

    def start(self) -> Start:
        return Start(time.time_ns(), self._key())

    def _key(self) -> str:
        """A digest of all that decides the output and is known without reading the spec."""
        return digest_of(
            str(self.spec.absolute()),
            file_digest(self.spec),
            self.formats and sorted({*self.formats, "json"}),
            self.extra_formats,
            sorted(self.params.items()),
            [str(path.absolute()) for path in self.plugin_paths],
            code_digest(self.plugin_paths),
        )


@dataclass(frozen=True)
class Built:
    """One report. `files` were written, or if `skipped` were already current.

    `plugins` are the drop-in files that ran. `kept` are earlier documents that someone had edited, under
    their new names. `failure` says why a format is missing although the rest were published.
    `earlier` is what the results are to be compared with. `sources` and `patterns` are what was read,
    and `checksums` has the SHA-256 of each data file or glob as it was then.
    """

    results: Results
    folder: Path
    files: tuple[Path, ...]
    skipped: bool = False
    plugins: tuple[Path, ...] = ()
    kept: tuple[Path, ...] = ()
    failure: ReportError | None = None
    earlier: Sequence[Results] = ()
    sources: tuple[Path, ...] = ()
    patterns: tuple[str, ...] = ()
    checksums: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def status(self) -> int:
        return 2 if self.failure else 0 if self.results.expectations_hold else 1


def known_format(word: str, where: Location) -> str:
    if (name := format_named(word)) not in FORMAT_NAMES:
        raise ReportError(f"there is no format `{name}`", suggest(name, FORMAT_NAMES, "formats"), where)
    return name

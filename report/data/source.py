"""What reading a file, an address or a query gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from report.data.versions import FileStamp
from report.errors import ReportError
from report.text.phrases import Text


@dataclass(frozen=True)
class Origin:
    """Where rows came from. `name` is safe to print. `files` is empty for a query or an address.

    `sha256` waits for the digest, so that a large file is hashed while it is being used.
    `pattern` is the glob or folder that gave the files, whose matches may change.
    `stamps` are the files' from before they were hashed, and are empty if a change might not show in them.
    """

    name: str
    sha256: Callable[[], str]
    files: tuple[Path, ...] = ()
    pattern: str | None = None
    stamps: tuple[FileStamp, ...] = ()


@dataclass(frozen=True)
class Source:
    """Typed columns in the source's own row order, cheap to scan many times.

    A column is Float64, an integer type, String, Enum, Boolean, Date or Datetime, and holds no NaN.
    `faults` are raised only if their column is used. `keep_alive` owns any temporary file behind `frame`.
    """

    frame: pl.LazyFrame
    origin: Origin
    labels: Mapping[str, str] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    faults: Mapping[str, ReportError] = field(default_factory=dict)
    notes: tuple[Text, ...] = ()
    keep_alive: object = None

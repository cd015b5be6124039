"""Keeps a large file's typed columns between builds, so that an edit to the spec does not parse it again.

An entry is a folder, named by how the files were read and by the digest of their bytes, and it never changes.
A build works on its own links to an entry's files, so the cache may be deleted at any time.
Any fault of the cache only means that the file is parsed.
"""

import hashlib
import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.formats import catalogue_of
from report.data.sources.values.spool import Spool
from report.data.versions import file_stamp
from report.errors import Location, ReportError
from report.process.installation import installation
from report.spec.model import DatasetSpec
from report.text.phrases import Phrase

#: The environment variable that names another folder, or says `off`.
VARIABLE = "REPORT_CACHE"
SMALLEST_FILE_BYTES = 16 << 20
MOST_BYTES = 4 << 30
MOST_IDLE_SECONDS = 7 * 86_400
_RECORD = "source.json"
_ENTRY = re.compile(r"[0-9a-f]{32}-(?:[0-9]+-[0-9a-f]{64}|new)")
_FAULTS = (OSError, ValueError, TypeError, LookupError, ReportError, pl.exceptions.PolarsError)


def cached(read: Callable[[], Source], origin: Origin, spec: DatasetSpec, *, is_spooled: bool) -> Source:
    """What `read` gives, or what it gave before for the same bytes and the same options.

    A source that `is_spooled` has its columns in the spool that it keeps alive, whose files need no copy.
    """
    size = sum(stamp.size for stamp in origin.stamps)
    if size < SMALLEST_FILE_BYTES or (folder := _private_folder()) is None:
        return read()
    key = _key(origin, spec)
    with suppress(*_FAULTS):
        # With nothing to compare it to, the digest is not waited for.
        if any(folder.glob(f"{key}-{size}-*")):
            source = _load(folder / f"{key}-{size}-{origin.sha256()}", origin)
            _prune(folder)
            return source
    source = read()
    with suppress(*_FAULTS):
        entry = folder / f"{key}-{size}-{origin.sha256()}"
        for outdated in folder.glob(f"{key}-*"):
            shutil.rmtree(outdated, ignore_errors=True)
        if tuple(map(file_stamp, origin.files)) == origin.stamps:
            _store(entry, source, source.keep_alive if is_spooled else None)
        _prune(folder)
    return source


def _private_folder() -> Path | None:
    """None if the cache is off, or if another user could read it or write to it."""
    chosen = os.environ.get(VARIABLE, "").strip()
    if chosen.lower() in ("off", "0", "no", "false"):
        return None
    from platformdirs import user_cache_dir

    try:
        folder = Path(chosen or user_cache_dir("report", appauthor=False)).expanduser() / "parsed"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
    except (OSError, RuntimeError):
        return None
    is_shared = os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o077)
    return None if is_shared else folder


def _key(origin: Origin, spec: DatasetSpec) -> str:
    """Every option counts, except those known to play no part in reading."""
    reading = replace(spec, time=None, time_parts=(), unit=None, frequency=None, labels={}, units={})
    reading = replace(reading, source="", folder=Path(), location=None, inner={})
    catalogues = [file_stamp(each) for each in map(catalogue_of, origin.files) if each]
    return hashlib.sha256(ascii((origin.files, catalogues, reading, installation())).encode()).hexdigest()[
        :32
    ]


def _store(entry: Path, source: Source, spool: object) -> None:
    if not isinstance(spool, Spool):
        spool = Spool()
        spool.add(source.frame.collect())
    if spool.size > min(MOST_BYTES, shutil.disk_usage(entry.parent).free // 2):
        return
    draft = entry.with_name(f"{uuid.uuid4().hex}-new")
    try:
        draft.mkdir()
        schema = source.frame.collect_schema()
        record = {
            "files": [_described(file) for file in spool.save(draft)],
            "names": schema.names(),
            "integers": [name for name, dtype in schema.items() if dtype == pl.Int64],
            "labels": dict(source.labels),
            "value_labels": {name: list(labels.items()) for name, labels in source.value_labels.items()},
            "faults": list(source.faults.items()),
            "notes": source.notes,
        }
        (draft / _RECORD).write_text(json.dumps(record, default=_encoded), encoding="ascii")
        draft.rename(entry)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _load(entry: Path, origin: Origin) -> Source:
    record = json.loads((entry / _RECORD).read_bytes(), object_hook=_decoded)
    files = [entry / name for name, *_ in record["files"]]
    spool = Spool.of_files(files)
    if list(map(_described, files)) != record["files"]:
        raise ValueError("the entry was changed")
    os.utime(entry)
    return Source(
        spool.frame().select(record["names"]).cast(dict.fromkeys(record["integers"], pl.Int64)),
        origin,
        record["labels"],
        {name: dict(labels) for name, labels in record["value_labels"].items()},
        dict(record["faults"]),
        tuple(record["notes"]),
        keep_alive=spool,
    )


def _described(file: Path) -> list[object]:
    status = file.stat()
    return [file.name, status.st_size, status.st_mtime_ns]


def _encoded(value: object) -> dict[str, Any]:
    """Keys with a tab cannot be those of a column or of a phrase's field."""
    if isinstance(value, Phrase):
        return {"\tphrase": [value.key, value.values]}
    if type(value) is ReportError:
        return {"\tfault": [value.cause, value.remedy, value.location and astuple(value.location)]}
    raise TypeError(type(value))


def _decoded(value: dict[str, Any]) -> object:
    match value:
        case {"\tphrase": [key, values]}:
            return Phrase(key, **values)
        case {"\tfault": [cause, remedy, location]}:
            return ReportError(cause, remedy, location and Location(*location))
    return value


def _prune(folder: Path) -> None:
    """Removes the entries that were used longest ago, and nothing that we did not make."""
    entries = []
    for entry in folder.iterdir():
        with suppress(OSError):  # Another build may be removing it.
            if _ENTRY.fullmatch(entry.name):
                size = sum(file.stat().st_size for file in entry.iterdir())
                entries.append((time.time() - entry.stat().st_mtime, size, entry))
    total = 0
    for idle, size, entry in sorted(entries):
        if idle > MOST_IDLE_SECONDS or total + size > MOST_BYTES:
            shutil.rmtree(entry, ignore_errors=True)
        else:
            total += size

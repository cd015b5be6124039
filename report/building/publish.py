"""Puts a run's files into a folder that may also hold the user's own.

No file system swaps several files at once, so the order does the work: every new file is first written
whole to one side; then the old documents leave, results.json is replaced, and the new documents arrive.
Stopped at any instant, the folder holds whole files from a single run.
"""

import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from report.building.record import (
    WORKROOM,
    Inputs,
    Record,
    file_digest,
    read_record,
    record_path,
    recorded_stems,
)
from report.errors import Location, ReportError

RESULTS = "results.json"


def publish(
    folder: Path,
    stem: str,
    files: Mapping[str, bytes],
    inputs: Inputs | None = None,
    sources: Collection[Path] = (),
) -> tuple[Path, ...]:
    """Replace the files of report `stem` with `files`, never touching `sources`.

    Returns the new names of any earlier documents that someone had edited, which are kept.
    """
    with writing(folder), _staging(folder) as staging:
        known = _known_versions(folder)
        _refuse_strangers(folder, files, known, sources)
        earlier = _earlier_files(folder, stem, files, sources)
        written = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        edited = {
            name
            for name, digest in earlier.items()
            if name != RESULTS and digest not in (written.get(name), *known.get(name, ()))
        }
        replaced = {name: "" if name in edited else digest for name, digest in earlier.items()}
        for name, content in files.items():
            write_durably(staging / "new" / name, content)
        write_durably(staging / "record", Record(written, replaced, inputs).to_bytes())
        # The record goes first, so that whichever files a stopped run leaves are known to be ours.
        (staging / "record").replace(record_path(folder, stem))
        leaving = {
            folder / name: _free_name(folder / name) if name in edited else staging / "old" / name
            for name in earlier
            if name != RESULTS or name not in files
        }
        _withdraw(leaving)
        for name in sorted(files, key=lambda name: name != RESULTS):
            _move(staging / "new" / name, folder / name)
        for subfolder in {path.parent for path in leaving} - {folder}:
            with suppress(OSError):
                subfolder.rmdir()
        return tuple(leaving[folder / name] for name in sorted(edited))


def retract(top: Path) -> None:
    """Delete what was published in and below this folder, and nothing that anyone added or edited."""
    for workroom in list(top.rglob(WORKROOM)):
        folder = workroom.parent
        for name, digests in _known_versions(folder).items():
            if file_digest(folder / name) in digests:
                (folder / name).unlink()
        shutil.rmtree(workroom)
    for below, _, _ in os.walk(top, topdown=False):
        with suppress(OSError):
            Path(below).rmdir()


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Wait for a lock that the system releases however its holder ends."""
    from filelock import FileLock

    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(path).acquire()
    with held:
        yield


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a failure to write into an error that the user can act on."""
    try:
        yield
    except OSError as error:
        raise ReportError(
            f"cannot write the output: {(error.strerror or str(error)).lower()}",
            "Check that the disk has room, that you may write there, and that the file is not open.",
            Location(str(error.filename or folder)),
        ) from error


def write_durably(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        # Some file systems admit to being full only now.
        os.fsync(file.fileno())


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """An empty folder on the same disk, held by one build at a time."""
    staging = folder / WORKROOM / "staging"
    with exclusive(folder / WORKROOM / "lock"):
        shutil.rmtree(staging, ignore_errors=True)
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _known_versions(folder: Path) -> dict[str, set[str]]:
    """The digests of all that any report has published here, by name."""
    known: dict[str, set[str]] = {}
    for record in filter(None, (read_record(folder, stem) for stem in recorded_stems(folder))):
        for name, digest in [*record.written.items(), *record.replaced.items()]:
            known.setdefault(name, set()).add(digest)
    return known


def _refuse_strangers(
    folder: Path, names: Collection[str], known: Collection[str], sources: Collection[Path]
) -> None:
    # Outputs that were copied without their records are known by the results.json beside them.
    copied = not known and RESULTS in names and _holds_results(folder)
    for name in names:
        path = folder / name
        if not path.exists():
            continue
        ours = name in known or copied or (name == RESULTS and _holds_results(folder))
        if not ours or path.is_dir() or _is_among(path, sources):
            raise ReportError(
                f"the output would replace `{name}`, which is not an earlier output",
                "Rename or delete that file, or choose another folder with --out.",
                Location(str(path)),
            )


def _holds_results(folder: Path) -> bool:
    try:
        stored = json.loads((folder / RESULTS).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(stored, dict) and "format" in stored


def _is_among(path: Path, others: Collection[Path]) -> bool:
    return any(other.exists() and path.samefile(other) for other in others)


def _earlier_files(
    folder: Path, stem: str, names: Collection[str], sources: Collection[Path]
) -> dict[str, str]:
    """The digests of the files that this run supersedes."""
    record = read_record(folder, stem)
    superseded = {*names, *record.written, *record.replaced} if record else names
    digests = {name: file_digest(folder / name) for name in superseded}
    return {name: d for name, d in digests.items() if d and not _is_among(folder / name, sources)}


def _free_name(path: Path) -> Path:
    marks = itertools.chain(["edited"], (f"edited-{number}" for number in itertools.count(2)))
    names = (path.with_name(f"{path.stem}.{mark}{path.suffix}") for mark in marks)
    return next(name for name in names if not name.exists())


def _withdraw(moves: Mapping[Path, Path]) -> None:
    """Move them all or none: Windows refuses to move a document that is open."""
    moved = []
    try:
        for source, target in moves.items():
            _move(source, target)
            moved.append(source)
    except BaseException:
        for source in moved:
            moves[source].replace(source)
        raise


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)

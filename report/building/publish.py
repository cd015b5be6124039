"""Puts a run's files into a folder that may also hold the user's own.

No file system swaps several files at once, so the order does the work: every new file is first written
whole to one side; then the old documents leave, results.json is replaced, and the new documents arrive.
Stopped at any instant, the folder holds whole files from a single run.
"""

import hashlib
import itertools
import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from report.building.ownership import (
    RESULTS,
    Owners,
    displaced_results_path,
    folded,
    path_from,
    same_file,
    stored_results,
)
from report.building.record import STATE_FOLDER, Inputs, Record, file_digest, record_path
from report.errors import Location, ReportError


@dataclass(frozen=True)
class Published:
    """`kept` are earlier documents that someone had edited, under their new names."""

    files: tuple[Path, ...]
    kept: tuple[Path, ...]


def publish(
    folder: Path,
    stem: str,
    files: Mapping[str, bytes],
    inputs: Inputs | None = None,
    sources: Collection[Path] = (),
    spec: Path | None = None,
) -> Published:
    """Replace the files of report `stem` with `files`, never touching `sources`."""
    with writing(folder), _staging(folder) as staging:
        files = _apart_from_others(folder, stem, files)
        owners = Owners.read(folder, stem, files)
        known = owners.known_versions()
        _refuse_user_files(folder, files, known, sources)
        earlier = _earlier_files(owners, files, sources)
        written = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        edited = {
            name
            for name, digest in earlier.items()
            if digest not in (written.get(name), *known.get(name, ()))
            and not (name == RESULTS and stored_results(folder))
        }
        replaced = {name: "" if name in edited else digest for name, digest in earlier.items()}
        record = Record(written, replaced, inputs, path_from(folder, spec) if spec else "")
        for name, content in files.items():
            write_durably(staging / "new" / name, content)
        write_durably(staging / "record", record.to_bytes())
        for other in owners.other_authors(RESULTS) if RESULTS in files else ():
            write_durably(displaced_results_path(folder, other), (folder / RESULTS).read_bytes())
        leaving = {
            name: _free_name(folder / name) if name in edited else staging / "old" / name
            for name in earlier
            if name != RESULTS or name in edited or name not in files
        }
        arriving = sorted(files, key=lambda name: name != RESULTS)
        # The record goes first, so that whichever files a stopped run leaves are known to be ours.
        moves = [
            (staging / "record", record_path(folder, stem)),
            *((folder / name, target) for name, target in leaving.items()),
            *((staging / "new" / name, folder / name) for name in arriving),
        ]
        _move_all_or_none(moves, staging / "replaced")
        for subfolder in sorted({up for name in leaving for up in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (folder / subfolder).rmdir()
        return Published(
            tuple(folder / name for name in files), tuple(map(leaving.__getitem__, sorted(edited)))
        )


def retract(top: Path) -> None:
    """Delete what was published in and below this folder, and nothing that anyone added or edited."""
    for state in list(top.rglob(STATE_FOLDER)):
        folder = state.parent
        for name, digests in Owners.read(folder).known_versions().items():
            if file_digest(folder / name) in digests:
                (folder / name).unlink()
        shutil.rmtree(state)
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
            Location(str(_named_file(error) or folder)),
        ) from error


def _named_file(error: OSError) -> str | None:
    """Of a move's two ends, the one that the user knows."""
    names = [str(name) for name in (error.filename, error.filename2) if name]
    return min(names, key=lambda name: STATE_FOLDER in Path(name).parts, default=None)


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
    staging = folder / STATE_FOLDER / "staging"
    with exclusive(folder / STATE_FOLDER / "lock"):
        shutil.rmtree(staging, ignore_errors=True)
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _apart_from_others(folder: Path, stem: str, files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """LaTeX's tables and figures move to subfolders if another report has their names, and stay there."""
    if not any(name.endswith(".tex") for name in files):
        return files
    from report.render.latex import in_subfolders

    owners = Owners.read(folder, stem)
    were_apart = owners.own and any(name.count("/") > 1 for name in owners.own.written)
    taken = owners.needed_by_others().intersection(map(folded, files))
    return in_subfolders(files, stem) if were_apart or taken else files


def _refuse_user_files(
    folder: Path, names: Collection[str], known: Collection[str], sources: Collection[Path]
) -> None:
    # Outputs that were copied without their records are known by the results.json beside them.
    copied = not known and RESULTS in names and stored_results(folder)
    for name in names:
        path = folder / name
        if not path.exists():
            continue
        ours = name in known or copied or (name == RESULTS and stored_results(folder))
        if not ours or path.is_dir() or _is_among(path, sources):
            raise ReportError(
                f"the output would replace `{name}`, which is not an earlier output",
                "Rename or delete that file, or choose another folder with --out.",
                Location(str(path)),
            )


def _is_among(path: Path, others: Collection[Path]) -> bool:
    return any(same_file(path, other) for other in others)


def _earlier_files(owners: Owners, names: Collection[str], sources: Collection[Path]) -> dict[str, str]:
    """The digests of the files that this run supersedes. What another report has since written is not."""
    folder, own = owners.folder, owners.own
    dropped = {*own.written, *own.replaced}.difference(names) if own else ()
    needed = owners.needed_by_others()
    superseded = {*names, *(n for n in dropped if folded(n) not in needed and not owners.other_authors(n))}
    digests = {name: file_digest(folder / name) for name in superseded}
    return {name: d for name, d in digests.items() if d and not _is_among(folder / name, sources)}


def _free_name(path: Path) -> Path:
    marks = itertools.chain(["edited"], (f"edited-{number}" for number in itertools.count(2)))
    names = (path.with_name(f"{path.stem}.{mark}{path.suffix}") for mark in marks)
    return next(name for name in names if not name.exists())


def _move_all_or_none(moves: Sequence[tuple[Path, Path]], copies: Path) -> None:
    """Windows refuses to move or replace a file that is open. What a move replaces is first copied."""
    undo = []
    try:
        for number, (source, target) in enumerate(moves):
            back = (target, source)
            if target.exists():
                back = (copies / str(number), target)
                copies.mkdir(exist_ok=True)
                shutil.copyfile(target, back[0])
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            undo.append(back)
    except BaseException:
        for source, target in reversed(undo):
            with suppress(OSError):
                source.replace(target)
        raise

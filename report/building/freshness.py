"""Whether a folder already holds what a build would write. Any doubt counts as no."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from report.building.record import Inputs, Record, digest_of, file_digest, read_record
from report.data.versions import listing
from report.process.installation import installation


@dataclass(frozen=True)
class Start:
    """Taken before anything is read. `key` is a digest of the request, the spec and the code."""

    time_ns: int
    key: str


@dataclass(frozen=True)
class InputsRead:
    """What a build read. `files` maps each absolute path to its SHA-256.

    `run_date` is None if it was not used. `live` means a query or an address, which is always read again.
    """

    files: Mapping[str, str | None]
    patterns: tuple[str, ...] = ()
    run_date: str | None = None
    live: bool = False


def current_record(
    folder: Path, stem: str, key: str, run_date: str, digest: Callable[[Path], str | None] = file_digest
) -> Record | None:
    """The folder's record, if its inputs and its outputs are all as they were."""
    record = read_record(folder, stem)
    if record is None or (inputs := record.inputs) is None:
        return None
    current = (
        inputs.key == key
        and inputs.run_date in (None, run_date)
        and all(file_digest(folder / name) == known for name, known in record.written.items())
        and not any((folder / name).exists() for name in record.replaced.keys() - record.written.keys())
        and all(_listing_digest(pattern) == known for pattern, known in inputs.patterns.items())
        and all(digest(Path(path)) == known for path, known in inputs.files.items())
    )
    return record if current else None


def observe(reading: InputsRead, start: Start) -> Inputs | None:
    """What to record of a build's inputs. None if they are live, or if any has changed since the start."""
    if reading.live:
        return None
    listings = {pattern: _listing_digest(pattern) for pattern in reading.patterns}
    watched = [*map(Path, reading.files), *(path for pattern in listings for path in listing(pattern))]
    if any(changed_since(path, start.time_ns) for path in watched):
        return None
    return Inputs(start.key, reading.files, listings, reading.run_date)


def code_digest(plugin_paths: Iterable[Path]) -> str:
    """Covers this product, the libraries, and every plugin, since a new one may take a step's name."""
    from report.plugin.dependencies import module_files
    from report.plugin.files import installed_files
    from report.text.catalog import locale_files

    modules = sorted({module for path in plugin_paths for module in plugin_modules(path)})
    # A package's contents are on record if it ran, and a new file in it may be a translation.
    installed = list(installed_files())
    packages = {(file.root, file.module.partition(".")[0]) for file in installed}
    return digest_of(
        installation(),
        [(str(module), file_digest(module)) for module in modules],
        [(str(file.path), file_digest(file.path)) for file in installed],
        sorted(str(path) for root, top in packages for path in module_files(root, top) + locale_files(root)),
    )


def plugin_modules(path: Path) -> list[Path]:
    """The drop-ins at this path and their translations. What they import is recorded when they run."""
    from report.text.catalog import locale_files

    if path.is_dir():
        return [*path.glob("*.py"), *locale_files(path)]
    return [path, *(locale_files(path.parent) if path.is_file() else ())]


def _listing_digest(pattern: str) -> str:
    return digest_of([str(path) for path in listing(pattern)])


def changed_since(path: Path, since_ns: int) -> bool:
    try:
        status = path.stat()
    except OSError:
        return True
    # A modification time in the future was set by hand or by an archive, and says nothing.
    return status.st_ctime_ns >= since_ns or since_ns <= status.st_mtime_ns <= time.time_ns()

"""Finds the files that a `path` names, and hashes them."""

import glob
import hashlib
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

from report.data.source import Origin
from report.data.sources.formats import PARQUET_SUFFIXES
from report.data.versions import about_to_read, settled_stamps
from report.errors import ReportError, suggest

#: Excel's lock files, and what Spark, Hive, Delta Lake and macOS leave beside the data.
_BOOKKEEPING = re.compile(
    r"~\$.*|_(?:SUCCESS|(?:common_|spark_)?metadata|temporary|tmp\..*|(?:committed|started)_.*|delta_log"
    r"|change_data|symlink_format_manifest|_MACOSX)"
)


def find_files(written: str, folder: Path) -> tuple[Origin, Path | None]:
    """The origin, and the folder that holds its files if there may be several.

    A path that exists is taken literally, so `table [final].csv` is no glob.
    """
    folder = folder.absolute()
    path = folder / Path(written).expanduser()
    if not path.exists() and "\\" in written:
        return find_files(written.replace("\\", "/"), folder)
    if path.is_file():
        return _origin(path.name, [path]), None
    if path.is_dir():
        root, pattern = path, "**/*"
    else:
        parts = Path(written).expanduser().parts
        fixed = next((index for index, part in enumerate(parts) if glob.has_magic(part)), None)
        if fixed is None:
            raise _not_found(written, path)
        root, pattern = folder.joinpath(*parts[:fixed]), _any_case_suffix("/".join(parts[fixed:]))
    matches = [root / match for match in glob.glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207
    files = [
        file for file in sorted(matches, key=_natural) if file.is_file() and not _is_bookkeeping(file, root)
    ]
    if path.is_dir():
        files = [file for file in files if file.suffix.lower() in PARQUET_SUFFIXES]
    if not files:
        raise ReportError(
            f"the folder `{written}` holds no Parquet file"
            if path.is_dir()
            else f"no file matches `{written}`",
            "Name a file, or a pattern such as `data/*.csv`. Paths are relative to the spec.",
        )
    return _origin(written, files, str(Path(glob.escape(str(root)), pattern))), root


def _origin(name: str, files: Sequence[Path], pattern: str | None = None) -> Origin:
    about_to_read(files, pattern)
    stamps = settled_stamps(files)
    return Origin(name, digest(files), tuple(files), pattern, stamps)


def digest(files: Sequence[Path]) -> Callable[[], str]:
    """Starts hashing, and returns what waits for the result. One file's digest is that of `sha256sum`."""
    result: Future[str] = Future()

    def work() -> None:
        try:
            digests = [_sha256(file) for file in files]
            combined = hashlib.sha256("".join(digests).encode()).hexdigest()
            result.set_result(digests[0] if len(digests) == 1 else combined)
        except OSError as error:
            result.set_exception(unreadable(error))

    # A daemon, so that an error elsewhere need not wait for gigabytes to be hashed.
    threading.Thread(target=work, daemon=True).start()
    return result.result


def unreadable(error: OSError) -> ReportError:
    name = f" `{Path(error.filename).name}`" if error.filename else ""
    return ReportError(
        f"the file{name} cannot be read: {error.strerror or error}",
        "Check its permissions, and close it in any program that locks it.",
    )


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _natural(path: Path) -> list[str]:
    """part-2 before part-10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _is_bookkeeping(file: Path, root: Path) -> bool:
    return any(map(_BOOKKEEPING.fullmatch, file.relative_to(root).parts))


def _any_case_suffix(pattern: str) -> str:
    """`*.csv` matches `LATE.CSV` on every system, as it does on Windows."""
    suffix = re.search(r"(?:\.[A-Za-z0-9]+)*$", pattern)
    start = suffix.start() if suffix else len(pattern)
    return pattern[:start] + re.sub("[A-Za-z]", lambda c: f"[{c[0].lower()}{c[0].upper()}]", pattern[start:])


def _not_found(written: str, path: Path) -> ReportError:
    neighbours = sorted(each.name for each in path.parent.iterdir()) if path.parent.is_dir() else []
    hint = suggest(path.name, neighbours, "files there") if neighbours else ""
    return ReportError(f"there is no file `{written}`", f"Paths are relative to the spec. {hint}".strip())

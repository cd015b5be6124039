"""One version of each data file for a whole piece of work.

Parquet and Arrow files are scanned again on every pass, and a file is hashed apart from being parsed.
Copying them all first would double the cost of large data, so the work is checked afterwards and done again.
"""

import glob
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from report.errors import Location, ReportError

_T = TypeVar("_T")
#: The seconds to wait before each attempt, so that whoever is saving can finish.
PAUSES = (0.0, 0.2, 2.0)
_SECOND_NS = 10**9
#: How much of a build's Arrow files may be held in memory.
_HELD_BYTES = 256 << 20


class FileStamp(NamedTuple):
    """Differs after a file is written in place, or replaced by another of the same size and date."""

    inode: int
    size: int
    modified_ns: int
    changed_ns: int


def file_stamp(path: Path) -> FileStamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return FileStamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def listing(pattern: str) -> list[Path]:
    """What a glob matches, or the files in and below a folder."""
    if Path(pattern).is_dir():
        return sorted(path for path in Path(pattern).rglob("*") if path.is_file())
    return sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207


@dataclass
class _FirstSeen:
    stamps: dict[Path, FileStamp | None] = field(default_factory=dict)
    listings: dict[str, list[Path]] = field(default_factory=dict)
    held_bytes: int = 0

    def changed(self) -> Path | None:
        """A file that has since been saved, added or removed."""
        paths = {path for path, stamp in self.stamps.items() if file_stamp(path) != stamp}
        for pattern, matches in self.listings.items():
            paths |= set(matches) ^ set(listing(pattern))
        return min(paths, default=None)


_SEEN: ContextVar[_FirstSeen | None] = ContextVar("seen", default=None)


def about_to_read(files: Sequence[Path], pattern: str | None = None) -> None:
    """Call this before the first byte is read or hashed. `pattern` is the glob that gave the files."""
    if (seen := _SEEN.get()) is None:
        return
    if pattern:
        seen.listings.setdefault(pattern, listing(pattern))
    stamps = [seen.stamps.setdefault(file, file_stamp(file)) for file in files]
    time.sleep(max(map(_rest_of_tick, filter(None, stamps)), default=0))


def settled_stamps(files: Sequence[Path]) -> tuple[FileStamp, ...]:
    """Their stamps, or none if one is so new that another save could leave it the same."""
    stamps = tuple(stamp for stamp in map(file_stamp, files) if stamp and not _rest_of_tick(stamp))
    return stamps if len(stamps) == len(files) else ()


def bytes_if_small(path: Path) -> bytes | Path:
    """For an Arrow file. polars maps one to scan it, and dies of SIGBUS if it is cut short meanwhile."""
    seen, size = _SEEN.get(), path.stat().st_size
    if seen is None or seen.held_bytes + size > _HELD_BYTES:
        return path
    seen.held_bytes += size
    return path.read_bytes()


def _rest_of_tick(stamp: FileStamp) -> float:
    """Seconds until another save would get another date. Some disks, such as FAT, count in twos."""
    tick = 2.0 if stamp.modified_ns % _SECOND_NS == 0 else 0.02
    age = (time.time_ns() - stamp.modified_ns) / _SECOND_NS
    return tick - age if 0 <= age < tick else 0


def on_one_version(work: Callable[[], _T]) -> _T:
    """The value of `work`, from an attempt during which none of the files that it read changed."""
    for pause in PAUSES:
        time.sleep(pause)
        seen = _FirstSeen()
        token = _SEEN.set(seen)
        try:
            value = work()
            if not (changed := seen.changed()):
                return value
            del value  # The next attempt needs the memory.
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # A half-saved file can raise anything, and a panic in polars is no Exception.
            if not (changed := seen.changed()):
                raise
        finally:
            _SEEN.reset(token)
    raise ReportError(
        f"the data changed while they were being read, in each of {len(PAUSES)} attempts",
        "Build again once the file is saved. If it is written all the time, build from a copy.",
        Location(str(changed)),
    )

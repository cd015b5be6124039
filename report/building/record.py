"""What an output folder remembers about a report: which files were written, and from what."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

STATE_FOLDER = ".report"


@dataclass(frozen=True)
class Inputs:
    """Everything that a report was made from.

    `key` covers what is known before the spec is read. `files` maps a path to its SHA-256, and `patterns`
    a glob or folder to the digest of the names in it. `run_date` is None if the report does not use it.
    """

    key: str
    files: Mapping[str, str | None] = field(default_factory=dict)
    patterns: Mapping[str, str] = field(default_factory=dict)
    run_date: str | None = None


@dataclass(frozen=True)
class Record:
    """`written` and `replaced` map the names of this run's and the last run's files to their SHA-256.

    `inputs` is None when nothing can vouch for them, as with a query, so the report is never current.
    `spec` is the spec's path from the folder, if that is known.
    """

    written: Mapping[str, str]
    replaced: Mapping[str, str]
    inputs: Inputs | None
    spec: str = ""

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()


def record_path(folder: Path, stem: str) -> Path:
    return folder / STATE_FOLDER / f"{stem}.json"


def recorded_stems(folder: Path) -> list[str]:
    return [path.stem for path in (folder / STATE_FOLDER).glob("*.json")]


def read_record(folder: Path, stem: str) -> Record | None:
    """None if there is none that can be trusted, which costs only a rebuild."""
    try:
        stored = json.loads(record_path(folder, stem).read_bytes())
        inputs = stored["inputs"] and Inputs(**stored["inputs"])
        record = Record(
            dict(stored["written"]), dict(stored["replaced"]), inputs, str(stored.get("spec", ""))
        )
    except (OSError, ValueError, KeyError, TypeError):
        return None
    # These names get deleted, and a record may have come with a downloaded folder.
    names = [*record.written, *record.replaced]
    return None if any(Path(name).anchor or ".." in Path(name).parts for name in names) else record


def file_digest(path: Path) -> str | None:
    """The SHA-256 of a file, or None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def digest_of(*values: object) -> str:
    return hashlib.sha256(repr(values).encode("utf-8", "backslashreplace")).hexdigest()

"""Finding the specs of a batch, and giving each report a folder that is safe on every file system."""

import glob
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from report.building.ownership import folded
from report.building.record import digest_of
from report.errors import Location, ReportError, suggest

_SUFFIXES = (".yaml", ".yml")
_LONGEST = 60
_UNSAFE = re.compile(r"[^\w ()+,.=&@'-]|^[. ]+|[. ]+$")
_RESERVED = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?|index\.html|estimates\.csv|results\.json", re.IGNORECASE
)
_TOP_KEY = re.compile(rb"^(?:\xef\xbb\xbf)?(jobs|dataset) *:", re.MULTILINE)
MISSING = "missing"


def find_specs(patterns: Iterable[str], base: Path = Path(), where: Location | None = None) -> list[Path]:
    """The specs that these files, folders and globs name, each once. Schedule files are passed over."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        matches = _matches(pattern, base)
        if not matches:
            nearby = sorted(path.name for path in (base / pattern).parent.glob("*.y*ml"))
            remedy = suggest(Path(pattern).name, nearby, "YAML files there")
            raise ReportError(f"there is no spec at `{pattern}`", remedy, where)
        for path in matches:
            if not _is_schedule(path):
                found.setdefault(path.resolve(), path)
    if not found:
        raise ReportError("this is a schedule, not a spec", "Run it with `report schedule FILE`.", where)
    return list(found.values())


def _matches(pattern: str, base: Path) -> list[Path]:
    if (base / pattern).is_file():
        return [base / pattern]
    if (base / pattern).is_dir():
        base, pattern = base / pattern, "**/*"
    names = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207
    paths = sorted(base / name for name in names)
    specs = [path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file()]
    return specs or [spec for path in paths if path.is_dir() for spec in _matches("*", path)]


def _is_schedule(path: Path) -> bool:
    try:
        return set(_TOP_KEY.findall(path.read_bytes())) == {b"jobs"}
    except OSError:
        return False


def spec_names(specs: Sequence[Path]) -> list[str]:
    """Each spec's stem or, where stems repeat, as much of its path as tells it apart."""
    stems = Counter(spec.stem for spec in specs)

    def name(spec: Path) -> str:
        if stems[spec.stem] == 1:
            return spec.stem
        path, namesakes = spec.resolve(), [other.resolve() for other in specs if other.stem == spec.stem]
        for folder in path.parents:
            if all(other.is_relative_to(folder) for other in namesakes):
                return path.relative_to(folder).as_posix()
        return path.as_posix()  # They are on different drives.

    return [name(spec) for spec in specs]


def folder_names(names: Sequence[str | None]) -> list[str]:
    """A name is its own folder where that is safe. Otherwise a digest of it keeps it apart and stable."""
    plain = [_plain(MISSING if name is None else name) for name in names]
    uses = Counter(map(folded, plain))
    return [
        folder
        if folder == (MISSING if name is None else name) and uses[folded(folder)] == 1
        else f"{folder}~{digest_of(name)[:8]}"
        for name, folder in zip(names, plain, strict=True)
    ]


def _plain(name: str) -> str:
    try:
        os.fsencode(name)
    except UnicodeError:
        name = name.encode("ascii", "replace").decode()
    text = _UNSAFE.sub("_", unicodedata.normalize("NFC", name)[:_LONGEST])
    return f"_{text}" if not text or _RESERVED.fullmatch(text) else text

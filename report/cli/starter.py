"""What `report init` writes: the consumption example, or a first spec for the user's own data."""

import os
import re
from itertools import count
from pathlib import Path

from report.cli.parser import SPEC_SUFFIXES, shell_word
from report.errors import Location, ReportError
from report.text.catalog import Language

_PACKAGE = Path(__file__).parents[1]
#: A wheel carries its own copy of the example. A checkout has it beside the package.
_EXAMPLE_FOLDERS = (_PACKAGE / "example", _PACKAGE.parent / "specs")
_EXAMPLE = ("consumption.yaml", "data/consumption.csv")


def write_starter(
    data: Path | None, folder: Path, template: str | None = None, language: Language | None = None
) -> list[Path]:
    """The files written, the spec first. None of them was there before."""
    if data is None and (template or language):
        cause = "`--template` and `--language` are for a spec of your own data"
        raise ReportError(cause, "Name the file: `report init --template thesis DATA`.")
    if data is None:
        return _write_example(folder)
    if data.suffix.lower() in SPEC_SUFFIXES:
        remedy = (
            f"Build it with `report build {shell_word(data)}`."
            if data.exists()
            else "Write `report init DATA`, or bare `report init` for an example."
        )
        raise ReportError("this names a spec, and a data file belongs here", remedy, Location(str(data)))
    from report.cli.first_spec import first_spec
    from report.cli.thesis_spec import thesis_spec

    path = _as_written(data, folder)
    stem = "data" if "://" in path else re.sub(r"[*?]|\..*", "", data.name) or "data"
    text = thesis_spec(path, folder, language) if template else first_spec(path, stem, folder, language)
    names = (f"{stem}.yaml" if number == 1 else f"{stem}-{number}.yaml" for number in count(1))
    spec = next(folder / name for name in names if not (folder / name).exists())
    _create(spec, text.encode())
    return [spec]


def _as_written(data: Path, folder: Path) -> str:
    if data.parts[:1] in (("http:",), ("https:",)):
        return data.as_posix().replace("/", "//", 1)  # A Path folds the two slashes into one.
    try:
        return Path(os.path.relpath(data, folder)).as_posix()
    except ValueError:  # On another drive.
        return data.absolute().as_posix()


def _write_example(folder: Path) -> list[Path]:
    source = next(filter(Path.is_dir, _EXAMPLE_FOLDERS))
    contents = {folder / "specs" / name: (source / name).read_bytes() for name in _EXAMPLE}
    for path, content in contents.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise ReportError(
                f"`{path}` already exists and is not the example's", "Run `report init` in an empty folder."
            )
    for path, content in contents.items():
        if not path.exists():
            _create(path, content)
    return list(contents)


def _create(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise ReportError(
            f"`{path}` cannot be written: {error.strerror}",
            "Run `report init` in a folder that you can write to.",
        ) from None

"""The options that the commands which read a spec have in common."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from report.cli.parser import shell_word
from report.errors import Location, ReportError
from report.records.formats import FORMAT_NAMES

if TYPE_CHECKING:
    from report.building.request import Request

_DATA_SUFFIXES = frozenset(
    {".csv", ".tsv", ".gz", ".dat", ".xlsx", ".xls", ".ods", ".parquet", ".arrow", ".feather", ".jsonl"}
    | {".dta", ".sav", ".sas7bdat", ".sqlite", ".db", ".rds", ".rdata", ".rda", ".gdt"}
)


def add_plugin_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugins",
        metavar="PATH",
        type=Path,
        action="append",
        default=[],
        help="a file or a folder of plugins; may be repeated",
    )
    parser.add_argument("--no-plugins", action="store_true", help="ignore plugins/ in the working directory")


def add_set_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        type=_assignment,
        action="append",
        default=[],
        help="change one of the spec's params; may be repeated",
    )


def add_build_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", metavar="DIR", type=_folder, help="the folder to write to (default: under out/)"
    )
    parser.add_argument(
        "--format",
        metavar="LIST",
        type=_formats,
        action="extend",
        help=f"any of {','.join(FORMAT_NAMES)}; results.json is always written",
    )
    add_set_option(parser)
    add_plugin_options(parser)
    parser.add_argument("--force", action="store_true", help="build even if nothing has changed")
    parser.add_argument("--quiet", action="store_true", help="print only what went wrong")


def request_from(arguments: argparse.Namespace, spec: Path) -> Request:
    from report.building.request import Request

    return Request(
        spec=as_spec(spec),
        out=arguments.out,
        formats=tuple(dict.fromkeys(arguments.format)) if arguments.format else None,
        params=dict(arguments.set),
        plugins=tuple(arguments.plugins),
        drop_ins=not arguments.no_plugins,
        force=arguments.force,
    )


def as_spec(path: Path) -> Path:
    if path.suffix.lower() in _DATA_SUFFIXES:
        remedy = f"`report init {shell_word(path)}` writes a first spec for it."
        raise ReportError("this is a data file, and a YAML spec belongs here", remedy, Location(str(path)))
    if path.suffix.lower() in (".py", ".r", ".rmd", ".do", ".ipynb"):
        remedy = "`report init DATA` writes a first spec. A plugin is named by `--plugins PATH`."
        raise ReportError("this is a program, and a YAML spec belongs here", remedy, Location(str(path)))
    return path


def _folder(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() in (".html", ".pdf", ".docx", ".tex", ".xlsx", ".json") and not path.is_dir():
        remedy = f"Write `--out {shell_word(path.with_suffix(''))} --format {path.suffix[1:].lower()}`."
        cause = f"`{text}` names a file, but a folder belongs here: documents are named for their spec"
        raise ReportError(cause, remedy, Location("--out"))
    return path


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        remedy = "Write `--set NAME=VALUE`, with no spaces around the `=`."
        raise ReportError(f"`{text}` is not a name and a value", remedy, Location("--set"))
    return name.strip(), value


def _formats(text: str) -> list[str]:
    from report.building.request import known_format

    words = [word for word in text.replace("，", ",").split(",") if word.strip()]
    return [known_format(word, Location("--format")) for word in words or [text]]

"""Reads Stata, SPSS and SAS files, with their variable labels and value labels."""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from report.data.source import Origin, Source
from report.data.sources.formats import catalogue_of
from report.data.sources.readers.decoding import TextFile
from report.data.sources.values.calendars import sas_time, spss_time, stata_time
from report.data.sources.values.labelled import labelled_source
from report.errors import Location, ReportError
from report.spec.encodings import codec_named, guess_encoding
from report.spec.model import DatasetSpec
from report.text.phrases import Phrase

_READERS: dict[str, tuple[Callable[..., tuple[Any, Any]], Callable[[pl.Series, str], pl.Expr | None]]] = {
    ".dta": (pyreadstat.read_dta, stata_time),
    ".sav": (pyreadstat.read_sav, spss_time),
    ".zsav": (pyreadstat.read_sav, spss_time),
    ".por": (pyreadstat.read_por, spss_time),
    ".sas7bdat": (pyreadstat.read_sas7bdat, sas_time),
    ".xpt": (pyreadstat.read_xport, sas_time),
}
#: Gives each byte as one character, so that the text can be decoded afterwards.
_BYTES = "iso-8859-1"
#: Stata cuts a label at 80 bytes, even within a character.
_CUT_LENGTH = 79


@dataclass(frozen=True)
class _Contents:
    frame: pl.DataFrame
    labels: dict[str, str]
    value_labels: dict[str, dict[float, str]]

    def texts(self) -> Iterator[str]:
        yield from self.frame.columns
        yield from self.labels.values()
        for codes in self.value_labels.values():
            yield from codes.values()
        for column in self.frame.select(pl.col(pl.String)):
            yield from column.filter(column.str.contains(r"[^\x00-\x7f]")).unique(maintain_order=True)

    def respelt(self, spellings: dict[str, str]) -> "_Contents":
        def new(text: str) -> str:
            return spellings.get(text, text)

        return _Contents(
            self.frame.with_columns(pl.col(pl.String).replace(spellings)).rename(new),
            {new(name): new(label) for name, label in self.labels.items()},
            {
                new(name): {code: new(label) for code, label in codes.items()}
                for name, codes in self.value_labels.items()
            },
        )


def statistical_source(path: Path, spec: DatasetSpec, origin: Origin) -> Source:
    # A portable SPSS file has its own table of characters.
    as_bytes = path.suffix.lower() != ".por" and bool(spec.encoding or _records_no_encoding(path))
    contents, notes = _read(path, origin.name, as_bytes), []
    if as_bytes and (texts := [text for text in dict.fromkeys(contents.texts()) if not text.isascii()]):
        file = TextFile(path, origin.name, codec_named(spec.encoding or _guessed(texts)))
        contents = contents.respelt({text: _decoded(text, file) for text in texts})
        if not spec.encoding and file.encoding != "utf-8":
            notes.append(Phrase("sources.encoding", encoding=file.encoding_name))
    source = labelled_source(contents.frame, contents.labels, contents.value_labels, spec, origin)
    return replace(source, notes=(*notes, *source.notes))


def _records_no_encoding(path: Path) -> bool:
    """Stata's files are UTF-8 from format 118, which came with Stata 14."""
    with path.open("rb") as file:
        start = file.read(40)
    is_old = not start.startswith(b"<stata_dta>") or b"<release>117" in start
    return path.suffix.lower() == ".xpt" or (path.suffix.lower() == ".dta" and is_old)


def _guessed(texts: list[str]) -> str:
    whole = [text for text in texts if len(text) < _CUT_LENGTH] or texts
    return guess_encoding("\n".join([*whole, ""]).encode(_BYTES)) or "cp1252"


def _decoded(text: str, file: TextFile) -> str:
    try:
        # An incremental decoder leaves off a last character that was cut in two.
        return codecs.getincrementaldecoder(file.encoding)().decode(text.encode(_BYTES))
    except UnicodeError as error:
        raise file.undecodable(error) from None


def _read(path: Path, name: str, as_bytes: bool) -> _Contents:
    options: dict[str, Any] = {"output_format": "polars"} | ({"encoding": _BYTES} if as_bytes else {})
    suffix = path.suffix.lower()
    read, as_time = _READERS[suffix]
    try:
        with path.open("rb") as file:
            # pyreadstat's own conversion knows only a few exact display formats.
            frame, about = read(file, disable_datetime_conversion=True, **options)
        if catalogue := catalogue_of(path):
            formats = pyreadstat.read_sas7bcat(catalogue, **options)[1].value_labels
            about.variable_value_labels = {
                column: formats[used] for column, used in about.variable_to_label.items() if used in formats
            }
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise ReportError(
            f"the file cannot be read as {suffix}: {error}",
            "Check that it is complete. If it is old and in Chinese, add `encoding: gbk` or `big5`.",
            Location(name),
        ) from None
    retyped = []
    for column in frame.select(pl.selectors.numeric()):
        if (time := as_time(column, about.original_variable_types.get(column.name) or "")) is not None:
            retyped.append(time.alias(column.name))
        elif about.readstat_variable_types[column.name] == "float":
            retyped.append(pl.col(column.name).cast(pl.Float32))
    return _Contents(
        frame.with_columns(retyped),
        {column: label for column, label in about.column_names_to_labels.items() if label},
        {
            # Stata also labels its kinds of missing value, .a to .z.
            column: {float(code): label for code, label in codes.items() if not isinstance(code, str)}
            for column, codes in about.variable_value_labels.items()
            if column in frame
        },
    )

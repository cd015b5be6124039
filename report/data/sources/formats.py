"""Tells a file's format, by its first bytes where they say and otherwise by its extension."""

import re
from enum import Enum
from pathlib import Path


class Format(Enum):
    TEXT = "text"
    JSON = "json"
    WORKBOOK = "workbook"
    COLUMNAR = "columnar"
    STATISTICAL = "statistical"
    R = "r"
    GRETL = "gretl"


PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
    **dict.fromkeys((*PARQUET_SUFFIXES, ".arrow", ".arrows", ".feather", ".ipc"), Format.COLUMNAR),
    **dict.fromkeys((".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"), Format.STATISTICAL),
    **dict.fromkeys((".rds", ".rdata", ".rda"), Format.R),
    ".gdt": Format.GRETL,
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".gz"), Format.TEXT),
    # Many sites save text under these names. A real workbook is known by its first bytes.
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), Format.TEXT),
}
_SIGNATURES = (
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", Format.WORKBOOK),
    # Before Excel 5, and from some exporters still, a sheet's records come with no container.
    (rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00..[\x05\x10][\x00\x01]", Format.WORKBOOK),
    (rb"PAR1\x15|ARROW1\0", Format.COLUMNAR),
    (rb'\s*(?:\[\s*)*\{\s*"|\s*\[\s*\[', Format.JSON),
)


def format_of(path: Path) -> Format:
    with path.open("rb") as file:
        start = file.read(64)
    for signature, found in _SIGNATURES:
        if re.match(signature, start):
            return found
    unpacked = SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if unpacked in (Format.JSON, Format.R, Format.GRETL):
        return unpacked
    return SUFFIXES.get(path.suffix.lower(), Format.TEXT)


def catalogue_of(path: Path) -> Path | None:
    """The file beside SAS data that holds their value labels, and so says which codes are missing."""
    if path.suffix.lower() != ".sas7bdat":
        return None
    return next(
        filter(Path.is_file, [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]), None
    )

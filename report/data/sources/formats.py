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


PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
    **dict.fromkeys((*PARQUET_SUFFIXES, ".arrow", ".arrows", ".feather", ".ipc"), Format.COLUMNAR),
    **dict.fromkeys((".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"), Format.STATISTICAL),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".gz"), Format.TEXT),
    # Many sites save text under these names. A real workbook is known by its first bytes.
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), Format.TEXT),
}
_SIGNATURES = (
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", Format.WORKBOOK),
    (rb"PAR1\x15|ARROW1\0", Format.COLUMNAR),
    (rb'\s*(?:\[\s*)*\{\s*"|\s*\[\s*\[', Format.JSON),
)


def format_of(path: Path) -> Format:
    with path.open("rb") as file:
        start = file.read(64)
    for signature, found in _SIGNATURES:
        if re.match(signature, start):
            return found
    if SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix) is Format.JSON:
        return Format.JSON
    return SUFFIXES.get(path.suffix.lower(), Format.TEXT)

"""Reads JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

import polars as pl
from pydantic_core import from_json

from report.data.sources.readers.decoding import TextFile
from report.data.sources.readers.paging import page_of
from report.data.sources.values.cells import BATCH_CELLS, LINE, TextBatch, TextTable, text_frame, trim
from report.data.sources.values.pages import Page
from report.data.sources.values.spool import Spool
from report.errors import Location, ReportError
from report.text.phrases import Text

_SHAPES = 'Save a list of records, such as [{"year": 1970, "income": 751.6}], or one record on each line.'
#: Little, since every file of a glob holds this much at once.
_MEMORY_BYTES = 4 << 20


def json_table(file: TextFile, limit: int | None) -> TextTable:
    """Nested objects become columns such as `country.id`. Keys may differ from record to record."""
    names: dict[str, None] = {}
    text = Spool(_MEMORY_BYTES)
    try:
        records, page = _records(file)
        for line, run in _runs(islice(records, limit), names):
            if names:
                cells = text_frame(list(map(dict.get, run, repeat(name))) for name in names)
                text.add(trim(cells).with_columns(pl.int_range(line, line + len(run)).alias(LINE)))
    except UnicodeError as error:
        raise file.undecodable(error) from None
    except RecursionError:
        raise ReportError(
            "the JSON is nested too deeply to be a table", _SHAPES, Location(file.name)
        ) from None
    if not names:
        raise ReportError("the JSON holds no records", _SHAPES, Location(file.name))

    def batches(notes: list[Text]) -> Iterator[TextBatch]:
        for frame in text.batches():
            later_keys = {str(position) for position in range(len(names))}.difference(frame.columns)
            cells = frame.with_columns(pl.lit(None, pl.String).alias(key) for key in later_keys)
            yield TextBatch(file.name, cells, by_line=False, page=page if limit is None else None)

    return TextTable(list(names), batches, header=Location(file.name))


def _runs(
    records: Iterable[dict[str, Any]], names: dict[str, None]
) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """A batch's worth of records at a time, with the number of the first. `names` gains their keys."""
    run: list[dict[str, Any]] = []
    first, known = 1, set(names)
    for record in records:
        if not known.issuperset(record):
            names |= dict.fromkeys(record)
            known.update(record)
        run.append(record)
        if len(run) * len(names) >= BATCH_CELLS:
            yield first, run
            first, run = first + len(run), []
    if run:
        yield first, run


def _records(file: TextFile) -> tuple[Iterator[dict[str, Any]], Page | None]:
    documents = _documents(file)
    first = list(islice(documents, 2))
    if len(first) != 1:
        return _flattened(chain(first, documents), file), None
    records = _table_in(first[0], file)
    is_wrapped = records is not first[0] and bool(_lists_in(first[0]))
    return _flattened(records, file), page_of(first[0], len(records)) if is_wrapped else None


def _flattened(records: Iterable[Any], file: TextFile) -> Iterator[dict[str, Any]]:
    for record in records:
        if not isinstance(record, dict):
            raise ReportError(f"`{str(record)[:40]}` is not a record", _SHAPES, Location(file.name))
        yield dict(_flat(record)) if dict in map(type, record.values()) else record


def _documents(file: TextFile) -> Iterator[Any]:
    """One document for each line, or one for the whole file if its first line is not a document."""
    lines = (line for block in file.blocks() for line in block.decode().split("\n")[:-1])
    filled = ((number, line) for number, line in enumerate(lines, 1) if line and not line.isspace())
    for index, (number, line) in enumerate(filled):
        try:
            yield _decode(line, number, file)
        except ReportError:
            if index:
                raise
            yield _decode("\n".join([line, *lines]), number, file)


def _decode(text: str, line: int, file: TextFile) -> Any:
    try:
        return from_json(text, cache_strings="keys")
    except ValueError:
        pass  # The slower parser takes a few more documents, and names the line of a fault.
    try:
        return json.loads(text)
    except ValueError as error:
        raise ReportError(
            f"this is not valid JSON: {getattr(error, 'msg', error)}",
            "Correct the file, or save it again.",
            Location(file.name, line + getattr(error, "lineno", 1) - 1),
        ) from None


def _lists_in(wrapper: Any) -> list[list[Any]]:
    """The lists of records or rows in a wrapper, or else in the wrappers inside it."""
    parts = list(wrapper.values()) if isinstance(wrapper, dict) else wrapper
    if not isinstance(parts, list):
        return []
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict | list)]
    if lists or not isinstance(wrapper, dict):
        return lists
    return [
        each for part in parts if isinstance(part, dict) and not _is_column(part) for each in _lists_in(part)
    ]


def _is_column(part: dict[str, Any]) -> bool:
    """As pandas writes one, under the numbers of its rows."""
    return next(iter(part), "").isdecimal()


def _table_in(document: Any, file: TextFile) -> Sequence[Any]:
    """The records of a list, of columns, of rows under a header, or of the one list inside a wrapper."""
    parts = list(document.values()) if isinstance(document, dict) else document
    if not isinstance(parts, list) or not parts:
        return []
    tables = _lists_in(document)
    if isinstance(document, dict) and isinstance(document.get("columns"), list) and "data" in document:
        return _table_in([document["columns"], *document["data"]], file)
    if len(tables) == 1:
        return _table_in(tables[0], file)
    if tables:
        raise ReportError("the JSON holds more than one list of records", _SHAPES, Location(file.name))
    if all(isinstance(part, list) for part in parts):
        if len(set(map(len, parts))) > 1:
            raise ReportError("the lists in the JSON differ in length", _SHAPES, Location(file.name))
        names, rows = (
            (document, zip(*parts, strict=True)) if isinstance(document, dict) else (parts[0], parts[1:])
        )
        if len(set(map(str, names))) < len(names):
            raise ReportError("a column name appears more than once", "Rename one.", Location(file.name))
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    if isinstance(document, dict) and all(isinstance(part, dict) for part in parts):
        # As pandas writes by default: each column maps row labels to values.
        labels = {label: None for part in parts for label in part}
        return [{"": label, **{name: part.get(label) for name, part in document.items()}} for label in labels]
    return [document] if isinstance(document, dict) else parts


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value

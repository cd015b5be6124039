"""Reads the rows of a query, from SQLite or PostgreSQL."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.readers.postgres import postgres_result
from report.data.sources.readers.sql_result import QueryResult
from report.data.sources.readers.sqlite import sqlite_result
from report.data.sources.values.cells import TextBatch, TextTable, frames_of
from report.data.sources.values.names import distinct_names, given_types
from report.data.sources.values.spool import Spool
from report.data.sources.values.table import typed_source
from report.errors import Location, ReportError
from report.spec.model import ColumnType, DatasetSpec, Param
from report.text.phrases import Text


def query_source(spec: DatasetSpec, params: Mapping[str, Param]) -> Source:
    """The rows are typed by the same rules as a file's, except that the database's text stays text."""
    name, running = _run(spec, params)
    text, digest = Spool(), hashlib.sha256()
    with running as result:
        digest.update(repr(result.names).encode())
        is_empty = True
        for frame in frames_of(enumerate(islice(result.rows, spec.rows), 1), len(result.names)):
            digest.update(frame.write_csv(include_header=False).encode())
            text.add(frame)
            is_empty = False
    if is_empty:
        raise ReportError(
            "the query returned no rows", "Check its conditions and the values of its parameters."
        )

    def batches(notes: list[Text]) -> Iterator[TextBatch]:
        return (TextBatch(name, frame, by_line=False) for frame in text.batches())

    table = TextTable(result.names, batches, header=Location(name), decimal=".")
    origin = Origin(name, digest.hexdigest)
    source = typed_source(table, spec, origin)
    if codes := _codes(result, text, source, spec):
        return typed_source(table, replace(spec, types={**codes, **spec.types}), origin)
    return source


def _codes(result: QueryResult, text: Spool, source: Source, spec: DatasetSpec) -> dict[str, ColumnType]:
    """The columns of text that were taken for numbers, though `types` did not ask. Dates may stay dates."""
    names, schema = distinct_names(result.names, None)[0], source.frame.collect_schema()
    given, declared = given_types(spec, names), result.text_columns
    return {
        name: "text"
        for position, name in enumerate(names)
        if name not in given and name in schema and schema[name].is_numeric()
        if (_merges_as_numbers(text, str(position)) if declared is None else position in declared)
    }


def _merges_as_numbers(text: Spool, column: str) -> bool:
    """Whether it holds both 1.1 and 1.10. That is all there is to go by in SQLite.

    Its driver gives no declared types, and its own import stores every number as text.
    """
    cells, frame = pl.col(column), text.frame().select(column)
    padded = frame.filter(cells.str.ends_with("0")).filter(cells.str.contains(r"^\d+\.\d*[1-9]0+$"))
    return (
        not padded.select(cells.str.strip_chars_end("0"))
        .join(frame, column, "semi")
        .head(1)
        .collect()
        .is_empty()
    )


def _run(spec: DatasetSpec, params: Mapping[str, Param]) -> tuple[str, AbstractContextManager[QueryResult]]:
    query = spec.query or ""
    if spec.database_env:
        return "PostgreSQL", postgres_result(spec.database_env, query, params, spec.encoding)
    if re.search(r"://|password=", spec.database or ""):
        raise ReportError(
            "`database` takes a SQLite file, not a connection string",
            "Put the string in an environment variable, and name that with `database_env`.",
        )
    path = spec.folder / Path(spec.database or "").expanduser()
    if not path.is_file():
        raise ReportError(f"there is no database file `{spec.database}`", "Paths are relative to the spec.")
    return path.name, sqlite_result(path, query, params)

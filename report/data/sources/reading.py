"""Chooses the reader for a dataset. Those for rarer formats are imported only when needed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.cache import cached
from report.data.sources.files import digest, find_files, unreadable
from report.data.sources.formats import Format, format_of
from report.data.sources.layout.body import table_of
from report.data.sources.readers.decoding import open_text
from report.data.sources.readers.delimited import delimited_grid
from report.data.sources.readers.records import json_table
from report.data.sources.values.cells import LINE, NA, PlainColumns, TextBatch, TextTable
from report.data.sources.values.spool import temporary_folder
from report.data.sources.values.table import typed_source
from report.errors import ReportError, located
from report.spec.model import DatasetSpec, Param
from report.text.phrases import Phrase, Text

_LABELLED = (Format.STATISTICAL, Format.R, Format.GRETL)


def read_source(spec: DatasetSpec, params: Mapping[str, Param]) -> Source:
    is_address = (spec.path or "").lstrip().lower().startswith(("http://", "https://"))
    location = spec.inner.get("query" if spec.query else "path", spec.location)
    if location and (is_address or spec.query):
        location = replace(location, text="")  # The line may hold a token or a password.
    with located(location):
        try:
            if spec.query is not None:
                from report.data.sources.readers.sql import query_source

                return query_source(spec, params)
            if is_address:
                return _from_address(spec)
            if scheme := re.match(r"\s*([\w+:]{2,})://", spec.path or ""):
                raise ReportError(
                    f"`dataset` takes a file or an http(s) address, not a `{scheme[1]}` address",
                    "For PostgreSQL, keep the address in an environment variable, and give `query` and "
                    "`database_env: VARIABLE`. For SQLite, give `query` and `database: FILE`.",
                )
            origin, root = find_files(spec.path or "", spec.folder)
            read, found = partial(_from_files, origin.files, root, spec, origin), format_of(origin.files[0])
            if found is Format.COLUMNAR:
                return read()
            return cached(read, origin, spec, is_spooled=found not in _LABELLED)
        except OSError as error:
            raise unreadable(error) from None


def _from_address(spec: DatasetSpec) -> Source:
    from report.data.sources.download import download

    folder = temporary_folder()
    got = download(spec.path or "", Path(folder.name))
    spec = replace(spec, encoding=spec.encoding or got.encoding)
    source = _from_files([got.file], None, spec, Origin(got.name, digest([got.file])))
    return replace(source, keep_alive=(source.keep_alive, folder))


def _from_files(files: Sequence[Path], root: Path | None, spec: DatasetSpec, origin: Origin) -> Source:
    found = format_of(files[0])
    if found is Format.COLUMNAR:
        from report.data.sources.readers.columnar import columnar_source

        return columnar_source(files, root, spec, origin)
    if found in _LABELLED:
        if len(files) > 1:
            raise ReportError(
                f"`{origin.name}` matches {len(files)} files, whose labels could differ",
                "Name one Stata, SPSS, SAS, R or gretl file.",
            )
        return _from_labelled_file(files[0], found, spec, origin)
    names = [
        file.relative_to(root).as_posix() if root else spec.path if origin.files else origin.name
        for file in files
    ]
    faults: dict[str, ReportError] = {}
    tables = [_table(file, str(name), spec, faults) for file, name in zip(files, names, strict=True)]
    source = typed_source(tables[0] if len(tables) == 1 else _stacked(tables), spec, origin)
    return replace(source, faults={**source.faults, **faults})


def _from_labelled_file(file: Path, found: Format, spec: DatasetSpec, origin: Origin) -> Source:
    if found is Format.R:
        from report.data.sources.readers.r_data import r_source

        return r_source(file, spec, origin)
    if found is Format.GRETL:
        from report.data.sources.readers.gretl import gretl_source

        return gretl_source(file, spec, origin)
    from report.data.sources.readers.statistical import statistical_source

    return statistical_source(file, spec, origin)


def _table(file: Path, name: str, spec: DatasetSpec, faults: dict[str, ReportError]) -> TextTable:
    found = format_of(file)
    if found is Format.WORKBOOK:
        from report.data.sources.readers.workbook import workbook_table

        return workbook_table(file, name, spec, faults)
    if spec.sheet is not None:
        raise ReportError(f"`sheet` is set, but `{name}` is not a workbook", "Remove `sheet`.")
    text = open_text(file, name, spec.encoding)
    return (
        json_table(text, spec.rows)
        if found is Format.JSON
        else table_of(delimited_grid(text, spec.separator), spec)
    )


def _stacked(tables: Sequence[TextTable]) -> TextTable:
    """One under another, with their columns matched by name."""
    names = list(tables[0].names)
    for table in tables:
        if sorted(table.names) != sorted(names):
            raise ReportError(
                f"this file's columns ({', '.join(table.names)}) "
                f"differ from the first file's ({', '.join(names)})",
                "Narrow `path` to files with the same columns.",
                table.header,
            )

    plain = PlainColumns()

    def batches(notes: list[Text]) -> Iterator[TextBatch]:
        for table in tables:
            own_notes = list(table.notes)
            order = range(len(names)) if list(table.names) == names else [*map(table.names.index, names)]
            columns = [pl.col(str(old)).alias(str(new)) for new, old in enumerate(order)]
            table.plain.positions = frozenset(order[position] for position in plain.positions)
            for batch in table.batches(own_notes):
                yield replace(batch, cells=batch.cells.select(*columns, LINE))
                table.plain.positions = frozenset(order[position] for position in plain.positions)
            file = table.header.file if table.header else ""
            notes += [Phrase("sources.in_file", file=file, note=note) for note in own_notes]

    stacked = Phrase("sources.stacked", count=len(tables))
    return replace(tables[0], batches=batches, notes=(stacked,), missing=_missing_in(tables), plain=plain)


def _missing_in(tables: Sequence[TextTable]) -> tuple[str, ...]:
    """The marks that any file declares. `NA` needs them all to agree, as in another it may be a code."""
    marks = dict.fromkeys(mark for table in tables for mark in table.missing)
    return tuple(mark for mark in marks if mark != NA or all(NA in table.missing for table in tables))

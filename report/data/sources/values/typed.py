"""Fits a frame that came with types of its own to the few types that a report works with."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.values.cells import LINE, TextBatch, TextTable, trim
from report.data.sources.values.inferences import listed
from report.data.sources.values.names import distinct_names, given_types
from report.data.sources.values.table import typed_source
from report.errors import Location
from report.spec.model import ColumnType, DatasetSpec
from report.text.phrases import Phrase, Text


def conformed_source(frame: pl.LazyFrame, spec: DatasetSpec, origin: Origin) -> Source:
    """Stays lazy, unless `types` asks for a column to be read afresh."""
    schema = frame.collect_schema()
    names, faults = distinct_names(schema.names(), Location(origin.name))
    columns = {
        name: _conformed(pl.nth(position), dtype, spec.missing_marks(name))
        for position, (name, dtype) in enumerate(zip(names, schema.dtypes(), strict=True))
    }
    notes: list[Text] = []
    if left_out := [name for name, column in columns.items() if column is None]:
        notes.append(Phrase("sources.nested", count=len(left_out), columns=listed(left_out)))
    frame = frame.select(column.alias(name) for name, column in columns.items() if column is not None)
    if spec.rows is not None:
        frame = frame.head(spec.rows)
        notes.append(Phrase("sources.rows", count=spec.rows))
    source = Source(frame, origin, faults=faults, notes=tuple(notes))
    types = given_types(spec, frame.collect_schema().names())
    return _retyped(source, types, spec) if types else source


def widened(column: pl.Expr) -> pl.Expr:
    """Single precision as the decimal that was typed: 0.2, where a cast gives 0.20000000298.

    From 2²⁴ every value is a whole number, and is kept exactly.
    """
    shortest = column.cast(pl.String).cast(pl.Float64)
    return pl.when(column.abs() < 2**24).then(shortest).otherwise(column.cast(pl.Float64))


def with_index(frame: pl.DataFrame, index: Mapping[str, pl.Series]) -> tuple[pl.DataFrame, list[Text]]:
    """Puts first the times, units or row names that a file keeps apart from its columns, and says so."""
    taken = {name.casefold() for name in frame.columns}
    columns = []
    notes: list[Text] = []
    for role, values in index.items():
        name = role
        while name in taken:
            name += "_index"
        columns.append(values.alias(name))
        notes.append(Phrase(f"typed.{role if role in ('time', 'unit') else 'row_names'}", column=name))
    return pl.DataFrame([*columns, *frame]), notes


def _conformed(column: pl.Expr, dtype: pl.DataType, missing: tuple[str, ...]) -> pl.Expr | None:
    if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
        return None
    if dtype.is_numeric() or dtype == pl.Null:
        if dtype == pl.Float32:
            column = widened(column).fill_nan(None)
        elif not dtype.is_integer():
            column = column.cast(pl.Float64).fill_nan(None)
        elif dtype not in (pl.UInt64, pl.Int128, pl.UInt128):
            column = column.cast(pl.Int64)  # A square would overflow a narrow integer.
        marks = pl.Series(missing, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list()
        return pl.when(~column.cast(pl.Float64).is_in(marks)).then(column) if marks else column
    if dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if dtype == pl.Enum:
        return pl.when(~column.cast(pl.String).is_in(["", *missing])).then(column)
    if dtype in (pl.Boolean, pl.Date, pl.Datetime):
        return column
    return column.cast(pl.String).replace(list({"", *missing}), None)


def _retyped(source: Source, types: Mapping[str, ColumnType], spec: DatasetSpec) -> Source:
    chosen = source.frame.select(pl.col(name).alias(str(position)) for position, name in enumerate(types))
    text = chosen.with_columns(pl.col(pl.Float64).cast(pl.String).str.strip_suffix(".0")).cast(pl.String)

    def batches(notes: list[Text]) -> Iterator[TextBatch]:
        for frame in text.with_row_index(LINE, 1).collect_batches():
            yield TextBatch(source.origin.name, trim(frame), by_line=False)

    read = typed_source(TextTable(list(types), batches), replace(spec, types=types), source.origin)
    frame = pl.concat([source.frame.drop(types), read.frame], how="horizontal")
    return replace(
        read,
        frame=frame.select(source.frame.collect_schema().names()),
        faults={**read.faults, **source.faults},
        notes=(*source.notes, *read.notes),
    )

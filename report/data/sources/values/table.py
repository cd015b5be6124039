"""Gives types to a table of text, in one streamed pass."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.values.cells import TextBatch, TextTable, is_value
from report.data.sources.values.columns import ColumnReader
from report.data.sources.values.inferences import inferences
from report.data.sources.values.names import distinct_names, given_types
from report.data.sources.values.pages import check_pages
from report.data.sources.values.plans import ColumnPlan, ColumnPlanner, file_decimal, sample_of
from report.data.sources.values.spool import Spool
from report.errors import Location, ReportError
from report.spec.model import DatasetSpec
from report.text.phrases import Text


def typed_source(table: TextTable, spec: DatasetSpec, origin: Origin) -> Source:
    """Plans each column from the first batch, and reads again only if a later one overturns a plan."""
    names, faults = distinct_names(table.names, table.header)
    spec = replace(spec, missing=(*spec.missing, *table.missing))
    notes: list[Text] = []
    batches = table.batches(notes)
    if (first := next(batches, None)) is None:
        raise ReportError(
            "there are no rows of data",
            "Check that the file or the query is the right one.",
            Location(origin.name),
        )
    planner, plans = _first_plans(first, names, table, spec)
    batches = chain([first], batches)
    del first
    header_line = table.header.line if table.header else None
    while True:
        columns = [
            ColumnReader(name, i, plan, spec.missing_marks(name), header_line)
            for i, (name, plan) in enumerate(zip(names, plans, strict=True))
        ]
        spool = _read(_all_pages(batches, origin.name), columns, planner, table)
        if not any(column.better_plan for column in columns):
            break
        plans = [column.better_plan or column.plan for column in columns]
        notes = []
        table.plain.positions = frozenset()
        batches = table.batches(notes)
    for column in columns:
        column.finish()
    kept = [column for column, own in zip(columns, table.names, strict=True) if own or not column.is_empty]
    return Source(
        spool.frame().select(_typed_column(column) for column in kept),
        origin,
        faults={column.name: column.fault for column in kept if column.fault} | faults,
        notes=(*table.notes, *notes, *inferences(kept, table.names)),
        keep_alive=spool,
    )


def _first_plans(
    batch: TextBatch, names: Sequence[str], table: TextTable, spec: DatasetSpec
) -> tuple[ColumnPlanner, list[ColumnPlan]]:
    types = given_types(spec, names)
    cells = [batch.cells[str(position)] for position in range(len(names))]
    samples = [sample_of(each, spec.missing_marks(name)) for each, name in zip(cells, names, strict=True)]
    decimal = spec.decimal or table.decimal or file_decimal(samples, table.separator)
    planner = ColumnPlanner(table.separator, decimal, spec.date_format)
    return planner, [
        planner.plan(each, sample, types.get(name))
        for each, sample, name in zip(cells, samples, names, strict=True)
    ]


def _all_pages(batches: Iterator[TextBatch], name: str) -> Iterator[TextBatch]:
    """The same batches, checked at their end, since a glob may supply the pages that one file lacks."""
    pages, rows = {}, 0
    for batch in batches:
        rows += batch.cells.height
        if batch.page:
            pages[batch.file] = batch.page
        yield batch
    check_pages(pages.values(), rows, name)


def _read(
    batches: Iterator[TextBatch], columns: Sequence[ColumnReader], planner: ColumnPlanner, table: TextTable
) -> Spool:
    spool = Spool()
    numeric = [str(column.position) for column in columns if column.plan.type == "number"]
    # A header that comes again is known by its text, so under a name such as 2020 the text is kept.
    named = [column for column, name in zip(columns, table.names, strict=True) if not is_value(name)]
    # One batch is typed and stored while the next is split.
    with ThreadPoolExecutor(1) as pool:

        def store(batch: TextBatch) -> None:
            plain = batch.cells.select(pl.col(numeric).cast(pl.Float64, strict=False)).to_dict()
            spool.add(
                pl.DataFrame([column.read(batch, plain.get(str(column.position))) for column in columns])
            )
            for column in columns:
                _revise_plan(column, batch, planner)
            table.plain.positions = frozenset(column.position for column in named if column.is_plain)

        storing = None
        for batch in batches:
            if storing:
                storing.result()
            storing = pool.submit(store, batch)
        if storing:
            storing.result()
    return spool


def _revise_plan(column: ColumnReader, batch: TextBatch, planner: ColumnPlanner) -> None:
    if column.has_codes:
        column.better_plan = ColumnPlan("text")
    elif column.plan.provisional and not column.better_plan and not column.is_empty:
        cells = batch.cells[str(column.position)]
        plan = planner.plan(cells, sample_of(cells, column.missing), None)
        if plan == ColumnPlan("number", column.plan.decimal):
            column.plan = plan
        elif not plan.provisional:
            column.better_plan = plan


def _typed_column(column: ColumnReader) -> pl.Expr:
    values = pl.col(column.name)
    is_integer = column.plan.type == "number" and column.is_whole and not column.plan.provisional
    return values.cast(pl.Int64) if is_integer else values

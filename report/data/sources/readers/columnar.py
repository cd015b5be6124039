"""Scans Parquet and Arrow files, without reading them into memory.

polars does the scanning. pyarrow tells what polars drops, the order of categories, and copies the few
files that polars cannot open.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import parquet

from report.data.source import Origin, Source
from report.data.sources.values.calendars import pandas_period
from report.data.sources.values.spool import temporary_folder
from report.data.sources.values.typed import conformed_source, widened
from report.data.versions import bytes_if_small
from report.errors import Location, ReportError
from report.spec.model import DatasetSpec

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
#: The TypeError is pandas' own, which fails on the bins of `cut` in a process where it has written them.
_UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, pa.ArrowException, OSError, TypeError)


def columnar_source(paths: Sequence[Path], root: Path | None, spec: DatasetSpec, origin: Origin) -> Source:
    """Files may differ in the order and the width of their types. Folders such as `year=2020` under
    `root` become columns."""
    try:
        files = [_ColumnarFile(path) for path in paths]
        whole = _stacked(files, _partition_keys(paths, root), origin.name)
        whole.head(1).collect()
    except _UNREADABLE as error:
        raise ReportError(
            f"the data cannot be read as Parquet or Arrow: {str(error).splitlines()[0]}",
            "Check that the file is complete, or save it again.",
            Location(origin.name),
        ) from None
    source = conformed_source(whole, spec, origin)
    return replace(source, keep_alive=(source.keep_alive, [file.copy for file in files]))


class _ColumnarFile:
    """`copy` owns the folder of a file that had to be copied."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.copy: Any = None
        with path.open("rb") as file:
            start = file.read(6)
            self.is_stream = start.startswith(b"\xff\xff\xff\xff")
            self.is_parquet = not self.is_stream and start != b"ARROW1"
            file.seek(0)
            self.schema = parquet.read_schema(file) if self.is_parquet else self._open_arrow(file).schema

    def scan(self) -> pl.LazyFrame:
        # polars knows no zone such as +05:30, nor the -1 that pandas leaves under a missing category.
        has_categories = any(_is_foreign_dictionary(field) for field in self.schema)
        if any(_has_odd_offset(field.type) for field in self.schema) or (
            has_categories and not self.is_parquet
        ):
            frame = self._copied()
        elif self.is_stream:
            frame = pl.read_ipc_stream(self.path).lazy()
        elif self.is_parquet:
            frame = pl.scan_parquet(self.path, glob=False, hive_partitioning=False)
        else:
            frame = pl.scan_ipc(bytes_if_small(self.path), glob=False, hive_partitioning=False)
        types = enumerate(frame.collect_schema().items())
        return frame.select(_plain(frame, pl.nth(i), dtype).alias(name) for i, (name, dtype) in types)

    def categories(self) -> dict[str, list[str]]:
        """The order of each column of categories, where its writer chose one."""
        is_chosen = bool({b"pandas", b"r"} & set(self.schema.metadata or ()))
        found: dict[str, dict[str, None]] = {
            field.name: {}
            for field in self.schema
            if _is_foreign_dictionary(field)
            and field.type.value_type in (pa.string(), pa.large_string())
            and (is_chosen or field.type.ordered)
        }
        for batch in self._batches(list(found)) if found else ():
            for name, levels in found.items():
                levels |= dict.fromkeys(batch[name].dictionary.to_pylist())
        return {name: [level for level in levels if level is not None] for name, levels in found.items()}

    def _open_arrow(self, file: Any) -> Any:
        return (pa.ipc.open_stream if self.is_stream else pa.ipc.open_file)(file)

    def _batches(self, columns: list[str] | None = None) -> Iterator[Any]:
        with self.path.open("rb") as file:
            if self.is_parquet:
                yield from parquet.ParquetFile(file).iter_batches(2**20, columns=columns)
            elif self.is_stream:
                yield from self._open_arrow(file)
            else:
                reader = self._open_arrow(file)
                yield from map(reader.get_batch, range(reader.num_record_batches))

    def _copied(self) -> pl.LazyFrame:
        """With categories spelt out, and times as the clock at their offset showed them."""
        self.copy = temporary_folder()
        path = Path(self.copy.name, "copy.arrow")
        schema = pa.schema([field.with_type(_copied_type(field)) for field in self.schema])
        with pa.ipc.new_file(str(path), schema) as writer:
            for batch in self._batches():
                columns = [
                    column.dictionary_decode() if _is_foreign_dictionary(field) else column
                    for field, column in zip(self.schema, batch.columns, strict=True)
                ]
                writer.write_batch(pa.record_batch(columns, schema=schema))
        return pl.scan_ipc(path, glob=False).with_columns(
            pl.nth(position) + datetime.strptime(field.type.tz, "%z").utcoffset()
            for position, field in enumerate(self.schema)
            if _has_odd_offset(field.type)
        )


def _is_foreign_dictionary(field: Any) -> bool:
    """polars marks its own categories, and reads them back as they were."""
    is_own = any(key.startswith(b"_PL_") for key in field.metadata or ())
    return pa.types.is_dictionary(field.type) and not is_own


def _has_odd_offset(arrow_type: Any) -> bool:
    zone = (arrow_type.tz or "") if pa.types.is_timestamp(arrow_type) else ""
    return zone.startswith(("+", "-")) and not zone.endswith(":00")


def _copied_type(field: Any) -> Any:
    if _has_odd_offset(field.type):
        return pa.timestamp(field.type.unit)
    return field.type.value_type if _is_foreign_dictionary(field) else field.type


def _plain(frame: pl.LazyFrame, column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """In a type that can be stacked with another file's."""
    if dtype == pl.Float32:
        return widened(column)
    if not isinstance(dtype, pl.BaseExtension):
        return column
    column = column.ext.storage()
    if dtype.ext_name() == "pandas.period":
        return pandas_period(column, json.loads(dtype.ext_metadata() or "")["freq"])
    if dtype.ext_name() == "pandas.interval":
        closed = json.loads(dtype.ext_metadata() or "")["closed"]
        left, right = "[" if closed in ("left", "both") else "(", "]" if closed in ("right", "both") else ")"
        text = pl.format(left + "{}, {}" + right, column.struct[0], column.struct[1])
        levels = frame.select(text.sort_by(column).drop_nulls().unique(maintain_order=True)).collect()
        return text.cast(pl.Enum(levels.to_series()))
    return column


def _stacked(files: Sequence[_ColumnarFile], keys: Sequence[pl.Series], name: str) -> pl.LazyFrame:
    frames = [file.scan() for file in files]
    names = frames[0].collect_schema().names()
    for file, frame in zip(files[1:], frames[1:], strict=True):
        if differing := set(frame.collect_schema()) ^ set(names):
            raise ReportError(
                f"only one of `{files[0].path.name}` and `{file.path.name}` "
                f"has the column `{min(differing)}`",
                "Narrow `path` to files with the same columns.",
                Location(name),
            )
    frames = [
        frame.with_columns(
            pl.lit(key[index], key.dtype).alias(key.name) for key in keys if key.name not in names
        )
        for index, frame in enumerate(frames)
    ]
    orders = [file.categories() for file in files]
    ordered = {}
    for column in set(names).intersection(*orders):
        lists = sorted((order[column] for order in orders), key=len, reverse=True)
        # Sorted categories are what pandas makes of any text, such as a million names.
        if any(levels != sorted(levels) for levels in lists):
            ordered[column] = pl.Enum(list(dict.fromkeys(level for levels in lists for level in levels)))
    as_ordered = [pl.col(column).cast(pl.String).cast(dtype) for column, dtype in ordered.items()]
    return pl.concat([frame.with_columns(as_ordered) for frame in frames], how="diagonal_relaxed")


def _partition_keys(paths: Sequence[Path], root: Path | None) -> list[pl.Series]:
    """Each key's value for each file. polars' own reading would drop the zeros of `code=007`."""
    folders = [path.relative_to(root).parts[:-1] if root else () for path in paths]
    found = [dict(unquote(part).split("=", 1) for part in parts if "=" in part) for parts in folders]
    keys = []
    for name in dict.fromkeys(name for each in found for name in each):
        text = pl.Series(name, [each.get(name) for each in found], pl.String).replace(_NO_VALUE, None)
        numbers = text.cast(pl.Int64, strict=False)
        keys.append(numbers if numbers.cast(pl.String).equals(text) else text)
    return keys

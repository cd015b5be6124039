"""Reads a file, an address or a query into typed columns."""

import hashlib
from collections.abc import Mapping

import polars as pl

from report.data.source import Origin, Source
from report.errors import ReportError
from report.spec.model import DatasetSpec, Param


def read_source(spec: DatasetSpec, params: Mapping[str, Param]) -> Source:
    path = spec.folder / (spec.path or "")
    if not path.is_file():
        raise ReportError(f"there is no file `{spec.path}`", "Paths are relative to the spec.", spec.location)
    if path.suffix == ".parquet":
        frame = pl.scan_parquet(path, glob=False)
    else:
        frame = pl.read_csv(path, glob=False, infer_schema_length=None, null_values=["NA"]).lazy()
    origin = Origin(path.name, lambda: hashlib.sha256(path.read_bytes()).hexdigest(), (path,))
    return Source(frame.with_columns(pl.col(pl.Float64).fill_nan(None)), origin)

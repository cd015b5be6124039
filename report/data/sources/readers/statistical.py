"""Reads Stata, SPSS and SAS files, with their variable labels and value labels."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from report.data.source import Origin, Source
from report.data.sources.values.typed import conformed_source
from report.errors import Location, ReportError
from report.spec.model import DatasetSpec

_READERS: dict[str, Callable[..., tuple[Any, Any]]] = {
    ".dta": pyreadstat.read_dta,
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".por": pyreadstat.read_por,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}
#: Stata counts these periods from the start of 1960.
_MONTHS_IN_PERIOD = {"%tm": 1, "%tq": 3, "%th": 6}


def statistical_source(path: Path, spec: DatasetSpec, origin: Origin) -> Source:
    frame, about = _read(path, origin.name, spec.encoding)
    shown = {
        name: (code or "").replace("%-", "%")[:3] for name, code in about.original_variable_types.items()
    }
    frame = frame.with_columns(
        _period_start(name, _MONTHS_IN_PERIOD[code])
        for name, code in shown.items()
        if code in _MONTHS_IN_PERIOD
    )
    source = conformed_source(frame.lazy(), spec, origin)
    schema = source.frame.collect_schema()
    return replace(
        source,
        labels={name: label.strip() for name, label in about.column_names_to_labels.items() if label},
        value_labels={
            # Stata also labels its kinds of missing value, .a to .z.
            name: {float(code): label for code, label in labels.items() if not isinstance(code, str)}
            for name, labels in about.variable_value_labels.items()
            if name in schema and schema[name].is_numeric()
        },
    )


def _read(path: Path, name: str, encoding: str | None) -> tuple[pl.DataFrame, Any]:
    options: dict[str, Any] = {"encoding": encoding} if encoding else {}
    suffix = path.suffix.lower()
    try:
        with path.open("rb") as file:
            frame, about = _READERS[suffix](file, output_format="polars", **options)
        # SAS keeps value labels in a catalogue beside the data.
        catalogues = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
        if suffix == ".sas7bdat" and (catalogue := next(filter(Path.is_file, catalogues), None)):
            formats = pyreadstat.read_sas7bcat(catalogue, output_format="polars", **options)[1].value_labels
            about.variable_value_labels = {
                column: formats[used] for column, used in about.variable_to_label.items() if used in formats
            }
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise ReportError(
            f"the file cannot be read as {suffix}: {error}",
            "Check that it is complete. If it is old and in Chinese, add `encoding: gbk` or `big5`.",
            Location(name),
        ) from None
    return frame, about


def _period_start(name: str, months_in_period: int) -> pl.Expr:
    months = pl.col(name).cast(pl.Int64, strict=False) * months_in_period
    return pl.date(1960 + months // 12, months % 12 + 1, 1).alias(name)

"""Takes a polars or pandas frame that is already in memory."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.values.typed import conformed_source
from report.errors import ReportError
from report.language.nodes import value_text
from report.spec.model import DatasetSpec

NAME = "a data frame"


def frame_source(data: Any, spec: DatasetSpec) -> Source:
    frame, faults = _converted(data, [spec.time or "", *spec.time_parts])

    @cache
    def sha256() -> str:
        digest = hashlib.sha256()
        for part in frame.iter_slices(2**18):
            digest.update(part.rechunk().write_ipc(None).getbuffer())
        return digest.hexdigest()

    source = conformed_source(frame.lazy(), spec, Origin(NAME, sha256))
    return replace(
        source, faults={name: faults[name] for name in faults if name not in spec.types} | {**source.faults}
    )


def as_polars(data: Any) -> pl.DataFrame:
    """A polars or pandas frame, or a dict of columns. A column of mixed types is text."""
    return _converted(data)[0]


def _converted(data: Any, times: Collection[str] = ()) -> tuple[pl.DataFrame, dict[str, ReportError]]:
    """With the faults of columns, to be raised if they are used."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect(), {}
    if isinstance(data, dict):
        try:
            return pl.DataFrame(data, strict=False), {}
        except (TypeError, pl.exceptions.PolarsError) as error:
            raise ReportError(f"these columns make no table: {error}", "Give each the same length.") from None
    if not hasattr(data, "reset_index") or getattr(data, "ndim", None) != 2:
        raise ReportError(
            f"the data must be a polars or pandas frame, not {type(data).__name__}",
            "To read a file, name it in the spec: `dataset: FILE`.",
        )
    return _from_pandas(data, times)


def _from_pandas(frame: Any, times: Collection[str]) -> tuple[pl.DataFrame, dict[str, ReportError]]:
    """A named index, or one of times, becomes the first columns. Any other only numbers the rows."""
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns
    ]
    columns = [(name, frame.iloc[:, place]) for place, name in enumerate(names)]
    levels = []
    for place, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(place)
        name = "time" if name is None and hasattr(level, "year") else name
        if name is not None and str(name) not in names:
            names.append(str(name))
            levels.append((str(name), level.to_series()))
    if len(dict(columns)) < len(columns):
        twice = next(name for name in names if names.count(name) > 1)
        raise ReportError(f"the frame has two columns named `{twice}`", "Rename or drop one of them.")
    converted, faults = [], {}
    for name, values in (*levels, *columns):
        try:
            converted.append(_series(name, values, is_time=name in times))
        except (TypeError, ValueError, NotImplementedError):
            converted.append(
                pl.Series(name, values.map(str, na_action="ignore").tolist(), pl.String, strict=False)
            )
            faults[name] = ReportError(
                f"the column `{name}` mixes values of several types",
                "Convert it with `pandas.to_numeric` or `astype(str)`.",
            )
    return pl.DataFrame(converted), faults


def _series(name: str, values: Any, *, is_time: bool = False) -> pl.Series:
    """Categories are a factor even if they are numbers, as in R and statsmodels."""
    kind = str(values.dtype)
    if kind.startswith("period"):
        values = values.dt.to_timestamp()
    elif kind.startswith("Sparse"):
        values = values.sparse.to_dense()
    elif kind.startswith("interval"):
        return _series(name, values.astype("category"))
    elif getattr(values.dtype, "tz", None):
        values = values.dt.tz_localize(None)  # As the clock there showed it, so that a day stays that day.
    elif kind == "category" and values.cat.categories.dtype.kind not in ("iufbM" if is_time else "bM"):
        levels = list(map(value_text, values.cat.categories))
        return pl.Series(name, levels, pl.Enum(levels)).gather(
            pl.Series(values.cat.codes.to_numpy()).replace(-1, None)
        )
    elif kind == "category":
        values = values.astype(object).infer_objects()
    return pl.from_pandas(values.reset_index(drop=True).to_frame(name)).to_series()

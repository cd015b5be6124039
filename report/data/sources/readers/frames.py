"""Takes a polars or pandas frame that is already in memory."""

import hashlib
from functools import cache
from typing import Any

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.values.typed import conformed_source
from report.errors import ReportError
from report.spec.model import DatasetSpec

NAME = "a data frame"


def frame_source(data: Any, spec: DatasetSpec) -> Source:
    frame = as_polars(data)

    @cache
    def sha256() -> str:
        digest = hashlib.sha256()
        for part in frame.iter_slices(2**18):
            digest.update(part.rechunk().write_ipc(None).getbuffer())
        return digest.hexdigest()

    return conformed_source(frame.lazy(), spec, Origin(NAME, sha256))


def as_polars(data: Any) -> pl.DataFrame:
    """A polars or pandas frame, or a dict of columns."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect()
    if isinstance(data, dict):
        try:
            return pl.DataFrame(
                {name: [v] if isinstance(v, str | int | float) else v for name, v in data.items()},
                strict=False,
            )
        except (TypeError, pl.exceptions.PolarsError) as error:
            raise ReportError(f"these columns make no table: {error}", "Give each the same length.") from None
    if not hasattr(data, "reset_index") or getattr(data, "ndim", None) != 2:
        raise ReportError(
            f"the data must be a polars or pandas frame, not {type(data).__name__}",
            "To read a file, name it in the spec: `dataset: FILE`.",
        )
    return _from_pandas(data)


def _from_pandas(frame: Any) -> pl.DataFrame:
    """A named index, or one of times, becomes the first columns. Any other only numbers the rows."""
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns
    ]
    columns = [(name, frame.iloc[:, place]) for place, name in enumerate(names)]
    for place, name in reversed(list(enumerate(frame.index.names))):
        level = frame.index.get_level_values(place)
        name = "time" if name is None and hasattr(level, "year") else name
        if name is not None and str(name) not in names:
            columns.insert(0, (str(name), level.to_series()))
    if len(dict(columns)) < len(columns):
        twice = next(name for name in names if names.count(name) > 1)
        raise ReportError(f"the frame has two columns named `{twice}`", "Rename or drop one of them.")
    return pl.DataFrame([_series(name, values) for name, values in columns])


def _series(name: str, values: Any) -> pl.Series:
    kind = str(values.dtype)
    if kind.startswith("period"):
        values = values.dt.to_timestamp()
    elif getattr(values.dtype, "tz", None):
        values = values.dt.tz_localize(None)  # As the clock there showed it, so that a day stays that day.
    elif kind == "category" and values.cat.categories.dtype.kind not in "iufbM":
        levels = list(map(str, values.cat.categories))
        return pl.Series(name, levels, pl.Enum(levels)).gather(
            pl.Series(values.cat.codes.to_numpy()).replace(-1, None)
        )
    elif kind == "category":
        values = values.astype(object).infer_objects()
    try:
        return pl.from_pandas(values.reset_index(drop=True).to_frame(name)).to_series()
    except (TypeError, ValueError, NotImplementedError):
        raise ReportError(
            f"the column `{name}` mixes values of several types",
            "Convert it with `pandas.to_numeric` or `astype(str)`, or drop it.",
        ) from None

"""Each column's count, range, mean and spread, which several checks and the results all ask for."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl

from report.language.values import type_of


class Summary(NamedTuple):
    """`n` counts the values that are not missing. What a type lacks, such as the mean of text, is None."""

    n: int
    min: Any = None
    max: Any = None
    mean: float | None = None
    sd: float | None = None


class Summaries:
    """Those of one frame. A column is read once, when it is first asked for."""

    def __init__(self, frame: pl.LazyFrame, schema: pl.Schema) -> None:
        self.frame, self._schema = frame, schema
        self._known: dict[str, Summary] = {}

    def of(self, names: Iterable[str]) -> dict[str, Summary]:
        names = list(names)
        new = [name for name in dict.fromkeys(names) if name not in self._known]
        measures = {(name, key): expr for name in new for key, expr in self._measures(name).items()}
        if measures:
            named = (expr.alias(str(place)) for place, expr in enumerate(measures.values()))
            found: dict[str, dict[str, Any]] = {name: {} for name in new}
            for (name, key), value in zip(measures, self.frame.select(named).collect().row(0), strict=True):
                found[name][key] = value
            self._known |= {name: Summary(**values) for name, values in found.items()}
        return {name: self._known[name] for name in names}

    def _measures(self, name: str) -> dict[str, pl.Expr]:
        column, kind = pl.col(name), type_of(self._schema[name])
        measures = {"n": column.count()}
        if kind in ("number", "date"):
            measures |= {"min": column.min(), "max": column.max()}
        if kind in ("number", "logical"):
            number = column.cast(pl.Float64)
            measures |= {"mean": number.mean(), "sd": number.std()}
        return measures

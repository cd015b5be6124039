"""What a dataset remembers about a column beyond its values."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from report.errors import ReportError
from report.language.nodes import Node
from report.text.phrases import Text

if TYPE_CHECKING:
    from report.data.dataset import Dataset


@dataclass(frozen=True)
class Recipe:
    """The expression that made a column, and the data as they were then.

    `demeaned_by` is set by demeaning alone: the grouping columns, or () for the overall mean.
    """

    node: Node
    before: Dataset
    demeaned_by: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Column:
    """`key` follows the column through renaming. `fault` is raised when the column is used."""

    label: str = ""
    unit: str = ""
    value_labels: Mapping[float, str] = field(default_factory=dict)
    is_factor: bool = False
    first_levels: tuple[str, ...] = ()
    recipe: Recipe | None = None
    fault: ReportError | None = None
    key: uuid.UUID = field(default_factory=uuid.uuid4)


@dataclass(frozen=True)
class Lost:
    """Rows that were left out, and why."""

    reason: Text
    rows: int


def has_long_codes(frame: pl.LazyFrame, name: str, dtype: pl.DataType) -> bool:
    """Whether a column's integers are so long that two of them would become one floating-point number."""
    if dtype not in (pl.Int64, pl.UInt64, pl.Int128, pl.UInt128):
        return False
    # Plain comparisons, which Parquet's own statistics can answer with no row read.
    long = frame.select(name).filter((pl.col(name) >= 2**53) | (pl.col(name) <= -(2**53)))
    codes = long.unique().collect().to_series()
    return codes.cast(pl.Float64).n_unique() < len(codes)

"""A first look at a user's data: their time, their unit, and the columns that a model could use."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import polars as pl

from report.data.calendar_parts import calendar_part, parts_among, with_date
from report.data.dataset import Dataset
from report.data.date_layouts import looks_like_period
from report.data.index import PERIOD
from report.data.sources.layout.body import UnclearEnd
from report.errors import ReportError
from report.spec.model import DatasetSpec

_TIME = re.compile(
    r"year|yr|date|time|period|quarter|month|jahr|datum|年份?|年度|日期|时间|時間|期间|月份|季度", re.I
)
_IDENTIFIER = re.compile(
    r"V\d+|(?:.*[ _.])?(?:id|code|no)|rownames|.*(?:代码|代碼|编号|編號|序号|序號)", re.I
)
_BARE = re.compile(r"(?!(?:true|false|null)$)(?:[^\W\d]|\.\./)(?:[\w./ -]*\w)?", re.I)
_FORMULA = re.compile(r"\$?[^\W\d][\w.]* ~ [\w.$()+| ]*[\w)]")
_ROWS_LOOKED_AT = 200_000


@dataclass(frozen=True)
class FirstLook:
    """`frame` has the first rows of the usable columns. `periods` are those of a table with one for each."""

    data: Dataset
    frame: pl.DataFrame
    periods: Sequence[str]
    time: tuple[str, ...]
    unit: str | None

    def measures(self, most: int, *, within: bool = False) -> list[str]:
        """Columns of numbers that vary, and that share enough rows to fit a line to.

        With `within`, they vary within a panel's units too.
        """
        chosen: list[str] = []
        for name, dtype in self.frame.schema.items():
            is_key = (
                name in (*self.time, self.unit) or _is_time_name(name) or bool(_IDENTIFIER.fullmatch(name))
            )
            if within and self.unit and not is_key:
                is_key = self.frame.n_unique([self.unit, name]) == self.frame.n_unique(self.unit)
            if dtype.is_numeric() and not is_key and "`" not in name and len(chosen) < most:
                rows = self.frame.select(*chosen, name).drop_nulls().cast(pl.Float64)
                if rows.height >= len(chosen) + 4 and all(
                    c.n_unique() > 2 and c.is_finite().all() for c in rows
                ):
                    chosen.append(name)
        return chosen


def look_at(path: str, folder: Path) -> FirstLook:
    data = _load(_source(path, folder))
    usable = [name for name, column in data.columns.items() if not column.fault]
    frame = data.frame.select(usable).head(_ROWS_LOOKED_AT).collect()
    periods = [name for name in data.names if looks_like_period(name)]
    is_wide = 1 < len(periods) < len(data.names) and 2 * len(periods) >= len(data.names)
    time, unit = ((), None) if is_wide or data.rows > frame.height else _panel(data, frame)
    return FirstLook(data, frame, periods if is_wide else (), time, unit)


def _source(path: str, folder: Path) -> DatasetSpec:
    """The file or, if it is a SQLite database, its first table."""
    if Path(path).suffix.lower() not in (".db", ".sqlite", ".sqlite3"):
        return DatasetSpec(path=path, folder=folder)
    query = "select name from sqlite_master where type in ('table', 'view') and name not glob 'sqlite_*'"
    tables = DatasetSpec(database=path, query=query, types={"name": "text"}, folder=folder)
    name = Dataset.load(tables, {}).frame.collect()["name"][0].replace('"', '""')
    return replace(tables, query=f'select * from "{name}"', types={})


def _load(spec: DatasetSpec) -> Dataset:
    try:
        return Dataset.load(spec, {})
    except UnclearEnd as error:
        return Dataset.load(replace(spec, rows=error.rows), {})


def as_yaml(text: str) -> str:
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return text if _BARE.fullmatch(text) or _FORMULA.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _panel(data: Dataset, frame: pl.DataFrame) -> tuple[tuple[str, ...], str | None]:
    """A time, and a unit if it needs one, that tell every row apart."""
    named = [name for name, dtype in frame.schema.items() if dtype.is_temporal() or _is_time_name(name)]
    parts = parts_among(frame.columns)
    # A month is no time without its year.
    times = [
        (name,)
        for name in named
        if frame.schema[name].is_temporal() or not any(name in each[1:] for each in parts)
    ] + parts
    units = [
        name
        for name, dtype in frame.schema.items()
        if (dtype == pl.String or dtype.is_integer()) and not _is_time_name(name)
    ][:8]
    for unit, time in product([None, *units], times):
        keys = frame.select(*time, *filter(None, [unit]))
        units_found = frame[unit].n_unique() if unit else 1
        if 2 * units_found > frame.height or keys.drop_nulls().n_unique() < frame.height:
            continue
        # A unit recurs, and most units are seen in most periods.
        if units_found * _count_periods(data, time, unit) in range(1, 3 * frame.height + 1):
            return time, unit
    return (), None


def _is_time_name(name: str) -> bool:
    return bool(_TIME.fullmatch(name) or calendar_part(name))


def _count_periods(data: Dataset, time: tuple[str, ...], unit: str | None) -> int:
    """Zero if these columns are no time, or give a unit two rows in one period."""
    name = "_".join(time)
    try:
        frame = with_date(data.frame, time, name) if time[1:] and name not in data.names else data.frame
        indexed = replace(data, frame=frame, spec=replace(data.spec, time=name, unit=unit)).reshaped(frame)
        indexed.require_time_order("")
    except ReportError:
        return 0
    return int(indexed.frame.select(pl.col(PERIOD).n_unique()).collect().item())

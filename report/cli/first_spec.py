"""Looks at a user's data and words a first, commented spec for them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path

import polars as pl

from report.data.calendar_parts import calendar_part, parts_among, with_date
from report.data.dataset import Dataset
from report.data.date_layouts import looks_like_period
from report.data.index import PERIOD
from report.data.sources.layout.body import UnclearEnd
from report.errors import ReportError
from report.language.nodes import quoted, value_text
from report.spec.model import ColumnType, DatasetSpec

_TIME = re.compile(
    r"year|yr|date|time|period|quarter|month|jahr|datum|年份?|年度|日期|时间|時間|期间|月份|季度", re.I
)
_IDENTIFIER = re.compile(
    r"V\d+|(?:.*[ _.])?(?:id|code|no)|rownames|.*(?:代码|代碼|编号|編號|序号|序號)", re.I
)
_BARE = re.compile(r"(?!(?:true|false|null)$)(?:[^\W\d]|\.\./)(?:[\w./ -]*\w)?", re.I)
_SOURCE_KEYS = ("path", "database", "query")
_ROWS_LOOKED_AT = 200_000
_COLUMNS_LISTED = 40


@dataclass(frozen=True)
class _Panel:
    time: tuple[str, ...] = ()
    unit: str | None = None


def first_spec(path: str, title: str, folder: Path) -> str:
    data = _load(_source(path, folder))
    usable = [name for name, column in data.columns.items() if not column.fault]
    frame = data.frame.select(usable).head(_ROWS_LOOKED_AT).collect()
    periods = [name for name in data.names if looks_like_period(name)]
    is_wide = 1 < len(periods) < len(data.names) and 2 * len(periods) >= len(data.names)
    panel = _Panel() if is_wide or data.rows > frame.height else _panel(data, frame)
    lines = chain(
        _introduction(data),
        [f"title: {_yaml(title)}"],
        [
            "# language: zh-Hans    # or zh-Hant, for a report in Chinese",
            "",
            "dataset:",
            *(f"  {key}: {_yaml(text)}" for key in _SOURCE_KEYS if (text := getattr(data.spec, key))),
        ],
        _dataset_options(data, panel, describes_all=is_wide or len(_measures(frame, panel)) < 2),
        _reshaping(data, periods) if is_wide else _model(frame, panel),
        ["# With no `outputs`, a complete report is laid out for you. `report plugins` lists every step."],
    )
    return "\n".join(lines) + "\n"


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


def _yaml(text: str) -> str:
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return text if _BARE.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _comment(text: str, indent: str = "") -> Iterator[str]:
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in text.splitlines())
    return (f"{indent}# {line}".rstrip() for line in printable)


def _introduction(data: Dataset) -> Iterator[str]:
    yield from _comment(f"A first spec for {data.origins[0].name}: {data.rows:,} rows, with these columns.")
    for name in data.names[:_COLUMNS_LISTED]:
        dtype, label = data.schema[name], data.columns[name].label
        kind = "number" if dtype.is_numeric() else "date" if dtype.is_temporal() else "categories"
        yield from _comment(f"  {quoted(name)} ({kind})" + (f": {label}" if label else ""))
    if len(data.names) > _COLUMNS_LISTED:
        yield f"#   and {len(data.names) - _COLUMNS_LISTED:,} more"
    for note in data.notes:
        yield from _comment(str(note))
    yield ""


def _dataset_options(data: Dataset, panel: _Panel, *, describes_all: bool) -> Iterator[str]:
    if data.spec.rows:
        yield f"  rows: {data.spec.rows}    # a total or another table seems to follow these"
    if panel.time:
        time = ", ".join(map(_yaml, panel.time))
        time = f"[{time}]" if panel.time[1:] else time
        yield f"  time: {time}    # orders the rows, for lags and autocorrelation"
    if panel.unit:
        yield f"  unit: {_yaml(panel.unit)}    # each has its own series: a panel"
    yield f"  # labels: {{{_yaml(data.names[-1])}: The name that readers see}}"
    yield from _missing_codes(data)
    faults = {name: column.fault for name, column in data.columns.items() if column.fault}
    for fault in list(dict.fromkeys(map(str, faults.values())))[:3]:
        yield from _comment(f"To be settled before the column is used as numbers:\n{fault}", "  ")
    if faults and describes_all:
        # With no model every column is used, so this must build, and no type mends a repeated name.
        types: dict[str, ColumnType] = dict.fromkeys(faults, "text")
        retyped = Dataset.load(replace(data.spec, types=types), {})
        for name in faults:
            retyped.resolve(name)
        yield f"  types: {{{', '.join(f'{_yaml(name)}: text' for name in types)}}}"
    yield ""


def _missing_codes(data: Dataset) -> Iterator[str]:
    suspects = [each for column in data.columns.values() for each in column.find_codes()]
    if suspects:
        yield "  missing:    # these look like codes for a missing value; write [] if they are real values"
    for each in suspects:
        codes = ", ".join(map(value_text, each.codes))
        yield f"    {_yaml(each.column)}: [{codes}]    # the others run from {each.low:g} to {each.high:g}"


def _panel(data: Dataset, frame: pl.DataFrame) -> _Panel:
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
            return _Panel(time, unit)
    return _Panel()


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


def _measures(frame: pl.DataFrame, panel: _Panel) -> list[str]:
    """Columns of numbers that vary, and that share enough rows to fit a line to."""
    chosen: list[str] = []
    for name, dtype in frame.schema.items():
        is_key = name in (*panel.time, panel.unit) or _is_time_name(name) or _IDENTIFIER.fullmatch(name)
        if dtype.is_numeric() and not is_key and "`" not in name and len(chosen) < 2:
            rows = frame.select(*chosen, name).drop_nulls().cast(pl.Float64)
            if rows.height >= 5 and all(each.n_unique() > 2 and each.is_finite().all() for each in rows):
                chosen.append(name)
    return chosen


def _model(frame: pl.DataFrame, panel: _Panel) -> Iterator[str]:
    if len(measures := _measures(frame, panel)) < 2:
        yield "# With no models, the report describes the data. A model is written so:"
        yield from ("# models:", "#   first: outcome ~ regressor + another", "")
        return
    formula = " ~ ".join(map(quoted, measures))
    yield from ("# transforms:", f"#   - log: [{_yaml(measures[1])}]", "", "models:", "  first:")
    yield "    # Just the first two numeric columns. Put your outcome on the left; join regressors with +."
    yield f"    formula: {formula if '`' not in formula and _BARE.fullmatch(measures[0]) else _yaml(formula)}"
    yield f"    # se: {{cluster: {_yaml(panel.unit)}}}" if panel.unit else "    # se: robust"
    yield ""


def _reshaping(data: Dataset, periods: Sequence[str]) -> Iterator[str]:
    keep = ", ".join(_yaml(name) for name in data.names if name not in periods)
    yield "# There is a column for each period. To make a panel, remove the # marks below,"
    yield "# and add `time: period` and `unit: COLUMN` to the dataset."
    yield from ("# transforms:", f"#   - longer: {{keep: [{keep}], names_to: period, values_to: value}}", "")

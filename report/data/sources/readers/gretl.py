"""Reads gretl's .gdt files: XML, gzipped or not, laid out as in gretl's gretldata.dtd."""

import gzip
import re
import zlib
from dataclasses import replace
from datetime import date
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.values.calendars import from_days, regular_times
from report.data.sources.values.labelled import labelled_source
from report.data.sources.values.typed import with_index
from report.errors import Location, ReportError
from report.spec.model import DatasetSpec

_DAY = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
#: Frequencies that count the days in a week, or the weeks in a year.
_CALENDAR = (5, 6, 7, 52)


def gretl_source(path: Path, spec: DatasetSpec, origin: Origin) -> Source:
    content = path.read_bytes()
    try:
        root = ElementTree.fromstring(gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
        if root.tag != "gretldata" or root.get("binary"):
            raise ValueError("it holds no gretl data as text")
        variables = {each.attrib["name"]: each for each in root.iterfind("variables/variable")}
        # Old files list single numbers among the variables, with no place in the rows.
        names = [name for name, each in variables.items() if each.get("role") != "scalar"]
        frame = _values(root, names)
        index = _index(root, frame)
    except (
        *(ElementTree.ParseError, ValueError, LookupError, ZeroDivisionError),
        *(EOFError, gzip.BadGzipFile, zlib.error, pl.exceptions.PolarsError),
    ) as error:
        raise ReportError(
            f"the file cannot be read as gretl data: {str(error).splitlines()[0]}",
            "Check that it is complete, or save it again from gretl as .gdt.",
            Location(origin.name),
        ) from None
    frame, notes = with_index(frame.drop("unit__", "time__", strict=False), index)
    labels = {name: each.get("label") or each.get("displayname", "") for name, each in variables.items()}
    source = labelled_source(frame, labels, {}, spec, origin)
    return replace(source, notes=(*notes, *source.notes))


def _values(root: Element, names: list[str]) -> pl.DataFrame:
    rows = pl.Series([row.text or "" for row in root.iterfind("observations/obs")], dtype=pl.String)
    about = root.findall("observations")[0].attrib
    cells = rows.str.replace_all(",", ".", literal=True).str.extract_all(r"\S+")
    if len(rows) != int(about["count"]) or (cells.list.len() != len(names)).any():
        raise ValueError(
            f"it does not hold the {about['count']} rows of {len(names)} values that it declares"
        )
    strings = {table.get("owner"): table.text or "" for table in root.iterfind("string-tables/valstrings")}
    columns = []
    for position, name in enumerate(names):
        column = (
            cells.list.get(position).replace(list({"NA", about.get("missval", "NA")}), None).cast(pl.Float64)
        )
        if name in strings:
            quoted = re.findall(r'"((?:\\"|[^"])*)"', strings[name])
            levels = pl.Series([text.replace('\\"', '"') for text in quoted], dtype=pl.String)
            column = levels.gather((column - 1).cast(pl.UInt32)).cast(
                pl.Enum(levels.unique(maintain_order=True))
            )
        elif ((column == column.round()) & (column.abs() < 2**53)).all():
            column = column.cast(pl.Int64)
        columns.append(column.alias(name))
    return pl.DataFrame(columns)


def _index(root: Element, frame: pl.DataFrame) -> dict[str, pl.Series]:
    """The units, times and row labels that gretl keeps outside the variables."""
    structure, row = root.get("type", ""), pl.int_range(frame.height)
    frequency = int(root.get("frequency", "1").removeprefix("special").lstrip(":") or 1)
    marks = pl.Series([each.get("label") for each in root.iterfind("observations/obs")], dtype=pl.String)
    index = {} if marks.is_null().all() else {"obs": pl.lit(marks)}
    if structure == "time-series":
        if index and marks.str.contains(f"^{_DAY.pattern}$").all():
            # Trading days are listed, since holidays are left out.
            index = {"time": pl.lit(marks).str.replace_all("/", "-").str.to_date("%Y-%m-%d")}
        else:
            index["time"] = _times(root.get("startobs", "1"), frequency, row)
    elif structure.startswith("stacked"):
        # `frequency` is the length of a block: one unit's periods, or one period's units.
        unit, step = row // frequency, row % frequency
        if structure == "stacked-cross-section":
            unit, step = step, unit
        if "unit__" in frame and "time__" in frame:  # An unbalanced panel, saved without its empty rows.
            unit, step = pl.col("unit__") - 1, pl.col("time__") - 1
        panel = next((each.attrib for each in root.iterfind("panel-info")), {})
        index["unit"] = unit + 1
        index["time"] = _times(panel.get("time-start", "1"), int(panel.get("time-frequency", 1)), step)
    return frame.select(**index).to_dict()


def _times(start: str, frequency: int, steps: pl.Expr) -> pl.Expr:
    """`start` is as in 1990, 1990:2, 1990.02 or 1990-01-31. A panel may give a day's number instead."""
    if frequency in _CALENDAR and (
        (day := _DAY.fullmatch(start)) or (start.isdigit() and int(start) > 100_000)
    ):
        first = date(*map(int, day.groups())) if day else date.fromordinal(int(start))
        if frequency == 52:
            return from_days(7 * steps, first)
        weekday = first.weekday()
        return from_days((steps + weekday) // frequency * 7 + (steps + weekday) % frequency - weekday, first)
    year, point, period = re.split(r"([:.])|$", start, maxsplit=1)
    if point == "." and frequency == 12:
        period = period.ljust(2, "0")  # As a number, October is 1990.1.
    if frequency == 10 and int(year) >= 1000:  # Decades.
        return regular_times(float(year), 0.1, steps)
    return regular_times(int(year) + (int(period or 1) - 1) / frequency, frequency, steps)

"""Reads R's .rds and .RData files. They are parsed as data: no R code in them is run.

rdata's own conversion drops labels, and goes through pandas, so only its parser is used.
"""

import lzma
import re
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import numpy as np
import polars as pl
from rdata.parser import CharFlags, RObject, RObjectType, parse_data

from report.data.source import Origin, Source
from report.data.sources.values.calendars import from_days, from_months, from_seconds, regular_times
from report.data.sources.values.inferences import listed
from report.data.sources.values.labelled import labelled_source
from report.data.sources.values.typed import with_index
from report.errors import Location, ReportError, suggest
from report.spec.encodings import codec_named, guess_encoding
from report.spec.model import DatasetSpec
from report.text.phrases import Phrase

_NUMBERS = {RObjectType.LGL: pl.Boolean, RObjectType.INT: pl.Int64, RObjectType.REAL: pl.Float64}
#: What rdata and the decompressors raise for a damaged file, or for a kind of object that rdata lacks.
_UNREADABLE = (
    *(NotImplementedError, ValueError, LookupError, EOFError, OSError, AssertionError, RecursionError),
    *(TypeError, zlib.error, lzma.LZMAError),
)


@dataclass(frozen=True)
class _RValue:
    """An R object. `encoding` is that of any text which does not state its own, if it is known."""

    node: RObject
    encoding: str | None

    def child(self, node: RObject) -> "_RValue":
        return _RValue(node.referenced_object or node, self.encoding)

    def pairs(self, node: RObject | None) -> Iterator[tuple[str, "_RValue"]]:
        while node is not None and node.info.type is RObjectType.LIST and node.tag is not None:
            yield str(self.decoded([self.child(node.tag).node.value])[0]), self.child(node.value[0])
            node = node.value[1]

    def decoded(self, strings: list[RObject]) -> list[str | None]:
        stated = CharFlags.UTF8.value | CharFlags.ASCII.value
        latin = CharFlags.LATIN1.value
        native = self.encoding
        if native is None:
            unstated = {s.value: None for s in strings if s.value and not s.info.gp & (stated | latin)}
            native = guess_encoding(b"\n".join(unstated)) if unstated else None
        return [
            None
            if s.value is None
            else s.value.decode(
                "utf-8" if s.info.gp & stated else "cp1252" if s.info.gp & latin else native or "utf-8"
            )
            for s in strings
        ]

    @cached_property
    def attributes(self) -> dict[str, "_RValue"]:
        return dict(self.pairs(self.node.attributes))

    def get(self, attribute: str) -> list[Any]:
        return self.attributes[attribute].stored.to_list() if attribute in self.attributes else []

    @property
    def is_vector(self) -> bool:
        return self.node.info.type in (*_NUMBERS, RObjectType.STR)

    @property
    def is_table(self) -> bool:
        if self.is_vector:
            return len(self.get("dim")) == 2 or bool({"tsp", "index"} & self.attributes.keys())
        return "data.frame" in self.get("class")

    @property
    def members(self) -> list[tuple[str, "_RValue"]]:
        nodes = self.node.value if self.node.info.type is RObjectType.VEC else []
        names = self.get("names") or [""] * len(nodes)
        return [(name or "", self.child(node)) for name, node in zip(names, nodes, strict=False)]

    @cached_property
    def stored(self) -> pl.Series:
        """The vector's elements, whatever its class. Empty if it is no vector."""
        if self.node.info.type is RObjectType.STR:
            return pl.Series(self.decoded(self.node.value), dtype=pl.String)
        if not self.is_vector:
            return pl.Series([])
        values = np.ma.getdata(self.node.value)
        series = pl.Series(values.astype(values.dtype.newbyteorder("="))).cast(_NUMBERS[self.node.info.type])
        return series.scatter(np.flatnonzero(np.ma.getmaskarray(self.node.value)), None)

    def series(self) -> pl.Series:
        """The vector as its class means it."""
        values, classes, column = self.stored, self.get("class"), pl.first()
        if "factor" in classes:
            levels = pl.Series(self.get("levels"), dtype=pl.String)
            return levels.gather(values - 1).cast(pl.Enum(levels.drop_nulls().unique(maintain_order=True)))
        if "integer64" in classes:
            return pl.Series(values.to_numpy().view(np.int64)).replace(-(2**63), None)
        if "Date" in classes:
            column = from_days(column)
        elif "POSIXct" in classes:
            column = _local_time(column, self.get("tzone"))
        elif {"yearmon", "yearqtr"} & set(classes):
            column = from_months((column * 12).round(), 0)
        elif "haven_labelled_spss" in classes:
            declared = column.is_in(self.get("na_values"))
            if bounds := self.get("na_range"):
                declared |= column.is_between(*bounds)
            column = pl.when(~declared).then(column)
        return values.to_frame().select(column).to_series()


def r_source(path: Path, spec: DatasetSpec, origin: Origin) -> Source:
    try:
        objects = _objects(path, spec.encoding)
        described = _descriptions(objects, spec.sheet)
        tables = {name: value for name, value in objects.items() if value.is_table}
        chosen = _chosen(list(tables), spec.sheet, origin) if tables else ""
        members = _columns(tables[chosen], chosen) if tables else _loose_vectors(objects, origin)
        table = tables.get(chosen)
        described |= dict(zip(table.get("names"), table.get("var.labels"), strict=False)) if table else {}
        labels = {name: next(iter(value.get("label")), described.get(name, "")) for name, _, value in members}
        value_labels = {
            name: dict(zip(codes.stored.cast(pl.Float64), codes.get("names"), strict=False))
            for name, series, value in members
            if (codes := value.attributes.get("labels")) and series.dtype.is_numeric()
        }
        frame = pl.DataFrame([series.alias(name) for name, series, _ in members])
        frame, notes = with_index(frame, _index(table, frame.height) if table else {})
    except UnicodeError:
        remedy = "Name its encoding under `dataset`, such as `encoding: gbk` or `big5`."
        raise ReportError("the file's text cannot be decoded", remedy, Location(origin.name)) from None
    except (*_UNREADABLE, pl.exceptions.PolarsError) as error:
        raise ReportError(
            f"the file cannot be read as R data ({str(error).partition(chr(10))[0]})",
            "Check that it is complete, or save the data frame alone with saveRDS().",
            Location(origin.name),
        ) from None
    if others := [name for name in tables if name != chosen]:
        notes.append(Phrase("typed.object", name=chosen, others=listed(others)))
    source = labelled_source(frame, labels, value_labels, spec, origin)
    return replace(source, notes=(*notes, *source.notes))


def _objects(path: Path, encoding: str | None) -> dict[str, _RValue]:
    """By name. A plain list stands for its members."""
    with warnings.catch_warnings(action="ignore"):  # They are about the file's extension.
        parsed = parse_data(path.read_bytes())
    # A session in the C locale says ASCII, whatever its bytes were.
    native = (
        None if re.match("ANSI|ASCII|US-ASCII", parsed.extra.encoding or "ASCII") else parsed.extra.encoding
    )
    root = _RValue(parsed.object, codec_named(named) if (named := encoding or native) else None)
    objects: dict[str, _RValue] = {}
    for name, value in list(root.pairs(root.node)) or [("", root)]:
        if value.members and not value.get("class"):
            objects |= {
                f"{name}${inner or position}".lstrip("$"): member
                for position, (inner, member) in enumerate(value.members, 1)
            }
        else:
            objects[name] = value
    return objects


def _descriptions(objects: dict[str, _RValue], sheet: str | int | None) -> dict[str, str]:
    """Takes out `desc`, in which the files for Wooldridge's textbook keep the labels of `data`."""
    if sheet == "desc" or not {"data", "desc"} <= objects.keys():
        return {}
    if objects["desc"].get("names") != ["variable", "label"]:
        return {}
    return dict(zip(*(value.series() for _, value in objects.pop("desc").members), strict=True))


def _chosen(names: list[str], sheet: str | int | None, origin: Origin) -> str:
    if sheet is None and len(names) > 1:
        raise ReportError(
            f"the file holds {len(names)} tables: {', '.join(names)}",
            f"Choose one under `dataset`, such as `sheet: {names[0]}`.",
            Location(origin.name),
        )
    if sheet is None or str(sheet) in names:
        return names[0] if sheet is None else str(sheet)
    if isinstance(sheet, int) and 1 <= sheet <= len(names):
        return names[sheet - 1]
    remedy = suggest(str(sheet), names, "tables") if any(names) else "It holds only one: remove `sheet`."
    raise ReportError(f"the file has no table `{sheet}`", remedy, Location(origin.name))


def _columns(value: _RValue, name: str) -> list[tuple[str, pl.Series, _RValue]]:
    """A data frame's columns, a matrix's, or a vector as one. Repeated names are numbered, as R does."""
    if not value.is_vector:
        rows = _row_count(value)
        columns: dict[str, tuple[str, pl.Series, _RValue]] = {}
        for position, (inner, member) in enumerate(value.members, 1):
            inner = inner or f"V{position}"
            # A list stands in as an empty column of lists, which is left out with a note.
            nested = [(inner, pl.Series(dtype=pl.List(pl.Int8)).clear(rows), member)]
            for own, series, part in _columns(member, inner) if member.is_vector else nested:
                own = own if own == inner else f"{inner}.{own}" if len(member.stored) > rows else inner
                own = f"{own}.{position}" if own in columns else own
                columns[own] = (own, series, part)
        return list(columns.values())
    series = value.series()
    if len(shape := value.get("dim")) != 2:
        return [(name or "value", series, value)]
    names = _dimension_names(value, 1) or [f"V{position + 1}" for position in range(shape[1])]
    return [(own, series.slice(i * shape[0], shape[0]), value) for i, own in enumerate(names)]


def _loose_vectors(objects: dict[str, _RValue], origin: Origin) -> list[tuple[str, pl.Series, _RValue]]:
    vectors = {name: value for name, value in objects.items() if value.is_vector and len(value.stored) > 1}
    if len({len(value.stored) for value in vectors.values()}) != 1:
        raise ReportError(
            "the file holds no data frame, matrix or time series, nor vectors of one length",
            "Put the data in a data frame, and save it with saveRDS().",
            Location(origin.name),
        )
    return [(name or "value", value.series(), value) for name, value in vectors.items()]


def _row_count(frame: _RValue) -> int:
    """R writes the row names 1 to n as NA and -n."""
    names = frame.get("row.names")
    return abs(names[1]) if len(names) == 2 and names[0] is None else len(names)


def _dimension_names(value: _RValue, axis: int) -> list[Any]:
    names = value.attributes.get("dimnames")
    return names.members[axis][1].stored.to_list() if names else []


def _index(table: _RValue, rows: int) -> dict[str, pl.Series]:
    """What R keeps beside the columns: the times of a ts, zoo or xts, or the names of the rows."""
    if table.is_vector and (span := table.get("tsp")):
        return {"time": pl.select(regular_times(float(span[0]), span[2], pl.int_range(rows))).to_series()}
    if table.is_vector and (index := table.attributes.get("index")):
        if "xts" not in table.get("class"):
            return {"time": index.series()}
        times = pl.select(_local_time(pl.lit(index.stored), index.get("tzone"))).to_series()
        return {"time": times if "POSIXct" in index.get("tclass") else times.dt.date()}
    names = table.get("row.names") or _dimension_names(table, 0)
    is_named = any(isinstance(name, str) and not name.isdigit() for name in names)
    return {"rownames": pl.Series(names, dtype=pl.String)} if is_named else {}


def _local_time(seconds: pl.Expr, zone: list[str]) -> pl.Expr:
    """In the zone that the times name, or else in UTC."""
    instants = from_seconds(seconds)
    return (
        instants.dt.replace_time_zone("UTC").dt.convert_time_zone(zone[0])
        if zone and zone[0] in available_timezones()
        else instants
    )

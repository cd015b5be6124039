"""Axes with the data's labels and units, for numbers, years and dates."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

import polars as pl

import report
from report.data.index import TIME
from report.data.variables import Variable
from report.kits.charts.library import alt
from report.kits.text import labelled, with_unit

#: In milliseconds, which is how a chart takes a date.
DAY = 86_400_000
#: The least span in days for each layout.
_DATE_FORMATS = ((6 * 365, "%Y"), (200, "%Y-%m"), (6, "%Y-%m-%d"), (0, "%Y-%m-%d %H:%M"))
_YEARS = (1500, 2200)


@dataclass(frozen=True)
class Axis:
    """One axis of a chart. Give it to each layer: `encode(across.x(), up.y("low"), y2="high")`.

    `name` is the title without its unit. A `whole` axis reads 1990 and a `count` reads 1,990; neither has
    ticks between whole numbers. Dates are in milliseconds, and `span` is their range.
    """

    title: str
    name: str = ""
    kind: Literal["number", "whole", "count", "date"] = "number"
    span: float = 0
    zero: bool = False
    domain: tuple[float, float] | None = None

    def x(self, field: str = "x") -> alt.X:
        """The horizontal channel, showing this field."""
        return alt.X(field=field, **self._settings())

    def y(self, field: str = "y") -> alt.Y:
        """The vertical channel, showing this field."""
        return alt.Y(field=field, **self._settings())

    def says(self, value: float) -> str:
        """The value in words, such as "Year = 1990"."""
        if self.kind == "date":
            moment = datetime(1970, 1, 1) + timedelta(milliseconds=round(value))
            text = moment.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")
        else:
            whole = value == int(value) and abs(value) < 1e15
            text = report.format_number(int(value) if whole else value)
        return f"{self.name or self.title} = {text}"

    def _settings(self) -> dict[str, Any]:
        scale: dict[str, Any] = {"domain": list(self.domain), "nice": False} if self.domain else {}
        if self.kind == "date":
            layout = next(layout for days, layout in _DATE_FORMATS if self.span >= days * DAY)
            guide = alt.Axis(title=self.title, format=layout, tickCount=5)
            return {"type": "temporal", "scale": alt.Scale(padding=8, **scale), "axis": guide}
        guide = alt.Axis(title=self.title)
        if self.kind != "number":
            guide = alt.Axis(title=self.title, format="d" if self.kind == "whole" else ",d", tickMinStep=1)
        scale |= {} if self.zero or self.domain else {"padding": 8, "nice": False}
        return {"type": "quantitative", "scale": alt.Scale(zero=self.zero, **scale), "axis": guide}


def axis_of(variable: Variable, data: report.Dataset, low: float, high: float, words: report.Words) -> Axis:
    """The axis for a variable whose values, by `as_number`, run from `low` to `high`."""
    title, name = labelled(variable, words), words.text(variable.label)
    if variable.type == "date":
        return Axis(title, name, "date", high - low)
    is_whole = variable.name in data.schema and data.schema[variable.name].is_integer()
    # A time such as 1990.25 may pass too few whole numbers to label the axis.
    is_time = variable.name == data.time and (is_whole or high - low >= 2)
    is_year = is_time or (is_whole and _YEARS[0] <= low <= high <= _YEARS[1])
    return Axis(title, name, "whole" if is_year else "number")


def fitted_axis(model: report.Model, words: report.Words) -> Axis:
    """The axis for a model's fitted values, in its outcome's unit."""
    name = words("charts.fitted")
    return Axis(with_unit(name, model.sample.outcome.unit, words), name)


def time_of(data: report.Dataset) -> Variable:
    """The time column by what it means, so that 199012 and 199101 are a month apart."""
    if data.time is None:
        raise report.NotApplicable("the dataset names no time column", "Add `time: COLUMN` to the dataset.")
    is_date = data.schema[TIME].is_temporal()
    return replace(data.column(data.time), expr=pl.col(TIME), type="date" if is_date else "number")


def as_number(variable: Variable) -> pl.Expr:
    """A variable's place along its axis: a number as it is, and a date in milliseconds."""
    return (variable.expr.dt.epoch("ms") if variable.type == "date" else variable.expr).cast(pl.Float64)

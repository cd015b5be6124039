from __future__ import annotations

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.columns import (
    Grouping,
    Variable,
    commonest_levels,
    group_number,
    grouping,
    numeric_columns,
    some_columns_note,
)
from report.kits.text import labelled

_SHOWN_UNASKED, _MOST_LEVELS, _MOST_BINS = 6, 20, 40


@report.output
@charts.unvalidated
def histogram(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[report.ColumnName] | None = None,
    by: report.ColumnName | None = None,
    bins: Annotated[int, Field(ge=1, le=200)] | None = None,
    hover: bool = False,
) -> list[report.Chart]:
    """The distribution of each column: a histogram of numbers, or a bar for each level of a factor.

    Without `columns`, it takes the first six numbers that the report uses. With `by`, each column gets a
    figure with a panel for each group. `bins` is a guide, since the edges are always round numbers.

    `hover: true` shows each bar's count under the pointer.

    Example:
        histogram: {columns: [wage], by: gender}
    """
    found = [*map(data.column, columns)] if columns else numeric_columns(None, data, results, [by or ""])
    variables, groups = found if columns else found[:_SHOWN_UNASKED], grouping(by, data, words)
    if dated := next((each for each in variables if each.type == "date" and not each.is_factor), None):
        raise report.NotApplicable(
            f"`{dated.name}` holds dates", "Derive a number from it, such as its year."
        )
    if (count := len(groups.names) if by else len(variables)) > charts.MOST_PANELS:
        raise report.NotApplicable(
            f"it draws at most {charts.MOST_PANELS} panels, not {count}", "Ask for fewer."
        )
    figures = []
    for shown in [[each] for each in variables] if by else [variables]:
        notes = some_columns_note(len(variables), len(found), words)
        panels = [
            charts.panel([bars], name if by else None, **charts.panel_size(count))
            for each in shown
            for bars, name in zip(
                _bars(each, groups, bins, data, words, notes, hover=hover), groups.names, strict=True
            )
        ]
        title = groups.titled(words("charts.histogram.title", of=[each.label for each in shown]), words)
        description = words("charts.histogram.alt", title=title)
        figures.append(
            charts.figure(panels, title, description, notes + groups.notes, shared=("x", "y") if by else ())
        )
    return figures


def _bars(
    variable: Variable,
    groups: Grouping,
    bins: int | None,
    data: report.Dataset,
    words: report.Words,
    notes: list[str],
    *,
    hover: bool,
) -> list[alt.Chart]:
    if not variable.is_factor:
        return _histograms(variable, groups, bins, data, words, hover=hover)
    levels, total = commonest_levels(variable, data, _MOST_LEVELS)
    if total > len(levels):
        notes.append(words("charts.histogram.some_levels", of=variable.label, shown=len(levels), total=total))
    names = [level.name for level in levels]
    place = group_number(variable, list(levels))
    y = alt.Y("y:N", scale=alt.Scale(domain=names), axis=alt.Axis(title=labelled(variable, words)))
    x, layers = charts.Axis(words("tables.describe.count"), kind="count", zero=True), []
    for counts in _counts(place, len(names), groups, data):
        told = [f"{name}: {count:,}" for name, count in zip(names, counts.tolist(), strict=True)]
        bars = alt.Chart(charts.data(x=counts, y=names)).mark_bar().encode(x.x(), y)
        layers.append(charts.with_hover(bars, told if hover else None))
    return layers


def _histograms(
    variable: Variable,
    groups: Grouping,
    bins: int | None,
    data: report.Dataset,
    words: report.Words,
    *,
    hover: bool,
) -> list[alt.Chart]:
    values = variable.expr.cast(pl.Float64)
    known = data.frame.select(value=values).filter(pl.col("value").is_finite())
    value = pl.col("value")
    summary = known.select(n=pl.len(), low=value.min(), high=value.max(), whole=(value % 1 == 0).all())
    n, low, high, is_whole = summary.collect().row(0)
    if not n:
        low = high = 0
    wanted = bins or min(_MOST_BINS, max(5, round(2 * (n / len(groups.names)) ** (1 / 3))))
    # Whole numbers each get a bar of their own, centred on them, while they are few.
    is_discrete = is_whole and high - low < (bins or max(25, wanted))
    width = 1 if is_discrete else _round_width((high - low) / wanted, is_whole=is_whole)
    start = low - 0.5 if is_discrete else math.floor(low / width + 1e-9) * width
    count = math.floor((high - start) / width + 1e-9) + 1
    place = ((values - start) / width + 1e-9).floor().clip(0, count - 1)
    edges = start + width * np.arange(count + 1)
    x = replace(charts.axis_of(variable, data, low, high, words), domain=(float(edges[0]), float(edges[-1])))
    x = replace(x, kind="whole") if is_discrete else x
    y, layers = charts.Axis(words("tables.describe.count"), kind="count", zero=True), []
    for counts in _counts(pl.when(values.is_finite()).then(place), count, groups, data):
        used = np.flatnonzero(counts)
        told = [_told(edges[at], edges[at + 1], counts[at], words, is_discrete=is_discrete) for at in used]
        rows = charts.data(x=edges[used], x2=edges[used + 1], y=counts[used], y2=0 * used)
        bars = (
            alt.Chart(rows)
            .mark_rect(xOffset=0.25, x2Offset=-0.25)
            .encode(x.x(), y.y(), alt.X2("x2"), alt.Y2("y2"))
        )
        layers.append(charts.with_hover(bars, told if hover else None))
    return layers


def _round_width(least: float, *, is_whole: bool) -> float:
    """1, 2 or 5 times a power of ten."""
    if not least:
        return 1
    power = 10.0 ** math.floor(math.log10(least))
    width = min((step * power for step in (1, 2, 5, 10)), key=lambda each: abs(math.log(each / least)))
    return max(width, 1) if is_whole else width


def _counts(place: pl.Expr, size: int, groups: Grouping, data: report.Dataset) -> np.ndarray:
    """For each group, its rows at each place."""
    places = data.frame.select(place=place.cast(pl.Int64), group=groups.number).drop_nulls()
    counts = np.zeros((len(groups.names), size), dtype=int)
    for at, group, count in places.group_by("place", "group").len().collect().iter_rows():
        counts[group, at] = count
    return counts


def _told(low: float, high: float, count: int, words: report.Words, *, is_discrete: bool) -> str:
    ends = [
        report.format_number(report.Number(float(end), "exact", digits=10)) for end in (low, high, low + 0.5)
    ]
    span = ends[2] if is_discrete else f"[{ends[0]}, {ends[1]})"
    return words("model.group", label=span, group=words("charts.rows", count=int(count)))

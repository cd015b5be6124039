from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.columns import Grouping, Variable, grouping, numeric_columns, some_columns_note
from report.kits.stats import Array
from report.kits.text import capitalized, labelled, period_ends

_SHOWN_UNASKED, _MOST_STACKED = 4, 6
_MOST_PERIODS, _MOST_DOTS, _MOST_HOVERS = 600, 30, 450
#: Series share an axis if their joint range is at most this multiple of the narrowest one's.
_COMPARABLE = 4


@dataclass(frozen=True)
class _Series:
    """`low` and `high` bound the rows behind each point. NaN breaks the line."""

    name: str
    x: Array
    y: Array
    low: Array
    high: Array


@report.output
@charts.unvalidated
def series_plot(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[report.ColumnName] | None = None,
    by: report.ColumnName | None = None,
    hover: bool = False,
) -> list[report.Chart]:
    """Columns over time. Those of one unit and a like size share an axis; others get a panel each.

    Without `columns`, it takes the first four numbers that the report uses. `by` draws a line for each
    group; more than eight get a panel each. A panel of up to eight units is drawn by unit. Where a period
    has several rows, the line is their mean.

    `hover: true` shows each period's value under the pointer.

    Example:
        series_plot: [income, consumption]
    """
    time = charts.time_of(data)
    found = numeric_columns(columns, data, results, [by or ""])
    variables = found if columns else found[:_SHOWN_UNASKED]
    if by is None and data.unit and _distinct(pl.col(data.unit), data) <= charts.MOST_COLOURS:
        by = data.unit
    groups = grouping(by, data, words)
    if len(groups.names) > charts.MOST_PANELS:
        raise report.NotApplicable(
            f"it draws at most {charts.MOST_PANELS} groups, and `{by}` has {len(groups.names)}",
            "Choose some with `filter`, or leave out `by` for their mean.",
        )
    series, notes = _series(variables, time, groups, data, words)
    notes += some_columns_note(len(variables), len(found), words)
    times = np.concatenate([each.x for each in series[0]])
    x = charts.axis_of(time, data, np.nanmin(times), np.nanmax(times), words)

    span = words("tables.to").join(period_ends(data.frame, data))

    def chart(views: Sequence[alt.LayerChart], shown: Sequence[Variable], across: int) -> report.Chart:
        title = groups.titled(words("charts.series.title", of=[each.label for each in shown]), words)
        description = words("charts.series.alt", title=title, span=span)
        return charts.figure(
            views, title, description, notes, columns=across, shared=["x", "y"] if across > 1 else ["x"]
        )

    if len(groups.names) > charts.MOST_COLOURS:
        size, figures = charts.panel_size(charts.MOST_PANELS), []
        for variable, own in zip(variables, series, strict=True):
            y = _axis(variable, words)
            views = [
                charts.panel(_layers([each], x, y, words, hover=hover), each.name, **size) for each in own
            ]
            figures.append(chart(views, [variable], 3))
        return figures
    panels = _panels(variables, series, groups, words)
    figures = []
    for start in range(0, len(panels), _MOST_STACKED):
        stacked = panels[start : start + _MOST_STACKED]
        size = {"height": 170 if len(stacked) == 2 else 110} if len(stacked) > 1 else {}
        views = [
            charts.panel(_layers(lines, x, axis, words, hover=hover), None, **size)
            for _, lines, axis in stacked
        ]
        figures.append(chart(views, [variable for shown, _, _ in stacked for variable in shown], 1))
    return figures


def _distinct(expr: pl.Expr, data: report.Dataset) -> int:
    return int(data.frame.select(expr.n_unique()).collect().item())


def _axis(variable: Variable, words: report.Words) -> charts.Axis:
    return charts.Axis(labelled(variable, words), words.text(variable.label))


def _series(
    variables: Sequence[Variable],
    time: Variable,
    groups: Grouping,
    data: report.Dataset,
    words: report.Words,
) -> tuple[list[list[_Series]], list[str]]:
    """For each variable, a series for each group."""
    values = [each.expr.cast(pl.Float64).alias(str(place)) for place, each in enumerate(variables)]
    rows = data.frame.select(*values, x=charts.as_number(time), group=groups.number).drop_nulls(
        ["x", "group"]
    )
    periods, most = _distinct(time.expr, data), _MOST_PERIODS * 3 // max(3, len(groups.names))
    run = -(-periods // most)
    rows = rows.with_columns(run=(pl.col("x").rank("dense") - 1) // run)
    numbers, tail = pl.exclude("x", "group", "run"), 0.1 if run == 1 else 0
    summaries = [
        numbers.quantile(q, "linear").name.suffix(name) for q, name in ((tail, "low"), (1 - tail, "high"))
    ]
    table = rows.group_by("group", "run").agg(pl.col("x").mean(), numbers.mean(), *summaries, n=pl.len())
    frame = table.sort("group", "run").collect()
    if frame.is_empty():
        raise report.NotApplicable("no row has both a time and a group", "Check `by`.")
    parts = [frame.filter(pl.col("group") == place) for place in range(len(groups.names))]
    series = [
        [
            _Series(
                name or words.text(each.label),
                *(part[key].to_numpy() for key in ("x", f"{at}", f"{at}low", f"{at}high")),
            )
            for name, part in zip(groups.names, parts, strict=True)
        ]
        for at, each in enumerate(variables)
    ]
    key = "runs" if run > 1 else "means" if (frame["n"] > 1).any() else None
    if not key:
        return series, [*groups.notes]
    told = (words(f"charts.{area}.{key}", count=run) for area in ("series", "without_band"))
    return series, [charts.BandNote(*told), *groups.notes]


def _panels(
    variables: Sequence[Variable],
    series: Sequence[list[_Series]],
    groups: Grouping,
    words: report.Words,
) -> list[tuple[Sequence[Variable], list[_Series], charts.Axis]]:
    if not groups.by and 1 < len(variables) <= charts.MOST_COLOURS and _are_comparable(variables, series):
        unit = variables[0].unit
        lines = [own[0] for own in series]
        title = capitalized(unit) or words.join(line.name for line in lines[:3] if len(lines) <= 3)
        return [(variables, lines, charts.Axis(title, words("tables.tests.value")))]
    return [([each], own, _axis(each, words)) for each, own in zip(variables, series, strict=True)]


def _are_comparable(variables: Sequence[Variable], series: Sequence[list[_Series]]) -> bool:
    known = [own[0].y[np.isfinite(own[0].y)] for own in series]
    if len({(each.unit, each.lineage.operations) for each in variables}) > 1 or not all(map(len, known)):
        return False
    are_named_apart = len({own[0].name for own in series}) == len(series)
    return are_named_apart and bool(np.ptp(np.concatenate(known)) <= _COMPARABLE * min(map(np.ptp, known)))


def _layers(
    lines: Sequence[_Series], x: charts.Axis, y: charts.Axis, words: report.Words, *, hover: bool
) -> list[alt.Chart]:
    across, up, low, high = (
        np.concatenate([getattr(s, key) for s in lines]) for key in ("x", "y", "low", "high")
    )
    names = np.repeat([each.name for each in lines], [len(each.x) for each in lines]).tolist()
    order = [each.name for each in lines]
    colours = [alt.Color("series:N", **charts.legend(order))] if len(lines) > 1 else []
    fills = [alt.Fill("series:N", **charts.no_legend(order))] if colours else []
    base = alt.Chart(charts.data(x=across, y=up, low=low, high=high, series=names))
    layers = [base.mark_line().encode(x.x(), y.y(), *colours)]
    if (high > low).any():
        layers.insert(0, base.mark_area(opacity=0.18).encode(x.x(), y.y("low"), *fills, alt.Y2("high")))
    is_short = max(len(each.x) for each in lines) <= _MOST_DOTS
    # On a long series the dots are there only to be hovered over.
    if len(across) <= _MOST_HOVERS and (is_short or hover):
        known = np.flatnonzero(np.isfinite(up))
        across, up, shown = across[known], up[known], [names[at] for at in known]
        told = charts.hover_texts(across, up, x, y, words, shown if colours else []) if hover else None
        dots = charts.points(across, up, x, y, hover=told, series=shown, size=22, opacity=int(is_short))
        layers.append(dots.encode(*fills))
    return layers

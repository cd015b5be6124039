from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

import report
from report.builtin._columns import Grouping, grouping, numeric_columns, some_columns_note
from report.builtin._labels import capitalized, labelled, period_ends
from report.builtin.charts._cloud import points
from report.builtin.charts._drawing import (
    MOST_COLOURS,
    MOST_PANELS,
    Axis,
    Spec,
    as_number,
    axis_of,
    figure,
    layer,
    legend,
    panel_size,
    time_of,
    unlisted,
    view,
)

_SHOWN_UNASKED, _MOST_STACKED = 4, 6
_MOST_PERIODS, _MOST_DOTS, _MOST_HOVERS = 600, 30, 450
#: Series share an axis if their joint range is at most this multiple of the narrowest one's.
_COMPARABLE = 4


@dataclass(frozen=True)
class _Series:
    """`low` and `high` bound the rows behind each point. NaN breaks the line."""

    name: str
    x: report.Array
    y: report.Array
    low: report.Array
    high: report.Array


@report.output
def series_plot(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[report.ColumnName] | None = None,
    by: report.ColumnName | None = None,
) -> list[report.Chart]:
    """Columns over time. Those of one unit and a like size share an axis; others get a panel each.

    Without `columns`, it takes the first four numbers that the report uses. `by` draws a line for each
    group; more than eight get a panel each. A panel of up to eight units is drawn by unit. Where a period
    has several rows, the line is their mean.

    Example:
        series_plot: [income, consumption]
    """
    time = time_of(data)
    found = numeric_columns(columns, data, results, [by or ""])
    variables = found if columns else found[:_SHOWN_UNASKED]
    if by is None and data.unit and _distinct(pl.col(data.unit), data) <= MOST_COLOURS:
        by = data.unit
    groups = grouping(by, data, words)
    if len(groups.names) > MOST_PANELS:
        raise report.NotApplicable(
            f"it draws at most {MOST_PANELS} groups, and `{by}` has {len(groups.names)}",
            "Choose some with `filter`, or leave out `by` for their mean.",
        )
    series, notes = _series(variables, time, groups, data, words)
    notes += some_columns_note(len(variables), len(found), words)
    times = np.concatenate([each.x for each in series[0]])
    x = axis_of(time, data, np.nanmin(times), np.nanmax(times), words)

    span = words("tables.to").join(period_ends(data.frame, data))

    def chart(views: Sequence[Spec], shown: Sequence[report.Variable], across: int) -> report.Chart:
        title = groups.titled(words("charts.series.title", of=[each.label for each in shown]), words)
        alt = words("charts.series.alt", title=title, span=span)
        return figure(views, title, alt, notes, columns=across, shared=["x", "y"] if across > 1 else ["x"])

    if len(groups.names) > MOST_COLOURS:
        return [
            chart([_group_view(each, x, _axis(variable, words), words) for each in own], [variable], 3)
            for variable, own in zip(variables, series, strict=True)
        ]
    panels = _panels(variables, series, groups, words)
    charts = []
    for start in range(0, len(panels), _MOST_STACKED):
        stacked = panels[start : start + _MOST_STACKED]
        size = {"height": 170 if len(stacked) == 2 else 110} if len(stacked) > 1 else {}
        views = [_view(lines, x, axis, words) | size for _, lines, axis in stacked]
        charts.append(chart(views, [variable for shown, _, _ in stacked for variable in shown], 1))
    return charts


def _distinct(expr: pl.Expr, data: report.Dataset) -> int:
    return int(data.frame.select(expr.n_unique()).collect().item())


def _axis(variable: report.Variable, words: report.Words) -> Axis:
    return Axis(labelled(variable, words), words.text(variable.label))


def _series(
    variables: Sequence[report.Variable],
    time: report.Variable,
    groups: Grouping,
    data: report.Dataset,
    words: report.Words,
) -> tuple[list[list[_Series]], list[str]]:
    """For each variable, a series for each group."""
    values = [each.expr.cast(pl.Float64).alias(str(place)) for place, each in enumerate(variables)]
    rows = data.frame.select(*values, x=as_number(time), group=groups.number).drop_nulls(["x", "group"])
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
    return series, ([words(f"charts.series.{key}", count=run)] if key else []) + groups.notes


def _panels(
    variables: Sequence[report.Variable],
    series: Sequence[list[_Series]],
    groups: Grouping,
    words: report.Words,
) -> list[tuple[Sequence[report.Variable], list[_Series], Axis]]:
    if not groups.by and 1 < len(variables) <= MOST_COLOURS and _are_comparable(variables, series):
        unit = variables[0].unit
        lines = [own[0] for own in series]
        title = capitalized(unit) or words.join(line.name for line in lines[:3] if len(lines) <= 3)
        return [(variables, lines, Axis(title, words("tables.tests.value")))]
    return [([each], own, _axis(each, words)) for each, own in zip(variables, series, strict=True)]


def _are_comparable(variables: Sequence[report.Variable], series: Sequence[list[_Series]]) -> bool:
    known = [own[0].y[np.isfinite(own[0].y)] for own in series]
    if len({(each.unit, each.lineage.operations) for each in variables}) > 1 or not all(map(len, known)):
        return False
    are_named_apart = len({own[0].name for own in series}) == len(series)
    return are_named_apart and bool(np.ptp(np.concatenate(known)) <= _COMPARABLE * min(map(np.ptp, known)))


def _group_view(line: _Series, x: Axis, y: Axis, words: report.Words) -> Spec:
    return _view([line], x, y, words) | panel_size(MOST_PANELS) | {"title": line.name}


def _view(lines: Sequence[_Series], x: Axis, y: Axis, words: report.Words) -> Spec:
    across, up, low, high = (
        np.concatenate([getattr(s, key) for s in lines]) for key in ("x", "y", "low", "high")
    )
    names = np.repeat([each.name for each in lines], [len(each.x) for each in lines]).tolist()
    colours = legend([each.name for each in lines]) if len(lines) > 1 else {}
    coloured: Spec = {"color": names} if colours else {}
    fills = unlisted([each.name for each in lines])
    layers = [layer({"type": "line"}, {"x": across, "y": up, **coloured}, color=colours)]
    if (high > low).any():
        band = {"x": across, "y": low, "y2": high, **({"fill": names} if colours else {})}
        layers.insert(0, layer({"type": "area", "opacity": 0.18}, band, fill=fills))
    if len(across) <= _MOST_HOVERS:
        known = np.flatnonzero(np.isfinite(up))
        shown = [names[at] for at in known]
        dots = points(
            across[known],
            up[known],
            x,
            y,
            shown if colours else None,
            words,
            (shown, fills) if colours else None,
        )
        # On a long series the dots are there only to be hovered over.
        dots["mark"] |= {"size": 22, "opacity": 1 if max(len(each.x) for each in lines) <= _MOST_DOTS else 0}
        layers.append(dots)
    return view(layers, x, y)

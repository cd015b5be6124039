from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.columns import TIME, Grouping, Variable, grouping, numeric_columns

_SHOWN_UNASKED = 6


@report.output
@charts.unvalidated
def scatter_plot(
    data: report.Dataset,
    results: report.Results,
    fitted_models: Sequence[report.Model],
    words: report.Words,
    *,
    columns: list[report.ColumnName] | None = None,
    by: report.ColumnName | None = None,
    line: bool = False,
    hover: bool = False,
) -> report.Chart:
    """The first column against each of the others, in the order of a formula: y first.

    Without `columns`, it sets the first model's outcome against the other numbers that the report uses.
    `by` colours the points by group; more than eight groups get a panel each. `line` adds each group's
    least-squares line.

    `hover: true` shows each point's name and values under the pointer.

    Example:
        scatter_plot: {columns: [wage, education], by: gender, line: true}
    """
    y, *xs = [*map(data.column, columns)] if columns else _unasked(data, results, fitted_models, by)
    if text := next((each for each in (y, *xs) if each.type == "text"), None):
        raise report.NotApplicable(f"`{text.name}` holds text", f"Use it as `by: {text.name}`.")
    groups = grouping(by, data, words)
    parts = [
        (x, part)
        for x in xs
        for part in (groups.each() if len(groups.names) > charts.MOST_COLOURS else [groups])
    ]
    if not 0 < len(parts) <= charts.MOST_PANELS:
        raise report.NotApplicable(
            f"it draws 1 to {charts.MOST_PANELS} panels, and these columns and groups make {len(parts)}",
            "Name the y column and then each x column, as in `scatter_plot: [y, x]`.",
        )
    panels = [_panel(y, x, part, len(parts), data, words, line=line, hover=hover) for x, part in parts]
    notes = [note for _, own in panels for note in own] + ([words("charts.scatter.line")] if line else [])
    title = words("charts.scatter.title", y=y.label, x=[x.label for x in xs])
    title = groups.titled(title, words)
    shared = ("x", "y") if len(xs) == 1 else ("y",)
    description = words("charts.scatter.alt", title=title)
    return charts.figure(
        [drawn for drawn, _ in panels], title, description, notes + groups.notes, shared=shared
    )


def _unasked(
    data: report.Dataset, results: report.Results, models: Sequence[report.Model], by: str | None
) -> list[Variable]:
    numbers = numeric_columns(None, data, results, [by or ""])
    outcome = models[0].sample.outcome.lineage.base if models else numbers[0].lineage.base
    first, *others = sorted(numbers, key=lambda each: each.lineage.base != outcome)
    others = [each for each in others if each.lineage.base != first.lineage.base]
    return [first, *others[:_SHOWN_UNASKED]]


def _panel(
    y: Variable,
    x: Variable,
    groups: Grouping,
    panels: int,
    data: report.Dataset,
    words: report.Words,
    *,
    line: bool,
    hover: bool,
) -> tuple[alt.LayerChart, list[str]]:
    index = [
        pl.col(name).alias(key) for key, name in (("unit", data.unit), ("time", data.time and TIME)) if name
    ]
    frame = data.frame.select(*index, x=charts.as_number(x), y=charts.as_number(y), group=groups.number)
    frame = frame.filter(pl.col("x").is_finite(), pl.col("y").is_finite(), pl.col("group").is_not_null())
    summary = _summary(frame)
    if summary.is_empty():
        if panels == 1:
            raise report.NotApplicable(f"no row has both `{y.name}` and `{x.name}`", "Name other columns.")
        summary = summary.clear(1).fill_null(0)
    count, size = int(summary["n"].sum()), charts.points_allowed(panels)
    across, up = (
        charts.axis_of(
            each, data, summary[f"{key}_low"].to_numpy().min(), summary[f"{key}_high"].to_numpy().max(), words
        )
        for key, each in (("x", x), ("y", y))
    )
    is_coloured = len(groups.names) > 1
    if count > size and not is_coloured:
        cloud = charts.Cloud(panels)
        for batch in charts.batches(frame.select("x", "y")):
            cloud.add(*batch)
        layers, notes = [cloud.marks(across, up, words, hover=hover)], [words("charts.shaded")]
    else:
        chosen = pl.Series(charts.chosen_positions(count, size)).implode()
        rows = frame.with_row_index().filter(pl.col("index").cast(pl.Int64).is_in(chosen)).collect()
        xs, ys = rows["x"].to_numpy(), rows["y"].to_numpy()
        told = charts.hover_texts(xs, ys, across, up, words, _names(rows, data)) if hover else None
        series = [groups.names[group] for group in rows["group"]] if is_coloured else None
        dots = charts.points(xs, ys, across, up, hover=told, series=series)
        if groups.by and is_coloured:
            dots = dots.encode(
                alt.Fill("series:N", **charts.legend(groups.names, words.text(groups.by.label)))
            )
        layers, notes = [dots], charts.thinning_note(count, words, size)
    layers += [_lines(summary, groups.names, across, up)] if line else []
    heading = groups.names[0] if groups.by and not is_coloured else None
    return charts.panel(layers, heading, **charts.panel_size(panels)), notes


def _summary(frame: pl.LazyFrame) -> pl.DataFrame:
    x, y = pl.col("x"), pl.col("y")
    ends = {"x_low": x.min(), "x_high": x.max(), "y_low": y.min(), "y_high": y.max()}
    moments = {"x_mean": x.mean(), "y_mean": y.mean(), "slope": pl.cov(x, y) / x.var()}
    return frame.group_by("group").agg(n=pl.len(), **ends, **moments).sort("group").collect()


def _names(rows: pl.DataFrame, data: report.Dataset) -> list[str]:
    units = [[str(unit) for unit in rows["unit"]]] if data.unit else []
    times = [[data.period_text(time) for time in rows["time"]]] if data.time else []
    return [" ".join(parts) for parts in zip(*units, *times, strict=True)]


def _lines(summary: pl.DataFrame, names: Sequence[str], x: charts.Axis, y: charts.Axis) -> alt.Chart:
    ends = summary.select("x_low", "x_high").to_numpy()
    mean_x, mean_y, slope = summary.select("x_mean", "y_mean", "slope").to_numpy().T[:, :, None]
    series = [names[group] for group in np.repeat(summary["group"], 2)]
    rows = charts.data(x=ends.ravel(), y=(mean_y + slope * (ends - mean_x)).ravel(), series=series)
    lines: alt.Chart = alt.Chart(rows).mark_line(color=charts.ACCENT).encode(x.x(), y.y())
    return lines.encode(alt.Color("series:N", **charts.no_legend(names))) if len(names) > 1 else lines

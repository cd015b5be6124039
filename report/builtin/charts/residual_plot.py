from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.columns import Variable
from report.kits.stats import Array, FittedBlock, has_probability_link, require_residuals, weights_of
from report.kits.text import percent, with_unit


@report.output
@charts.unvalidated
def residual_plot(
    words: report.Words, *, model: report.Model, against: str = "fitted", hover: bool = False
) -> report.Chart:
    """The residuals against the fitted values, to show a missed curve or a changing spread.

    `against` may instead be `time`, a column or an expression. Weighted residuals are multiplied by the
    root of their weights. For logit, probit and Poisson they are averaged in bins.

    `hover: true` shows each point's name and values under the pointer.

    Example:
        residual_plot: {model: keynes, against: time}
    """
    require_residuals(model)
    variable = _variable(against, model.sample.data)
    if model.fit.link:
        return _binned(model, variable, words, hover=hover)
    cloud, outcome = charts.Cloud(), model.sample.outcome
    for block, across in _blocks(model, variable):
        residuals = block.source.weighted(block.residuals)
        if variable:
            known = np.flatnonzero(np.isfinite(across))
            cloud.add(across[known], residuals[known], known + block.rows.start)
        else:
            cloud.add(across, residuals)
    _require_rows(cloud.count, against)
    name = words("charts.residual.weighted" if model.sample.weights else "charts.residual.axis")
    y = charts.Axis(with_unit(name, "" if model.sample.weights else outcome.unit, words), name)
    x = _axis(model, variable, cloud.bounds[0][0], cloud.bounds[1][0], words)
    tau = model.fit.stats.get("quantile")
    trend = [] if tau else cloud.trend(x, y)
    over_time = variable is not None and variable.name == model.sample.data.time
    notes = [words("charts.residual.over_time" if over_time else "charts.residual.note")]
    notes = [words("quantile.residuals", share=percent(tau))] if tau else notes
    notes += [words("charts.trend")] * len(trend) + cloud.notes(words) + _missing(model, cloud.count, words)
    low, high = (report.format_number(float(end[1])) for end in cloud.bounds)
    return charts.figure(
        [charts.panel([cloud.marks(x, y, words, model.sample, hover=hover), charts.rule(y=0), *trend])],
        _title("title", variable, words),
        words("charts.residual.alt", count=cloud.count, x=x.name, low=low, high=high),
        notes,
    )


def _variable(against: str, data: report.Dataset) -> Variable | None:
    if against == "fitted":
        return None
    if against == data.time or (against == "time" and (data.time or not data.find(against))):
        return charts.time_of(data)
    variable = data.variable(against)
    if variable.type == "text":
        raise report.NotApplicable(f"`{against}` holds text", "Name a column of numbers or dates.")
    return variable


def _blocks(model: report.Model, variable: Variable | None) -> Iterator[tuple[FittedBlock, Array]]:
    return (
        charts.beside(model, charts.as_number(variable))
        if variable
        else ((each, each.fitted) for each in model.blocks())
    )


def _require_rows(count: int, against: str) -> None:
    if not count:
        raise report.NotApplicable(
            f"`{against}` is missing in every row of the sample", "Name another column."
        )


def _missing(model: report.Model, shown: int, words: report.Words) -> list[str]:
    return [words("charts.missing", count=model.sample.n - shown)] if shown < model.sample.n else []


def _title(key: str, variable: Variable | None, words: report.Words) -> str:
    x = variable.label if variable else words("charts.fitted_values")
    return words(f"charts.residual.{key}", x=x)


def _axis(
    model: report.Model, variable: Variable | None, low: float, high: float, words: report.Words
) -> charts.Axis:
    if variable:
        return charts.axis_of(variable, model.sample.data, low, high, words)
    return charts.fitted_axis(model, words)


def _binned(
    model: report.Model, variable: Variable | None, words: report.Words, *, hover: bool
) -> report.Chart:
    """Gelman and Hill's binned residuals: a discrete outcome's own residuals only trace its few values."""
    blocks = (
        (across, block.residuals, weights_of(block.source), block.fitted)
        for block, across in _blocks(model, variable)
    )
    rows = charts.thinned(blocks, model.sample.n, charts.SORTED_ROWS)
    rows = rows[:, np.isfinite(rows[0])]
    _require_rows(rows.shape[1], variable.name if variable else "")
    across, residuals, weights, fitted = rows
    bins = charts.binned_means(across, residuals, weights)
    errors = bins.std_error
    if has_probability_link(model):
        # A bin of all ones or all zeros has no spread of its own, but the model says what it should be.
        errors = np.fmax(
            errors, np.sqrt(charts.binned_means(across, fitted * (1 - fitted), weights).y / bins.counts)
        )
    x, y = (
        _axis(model, variable, rows[0].min(), rows[0].max(), words),
        charts.Axis(words("charts.residual.mean")),
    )
    reach = model.inference.critical_value * errors
    told = charts.hover_texts(bins.x, bins.y, x, y, words) if hover else None
    base = alt.Chart(charts.data(x=bins.x, y=bins.y, low=bins.y - reach, high=bins.y + reach))
    layers = [
        base.mark_rule(color=charts.GREY).encode(x.x(), y.y("low"), alt.Y2("high")),
        charts.rule(y=0),
        charts.with_hover(base.mark_point(opacity=1).encode(x.x(), y.y()), told),
    ]
    outside = int((np.abs(bins.y) > reach).sum())
    return charts.figure(
        [charts.panel(layers)],
        _title("binned_title", variable, words),
        words("charts.residual.binned_alt", bins=len(bins.x), x=x.name, outside=outside),
        [
            words("charts.residual.binned", level=percent(model.confidence)),
            *charts.thinning_note(model.sample.n, words),
        ],
    )

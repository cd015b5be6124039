from __future__ import annotations

from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field
from scipy import special

import report
from report.builtin.charts._profile import Scale
from report.builtin.charts._timeline import MOST_PERIODS, places, time_axis
from report.kits import charts
from report.kits.charts import alt
from report.kits.series import forecast_notes, forecasts_of, model_series
from report.kits.stats import Array
from report.kits.text import figure, labelled, percent

_INNER = (0.5, 0.8)


@report.output
@charts.unvalidated
def forecast_plot(
    words: report.Words,
    *,
    model: report.Model,
    history: Annotated[int, Field(ge=1, le=MOST_PERIODS)] | None = None,
    scale: Scale = "data",
) -> report.Chart:
    """A fan chart of the model's `forecast`, after the last `history` periods of the series.

    The bands hold 50%, 80% and the spec's `confidence`. Actual values beyond the sample are dots.
    An outcome in logs or differences is drawn as the column behind it, unless `scale` is `model`.

    Example:
        forecast_plot: {model: inflation, history: 40}
    """
    found, data = forecasts_of(model), model.sample.data
    table = found["forecast"]
    if scale == "data" and len(found.get("forecast_levels", ())) == len(table):
        table = found["forecast_levels"]
    if table["time"].has_nulls():
        raise report.NotApplicable(
            "the times of the periods to come are unknown", "Set the dataset's `frequency`."
        )
    parts = table.partition_by("outcome")[: charts.MOST_PANELS // 3]
    shares = [*(share for share in _INNER if share < model.confidence), model.confidence]
    panels, labels, origin = [], [], places(model.sample.timeline()["time"])[-1]
    for part in parts:
        own = model_series(model.sample, [part["outcome"][0]])
        rows = np.flatnonzero(places(own.times) <= origin)[-(history or max(40, 3 * len(part))) :]
        # A missing value after each gap breaks the line there.
        breaks = np.flatnonzero(np.diff(own.order.positions[rows]) > 1) + 1
        before, ahead = places(own.times)[rows], np.r_[origin, places(part["time"])]
        past = (
            np.insert(before, breaks, (before[breaks - 1] + before[breaks]) / 2),
            np.insert(own.values[rows, 0], breaks, np.nan),
        )
        labels.append(words.text(own.variables[0].label))
        x, y = time_axis(data, np.r_[before, ahead], words), charts.Axis(labelled(own.variables[0], words))
        layers: list[alt.Chart] = []
        for share in shares:
            low, high = (np.r_[past[1][-1], end] for end in _ends(part, share, model.confidence))
            layers.append(charts.band(ahead, low, high, x, y, color=charts.ACCENT, opacity=0.15))
        layers += [
            charts.line(*past, x, y, color=charts.BLUE),
            charts.line(ahead, np.r_[past[1][-1], part["fit"]], x, y),
        ]
        if "actual" in part:
            layers.append(charts.points(ahead[1:], part["actual"].to_numpy(), x, y, size=22))
        panels.append(charts.panel(layers, height=140 if len(parts) > 1 else None))
    notes: list[str] = [charts.BandNote(words("series.forecast.bands", levels=[*map(percent, shares)]))]
    notes += [words("series.forecast.dots")] if "actual" in table else []
    title, last = words("series.forecast.title", names=labels), parts[0].row(-1, named=True)
    description = words(
        "series.forecast.alt", name=labels[0], value=figure(last["fit"]), time=data.period_text(last["time"])
    )
    return charts.figure(
        panels, title, description, notes + forecast_notes(model, table, words), columns=1, shared=["x"]
    )


def _ends(part: pl.DataFrame, share: float, confidence: float) -> tuple[Array, Array]:
    """The table's own interval is the outer band, and the inner ones are normal."""
    if share == confidence:
        return part["pred_low"].to_numpy(), part["pred_high"].to_numpy()
    fit, z = part["fit"].to_numpy(), special.ndtri((1 + share) / 2)
    if "log_std_error" in part and not part["log_std_error"].has_nulls():
        factor = np.exp(z * part["log_std_error"].to_numpy())
        return fit / factor, fit * factor
    return fit - z * part["std_error"].to_numpy(), fit + z * part["std_error"].to_numpy()

from __future__ import annotations

import numpy as np
import polars as pl
from scipy import special

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import RiskSets
from report.kits.text import labelled, percent

#: More steps than this cannot be seen.
_MOST_STEPS = 400


@report.output
@charts.unvalidated
def survival_plot(
    words: report.Words, *, model: report.Model, by: report.ColumnName | None = None
) -> report.Chart:
    """The Kaplan–Meier curve of a duration or Cox model's spells, with a curve for each level of `by`.

    Example:
        survival_plot: {model: jobless, by: gender}
    """
    sets, sample = model.fit.details, model.sample
    if not isinstance(sets, RiskSets):
        raise report.NotApplicable(report.Phrase("limited.not_durations"))
    y, groups = sample.array("y"), {"": np.ones(sample.n, bool)}
    if by:
        values = sample.values(by)
        if not 0 < (count := values.drop_nulls().n_unique()) <= charts.MOST_COLOURS:
            raise report.ReportError(
                f"`{by}` has {count:,} levels, and the chart takes from 1 to {charts.MOST_COLOURS}",
                "Make a column of a few groups with `derive`.",
            )
        levels = sample.data.column(by).shown_levels(values.drop_nulls().unique())
        groups = {level.name: values.eq_missing(level.value).to_numpy() for level in levels}
    frame = pl.concat(
        curve_of(
            RiskSets(y[rows], sets.ended[rows], sets.weights[rows]), y[rows].max(), model.confidence
        ).with_columns(series=pl.lit(name))
        for name, rows in groups.items()
    )
    across = charts.Axis(labelled(sample.outcome, words), domain=(min(y.min(), 0), y.max()))
    up = charts.Axis(words("limited.survival.axis"), domain=(0, 1))
    base, order = alt.Chart(charts.data(**frame.to_dict())), list(groups)
    colours = [alt.Color("series:N", **charts.legend(order))] if by else []
    fills = [alt.Fill("series:N", **charts.no_legend(order))] if by else []
    band = base.mark_area(opacity=0.18, interpolate="step-after")
    layers = [
        band.encode(across.x(), up.y("low"), *fills, alt.Y2("high")),
        base.mark_line(interpolate="step-after").encode(across.x(), up.y(), *colours),
    ]
    notes: list[str] = [
        charts.BandNote(
            words("limited.survival.note", level=percent(model.confidence)),
            words("charts.without_band.survival"),
        )
    ]
    notes += [words("estimators.note.frequency_weights")] if sample.weights else []
    description = words("limited.survival.alt", y=sample.outcome.label)
    return charts.figure([charts.panel(layers)], words("limited.survival.title"), description, notes)


def curve_of(sets: RiskSets, longest: float, confidence: float) -> pl.DataFrame:
    """The steps, from the start to the longest spell. The band is symmetric in log(−log(share))."""
    share, error = sets.kaplan_meier()
    with np.errstate(all="ignore"):
        power = np.nan_to_num(np.exp(special.ndtri((1 + confidence) / 2) * error / -np.log(share)), nan=1.0)
    steps = pl.DataFrame({"x": sets.times, "y": share, "low": share**power, "high": share ** (1 / power)})
    start = pl.DataFrame({"x": sets.times.min(initial=0.0), "y": 1.0, "low": 1.0, "high": 1.0})
    steps = pl.concat([start, steps])
    shown = steps.gather_every(1 + len(steps) // _MOST_STEPS)
    return pl.concat([shown, steps.tail(1).with_columns(x=pl.lit(longest, pl.Float64))])

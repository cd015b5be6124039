from __future__ import annotations

import numpy as np

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import Array, TestOutcome

_MOST_BINS = 40


@report.output
@charts.unvalidated
def placebo_plot(words: report.Words, *, model: report.Model) -> list[report.Chart]:
    """The estimates of a model's `placebo` test under random assignments, with a line at the real estimate.

    Example:
        placebo_plot: policy
    """
    tests = [test for test in model.tests if "estimate" in model.tables.get(f"{test.id}_draws", ())]
    if not tests:
        raise report.NotApplicable("the model has no placebo test", "Add `placebo: TERM` to its `tests`.")
    return [_figure(test, model.tables[f"{test.id}_draws"]["estimate"].to_numpy(), words) for test in tests]


def _figure(test: TestOutcome, estimates: Array, words: report.Words) -> report.Chart:
    counts, edges = np.histogram(estimates, min(_MOST_BINS, round(3 * len(estimates) ** (1 / 3))))
    x = charts.Axis(words("resampling.plot.estimate"))
    y = charts.Axis(words("resampling.plot.count"), kind="count", zero=True)
    rows = charts.data(x=edges[:-1], x2=edges[1:], y=counts, y2=0 * counts)
    bars = (
        alt.Chart(rows)
        .mark_rect(opacity=0.45, xOffset=0.25, x2Offset=-0.25)
        .encode(x.x(), y.y(), alt.X2("x2"), alt.Y2("y2"))
    )
    real = (
        alt.Chart(charts.data(x=[test.statistic])).mark_rule(color=charts.ACCENT, strokeWidth=2).encode(x.x())
    )
    reading = words(
        "resampling.plot.reading",
        estimate=report.format_number(test.statistic),
        p=report.format_number(report.Number(test.p_value, "p_value")),
    )
    panel = charts.panel([bars, charts.rule(x=-test.statistic), real])
    return charts.figure(
        [panel], test.title, words("resampling.plot.alt", count=len(estimates)), [reading, test.note]
    )

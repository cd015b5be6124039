from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.tables import EstimateInRun, estimate_series, focus_of
from report.kits.text import figure, percent

_MOST_FIGURES = 6


@report.output
@charts.unvalidated
def trend(
    results: report.Results, earlier: Sequence[report.Results], words: report.Words
) -> list[report.Chart | report.Prose]:
    """Each estimate in `focus` over a schedule's stored runs, with its confidence interval.

    It starts again when a model's formula or estimator changes. With fewer than two runs it says so.

    Example:
        outputs:
          - trend
    """
    every = [
        (name, estimate_series([*earlier, results], model, row.key)) for model, row, name in focus_of(results)
    ]
    drawn = [(words.text(name), series) for name, series in every if len(series) > 1]
    notes: list[str] = [charts.BandNote(words("changes.trend.note", level=percent(results.confidence)))]
    if len(drawn) > _MOST_FIGURES:
        notes.append(words("charts.some_terms", shown=_MOST_FIGURES, total=len(drawn)))
    figures = [_chart(name, series, notes, words) for name, series in drawn[:_MOST_FIGURES]]
    return [*figures] or [report.Prose(words.markdown("changes.trend.first"))]


def _chart(
    name: str, series: Sequence[EstimateInRun], notes: Sequence[str], words: report.Words
) -> report.Chart:
    dates, rows = [each.date for each in series], [each.row for each in series]
    if len(set(dates)) == len(dates):
        times = [datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp() * 1000 for date in dates]
        x = charts.Axis(
            words("changes.trend.date"), kind="date", span=max(times[-1] - times[0], 6 * charts.DAY)
        )
    else:
        times, x = list(range(1, len(dates) + 1)), charts.Axis(words("changes.trend.run"), kind="whole")
    y = charts.Axis(words("tables.estimate"))
    columns = {"y": "estimate", "low": "conf_low", "high": "conf_high"}
    base = alt.Chart(
        charts.data(x=times, **{key: [getattr(row, field) for row in rows] for key, field in columns.items()})
    )
    layers = [
        base.mark_area(opacity=0.18).encode(x.x(), y.y("low"), alt.Y2("high")),
        base.mark_line().encode(x.x(), y.y()),
        base.mark_point(opacity=1).encode(x.x(), y.y()),
    ]
    ends = {"first": figure(rows[0].estimate), "last": figure(rows[-1].estimate)}
    title, description = (
        words("changes.trend.title", term=name),
        words("batch.trend", count=len(rows), **ends),
    )
    return charts.figure([charts.panel(layers, height=170)], title, description, notes)

"""The index page's chart: one estimate across the reports."""

import math
from collections.abc import Collection, Iterator, Sequence

from report.records.document import Chart, Number
from report.records.formatting import format_number
from report.records.results import Coefficient
from report.text.phrases import Words

#: Above this many reports, names would not be readable, and the axis shows ranks.
_MOST_NAMED = 60
_WIDTH, _ROW_HEIGHT, _RANKED_HEIGHT = 460, 17, 340


def estimate_chart(
    points: Sequence[tuple[str, Coefficient]], label: str, levels: Collection[float], words: Words
) -> Iterator[Chart]:
    import altair as alt

    ranked = sorted((point for point in points if _finite(point[1].estimate)), key=lambda p: -p[1].estimate)
    if not ranked:
        return
    values = [
        {"name": name, "rank": rank, "at": row.estimate, "low": row.conf_low, "high": row.conf_high}
        for rank, (name, row) in enumerate(ranked, 1)
    ]
    if named := len(values) <= _MOST_NAMED:
        y = alt.Y("name:N", sort=[name for name, _ in ranked], title=None)
    else:
        scale = alt.Scale(domain=[0, len(values) + 1], reverse=True, nice=False)
        y = alt.Y("rank:Q", scale=scale, title=words("batch.chart.rank"))
    scale = alt.Scale(zero=False)
    base = alt.Chart().encode(y=y)
    chart = alt.layer(
        base.mark_rule(opacity=0.6).encode(x=alt.X("low:Q", scale=scale, title=label), x2="high:Q"),
        base.mark_circle(size=45 if named else 12, opacity=1).encode(
            x=alt.X("at:Q", scale=scale, title=label)
        ),
        data={"values": values},
    ).properties(width=_WIDTH, height=_ROW_HEIGHT * len(values) if named else _RANKED_HEIGHT)
    title = words("batch.chart.title", term=label)
    shown = [format_number(Number(level, "percent")) for level in sorted(levels)]
    ends = {"highest": ranked[0][0], "lowest": ranked[-1][0]}
    yield Chart(chart, title, title, [words("batch.chart.note", levels=shown, **ends)])


def _finite(value: float | None) -> bool:
    return value is not None and math.isfinite(value)

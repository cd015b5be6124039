"""What charts share, for built-in outputs and for plugins: `from report.kits import charts`.

A chart is ordinary altair. `data` holds its rows, an `Axis` gives its x or y channel, and `figure` makes
the finished panels a `report.Chart`. Fonts and default colours are applied when the report is drawn.
"""

from report.kits.charts.axes import DAY, Axis, as_number, axis_of, fitted_axis, time_of
from report.kits.charts.clouds import MOST_POINTS, Cloud, points_allowed, thinning_note
from report.kits.charts.figures import MOST_PANELS, figure, panel, panel_size, unvalidated
from report.kits.charts.library import alt
from report.kits.charts.marks import (
    ACCENT,
    BLUE,
    GREY,
    INK,
    MOST_COLOURS,
    band,
    data,
    hover_texts,
    legend,
    line,
    no_legend,
    points,
    rule,
    with_hover,
)
from report.kits.charts.summaries import (
    SORTED_ROWS,
    batches,
    beside,
    binned_means,
    chosen_positions,
    thinned,
)
from report.records.band_note import BandNote

__all__ = [
    "ACCENT",
    "BLUE",
    "DAY",
    "GREY",
    "INK",
    "MOST_COLOURS",
    "MOST_PANELS",
    "MOST_POINTS",
    "SORTED_ROWS",
    "Axis",
    "BandNote",
    "Cloud",
    "alt",
    "as_number",
    "axis_of",
    "band",
    "batches",
    "beside",
    "binned_means",
    "chosen_positions",
    "data",
    "figure",
    "fitted_axis",
    "hover_texts",
    "legend",
    "line",
    "no_legend",
    "panel",
    "panel_size",
    "points",
    "points_allowed",
    "rule",
    "thinned",
    "thinning_note",
    "time_of",
    "unvalidated",
    "with_hover",
]

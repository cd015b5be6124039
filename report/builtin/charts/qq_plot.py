import numpy as np
from scipy import special

import report
from report.kits import charts
from report.kits.stats import influences
from report.kits.text import percent, row_names

_MOST_POINTS = 400


@report.output
@charts.unvalidated
def qq_plot(words: report.Words, *, model: report.Model, hover: bool = False) -> report.Chart:
    """The standardized residuals against the quantiles of the normal distribution.

    The band is where each point would lie, at the report's confidence, if the errors were normal.
    Beyond 100,000 rows it uses a seeded sample.

    `hover: true` shows each point's name and values under the pointer.

    Example:
        qq_plot: keynes
    """
    blocks = ((each.standardized, each.positions) for each in influences(model))
    residuals, positions = charts.thinned(blocks, model.sample.n, charts.SORTED_ROWS)
    n, order = len(residuals), np.argsort(residuals)
    ranks = _ranks_shown(n)
    offset = 3 / 8 if n <= 10 else 1 / 2  # As R's ppoints.
    normal, sample = special.ndtri((ranks - offset) / (n + 1 - 2 * offset)), residuals[order[ranks - 1]]
    # The k-th of n uniform draws is Beta(k, n + 1 − k).
    tail = (1 - model.confidence) / 2
    low, high = (special.ndtri(special.betaincinv(ranks, n + 1 - ranks, share)) for share in (tail, 1 - tail))
    x, y = charts.Axis(words("charts.qq.normal")), charts.Axis(words("charts.standardized"))
    told = None
    if hover:
        names = row_names(model.sample, positions[order[ranks - 1]], words)
        told = charts.hover_texts(normal, sample, x, y, words, names)
    layers = [
        charts.band(normal, low, high, x, y),
        charts.line(normal[[0, -1]], normal[[0, -1]], x, y, color=charts.GREY, strokeWidth=1),
        charts.points(normal, sample, x, y, hover=told),
    ]
    notes = [
        charts.BandNote(
            words("charts.qq.note", level=percent(model.confidence)), words("charts.without_band.qq")
        ),
        *charts.thinning_note(model.sample.n, words),
    ]
    notes += [words("charts.qq.some_points")] if len(ranks) < n else []
    outside = int(((sample < low) | (sample > high)).sum())
    description = words("charts.qq.alt", outside=outside, count=len(ranks))
    return charts.figure([charts.panel(layers)], words("charts.qq.title"), description, notes)


def _ranks_shown(n: int) -> np.ndarray:
    """Evenly spaced along the normal axis, which keeps every point of the tails and thins the middle."""
    if n <= 2 * _MOST_POINTS:
        return np.arange(1, n + 1)
    end = special.ndtri(0.5 / n)
    shares = special.ndtr(np.linspace(end, -end, _MOST_POINTS))
    return np.unique(np.rint(shares * n + 0.5).astype(int))

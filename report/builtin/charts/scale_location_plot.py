import numpy as np

import report
from report.kits import charts
from report.kits.stats import influences


@report.output
@charts.unvalidated
def scale_location_plot(words: report.Words, *, model: report.Model, hover: bool = False) -> report.Chart:
    """The size of the standardized residuals against the fitted values, to show a changing variance.

    `hover: true` shows each point's name and values under the pointer.

    Example:
        scale_location_plot: keynes
    """
    cloud = charts.Cloud()
    for block in influences(model):
        cloud.add(block.fitted, np.sqrt(np.abs(block.standardized)), block.positions)
    x = charts.fitted_axis(model, words)
    y = charts.Axis(words("charts.scale_location.axis"), zero=True)
    trend = cloud.trend(x, y)
    return charts.figure(
        [charts.panel([cloud.marks(x, y, words, model.sample, hover=hover), *trend])],
        words("charts.scale_location.title"),
        words("charts.scale_location.alt", count=cloud.count),
        [words("charts.scale_location.note"), *[words("charts.trend")] * len(trend), *cloud.notes(words)],
    )

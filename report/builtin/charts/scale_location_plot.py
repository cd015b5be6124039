import numpy as np

import report
from report.builtin._influence import influences
from report.builtin.charts._cloud import Cloud
from report.builtin.charts._drawing import Axis, figure, fitted_axis, view


@report.output
def scale_location_plot(words: report.Words, *, model: report.Model) -> report.Chart:
    """The size of the standardized residuals against the fitted values, to show a changing variance.

    Example:
        scale_location_plot: keynes
    """
    cloud = Cloud()
    for block in influences(model):
        cloud.add(block.fitted, np.sqrt(np.abs(block.standardized)), block.positions)
    x = fitted_axis(model, words)
    y, trend = Axis(words("charts.scale_location.axis"), zero=True), cloud.trend()
    return figure(
        [view([cloud.marks(x, y, model.sample, words), *trend], x, y)],
        words("charts.scale_location.title"),
        words("charts.scale_location.alt", count=cloud.count),
        [words("charts.scale_location.note"), *[words("charts.trend")] * len(trend), *cloud.notes(words)],
    )

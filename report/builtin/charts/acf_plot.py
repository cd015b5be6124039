from typing import Annotated

import numpy as np
from pydantic import Field

import report
from report.builtin.charts._correlations import bars, default_lags, noise_bound
from report.kits import charts
from report.kits.series import autocorrelations, innovations
from report.kits.stats import named_effects, require_residuals, time_order, weighted_residuals
from report.kits.text import percent


@report.output
@charts.unvalidated
def acf_plot(
    words: report.Words,
    *,
    model: report.Model,
    lags: Annotated[int, Field(ge=1, le=500)] | None = None,
    hover: bool = False,
) -> report.Chart:
    """The residuals' autocorrelation at each lag. It needs `time`, and respects gaps and units.

    `lags` is 10·log₁₀(n) by default, or half of the periods if that is fewer.

    `hover: true` shows each bar's value under the pointer.

    Example:
        acf_plot: {model: keynes, lags: 4}
    """
    require_residuals(model)
    order, n = time_order(model.sample.timeline()), model.sample.n
    lags = lags or default_lags(order)
    residuals = innovations(model) if model.fit.dynamics else weighted_residuals(model)
    correlations, reach = autocorrelations(residuals, order, lags), noise_bound(n, model.confidence)
    layers = bars(correlations, reach, words("charts.acf.axis"), words, hover=hover)
    notes = [
        charts.BandNote(words("charts.acf.note", level=percent(model.confidence))),
        *map(words.text, order.notes),
    ]
    notes += [words("charts.acf.effects")] if named_effects(model.sample) else []
    first = report.format_number(report.Number(correlations[0], decimals=2))
    outside = np.abs(correlations) > reach
    description = words("charts.acf.alt", lags=lags, first=first, outside=int(outside.sum()))
    return charts.figure([charts.panel(layers, height=160)], words("charts.acf.title"), description, notes)

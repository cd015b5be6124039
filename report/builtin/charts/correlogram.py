from typing import Annotated

import numpy as np
from pydantic import Field

import report
from report.builtin.charts._correlations import bars, default_lags, noise_bound
from report.kits import charts
from report.kits.series import autocorrelations, series_of
from report.kits.stats import Array
from report.kits.tables import Cell, Element
from report.kits.text import percent


@report.output
@charts.unvalidated
def correlogram(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[report.Expression],
    lags: Annotated[int, Field(ge=1, le=500)] | None = None,
    table: bool = False,
    hover: bool = False,
) -> list[Element]:
    """The autocorrelations and partial autocorrelations of columns or expressions. It needs no model.

    `lags` is 10·log₁₀(n) by default. `table: true` prints the numbers in place of the chart.
    `hover: true` shows each bar's value under the pointer.

    Example:
        correlogram: diff(log(income))
    """
    elements: list[Element] = []
    for text in columns:
        own = series_of(data, [data.variable(text)])
        plain = autocorrelations(own.values[:, 0], own.order, lags or default_lags(own.order))
        both = {words("charts.acf.axis"): plain, words("series.correlogram.partial"): _partial(plain)}
        reach, notes = noise_bound(len(own.values), results.confidence), [*map(words.text, own.order.notes)]
        title = words("series.correlogram.title", name=own.variables[0].label)
        if table:
            rows: list[list[Cell]] = [
                [str(lag), *(report.Number(value, decimals=3) for value in pair)]
                for lag, pair in enumerate(zip(*both.values(), strict=True), start=1)
            ]
            elements.append(report.Table([words("charts.acf.lag"), *both], rows, title, notes))
            continue
        panels = [
            charts.panel(bars(each, reach, name, words, hover=hover), height=120)
            for name, each in both.items()
        ]
        first, outside = (
            report.format_number(report.Number(plain[0], decimals=2)),
            int((abs(plain) > reach).sum()),
        )
        description = words("series.correlogram.alt", lags=len(plain), first=first, outside=outside)
        notes.insert(0, charts.BandNote(words("series.correlogram.note", level=percent(results.confidence))))
        elements.append(charts.figure(panels, title, description, notes, columns=1))
    return elements


def _partial(correlations: Array) -> Array:
    """By Durbin and Levinson's recursion."""
    coefficients, found = np.zeros(0), []
    for lag, correlation in enumerate(correlations):
        earlier = correlations[:lag]
        found.append((correlation - coefficients @ earlier[::-1]) / (1 - coefficients @ earlier))
        coefficients = np.r_[coefficients - found[-1] * coefficients[::-1], found[-1]]
    return np.array(found)

"""What the tests that sort the rows and fit parts of them share."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.builtin.diagnostics._residuals import regressors, weight_notes
from report.kits.stats import Block, Regression, order_of, regress
from report.kits.text import Text


def sorted_rows(model: report.Model, order_by: str | None) -> tuple[NDArray[np.int64], Text, list[Text]]:
    """The rows in order of `order_by`, or else of time; the name of that order; and the test's notes."""
    sample, notes = model.sample, list[Text](weight_notes(model))
    if key := order_by or sample.data.time:
        return _ranked(sample, key), sample.data.variable(key).label, notes
    by = report.Phrase("diagnostics.goldfeld_quandt.row")
    return np.arange(sample.n), by, [*order_of(sample).notes, *notes]


def fit_to(model: report.Model, places: NDArray[np.int64]) -> Regression:
    chosen = np.zeros(model.sample.n, dtype=bool)
    chosen[places] = True
    return regress(_blocks(model, chosen))


def _ranked(sample: report.Sample, key: str) -> NDArray[np.int64]:
    """The rows from lowest to highest. Ties keep the sample's order."""
    values = sample.values(key)
    if values.dtype == pl.String:
        raise report.NotApplicable(report.Phrase("diagnostics.not_a_number", name=key), "Sort by a number.")
    if count := values.null_count():
        raise report.NotApplicable(
            report.Phrase("diagnostics.missing", name=key, count=count), "Leave those rows out with `subset`."
        )
    if values.n_unique() == 1:
        raise report.NotApplicable(report.Phrase("diagnostics.goldfeld_quandt.constant", name=key))
    return np.argsort(values.to_numpy(), kind="stable")


def _blocks(model: report.Model, chosen: NDArray[np.bool_]) -> Iterator[Block]:
    for block in model.blocks():
        rows = chosen[block.rows]
        weights = None if block.weights is None else block.weights[rows]
        yield Block(regressors(model, block)[rows], block.source.net_y[rows], weights)

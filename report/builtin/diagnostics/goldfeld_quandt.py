from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.builtin.diagnostics._residuals import has_fixed_effects, regressors, sentences, weight_notes
from report.kits.stats import Block, order_of, regress
from report.kits.text import Text


@report.test
def goldfeld_quandt(
    least_squares: report.Model, *, order_by: report.Expression | None = None
) -> report.TestResult:
    """Goldfeld and Quandt's test that the error variance does not rise with one variable.

    The rows are sorted by `order_by`, or else by time, and the model is fitted to each half.
    F is the upper half's residual variance over the lower half's. For a falling variance, sort by `-x`.

    Example:
        tests:
          - goldfeld_quandt: {order_by: income}
    """
    model, n = least_squares, least_squares.sample.n
    if has_fixed_effects(model):
        raise report.NotApplicable(report.Phrase("diagnostics.fixed_effects"), "Use `breusch_pagan`.")
    notes = weight_notes(model)
    by: Text = report.Phrase("diagnostics.goldfeld_quandt.row")
    if key := order_by or model.sample.data.time:
        ranked, by = _ranked(model.sample, key), model.sample.data.variable(key).label
    else:
        ranked, notes = np.arange(n), [*order_of(model.sample).notes, *notes]
    is_upper = np.zeros(n, dtype=bool)
    is_upper[ranked[n // 2 :]] = True
    upper, lower = (regress(_blocks(model, rows)) for rows in (is_upper, ~is_upper))
    df = (upper.n - upper.rank, lower.n - lower.rank)
    if min(df) < 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    if not lower.ss_residual:
        raise report.NotApplicable(report.Phrase("diagnostics.goldfeld_quandt.exact_half"))
    return report.f_test(
        (upper.ss_residual / df[0]) / (lower.ss_residual / df[1]),
        df,
        title=report.Phrase("diagnostics.goldfeld_quandt.title"),
        null=report.Phrase("diagnostics.goldfeld_quandt.null", by=by),
        note=sentences(notes),
    )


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

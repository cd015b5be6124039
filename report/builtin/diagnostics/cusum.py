from typing import Literal

import numpy as np
import polars as pl
from scipy import special

import report
from report.builtin.diagnostics._residuals import sentences
from report.builtin.diagnostics._stability import in_time, recursive_residuals
from report.kits.stats import Array


@report.test(outputs=["stability_plot"])
def cusum(
    least_squares: report.Model, *, method: Literal["recursive", "ols"] = "recursive"
) -> report.TestResult:
    """The test that the coefficients are stable, from the running sum of the residuals.

    `recursive` is Brown, Durbin and Evans's, on each period's error of prediction from the periods before it.
    `ols` is Ploberger and Krämer's, on the model's own residuals. Both assume classical errors.

    Example:
        tests: [cusum]
    """
    model, is_recursive = least_squares, method == "recursive"
    own, X, residuals = in_time(model)
    if not is_recursive and not model.sample.intercept:
        raise report.NotApplicable(report.Phrase("series.cusum.intercept"), "Use `method: recursive`.")
    errors = recursive_residuals(X, residuals, "Use `cusum: {method: ols}`.") if is_recursive else residuals
    count = len(errors)
    if count < 5:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    path = errors.cumsum() / (errors.std(ddof=1 if is_recursive else X.shape[1]) * np.sqrt(count))
    shape = 1 + 2 * is_recursive * np.arange(1, count + 1) / count
    statistic, tail = float(np.abs(path / shape).max()), _crossing if is_recursive else special.kolmogorov
    coarse = np.arange(0.3, 4, 0.02)
    grid = np.interp(model.confidence, 1 - tail(coarse), coarse) + np.arange(-0.02, 0.02, 1e-4)
    bound = shape * np.interp(model.confidence, 1 - tail(grid), grid)
    notes = [report.Phrase(f"series.cusum.{method}"), *(own.order.notes if own.order.is_file_order else [])]
    columns = {"time": own.times.tail(count), "statistic": path, "bound_low": -bound, "bound_high": bound}
    return report.TestResult(
        statistic,
        float(tail(np.array(statistic))),
        null=report.Phrase("series.stable"),
        title=report.Phrase("series.cusum.title"),
        note=sentences(notes),
        tables={"path": pl.DataFrame(columns)},
    )


def _crossing(level: Array) -> Array:
    """The chance that a Brownian motion on [0, 1] crosses either of the lines ± level · (1 + 2t)."""
    x, j = np.maximum(level, 0.05)[..., None], np.arange(-30, 31)
    inside = (
        (-1.0) ** j
        * np.exp(-4 * (j * x) ** 2)
        * (special.ndtr((2 * j + 3) * x) - special.ndtr((2 * j - 3) * x))
    )
    return np.asarray(np.clip(2 * special.ndtr(-3 * x[..., 0]) - inside[..., j != 0].sum(axis=-1), 0, 1))

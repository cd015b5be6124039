"""The Dickey–Fuller regression, for a series or for the residuals of a cointegrating regression."""

from collections.abc import Iterator

import numpy as np

import report
from report.builtin.diagnostics import _mackinnon
from report.builtin.diagnostics._residuals import sentences
from report.kits.stats import Array, Block, Order, regress, side_by_side

MAX_LAGS = 1000
_MAX_DEFAULT_LAGS = 24
_CELLS_AT_ONCE = 2**19


def unit_root_test(
    values: Array, order: Order, lags: int | None, *, trend: bool, series: int
) -> report.TestResult:
    """t of γ in Δyₜ = γ·yₜ₋₁ + Σ δⱼ·Δyₜ₋ⱼ + εₜ, on the periods that have every lag.

    One series gets its constant and trend here; the residuals of several have lost theirs already.
    """
    if order.units > 1:
        raise report.NotApplicable(
            report.Phrase("diagnostics.unit_root.panel"), "Fit the model `by` the unit, or `filter` to one."
        )
    lags = min(int(np.cbrt(len(values) - 1) + 1e-9), _MAX_DEFAULT_LAGS) if lags is None else lags
    if lags > MAX_LAGS:
        raise report.ReportError(f"`lags` is {lags}", f"Give a number from 0 to {MAX_LAGS:,}.")
    order.require_lags(lags, "lags")
    deterministic = 1 + trend if series == 1 else 0
    fit = regress(_blocks(values, order, lags, deterministic))
    level = deterministic + lags
    if fit.n <= level + 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Lower `lags`.")
    if level not in fit.kept or fit.ss_residual <= 1e-24 * (values @ values):
        raise report.NotApplicable(report.Phrase("diagnostics.unit_root.deterministic"))
    # The level is the last column, so its t² is what it adds to the sum of squares, over s².
    statistic = np.sign(fit.coef[-1]) * np.sqrt(fit.explained[-1] * (fit.n - fit.rank) / fit.ss_residual)
    note = report.Phrase(
        "diagnostics.unit_root.note",
        terms=report.Phrase(f"diagnostics.unit_root.{'trend' if trend else 'constant'}"),
        count=lags,
        n=fit.n,
        critical=f"{_mackinnon.critical_value(series, fit.n, trend=trend):.2f}".replace("-", "−"),
    )
    p_value = _mackinnon.p_value(statistic, series, trend=trend)
    return report.TestResult(statistic, p_value, distribution="τ", note=sentences([note, *order.notes]))


def _blocks(values: Array, order: Order, lags: int, deterministic: int) -> Iterator[Block]:
    level = order.lagged(values, 1, np.nan)
    change, step = values - level, _CELLS_AT_ONCE // (lags + 3)
    for rows in (slice(start, start + step) for start in range(0, len(values), step)):
        time = np.vander(order.positions[rows].astype(float), deterministic, increasing=True)
        earlier = (order.lagged(change, lag, np.nan, rows) for lag in range(1, lags + 1))
        X = side_by_side(time, *earlier, level[rows])
        complete = ~np.isnan(X).any(axis=1)
        yield Block(X[complete], change[rows][complete])

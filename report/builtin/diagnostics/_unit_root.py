"""The Dickey–Fuller regression, for a series or for the residuals of a cointegrating regression."""

from collections.abc import Iterator

import numpy as np

import report
from report.builtin.diagnostics import _mackinnon
from report.builtin.diagnostics._residuals import sentences
from report.kits.series import Criterion, penalties
from report.kits.stats import Array, Block, Order, regress, side_by_side
from report.kits.text import Text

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
    lags = _default_lags(values) if lags is None else lags
    statistic, n = dickey_fuller(values, order, lags, 1 + trend if series == 1 else 0)
    note = report.Phrase(
        "diagnostics.unit_root.note",
        terms=report.Phrase(f"diagnostics.unit_root.{'trend' if trend else 'constant'}"),
        count=lags,
        n=n,
        critical=f"{_mackinnon.critical_value(series, n, trend=trend):.2f}".replace("-", "−"),
    )
    p_value = _mackinnon.p_value(statistic, series, trend=trend)
    return report.TestResult(statistic, p_value, distribution="τ", note=sentences([note, *order.notes]))


def dickey_fuller(values: Array, order: Order, lags: int, deterministic: int) -> tuple[float, int]:
    """The t of the level, and the periods used. `deterministic` counts the powers of time, from 0."""
    _require_lags(lags, order)
    fit = regress(_blocks(values, order, lags, deterministic))
    level = deterministic + lags
    if fit.n <= level + 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Lower `lags`.")
    if level not in fit.kept or fit.ss_residual <= 1e-24 * (values @ values):
        raise report.NotApplicable(report.Phrase("diagnostics.unit_root.deterministic"))
    # The level is the last column, so its t² is what it adds to the sum of squares, over s².
    size = np.sqrt(fit.explained[-1] * (fit.n - fit.rank) / fit.ss_residual)
    return float(np.sign(fit.coef[-1]) * size), fit.n


def chosen_lags(
    values: Array, order: Order, lags: int | Criterion | None, most: int | None, deterministic: int
) -> tuple[int, list[Text]]:
    """The number of lagged differences, and a note if a criterion chose it from 0 to `most` on one sample."""
    if not isinstance(lags, str):
        return _default_lags(values) if lags is None else lags, []
    if most is None:
        # Schwert's rule, lowered until the gaps leave half of the rows with every lag.
        runs = np.diff(np.flatnonzero(np.r_[True, np.diff(order.positions) > 1, True]))
        most = min(int(12 * (len(values) / 100) ** 0.25), len(values) // 4)
        while most and np.maximum(runs - most - 1, 0).sum() < len(values) / 2:
            most -= 1
    _require_lags(most, order)
    columns = [*range(deterministic), -1, *range(deterministic, deterministic + most)]
    fit = regress(Block(each.X[:, columns], each.y) for each in _blocks(values, order, most, deterministic))
    if fit.n <= len(columns) + 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Lower `max_lags`.")
    if fit.rank < len(columns) or not fit.ss_residual:
        raise report.NotApplicable(report.Phrase("diagnostics.unit_root.deterministic"))
    left = fit.ss_residual + np.r_[fit.explained[deterministic + 1 :], 0][::-1].cumsum()[::-1]
    best = np.argmin(fit.n * np.log(left) + penalties(fit.n)[lags] * np.arange(most + 1))
    return int(best), [report.Phrase("series.lags.tested", criterion=lags.upper(), most=most)]


def _default_lags(values: Array) -> int:
    return min(int(np.cbrt(len(values) - 1) + 1e-9), _MAX_DEFAULT_LAGS)


def _require_lags(lags: int, order: Order) -> None:
    if lags > MAX_LAGS:
        raise report.ReportError(f"`lags` is {lags}", f"Give a number from 0 to {MAX_LAGS:,}.")
    order.require_lags(lags, "lags")


def _blocks(values: Array, order: Order, lags: int, deterministic: int) -> Iterator[Block]:
    level = order.lagged(values, 1, np.nan)
    change, step = values - level, _CELLS_AT_ONCE // (lags + 3)
    for rows in (slice(start, start + step) for start in range(0, len(values), step)):
        time = np.vander(order.positions[rows].astype(float), deterministic, increasing=True)
        earlier = (order.lagged(change, lag, np.nan, rows) for lag in range(1, lags + 1))
        X = side_by_side(time, *earlier, level[rows])
        complete = ~np.isnan(X).any(axis=1)
        yield Block(X[complete], change[rows][complete])

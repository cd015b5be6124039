"""The automatic choice of an ARIMA order, after Hyndman and Khandakar (2008)."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from report.builtin.estimators._arima_fit import ArimaProblem
from report.builtin.estimators._arma import Arima
from report.kits.series import kpss_statistic
from report.kits.stats import Array

#: p, q, P, Q, and 1 for a mean or a drift.
_Choice = tuple[int, int, int, int, int]
_KPSS_5_PERCENT, _STRONG_SEASON, _NEAR_UNIT_ROOT, _MOST_FITS = 0.463, 0.64, 0.99, 94


def differences_needed(errors: Array, period: int) -> tuple[int, int]:
    """A seasonal difference if the season is strong, then plain ones while KPSS rejects, up to two.

    For this choice alone, a missing period is put on the line between its neighbours.
    """
    known = np.flatnonzero(~np.isnan(errors))
    values = np.interp(np.arange(len(errors)), known, errors[known])
    is_seasonal = period > 1 and len(values) > 2 * period + 2 and _strength(values, period) > _STRONG_SEASON
    values = values[period:] - values[:-period] if is_seasonal else values
    for count in range(2):
        lags = int(3 * math.sqrt(len(values)) / 13)
        if not np.ptp(values) or kpss_statistic(values - values.mean(), lags) < _KPSS_5_PERCENT:
            return count, int(is_seasonal)
        values = np.diff(values)
    return 2, int(is_seasonal)


def _strength(values: Array, period: int) -> float:
    from statsmodels.tsa.seasonal import STL

    parts = STL(values, period, seasonal=11, seasonal_deg=0).fit(inner_iter=2)
    return float(1 - parts.resid.var() / (parts.resid + parts.seasonal).var())


def best_order(
    problem: Callable[[Arima, bool], ArimaProblem],
    differences: tuple[int, int],
    period: int,
    *,
    constant: bool,
) -> tuple[Arima, bool, pl.DataFrame]:
    """Step from the best model so far to its neighbours while AICc falls. The table has each model tried."""
    seasonal, mean = 2 * (period > 1), int(constant and sum(differences) < 2)
    most, tried = (5, 5, seasonal, seasonal, mean), dict[_Choice, float]()

    def form(choice: _Choice) -> Arima:
        p, q, sp, sq = (tuple(range(1, count + 1)) for count in choice[:4])
        return Arima((p, q, sp, sq), *differences, period)

    def score(choice: _Choice) -> float:
        if choice not in tried:
            tried[choice] = _aicc(problem(form(choice), bool(choice[4])))
        return tried[choice]

    s = seasonal // 2
    starts = [(2, 2, s, s, mean), (0, 0, 0, 0, mean), (1, 0, s, 0, mean), (0, 1, 0, s, mean), (0, 0, 0, 0, 0)]
    best = min(starts, key=score)
    while len(tried) < _MOST_FITS:
        if not (better := next((each for each in _near(best, most) if score(each) < score(best)), None)):
            break
        best = better
    rows = [(str(form(each)), bool(each[4]), value) for each, value in tried.items() if math.isfinite(value)]
    table = pl.DataFrame(rows, ["model", "constant", "aicc"], orient="row")
    return form(best), bool(best[4]), table.sort("aicc")


def _near(choice: _Choice, most: _Choice) -> Iterator[_Choice]:
    p, q, sp, sq, mean = choice
    moves = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]
    seasonal = [(p, q, sp + a, sq + b, mean) for a, b in moves]
    for each in (*seasonal, *((p + a, q + b, sp, sq, mean) for a, b in moves), (p, q, sp, sq, 1 - mean)):
        if all(0 <= count <= limit for count, limit in zip(each, most, strict=True)):
            yield each


def _aicc(problem: ArimaProblem) -> float:
    k, n = len(problem.form.names) + problem.X.shape[1] + 1, problem.n
    if n <= problem.form.reach + 2 * k:
        return math.inf
    try:
        parameters = problem.maximum(is_rough=True)
        if (
            max(problem.form.largest_roots(parameters) ** (1 / np.array([1, 1, *[problem.form.period] * 2])))
            > _NEAR_UNIT_ROOT
        ):
            return math.inf
        return float(-2 * problem.profile(parameters) + 2 * k * n / (n - k - 1))
    except np.linalg.LinAlgError:
        return math.inf

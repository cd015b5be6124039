"""Johansen's reduced-rank regression, behind the test of rank and the error-correction model."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

import report
from report.kits.series.lags import lag_matrix, orthonormal_part
from report.kits.stats import Array, Order

#: A free constant; a constant only in the cointegrating relations; or a free constant and a trend in them.
Deterministic: TypeAlias = Literal["constant", "restricted_constant", "restricted_trend"]
MAX_SERIES = 12
#: The trace statistic's asymptotic mean and variance with m common trends, in m², m, 1, [m = 1] and [m = 2]:
#: Doornik, "Approximations to the asymptotic distributions of cointegration tests" (1998).
_MOMENTS = {
    "restricted_constant": ((2, 2.01, 0, 0.06, 0.05), (3, 3.60, 0.75, -0.40, -0.30)),
    "constant": ((2, 1.05, -1.55, -0.50, -0.23), (3, 1.80, 0, -2.80, -1.10)),
    "restricted_trend": ((2, 4.05, 0.50, -0.23, -0.07), (3, 5.70, 3.20, -1.30, -0.50)),
}


@dataclass(frozen=True)
class ReducedRank:
    """Δy on `levels` and `others`, on the `rows` that have every lag. `vectors` has a column for each root.

    `levels` are the series a period before, then any restricted term. `others` are the lagged changes, then
    any free constant, then the exogenous columns.
    """

    rows: NDArray[np.bool_]
    changes: Array
    levels: Array
    others: Array
    eigenvalues: Array
    vectors: Array
    deterministic: Deterministic

    def tests(self) -> pl.DataFrame:
        """For each rank, the trace test that the true one is no higher."""
        each = -len(self.changes) * np.log1p(-self.eigenvalues)
        trace, m = each[::-1].cumsum()[::-1], np.arange(len(each), 0, -1)
        p_value = trace_p_value(trace, m, self.deterministic)
        columns = {"eigenvalue": self.eigenvalues, "max_eigenvalue": each, "statistic": trace}
        return pl.DataFrame({"rank": range(len(each)), **columns, "p_value": p_value})


def trace_p_value(trace: Array, m: NDArray[np.int_], deterministic: Deterministic) -> Array:
    """With m common trends, by Doornik's gamma approximation."""
    mean, variance = np.array(_MOMENTS[deterministic]) @ [m**2, m, m**0, m == 1, m == 2]
    return np.asarray(special.gammaincc(mean**2 / variance, trace * mean / variance))


def reduced_rank(
    values: Array, order: Order, lags: int, deterministic: Deterministic, exogenous: Array | None = None
) -> ReducedRank:
    """The canonical correlations of the changes with the earlier levels, given `lags` lagged changes."""
    if not 2 <= values.shape[1] <= MAX_SERIES:
        raise report.NotApplicable(
            report.Phrase("series.johansen.count", most=MAX_SERIES), "Name that many different series."
        )
    earlier, ones = lag_matrix(values, order, 1), np.ones((len(values), 1))
    changes, is_free = values - earlier, deterministic != "restricted_constant"
    restricted: dict[str, list[Array]] = {
        "constant": [],
        "restricted_constant": [ones],
        "restricted_trend": [order.positions[:, None].astype(float)],
    }
    levels = np.hstack([earlier, *restricted[deterministic]])
    fixed = [*([ones] if is_free else []), *([] if exogenous is None else [exogenous])]
    others = np.hstack([lag_matrix(changes, order, lags), *fixed])
    columns = np.hstack([others, levels, changes])
    rows = ~np.isnan(columns).any(axis=1)
    k, width = others.shape[1], levels.shape[1]
    triangle = (orthonormal_part(columns[rows]).T @ columns[rows])[k:, k:]
    left, correlations, _ = np.linalg.svd(np.linalg.qr(triangle[:, width:])[0][:width], full_matrices=False)
    vectors = np.linalg.solve(triangle[:width, :width], left)
    return ReducedRank(
        rows, changes[rows], levels[rows], others[rows], correlations**2, vectors, deterministic
    )

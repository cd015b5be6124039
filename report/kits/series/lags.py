"""Lags of several series, and the choice of their number."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
import polars as pl
from pydantic import Field

import report
from report.kits.stats import Array, Block, Order, regress

#: An option that counts lags.
LagCount: TypeAlias = Annotated[int, Field(ge=0, le=1000)]
#: Akaike's, Schwarz's, and Hannan and Quinn's information criteria.
Criterion: TypeAlias = Literal["aic", "bic", "hq"]
_MOST_CELLS = 10**8


def penalties(n: int) -> dict[str, float]:
    """What each criterion charges for a parameter."""
    return {"aic": 2, "bic": np.log(n), "hq": 2 * np.log(np.log(n))}


def lag_matrix(values: Array, order: Order, lags: int) -> Array:
    """Lag 1 of every column, then lag 2, and so on. NaN where that period is not in the series."""
    order.require_lags(lags, "lags")
    if values.size * lags > _MOST_CELLS:
        raise report.NotApplicable(f"its lags would hold more than {_MOST_CELLS:,} values", "Use fewer lags.")
    padded = np.vstack([values, np.full(values.shape[1], np.nan)])
    return np.hstack([values[:, :0], *(padded[order.earlier(lag)] for lag in range(1, lags + 1))])


def orthonormal_part(columns: Array) -> Array:
    """Orthonormal columns whose first j span the first j of these. Declines columns that are collinear."""
    if len(columns) <= columns.shape[1]:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Use fewer lags.")
    if regress([Block(columns, columns[:, 0])]).rank < columns.shape[1]:
        raise report.NotApplicable(
            report.Phrase("series.collinear"),
            "Leave out any series that is constant, or is made from the others.",
        )
    return np.asarray(np.linalg.qr(columns)[0])


def lag_criteria(values: Array, order: Order, others: Array, most: int | None) -> pl.DataFrame:
    """The criteria of vector autoregressions with 1 to `most` lags, all on the rows that have every lag.

    Each is log det Σ + penalty · parameters / n, as in R's `VARselect`. `others` are in every equation.
    `most` is by default 10, or fewer in a short series.
    """
    rows, width = values.shape
    most = most or max(1, min(10, rows // (4 * width + 1)))
    columns = np.hstack([others, lag_matrix(values, order, most), values])
    columns = columns[~np.isnan(columns).any(axis=1)]
    n, rotated = len(columns), orthonormal_part(columns).T @ columns[:, -width:]
    counts = others.shape[1] + width * np.arange(1, most + 1)
    fit = np.array([np.linalg.slogdet(rotated[k:].T @ rotated[k:] / n)[1] for k in counts])
    criteria = {name: fit + penalty * width * counts / n for name, penalty in penalties(n).items()}
    return pl.DataFrame({"lags": range(1, most + 1), **criteria}).with_columns(n=n)

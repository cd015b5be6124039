"""What the models of limited outcomes share: their words, their options' values, and the normal law."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy import special

import report
from report.kits import stats
from report.kits.stats import Array


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"limited.{key}", **values)


def assumption(key: str, remedy: str = "") -> stats.Assumption:
    return stats.Assumption(
        phrase(f"assumes.{key}.name"), phrase(f"assumes.{key}.remark"), remedy=remedy, is_testable=True
    )


def untestable(key: str) -> stats.Assumption:
    return replace(assumption(key), is_testable=False)


def described(
    fit: report.Fit,
    *assumed: stats.Assumption,
    counts: Mapping[str, int] | None = None,
    equations: Sequence[str] = (),
    reading: Sequence[str] = (),
    **fields: Any,
) -> report.Fit:
    """With its audit and its layout, which has no chart of residuals.

    `counts` are of kinds of rows, `equations` get headings, and `reading` names further outputs.
    """
    counts = counts or {}
    headings = {name: phrase(f"equation.{name}") for name in equations}
    return replace(
        fit,
        assumes=["sampling", "variation", untestable("exogenous"), *assumed],
        stats={**counts, **fit.stats},
        labels={**fit.labels, **headings, **{key: phrase(f"count.{key}") for key in counts}},
        outputs={"reading": ["interpretation", "coef_plot", *reading], "checks": ["assumptions", "tests"]},
        **fields,
    )


def values_of(sample: report.Sample, expression: str) -> Array:
    """A number, a column or an expression in each row. Missing values are NaN."""
    try:
        return np.full(sample.n, float(expression))
    except ValueError:
        values = sample.values(expression)
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        raise report.ReportError(
            f"`{expression}` is not a number or a condition", f'Write a condition: {expression} == "yes".'
        )
    return np.broadcast_to(values.cast(pl.Float64).to_numpy(), sample.n)


def require_all(sample: report.Sample, holds: Any, values: Any, rule: str, remedy: str) -> None:
    if not holds.all():
        place = int(holds.argmin())
        found = f"is {values[place]:.15g} in row {sample.row_numbers()[place]} of the data"
        raise report.ReportError(f"{rule}, but {found}", remedy)


def require_variation(sample: report.Sample, y: Array, rows: str = "the sample") -> None:
    if not len(y) or y.min() == y.max():
        raise report.ReportError(
            f"the outcome `{sample.outcome.name}` does not vary in {rows}, so there is nothing to explain",
            "Check the column, and any filter or subset.",
        )


def scale(spread: float) -> stats.Parameter:
    """The errors' `sigma`, from the outcome's `spread`."""
    low = stats.Limit(
        spread * 1e-9,
        "`sigma` runs to 0: the terms fit the observed outcomes exactly, so the likelihood has no maximum",
        "Remove the term that repeats the outcome.",
    )
    high = stats.Limit(
        spread * 1e3,
        "`sigma` grows without limit: the outcome does not look like part of the assumed distribution",
        "Check the limits, or model the outcome's log.",
    )
    return stats.Parameter("sigma", spread, "positive", phrase("sigma"), low=low, high=high)


def log_density(z: Any) -> Any:
    """Of the standard normal."""
    return -0.5 * np.square(z) - math.log(2 * math.pi) / 2


def log_between(low: Any, high: Any, log_cdf: Any = special.log_ndtr) -> Any:
    """log(F(high) − F(low)) for a symmetric law, worked in the lower tail so that nothing cancels."""
    is_above = low + high > 0
    near, far = log_cdf(np.where(is_above, -low, high)), log_cdf(np.where(is_above, -high, low))
    return near + np.log(-np.expm1(far - near))


#: Stands for an infinite bound on a standardized scale, and keeps the derivatives finite.
FAR = 1e4


def standardized(limit: Any, index: Any, sigma: Any) -> Any:
    return np.where(np.isfinite(limit), (limit - index) / sigma, np.sign(limit) * FAR)

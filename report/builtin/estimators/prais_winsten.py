from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import report
from report.kits.stats import (
    CLASSICAL,
    Array,
    Block,
    Regression,
    least_squares,
    order_of,
    regress,
    side_by_side,
)

MAX_ITERATIONS = 2_000
_CONVERGED = 1e-11
_NEAR_UNIT_ROOT = 0.97


@report.estimator
def prais_winsten(sample: report.Sample, X: Array, y: Array) -> report.Fit:
    """Feasible generalized least squares for AR(1) errors, iterated, keeping the first observation.

    In a panel, each unit starts afresh and all share one `rho`. Errors that are
    g periods apart, across a gap, are correlated by `rho` to the power g.

    Example:
        estimator: prais_winsten
    """
    order = order_of(sample)
    # The periods since the row before, which are infinite at each unit's first row.
    gaps = np.diff(order.positions, prepend=-np.inf)
    gaps[gaps >= order.span] = np.inf
    follows = np.flatnonzero(gaps == 1)
    if len(follows) < 2:
        raise report.NotApplicable(
            "too few rows follow one another in time to estimate rho",
            "Check `time` and `unit` in the dataset.",
        )
    pooled = least_squares(sample)
    if not pooled.stats["ss_residual"]:
        raise report.NotApplicable(report.Phrase("model.perfect_fit"), "Use `estimator: ols`.")
    terms = [term for term in sample.terms if term.name not in pooled.dropped]
    columns = side_by_side(X[:, [term in terms for term in sample.terms]], y)
    rho, coef = 0.0, pooled.coef
    for _ in range(MAX_ITERATIONS):
        previous, rho = rho, _autocorrelation(columns[:, -1] - columns[:, :-1] @ coef, follows)
        whitened = _whitened(columns, gaps, rho)
        regression = regress([Block(whitened[:, :-1], whitened[:, -1])])
        coef = regression.coef
        if abs(rho - previous) < _CONVERGED:
            fit = replace(_fit(terms, whitened, regression, rho, gaps), dropped=pooled.dropped)
            return replace(fit, notes=[*order.notes, *fit.notes]) if order.is_file_order else fit
    raise report.ReportError(
        f"rho did not converge in {MAX_ITERATIONS:,} iterations",
        "Use `estimator: ols` with `se: newey_west`, or model the differences.",
    )


def _autocorrelation(residuals: Array, follows: NDArray[np.intp]) -> float:
    """The slope of each residual on the one before it."""
    earlier = residuals[follows - 1]
    rho = float(residuals[follows] @ earlier / (earlier @ earlier))
    if not abs(rho) < 1:
        raise report.ReportError(
            f"the errors are not stationary: rho reached {rho:.4f}, and must lie between −1 and 1",
            "Model the differences, as in diff(y) ~ diff(x).",
        )
    return rho


def _whitened(columns: Array, gaps: Array, rho: float) -> Array:
    """Each row less ρᵍ times the one g periods before, scaled to one variance. At a first row, g is ∞."""
    carried = np.where(gaps == 1, rho, 0.0)
    carried[gaps != 1] = rho ** gaps[gaps != 1]
    scale = np.sqrt((1 - rho**2) / (1 - carried**2))
    return np.asarray((columns - carried[:, None] * np.roll(columns, 1, axis=0)) * scale[:, None])


def _fit(
    terms: list[report.Term], whitened: Array, regression: Regression, rho: float, gaps: Array
) -> report.Fit:
    rotated = whitened[:, :-1] @ regression.basis
    shocks = whitened[:, -1] - whitened[:, :-1] @ regression.coef
    variance = regression.ss_residual / (regression.n - regression.rank)
    notes = []
    if count := int((np.isfinite(gaps) & (gaps > 1)).sum()):
        notes.append(report.Phrase("estimators.note.gaps", count=count))
    if rho > _NEAR_UNIT_ROOT:
        notes.append(report.Phrase("estimators.note.near_unit_root", rho=report.format_number(rho)))
    return report.Fit(
        coef=regression.coef,
        vcov=np.eye(regression.rank) * variance,
        terms=[term.name for term in terms],
        scores=rotated * shocks[:, None],
        bread=np.eye(regression.rank),
        leverages=np.square(rotated).sum(axis=1),
        basis=regression.basis,
        stats={
            "rho": rho,
            "sigma_innovation": variance**0.5,
            "durbin_watson": float(np.square(np.diff(shocks)[gaps[1:] == 1]).sum()) / regression.ss_residual,
        },
        method=report.Phrase("estimators.method.prais_winsten"),
        notes=notes,
        assumes=CLASSICAL,
        allows_for=["autocorrelation"],
    )

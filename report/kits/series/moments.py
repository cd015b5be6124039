"""Autocorrelations and long-run variances."""

import numpy as np

import report
from report.kits.stats import Array, Order, require_residuals, weighted_residuals


def require_innovations(model: report.Model) -> None:
    """Decline a model that has no `innovations`."""
    dynamics = model.fit.dynamics
    if dynamics and dynamics.innovations.ndim > 1:
        raise report.NotApplicable(report.Phrase("series.several_equations"), "Use `portmanteau`.")
    if not dynamics and not model.fit.is_least_squares:
        raise report.NotApplicable(report.Phrase("model.not_least_squares", method=model.fit.method))
    require_residuals(model)


def innovations(model: report.Model) -> Array:
    """What a model of one series takes to be independent: its own shocks, or its least-squares residuals."""
    require_innovations(model)
    return model.fit.dynamics.innovations.copy() if model.fit.dynamics else weighted_residuals(model)


def autocorrelations(values: Array, order: Order, lags: int) -> Array:
    """At lags 1 to `lags`, as R's `acf` has them. A pair that a gap breaks adds nothing."""
    order.require_lags(lags, "lags")
    centred = values - values.mean()
    if not np.ptp(values):
        raise report.NotApplicable(report.Phrase("diagnostics.unit_root.deterministic"))
    products = [centred @ order.lagged(centred, lag, 0.0) for lag in range(1, lags + 1)]
    return np.asarray(np.array(products) / (centred @ centred))


def long_run_variance(residuals: Array, lags: int) -> float:
    """Newey and West's, with Bartlett's weights, for an unbroken series."""
    products = sum((1 - lag / (lags + 1)) * residuals[lag:] @ residuals[:-lag] for lag in range(1, lags + 1))
    return float(residuals @ residuals + 2 * products) / len(residuals)


def kpss_statistic(residuals: Array, lags: int) -> float:
    """The sum of the squared partial sums, over n² times the long-run variance."""
    return (
        float(np.square(residuals.cumsum()).sum()) / len(residuals) ** 2 / long_run_variance(residuals, lags)
    )

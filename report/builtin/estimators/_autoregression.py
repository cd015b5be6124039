"""What a vector autoregression and an error-correction model share: the fit, responses and forecasts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

import report
from report.builtin.estimators._shocks import assumed
from report.kits import series, stats
from report.kits.stats import Array
from report.kits.text import percent

Horizon = Annotated[int, Field(ge=1, le=200)]
_MOST_PARAMETERS, _MOST_CELLS, _STEP = 2000, 5 * 10**7, 1e-20
_LABELS = ("impulse_response", "variance_shares", "impulse", "response", "share", "largest_root")


@dataclass(frozen=True)
class VectorSystem:
    """Equations for `Y`, which all have the regressors `X`, on the `rows` of the series `own`.

    Coefficients have a row for each equation. `in_levels` turns a stack of them into those of the levels'
    lags, side by side. `constants` gives the rest of each equation in the periods to come.
    """

    own: series.Series
    rows: NDArray[np.bool_]
    X: Array
    Y: Array
    terms: Sequence[report.Term]
    in_levels: Callable[[Array], Array]
    constants: Callable[[Array, series.Future], Array]


def outcome_series(sample: report.Sample) -> series.Series:
    if any(each.terms != sample.equations[0].terms for each in sample.equations):
        raise report.NotApplicable("its equations have different regressors", "Write `cbind(a, b) ~ 1`.")
    own = series.sample_series(sample)
    if any(each.lineage.base == other.lineage.base for each in sample.predictors for other in own.variables):
        raise report.NotApplicable("an outcome is among the regressors", "Remove it: `lags` adds its lags.")
    return own


def system_fit(sample: report.Sample, system: VectorSystem, horizon: int, *, ml: bool = False) -> report.Fit:
    """Least squares on each equation. The shocks' covariance is over n − k, or over n with `ml`."""
    own, X, Y = system.own, system.X, system.Y
    (n, k), width = X.shape, Y.shape[1]
    if k * width > _MOST_PARAMETERS or k * width * max(n, horizon * width**2) > _MOST_CELLS:
        raise report.NotApplicable(
            f"{k * width:,} coefficients are too many for this sample and horizon",
            "Use fewer series or lags.",
        )
    Q = series.orthonormal_part(np.hstack([X, Y]))[:, :k]
    inverse = np.linalg.inv(Q.T @ X)
    coef, residuals = (inverse @ Q.T @ Y).T, Y - Q @ (Q.T @ Y)
    products = residuals.T @ residuals
    sigma, lags = products / (n if ml else n - k), system.in_levels(coef).shape[1] // width
    names, companion = [each.name for each in own.variables], np.eye(width * lags, k=-width)
    companion[:width] = system.in_levels(coef)
    log_likelihood = -n * (width * (np.log(2 * np.pi) + 1) + np.linalg.slogdet(products / n)[1]) / 2
    responses = _responses(system.in_levels(coef), np.linalg.cholesky(sigma), horizon + 1)
    shares = np.square(responses[:-1]).cumsum(axis=0)
    shares /= shares.sum(axis=2, keepdims=True)

    def impulse_response(inference: stats.Inference) -> pl.DataFrame:
        errors = _response_errors(system, coef, sigma, horizon + 1, inference)
        reach = inference.critical_value * errors
        columns = {"std_error": errors, "conf_low": responses - reach, "conf_high": responses + reach}
        return _tidy(names, 0, estimate=responses, **columns)

    def forecast(future: series.Future) -> list[series.Forecast]:
        A, path = (
            system.in_levels(coef),
            list(own.values[np.flatnonzero(system.rows)[-1] + 1 - lags :][:lags]),
        )
        for constant in system.constants(coef, future):
            path.append(A @ np.concatenate(path[: -lags - 1 : -1]) + constant)
        shocks = _responses(A, np.linalg.cholesky(sigma), future.steps)
        return [series.Forecast.of_shocks(np.array(path)[lags:, at], shocks[:, at]) for at in range(width)]

    check = {"portmanteau" if width > 1 else "ljung_box": max(lags + 4, min(16, n // 5))}
    outside = 1 - np.diag(shares[-1])
    return report.Fit(
        coef.ravel(),
        np.kron(products / (n - k), np.eye(k)),
        terms=[replace(term, equation=name) for name in names for term in system.terms],
        df_residual=n - k,
        scores=(residuals[:, :, None] * Q[:, None, :]).reshape(n, -1),
        bread=np.eye(k * width),
        basis=np.kron(np.eye(width), inverse),
        sample=sample.without(~system.rows, report.Phrase("series.var.no_lags")),
        dynamics=series.Dynamics(residuals if width > 1 else residuals[:, 0], lags * width**2, forecast),
        stats={
            **stats.information_criteria(log_likelihood, k * width + width * (width + 1) // 2, n),
            "largest_root": float(np.abs(np.linalg.eigvals(companion)).max()),
        },
        tables={"impulse_response": impulse_response, "variance_shares": _tidy(names, 1, share=shares)},
        labels={key: report.Phrase(f"series.label.{key}") for key in _LABELS},
        findings=[
            report.Phrase("series.var.shares", name=each.label, count=horizon, share=percent(round(share, 3)))
            for each, share in zip(own.variables[:4], outside, strict=False)
            if width > 1
        ]
        + [report.Phrase("series.var.ordering", names=[each.label for each in own.variables])] * (width > 1),
        notes=own.order.notes,
        assumes=[assumed("uncorrelated", check)],
        tests=[check],
        outputs={"reading": ["impulse_plot", "variance_shares"] if width > 1 else ["impulse_plot"]},
    )


def _responses(A: Array, impact: Array, steps: int) -> Array:
    """Step × response × impulse, after any leading axes of a stack of coefficients."""
    width = impact.shape[-1]
    state = np.zeros((*A.shape[:-2], A.shape[-1], width), A.dtype)
    state[..., :width, :] = impact
    found = []
    for _ in range(steps):
        found.append(state[..., :width, :].copy())
        state = np.concatenate([A @ state, state[..., :-width, :]], axis=-2)
    return np.stack(found, axis=-3)


def _response_errors(
    system: VectorSystem, coef: Array, sigma: Array, steps: int, inference: stats.Inference
) -> Array:
    """By the delta method, in the coefficients and in the shocks' covariance (Lütkepohl, 1990)."""
    impact, width = np.linalg.cholesky(sigma).astype(np.float64), len(sigma)
    # A step along the imaginary axis gives a polynomial's derivative with no cancellation.
    moved = coef + 1j * _STEP * np.eye(coef.size).reshape(-1, *coef.shape)
    gradients = _responses(system.in_levels(moved), impact, steps).imag.reshape(coef.size, -1).T / _STEP
    squares = np.square(_responses(system.in_levels(coef), impact, steps))
    # The Cholesky factor's relative errors are independent: of variance 1/2n on the diagonal, and 1/n below.
    of_impact = squares @ (np.tri(width) - np.eye(width) / 2) / len(system.Y)
    return np.asarray(np.sqrt(inference.std_errors(gradients).reshape(squares.shape) ** 2 + of_impact))


def _tidy(names: Sequence[str], first_step: int, **columns: Array) -> pl.DataFrame:
    steps = range(first_step, first_step + len(next(iter(columns.values()))))
    keys = pl.DataFrame(list(product(names, names, steps)), ["impulse", "response", "step"], orient="row")
    return keys.with_columns(pl.Series(name, values.T.ravel()) for name, values in columns.items())

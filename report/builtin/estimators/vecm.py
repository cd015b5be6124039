from dataclasses import replace
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

import report
from report.builtin.estimators import _r_series
from report.builtin.estimators._autoregression import Horizon, VectorSystem, outcome_series, system_fit
from report.kits import series, stats
from report.kits.stats import Array
from report.kits.text import Text, figure


@report.estimator(outcome="several", r=_r_series.vecm)
def vecm(
    sample: report.Sample,
    *,
    rank: Annotated[int, Field(ge=1)] = 1,
    lags: series.LagCount = 1,
    deterministic: series.Deterministic = "constant",
    horizon: Horizon = 10,
) -> report.Fit:
    """Johansen's vector error-correction model of the levels `cbind(a, b) ~ 1`, as R's `cajorls` fits it.

    It has `rank` cointegrating relations, solved for the first outcomes, and `lags` lagged differences.
    The term `ect1` is the first relation's error a period before. `deterministic` is as for `johansen`.
    Impulse responses and forecasts are of the levels.

    Example:
        estimator: {vecm: {rank: 1, lags: 2}}
    """
    own, is_free = outcome_series(sample), deterministic != "restricted_constant"
    width = len(own.variables)
    if not sample.intercept:
        raise report.NotApplicable(
            "it needs a constant", "Write `~ 1`, and choose its place with `deterministic`."
        )
    found = series.reduced_rank(own.values, own.order, lags, deterministic, sample.array("X")[:, 1:])
    if rank >= width:
        raise report.ReportError(
            f"{width} series have at most {width - 1} cointegrating relations", "Lower `rank`, or use `var`."
        )
    beta = found.vectors[:, :rank] @ np.linalg.inv(found.vectors[:rank, :rank])
    beta[:rank], count = np.eye(rank), rank + lags * width
    changes = [
        sample.data.variable(f"lag(diff({v.name}), {lag + 1})") for lag in range(lags) for v in own.variables
    ]
    terms = [
        *(report.Term(f"ect{at + 1}", report.Phrase("series.vecm.ect", number=at + 1)) for at in range(rank)),
        *(report.Term(each.name, each.label) for each in changes),
        *sample.terms[not is_free :],
    ]

    def in_levels(coef: Array) -> Array:
        short, none = coef[..., rank:count], np.zeros((*coef.shape[:-1], width))
        first = np.eye(width) + coef[..., :rank] @ beta[:width].T
        return np.asarray(np.concatenate([first, -short], axis=-1) + np.concatenate([short, none], axis=-1))

    def constants(coef: Array, future: series.Future) -> Array:
        ahead = own.order.positions[found.rows][-1] + 1.0 + np.arange(future.steps)
        restricted = np.outer(ahead if is_free else ahead**0, coef[:, :rank] @ beta[width:].sum(axis=0))
        return np.asarray(future.X[:, int(not is_free) :] @ coef[:, count:].T + restricted)

    X = np.hstack([found.levels @ beta, found.others])
    fit = system_fit(
        sample, VectorSystem(own, found.rows, X, found.changes, terms, in_levels, constants), horizon, ml=True
    )
    assert fit.dynamics and isinstance(fit.outputs, dict)
    extra = {"constant": [], "restricted_constant": [stats.INTERCEPT], "restricted_trend": ["trend"]}
    names = [*(each.name for each in own.variables), *extra[deterministic]]
    loadings, n = fit.coef.reshape(width, -1)[:, :rank], len(X)
    parameters = len(fit.coef) + rank * (len(beta) - rank) + width * (width + 1) // 2
    test = {"johansen": {"lags": lags, "deterministic": deterministic}}
    return replace(
        fit,
        method=report.Phrase("series.vecm.method", count=rank),
        dynamics=replace(fit.dynamics, parameters=lags * width**2 + rank * width),
        stats=stats.information_criteria(fit.stats["log_likelihood"] or 0, parameters, n),
        tables={
            "cointegration": _relations(found, beta, loadings, fit.dynamics.innovations, names),
            **fit.tables,
        },
        labels={
            **fit.labels,
            **{key: report.Phrase(f"series.label.{key}") for key in ("cointegration", "relation")},
            **{each.name: sample.data.variable(f"diff({each.name})").label for each in own.variables},
        },
        findings=[*(_relation(own, beta[:, at], at, rank) for at in range(min(rank, 3))), *fit.findings],
        cautions=[]
        if found.tests()["p_value"][rank - 1] < 0.05
        else [report.Phrase("series.vecm.doubt", rank=rank)],
        tests=[*([] if sample.predictors else [test]), *fit.tests],
        outputs={
            "reading": [
                "cointegration_rank",
                {"model_table": {"keep": "cointegration"}},
                *fit.outputs["reading"],
            ],
            "estimates": ["coefficients"],
        },
    )


def _relations(
    found: series.ReducedRank, beta: Array, loadings: Array, shocks: Array, names: list[str]
) -> pl.DataFrame:
    """The free coefficients' errors are from their mixed normal limit (Johansen, 1995)."""
    rank, k = beta.shape[1], found.others.shape[1]
    triangle = series.triangle_of(np.hstack([found.others, found.levels[:, rank:]]))[k:, k:]
    precision = loadings.T @ np.linalg.solve(shocks.T @ shocks / len(shocks), loadings)
    variances = np.outer(np.square(np.linalg.inv(triangle)).sum(axis=1), np.diag(np.linalg.inv(precision)))
    errors = np.vstack([np.full((rank, rank), np.nan), np.sqrt(variances)])
    keys = {"relation": np.arange(rank).repeat(len(names)) + 1, "term": names * rank}
    return pl.DataFrame({**keys, "estimate": beta.T.ravel(), "std_error": errors.T.ravel()}, nan_to_null=True)


def _relation(own: series.Series, vector: Array, place: int, rank: int) -> Text:
    others = zip(own.variables[rank:], vector[rank:], strict=False)
    slopes = [
        report.Phrase("series.vecm.slope", value=figure(-value), name=each.label) for each, value in others
    ]
    return report.Phrase("series.vecm.finding", name=own.variables[place].label, slopes=slopes)

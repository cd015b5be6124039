from dataclasses import replace

import numpy as np

import report
from report.builtin.estimators import _r_series
from report.builtin.estimators._autoregression import Horizon, VectorSystem, outcome_series, system_fit
from report.kits import series, stats
from report.kits.stats import Array
from report.kits.text import figure


@report.estimator(outcome="several", r=_r_series.var)
def var(
    sample: report.Sample,
    *,
    lags: series.LagCount | series.Criterion = "aic",
    max_lags: series.LagCount | None = None,
    horizon: Horizon = 10,
    trend: bool = False,
) -> report.Fit:
    """A vector autoregression of `cbind(a, b) ~ 1`, as R's vars fits it. Other regressors are exogenous.

    `lags` is a number, or `aic`, `bic` or `hq`, which compare 1 to `max_lags` (10) on one sample.
    Impulse responses and variance shares run to `horizon`. Shocks are made orthogonal by Cholesky's method,
    in the order of the outcomes. `trend` adds a linear trend.

    Example:
        estimator: {var: {lags: 2, horizon: 12}}
    """
    own, y = outcome_series(sample), sample.array("y")
    X = np.column_stack([sample.array("X"), own.order.positions + 1.0])
    kept = (
        stats.regress([stats.Block(X[:, : len(sample.terms) + trend], y)]).kept
        if sample.terms or trend
        else []
    )
    tables, notes = {}, []
    if isinstance(lags, str):
        tables["lag_selection"] = table = series.lag_criteria(own.values, own.order, X[:, kept], max_lags)
        criterion, lags = lags.upper(), int(np.argmin(table[lags].to_numpy())) + 1
        notes = [report.Phrase("series.lags.chosen", criterion=criterion, count=lags, most=len(table))]
    if not lags:
        raise report.ReportError("`lags` is 0", "Give 1 or more, or `aic`.")
    earlier = series.lag_matrix(own.values, own.order, lags)
    rows, count = np.asarray(~np.isnan(earlier).any(axis=1)), earlier.shape[1]
    lagged = [
        sample.data.variable(f"lag({each.name}, {lag + 1})") for lag in range(lags) for each in own.variables
    ]
    others = [*sample.terms, report.Term("trend", report.Phrase("series.var.trend"))]
    terms = [*(report.Term(v.name, v.label, (stats.Part(v),)) for v in lagged), *(others[at] for at in kept)]

    def constants(coef: Array, future: series.Future) -> Array:
        ahead = own.order.positions[rows][-1] + 2.0 + np.arange(future.steps)
        return np.asarray(np.column_stack([future.X, ahead])[:, kept] @ coef[:, count:].T)

    design = np.hstack([earlier, X[:, kept]])[rows]
    system = VectorSystem(
        own, rows, design, own.values[rows], terms, lambda coef: coef[..., :count], constants
    )
    fit = system_fit(sample, system, horizon)
    root, causes = fit.stats["largest_root"] or 0, own.variables if len(own.variables) > 1 else []
    assert isinstance(fit.outputs, dict)
    return replace(
        fit,
        dropped=[term.name for place, term in enumerate(sample.terms) if place not in kept],
        method=report.Phrase("series.var.method", order=f"{'VAR' if causes else 'AR'}({lags})"),
        stats={**fit.stats, "lags": lags},
        tables={**fit.tables, **tables},
        labels={**fit.labels, "lags": report.Phrase("series.label.lags")},
        notes=[*fit.notes, *notes],
        findings=[*notes, *fit.findings],
        cautions=[report.Phrase("series.var.unstable", root=figure(root))] if root >= 1 else [],
        tests=[*({"granger": each.name} for each in causes), *fit.tests],
        outputs={**fit.outputs, "estimates": [*(["lag_choice"] if tables else []), "coefficients"]},
    )

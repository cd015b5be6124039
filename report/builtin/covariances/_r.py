"""The covariances as R code. Each gives an expression in `fit` and `rows`."""

from collections.abc import Callable

import numpy as np

import report
from report.kits import r


def _k(fit: r.RFit) -> str:
    """sandwich counts a fixest model's parameters without its effects."""
    if fit.methods != "fixest":
        return "ncol(sandwich::estfun(fit))"
    return 'fixest::degrees_freedom(fit, "k", vcov = "iid")' + f" + {-fit.redundant}" * bool(fit.redundant)


def _fixest(kind: str, redundant: int) -> str:
    """Redundant slopes use no degrees of freedom."""
    if not redundant:
        return f"vcov(fit, {kind})"
    left = f'nobs(fit) - fixest::degrees_freedom(fit, "k", vcov = {kind})'
    return f"vcov(fit, {kind}) /\n  (1 + {redundant} / ({left}))"


def _require_methods(fit: r.RFit) -> None:
    if fit.methods is None:
        raise report.NotApplicable("R has none like them for this estimator")


def classical(model: r.RModel, fit: r.RFit) -> str:
    if fit.methods and not model.model.covariance.is_classical:
        # A design's weights, as from matching, or a quasi-likelihood make robust errors the default.
        if model.model.covariance.clusters:
            return _by_own_clusters(model, fit)
        return robust(_kind_of_robust(model.model))(model, fit)
    if fit.redundant and model.model.fit.distribution == "t":
        return _fixest('"iid"', fit.redundant)
    if fit.vcov is None:
        raise report.NotApplicable("R has none like them for this estimator")
    return fit.vcov


def _kind_of_robust(model: report.Model) -> int:
    """Whether the fit's own errors are HC0 or HC1."""
    sandwich = model.sandwich
    own, plain = np.diag(model.covariance.matrix), np.diag(sandwich.robust().matrix)
    for kind, factor in enumerate((1, sandwich.n / max(sandwich.n - sandwich.k, 1))):
        if np.allclose(own, factor * plain, rtol=1e-9, atol=0):
            return kind
    raise report.NotApplicable("R has none like them for this estimator")


def robust(kind: int) -> Callable[[r.RModel, r.RFit], str]:
    def translation(model: r.RModel, fit: r.RFit) -> str:
        _require_methods(fit)
        if kind == 1 and fit.methods == "fixest":
            return _fixest('"hetero"', fit.redundant)
        if kind < 2:
            return "sandwich::sandwich(fit, adjust = TRUE)" if kind else "sandwich::sandwich(fit)"
        if fit.methods == "fixest" or model.sample.instruments:
            raise report.NotApplicable("R defines leverage in another way for this model")
        return f'sandwich::vcovHC(fit, "HC{kind}")'

    return translation


def cluster(model: r.RModel, fit: r.RFit, *, columns: list[str]) -> str:
    if fit.clustered and len(columns) == 1:
        return fit.clustered
    _require_methods(fit)
    names = [model.column(name) for name in columns]
    if fit.methods == "fixest":
        return f"vcov(fit, cluster = ~ {' + '.join(names)})"
    ways = [f"group_of(list(rows${name}))" for name in names]
    if len(ways) == 1:
        return f'sandwich::vcovCL(fit, factor(rows${names[0]}), type = "HC1")'
    return f"two_way_clustered(fit, {', '.join(ways)})"


def wild_bootstrap(model: r.RModel, fit: r.RFit, *, cluster: str | None, draws: int) -> str:
    """Its errors are the clustered ones. The draws give only p-values and intervals."""
    return _by_own_clusters(model, fit)


def _by_own_clusters(model: r.RModel, fit: r.RFit) -> str:
    names = [each.name for each in model.model.covariance.clusters]
    return cluster(model, fit, columns=names) if names else robust(1)(model, fit)


def newey_west(model: r.RModel, fit: r.RFit, lags: int, *, is_unbroken: bool) -> str:
    _require_methods(fit)
    if is_unbroken and fit.methods == "sandwich":
        return f"sandwich::NeweyWest(fit, lag = {lags}, prewhite = FALSE, adjust = TRUE)"
    unit = model.sample.data.unit
    order = [_used(fit, each) for each in (model.period, *([model.column(unit)] if unit else []))]
    code = r.call("bartlett", "fit", "sandwich::estfun(fit)", str(lags), *order)
    return f"{code} *\n  {fit.n} / ({fit.n} - ({_k(fit)}))"


def driscoll_kraay(model: r.RModel, fit: r.RFit, lags: int) -> str:
    _require_methods(fit)
    period = _used(fit, model.period)
    return r.call(
        "bartlett", "fit", f"rowsum(sandwich::estfun(fit), {period})", str(lags), f"sort(unique({period}))"
    )


def _used(fit: r.RFit, column: str) -> str:
    return f"rows${column}" + "[fixest::obs(fit)]" * (fit.methods == "fixest")


def opg(model: r.RModel, fit: r.RFit) -> str:
    _require_methods(fit)
    if model.sample.weights:
        raise report.NotApplicable("R weights the gradients in another way")
    return "solve(crossprod(sandwich::estfun(fit)))"

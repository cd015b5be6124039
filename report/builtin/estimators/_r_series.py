"""Models of time series and dynamic panels, as R code."""

from collections.abc import Sequence

import report
from report.builtin.estimators._arma import Arima
from report.builtin.estimators._panel_moments import Lagged
from report.kits import r, stats


def _require_unbroken(model: r.RModel) -> None:
    if (order := stats.order_of(model.sample)).span != model.sample.n:
        raise report.NotApplicable(f"R would join a series that has gaps, over {order.span} periods")


def arima(model: r.RModel, *, order: object, seasonal: object, period: int | None, drift: bool) -> r.RFit:
    form, sample = model.model.fit.details, model.sample
    assert isinstance(form, Arima)
    p, q, seasonal_p, seasonal_q = (max(lags, default=0) for lags in form.lags)
    own = model.model.terms[len(form.names) :]
    columns = [f"rows${model.indicator(term)}" if term.parts else None for term in own]
    names = [model.name_of(term) if term.parts else term.name for term in own]
    plain = {stats.INTERCEPT: "1 + 0 * place", "drift": "place"}
    regressors = [
        f"{r.literal(name)} = {column or plain[name]}" for name, column in zip(names, columns, strict=True)
    ]
    free = [lag in lags for lags in form.lags for lag in range(1, max(lags, default=0) + 1)]
    fixed = r.literal([None if each else 0 for each in free] + [None] * len(own))
    code = r.call(
        "arima",
        f"rows${model.outcome}[at]",
        f"c({p}, {form.differences}, {q})",
        f"list(order = c({seasonal_p}, {form.seasonal_differences}, {seasonal_q}), period = {form.period})",
        "include.mean = FALSE",
        None if all(free) else f"fixed = {fixed}, transform.pars = FALSE",
        "optim.control = list(reltol = 1e-13, maxit = 2000)",
        xreg=f"{r.call('cbind', *regressors)}[at, , drop = FALSE]" if own else None,
        method='"ML"',
        kappa="1e9",
    )
    lines = [
        f"place <- rows${model.period} - min(rows${model.period}) + 1",
        "at <- match(seq_len(max(place)), place)  # A missing period stays in the series as a gap.",
        f"fit <- {code}",
    ]
    return r.RFit(
        "\n".join(lines),
        coef="coef(fit)[fit$mask]",
        n="fit$nobs" if sample.n < stats.order_of(sample).span else "nobs(fit)",
        tolerance=5e-3,
        taken=["the order"] if order == "auto" else [],
    )


def var(model: r.RModel, *, lags: int | str, max_lags: int | None, horizon: int, trend: bool) -> r.RFit:
    _require_unbroken(model)
    sample, fit = model.sample, model.model.fit
    outcomes = {each.name: model.variable(each.outcome) for each in sample.equations if each.outcome}
    if len(outcomes) < 2:
        raise report.NotApplicable("vars needs two outcomes or more")
    exogenous = [term for term in sample.terms if term.parts and term.name not in fit.dropped]
    kind = [["none", "trend"], ["const", "both"]][sample.intercept][trend]
    choice = f"p = {lags}"
    if isinstance(lags, str):
        criterion = {"aic": "AIC", "bic": "SC", "hq": "HQ"}[lags]
        choice = f'lag.max = {len(model.model.tables["lag_selection"])}, ic = "{criterion}"'
    others = ", ".join(map(model.indicator, exogenous))
    series = f"with(rows, data.frame({', '.join(outcomes.values())}))"
    code = r.call(
        "vars::VAR", series, choice, type=f'"{kind}"', exogen=others and f"with(rows, cbind({others}))"
    )
    names = {stats.INTERCEPT: "const", "trend": "trend"}
    names |= {term.name: model.indicator(term).strip("`") for term in exogenous}
    for name, column in outcomes.items():
        for lag in range(1, int(fit.stats["lags"] or 0) + 1):
            names[f"lag({name}, {lag})"] = f"{column.strip('`')}.l{lag}"
    return r.RFit(
        f"fit <- {code}\ntable <- do.call(rbind, coef(fit))\n"
        "equations <- rep(names(coef(fit)), each = nrow(table) / fit$K)",
        coef='setNames(table[, 1], paste0(equations, ":", rownames(table)))',
        vcov="diag(table[, 2]^2)",
        n="fit$obs",
        names=lambda term: f"{outcomes[term.equation].strip('`')}:{names[term.name]}",
    )


def garch(model: r.RModel, *, arch: int, garch: int, constant: bool) -> r.RFit:
    if [term.name for term in model.sample.terms] not in ([], [stats.INTERCEPT]):
        raise report.NotApplicable("fGarch takes no regressors")
    mean = f"include.mean = {r.literal(model.sample.intercept and constant)}"
    code = r.call(
        "fGarch::garchFit", f"~ garch({arch}, {garch})", f"rows${model.outcome}", mean, trace="FALSE"
    )
    return r.RFit(
        f"fit <- {code}",
        coef="fit@fit$coef",
        # fGarch's Hessian is right to only about two digits.
        vcov=None,
        n="length(fit@data)",
        names=lambda term: "mu" if term.name == stats.INTERCEPT else term.name,
        tolerance=1e-3,
    )


def vecm(model: r.RModel, *, rank: int, lags: int, deterministic: str, horizon: int) -> r.RFit:
    _require_unbroken(model)
    outcomes = [each for each in model.sample.equations if each.outcome]
    kinds = {"constant": "none", "restricted_constant": "const", "restricted_trend": "trend"}
    if not lags or deterministic not in kinds or any(term.parts for term in model.sample.terms):
        raise report.NotApplicable("only a model with lags, a constant and no regressors is translated to R")
    columns = [model.variable(each.outcome) for each in outcomes if each.outcome]
    series = f"with(rows, data.frame({', '.join(columns)}))"
    found = r.call(
        "urca::ca.jo", series, ecdet=f'"{kinds[deterministic]}"', K=str(lags + 1), spec='"transitory"'
    )
    changes = [f"{column.strip('`')}.dl{lag}" for lag in range(1, lags + 1) for column in columns]
    own = [term.name for term in model.model.terms if term.equation == outcomes[0].name]
    names = {name: name for name in own[:rank]} | {stats.INTERCEPT: "constant"}
    names |= dict(zip([name for name in own if name not in names], changes, strict=True))
    equations = {each.name: f"{column.strip('`')}.d" for each, column in zip(outcomes, columns, strict=True)}
    return r.RFit(
        f"fit <- urca::cajorls({found}, {rank})$rlm",
        coef="setNames(c(coef(fit)), rownames(vcov(fit)))",
        n="nrow(residuals(fit))",
        names=lambda term: f"{equations[term.equation]}:{names[term.name]}",
    )


def pgmm(
    model: r.RModel, instruments: Sequence[Lagged], *, method: str, steps: int, collapse: bool
) -> r.RFit:
    """plm takes the lags itself, so it is given the rows that lack a variable too."""
    sample, data = model.sample, model.sample.data
    terms = [term for term in model.model.terms if term.parts]
    has_periods = any(each.name == data.time for each in sample.effects)
    if method != "difference" or sample.instruments or sample.subset:
        raise report.NotApplicable("only difference GMM, on all rows and its own lags, is translated to R")

    def lag_of(term: report.Term) -> str:
        code, periods = model.unlagged(term)
        return f"lag({code}, {periods})" if periods else code

    levels = (f"lag({model.column(e.variable.name)}, {e.first}:{min(e.last, 999)})" for e in instruments)
    parts = [map(lag_of, terms), levels, (lag_of(term) for term in terms if not term.endogenous)]
    unit = model.computed("id", f"group_of(list({model.expression(str(data.unit))}))")
    code = r.call(
        "plm::pgmm",
        f"{model.outcome} ~ {' | '.join(filter(None, map(' + '.join, parts)))}",
        f"plm::pdata.frame(rows, {r.literal([unit, model.period])})",
        effect='"twoways"' if has_periods else '"individual"',
        model='"twosteps"' if steps == 2 else '"onestep"',
        collapse=r.literal(collapse),
    )
    return r.RFit(
        f"plm <- plm::plm  # pgmm calls it by this name.\nfit <- {code}",
        vcov="plm::vcovHC(fit)",
        names=lambda term: lag_of(term).replace("`", ""),
        keeps_incomplete=True,
    )

"""Least squares, generalized linear models and their relatives, as R code."""

import re
from collections.abc import Callable

import numpy as np

import report
from report.kits import r, stats

#: R's defaults stop a search at about six digits.
TIGHT = "glm.control(epsilon = 1e-12, maxit = 200)"
_NEARLY_COLLINEAR = 1e6


def ols(model: r.RModel) -> r.RFit:
    sample = model.sample
    if model.effects or (sample.instruments and sample.offset):
        return _feols(model)
    if not sample.instruments:
        # By default lm drops a term that is nearly collinear.
        is_close = np.linalg.cond(_unit_columns(model)) > _NEARLY_COLLINEAR
        code = r.call("lm", model.formula, "rows", weights=model.weights, tol="1e-13" if is_close else None)
    else:
        has_constant, exogenous = bool(sample.effects), [term for term in sample.terms if not term.endogenous]
        regressors = model.terms(sample.terms, has_constant=has_constant)
        instruments = model.terms([*exogenous, *sample.instruments], has_constant=has_constant)
        formula = f"{model.outcome} ~ {regressors} | {instruments}"
        code = r.call("AER::ivreg", formula, data="rows", weights=model.weights)
    return r.RFit(f"fit <- {code}", methods="sandwich", fitted="fitted(fit)")


def _unit_columns(model: r.RModel) -> stats.Array:
    """A small matrix with the condition number of X, once its columns have the same length."""
    basis = model.model.fit.basis
    triangle = np.eye(1) if basis is None or not basis.size else np.linalg.inv(basis)
    return np.asarray(triangle / np.linalg.norm(triangle, axis=0))


def _feols(model: r.RModel) -> r.RFit:
    sample, parts = model.sample, [model.formula, model.effects]
    if sample.instruments:
        endogenous = [term for term in sample.terms if term.endogenous]
        sides = (model.terms(each, has_constant=True) for each in (endogenous, sample.instruments))
        parts.append(" ~ ".join(sides))
    return absorbing(model, "fixest::feols", " | ".join(filter(None, parts)))


def absorbing(model: r.RModel, function: str, formula: str, *more: str, tolerance: float = 1e-6) -> r.RFit:
    """A call of one of fixest's estimators."""
    weights = model.weights and f"~{model.weights}"
    singletons = 'fixef.rm = "none"' if model.sample.from_demeaning else None
    code = r.call(function, formula, "rows", *more, singletons, "fixef.tol = 1e-10", weights=weights)
    redundant = sum(each.groups.count - each.rank for each in model.sample.slopes)
    return r.RFit(
        f"fit <- {code}",
        redundant=redundant,
        taken=["the number of redundant slopes"] if redundant else [],
        vcov='vcov(fit, "iid")',
        names=lambda term: "fit_" * term.endogenous + model.name_of(term),
        methods="fixest",
        fitted="fitted(fit)",
        tolerance=tolerance,
    )


def glm(family: str) -> Callable[[r.RModel], r.RFit]:
    def translation(model: r.RModel) -> r.RFit:
        if model.effects:
            formula = f"{model.formula} | {model.effects}"
            return absorbing(model, "fixest::feglm", formula, family, "glm.tol = 1e-12", tolerance=1e-5)
        code = r.call("glm", model.formula, family, "rows", weights=model.weights, control=TIGHT)
        return r.RFit(f"fit <- {code}", methods="sandwich", fitted="fitted(fit)", tolerance=1e-5)

    return translation


def ardl(model: r.RModel, *, lags: str) -> r.RFit:
    fit = ols(model)
    return r.RFit(fit.code, methods=fit.methods, fitted=fit.fitted, taken=[f"the lags by {lags.upper()}"])


def quantile(model: r.RModel, *, tau: object) -> r.RFit:
    if model.sample.offset:
        raise report.NotApplicable("quantreg takes no offset")
    share = r.literal(model.model.fit.stats["quantile"])
    return r.RFit(
        f"fit <- {r.call('quantreg::rq', model.formula, share, 'rows', weights=model.weights)}",
        vcov='summary(fit, se = "nid", covariance = TRUE)$cov',
        n="nrow(rows)",
        fitted="fitted(fit)",
    )


def nls(model: r.RModel, *, start: dict[str, float]) -> r.RFit:
    names = {name: f"b{place}_{re.sub('[^A-Za-z0-9]', '', name)}" for place, name in enumerate(start, 1)}
    found = dict(zip((term.name for term in model.model.terms), model.model.coef.tolist(), strict=True))
    code = r.call(
        "nls",
        f"{model.outcome} ~ {model.curve(names)}",
        "rows",
        start=r.literal({names[name]: found[name] for name in names}),
        weights=model.weights,
        control="nls.control(scaleOffset = 1, nDcentral = TRUE)",
    )
    said = "# The search starts at the report's estimates, and leaves them unless they are a minimum."
    return r.RFit(
        f"{said}\nfit <- {code}",
        names=lambda term: names[term.name],
        methods="sandwich",
        fitted="fitted(fit)",
        tolerance=1e-4,
    )


def random_effects(model: r.RModel, *, group: str | None, effect: str) -> r.RFit:
    data, two_way = model.sample.data, effect == "both"
    unit = model.computed("unit", f"group_of(list({model.expression(group or str(data.unit))}))")
    index = f"c({r.literal(unit)}, {r.literal(model.period)})" if two_way else r.literal(unit)
    ways = '"twoways"' if two_way else None
    code = r.call("plm::plm", model.formula, "rows", index=index, model='"random"', effect=ways)
    ordered = f"rows <- rows[order(rows${unit}{f', rows${model.period}' if two_way else ''}), ]"
    # In an unbalanced panel, plm's two-way errors leave out the scale of the residuals.
    sizes = model.sample.groups(group or str(data.unit)).sizes
    if two_way and not (sizes == model.sample.groups(str(data.time)).count).all():
        return r.RFit(f"fit <- {code}", vcov=None)
    if model.model.covariance.is_classical:
        return r.RFit(f"fit <- {code}")
    lines = [
        ordered,
        f"found <- {code}",
        "# The same estimates, as least squares on the quasi-demeaned data, for robust errors.",
        "X <- unclass(model.matrix(found))",
        "fit <- lm(as.numeric(plm::pmodel.response(found)) ~ 0 + X)",
    ]
    return r.RFit("\n".join(lines), coef="coef(found)", methods="sandwich")


def system(method: str) -> Callable[..., r.RFit]:
    def translation(
        model: r.RModel, *, iterate: bool, df_correction: bool, exogenous: object = None
    ) -> r.RFit:
        if model.weights:
            raise report.NotApplicable("systemfit takes no weights")
        equations = [each for each in model.sample.equations if each.outcome]
        labels = {each.name: f"eq{place}" for place, each in enumerate(equations, 1)}
        formulas = [
            f"{model.variable(each.outcome)} ~ {model.terms(each.terms)}"
            for each in equations
            if each.outcome
        ]
        code = r.call(
            "systemfit::systemfit",
            r.call("list", *formulas),
            r.literal(method),
            inst=f"~ {model.terms(model.sample.equations[-1].terms)}" if exogenous else None,
            data="rows",
            methodResidCov=r.literal("geomean" if df_correction else "noDfCor"),
            maxiter="5000, tol = 1e-11" if iterate else None,
        )
        return r.RFit(
            f"fit <- {code}",
            coef='setNames(coef(fit), sub("_", ":", names(coef(fit))))',
            n=f"nobs(fit) / {len(equations)}",
            names=lambda term: f"{labels[term.equation]}:{model.name_of(term)}",
        )

    return translation

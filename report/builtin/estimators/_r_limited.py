"""Models of counts, choices, censored outcomes and durations, as R code."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import report
from report.builtin.estimators._certain import SettledPredictor
from report.builtin.estimators._r_regressions import TIGHT
from report.kits import r

#: R finds these maxima and their curvature by numerical search, to about this precision.
_SEARCHED = 1e-4


def _survreg(model: r.RModel, response: str, distribution: str) -> r.RFit:
    """survreg estimates the logarithm of the scale, whose error is moved to the scale by the delta method."""
    formula = f"{response} ~ {model.terms(model.sample.terms)}"
    code = r.call(
        "survival::survreg",
        formula,
        "rows",
        weights=model.weights,
        dist=r.literal(distribution),
        control="survival::survreg.control(maxiter = 200, rel.tolerance = 1e-12)",
    )
    has_scale = any(term.name == "sigma" and term.role == "auxiliary" for term in model.model.terms)
    return r.RFit(
        f"fit <- {code}",
        coef="c(coef(fit), sigma = fit$scale)" if has_scale else "coef(fit)",
        n="nrow(rows)",
        methods=None if model.weights else "sandwich",
        slopes="c(rep(1, length(coef(fit))), fit$scale)" if has_scale else None,
        tolerance=1e-5,
    )


def tobit(model: r.RModel, *, lower: str | None, upper: str) -> r.RFit:
    y, low = model.outcome, model.computed("lower", model.expression(lower or "0"))
    high = model.computed("upper", model.expression(upper))
    ends = f"ifelse({y} <= {low}, NA, pmin({y}, {high})), ifelse({y} >= {high}, NA, pmax({y}, {low}))"
    return _survreg(model, f'survival::Surv({ends}, type = "interval2")', "gaussian")


def _spell(model: r.RModel, event: str) -> str:
    return f"survival::Surv({model.outcome}, {model.computed('event', model.expression(event))} == 1)"


def duration(model: r.RModel, *, distribution: str, event: str) -> r.RFit:
    return _survreg(model, _spell(model, event), distribution)


def _coxph(model: r.RModel, response: str, strata: str = "") -> r.RFit:
    formula = f"{response} ~ {model.terms(model.sample.terms, has_constant=True)}{strata}"
    code = r.call("survival::coxph", formula, "rows", weights=model.weights, robust="FALSE", eps="1e-11")
    return r.RFit(f"fit <- {code}", n="fit$n", tolerance=1e-5)


def cox(model: r.RModel, *, event: str, at: object) -> r.RFit:
    return replace(_coxph(model, _spell(model, event)), methods=None if model.weights else "sandwich")


def conditional_logit(model: r.RModel, *, group: str) -> r.RFit:
    """With one choice in each group, this is Cox's model with a stratum for each, as survival's clogit is."""
    response = f"survival::Surv(0 * {model.outcome} + 1, {model.outcome})"
    fit = _coxph(model, response, f" + strata({model.column(group)})")
    return replace(fit, code=f"strata <- survival::strata\n{fit.code}")


def _likelihood(found: str, estimates: str, *lines: str, model: r.RModel) -> str:
    """A package's estimates, with errors from each row's log-likelihood, which the last line gives.

    The packages' own errors are rough, or take some parameters as known.
    """
    *steps, last = lines
    weighted = f"rows${model.weights} * ({last})" if model.weights else last
    body = "".join(f"  {line}\n" for line in (*steps, weighted))
    return f"{found}\nfit <- likelihood({estimates}, function(p) {{\n{body}}})"


def _matrix(model: r.RModel, terms: Sequence[report.Term]) -> str:
    return f"model.matrix(~ {model.terms(terms)}, rows)"


def _offset(model: r.RModel) -> str:
    return f" + rows${model.variable(model.sample.offset)}" if model.sample.offset else ""


def negative_binomial(model: r.RModel) -> r.RFit:
    found = r.call("MASS::glm.nb", model.formula, "rows", weights=model.weights, control=TIGHT)
    code = _likelihood(
        f"found <- {found}\nX <- model.matrix(found)",
        "c(coef(found), theta = log(found$theta))",
        f"mean <- exp(drop(X %*% head(p, -1)){_offset(model)})",
        "dnbinom(found$y, mu = mean, size = exp(tail(p, 1)), log = TRUE)",
        model=model,
    )
    return _with_theta(r.RFit(code, fitted="fitted(found)"))


def _searched(fit: r.RFit) -> r.RFit:
    return replace(fit, n="nrow(rows)", methods="sandwich", tolerance=_SEARCHED)


def _with_theta(fit: r.RFit) -> r.RFit:
    """The last parameter was found as a logarithm."""
    plain, theta = "head(coef(fit), -1)", "exp(tail(coef(fit), 1))"
    return replace(_searched(fit), coef=f"c({plain}, {theta})", slopes=f"c(1 + 0 * {plain}, {theta})")


def _density(distribution: str, y: str, mean: str, theta: str) -> str:
    if distribution == "poisson":
        return f"dpois({y}, {mean})"
    return f"dnbinom({y}, mu = {mean}, size = {'1' if distribution == 'geometric' else f'exp({theta})'})"


def two_part(function: str) -> Callable[..., r.RFit]:
    def translation(
        model: r.RModel, *, zero: object, distribution: str, zero_distribution: str | None = None
    ) -> r.RFit:
        if zero_distribution not in (None, "binomial"):
            raise report.NotApplicable("only a logit for the zeros is translated to R")
        if isinstance(model.model.predictor, SettledPredictor):
            raise report.NotApplicable("pscl has no errors to compare where a coefficient is infinite")
        count, zeros = model.sample.equations[0].terms, model.sample.equations[-1].terms
        law = r.literal(distribution.replace("negative_binomial", "negbin"))
        formula, has_theta = f"{model.formula} | {model.terms(zeros)}", distribution == "negative_binomial"
        found = r.call(function, formula, "rows", dist=law, weights=model.weights, reltol="1e-15")
        # A hurdle's logit is of a positive count, and the other model's is of an extra zero.
        hurdle = "ifelse(y == 0, 1 - share, share * count / (1 - none))"
        code = _likelihood(
            f"found <- {found}\nX <- {_matrix(model, count)}\nZ <- {_matrix(model, zeros)}\ny <- found$y",
            'c(setNames(coef(found), sub("_", ":", names(coef(found))))'
            + ", theta = log(found$theta[[1]])" * has_theta
            + ")",
            f"mean <- exp(drop(X %*% head(p, ncol(X))){_offset(model)})",
            "share <- plogis(drop(Z %*% p[ncol(X) + seq_len(ncol(Z))]))",
            f"count <- {_density(distribution, 'y', 'mean', 'tail(p, 1)')}",
            *[f"none <- {_density(distribution, '0', 'mean', 'tail(p, 1)')}"] * bool(zero_distribution),
            f"log({hurdle if zero_distribution else '(y == 0) * share + (1 - share) * count'})",
            model=model,
        )
        fit = r.RFit(code, names=_in_equations(model), fitted="fitted(found)")
        return _with_theta(fit) if has_theta else _searched(fit)

    return translation


def _in_equations(model: r.RModel) -> Callable[[report.Term], str]:
    return lambda term: f"{term.equation}:{model.name_of(term)}" if term.role == "coefficient" else term.name


def ordered(method: str) -> Callable[[r.RModel], r.RFit]:
    def translation(model: r.RModel) -> r.RFit:
        cuts = [term.name for term in model.model.terms if term.role == "auxiliary"]
        if len(cuts) < 2:
            raise report.NotApplicable("polr needs three levels or more")
        formula = f"{model.outcome} ~ {model.terms(model.sample.terms, has_constant=True)}"
        control, law = "list(reltol = 1e-15, maxit = 1000)", "plogis" if method == "logistic" else "pnorm"
        found = r.call(
            "MASS::polr", formula, "rows", weights=model.weights, method=f'"{method}"', control=control
        )
        code = _likelihood(
            f"found <- {found}\nX <- model.matrix(found)[, -1, drop = FALSE]",
            "c(coef(found), cut = unname(found$zeta))",
            f"level <- as.integer(rows${model.outcome})",
            "index <- drop(X %*% head(p, ncol(X)))",
            "cuts <- c(-Inf, p[seq_along(p) > ncol(X)], Inf)",
            f"log({law}(cuts[level + 1] - index) - {law}(cuts[level] - index))",
            model=model,
        )

        def name(term: report.Term) -> str:
            return f"cut{cuts.index(term.name) + 1}" if term.role == "auxiliary" else model.name_of(term)

        return _searched(r.RFit(code, names=name))

    return translation


def multinomial(model: r.RModel) -> r.RFit:
    levels = [level.name for level in model.sample.levels[model.sample.outcome]]
    settings = "reltol = 1e-16, abstol = 0, maxit = 5000, MaxNWts = 1e5, trace = FALSE"
    code = _likelihood(
        f"found <- {r.call('nnet::multinom', model.formula, 'rows', settings, weights=model.weights)}\n"
        f"X <- {_matrix(model, model.sample.terms)}\n"
        f'terms <- paste0("level", rep(2:{len(levels)}, each = ncol(X)), ":", colnames(X))',
        "setNames(c(t(coef(found))), terms)",
        "index <- cbind(0, X %*% matrix(p, ncol(X)))",
        f"index[cbind(seq_len(nrow(X)), rows${model.outcome})] - log(rowSums(exp(index)))",
        model=model,
    )
    fit = r.RFit(code, names=lambda term: f"level{levels.index(term.equation) + 1}:{model.name_of(term)}")
    return _searched(fit)

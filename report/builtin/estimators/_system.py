"""Generalized least squares of several linear equations whose errors are correlated in the same row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

import report
from report.kits import stats
from report.kits.columns import Variable
from report.kits.stats import Array, Block
from report.kits.text import Text

_MOST_ITERATIONS = 5000
#: Iteration stops when no coefficient moves by more than this many standard errors.
_CONVERGED = 1e-9
_SINGULAR = 1e-10
_LABELLED = "equations correlations equation other correlation parameters rmse r_squared iterations"
ERRORS = stats.Assumption(
    report.Phrase("instruments.system.errors"), report.Phrase("instruments.system.errors_remark")
)


@dataclass(frozen=True)
class System:
    """A fit, with its residuals (n × equations, times √w) and the inverse of their covariance."""

    fit: report.Fit
    residuals: Array
    precision: Array


def equations_of(sample: report.Sample) -> list[stats.Equation]:
    """Those that have an outcome. There must be two, each of a number."""
    equations = [each for each in sample.equations if each.outcome]
    if len(equations) < 2:
        raise report.NotApplicable("it needs two or more equations", "Write `formula` as a list of them.")
    for each in equations:
        if each.outcome and each.outcome.is_factor and each.outcome.type != "logical":
            raise report.NotApplicable(f"the outcome `{each.name}` holds categories, not numbers")
        if not each.terms:
            raise report.NotApplicable(
                f"the equation of `{each.name}` has no terms", "Add one, or remove it."
            )
    return equations


def fit_system(
    sample: report.Sample,
    instruments: Array | None,
    restrict: Sequence[str],
    *,
    iterate: bool,
    df_correction: bool,
) -> System:
    """Zellner's estimator or, given orthonormal `instruments` (times √w), Zellner and Theil's.

    The errors' covariance is that of the residuals of an unweighted first step, over n or, with
    `df_correction`, over √((n − kᵢ)(n − kⱼ)).
    Both steps obey the restrictions.
    """
    equations, whole, n = equations_of(sample), sample.whole, sample.n
    terms = [replace(term, equation=each.name) for each in equations for term in each.terms]
    owner = np.repeat(np.arange(len(equations)), [len(each.columns) for each in equations])
    columns, member = [at for each in equations for at in each.columns], np.eye(len(equations))[owner]
    X = whole.weighted(whole.X[:, columns])
    outcomes = np.column_stack([sample.y_of(each) for each in equations])
    Y, used = whole.weighted(outcomes), X if instruments is None else instruments @ (instruments.T @ X)
    basis = np.zeros((len(owner), len(owner)))
    for place, equation in enumerate(equations):
        own = owner == place
        basis[np.ix_(own, own)] = _basis(equation, X[:, own], used[:, own], Y[:, place])
    # On each equation's orthonormal regressors, the normal equations are as well conditioned as the errors.
    Q, start, allowed = used @ basis, np.zeros(len(owner)), np.eye(len(owner))
    if restrict:
        start, free = stats.restricted_space(sample, terms, restrict)
        allowed, triangle = np.linalg.qr(np.linalg.solve(basis, free))
        basis = free @ np.linalg.inv(triangle)
    cross, products = Q.T @ Q, Q.T @ (Y - used @ (member * start[:, None]))

    def step(precision: Array) -> tuple[Array, Array, Array]:
        bread = np.linalg.inv(allowed.T @ (cross * precision[np.ix_(owner, owner)]) @ allowed)
        theta = bread @ allowed.T @ (products * precision[owner]).sum(axis=1)
        return theta, np.asarray(bread, float), Y - X @ (member * (start + basis @ theta)[:, None])

    counts = n - df_correction * member.sum(axis=0)
    theta, bread, residuals = step(np.eye(len(equations)))
    for iteration in range(1, _MOST_ITERATIONS + 1):
        before, covariance = theta, residuals.T @ residuals / np.sqrt(np.outer(counts, counts))
        theta, bread, residuals = step(precision := _inverse(covariance))
        if not iterate or (np.abs(theta - before) <= _CONVERGED * np.sqrt(np.diag(bread))).all():
            break
        if iteration == _MOST_ITERATIONS:
            raise report.NotApplicable(
                f"it did not converge in {iteration:,} iterations", "Remove `iterate`."
            )
    titles = {each.name: _title(each.name, each.outcome) for each in equations if each.outcome}
    # A basis is square, so the directions that the restrictions forbid are kept as zeros.
    padding = np.eye(len(theta), len(owner))
    fit = report.Fit(
        start + basis @ theta,
        padding.T @ bread @ padding,
        terms,
        n - max(len(each.columns) for each in equations),
        "z",
        scores=Q * (residuals @ precision)[:, owner] @ (allowed @ padding),
        bread=padding.T @ bread @ padding,
        basis=basis @ padding,
        stats={"iterations": iteration} if iterate else {},
        predict=lambda coef, rows: rows[:, columns] @ (member * coef[:, None]),
        predicts=list(titles.values()),
        tables=_tables(sample, equations, outcomes, residuals, covariance),
        labels={key: report.Phrase(f"instruments.system.{key}") for key in _LABELLED.split()} | titles,
        notes=[report.Phrase("instruments.system.restricted", restrictions=restrict)] if restrict else [],
        outputs={"estimates": ["coefficients", "system_fit"], "reading": ["interpretation"]},
    )
    return System(fit, residuals, precision)


def _title(name: str, outcome: Variable) -> Text:
    """The outcome's label, with the equation's number if an earlier one has the same outcome."""
    if name == outcome.name:
        return outcome.label
    return report.Phrase("instruments.system.numbered", outcome=outcome.label, number=name.rpartition("_")[2])


def _basis(equation: stats.Equation, X: Array, used: Array, y: Array) -> Array:
    """R⁻¹ of the regressors that the equation uses. It refuses one that cannot be estimated."""
    plain = stats.regress([Block(X, y)])
    if repeated := [term.name for at, term in enumerate(equation.terms) if at not in plain.kept]:
        raise report.NotApplicable(
            f"in the equation of `{equation.name}`, `{repeated[0]}` is collinear with the terms before it",
            "Remove it.",
        )
    if not plain.ss_residual:
        raise report.NotApplicable(
            f"the equation of `{equation.name}` fits exactly", "An identity has no error: leave it out."
        )
    if (projected := stats.regress([Block(used, y)])).rank < plain.rank:
        raise report.NotApplicable(
            f"the equation of `{equation.name}` is not identified: each of its endogenous terms needs an "
            "exogenous variable that the equation leaves out",
            "List all of the system's exogenous variables, those in the equations too.",
        )
    return projected.basis


def _inverse(covariance: Array) -> Array:
    scale = np.outer(errors := np.sqrt(np.diag(covariance)), errors)
    if np.linalg.eigvalsh(covariance / scale)[0] < _SINGULAR:
        raise report.NotApplicable(
            "the equations' residuals are collinear, as when the outcomes are shares that add up to one",
            "Leave out one equation, or use more rows.",
        )
    return np.asarray(np.linalg.inv(covariance / scale) / scale)


def _tables(
    sample: report.Sample,
    equations: Sequence[stats.Equation],
    outcomes: Array,
    residuals: Array,
    covariance: Array,
) -> dict[str, pl.DataFrame]:
    names, whole = np.array([each.name for each in equations]), sample.whole
    centred = whole.weighted(outcomes - np.average(outcomes, axis=0, weights=whole.weights))
    left, errors = np.square(residuals).sum(axis=0), np.sqrt(np.diag(covariance))
    first, second = np.triu_indices(len(names), 1)
    fits = {
        "equation": names,
        "parameters": [len(each.columns) for each in equations],
        "rmse": np.sqrt(left / sample.n),
        "r_squared": 1 - left / np.square(centred).sum(axis=0),
    }
    pairs = {
        "equation": names[first],
        "other": names[second],
        "correlation": covariance[first, second] / (errors[first] * errors[second]),
    }
    return {"equations": pl.DataFrame(fits), "correlations": pl.DataFrame(pairs)}

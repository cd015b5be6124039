"""Least squares on a sample, with its weights, offset, fixed effects and instruments."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from report.errors import ReportError
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.effects import absorb
from report.modeling.fit import CLASSICAL, Fit
from report.modeling.matrices import product
from report.modeling.regression import Regression, Triangle, condensed, solve, triangle_of
from report.modeling.sample import Sample
from report.modeling.swept import SweptColumns, swept_columns
from report.modeling.threads import in_parallel
from report.text.phrases import Phrase


@dataclass(frozen=True)
class _Totals:
    """`R` is the triangle of [X Z y], swept of any effects."""

    R: Array
    centred_ss: float
    log_weights: float


def least_squares(sample: Sample) -> Fit:
    """Least squares with the sample's weights, offset and fixed effects; with instruments, two-stage."""
    absorbed = absorb(sample) if sample.effects else None
    swept = swept_columns(sample, absorbed)
    totals = _totals(sample, swept)
    noise = absorbed.noise if absorbed else np.zeros(len(totals.R))
    regression, regressors = _solve(sample, totals.R, noise)
    df_residual = sample.n - regression.rank - (absorbed.parameters if absorbed else 0)
    _refuse_degenerate(sample, regression, totals, df_residual)

    # One product gives a block's orthonormal regressors and, in the last column, its residuals.
    rotation = side_by_side(
        product(regressors, regression.basis), _residual_weights(regression, len(totals.R))
    )
    if regression.ss_residual == 0:
        rotation[:, -1] = 0

    def rotated(block: Block) -> Array:
        return product(rotation.T, swept.of(block).T).T

    def scores(block: Block) -> Array:
        both = rotated(block)
        return np.multiply(both[:, :-1], both[:, -1:], out=both[:, :-1])

    def leverages(block: Block) -> Array:
        orthonormal = rotated(block)[:, :-1]
        of_effects = absorbed.shares(block) if absorbed else ()
        return np.asarray(sum(of_effects, np.einsum("ij,ij->i", orthonormal, orthonormal)))

    def by_block(function: Callable[[Block], Array]) -> Callable[[], Iterator[Array]]:
        return lambda: in_parallel(function, swept.blocks())

    identity = np.eye(regression.rank)
    groupings = {each.groups.name for each in absorbed.dummies} if absorbed else set()
    return Fit(
        coef=regression.coef,
        vcov=identity * regression.ss_residual / df_residual,
        terms=[sample.terms[column].name for column in regression.kept],
        dropped=left_out(sample, regression.kept),
        df_residual=df_residual,
        scores=by_block(scores),
        bread=identity,
        leverages=by_block(leverages) if len(groupings) < 2 and not sample.instruments else None,
        basis=regression.basis,
        stats=_statistics(sample, regression, totals, df_residual),
        is_least_squares=not sample.instruments,
        absorbed=absorbed,
        assumes=CLASSICAL,
        method=Phrase(f"model.method.{'iv' if sample.instruments else 'wls' if sample.weights else 'ols'}"),
    )


def left_out(sample: Sample, kept: Iterable[int]) -> list[str]:
    """The names of the sample's terms that are not at these places, for a fit's `dropped`."""
    places = set(kept)
    return [term.name for place, term in enumerate(sample.terms) if place not in places]


def _totals(sample: Sample, swept: SweptColumns) -> _Totals:
    def condense(block: Block) -> tuple[Array, Array, float]:
        log_weights = 0.0 if block.weights is None else float(np.log(block.weights).sum())
        return condensed(swept.of(block)), _on_constant(block), log_weights

    every, mean_only, log_weights = Triangle(), Triangle(), 0.0
    for rows, outcome, logs in in_parallel(condense, swept.blocks()):
        every.add(rows)
        mean_only.add(outcome)
        log_weights += logs
    return _Totals(every.result(), solve(mean_only.result(), sample.n).ss_residual, log_weights)


def _on_constant(block: Block) -> Array:
    """The triangle of [1 y], from y's mean and its spread around that."""
    y = block.net_y
    total = len(y) if block.weights is None else block.weights.sum()
    centred = y - y[0]
    mean = (centred if block.weights is None else centred * block.weights).sum() / total
    centred -= mean
    with np.errstate(over="ignore"):
        spread = np.linalg.norm(block.weighted(centred))
    return np.array([[math.sqrt(total), math.sqrt(total) * (y[0] + mean)], [0, spread]])


def _solve(sample: Sample, R: Array, noise: Array) -> tuple[Regression, Array]:
    """The fit, and the matrix that turns [X Z y] into the regressors that it used."""
    k, width = len(sample.terms), len(R)

    def regression_of(target: int, columns: list[int]) -> Regression:
        chosen = [*columns, target]
        return solve(triangle_of(R[:, chosen]), sample.n, noise[chosen])

    regressors = np.eye(width, k)
    if not sample.instruments:
        plain = solve(R, sample.n, noise)
        return plain, regressors[:, plain.kept]
    plain = regression_of(width - 1, list(range(k)))
    endogenous = [column for column in plain.kept if sample.terms[column].endogenous]
    exogenous = [*(column for column in plain.kept if column not in endogenous), *range(k, width - 1)]
    for column in endogenous:
        first_stage = regression_of(column, exogenous)
        regressors[:, column] = 0
        regressors[np.take(exogenous, first_stage.kept), column] = first_stage.coef
    regressors = regressors[:, plain.kept]
    projected = triangle_of(side_by_side(R @ regressors, R[:, -1]))
    second = solve(projected, sample.n, noise[[*plain.kept, -1]])
    if second.rank < plain.rank:
        raise ReportError(
            f"the model is not identified: {len(endogenous)} instrumented terms need as many instruments "
            "that are not collinear with the other regressors",
            "Add an instrument after the second `~`.",
        )
    second = replace(second, kept=plain.kept)
    # The residuals are those of the regressors themselves, not of their first-stage fits.
    ss_residual = float(np.square(R @ _residual_weights(second, width)).sum()) if plain.ss_residual else 0.0
    return replace(second, ss_residual=ss_residual), regressors


def _residual_weights(regression: Regression, width: int) -> Array:
    weights = np.zeros(width)
    weights[regression.kept], weights[-1] = -regression.coef, 1
    return weights


def _refuse_degenerate(sample: Sample, regression: Regression, totals: _Totals, df_residual: int) -> None:
    if df_residual <= 0:
        raise ReportError(
            f"no residual degrees of freedom are left: {sample.n:,} rows are too few for "
            f"{max(sample.n - df_residual, len(sample.terms)):,} parameters",
            "Use more rows, or fewer terms.",
        )
    if totals.centred_ss == 0:
        raise ReportError(
            f"the outcome `{sample.outcome.name}` is constant: it does not vary in the sample",
            "Check the column, and any filter or subset.",
        )


def _statistics(
    sample: Sample, fit: Regression, totals: _Totals, df_residual: int
) -> dict[str, float | None]:
    """As R's summary.lm, logLik, AIC and BIC, and fixest's within R²."""
    n, residual = sample.n, fit.ss_residual
    swept_ss = float(np.square(totals.R[:, -1]).sum())
    total = totals.centred_ss if sample.has_constant else swept_ss
    explained = total - residual
    if not (sample.effects or sample.instruments):
        explained = float(fit.explained[sample.intercept :].sum())
        total = explained + residual
    stats: dict[str, float | None] = {
        "sigma": math.sqrt(residual / df_residual),
        "r_squared": explained / total,
        "adj_r_squared": 1 - residual / total * ((n - sample.has_constant) / df_residual),
        "ss_total": total,
        "ss_model": explained,
        "ss_residual": residual,
    }
    if not sample.has_constant:
        stats["r_squared_centered"] = 1 - residual / totals.centred_ss
    if sample.slopes or any(groups.name for groups in sample.effects):
        stats["r_squared_within"] = 1 - residual / swept_ss if residual else 1.0
    if residual and not sample.instruments:
        log_likelihood = (totals.log_weights - n * (math.log(2 * math.pi * residual / n) + 1)) / 2
        stats |= information_criteria(log_likelihood, n - df_residual + 1, n)
    else:
        stats |= dict.fromkeys(("log_likelihood", "aic", "bic"))
    return stats


def information_criteria(log_likelihood: float, parameters: int, n: int) -> dict[str, float | None]:
    """The log-likelihood, AIC and BIC. `parameters` counts an estimated error variance too, as R does."""
    return {
        "log_likelihood": log_likelihood,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": math.log(n) * parameters - 2 * log_likelihood,
    }

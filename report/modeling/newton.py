"""Newton's method with step halving: the one search behind every likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from report.errors import ReportError
from report.modeling.blocks import Array

MAX_PASSES = 200
#: Newton's method squares its error, so after a step this small the index is exact to about 1e-12.
_CONVERGED = 1e-6
#: A step that promises less than this share of one row's information finds the likelihood flat.
_FLAT = 1e-10
_ROUNDING = 1e-11
#: A likelihood made of large terms that cancel cannot confirm a gain below this share of itself.
_NOISE = 1e-8
_SMALLEST_SHARE = 2**-40


@dataclass(frozen=True)
class Point:
    """The log-likelihood and its gradient at `parameters`. It is −inf where the model is undefined.

    `basis @ basis.T` is the inverse of the information, and None where that is singular. `moved` is the
    largest change that the last step made in any row's index, relative to the index's scale.
    Where it is not concave, the first column of `basis` is the direction in which it curves upward most.
    """

    parameters: Array
    log_likelihood: float
    gradient: Array
    basis: Array | None
    moved: float
    is_concave: bool = True
    is_at_limit: bool = False


def maximize(
    evaluate: Callable[[Array, Array], Point],
    start: Array,
    row_information: float,
    diagnose: Callable[[Point], None],
    longest_step: Array | float = np.inf,
) -> Point:
    """The maximum of a log-likelihood. `evaluate` is given the parameters and the step that led to them.

    `row_information` is the size of one row's share, for tolerances. `diagnose` is called wherever the
    search slows or ends, and raises if it finds that no maximum exists. `longest_step` bounds each
    parameter's change in one step.
    """
    point, share = evaluate(start, np.zeros_like(start)), 1.0
    for _ in range(MAX_PASSES):
        if point.basis is None or share < _SMALLEST_SHARE:
            break
        rotated = point.basis.T @ point.gradient
        promise, size = rotated @ rotated, abs(point.log_likelihood) + row_information
        is_level = promise < _FLAT * row_information
        if is_level and not point.is_concave:
            # At a saddle or a trough the gradient shows no way up, but the curvature does.
            diagnose(point)
            rotated[0] += np.sqrt(row_information)
        step = point.basis @ rotated
        step *= share / max(1.0, (np.abs(step) / longest_step).max(initial=0))
        trial = evaluate(point.parameters + step, step)
        allowed = size * (_NOISE if point.is_concave and promise < _NOISE * size else _ROUNDING)
        if not trial.log_likelihood >= point.log_likelihood - allowed:
            share /= 2
            continue
        converged = share == 1 and trial.moved < _CONVERGED and trial.is_concave
        if converged or is_level or trial.is_at_limit:
            diagnose(trial)
        if converged:
            return trial
        point, share = trial, 1.0
    diagnose(point)
    raise ReportError(
        "the likelihood's maximum was not found: the estimates did not converge",
        "Look for extreme values and for regressors that nearly repeat one another; centre or rescale them.",
    )

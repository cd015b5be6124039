"""The probability of treatment, by a logit in which some rows may be certain."""

from collections.abc import Callable

import numpy as np
from scipy import special

from report.modeling.blocks import Array, Block
from report.modeling.regression import regress

#: A propensity this near to 0 or 1 marks a row that has no counterpart in the other group.
CERTAIN = 1e-8
_STEPS, _HALVINGS, _FLAT = 200, 40, 1e-13


def orthonormal(X: Array, weights: Array) -> Array:
    """Columns that span those of X, none collinear, with Σ weight · column² = 1."""
    fit = regress([Block(X, np.zeros(len(X)), weights)])
    return np.asarray(X[:, fit.kept] @ fit.basis)


def minimize_convex(evaluate: Callable[[Array], tuple[float, Array, Array]], size: int) -> Array:
    """Newton's method from zero. `evaluate` gives a value, its gradient and its Hessian, all near 1 in size.

    It ends where the gradient vanishes, even if the minimum itself is at infinity, or where no step gains.
    """
    point = np.zeros(size)
    value, gradient, hessian = evaluate(point)
    for _ in range(_STEPS):
        if np.abs(gradient).max(initial=0) < _FLAT:
            break
        step = np.linalg.lstsq(hessian, -gradient, rcond=1e-15)[0]
        for halving in range(_HALVINGS):
            trial = evaluate(moved := point + step / 2**halving)
            # Near the minimum the gain is lost in rounding, and only the gradient shows it.
            is_level = trial[0] < value + _FLAT and trial[1] @ trial[1] < gradient @ gradient / 2
            if trial[0] < value or is_level:
                break
        else:
            break
        point, (value, gradient, hessian) = moved, trial
    return point


def propensity_scores(X: Array, treated: Array, weights: Array) -> Array:
    """A logit's fitted probabilities. Unlike its coefficients, they exist when a term separates some rows."""
    shares = weights / weights.sum()
    Q = orthonormal(X, shares)

    def evaluate(coef: Array) -> tuple[float, Array, Array]:
        index = Q @ coef
        p = special.expit(index)
        loss = shares @ np.logaddexp(0, (1 - 2 * treated) * index)
        return float(loss), (shares * (p - treated)) @ Q, (Q.T * (shares * p * (1 - p))) @ Q

    return np.asarray(special.expit(Q @ minimize_convex(evaluate, Q.shape[1])))

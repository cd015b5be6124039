"""Maximum likelihood for one index with fixed effects, by Newton's method on the slopes and the effects.

Each step sweeps the regressors under its own weights. It starts from the last step's sweep, and is only as
exact as the step can use.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report.errors import ReportError
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.effects import Absorbed, dummies_of
from report.modeling.newton import MAX_PASSES
from report.modeling.regression import condensed, solve, stacked
from report.modeling.reweighting import EffectEquations
from report.modeling.sample import Sample
from report.modeling.threads import in_parallel, single_threaded_blas

#: From y and the index: each row's log-likelihood, its slope, and minus its curvature.
Derivatives = Callable[[Array, Array], tuple[Array, Array, Array]]

_RUN_CELLS = 2**17
_LOOSE, _TIGHT = 1e-3, 1e-10
#: What a tight sweep may leave of a column that the effects determine, as a share of its spread.
_NOISE = 1e-7
#: A step that moves no row's index by this much is the last.
_CONVERGED = 1e-6
#: A row with less than this share of the mean weight no longer bears on any estimate.
_WEIGHTLESS = 1e-14
_SINGULAR = 1e-12
_ROUNDING = 1e-11


@dataclass(frozen=True)
class AbsorbedMaximum:
    """`coef` is of the columns in `kept`, and `basis @ basis.T` is the inverse of their information.

    `absorbed` sweeps X under that information. `index` and `slopes`, the weighted derivatives of the
    log-likelihood in it, have a value for each row. If `separated` is given there is no maximum: those
    rows' likelihood rises without end as the other rows stay as they are.
    """

    coef: Array
    kept: list[int]
    basis: Array
    absorbed: Absorbed
    index: Array
    slopes: Array
    log_likelihood: float
    separated: NDArray[np.bool_] | None = None


def maximize_with_effects(
    sample: Sample,
    derivatives: Derivatives,
    guess: Array,
    limits: Array,
    information: Callable[[Array], Array] | None = None,
) -> AbsorbedMaximum:
    """The maximum of a concave log-likelihood in X @ coef, the sample's fixed effects and its offset.

    `guess` is an index near each row's outcome. `limits` is +1 or −1 for a row whose likelihood is highest at
    that infinity, and otherwise 0. `information(index)` replaces the curvature in the covariance.
    """
    with single_threaded_blas():
        search = _Search(sample, derivatives, guess)
        separated = search.climb(limits)
        if information and separated is None:
            search.sweep(search.prior * information(search.index), _TIGHT)
        return search.result(separated)


class _Search:
    """The index is `Q @ theta`, the `effects` and the offset. Q is X made orthonormal at the start."""

    def __init__(self, sample: Sample, derivatives: Derivatives, guess: Array) -> None:
        self.sample, self.derivatives, self.equations = (
            sample,
            derivatives,
            EffectEquations(dummies_of(sample)),
        )
        size = max(_RUN_CELLS // (len(sample.terms) + 1), 4 * len(sample.terms))
        self.runs = [slice(start, start + size) for start in range(0, sample.n, size)]
        self.y, self.prior = sample.array("y"), sample.array("weights")
        self.slopes, self.weights = np.empty(sample.n), np.empty(sample.n)
        offset = sample.array("offset") if sample.offset else 0.0
        self.evaluate(guess)
        self._start(guess - offset + self.slopes / self.weights)
        self.index = offset + self._change(self.theta, self.effects)
        self.log_likelihood = self.evaluate(self.index)

    def each_run(self, function: Callable[[slice], Any]) -> list[Any]:
        def some(runs: Sequence[slice]) -> list[Any]:
            return list(map(function, runs))

        jobs = [partial(some, self.runs[start : start + 8]) for start in range(0, len(self.runs), 8)]
        return [each for results in self.equations.together(jobs) for each in results]

    def evaluate(self, index: Array) -> float:
        """The log-likelihood. It leaves each row's slope and weight behind."""

        def run(rows: slice) -> float:
            with np.errstate(all="ignore"):
                fit, slope, curvature = self.derivatives(self.y[rows], index[rows])
                np.multiply(self.prior[rows], slope, out=self.slopes[rows])
                np.multiply(self.prior[rows], np.maximum(curvature, 1e-150), out=self.weights[rows])
                return float(self.prior[rows] @ fit)

        return float(sum(self.each_run(run)))

    def _start(self, working: Array) -> None:
        """One exact weighted regression, which also finds the collinear columns."""
        equations, weights, n, k = self.equations, self.weights, self.sample.n, len(self.sample.terms)
        self.origin, X = next(self.sample.blocks()).X[0], np.empty((n, k))

        def centre(block: Block) -> Array:
            centred = np.subtract(block.X, self.origin, out=X[block.rows])
            return np.asarray(weights[block.rows] @ np.square(centred))

        spreads = np.sqrt(sum(in_parallel(centre, self.sample.blocks())) / weights.sum())
        scale, mean_weight = np.append(np.where(spreads > 0, spreads, 1), 1), weights.mean()
        equations.reweight(weights)
        totals = np.column_stack([equations.totals(X), equations.totals(working)]) / scale
        means = equations.solve(totals, np.zeros_like(totals), _TIGHT) * scale

        def sweep(rows: slice) -> Array:
            effects = equations.spread(means, rows)
            X[rows] -= effects[:, :k]
            swept = side_by_side(X[rows], working[rows] - effects[:, k])
            return condensed(swept * np.sqrt(weights[rows] / mean_weight)[:, None])

        first = solve(stacked(None, np.concatenate(self.each_run(sweep))), n, _NOISE * scale * np.sqrt(n))
        self.kept, self.rotation, self.means = first.kept, first.basis * np.sqrt(n), means[:, :k]
        self.Q = X if first.rank == k else np.empty((n, first.rank))
        self.each_run(lambda rows: np.matmul(X[rows, self.kept], self.rotation, out=self.Q[rows]))
        self.theta, self.effects = np.linalg.solve(self.rotation, first.coef), means[:, k].copy()
        self.Q_means = np.zeros((equations.size, first.rank))

    def _change(self, theta: Array, effects: Array) -> Array:
        change = np.empty(len(self.y))
        self.each_run(
            lambda rows: np.add(self.Q[rows] @ theta, self.equations.spread(effects, rows), out=change[rows])
        )
        return change

    def sweep(self, weights: Array, tolerance: float) -> tuple[Array, Array]:
        """Newton's step in `theta` and in the effects. It leaves the information and the sweep behind."""
        equations, Q = self.equations, self.Q
        equations.reweight(weights)
        totals, gradient = equations.totals(Q), equations.totals(self.slopes, weighted=False)
        start = np.column_stack([self.Q_means, np.zeros(equations.size)])
        solved = equations.solve(np.column_stack([totals, gradient]), start, tolerance)
        self.Q_means = solved[:, :-1]
        products = self.each_run(lambda rows: (Q[rows].T * weights[rows]) @ Q[rows])
        information = sum(products) - totals.T @ self.Q_means
        self.information = (information + information.T) / 2
        self.least = float(np.linalg.eigvalsh(self.information).min(initial=np.inf) / weights.sum())
        if not self.least > _SINGULAR:
            if tolerance > _TIGHT:
                return self.sweep(weights, _TIGHT)
            raise _not_converged()
        step = np.linalg.solve(self.information, self.slopes @ Q - gradient @ self.Q_means)
        return step, solved[:, -1] - self.Q_means @ step

    def climb(self, limits: Array) -> NDArray[np.bool_] | None:
        """To the maximum, or else until a step shows which rows are separated."""
        tolerance = _LOOSE
        for _ in range(MAX_PASSES):
            theta, effects = self.sweep(self.weights, tolerance)
            change, total = self._change(theta, effects), self.weights.sum()
            size, promised = np.abs(change), abs(self.slopes @ change) / total
            moved = size.max(where=self.weights > _WEIGHTLESS * total / len(size), initial=0)
            if moved > 0.01 and self._runs_off(theta, size.max(where=change * limits <= 0, initial=0), moved):
                return np.asarray(change * limits > 1e-3 * moved)
            self._advance(theta, effects, change)
            if moved < _CONVERGED and tolerance <= 10 * _TIGHT:
                return None
            tolerance = float(np.clip(promised * min(self.least, 1) / 100, _TIGHT, _LOOSE))
        raise _not_converged()

    def _runs_off(self, theta: Array, against: float, moved: float) -> bool:
        """Whether a step can be repeated for ever: it moves rows toward their limits, and none `against`.

        Beside one extreme value of a regressor the other rows also barely move, so that needs more proof.
        """
        if against >= 1e-5 * moved:
            return False
        return against < 1e-8 * moved or bool(np.abs(self.Q @ theta).max() < 1e-3 * moved)

    def _advance(self, theta: Array, effects: Array, change: Array) -> None:
        """The step is halved until the likelihood does not fall."""
        floor = self.log_likelihood - _ROUNDING * (abs(self.log_likelihood) + self.weights.sum())
        for halvings in range(60):
            share = 0.5**halvings
            index = self.index + (share * change if halvings else change)
            if (reached := self.evaluate(index)) >= floor:
                self.index, self.log_likelihood = index, reached
                self.theta, self.effects = self.theta + share * theta, self.effects + share * effects
                return
        raise _not_converged()

    def result(self, separated: NDArray[np.bool_] | None) -> AbsorbedMaximum:
        sample, kept, coef = self.sample, self.kept, self.rotation @ self.theta
        # As in least squares, the last column less the others times `coef` is the effects themselves.
        values = np.column_stack([self.means, self.effects + self.Q_means @ self.theta])
        values[:, kept] += self.Q_means @ np.linalg.inv(self.rotation)
        values[self.equations.parts[0], :-1] += self.origin
        weights = [np.bincount(groups.codes, self.prior).astype(float) for groups in sample.effects]
        absorbed = Absorbed.of(sample, values, weights, np.zeros(values.shape[1]))
        basis = self.rotation @ np.linalg.inv(np.linalg.cholesky(self.information).T)
        return AbsorbedMaximum(
            coef, kept, basis, absorbed, self.index, self.slopes, self.log_likelihood, separated
        )


def _not_converged() -> ReportError:
    return ReportError(
        "the likelihood's maximum was not found: the estimates did not converge",
        "Look for extreme values, and for a term that predicts the outcome perfectly within groups.",
    )

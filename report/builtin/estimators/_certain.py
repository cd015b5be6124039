"""Dummies that settle a hurdle: where one has a given value, the counts are all 0, or all above 0.

Such a coefficient is infinite. In that limit those rows say nothing about the other terms of the zero
equation, and still belong in the count equation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import report
from report.kits import stats
from report.kits.stats import Array


@dataclass(frozen=True)
class Certainty:
    """Where the dummy in `column` of X has this `value`, the hurdle is always passed, or never."""

    column: int
    value: bool
    passes: bool
    count: int

    def rows(self, X: Array) -> NDArray[np.bool_]:
        return np.asarray((X[:, self.column] > 0.5) == self.value)


def certainties(
    sample: report.Sample, columns: Sequence[int], passed: NDArray[np.bool_]
) -> tuple[list[Certainty], NDArray[np.bool_]]:
    """Those dummies, each judged on the rows that the earlier ones leave open, and the rows left open."""
    ones: dict[int, list[NDArray[np.bool_]]] = {at: [] for at in columns if sample.terms[at].parts}
    for block in sample.blocks():
        for at in list(ones):
            ones[at].append(is_one := block.X[:, at] == 1)
            if not (is_one | (block.X[:, at] == 0)).all():
                del ones[at]
    # A dummy's zeros can be moved alone only against a constant.
    values = (True, False) if any(not sample.terms[at].parts for at in columns) else (True,)
    is_open, found = np.ones(sample.n, bool), list[Certainty]()

    def settle(column: int, value: bool) -> bool:
        rows = is_open & (np.concatenate(ones[column]) == value)
        own, others = passed[rows], passed[is_open & ~rows]
        if not len(own) or own.any() != own.all() or others.all() or not others.any():
            return False
        found.append(Certainty(column, value, bool(own[0]), len(own)))
        is_open[rows] = False
        return True

    while any(settle(column, value) for value in values for column in ones):
        pass
    return found, is_open


@dataclass(frozen=True)
class SettledPredictor(stats.Predictor):
    """The `usual` prediction, but the one `if_passed` or else 0 in the rows that a dummy settles."""

    usual: stats.Predictor
    if_passed: stats.Predictor
    certainties: Sequence[Certainty]

    def _chosen(self, X: Array, part: Callable[[stats.Predictor], Array]) -> Array:
        found, passed = part(self.usual), part(self.if_passed)
        for each in reversed(self.certainties):
            found[each.rows(X)] = passed[each.rows(X)] * each.passes
        return found

    def values(self, coef: Array, X: Array) -> Array:
        return self._chosen(X, lambda predictor: predictor.values(coef, X))

    def gradients(self, coef: Array, X: Array) -> Array:
        return self._chosen(X, lambda predictor: predictor.gradients(coef, X))

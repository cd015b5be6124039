"""Kaplan and Meier's curve, and Cox's partial likelihood with Efron's ties (Therneau and Grambsch, 2000).

d events at one time are d steps. In step j, from 0, each of those rows is still at risk by 1 − j / d.
"""

from typing import Any

import numpy as np

from report.modeling.blocks import Array, side_by_side


def group_totals(codes: Any, values: Array, count: int) -> Array:
    """The sum of each group's rows of a matrix."""
    return np.column_stack([np.bincount(codes, column, count) for column in values.T])


class RiskSets:
    """The spells at risk at each of the `times` of events. Each sum over them takes one pass."""

    def __init__(self, y: Array, ended: Any, weights: Array) -> None:
        self.ended, self.weights = ended, weights
        self.times, ties = np.unique(y[ended], return_counts=True)
        #: The number of event times at which each row is at risk, and each step's time, from 1.
        self.reach = np.searchsorted(self.times, y, side="right")
        self.steps = np.repeat(np.arange(1, len(ties) + 1), ties)
        self.gone = (np.arange(ties.sum()) - np.repeat(ties.cumsum() - ties, ties)) / np.repeat(ties, ties)
        self.step_weights = np.repeat(np.bincount(self.reach[ended], weights[ended])[1:] / ties, ties)

    def at_risk(self, X: Array, index: Array) -> tuple[Array, Array]:
        """In each step: the total risk, and the mean of X weighted by risk."""
        values, size = side_by_side(np.ones(len(X)), X), len(self.times) + 1
        values *= (self.weights * np.exp(index))[:, None]
        sums = group_totals(self.reach, values, size)[::-1].cumsum(axis=0)[::-1][self.steps]
        if self.gone.any():
            sums -= self.gone[:, None] * group_totals(self.reach * self.ended, values, size)[self.steps]
        return sums[:, 0], sums[:, 1:] / sums[:, :1]

    def while_at_risk(self, values: Array) -> Array:
        """For each row, the sum of the steps' values, each by the share that the row was at risk."""
        size = len(self.times) + 1
        missed = group_totals(self.steps, values * self.gone[:, None], size)[self.reach * self.ended]
        return np.asarray(group_totals(self.steps, values, size).cumsum(axis=0)[self.reach] - missed)

    def at_event(self, values: Array) -> Array:
        """For each row, the mean of the steps' values at its event; 0 if it is censored."""
        means = (
            group_totals(self.steps, values, len(self.times) + 1) / np.bincount(self.steps).clip(1)[:, None]
        )
        return np.asarray(means[self.reach * self.ended])

    def evaluate(self, X: Array, index: Array, factors: Array | None = None) -> tuple[float, Array, Array]:
        """The log-likelihood, gradient and information. `factors` multiply the parts of each of `times`."""
        index = index - index.max()
        risk, means = self.at_risk(X, index)
        factors = np.ones(len(self.times)) if factors is None else factors
        steps = self.step_weights * factors[self.steps - 1]
        events = self.weights * self.ended * factors[self.reach - 1]
        expected = self.weights * np.exp(index) * self.while_at_risk((steps / risk)[:, None])[:, 0]
        information = (X.T * expected) @ X - (means.T * steps) @ means
        return float(events @ index - steps @ np.log(risk)), (events - expected) @ X, information

    def kaplan_meier(self) -> tuple[Array, Array]:
        """The share that lasts beyond each of `times`, and Greenwood's error of its log."""
        size = len(self.times) + 1
        at_risk = np.bincount(self.reach, self.weights, size)[::-1].cumsum()[::-1][1:]
        events = np.minimum(np.bincount(self.reach, self.weights * self.ended, size)[1:], at_risk)
        with np.errstate(divide="ignore"):
            return np.cumprod(1 - events / at_risk), np.sqrt(np.cumsum(events / at_risk / (at_risk - events)))

    def martingale(self, values: Array, index: Array, risk: Array) -> Array:
        """Each row's weighted ∫ values dM: their value at its event, less what was expected."""
        expected = np.exp(index)[:, None] * self.while_at_risk(values * (self.step_weights / risk)[:, None])
        return np.asarray(self.weights[:, None] * (self.at_event(values) - expected))

    def scores(self, X: Array, index: Array) -> Array:
        risk, means = self.at_risk(X, index)
        found = self.martingale(side_by_side(np.ones(len(risk)), means), index, risk)
        return X * found[:, :1] - found[:, 1:]

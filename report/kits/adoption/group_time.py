"""Callaway and Sant'Anna (2021): an effect for each cohort in each period, and their averages."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

import report
from report.kits.adoption.panel import NEVER, Effects, Integers, Mask, Panel
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.regression import regress

#: As in R's DRDID and did: a control above the first propensity has no weight, and the second is refused.
_TRIMMED, _NO_OVERLAP = 0.995, 0.999
_MOST_STEPS = 100


@dataclass(frozen=True)
class _Cell:
    """One cohort in one period. `units` has the cohort's first, and `weights` are theirs alone."""

    since: int
    estimate: float
    units: Integers
    influence: Array
    weights: Array


def callaway_santanna(panel: Panel, times: list[int], *, not_yet: bool, covariates: list[int]) -> Effects:
    """Each cell is weighted by its treated units, and the errors allow for those weights being estimated.

    A cell compares changes from the cohort's base period, among the units that have both periods. Weights
    and `covariates` (columns of X) are those of the earlier period. `not_yet` makes later cohorts controls.
    """
    places = {time: place for place, time in enumerate(times, start=1)}
    totals, sizes = np.zeros((2, len(times) + 1))
    influence, shares = np.zeros((2, len(times) + 1, panel.units.count))
    for cell in _cells(panel, times, not_yet, covariates):
        size, cohort = cell.weights.sum(), cell.units[: len(cell.weights)]
        part = size * cell.influence
        part[: len(cohort)] += cell.weights * cell.estimate
        for place in [0] * (cell.since >= 0) + ([places[cell.since]] if cell.since in places else []):
            totals[place] += size * cell.estimate
            sizes[place] += size
            np.add.at(influence[place], cell.units, part)
            np.add.at(shares[place], cohort, cell.weights)
    if not sizes[0]:
        raise report.NotApplicable(
            "no treated unit and control are both seen in the period before adoption and in a later one",
            "Use `estimator: {did: imputation}`, which can use any earlier period.",
        )
    found = np.flatnonzero(sizes).tolist()
    estimates = totals / np.where(sizes, sizes, 1)
    for place in found:
        influence[place] = (influence[place] - shares[place] * estimates[place]) / sizes[place]
    return Effects([times[place - 1] for place in found[1:]], estimates[found], influence[found])


def _cells(panel: Panel, times: list[int], not_yet: bool, covariates: list[int]) -> Iterator[_Cell]:
    y, weights = panel.wide(panel.sample.array("y")), panel.wide(panel.weights)
    columns = [panel.wide(panel.sample.whole.X[:, column]) for column in covariates]
    never = np.flatnonzero(panel.adopted == NEVER)
    is_seen = None if weights.all() else panel.wide(np.ones(panel.sample.n)) > 0
    for cohort, base in zip(panel.cohorts, panel.base_of(np.array(panel.cohorts)), strict=True):
        members = np.flatnonzero(panel.adopted == cohort)
        for now, period in enumerate(panel.calendar.tolist()):
            if now == base or (period < cohort and period - cohort not in times):
                continue
            controls = np.flatnonzero(panel.adopted > max(period, cohort)) if not_yet else never
            units, count, earlier = np.append(members, controls), len(members), min(now, base)
            if is_seen is not None:
                seen = (weights[earlier].take(units) > 0) & is_seen[max(now, base)].take(units)
                units, count = units[seen], int(seen[:count].sum())
            if not 0 < count < len(units):
                continue
            change, w = (y[now] - y[base]).take(units), weights[earlier].take(units)
            if not columns:
                estimate, influence = _difference(change, w, count)
            else:
                X = side_by_side(np.ones(len(units)), *(column[earlier].take(units) for column in columns))
                estimate, influence = _doubly_robust(change, w, count, X, panel.period_text(cohort))
            yield _Cell(period - cohort, estimate, units, influence, w[:count])


def _difference(values: Array, weights: Array, count: int) -> tuple[float, Array]:
    """The weighted mean of the first `count` values less that of the others, and each value's influence."""
    first, second = (weights[part] / weights[part].sum() for part in (slice(count), slice(count, None)))
    treated, control = (first * values[:count]).sum(), (second * values[count:]).sum()
    influence = np.append(first * (values[:count] - treated), second * (control - values[count:]))
    return float(treated - control), influence


def _doubly_robust(change: Array, w: Array, count: int, X: Array, cohort: str) -> tuple[float, Array]:
    """Sant'Anna and Zhao's (2020) estimator for a panel. The first `count` units are the treated.

    The influence allows for the estimation of both the logit and the controls' regression.
    """
    no_overlap = report.NotApplicable(
        f"the covariates of some units that adopt in {cohort} are unlike those of any control",
        "Use fewer covariates, leave those units out, or use `estimator: {did: imputation}`.",
    )
    pooled = regress([Block(X, change, w)])
    X, treated = X[:, pooled.kept] @ pooled.basis, np.arange(len(w)) < count
    line = regress([Block(X[count:], change[count:], w[count:])])
    if line.rank < pooled.rank:
        raise no_overlap
    p = _propensity(X, treated, w)
    if p[:count].max() >= _NO_OVERLAP or not (p[count:] < _TRIMMED).any():
        raise no_overlap
    odds = np.where(p < _TRIMMED, p, 0) / (1 - p.clip(max=_TRIMMED))
    balanced, residuals = np.where(treated, w, w * odds), change - X @ line.coef
    estimate, influence = _difference(residuals, balanced, count)
    gap = np.average(X[:count], 0, balanced[:count]) - np.average(X[count:], 0, balanced[count:])
    of_line = ~treated * w * residuals * (X @ (line.basis @ (line.basis.T @ gap)))
    slope = np.linalg.lstsq(_information(X, p, w), influence[count:] @ X[count:], rcond=None)[0]
    return estimate, influence - of_line + w * (treated - p) * (X @ slope)


def _information(X: Array, p: Array, w: Array) -> Array:
    return (X.T * (w * p * (1 - p))) @ X


def _propensity(X: Array, treated: Mask, w: Array) -> Array:
    """A logit's probabilities. They have a limit even where its coefficients do not, which is no fault here:
    controls of a kind that the cohort lacks get a probability, and so a weight, of zero."""
    sign, share = 2.0 * treated - 1, np.average(treated, weights=w)
    index = np.full(len(w), np.log(share / (1 - share)))
    height = w @ log_expit(sign * index)
    for _ in range(_MOST_STEPS):
        p = expit(index)
        gradient = (w * (treated - p)) @ X
        step = np.linalg.lstsq(_information(X, p, w), gradient, rcond=None)[0]
        move = X @ step
        if gradient @ step < 1e-9 * w.mean():
            return np.asarray(expit(index + move))
        while (reached := w @ log_expit(sign * (index + move))) < height * (1 + 1e-12):
            move /= 2
        index, height = index + move, reached
    return np.asarray(expit(index))

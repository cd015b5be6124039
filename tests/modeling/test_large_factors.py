"""The shortcuts for hundreds of indicators, against numpy's dense algebra on the same numbers."""

import numpy as np
import pytest

from report.kits.stats import Block, regress
from report.modeling.covariance import Covariance
from report.modeling.indicators import IndicatorTriangle

ROWS, LEVELS = 1500, 300


def design(before, after, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.arange(ROWS) % LEVELS)
    numbers = rng.normal(size=(ROWS, before + after))
    dummies = codes[:, None] == np.arange(1, LEVELS)
    X = np.column_stack([np.ones(ROWS), numbers[:, :before], dummies, numbers[:, before:]])
    return X, numbers.sum(axis=1) + codes / 100 + rng.normal(size=ROWS), rng.uniform(0.1, 3, ROWS)


def in_blocks(X, y, weights, size):
    runs = (slice(start, start + size) for start in range(0, len(y), size))
    return [Block(X[run], y[run], weights[run]) for run in runs]


@pytest.mark.parametrize(("before", "after", "size"), [(0, 0, 1500), (2, 1, 200), (70, 3, 700), (1, 9, 37)])
def test_weighted_least_squares_equals_the_dense_solution(before, after, size):
    X, y, weights = design(before, after)
    assert IndicatorTriangle.of(X[:size], None)
    found = regress(in_blocks(X, y, weights, size))
    coef = np.linalg.solve((X.T * weights) @ X, (X.T * weights) @ y)
    assert found.coef == pytest.approx(coef, abs=1e-10)
    assert found.ss_residual == pytest.approx(weights @ (y - X @ coef) ** 2, rel=1e-12)
    assert np.allclose(found.basis @ found.basis.T, np.linalg.inv((X.T * weights) @ X), rtol=0, atol=1e-10)


def test_rows_that_stop_being_indicators_part_way_are_still_counted():
    X, y, _ = design(1, 1)
    X[-100:] = np.random.default_rng(1).normal(size=X[-100:].shape)
    found = regress(in_blocks(X, y, np.ones(ROWS), 500))
    assert found.coef == pytest.approx(np.linalg.solve(X.T @ X, X.T @ y), abs=1e-9)


def test_the_last_indicator_is_dropped_beside_a_number_that_is_constant_in_each_level():
    X, y, weights = design(1, 1)
    X[:, 50] = 0
    X[:, 1] = 1e6 + X[:, 2:-1] @ np.arange(1.0, LEVELS)
    found = regress(in_blocks(X, y, weights, 400))
    assert sorted(set(range(X.shape[1])) - set(found.kept)) == [50, LEVELS]


@pytest.mark.parametrize("places", [range(1, 304), range(3, 302), range(1, 300), [*range(2, 280), 303]])
def test_a_joint_test_of_many_coefficients_equals_the_textbook_form(places):
    X, y, _ = design(2, 2)
    fit = regress([Block(X, y)])
    scores = X @ fit.basis * (y - X @ fit.coef)[:, None]
    covariance, places = Covariance(scores.T @ scores, basis=fit.basis), list(places)
    expected = fit.coef[places] @ np.linalg.solve(covariance.vcov[np.ix_(places, places)], fit.coef[places])
    gradients = np.eye(X.shape[1])[places]
    assert covariance.quadratic_form(gradients, fit.coef[places]) == pytest.approx(expected, rel=1e-9)
    few_clusters = Covariance(scores[:200].T @ scores[:200], basis=fit.basis)
    assert few_clusters.quadratic_form(gradients, fit.coef[places]) is None


def test_an_outcome_far_from_zero_gives_the_slopes_of_the_same_outcome_near_it():
    X, y, _ = design(1, 1)
    far, near = (regress([Block(X, values)]).coef for values in (y + 1e9, y + 1e9 - 1e9))
    assert far[1:] == pytest.approx(near[1:], abs=1e-10)

"""What the tests of stability ask of a model."""

import numpy as np

import report
from report.kits.series import Series, sample_series
from report.kits.stats import Array, require_residuals

_MOST_CELLS = 5 * 10**7


def in_time(model: report.Model) -> tuple[Series, Array, Array]:
    """The periods, and X and the residuals times the square roots of any weights."""
    require_residuals(model)
    if model.sample.effects or not model.line:
        key = "fixed_effects" if model.sample.effects else "not_linear"
        raise report.NotApplicable(report.Phrase(f"diagnostics.{key}"), "Test a linear model of one series.")
    if model.sample.n * len(model.coef) ** 2 > _MOST_CELLS:
        raise report.NotApplicable(report.Phrase("series.too_large"), "Use `chow` at a chosen date.")
    own, roots = sample_series(model.sample), model.whole("weights") ** 0.5
    return own, model.whole("X") * roots[:, None], model.whole("residuals") * roots


def recursive_residuals(X: Array, y: Array, remedy: str) -> Array:
    """Each row's error of prediction from the rows before it, over its relative standard deviation."""
    from scipy.linalg.lapack import dtpqrt

    X = np.linalg.qr(X)[0]
    k, rows = X.shape[1], np.column_stack([X, y])
    R = np.vstack([np.linalg.qr(rows[:k], mode="r"), np.zeros(k + 1)])
    if (np.abs(np.diag(R)[:k]) <= 1e-12 * np.linalg.norm(X, axis=0)).any():
        raise report.NotApplicable(report.Phrase("series.cusum.start"), remedy)
    errors = np.empty(len(y) - k)
    for place, row in enumerate(rows[k:]):
        solved = np.linalg.solve(R[:k, :k].T, row[:k])
        errors[place] = (row[k] - solved @ R[:k, k]) / np.sqrt(1 + solved @ solved)
        R = dtpqrt(0, 1, R, row[None])[0]
    return errors

"""What the tests of stability ask of a model."""

import numpy as np

import report
from report.kits.series import Series, sample_series, triangle_of
from report.kits.stats import Array, require_residuals

_MOST_CELLS, _RUN = 5 * 10**7, 48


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
    X = np.linalg.qr(X)[0]
    k, rows = X.shape[1], np.column_stack([X, y])
    R = np.vstack([np.linalg.qr(rows[:k], mode="r"), np.zeros(k + 1)])
    if (np.abs(np.diag(R)[:k]) <= 1e-12 * np.linalg.norm(X, axis=0)).any():
        raise report.NotApplicable(report.Phrase("series.cusum.start"), remedy)
    errors, done = np.empty(len(y)), k
    while done < len(y):
        # A run's errors of prediction from the rows before it have the covariance I + AA'. Whitened in order,
        # they are each row's own. Early runs are short, since A is then large.
        run = rows[done : done + min(1 + (done - k) // 8, _RUN)]
        A = np.linalg.solve(R[:k, :k].T, run[:, :k].T).T
        root = triangle_of(np.vstack([A.T, np.eye(len(run))])).T
        whitened = np.linalg.solve(root, run[:, k] - A @ R[:k, k])
        errors[done : done + len(run)] = whitened * np.sign(np.diag(root))
        R, done = triangle_of(np.vstack([R, run])), done + len(run)
    return errors[k:]

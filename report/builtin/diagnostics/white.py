import numpy as np

import report
from report.builtin.diagnostics._variance import variance_test

#: These give 860 auxiliary columns, and the work grows as the fourth power of the count.
MAX_REGRESSORS = 40


@report.test
def white(least_squares: report.Model) -> report.TestResult:
    """White's test of constant error variance, against any change that would bias the classical errors.

    It is n·R² of the squared residuals on a constant, the regressors, their squares and their
    cross-products. It takes up to 40 regressors.

    Example:
        tests: [white]
    """
    if len(least_squares.coef) - least_squares.sample.intercept > MAX_REGRESSORS:
        raise report.NotApplicable(
            report.Phrase("diagnostics.white.too_many", limit=MAX_REGRESSORS), "Use `breusch_pagan`."
        )
    return variance_test(least_squares, "white", _with_products)


def _with_products(X: report.Array) -> report.Array:
    first, second = np.triu_indices(X.shape[1])
    return report.side_by_side(X, X[:, first] * X[:, second])

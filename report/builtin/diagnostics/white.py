import numpy as np

import report
from report.builtin.diagnostics._variance import variance_test, with_constant
from report.kits.stats import Array, Block, regress, side_by_side

#: These give 860 auxiliary columns, and the work grows as the fourth power of the count.
MAX_REGRESSORS = 40
_ROUNDING = 4e-15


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
    # Orthonormal regressors have products that span the same space, and are not nearly collinear.
    linear = regress(Block(with_constant(least_squares, block), block.y) for block in least_squares.blocks())
    basis = linear.basis[:, 1:] * np.sqrt(linear.n)
    sizes = np.linalg.norm(np.linalg.inv(linear.basis), axis=0)
    first, second = np.triu_indices(basis.shape[1])

    def with_products(X: Array) -> Array:
        Q = X[:, linear.kept] @ basis
        return side_by_side(X[:, 0], Q, Q[:, first] * Q[:, second])

    noise = _ROUNDING * float((sizes @ np.abs(linear.basis)).max())
    return variance_test(least_squares, "white", with_products, noise)

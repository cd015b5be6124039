import numpy as np
from scipy import special

import report


@report.test
def runs(residuals, least_squares) -> report.TestResult:
    """Wald-Wolfowitz test that the residuals' signs come in random order.

    Example:
        runs
    """
    if least_squares.sample.timeline()["unit"].n_unique() > 1:
        raise report.NotApplicable("it is for a single series, not a panel")
    positive = residuals[residuals != 0] > 0
    n = len(positive)
    expected = 1 + 2 * n * positive.mean() * (1 - positive.mean())
    if expected <= 2:
        raise report.NotApplicable("too few residuals differ in sign")
    found = 1 + np.count_nonzero(positive[1:] != positive[:-1])
    z = (found - expected) / np.sqrt((expected - 1) * (expected - 2) / (n - 1))
    null = "The signs come in random order"
    return report.TestResult(z, 2 * special.ndtr(-abs(z)), null=null, title="Runs", distribution="z")

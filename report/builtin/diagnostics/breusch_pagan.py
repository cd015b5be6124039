from dataclasses import replace

import report
from report.builtin.diagnostics._variance import variance_test


@report.test
def breusch_pagan(least_squares: report.Model) -> report.TestResult:
    """Breusch and Pagan's test that the error variance does not change with the regressors.

    It is Koenker's studentized form, n·R² of the squared residuals on a constant and the regressors.

    Example:
        tests: [breusch_pagan]
    """
    return replace(variance_test(least_squares, "breusch_pagan"), checks="variance")

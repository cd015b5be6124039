import numpy as np

import report
from report.builtin.diagnostics._residuals import sentences, standardized, weight_notes

#: Royston's (1995) p-value is calibrated up to here.
MAX_ROWS = 5000


@report.test
def shapiro_wilk(least_squares: report.Model) -> report.TestResult:
    """Shapiro and Wilk's test that the errors are normal. It suits small samples, and takes up to 5,000 rows.

    Example:
        tests: [shapiro_wilk]
    """
    if least_squares.sample.n > MAX_ROWS:
        raise report.NotApplicable(
            report.Phrase("diagnostics.shapiro_wilk.too_many", limit=MAX_ROWS), "Use `jarque_bera`."
        )
    residuals = np.concatenate([each for _, each in standardized(least_squares)])
    if np.ptp(residuals) < 1e-10:
        raise report.NotApplicable(report.Phrase("diagnostics.equal_residuals"))
    # Importing this takes a second, which only a report that runs the test should pay.
    from scipy import stats

    statistic, p_value = stats.shapiro(residuals)
    return report.TestResult(
        statistic,
        p_value,
        title=report.Phrase("diagnostics.shapiro_wilk.title"),
        null=report.Phrase("diagnostics.null.normal"),
        distribution="W",
        note=sentences(weight_notes(least_squares)),
    )

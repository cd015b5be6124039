import numpy as np
from scipy import special

import report
from report.builtin.diagnostics._residuals import sentences
from report.builtin.diagnostics._stability import in_time, recursive_residuals


@report.test
def harvey_collier(least_squares: report.Model) -> report.TestResult:
    """Harvey and Collier's t test that the recursive residuals have a mean of zero.

    Each is a period's error of prediction from the periods before it. It assumes classical errors.

    Example:
        tests: [harvey_collier]
    """
    own, X, residuals = in_time(least_squares)
    errors = recursive_residuals(X, residuals, "Use `reset`.")
    if (df := len(errors) - 1) < 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    t = float(errors.mean() / errors.std(ddof=1) * np.sqrt(len(errors)))
    notes = [
        *(own.order.notes if own.order.is_file_order else []),
        *([] if least_squares.covariance.is_classical else [report.Phrase("specification.classical")]),
    ]
    return report.TestResult(
        t,
        float(2 * special.stdtr(df, -abs(t))),
        (df,),
        report.Phrase("specification.harvey_collier.null"),
        report.Phrase("specification.harvey_collier.title"),
        "t",
        sentences(notes),
    )

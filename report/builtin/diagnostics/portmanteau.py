import numpy as np

import report
from report.builtin.diagnostics._residuals import sentences
from report.kits.series import LagCount, sample_series


@report.test
def portmanteau(model: report.Model, *, lags: LagCount = 16) -> report.TestResult:
    """The test that the errors of a `var` or a `vecm` have no auto- or cross-correlation up to `lags`.

    It is Ljung and Box's test for several series, as R's `serial.test(type = "PT.adjusted")` has it.

    Example:
        tests:
          - portmanteau: 12
    """
    dynamics = model.fit.dynamics
    if dynamics is None or dynamics.innovations.ndim == 1:
        raise report.NotApplicable(report.Phrase("series.portmanteau.one_series"), "Use `ljung_box`.")
    order, (n, width) = sample_series(model.sample).order, dynamics.innovations.shape
    order.require_lags(lags, "lags")
    white, terms = np.linalg.qr(dynamics.innovations)[0], []
    for lag in range(1, lags + 1):
        earlier = order.earlier(lag)
        if pairs := int((paired := earlier >= 0).sum()):
            terms.append(np.square(white[paired].T @ white[earlier[paired]]).sum() / pairs)
    if (df := width**2 * len(terms) - dynamics.parameters) < 1:
        raise report.NotApplicable(report.Phrase("series.no_df"), "Raise `lags`.")
    return report.chi_squared_test(
        n**2 * sum(terms),
        df,
        title=report.Phrase("series.portmanteau.title"),
        null=report.Phrase("diagnostics.null.uncorrelated", count=lags),
        note=sentences(order.notes),
    )

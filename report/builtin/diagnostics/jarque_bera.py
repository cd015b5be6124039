import numpy as np

import report
from report.builtin.diagnostics._residuals import sentences, standardized, weight_notes
from report.kits.series import innovations, require_innovations

_SMALL_SAMPLE = 30


@report.test
def jarque_bera(model: report.Model) -> report.TestResult:
    """Jarque and Bera's test that the errors have the skewness and kurtosis of a normal distribution.

    The statistic is n·(S² / 6 + (K − 3)² / 24), for the residuals' skewness S and kurtosis K.

    Example:
        tests: [jarque_bera]
    """
    require_innovations(model)
    n = model.sample.n
    variance, third, fourth = _central_moments(model)
    if variance < 1e-20:
        raise report.NotApplicable(report.Phrase("diagnostics.equal_residuals"))
    small = [report.Phrase("diagnostics.jarque_bera.small")] if n < _SMALL_SAMPLE else []
    return report.chi_squared_test(
        n * (third**2 / variance**3 / 6 + (fourth / variance**2 - 3) ** 2 / 24),
        2,
        title=report.Phrase("diagnostics.jarque_bera.title"),
        null=report.Phrase("diagnostics.null.normal"),
        note=sentences([*weight_notes(model), *small]),
        checks="normality",
    )


def _central_moments(model: report.Model) -> tuple[float, float, float]:
    """The second, third and fourth. Without an intercept the residuals' mean is not zero."""
    sums, centre = np.zeros(4), None
    shocks = [innovations(model)] if model.fit.dynamics else []
    for residuals in [each / each.std() for each in shocks] or (each for _, each in standardized(model)):
        centre = residuals.mean() if centre is None else centre
        shifted = residuals - centre
        squares = shifted * shifted
        sums += shifted.sum(), squares.sum(), (squares * shifted).sum(), (squares * squares).sum()
    m1, m2, m3, m4 = (sums / model.sample.n).tolist()
    return m2 - m1**2, m3 - 3 * m1 * m2 + 2 * m1**3, m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4

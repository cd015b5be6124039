import numpy as np

import report
from report.builtin.diagnostics._rivals import encompassing_model, phrase, titled
from report.kits.stats import Array, Block, is_plain_least_squares, regress, z_test


@report.test
def cox_test(least_squares: report.Model, *, other: report.Model) -> report.TestResult:
    """Cox's test of this model against the `other`, where the two are not nested, in Pesaran's (1974) form.

    It assumes independent normal errors of constant variance.

    Example:
        tests:
          - cox_test: habit
    """
    model, n = least_squares, least_squares.sample.n
    encompassing_model(model, other)
    if not is_plain_least_squares(model) or model.sample.offset:
        raise report.NotApplicable(phrase("cox_plain"), "Use `j_test`.")
    own, theirs = (np.square(each.whole("residuals")).mean() for each in (model, other))
    missed = _residuals(model.whole("fitted"), other)
    expected = own + np.square(missed).mean()
    variance = own * np.square(_residuals(missed, model)).sum() / expected**2
    if variance < 1e-16:
        raise report.NotApplicable(phrase("orthogonal"), "Use `encompassing`.")
    z = float(n / 2 * np.log(theirs / expected) / np.sqrt(variance))
    note = "" if model.covariance.is_classical else report.Phrase("specification.classical")
    return titled(z_test(z, note=note), "cox_test", other)


def _residuals(y: Array, on: report.Model) -> Array:
    X = on.whole("X")
    fit = regress([Block(X, y)])
    return y - X[:, fit.kept] @ fit.coef

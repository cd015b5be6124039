import numpy as np

import report
from report.builtin.covariances import _r


@report.covariance(r=_r.opg)
def opg(model: report.Model) -> report.Covariance:
    """The outer product of a likelihood's gradients (Berndt, Hall, Hall and Hausman), inverted.

    Like classical errors, it assumes that the model's distribution is right. Many textbooks print it.

    Example:
        se: opg
    """
    fit, sample, sandwich = model.fit, model.sample, model.sandwich
    is_likelihood = (fit.distribution == "z" or fit.is_least_squares) and fit.stats.get(
        "log_likelihood"
    ) is not None
    if not is_likelihood or sample.weights or sample.effects or sample.instruments:
        raise report.NotApplicable(report.Phrase("specification.opg_declined"), "Use `se: robust`.")
    meat = np.asarray(sum(scores.T @ scores for _, scores in sandwich.scores()))
    if model.is_perfect or np.linalg.matrix_rank(meat) < len(meat):
        raise report.NotApplicable(report.Phrase("specification.opg_singular"), "Use `se: classical`.")
    # The scores of least squares lack the normal likelihood's factor 1 / σ².
    meat /= np.square(model.whole("residuals")).mean() ** 2 if fit.is_least_squares else 1
    return report.Covariance(
        np.linalg.inv(meat), report.Phrase("specification.opg"), basis=fit.basis, robust_to=()
    )

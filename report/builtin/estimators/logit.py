import report
from report.builtin.estimators import _r_regressions
from report.builtin.estimators._families import LOGIT
from report.builtin.estimators._glm import fit_family, with_latent_error


@report.estimator(
    outcome="binary", weights=True, effects=True, slopes=True, offset=True, r=_r_regressions.glm("binomial")
)
def logit(sample: report.Sample) -> report.Fit:
    """Logistic regression of a yes-or-no outcome, by maximum likelihood.

    The outcome is 0 and 1, a condition, or text with two levels, of which the second counts as 1.
    Terms that predict it perfectly are an error.

    Example:
        estimator: logit
    """
    return with_latent_error(fit_family(sample, LOGIT), "logistic")

import report
from report.builtin.estimators import _r_regressions
from report.builtin.estimators._families import PROBIT
from report.builtin.estimators._glm import fit_family, with_latent_error


@report.estimator(
    outcome="binary",
    weights=True,
    effects=True,
    slopes=True,
    offset=True,
    r=_r_regressions.glm('binomial("probit")'),
)
def probit(sample: report.Sample) -> report.Fit:
    """Probit regression of a yes-or-no outcome, by maximum likelihood.

    The outcome is 0 and 1, a condition, or text with two levels, of which the second counts as 1.
    Terms that predict it perfectly are an error. Standard errors use the expected information.

    Example:
        estimator: probit
    """
    return with_latent_error(fit_family(sample, PROBIT), "normal")

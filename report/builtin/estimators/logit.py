import report
from report.builtin.estimators._families import LOGIT
from report.builtin.estimators._glm import maximum_likelihood


@report.estimator
def logit(sample: report.Sample, outcome_levels: object) -> report.Fit:
    """Logistic regression of a yes-or-no outcome, by maximum likelihood.

    The outcome is 0 and 1, a condition, or text with two levels, of which the second counts as 1.
    Terms that predict it perfectly are an error.

    Example:
        estimator: logit
    """
    return maximum_likelihood(sample, LOGIT)

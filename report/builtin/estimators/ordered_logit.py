from scipy import special

import report
from report.builtin.estimators import _r_limited
from report.builtin.estimators._categories import fit_ordered
from report.builtin.estimators._limited import phrase
from report.kits import stats


@report.estimator(outcome="categories", weights=True, r=_r_limited.ordered("logistic"))
def ordered_logit(sample: report.Sample) -> report.Fit:
    """Proportional-odds regression of an outcome whose levels have an order.

    Numbers, and bands such as `5-9`, go by size. Other text needs its order from the `factor` transform.
    The cut point between levels a and b is `a|b`.

    Example:
        estimator: ordered_logit
    """
    meaning = stats.Meaning(
        phrase("of.odds_higher", y=sample.outcome.label), report.Phrase("estimators.odds_ratio")
    )
    return fit_ordered(sample, special.log_expit, special.logit, phrase("method.ordered_logit"), meaning)

from scipy import special

import report
from report.builtin.estimators import _r_limited
from report.builtin.estimators._categories import fit_ordered
from report.builtin.estimators._limited import phrase
from report.kits import stats


@report.estimator(outcome="categories", weights=True, r=_r_limited.ordered("probit"))
def ordered_probit(sample: report.Sample) -> report.Fit:
    """Probit regression of an outcome whose levels have an order.

    Numbers, and bands such as `5-9`, go by size. Other text needs its order from the `factor` transform.
    The cut point between levels a and b is `a|b`.

    Example:
        estimator: ordered_probit
    """
    meaning = stats.Meaning(phrase("of.latent_index", y=sample.outcome.label))
    return fit_ordered(sample, special.log_ndtr, special.ndtri, phrase("method.ordered_probit"), meaning)

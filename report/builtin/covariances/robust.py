import report
from report.builtin.covariances import _r
from report.builtin.covariances.hc1 import hc1


@report.covariance(r=_r.robust(1))
def robust(sandwich: report.Sandwich) -> report.Covariance:
    """Another name for `hc1`, as in Stata.

    Example:
        se: robust
    """
    return hc1(sandwich)

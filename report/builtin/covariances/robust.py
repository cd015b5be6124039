import report
from report.builtin.covariances.hc1 import hc1


@report.covariance
def robust(sandwich: report.Sandwich) -> report.Covariance:
    """Another name for `hc1`, as in Stata.

    Example:
        se: robust
    """
    return hc1(sandwich)

import report
from report.builtin.covariances import _r
from report.builtin.covariances._robust import heteroskedasticity_robust


@report.covariance(r=_r.robust(0))
def hc0(sandwich: report.Sandwich) -> report.Covariance:
    """White's heteroskedasticity-robust errors, with no small-sample correction.

    Example:
        se: hc0
    """
    return heteroskedasticity_robust(sandwich, "HC0")

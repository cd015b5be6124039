import report
from report.builtin.covariances._robust import heteroskedasticity_robust


@report.covariance
def hc0(sandwich: report.Sandwich) -> report.Covariance:
    """White's heteroskedasticity-robust errors, with no small-sample correction.

    Example:
        se: hc0
    """
    return heteroskedasticity_robust(sandwich, "HC0")

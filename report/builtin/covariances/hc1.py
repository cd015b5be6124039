import report
from report.builtin.covariances import _r
from report.builtin.covariances._robust import heteroskedasticity_robust


@report.covariance(r=_r.robust(1))
def hc1(sandwich: report.Sandwich) -> report.Covariance:
    """Heteroskedasticity-robust errors, with the variance scaled by n / (n − k).

    Example:
        se: hc1
    """
    return heteroskedasticity_robust(sandwich, "HC1", factor=sandwich.n / (sandwich.n - sandwich.k))

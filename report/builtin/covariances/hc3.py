import report
from report.builtin.covariances import _r
from report.builtin.covariances._robust import heteroskedasticity_robust


@report.covariance(r=_r.robust(3))
def hc3(sandwich: report.Sandwich) -> report.Covariance:
    """Heteroskedasticity-robust errors, with each residual divided by 1 − its leverage. For small samples.

    Example:
        se: hc3
    """
    return heteroskedasticity_robust(sandwich, "HC3", power=2)

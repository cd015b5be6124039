import report
from report.builtin.covariances import _r
from report.builtin.covariances._robust import heteroskedasticity_robust


@report.covariance(r=_r.robust(2))
def hc2(sandwich: report.Sandwich) -> report.Covariance:
    """Heteroskedasticity-robust errors, with each squared residual divided by 1 − its leverage.

    Example:
        se: hc2
    """
    return heteroskedasticity_robust(sandwich, "HC2", power=1)

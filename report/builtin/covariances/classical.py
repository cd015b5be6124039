import report
from report.builtin.covariances import _r


@report.covariance(r=_r.classical)
def classical(model: report.Model) -> report.Covariance:
    """The estimator's own covariance, usually for independent errors of constant variance. The default.

    Example:
        se: classical
    """
    return model.covariance

import numpy as np

import report


@report.estimator
def huber(X, y, *, threshold: float = 1.345) -> report.Fit:
    """Huber's M-estimator, which gives less weight to residuals beyond `threshold` robust deviations.

    Example:
        huber: {threshold: 2}
    """
    (n, k), root, previous = X.shape, np.ones_like(y), np.inf
    for _ in range(500):
        coef, _, rank, _ = np.linalg.lstsq(X * root[:, None], y * root)
        residuals = y - X @ coef
        limit = threshold * np.median(abs(residuals)) / 0.6744897501960817
        if rank < k or limit <= 1e-12 * abs(y).max():
            raise report.NotApplicable("the terms are collinear, or fit most rows exactly")
        if abs(residuals - previous).max() < 1e-9 * limit:
            break
        root, previous = np.sqrt(limit / np.maximum(abs(residuals), limit)), residuals
    else:
        raise report.NotApplicable("it did not converge")
    psi, inside = residuals.clip(-limit, limit), abs(residuals) <= limit
    spread = (1 + k / n * (1 / inside.mean() - 1)) ** 2 * (psi @ psi) / (n - k) / inside.mean() ** 2
    whole, part = np.linalg.pinv(X), np.linalg.pinv(X[inside])
    return report.Fit(coef, spread * whole @ whole.T, scores=X * psi[:, None], bread=part @ part.T)

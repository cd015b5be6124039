from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import special

import report
from report.builtin.estimators import _r_regressions
from report.builtin.estimators._check_loss import minimize, spread_of
from report.kits import stats
from report.kits.stats import Array

#: A distance below this share of the outcome's spread is zero, but for rounding.
_ROUNDING = 1e-8
#: With fewer rows than this beyond the quantile for each coefficient, the estimates are far from normal.
_FEW_BEYOND = 5
#: With this share of the rows on the fitted plane, the outcome is not continuous.
_MANY_TIES = 0.05


@report.estimator(weights=True, offset=True, r=_r_regressions.quantile)
def quantile(
    sample: report.Sample, *, tau: stats.Each[Annotated[float, Field(gt=0, lt=1)]] = 0.5
) -> report.Fit:
    """Quantile regression: a line for the outcome's median, or for the quantile `tau`.

    A list gives a model for each quantile. The solution is exact (Koenker and Bassett, 1978). The default
    errors allow each row its own density, as `se = "nid"` does in R's quantreg.

    Example:
        estimator: {quantile: [0.25, 0.5, 0.75]}
    """
    whole, weights = sample.whole, stats.weights_of(sample.whole)
    weights = weights / weights.mean()
    line = stats.regress([stats.Block(whole.X, whole.net_y, weights**2)])
    if sample.n <= line.rank or not line.rank or np.ptp(whole.net_y) == 0:
        raise report.NotApplicable(
            "it needs an outcome that varies, a term, and more rows than terms", "Check any filter or subset."
        )
    # A weight multiplies the row's loss, which is to multiply the row.
    Q, y = (line.basis.T @ whole.X[:, line.kept].T * weights).T, whole.net_y * weights
    vertex = minimize(Q, y, tau, line.basis)
    # Solved in the data's own units, a coefficient that is exactly 0 or 1 comes out so.
    coef = np.linalg.solve(whole.X[vertex.rows][:, line.kept], whole.net_y[vertex.rows]) + 0.0
    names = [sample.terms[column].name for column in line.kept]
    fit = report.Fit(coef, np.eye(line.rank), names, dropped=stats.left_out(sample, line.kept))
    if sample.estimates_only:
        return fit
    if ((whole.y == 0) | (whole.y == 1)).all():
        raise report.NotApplicable("the outcome is only 0 or 1, and so is any quantile of it", "Use `logit`.")
    if not line.ss_residual:
        raise report.NotApplicable(report.Phrase("model.perfect_fit"), "Use `estimator: ols`.")

    solution = np.linalg.solve(Q[vertex.rows], y[vertex.rows])
    residuals, zero = y - Q @ solution, _ROUNDING * spread_of(whole.net_y) * weights
    width = _bandwidth(tau, sample.n)
    ends = (minimize(Q, y, each, line.basis, solution).rows for each in (tau - width, tau + width))
    low, high = (np.linalg.solve(Q[rows], y[rows]) for rows in ends)
    rises = Q @ (high - low)
    densities = np.divide(2 * width, rises, out=np.zeros(sample.n), where=rises > zero)
    notes, method = [] if vertex.is_strict(tau) else [_phrase("not_unique")], "Hendricks–Koenker"
    if _is_singular(hessian := (Q.T * densities) @ Q):
        hessian, method = (Q.T * (_kernel(residuals / weights, tau, width) / weights)) @ Q, "Powell"
        notes.append(_phrase("kernel_used"))
    elif crossed := int((rises < -zero).sum()):
        notes.append(_phrase("crossed", count=crossed))
    bread = np.linalg.inv(hessian)
    vcov, label = tau * (1 - tau) * bread @ bread, report.Phrase("covariances.robust", name=method)
    loss, null_loss = _loss(residuals, tau), _null_loss(sample, weights, tau)
    return replace(
        fit,
        vcov=vcov,
        basis=line.basis,
        scores=Q * vertex.slopes[:, None],
        bread=bread,
        covariance=report.Covariance(vcov, label, basis=line.basis, robust_to=["heteroskedasticity"]),
        stats={"quantile": tau, "pseudo_r_squared": 1 - loss / null_loss},
        labels={"pseudo_r_squared": _phrase("pseudo_r_squared")},
        method=_phrase("method"),
        meaning=stats.Meaning(lead=_phrase("lead")),
        notes=notes,
        cautions=_cautions(int((np.abs(residuals) <= zero).sum()), sample.n, line.rank, tau),
        assumes=[stats.Assumption(_phrase("linear.name"), _phrase("linear.remark")), "sampling", "variation"],
        outputs={"several": ["quantile_plot"]},
    )


def _phrase(key: str, **fields: object) -> report.Phrase:
    return report.Phrase(f"quantile.{key}", **fields)


def _bandwidth(tau: float, n: int) -> float:
    """Hall and Sheather's (1988), for a 95% interval, halved until τ ± h is between 0 and 1."""
    z = special.ndtri(tau)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    width = float(np.cbrt(special.ndtri(0.975) ** 2 / n * 1.5 * density**2 / (2 * z**2 + 1)))
    while width >= min(tau, 1 - tau):
        width /= 2
    return width


def _is_singular(hessian: Array) -> bool:
    sizes = np.linalg.eigvalsh(hessian)
    return bool(sizes[0] <= 1e-12 * sizes[-1])


def _kernel(residuals: Array, tau: float, width: float) -> Array:
    """Each row's density by Powell's (1991) normal kernel, with the width of Koenker (2005, section 3.4)."""
    deviation, between = residuals.std(ddof=1), np.ptp(np.quantile(residuals, [0.25, 0.75])) / 1.34
    scale = (
        min(deviation, between)
        if between > _ROUNDING * spread_of(residuals) + 1e-12 * deviation
        else deviation
    )
    reach = scale * (special.ndtri(tau + width) - special.ndtri(tau - width))
    return np.asarray(np.exp(-((residuals / reach) ** 2) / 2) / (np.sqrt(2 * np.pi) * reach))


def _loss(residuals: Array, tau: float) -> float:
    return float(residuals @ (tau - (residuals < 0)))


def _null_loss(sample: report.Sample, weights: Array, tau: float) -> float:
    """Of the constant alone, for the pseudo-R² of Koenker and Machado (1999)."""
    y = sample.whole.net_y
    centre = np.quantile(y, tau, method="inverted_cdf", weights=weights if sample.weights else None)
    return _loss((y - centre * sample.has_constant) * weights, tau)


def _cautions(on_plane: int, n: int, k: int, tau: float) -> list[report.Phrase]:
    cautions = []
    if on_plane - k > max(k, _MANY_TIES * n):
        cautions.append(_phrase("ties", count=on_plane, tau=tau))
    if (beyond := n * min(tau, 1 - tau)) < _FEW_BEYOND * k:
        cautions.append(_phrase("few_beyond", count=round(beyond), terms=k, tau=tau))
    return cautions

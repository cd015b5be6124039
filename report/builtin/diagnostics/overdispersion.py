from typing import Literal

import numpy as np
from scipy import special

import report
from report.kits.text import figure


@report.test
def overdispersion(
    model: report.Model, *, variance: Literal["linear", "quadratic"] = "linear"
) -> report.TestResult:
    """Cameron and Trivedi's one-sided test that a Poisson model's counts vary no more than their mean μ.

    The alternative `variance` is `linear`, μ + αμ, or `quadratic`, μ + αμ², as in the negative binomial.
    It regresses ((y − μ)² − y) / μ on 1 or on μ, as AER's dispersiontest does.

    Example:
        tests:
          - overdispersion: {variance: quadratic}
    """
    link, y = model.fit.link, model.whole("y")
    has_dispersion = any(term.role == "auxiliary" for term in model.terms)
    if not link or link.name != "log" or has_dispersion or model.sample.weights or (y % 1).any():
        raise report.NotApplicable(report.Phrase("specification.overdispersion.not_poisson"))
    mean = model.whole("fitted").clip(np.finfo(float).tiny)
    excess, x = ((y - mean) ** 2 - y) / mean, np.ones(len(y)) if variance == "linear" else mean
    alpha = float(x @ excess / (x @ x))
    error = float(np.sqrt(np.square(excess - alpha * x).sum() / max(len(y) - 1, 1) / (x @ x)))
    if model.df_residual < 2 or error <= 1e-12:
        raise report.NotApplicable(report.Phrase("diagnostics.equal_residuals"))
    factor = figure(1 + alpha if variance == "linear" else alpha)
    return report.TestResult(
        alpha / error,
        float(special.ndtr(-alpha / error)),
        null=report.Phrase("specification.overdispersion.null"),
        title=report.Phrase("specification.overdispersion.title"),
        distribution="z",
        note=report.Phrase(f"specification.overdispersion.{variance}", factor=factor),
        checks="variance",
    )

from dataclasses import replace

import numpy as np

import report
from report.builtin.estimators._families import POISSON
from report.builtin.estimators._glm import fit_family
from report.kits.stats import Array, weights_of

#: Beyond this, classical errors are too small by a tenth or more.
_OVERDISPERSED = 1.25


@report.estimator(weights=True)
def poisson(sample: report.Sample) -> report.Fit:
    """Poisson regression of a count, or of any outcome that is not negative, with a log link.

    The estimates need only the mean to be right. Classical errors need the variance to equal the mean too,
    so use `se: robust` where `dispersion` is far from 1. For an exposure, model the rate
    `I(count / exposure)` with `weights: exposure`.

    Example:
        estimator: poisson
    """
    fit = fit_family(sample, POISSON)
    columns = [term.name not in fit.dropped for term in sample.terms]
    pearson, is_count, is_rate = 0.0, True, True
    for block in sample.blocks():
        mean = np.maximum(np.exp(block.X[:, columns] @ fit.coef), np.finfo(float).tiny)
        pearson += float(weights_of(block) @ (np.square(block.y - mean) / mean))
        is_count = is_count and _is_whole(block.y)
        is_rate = is_rate and _is_whole(block.y * weights_of(block))
    df = max(sample.n - len(fit.coef), 1)
    dispersion, notes = pearson / df, []
    is_overdispersed = (
        dispersion > _OVERDISPERSED and (report.chi_squared_test(pearson, df).p_value or 0) < 0.05
    )
    if not (is_count or is_rate):
        notes.append(report.Phrase("estimators.note.not_counts"))
    # Weights that are not exposures scale Pearson's statistic, which then says nothing of the variance.
    elif is_overdispersed and not (is_count and sample.weights):
        ratio = report.format_number(report.Number(dispersion, digits=3))
        notes.append(report.Phrase("estimators.note.overdispersed", dispersion=ratio))
    return replace(
        fit,
        stats={**fit.stats, "dispersion": dispersion},
        assumes=[*fit.assumes, "variance", "autocorrelation"],
        classical_notes=[*notes, *fit.classical_notes],
    )


def _is_whole(values: Array) -> bool:
    return bool((np.abs(values - np.round(values)) <= 1e-12 * values).all())

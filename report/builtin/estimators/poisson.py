from dataclasses import replace

import numpy as np

import report
from report.builtin.estimators import _r_regressions
from report.builtin.estimators._families import POISSON
from report.builtin.estimators._glm import fit_family
from report.builtin.estimators._outcome import kind_of_count
from report.kits.stats import weights_of

#: Beyond this, classical errors are too small by a tenth or more.
_OVERDISPERSED = 1.25


@report.estimator(weights=True, effects=True, slopes=True, offset=True, r=_r_regressions.glm("poisson"))
def poisson(sample: report.Sample) -> report.Fit:
    """Poisson regression of a count, or of any outcome that is not negative, with a log link.

    The estimates need only the mean to be right. Classical errors need the variance to equal the mean too,
    so use `se: robust` where `dispersion` is far from 1. For an exposure, add
    `offset(log(exposure))` to the formula.

    Example:
        estimator: poisson
    """
    fit = fit_family(sample, POISSON)
    sample = fit.sample or sample
    columns = [term.name not in fit.dropped for term in sample.terms]
    pearson, kind = 0.0, kind_of_count(sample)
    for block in sample.blocks():
        if fit.fitted is None:
            mean = np.exp(replace(block, X=block.X[:, columns]).index(fit.coef))
        else:
            mean = fit.fitted[block.rows]
        mean = np.maximum(mean, np.finfo(float).tiny)
        pearson += float(weights_of(block) @ (np.square(block.y - mean) / mean))
    df = fit.df_residual or max(sample.n - len(fit.coef), 1)
    dispersion, notes = pearson / df, []
    is_overdispersed = (
        dispersion > _OVERDISPERSED and (report.chi_squared_test(pearson, df).p_value or 0) < 0.05
    )
    if kind == "other":
        notes.append(report.Phrase("estimators.note.not_counts"))
    # Weights that are not exposures scale Pearson's statistic, which then says nothing of the variance.
    elif is_overdispersed and not (kind == "count" and sample.weights):
        ratio = report.format_number(report.Number(dispersion, digits=3))
        notes.append(report.Phrase("estimators.note.overdispersed", dispersion=ratio))
    return replace(
        fit,
        stats={**fit.stats, "dispersion": dispersion},
        assumes=[*fit.assumes, "variance", "autocorrelation"],
        classical_notes=[*notes, *fit.classical_notes],
    )

from dataclasses import replace
from functools import partial

import report
from report.builtin.estimators import _r_limited
from report.builtin.estimators._counts import count_start, counts_of, dispersion, log_mass
from report.builtin.estimators._families import POISSON
from report.builtin.estimators._limited import assumption, phrase
from report.kits import stats


@report.estimator(weights=True, offset=True, r=_r_limited.negative_binomial)
def negative_binomial(sample: report.Sample) -> report.Fit:
    """Regression of an overdispersed count, with mean μ = exp(Xβ) and variance μ + μ² / `theta` (NB2).

    Counts that vary no more than Poisson counts are an error.

    Example:
        estimator: negative_binomial
    """
    y = counts_of(sample)
    fit = stats.maximum_likelihood(
        sample,
        partial(log_mass, "negative_binomial"),
        [
            stats.Index(start=count_start(y), offset=True),
            *dispersion("negative_binomial", y, "estimator: poisson"),
        ],
        derivatives="automatic",
        if_flat="a term picks out rows whose counts are all 0",
    )
    return replace(
        fit,
        link=POISSON.link,
        method=phrase("method.negative_binomial"),
        assumes=[*stats.REGRESSION, assumption("quadratic_variance", "se: robust")],
        nesting=stats.Nesting(on_boundary=[POISSON.method]),
    )

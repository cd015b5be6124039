"""The likelihood of a generalized linear model, and its comparison with the null model."""

import numpy as np
from scipy import special

import report
from report.builtin.estimators._families import Family
from report.builtin.estimators._outcome import Outcome, kind_of_count
from report.kits.stats import Array, Point, information_criteria, maximize, weights_of


def statistics(
    sample: report.Sample, family: Family, outcome: Outcome, deviance: float, parameters: int
) -> dict[str, float | None]:
    """As R's glm, whose null model is any offset and, if the model has one, the constant."""
    null_deviance = _null_deviance(sample, family, outcome)
    stats: dict[str, float | None] = {"deviance": deviance, "null_deviance": null_deviance}
    if (saturated := 0.0 if family.is_binary else _saturated(sample)) is None:
        return dict.fromkeys(("log_likelihood", "aic", "bic")) | stats | {"pseudo_r_squared": None}
    log_likelihood = saturated - deviance / 2
    return {
        **information_criteria(log_likelihood, parameters, sample.n),
        **stats,
        "pseudo_r_squared": 1 - log_likelihood / (saturated - null_deviance / 2),
    }


def _saturated(sample: report.Sample) -> float | None:
    """Poisson's log-likelihood where each mean is the outcome. For a rate, it is that of the counts.

    None if the weights may be frequencies or exposures, which give different likelihoods.
    """
    kind, total = kind_of_count(sample) if sample.weights else "count", 0.0
    if kind == "other":
        return None
    for block in sample.blocks():
        y, weights = block.y, weights_of(block)
        if kind == "rate":
            y, weights = y * weights, np.ones_like(y)
        total += float(weights @ (special.xlogy(y, y) - y - special.gammaln(y + 1)))
    return total


def _null_deviance(sample: report.Sample, family: Family, outcome: Outcome) -> float:
    def at(constant: Array, step: Array) -> Point:
        totals = np.zeros(3)
        for block in sample.blocks():
            index = constant + (np.zeros_like(block.y) if block.offset is None else block.offset)
            with np.errstate(all="ignore"):
                totals += [weights_of(block) @ each for each in family.derivatives(block.y, index)]
        basis = totals[None, 2:] ** -0.5 if totals[2] > 0 else None
        return Point(constant, totals[0], totals[1:2], basis, abs(step[0]))

    start = family.index_of(np.array([outcome.mean])) * sample.has_constant
    if not (sample.offset and sample.has_constant):
        return -2 * at(start, start).log_likelihood
    start -= sample.extent(sample.offset).mean
    return -2 * maximize(at, start, outcome.information, lambda point: None).log_likelihood

"""Heckman's (1979) two steps: a probit of selection, then least squares with the inverse Mills ratio."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

import report
from report.builtin.estimators._limited import phrase
from report.kits import stats
from report.kits.stats import Array

PERFECT = "a term predicts selection perfectly"


def two_step(sample: report.Sample, seen: Any, means: Callable[..., Array]) -> report.Fit:
    """The classical covariance is Greene's (1981). The scores are those of both steps, stacked."""
    own, choice = sample.equations
    probit = stats.maximum_likelihood(
        sample,
        lambda sign, index: special.log_ndtr(sign * index),
        [stats.Index("selection", columns=choice.columns)],
        derivatives="automatic",
        outcomes=[2.0 * seen - 1],
        if_flat=PERFECT,
    )
    assert probit.basis is not None and callable(probit.scores)
    chosen = [column for column in choice.columns if sample.terms[column].name not in probit.dropped]
    rows, weights = sample.whole.at(np.flatnonzero(seen)), sample.array("weights")[seen]
    index = rows.X[:, chosen] @ probit.coef
    ratio = stats.inverse_mills(index)
    X = stats.side_by_side(rows.X[:, own.columns], ratio)
    second = stats.regress([stats.Block(X, rows.y, weights)])
    if second.kept[-1] != len(own.columns) or len(X) <= second.rank:
        raise report.ReportError(
            "the model is not identified: the outcome's terms determine the chance of selection, "
            "or too few rows are selected",
            "Add a variable to `selection` that is not in the formula.",
        )
    kept, slope = [own.columns[place] for place in second.kept[:-1]], second.coef[-1]
    residuals, rotated = rows.y - X[:, second.kept] @ second.coef, X[:, second.kept] @ second.basis
    shrink = ratio * (ratio + index)
    sigma = float(np.sqrt(np.average(residuals**2 + slope**2 * shrink, weights=weights)))
    # The estimate of ρ can pass 1, and the variances must stay positive.
    variances = max(sigma, abs(slope)) ** 2 - slope**2 * shrink
    carried = second.basis @ (rotated.T * (weights * slope * shrink)) @ (rows.X[:, chosen] @ probit.basis)
    k, identity = second.rank, np.eye(second.rank + len(chosen))
    vcov, scores = identity.copy(), np.zeros((sample.n, len(identity)))
    vcov[:k, :k] = (rotated.T * (weights * variances)) @ rotated
    scores[seen, :k] = rotated * (weights * residuals)[:, None]
    scores[:, k:] = np.concatenate(list(probit.scores()))
    mills = report.Term("inverse_mills", phrase("inverse_mills"), equation="outcome")
    left_out = [sample.terms[column].name for column in own.columns if column not in kept]
    return replace(
        probit,
        coef=np.concatenate([second.coef, probit.coef]),
        vcov=vcov,
        terms=[*(replace(sample.terms[at], equation="outcome") for at in kept), mills, *(probit.terms or ())],
        scores=scores,
        bread=identity,
        basis=np.block([[second.basis, carried], [np.zeros((len(chosen), k)), probit.basis]]),
        stats={"sigma": sigma, "error_correlation": slope / sigma if sigma else None},
        labels={"error_correlation": phrase("rho"), "sigma": phrase("sigma")},
        dropped=list(dict.fromkeys([*left_out, *probit.dropped])),
        predict=lambda coef, X: means(X[:, kept] @ coef[: k - 1], X[:, chosen] @ coef[k:], coef[k - 1]),
        cautions=[phrase("caution.rho")] if abs(slope) > sigma else [],
    )

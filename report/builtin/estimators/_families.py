"""The likelihoods of logit, probit and Poisson regression, as functions of the index η = X @ coef.

Each is written so that neither tail rounds to 0 or 1, which would hide separation.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

import report
from report.kits.stats import Array, inverse_mills
from report.kits.text import Text


@dataclass(frozen=True)
class Family:
    """`derivatives(y, η)` gives each row's log-likelihood less the saturated one's, its slope and −curvature.

    `index_of` is the link itself. `information(η)` is the expected −curvature, where that differs.
    """

    method: Text
    link: report.Link
    index_of: Callable[[Array], Array]
    derivatives: Callable[[Array, Array], tuple[Array, Array, Array]]
    is_binary: bool
    information: Callable[[Array], Array] | None = None


def _logit(y: Array, index: Array) -> tuple[Array, Array, Array]:
    sign = 2 * y - 1
    margin = sign * index
    # One exponential, of the odds of the less likely outcome, gives all three.
    odds = np.exp(-np.abs(margin))
    likelier = 1 / (1 + odds)
    miss = np.where(margin > 0, odds, 1) * likelier
    return np.minimum(margin, 0) - np.log1p(odds), sign * miss, odds * likelier**2


def _probit(y: Array, index: Array) -> tuple[Array, Array, Array]:
    sign = 2 * y - 1
    margin = sign * index
    ratio = inverse_mills(margin)
    return special.log_ndtr(margin), sign * ratio, np.clip(ratio * (ratio + margin), 0, 1)


def _poisson(y: Array, index: Array) -> tuple[Array, Array, Array]:
    mean = np.exp(index)
    # As `special.kl_div`, which takes several times as long.
    with np.errstate(all="ignore"):
        slope, ratio = y - mean, np.fmax(y / mean, np.finfo(float).tiny)
    return slope - y * np.log(ratio), slope, mean


LOGIT = Family(
    report.Phrase("estimators.method.logit"),
    report.Link(
        "logit",
        special.expit,
        lambda index: special.expit(index) * special.expit(-index),
        report.Phrase("estimators.odds_ratio"),
    ),
    special.logit,
    _logit,
    is_binary=True,
)
PROBIT = Family(
    report.Phrase("estimators.method.probit"),
    report.Link("probit", special.ndtr, lambda index: np.exp(-(index**2) / 2) / math.sqrt(2 * math.pi)),
    special.ndtri,
    _probit,
    is_binary=True,
    information=lambda index: inverse_mills(index) * inverse_mills(-index),
)
POISSON = Family(
    report.Phrase("estimators.method.poisson"),
    report.Link("log", np.exp, np.exp, report.Phrase("estimators.rate_ratio")),
    np.log,
    _poisson,
    is_binary=False,
)

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

import report
from report.builtin.estimators import _counts, _r_limited
from report.builtin.estimators._certain import Certainty, SettledPredictor, certainties
from report.builtin.estimators._counts import Distribution, log_mass, log_zero, named
from report.builtin.estimators._families import POISSON
from report.builtin.estimators._limited import assumption, described, phrase, require_variation
from report.kits import stats
from report.kits.stats import Array
from report.kits.text import Text


@report.estimator(weights=True, offset=True, r=_r_limited.two_part("pscl::hurdle"))
def hurdle(
    sample: report.Sample,
    *,
    zero: stats.ExtraTerms | None = None,
    distribution: Distribution = "poisson",
    zero_distribution: Literal["binomial", "poisson", "negative_binomial"] = "binomial",
) -> report.Fit:
    """A count in two parts: whether it is above 0 (equation `zero`), and how large it then is (`count`).

    `zero` gives that equation's terms, which are by default the formula's. It is a logit, unless
    `zero_distribution` names a count distribution. The positive counts follow `distribution`, without its 0.
    An offset enters the `count` equation only. Rows that a dummy predicts perfectly are left out of `zero`.

    Example:
        estimator: {hurdle: {zero: quality + income, distribution: negative_binomial}}
    """
    y = _counts.counts_of(sample)
    require_variation(sample, y[y > 0], "the rows where it is above 0")
    # A geometric count is above 0 with the logit's probability.
    gate: Distribution = "geometric" if zero_distribution == "binomial" else zero_distribution
    own = _counts.dispersion(distribution, y, "distribution: poisson")
    gate_index = _counts.zero_index(sample, y, 0.0)
    settled, is_open = certainties(sample, columns := gate_index.columns or [], y > 0)
    if settled:
        infinite = {each.column for each in settled}
        gate_index = replace(gate_index, columns=[at for at in columns if at not in infinite], rows=is_open)

    def parts(count: Any, passing: Any, *thetas: Any) -> tuple[Any, Any, Any]:
        """The logs of P(y = 0), of P(y > 0), and of the count distribution's own P(y > 0)."""
        none = log_zero(gate, passing, *thetas[len(own) :])
        cut = log_zero(distribution, count, *thetas[: len(own)])
        return none, np.log(-np.expm1(none)), np.log(-np.expm1(cut))

    def log_likelihood(y: Array, is_open: Array, count: Any, passing: Any, *thetas: Any) -> Any:
        none, some, kept = parts(count, passing, *thetas)
        size = log_mass(distribution, y, count, *thetas[: len(own)]) - kept
        return np.where(y > 0, is_open * some + size, is_open * none)

    def mean(count: Any, *others: Any, is_certain: bool = False) -> Any:
        _, some, kept = parts(count, *others)
        return np.exp(count - kept + (0 if is_certain else some))

    fit = stats.maximum_likelihood(
        sample,
        log_likelihood,
        [
            stats.Index("count", _counts.count_start(y), offset=True, rows=y > 0),
            gate_index,
            *own,
            *_counts.dispersion(gate, y, "zero_distribution: poisson", "theta_zero"),
        ],
        mean=mean,
        outcomes=[y, is_open.astype(float)],
        derivatives="automatic",
        if_flat="a term picks out rows whose counts are all 0, all above 0, or never above 1",
    )
    if settled:
        # An infinite coefficient has no row, but it was fitted, so it counts as a parameter.
        k, usual = len(fit.coef) + len(infinite), fit.predict
        assert isinstance(usual, stats.IndexPredictor)
        fit = replace(
            fit,
            df_residual=sample.n - k,
            stats=stats.information_criteria(fit.stats["log_likelihood"] or 0.0, k, sample.n),
            predict=SettledPredictor(usual, replace(usual, function=partial(mean, is_certain=True)), settled),
            cautions=[_caution(sample, each) for each in settled],
        )

    def method(count: str) -> report.Phrase:
        return phrase("method.hurdle", count=named(count), zero=named(zero_distribution))

    inside: list[Text] = [method("geometric")] if own else []
    # With one distribution in both parts, equal coefficients give the model that has no hurdle.
    if distribution == zero_distribution and not sample.offset:
        inside.append(phrase("method.negative_binomial") if own else POISSON.method)
    label, rate = sample.outcome.label, report.Phrase("estimators.rate_ratio")
    is_logit, lead = zero_distribution == "binomial", phrase("lead.hurdle", y=label)
    passing = phrase("of.odds_positive" if is_logit else "of.hurdle_rate", y=label)
    return described(
        fit,
        assumption("count_distribution", "" if own else "distribution: negative_binomial"),
        counts={"n_zero": int((y == 0).sum())},
        equations=["count", "zero"],
        method=method(distribution),
        meaning={
            "count": stats.Meaning(phrase("of.untruncated", y=label), rate, lead),
            "zero": stats.Meaning(passing, report.Phrase("estimators.odds_ratio") if is_logit else rate),
        },
        limits=(0, np.inf),
        likelihood_kind="discrete",
        nesting=stats.Nesting(inside, [method("poisson")] if own else []),
    )


def _caution(sample: report.Sample, settled: Certainty) -> report.Phrase:
    return phrase(
        f"caution.{'always' if settled.passes else 'never'}",
        y=sample.outcome.label,
        term=sample.terms[settled.column].label,
        value=int(settled.value),
        rows=settled.count,
    )

from dataclasses import replace

import numpy as np

import report
from report.builtin.estimators import _r_limited
from report.builtin.estimators._limited import assumption, described, phrase, untestable
from report.builtin.estimators._sets import fit_sets
from report.builtin.estimators._spells import spell_counts, spells
from report.kits import stats
from report.kits.stats import Array, RiskSets
from report.kits.text import datum


@report.estimator(weights=True, r=_r_limited.cox)
def cox(
    sample: report.Sample, *, event: report.Expression = "1", at: list[float] | None = None
) -> report.Fit:
    """Cox's proportional-hazards regression of the time until an event, with Efron's rule for ties.

    `event` is true or 1 where the spell ended, and false or 0 where it is censored. A positive coefficient
    raises the hazard, and so shortens spells. Predictions and marginal effects are of the probability that
    a spell lasts beyond each of the times `at`, by default the quartiles of the durations.

    Example:
        estimator: {cox: {event: found_job, at: [6, 12]}}
    """
    sample, ended = spells(sample, event)
    X, y = sample.array("X"), sample.array("y")
    sets, centre = RiskSets(y, ended, sample.array("weights")), np.median(X, axis=0)
    if outside := [time for time in at or () if not sets.times[0] <= time <= y.max()]:
        raise report.ReportError(
            f"the data say nothing of survival at {outside[0]:g}",
            f"Give `at` times from the first event, {sets.times[0]:g}, to the longest spell, {y.max():g}.",
        )
    # A term that is constant cancels whether or not the formula has an intercept.
    fit, kept = fit_sets(
        sample,
        X - X[y.argmax()],
        sets.evaluate,
        sets.scores,
        events=int(ended.sum()),
        if_flat="a term picks out spells that are all censored, or that all end before the others",
    )
    times = np.unique(at or _quartiles(sample).clip(sets.times[0], y.max()))
    label = sample.outcome.label
    return described(
        _with_survival(fit, sets, X[:, kept], kept, centre[kept], times),
        replace(assumption("proportional_hazards"), test="proportional_hazards"),
        untestable("censoring"),
        counts=spell_counts(ended),
        sample=sample,
        method=phrase("method.cox"),
        meaning=stats.Meaning(phrase("of.hazard"), phrase("hazard_ratio"), phrase("lead.cox")),
        predicts=[phrase("predicts.survival", y=label, time=datum(float(time))) for time in times],
        probabilities=range(len(times)),
        likelihood_kind="partial",
        details=sets,
        reading=["survival_plot"],
        nesting=stats.Nesting(given=event),
    )


def _quartiles(sample: report.Sample) -> Array:
    """Of the data and not the sample, so that every draw of a bootstrap has the same times."""
    durations = sample.data.frame.select(sample.outcome.number.filter(sample.in_subset)).collect().to_series()
    return np.nanquantile(durations.to_numpy(), [0.25, 0.5, 0.75], method="lower")


def _with_survival(
    fit: report.Fit, sets: RiskSets, X: Array, kept: list[int], centre: Array, times: Array
) -> report.Fit:
    """The cumulative hazard at `centre` joins the parameters, so that its error reaches the predictions.

    Its variance is that of its own steps, and what it takes from the coefficients (Tsiatis, 1981).
    """
    assert fit.basis is not None and isinstance(fit.scores, np.ndarray)
    k, index = len(kept), (X - centre) @ fit.coef
    risk, means = sets.at_risk(X - centre, index)
    shares = (sets.times[sets.steps - 1, None] <= times) / risk[:, None]
    steps = shares.T * sets.step_weights
    vcov = np.eye(k + len(times))
    vcov[k:, k:] = steps @ shares
    basis = np.eye(len(vcov))
    basis[:, :k] = np.vstack([fit.basis, -steps @ means @ fit.basis])
    hazards = [report.Term(f"cumulative_hazard_{place}", role="internal") for place in range(len(times))]
    return replace(
        fit,
        coef=np.concatenate([fit.coef, steps.sum(axis=1)]),
        vcov=vcov,
        terms=[*(fit.terms or ()), *hazards],
        df_residual=len(X) - k,
        scores=np.hstack([fit.scores, sets.martingale(shares, index, risk)]),
        bread=np.eye(len(vcov)),
        basis=basis,
        predict=lambda coef, X: np.exp(-np.outer(np.exp((X[:, kept] - centre) @ coef[:k]), coef[k:])),
    )

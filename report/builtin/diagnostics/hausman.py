from dataclasses import replace

import numpy as np

import report
from report.kits.stats import Array, least_squares, require_residuals
from report.kits.text import Text

#: On the scale of the fixed-effects variances, a difference below this is rounding.
_NO_DIFFERENCE = 1e-9


@report.test
def hausman(model: report.Model, *, other: report.Model | None = None) -> report.TestResult:
    """Hausman's test of random effects against fixed effects. Either model may name the `other`.

    It compares the slopes that both models estimate, under their classical covariances. A model of
    random effects that names no other is compared with fixed effects on its own rows and terms.

    Example:
        tests:
          - hausman: fixed
    """
    other = other or _within(model)
    fixed, random = (model, other) if model.sample.effects else (other, model)
    _check_pair(fixed, random)
    names = [term.name for term in fixed.terms]
    (first, larger), (second, smaller) = _classical(fixed, names), _classical(random, names)
    # Whitened by the fixed-effects covariance, so that the regressors' units do not matter.
    errors = np.sqrt(np.diag(larger))
    whiten = np.linalg.inv(np.linalg.cholesky(larger / np.outer(errors, errors))) / errors
    gaps, axes = np.linalg.eigh(whiten @ (larger - smaller) @ whiten.T)
    if not (usable := np.abs(gaps) > _NO_DIFFERENCE).any():
        raise report.NotApplicable(report.Phrase("estimators.declined.same_estimates"))
    statistic = float((np.square(axes.T @ whiten @ (first - second))[usable] / gaps[usable]).sum())
    note: Text = ""
    if (gaps[usable] < 0).any():
        note = report.Phrase("estimators.hausman.indefinite")
    elif not (fixed.covariance.is_classical and random.covariance.is_classical):
        note = report.Phrase("estimators.hausman.classical")
    return report.chi_squared_test(
        abs(statistic),
        int(usable.sum()),
        title=report.Phrase("estimators.hausman.title"),
        null=report.Phrase("estimators.hausman.null"),
        note=note,
    )


def _within(random: report.Model) -> report.Model:
    if "sigma_unit" not in random.stats or not isinstance(ways := random.fit.details, list):
        raise report.NotApplicable(
            report.Phrase("estimators.declined.not_fixed_and_random"),
            "Name the other model: `hausman: NAME`.",
        )
    sample = random.sample.absorbing(*ways)
    try:
        fit = least_squares(sample)
    except report.ReportError as error:
        raise report.NotApplicable(error.cause) from error
    if not len(fit.coef):
        raise report.NotApplicable(report.Phrase("estimators.declined.same_estimates"))
    return replace(random, sample=sample, fit=fit)


def _classical(model: report.Model, names: list[str]) -> tuple[Array, Array]:
    places = [model.algebra.position(name) or 0 for name in names]
    vcov = report.Covariance(model.fit.vcov, basis=model.fit.basis).vcov
    return model.coef[places], vcov[np.ix_(places, places)]


def _check_pair(fixed: report.Model, random: report.Model) -> None:
    is_within = fixed.sample.effects and fixed.fit.is_least_squares and not fixed.sample.weights
    if not is_within or fixed.sample.slopes or "sigma_unit" not in random.stats:
        raise report.NotApplicable(
            report.Phrase("estimators.declined.not_fixed_and_random"),
            "Fit one unweighted model as y ~ x | unit, and the other with `estimator: random_effects`.",
        )
    require_residuals(fixed)
    missing = any(random.algebra.position(term.name) is None for term in fixed.terms)
    if missing or fixed.sample.outcome.name != random.sample.outcome.name:
        raise report.NotApplicable(
            report.Phrase("estimators.declined.different_models"),
            "Give both the same outcome and regressors.",
        )
    # A singleton says nothing within its group, so fixed effects may do without it.
    drawn = fixed.sample.n + fixed.sample.singletons
    rows = fixed.sample.row_numbers().is_in(random.sample.row_numbers().implode())
    if drawn != random.sample.n or not rows.all():
        raise report.NotApplicable(
            report.Phrase("estimators.declined.different_rows", first=drawn, second=random.sample.n),
            "Give both the same `subset`, and leave out rows with missing values by `filter`.",
        )

from dataclasses import replace

import numpy as np

import report
from report.kits.stats import Array


def _phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"specification.hausman_mcfadden.{key}", **values)


@report.test
def hausman_mcfadden(model: report.Model, *, other: report.Model) -> report.TestResult:
    """Hausman and McFadden's test of the independence of irrelevant alternatives.

    `other` is the same multinomial or conditional logit, with a `subset` that leaves out some alternatives.
    Both must have the same reference level. It uses their classical covariances.

    Example:
        tests:
          - hausman_mcfadden: by_land
    """
    is_choice = model.fit.likelihood_kind == "discrete" and (
        model.fit.nesting.given or model.sample.has_categories
    )
    is_logit = is_choice and all(term.role == "coefficient" for term in model.terms)
    rows, some = (each.sample.row_numbers() for each in (model, other))
    is_part = len(some) < len(rows) and some.is_in(rows.implode()).all()
    if not (is_logit and is_part and model.fit.method == other.fit.method):
        raise report.NotApplicable(_phrase("not_fewer", fewer=other.name), "Give it `from` and a `subset`.")
    own, theirs = ([_identity(each, term) for term in each.terms] for each in (model, other))
    if not set(theirs) <= set(own):
        remedy = "With the `factor` transform, choose a reference level that both models have."
        raise report.NotApplicable(_phrase("reference"), remedy)
    places = [own.index(each) for each in theirs]
    gap, variance = other.coef - model.coef[places], _classical(other)
    scale = np.sqrt(np.diag(variance))
    spread = (variance - _classical(model)[np.ix_(places, places)]) / np.outer(scale, scale)
    if np.linalg.matrix_rank(spread, tol=1e-9) < len(gap):
        raise report.NotApplicable(report.Phrase("estimators.declined.same_estimates"))
    statistic = float(gap / scale @ np.linalg.solve(spread, gap / scale))
    note = "" if model.covariance.is_classical else report.Phrase("specification.classical")
    result = report.chi_squared_test(
        max(statistic, 0), len(gap), title=_phrase("title"), null=_phrase("null")
    )
    return replace(result, statistic=statistic, note=_phrase("negative") if statistic < 0 else note)


def _identity(model: report.Model, term: report.Term) -> tuple[object, ...]:
    """A coefficient means the same only against the same reference levels."""
    first = model.sample.levels.get(model.sample.outcome, ())[:1]
    return (model.sample.outcome.name, *first, term.key, *(part.reference for part in term.parts))


def _classical(model: report.Model) -> Array:
    return report.Covariance(model.fit.vcov, basis=model.fit.basis).vcov

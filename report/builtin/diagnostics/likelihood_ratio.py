from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

import report
from report.builtin.diagnostics._pairs import has_effects_of, require_same_data
from report.builtin.diagnostics._residuals import sentences
from report.kits.stats import INTERCEPT, Array, Block, least_squares, regress, side_by_side
from report.kits.text import Text

#: Two maxima that should be equal may differ by this share.
_ROUNDING = 1e-8


def _phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"specification.likelihood_ratio.{key}", **values)


@report.test
def likelihood_ratio(model: report.Model, *, smaller: report.Model | None = None) -> report.TestResult:
    """The likelihood-ratio test of a `smaller` model, or else of the model with no slopes.

    Both must have the same rows, outcome and weights, and the smaller must be a special case of this one.
    For Poisson against the negative binomial, the p-value allows for the boundary.

    Example:
        tests:
          - likelihood_ratio: short
    """
    own, notes = _log_likelihood(model.name, model.fit), list[Text]()
    other, df = _nested(model, smaller) if smaller else _without_slopes(model)
    result = report.chi_squared_test(max(2 * (own - other), 0.0), df, title=_phrase("title"))
    if smaller and smaller.fit.method in model.fit.nesting.on_boundary:
        # Self and Liang (1987). χ²(0) is all at zero.
        fewer = special.chdtrc(df - 1, result.statistic) if df > 1 else float(result.statistic == 0)
        result = replace(result, p_value=float(fewer + (result.p_value or 0)) / 2)
        notes.append(_phrase("boundary", fewer=df - 1, df=df))
    if smaller and model.sample.curve:
        notes.append(_phrase("unchecked"))
    if not model.covariance.is_classical:
        notes.append(report.Phrase("specification.classical"))
    if model.sample.weights and not model.fit.is_least_squares:
        notes.append(_phrase("weights"))
    null = (
        report.Phrase("diagnostics.nested.null", model=smaller.label) if smaller else _phrase("null_slopes")
    )
    return replace(result, null=null, note=sentences(notes))


def _log_likelihood(name: str, fit: report.Fit) -> float:
    if (value := fit.stats.get("log_likelihood")) is None or not np.isfinite(value):
        raise report.NotApplicable(_phrase("no_likelihood", model=name), "Use `nested` or `hypothesis`.")
    return value


def _nested(model: report.Model, smaller: report.Model) -> tuple[float, int]:
    """The smaller model's log-likelihood, and the number of restrictions."""
    own, other = _log_likelihood(model.name, model.fit), _log_likelihood(smaller.name, smaller.fit)
    require_same_data(model, smaller)
    nesting, df = model.fit.nesting, smaller.df_residual - model.df_residual
    remedy = f"Put the test under `{smaller.name}`, the larger model." if df < 0 else "Compare them by AIC."
    methods = (model.fit.method, *nesting.inside, *nesting.on_boundary)
    is_alike = nesting.by_name and model.estimator.name == smaller.estimator.name
    if not (is_alike or smaller.fit.method in methods) or smaller.fit.nesting.given != nesting.given:
        raise report.NotApplicable(_phrase("other_method", smaller=smaller.name), remedy)
    if df < 0 or other - own > _ROUNDING * (1 + abs(own)) or not _has_terms_of(model, smaller):
        raise report.NotApplicable(
            report.Phrase("diagnostics.nested.not_nested", smaller=smaller.name), remedy
        )
    if df == 0:
        raise report.NotApplicable(report.Phrase("diagnostics.nested.same", smaller=smaller.name))
    return other, df


def _has_terms_of(model: report.Model, smaller: report.Model) -> bool:
    """Whether each equation can reproduce the smaller model's, and any difference between their offsets."""
    if model.sample.curve:
        return True
    own, other = (
        {t.key for t in each.terms if not t.parts and t.name != INTERCEPT} for each in (model, smaller)
    )
    if not (other <= own and has_effects_of(model, smaller)):
        return False
    X, Z = model.sample.array("X"), smaller.sample.array("X")
    offsets = [
        each.array("offset") if each.offset else np.zeros(each.n) for each in (model.sample, smaller.sample)
    ]
    for place, equation in enumerate(model.sample.equations):
        theirs = smaller.sample.equations[min(place, len(smaller.sample.equations) - 1)]
        added = side_by_side(Z[:, theirs.columns], (offsets[0] - offsets[1]) * (place == 0))
        if not _spans(model, X[:, equation.columns], added):
            return False
    last = smaller.sample.equations[-1]
    return len(smaller.sample.equations) <= len(model.sample.equations) or _spans(
        model, X, Z[:, last.columns]
    )


def _spans(model: report.Model, X: Array, added: Array) -> bool:
    """Whether the added columns are collinear with X and the model's fixed effects, where all are known."""
    both = side_by_side(X, added)
    if model.sample.effects:
        terms = tuple(report.Term(str(place)) for place in range(both.shape[1]))

        def blocks() -> Iterator[Block]:
            return (replace(block, X=both[block.rows]) for block in model.sample.blocks())

        dropped = least_squares(replace(model.sample, terms=terms, blocks=blocks)).dropped
        return all(term.name in dropped for term in terms[X.shape[1] :])
    both = both[np.isfinite(both).all(axis=1)]
    return all(column < X.shape[1] for column in regress([Block(both, np.zeros(len(both)))]).kept)


def _without_slopes(model: report.Model) -> tuple[float, int]:
    """The log-likelihood with only the constants, fixed effects and offset, and the number of slopes."""
    sample, slopes = model.sample, sum(bool(term.parts) for term in model.terms)
    if slopes and (known := model.stats.get("null_log_likelihood")) is not None and not sample.effects:
        return known, slopes
    if not slopes or not sample.has_constant:
        raise report.NotApplicable(_phrase("no_slopes"), "Name a smaller model.")
    columns = [place for place, term in enumerate(sample.terms) if not term.parts]

    def blocks() -> Iterator[Block]:
        return (replace(block, X=block.X[:, columns]) for block in sample.blocks())

    bare = replace(sample, terms=tuple(sample.terms[place] for place in columns), blocks=blocks)
    try:
        fit = model.estimator.fit(bare)
    except report.ReportError as error:
        raise report.NotApplicable(error.cause, "Name a smaller model.") from error
    # A slope that is infinite has no term, but the fit counts it.
    unlisted = 0 if sample.effects else max(sample.n - len(model.coef) - model.df_residual, 0)
    return _log_likelihood(model.name, fit), slopes + unlisted

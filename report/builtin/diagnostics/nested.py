from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import report
from report.builtin.diagnostics._added import added_name, require_linear, wald_of_added
from report.builtin.diagnostics._pairs import has_effects_of, require_same_data
from report.kits.stats import Block, require_residuals, side_by_side

_ROUNDING = 1e-8


@report.test
def nested(model: report.Model, *, smaller: report.Model) -> report.TestResult:
    """Wald's test, under this model's covariance, of the restrictions that turn it into a `smaller` model.

    Both must have the same rows, outcome, weights and estimator. The smaller one may drop terms, or combine
    them, as in `I(x + z)`. With classical errors it may drop fixed effects too. For `nls` it is the F test
    from the two sums of squares, and does not check that the models are nested.

    Example:
        tests:
          - nested: short
    """
    result = _of_curves(model, smaller) if model.sample.curve else _of_lines(model, smaller)
    return replace(
        result,
        title=report.Phrase("diagnostics.nested.title"),
        null=report.Phrase("diagnostics.nested.null", model=smaller.label),
    )


def _of_curves(model: report.Model, smaller: report.Model) -> report.TestResult:
    if not (model.covariance.is_classical and (smaller.sample.curve or smaller.fit.is_least_squares)):
        require_linear(model)
    require_same_data(model, smaller)
    free, restricted = (each.stats["ss_residual"] or 0.0 for each in (model, smaller))
    if smaller.df_residual <= model.df_residual or restricted < free * (1 - _ROUNDING):
        raise _not_nested(model, smaller)
    note = report.Phrase("specification.likelihood_ratio.unchecked")
    return replace(_from_sums_of_squares(model, smaller), note=note)


def _not_nested(model: report.Model, smaller: report.Model) -> report.NotApplicable:
    swap = smaller.df_residual < model.df_residual
    return report.NotApplicable(
        report.Phrase("diagnostics.nested.not_nested", smaller=smaller.name),
        f"Put the test under `{smaller.name}`, the larger model." if swap else "Compare them by AIC.",
    )


def _of_lines(model: report.Model, smaller: report.Model) -> report.TestResult:
    for each in (model, smaller):
        require_linear(each)
    require_same_data(model, smaller)
    _require_same_method(model, smaller)
    rewritten = _rewritten(model, smaller)
    if len(rewritten.coef) != len(model.coef) or not has_effects_of(model, smaller):
        raise _not_nested(model, smaller)
    if has_effects_of(smaller, model):
        same = report.Phrase("diagnostics.nested.same", smaller=smaller.name)
        return wald_of_added(rewritten, [term.name for term in model.terms], same)
    if not (model.fit.is_least_squares and model.covariance.is_classical):
        raise report.NotApplicable(
            report.Phrase("diagnostics.nested.effects"), "Give both models the same fixed effects."
        )
    return _from_sums_of_squares(model, smaller)


def _require_same_method(model: report.Model, smaller: report.Model) -> None:
    instrumented = {term.name: term.endogenous for term in model.terms}
    alike = all(instrumented.get(term.name, term.endogenous) == term.endogenous for term in smaller.terms)
    if model.estimator.name != smaller.estimator.name or not alike:
        raise report.NotApplicable(
            report.Phrase("diagnostics.nested.estimator"), "Give both the same estimator and instruments."
        )


def _rewritten(model: report.Model, smaller: report.Model) -> report.Model:
    """The model with the smaller one's columns first. Those of its own that survive are what it adds."""
    X = smaller.whole("X")
    if len({each.sample.offset and each.sample.offset.name for each in (model, smaller)}) > 1:
        raise report.NotApplicable(
            report.Phrase("terms.other_offset"), "Give both the same, or use `hypothesis`."
        )
    first = [replace(term, name=added_name(place)) for place, term in enumerate(smaller.terms)]
    if smaller.sample.effects and not model.sample.effects:
        X, first = side_by_side(np.ones(len(X)), X), [report.Term(added_name("constant"), ""), *first]

    def blocks() -> Iterator[Block]:
        for block in model.sample.blocks():
            yield replace(block, X=side_by_side(X[block.rows], block.X))

    return model.with_columns([*first, *model.sample.terms], blocks, model.sample.instruments)


def _from_sums_of_squares(model: report.Model, smaller: report.Model) -> report.TestResult:
    """Absorbed effects have no covariance, but Wald's classical F needs none."""
    require_residuals(model)
    df = (smaller.df_residual - model.df_residual, model.df_residual)
    if df[0] < 1:
        raise report.NotApplicable(report.Phrase("diagnostics.nested.same", smaller=smaller.name))
    free, restricted = (each.stats["ss_residual"] or 0.0 for each in (model, smaller))
    return report.f_test(max(restricted - free, 0) / df[0] / (free / df[1]), df)

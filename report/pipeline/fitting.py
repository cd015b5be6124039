"""From a model's spec to fitted models: sample, estimator, covariance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from report.data.columns import Lost
from report.data.dataset import Dataset
from report.data.index import HIDDEN
from report.errors import NotApplicable, ReportError, located
from report.modeling.blocks import Array
from report.modeling.covariance import Covariance, Sandwich
from report.modeling.model import Model
from report.modeling.plan import Plan, plan_model
from report.modeling.remarks import refuse_if_empty
from report.modeling.rounding import estimate_despite_rounding
from report.modeling.sample import Sample, draw_sample
from report.pipeline.returned import checked_covariance, checked_fit
from report.pipeline.steps import asked_for, column_options, options_in_role, supplies, texts_in
from report.pipeline.transforms import transform
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.spec.model import ModelSpec, Spec
from report.text.phrases import Phrase, Words

MAX_GROUPS = 500
_GROUP, _INSIDE = f"{HIDDEN}group", f"{HIDDEN}inside"


def _whole(sample: Sample, part: str) -> Array:
    return np.concatenate([getattr(block, part) for block in sample.blocks()])


#: What an estimator may name. Naming one of the last three says that it can handle such a model.
ESTIMATOR_NEEDS: dict[str, Callable[[Sample], object]] = {
    "sample": lambda sample: sample,
    "X": lambda sample: _whole(sample, "X"),
    "y": lambda sample: _whole(sample, "y"),
    "terms": lambda sample: [term.name for term in sample.terms],
    "data": Sample.frame,
    "weights": lambda sample: _whole(sample, "weights") if sample.weights else np.ones(sample.n),
    "effects": lambda sample: sample.effects,
    "instruments": lambda sample: sample.instruments,
    "outcome_levels": lambda sample: sample.levels.get(sample.outcome, ()),
}


def _sandwich(model: Model) -> Sandwich:
    if model.fit.scores is None or model.fit.bread is None:
        raise NotApplicable(Phrase("model.no_scores", estimator=model.estimator), "Use `se: classical`.")
    return Sandwich(model.fit, model.sample.n, model.sample.n - model.df_residual)


#: What a covariance may name. Its `model` has the classical covariance.
COVARIANCE_NEEDS: dict[str, Callable[[Model], object]] = {
    "sandwich": _sandwich,
    "fit": lambda model: model.fit,
    "sample": lambda model: model.sample,
    "model": lambda model: model,
}


@dataclass(frozen=True)
class Prepared:
    """A model that is ready to be fitted."""

    spec: ModelSpec
    plan: Plan
    estimator: Bound
    covariance: Bound
    confidence: float


def prepare_model(model: ModelSpec, data: Dataset, spec: Spec, registry: Registry) -> Prepared:
    estimator = registry.bind("estimator", model.estimator, spec.path.parent)
    covariance = registry.bind("covariance", model.se, spec.path.parent)
    estimator.check_needs(ESTIMATOR_NEEDS)
    covariance.check_needs(COVARIANCE_NEEDS)
    data = transform(data, model.transforms, spec, registry)
    required = texts_in([column_options(bound, data) for bound in (estimator, covariance)])
    parameters = next(iter(options_in_role(estimator, Role.PARAMETERS).values()), None)
    plan = plan_model(model, data, required, None if parameters is None else list(parameters))
    with asked_for(estimator, model.name, model.formula.location):
        _refuse_unsupported(plan, estimator)
    if model.by:
        with located(model.by.location):
            data.variable(model.by.text)
    return Prepared(model, plan, estimator, covariance, spec.confidence)


def _refuse_unsupported(plan: Plan, estimator: Bound) -> None:
    needs, outcome = set(estimator.needs), plan.outcome
    if plan.effects and "effects" not in needs:
        raise NotApplicable(
            "it cannot absorb fixed effects or means", "Use plain variables, and factor(group) as a term."
        )
    if plan.instruments and "instruments" not in needs:
        raise NotApplicable("it cannot use instruments", "Use `estimator: ols`.")
    if plan.weights and not needs & {"weights", "sample"}:
        raise NotApplicable("it does not take weights", "Remove `weights`.")
    if outcome.is_factor and outcome.type != "logical" and "outcome_levels" not in needs:
        raise NotApplicable(
            f"the outcome `{outcome.name}` holds categories, not numbers",
            f'Use `estimator: logit`, or a condition such as I({outcome.name} == "yes") as the outcome.',
        )


def fit_models(prepared: Prepared, words: Words) -> Iterator[Model]:
    """One model, or one for each group of its `by`."""
    spec = prepared.spec
    label = spec.label or spec.name
    if spec.by is None:
        yield _fit(prepared, prepared.plan, spec.name, label)
        return
    for group, plan in _groups(prepared.plan, spec):
        try:
            model = _fit(
                prepared, plan, f"{spec.name}[{group}]", words("model.group", label=label, group=group)
            )
        except ReportError as error:
            error.cause = f"where {spec.by.text} is {group}, {error.cause}"
            raise
        yield replace(model, group=group)


def _groups(plan: Plan, spec: ModelSpec) -> Iterator[tuple[str, Plan]]:
    assert spec.by is not None
    by, inside = plan.data.variable(spec.by.text), pl.lit(True) if plan.subset is None else plan.subset
    rows = plan.data.frame.with_columns(by.expr.alias(_GROUP), inside.alias(_INSIDE)).filter(_INSIDE)
    sizes = dict(rows.group_by(_GROUP).len().collect().iter_rows())
    ungrouped = (Lost(Phrase("data.no_group", column=by.name), sizes.pop(None)),) if None in sizes else ()
    if not 0 < len(sizes) <= MAX_GROUPS:
        raise ReportError(
            f"`{by.name}` has {len(sizes):,} values, and `by` takes from 1 to {MAX_GROUPS}",
            "Name a column of categories; for many groups, use `for_each`.",
            spec.by.location,
        )
    data = replace(plan.data, lost=plan.data.lost + ungrouped)
    # Set apart once, each group costs only its own rows. Streamed data stay streamed.
    parts = rows.collect().partition_by(_GROUP, as_dict=True) if data.is_in_memory else {}
    for level in by.levels(sizes):
        part = parts[level.value,].lazy() if parts else None
        text = " & ".join(
            filter(None, (plan.subset_text and f"({plan.subset_text})", f"{by.name} = {level.name}"))
        )
        yield (
            level.name,
            replace(
                plan, data=data, subset=inside & (by.expr == level.value), subset_text=text, subset_rows=part
            ),
        )


def _fit(prepared: Prepared, plan: Plan, name: str, label: str) -> Model:
    spec, estimator, covariance = prepared.spec, prepared.estimator, prepared.covariance

    def estimate(sample: Sample) -> Model:
        result = estimator.call(supplies(ESTIMATOR_NEEDS, sample), **column_options(estimator, plan.data))
        fit = checked_fit(result, sample, estimator)
        classical = Covariance(fit.vcov, Phrase("model.classical"), basis=fit.basis, is_classical=True)
        return Model(
            name,
            label,
            spec.formula.text,
            estimator.name,
            sample,
            fit,
            classical,
            prepared.confidence,
            fit_again,
            spec.name,
        )

    def with_covariance(model: Model) -> Model:
        result = covariance.call(supplies(COVARIANCE_NEEDS, model), **column_options(covariance, plan.data))
        return replace(model, covariance=checked_covariance(result, model.fit, covariance))

    def fit_again(sample: Sample) -> Model:
        return with_covariance(estimate(sample))

    with located(spec.formula.location):
        sample = draw_sample(plan, name)
    with asked_for(estimator, name, spec.formula.location):
        model = estimate_despite_rounding(estimate, sample)
        refuse_if_empty(model)
    with asked_for(covariance, name, spec.formula.location):
        return with_covariance(model)

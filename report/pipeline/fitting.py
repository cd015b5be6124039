"""From a model's spec to fitted models: sample, estimator, covariance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from report.data.dataset import Dataset
from report.errors import NotApplicable, ReportError, located
from report.modeling.blocks import Array
from report.modeling.chain import Chain, Generated
from report.modeling.covariance import Covariance
from report.modeling.drawing import draw_sample
from report.modeling.fit import Fit
from report.modeling.model import Estimator, Model, classical_covariance
from report.modeling.plan import Plan, SampleNeeds
from report.modeling.planning import plan_model
from report.modeling.references import without_references
from report.modeling.remarks import refuse_if_empty
from report.modeling.rounding import estimate_despite_rounding
from report.modeling.sample import Sample
from report.modeling.shared import SharedWork
from report.pipeline.amending import with_errors
from report.pipeline.generated import GeneratedColumns, in_model, with_remarks
from report.pipeline.models import other_models
from report.pipeline.returned import checked_covariance, checked_fit
from report.pipeline.steps import asked_for, bind_step, column_options, options_in_role, supplies, texts_in
from report.pipeline.transforms import transform
from report.pipeline.variants import Variant, by_columns, variants_of
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.records.capabilities import Capabilities
from report.spec.model import ModelSpec, Spec, Written
from report.text.phrases import Phrase, Words

ESTIMATOR_NEEDS: dict[str, Callable[[Sample], object]] = {
    "sample": lambda sample: sample,
    "X": lambda sample: sample.array("X"),
    "y": lambda sample: sample.array("y"),
    "terms": lambda sample: [term.name for term in sample.terms],
    "data": Sample.frame,
    "weights": lambda sample: sample.array("weights"),
    "effects": lambda sample: sample.effects,
    "instruments": lambda sample: sample.instruments,
    "outcome_levels": lambda sample: sample.levels.get(sample.outcome, ()),
}

#: What a covariance may name. Its `model` has the estimator's own covariance.
COVARIANCE_NEEDS: dict[str, Callable[[Model], object]] = {
    "sandwich": lambda model: model.sandwich,
    "fit": lambda model: model.fit,
    "sample": lambda model: model.sample,
    "model": lambda model: model,
}


@dataclass(frozen=True)
class PreparedModel:
    """A model that is ready to be fitted."""

    spec: ModelSpec
    plan: Plan
    estimator: Bound
    covariance: Bound
    confidence: float
    generated: Mapping[str, Generated]
    #: Prepares it again, with other values for the `generated` columns.
    again: Callable[[Mapping[str, Array]], "PreparedModel"]
    is_manuscript: bool


def prepare_model(
    model: ModelSpec,
    data: Dataset,
    spec: Spec,
    registry: Registry,
    shared: SharedWork,
    fitted: Sequence[Model] = (),
    values: Mapping[str, Array] | None = None,
) -> PreparedModel:
    """To be fitted, it needs its `data_sources` in `fitted`. `values` replace its generated columns'."""
    again = partial(prepare_model, model, data, spec, registry)
    estimator = bind_step("estimator", model.estimator, spec, registry)
    covariance = bind_step("covariance", model.se, spec, registry)
    estimator.check_needs(ESTIMATOR_NEEDS)
    covariance.check_needs(COVARIANCE_NEEDS)
    generated = GeneratedColumns(Words(spec.language), fitted, values or {})
    data = generated.added(
        transform(data, model.transforms, spec, registry, generated), in_model(model, estimator)
    )
    parameters = next(iter(options_in_role(estimator, Role.PARAMETERS).values()), None)
    needs = SampleNeeds(
        _accepted_by(estimator),
        texts_in([column_options(bound, data) for bound in (estimator, covariance)]),
        None if parameters is None else list(parameters),
        _written(estimator, Role.FORMULA),
        _written(estimator, Role.TERMS),
    )
    plan = plan_model(model, data, needs, shared)
    with asked_for(estimator, model.name, model.formula.location):
        _refuse_unsupported(plan, needs)
    with located(model.by.location if model.by else None):
        for by in by_columns(model):
            data.variable(by)
    return PreparedModel(
        model,
        plan,
        estimator,
        covariance,
        spec.confidence,
        generated.used,
        lambda other: again(SharedWork(), fitted, other),
        spec.settings.is_manuscript,
    )


def _written(estimator: Bound, role: Role) -> dict[str, Written]:
    return {
        name: Written(" + ".join(texts_in(value)), estimator.given.get(name) or estimator.location)
        for name, value in options_in_role(estimator, role).items()
        if value
    }


def _accepted_by(estimator: Bound) -> Capabilities:
    """To name the weights, the effects, the instruments or the outcome's levels is to accept them."""
    declared, needs = estimator.capabilities, estimator.needs
    return replace(
        declared,
        outcome="binary" if "outcome_levels" in needs and declared.outcome == "number" else declared.outcome,
        weights=declared.weights or "weights" in needs,
        effects=declared.effects or "effects" in needs,
        instruments=declared.instruments or "instruments" in needs,
    )


def _refuse_unsupported(plan: Plan, needs: SampleNeeds) -> None:
    accepts, outcome = needs.accepts, plan.outcome
    if plan.effects and not accepts.effects:
        raise NotApplicable(
            "it cannot absorb fixed effects or means", "Use plain variables, and factor(group) as a term."
        )
    if plan.offset and not accepts.offset:
        raise NotApplicable("it cannot use an offset", "Remove offset(), or write what it holds as a term.")
    if plan.instruments and not accepts.instruments:
        raise NotApplicable("it cannot use instruments", "Use `estimator: ols`.")
    if plan.weights and not accepts.weights:
        raise NotApplicable(
            "it does not take weights",
            "Remove `weights`. A plugin that uses them says so: `@report.estimator(weights=True)`.",
        )
    if len(plan.others) > len(needs.formulas) + len(needs.terms) and accepts.outcome != "several":
        raise NotApplicable(
            "it fits one outcome, and the model has several", "For a model of each, write c(y1, y2) ~ x."
        )
    if outcome.is_factor and outcome.type != "logical" and accepts.outcome not in ("binary", "categories"):
        raise NotApplicable(
            f"the outcome `{outcome.name}` holds categories, not numbers",
            f'Use `estimator: logit`, or a condition such as I({outcome.name} == "yes") as the outcome.',
        )


def fit_models(
    prepared: PreparedModel, words: Words, fitted: Sequence[Model], omitted: list[str]
) -> list[Model]:
    """One model for each variant. `fitted` must hold the model's `sources`.

    A `by` group that cannot be fitted is told of in `omitted`, unless none can be.
    """
    models, errors = [], []
    for variant in variants_of(
        prepared.spec, prepared.plan, prepared.estimator, words, is_manuscript=prepared.is_manuscript
    ):
        try:
            models.append(with_remarks(_fit(prepared, variant, fitted, words)))
        except ReportError as error:
            omitted.append(words("report.group_omitted", label=variant.label, reason=error.cause))
            error.cause = f"where {variant.condition}, {error.cause}" if variant.condition else error.cause
            # Any other cause is a plugin's own fault.
            if not (variant.group and isinstance(error.__cause__, ReportError | NotApplicable | None)):
                raise
            errors.append(error)
    if not models:
        raise errors[0]
    return models


def _fit(prepared: PreparedModel, variant: Variant, fitted: Sequence[Model], words: Words) -> Model:
    spec, estimator, covariance = prepared.spec, prepared.estimator, prepared.covariance

    def options(bound: Bound) -> Mapping[str, object]:
        return column_options(bound, variant.plan.data) | other_models(bound, fitted, variant.variant)

    estimator_options, covariance_options = {**options(estimator), **variant.options}, options(covariance)

    def estimate(sample: Sample) -> Fit:
        result = estimator.call(supplies(ESTIMATOR_NEEDS, sample), **estimator_options)
        return checked_fit(result, sample, estimator)

    def infer(model: Model) -> Covariance:
        result = covariance.call(supplies(COVARIANCE_NEEDS, model), **covariance_options)
        return checked_covariance(result, model.fit, covariance)

    def sample_with(values: Mapping[str, Array]) -> Sample:
        variants = variants_of(spec, prepared.again(values).plan, estimator, words)
        if (same := next((each for each in variants if each.name == variant.name), None)) is None:
            raise NotApplicable(Phrase("model.other_parameters"))
        return draw_sample(same.plan)

    with located(spec.formula.location):
        sample = draw_sample(variant.plan, variant.name)
    with asked_for(estimator, variant.name, spec.formula.location):
        sample, fit = without_references(
            lambda drawn: estimate_despite_rounding(estimate, drawn), sample, variant.name
        )
        location = None if estimator.plugin.file.built_in else estimator.plugin.location
        model = Model(
            variant.name,
            variant.label,
            "; ".join(each.text for each in (spec.formula, *spec.other_formulas)),
            Estimator(estimator.name, _accepted_by(estimator), estimate, location),
            fit.sample or sample,
            fit,
            classical_covariance(fit),
            prepared.confidence,
            spec.family or spec.name,
            variant.variant,
            infer,
            specification=spec.name,
            group=variant.group,
            own_label=spec.label.removesuffix(f" [{spec.variant}]"),
            settings=variant.options,
            chain=Chain(prepared.generated, sample_with) if prepared.generated else None,
        )
        refuse_if_empty(model)
    with asked_for(covariance, variant.name, spec.formula.location):
        return with_errors(model, sample, names_errors=spec.se.location is not None)

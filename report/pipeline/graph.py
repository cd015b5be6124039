"""The order in which models are fitted: each after those that it draws on."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from report.data.dataset import Dataset
from report.errors import ReportError, located
from report.pipeline.generated import in_model, in_step, parts_of
from report.pipeline.models import specs_named
from report.pipeline.steps import bind_step, options_in_role, texts_in
from report.plugin.marks import Kind
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.spec.model import ModelSpec, Spec, Step, Written


def _named_by(kind: Kind, steps: Sequence[Step], spec: Spec, registry: Registry) -> list[ModelSpec]:
    named = []
    for step in steps:
        with located(step.location):
            for name in texts_in(options_in_role(bind_step(kind, step, spec, registry), Role.MODEL)):
                named += specs_named(name, spec.models)
    return named


def _giving(columns: Sequence[Written], spec: Spec, data: Dataset | None) -> list[ModelSpec]:
    named = []
    for column in columns:
        if not (data and data.find(column.text)):
            with located(column.location):
                named += specs_named(parts_of(column)[1], spec.models)
    return named


def transform_sources(
    model: ModelSpec, spec: Spec, registry: Registry, data: Dataset | None
) -> list[ModelSpec]:
    """The models that must be fitted before this one's transforms can run."""
    columns = [c for step in model.transforms for c in in_step(bind_step("transform", step, spec, registry))]
    return [*_named_by("transform", model.transforms, spec, registry), *_giving(columns, spec, data)]


def data_sources(model: ModelSpec, spec: Spec, registry: Registry, data: Dataset | None) -> list[ModelSpec]:
    """The models that must be fitted before this one's data can be known."""
    columns = in_model(model, bind_step("estimator", model.estimator, spec, registry))
    return [*transform_sources(model, spec, registry, data), *_giving(columns, spec, data)]


def sources(model: ModelSpec, spec: Spec, registry: Registry, data: Dataset | None) -> list[ModelSpec]:
    """Every model that must be fitted before this one."""
    return [
        *data_sources(model, spec, registry, data),
        *_named_by("estimator", [model.estimator], spec, registry),
        *_named_by("covariance", [model.se], spec, registry),
    ]


def in_order(models: Sequence[ModelSpec], needs: Mapping[str, Sequence[ModelSpec]]) -> list[ModelSpec]:
    by_name = {model.name: model for model in models}
    graph = {name: [each.name for each in needs.get(name, ())] for name in by_name}
    try:
        return [by_name[name] for name in TopologicalSorter(graph).static_order()]
    except CycleError as error:
        circle = error.args[1][::-1]
        raise ReportError(
            f"models that need each other form a circle: {' needs '.join(f'`{name}`' for name in circle)}",
            "Fit one of them without the results of the others.",
            by_name[circle[0]].formula.location,
        ) from None

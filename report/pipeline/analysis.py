"""A spec, run: data, then models, then results, then the document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from report.data.dataset import Dataset
from report.data.source import Origin
from report.errors import located
from report.modeling.model import Model
from report.modeling.prediction import predict_at
from report.pipeline.check import Ready, get_ready
from report.pipeline.diagnostics import Tester
from report.pipeline.fitting import fit_models
from report.pipeline.live import LiveValues
from report.pipeline.outputs import Findings, compose
from report.pipeline.records import dataset_summary, model_results, provenance
from report.pipeline.steps import damage_reported
from report.plugin.registry import Registry
from report.records.document import Document
from report.records.results import Coefficient, Results
from report.spec.model import RUN_DATE, ModelSpec, Spec
from report.text.phrases import Words


@dataclass(frozen=True)
class Analysis:
    """`dated`: the outcome may depend on the date of the run."""

    results: Results
    document: Document | None
    origins: tuple[Origin, ...]
    dated: bool


def analyse(
    spec: Spec,
    registry: Registry,
    *,
    data: Dataset | None = None,
    previous: Results | None = None,
    with_document: bool = True,
) -> Analysis:
    with damage_reported(spec):
        findings = find(spec, registry, data, previous)
        document = compose(findings) if with_document else None
    dated = bool(registry.used) or RUN_DATE in repr(replace(spec, params={}))
    return Analysis(findings.results, document, _origins(findings.data, findings.models), dated)


def find(
    spec: Spec, registry: Registry, data: Dataset | None = None, previous: Results | None = None
) -> Findings:
    words = Words(spec.language)
    ready = get_ready(spec, registry, data)
    data = ready.data
    fitted = [(each.spec, model) for each in ready.models for model in fit_models(each, words)]
    tester = Tester(registry, [model for _, model in fitted], words, spec.path.parent)
    models = [_examined(model, model_spec, tester) for model_spec, model in fitted]

    used = {*ready.shown, *_columns_of(models), data.time, data.unit} if models else data.names
    with located(spec.dataset.location):
        summary = dataset_summary(data, [name for name in data.names if name in used])
    results = Results(
        title="",
        dataset=summary,
        models={model.name: model_results(model, words) for model in models},
        notes=tuple(_notes(ready, words)),
        provenance=provenance(spec, _origins(data, models), registry),
        language=spec.language,
        confidence=spec.confidence,
    )
    live = LiveValues(results, spec.params)
    results = replace(
        results,
        title=live.in_text(spec.title) or _default_title(models, words),
        expectations=tuple(map(live.expectation, spec.expect)),
    )
    return Findings(spec, registry, data, models, results, previous, words, tester, live)


def _examined(model: Model, spec: ModelSpec, tester: Tester) -> Model:
    estimates: list[Coefficient] = []
    predictions = []
    for name, expression in spec.estimates.items():
        with located(expression.location):
            value, gradient = model.algebra.function(expression.text)
        estimates += model.inference.rows([name], np.array([value]), gradient[None, :])
    for at in spec.predict:
        with located(at.location):
            predictions.append(predict_at(model, at.values))
    return replace(
        model,
        tests=tester.outcomes(model, spec.tests),
        has_default_tests=spec.tests is None,
        estimates=tuple(estimates),
        predictions=tuple(predictions),
    )


def _columns_of(models: Sequence[Model]) -> Iterator[str]:
    for model in models:
        for variable in model.sample.selection.plan.variables:
            yield from (*variable.columns, *variable.inputs)


def _origins(data: Dataset, models: Sequence[Model]) -> tuple[Origin, ...]:
    every = (origin for each in (data, *(model.sample.data for model in models)) for origin in each.origins)
    return tuple({id(origin): origin for origin in every}.values())


def _notes(ready: Ready, words: Words) -> Iterator[str]:
    if ready.stray_labels:
        yield words("data.stray_labels", names=list(ready.stray_labels), count=len(ready.stray_labels))
    yield from map(words.text, ready.data.notes)
    for lost in ready.data.lost:
        yield words("report.lost", count=lost.rows, reason=lost.reason)


def _default_title(models: Sequence[Model], words: Words) -> str:
    outcomes = {model.sample.outcome.lineage.label for model in models}
    if len(outcomes) == 1:
        return words("report.title", outcome=outcomes.pop())
    return words("report.title_of_models" if models else "report.title_of_data")

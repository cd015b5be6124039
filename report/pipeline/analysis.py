"""A spec, run: data, then models, then results, then the document."""

import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from report.data.dataset import Dataset
from report.data.source import Origin
from report.errors import NotApplicable, ReportError, located
from report.language.nodes import Name
from report.modeling.model import Model
from report.pipeline.across import with_joint_results
from report.pipeline.check import CheckedSpec, check_spec
from report.pipeline.composing import compose
from report.pipeline.diagnostics import Tester
from report.pipeline.examining import examined
from report.pipeline.expectations import expectation
from report.pipeline.findings import Findings
from report.pipeline.fitting import fit_models, prepare_model
from report.pipeline.focus import focused
from report.pipeline.live import LiveValues
from report.pipeline.monitoring import monitored
from report.pipeline.outputs import save_files
from report.pipeline.records import dataset_summary, model_results, provenance
from report.pipeline.reviewing import reviewed
from report.pipeline.steps import damage_reported
from report.plugin.registry import Registry
from report.records.document import Document
from report.records.results import Results
from report.spec.model import RUN_DATE, Spec
from report.text.markdown import without_footnotes
from report.text.phrases import Text, Words

_OUTCOMES_IN_TITLE = 3


@dataclass(frozen=True)
class Analysis:
    """`dated`: the outcome may depend on the date of the run. `files` are those that outputs save."""

    results: Results
    document: Document | None
    origins: tuple[Origin, ...]
    dated: bool
    files: Mapping[str, bytes]
    r_files: Mapping[str, bytes]


def analyse(
    spec: Spec,
    registry: Registry,
    *,
    data: Dataset | None = None,
    previous: Results | None = None,
    earlier: Sequence[Results] | None = None,
    with_document: bool = True,
    r_script: str | None = None,
) -> Analysis:
    """A scheduled run has `earlier`, the report's stored results. `r_script` is the stem of one to write."""
    with _plugins_blamed(registry), damage_reported(spec):
        data = data or (Dataset.load(spec.dataset, spec.params) if r_script else None)
        findings = find(spec, registry, data, previous)
        if earlier is not None:
            findings = monitored(replace(findings, earlier=earlier))
        document = compose(findings) if with_document else None
        if not with_document:
            save_files(findings)
        script: Mapping[str, bytes] = {}
        if r_script:
            from report.pipeline.r_script import r_files

            script = r_files(findings, r_script)
    dated = bool(registry.used) or RUN_DATE in repr(replace(spec, params={}))
    results = replace(findings.results, omitted_notes=tuple(findings.omitted_notes))
    return Analysis(
        results, document, _origins(findings.data, findings.models), dated, findings.files, script
    )


@contextmanager
def _plugins_blamed(registry: Registry) -> Iterator[None]:
    """A function that a plugin returned, such as a fit's `predict`, runs long after the plugin did."""
    try:
        yield
    except (ReportError, NotApplicable):
        raise
    except Exception as error:
        frames = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
        for used in registry.used:
            if str(used.path.absolute()) in frames:
                file = registry.find(used.kind, used.name).file
                raise file.blame(
                    error, "a function that this plugin returned failed", "Mend the plugin."
                ) from error
        raise


def find(
    spec: Spec, registry: Registry, data: Dataset | None = None, previous: Results | None = None
) -> Findings:
    words, source = Words(spec.language), data
    ready = check_spec(spec, registry, data)
    omitted: list[str] = []
    data, fitted = ready.data, _fitted(ready, spec, registry, words, omitted)
    tester = Tester(
        registry,
        [model for each in spec.models for model in fitted[each.name]],
        words,
        spec.path.parent,
        omitted,
    )
    models = [examined(model, each, tester, words) for each in spec.models for model in fitted[each.name]]
    models = focused(models, spec)

    used = {*ready.shown, *_columns_of(models), data.time, data.unit} if models else data.names
    with located(spec.dataset.location):
        for name in ready.shown if models else data.names:
            data.check_codes(Name(name))
        summary = dataset_summary(data, [name for name in data.names if name in used])
    results = Results(
        title="",
        dataset=summary,
        models={model.name: model_results(model, words) for model in models},
        notes=(*omitted, *_notes(ready, models, registry, words)),
        provenance=provenance(spec, _origins(data, models), registry),
        language=spec.language,
        confidence=spec.confidence,
    )
    results = with_joint_results(results, models, spec, registry, words)
    live = LiveValues(results, spec.params)
    results = replace(
        results,
        title=live.in_text(without_footnotes(spec.title)) or _default_title(models, words),
        expectations=tuple(expectation(line, live, data, words) for line in spec.expect),
    )
    return reviewed(
        Findings(spec, registry, data, models, results, previous, words, tester, live, source=source)
    )


def _fitted(
    ready: CheckedSpec, spec: Spec, registry: Registry, words: Words, omitted: list[str]
) -> dict[str, list[Model]]:
    """The models that each entry of the spec gives."""
    fitted: dict[str, list[Model]] = {}
    for each in ready.order:
        earlier = [model for models in fitted.values() for model in models]
        prepared = ready.prepared.get(each.name) or prepare_model(
            each, ready.data, spec, registry, ready.shared, earlier
        )
        fitted[each.name] = list(fit_models(prepared, words, earlier, omitted))
    return fitted


def _columns_of(models: Sequence[Model]) -> Iterator[str]:
    for model in models:
        for variable in model.sample.selection.plan.variables:
            yield from (*variable.columns, *variable.inputs)


def _origins(data: Dataset, models: Sequence[Model]) -> tuple[Origin, ...]:
    every = (origin for each in (data, *(model.sample.data for model in models)) for origin in each.origins)
    return tuple({id(origin): origin for origin in every}.values())


def _notes(ready: CheckedSpec, models: Sequence[Model], registry: Registry, words: Words) -> Iterator[str]:
    for used in registry.used:
        if used.replaces_built_in:
            yield words("report.replaced_step", name=used.name, file=used.path.name)
    if stray := [name for name in ready.stray_labels if not any(m.sample.data.find(name) for m in models)]:
        yield words("data.stray_labels", names=stray, count=len(stray))
    yield from map(words.text, ready.data.notes)
    for lost in ready.data.lost:
        yield words("report.lost", count=lost.rows, reason=lost.reason)


def _outcome_labels(model: Model) -> tuple[Text, ...]:
    """Every outcome of a system. An equation that an option gives, as for selection, is not the subject."""
    equations = model.sample.equations[: None if model.estimator.accepts.outcome == "several" else 1]
    return tuple(dict.fromkeys(each.outcome.lineage.label for each in equations if each.outcome))


def _default_title(models: Sequence[Model], words: Words) -> str:
    outcomes = {_outcome_labels(model) for model in models}
    if len(outcomes) == 1 and len(labels := outcomes.pop()) <= _OUTCOMES_IN_TITLE:
        return words(f"report.title{_subject(models[0])}", outcome=list(labels))
    if models and all(model.forecasts or model.fit.dynamics for model in models):
        return words("report.title_of_several_series")
    return words("report.title_of_models" if models else "report.title_of_data")


def _subject(model: Model) -> str:
    if model.forecasts:
        return "_of_forecasts"
    if model.fit.dynamics:
        return "_of_series"
    meaning = model.fit.meaning_of()
    return "_of_effects" if meaning and meaning.is_effect else ""

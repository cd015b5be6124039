"""Everything that can be settled before a fit. `report check` ends here; a build goes on from here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from report.data.dataset import Dataset
from report.errors import Location, ReportError
from report.language.nodes import names_in
from report.language.parser import parse
from report.modeling.points import new_row
from report.modeling.restrictions import parse_null
from report.modeling.shared import SharedWork
from report.pipeline.across import bind_test
from report.pipeline.defaults import check_defaults
from report.pipeline.diagnostics import TEST_NEEDS
from report.pipeline.findings import OUTPUT_NEEDS
from report.pipeline.fitting import PreparedModel, prepare_model
from report.pipeline.generated import in_step
from report.pipeline.graph import data_sources, in_order, sources, transform_sources
from report.pipeline.models import specs_named, unknown_model
from report.pipeline.parts import split
from report.pipeline.steps import column_options, damage_reported, options_in_role, texts_in
from report.pipeline.transforms import apply
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.records.document import Document, Element, Prose, SpecText, Table
from report.spec.model import ModelSpec, Spec, Step
from report.spec.validation import Faults
from report.text.markdown import substitute, title_text
from report.text.phrases import Markdown


@dataclass(frozen=True)
class CheckedSpec:
    """The transformed data, the models in the order of fitting, and the columns that outputs name.

    `prepared` lacks the models whose data depend on another model's fit.
    `stray_labels` are the names under `labels` and `units` that no column had at any step, calls
    such as log(x) aside.
    """

    data: Dataset
    order: tuple[ModelSpec, ...]
    prepared: Mapping[str, PreparedModel]
    shared: SharedWork
    shown: frozenset[str]
    stray_labels: tuple[str, ...]


def check(
    spec: Spec, registry: Registry, check_document: Callable[[Document], object] = lambda _: None
) -> None:
    """`check_document` is the renderer's, and raises for text that it cannot set."""
    faults = Faults()
    with faults.noted(), damage_reported(spec):
        if spec.for_each:
            first = split(spec)[0]
            check_spec(first.spec, registry, first.data)
        else:
            check_spec(spec, registry)
    with faults.noted():
        check_document(_written(spec, registry, faults))
    if faults:
        raise faults.together()


def _written(spec: Spec, registry: Registry, faults: Faults) -> Document:
    """The spec's own words, with 0 for each live value and an empty table for each output."""

    def prose(text: str, location: Location | None) -> Prose:
        return Prose(Markdown(substitute(text, lambda _: "0", lambda _: "0")), location)

    def title(text: str, location: Location | None) -> str:
        return SpecText.at(title_text(text, lambda _: "0", lambda _: "0"), location)

    elements: list[Element] = []
    ids: set[str] = set()
    for step in spec.outputs or ():
        with faults.noted(step.location):
            bound = registry.bind("output", step, spec.path.parent)
            heading, caption = (
                title(text, step.location) for text in (bound.title or step.name, bound.caption)
            )
            # Outputs under different conditions may share an id.
            elements.append(Table([], [], heading, [caption], id="" if bound.id in ids else bound.id))
            ids.add(bound.id)
            elements += (
                prose(text, step.location) for text in texts_in(options_in_role(bound, Role.MARKDOWN))
            )
    return Document(
        title(spec.title, spec.tree.at("title")),
        elements,
        spec.language,
        subtitle=title(spec.subtitle, spec.tree.at("subtitle")),
        author=title(spec.author, spec.tree.at("author")),
        folder=spec.path.parent,
        abstract=prose(spec.abstract, spec.tree.at("abstract")),
        settings=spec.settings,
    )


def check_spec(spec: Spec, registry: Registry, source: Dataset | None = None) -> CheckedSpec:
    """Raises every problem that it finds, at once."""
    faults = Faults()
    stray = [name for name in {**spec.dataset.labels, **spec.dataset.units} if "(" not in name]
    for data in _transformed(spec, registry, source, faults):
        stray = [name for name in stray if not (data and data.find(name))]
    shared, needs, models, order = SharedWork(), {}, [], []
    waiting: set[str] = set()
    for model in spec.models:
        prepared = None
        with faults.noted():
            needs[model.name] = sources(model, spec, registry, data)
            if data_sources(model, spec, registry, data):
                waiting.add(model.name)
            if data and not transform_sources(model, spec, registry, data):
                models.append(prepared := prepare_model(model, data, spec, registry, shared))
        _model(model, prepared, spec, registry, faults)
    with faults.noted():
        order = in_order(spec.models, needs)
    shown = [
        name for step in spec.outputs or () for name in _output(step, data, models, spec, registry, faults)
    ]
    check_defaults(spec, registry, faults)
    with faults.noted(spec.tree.at("abstract")):
        substitute(spec.abstract, lambda each: _live(each, spec), lambda each: _live(each, spec))
    for expected in spec.expect if data else ():
        with faults.noted(expected.location):
            _live(expected.text, spec, data)
            substitute(expected.message, lambda each: _live(each, spec), lambda each: _live(each, spec))
    for line in (step.when for step in spec.outputs or () if step.when):
        with faults.noted(line.location):
            _live(line.text, spec)
    for written in spec.estimates.values():
        with faults.noted(written.location):
            _live(written.text, spec)
    for step in spec.tests:
        with faults.noted(step.location):
            for null in bind_test(step, spec, registry)[1]:
                parse_null(null)
                _live(null, spec)
    if faults or data is None:
        raise faults.together()
    stray = [name for name in stray if not any(model.plan.data.find(name) for model in models)]
    by_name = {model.spec.name: model for model in models if model.spec.name not in waiting}
    return CheckedSpec(data, tuple(order), by_name, shared, frozenset(shown), tuple(stray))


def _transformed(
    spec: Spec, registry: Registry, data: Dataset | None, faults: Faults
) -> Iterator[Dataset | None]:
    """The data before each transform and after the last.

    None after a fault, as the columns are then unknown and checking them would only add false ones.
    """
    with faults.noted():
        data = data or Dataset.load(spec.dataset, spec.params)
    for step in spec.transforms:
        yield data
        before, data = data, None
        with faults.noted():
            bound = registry.bind("transform", step, spec.path.parent)
            generated = [each for each in in_step(bound) if not (before and before.find(each.text))]
            if generated or texts_in(options_in_role(bound, Role.MODEL)):
                raise ReportError(
                    f"`{step.name}` draws on a model, but the spec's transforms run before any fit",
                    "Move it under the `transforms` of the model that needs it.",
                    step.location,
                )
            data = before and apply(bound, before)
    for key in ("time", "unit"):
        if data and (name := getattr(data.spec, key)):
            with faults.noted(spec.dataset.inner.get(key, spec.dataset.location)):
                data.resolve(name)
    yield data


def _model(
    model: ModelSpec, prepared: PreparedModel | None, spec: Spec, registry: Registry, faults: Faults
) -> None:
    for step in model.tests or ():
        with faults.noted(step.location):
            bound = registry.bind("test", step, spec.path.parent)
            bound.check_needs(TEST_NEEDS)
            _options(bound, prepared.plan.data if prepared else None, spec)
    for expression in model.estimates.values():
        with faults.noted(expression.location):
            parse(expression.text)
    for at in model.predict if prepared else ():
        with faults.noted(at.location):
            assert prepared is not None
            rows = new_row(at.values, prepared.plan.data)
            for variable in prepared.plan.prediction_inputs:
                rows.values(variable.node)


def _output(
    step: Step,
    data: Dataset | None,
    models: Sequence[PreparedModel],
    spec: Spec,
    registry: Registry,
    faults: Faults,
) -> list[str]:
    with faults.noted(step.location):
        bound = registry.bind("output", step, spec.path.parent)
        bound.check_needs(OUTPUT_NEEDS)
        if "live" in bound.needs:
            for text in texts_in(dict(bound.options)):
                substitute(text, lambda each: _live(each, spec), lambda each: _live(each, spec))
        # A model's own transforms may make the columns that an output of that model names.
        names = [
            each.name
            for name in texts_in(options_in_role(bound, Role.MODEL))
            for each in specs_named(name, spec.models)
        ]
        own = next((model.plan.data for model in models if model.spec.name in names[:1]), None)
        return _options(bound, own or (None if names else data), spec)
    return []


def _options(bound: Bound, data: Dataset | None, spec: Spec) -> list[str]:
    """Check a step's models, expressions and columns, and give the columns."""
    for name in texts_in(options_in_role(bound, Role.MODEL)):
        specs_named(name, spec.models)
    for null in texts_in(options_in_role(bound, Role.HYPOTHESIS)):
        parse_null(null)
    for text in texts_in(options_in_role(bound, Role.EXPRESSION)):
        if not (data and data.find(text)):
            parse(text)
    if not data:
        return []
    texts = texts_in(column_options(bound, data))
    return [name for text in texts for name in ([text] if data.find(text) else data.variable(text).columns)]


def _live(expression: str, spec: Spec, data: Dataset | None = None) -> str:
    """With `data`, its columns may be named too."""
    known = [model.family or model.name for model in spec.models]
    across = [name for name in ("estimates", "tests") if getattr(spec, name)]
    for name in names_in(parse(expression)):
        if data and data.find(name):
            continue
        if not any(f"{name}.".startswith(f"{start}.") for start in (*known, *across, "dataset", "pi")):
            if name in spec.params:
                raise ReportError(f"unknown model `{name}`", f"For the param, write ${name}.")
            if name in spec.estimates:
                remedy = f"In text, write estimates.{name}.estimate. In a test, repeat its definition."
                raise ReportError(f"unknown model `{name}`", remedy)
            if data and "." not in name:
                raise data.unknown_column(name)
            raise unknown_model(name.partition(".")[0], known)
    return ""

"""Running outputs, and putting their elements together as the document."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from report.data.dataset import Dataset
from report.errors import NotApplicable, ReportError, located
from report.modeling.lost_rows import truly_lost
from report.modeling.model import Model
from report.modeling.remarks import model_remarks
from report.pipeline.defaults import with_defaults
from report.pipeline.diagnostics import Tester
from report.pipeline.elements import checked_elements
from report.pipeline.layout import Section, automatic_layout, sample_needs_telling
from report.pipeline.live import LiveValues
from report.pipeline.looks import model_warnings, with_looks
from report.pipeline.models import model_options, specs_named
from report.pipeline.steps import asked_for, bind_step, column_options, declared_steps, supplies
from report.plugin.bound import Bound
from report.plugin.marks import Kind
from report.plugin.registry import Registry
from report.records.alerts import failure_of
from report.records.document import Callout, Captioned, Document, Element, Formula, Heading, Prose, SpecText
from report.records.results import Results
from report.spec.model import RUN_DATE, Spec, Step
from report.text.brief import in_brief
from report.text.phrases import Markdown, Words, escape_markdown

#: A name that is one file on any system. Windows takes CON.csv for a device.
_FILE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\.)\w[\w .()-]{0,70}\.\w{1,8}", re.IGNORECASE)


@dataclass(frozen=True)
class Findings:
    """Everything that an output can draw on. `files` are those that outputs have saved.

    `omitted_notes` are those that the document would have closed with, but for `appendix: false`.
    """

    spec: Spec
    registry: Registry
    data: Dataset
    models: Sequence[Model]
    results: Results
    previous: Results | None
    words: Words
    tester: Tester
    live: LiveValues
    files: dict[str, bytes] = field(default_factory=dict)
    earlier: Sequence[Results] = ()
    omitted_notes: list[str] = field(default_factory=list)
    #: The rows before the transforms, if they were given and not read from the spec's `dataset`.
    source: Dataset | None = None

    def save_file(self, name: str, content: bytes) -> None:
        """The file is written with the report's own, or not at all."""
        if not _FILE_NAME.fullmatch(name):
            raise ReportError(
                f"`{name}` cannot name a file in the output folder",
                "Give a short name with an ending and no folder, such as prepared.csv.",
            )
        if name.casefold() in map(str.casefold, self.files):
            raise ReportError(f"two outputs save `{name}`", "Give each file a name of its own.")
        self.files[name] = content


OUTPUT_NEEDS: dict[str, Callable[[Findings], object]] = {
    "data": lambda findings: findings.data,
    "results": lambda findings: findings.results,
    "previous": lambda findings: findings.previous,
    "earlier": lambda findings: findings.earlier,
    "fitted_models": lambda findings: findings.models,
    "words": lambda findings: findings.words,
    "is_automatic": lambda findings: findings.spec.outputs is None,
    "is_manuscript": lambda findings: findings.spec.settings.is_manuscript,
    "live": lambda findings: findings.live,
    "run_test": lambda findings: findings.tester,
    "save_file": lambda findings: findings.save_file,
}


def compose(findings: Findings) -> Document:
    findings.files.clear()
    if findings.spec.outputs is None:
        sections = automatic_layout(
            findings.data,
            findings.models,
            findings.results,
            findings.words,
            _declared(findings),
            lambda step: bind_step("output", step, findings.spec, findings.registry).capabilities.overlays,
        )
        body = [element for section in sections for element in _section(section, findings)]
    else:
        body = [element for step in findings.spec.outputs for element in elements_of(step, findings)]
    notes, spec = _missing_notes(body, findings), findings.spec
    if not spec.settings.appendix:
        callouts = [note.text for note in notes if isinstance(note, Callout)]
        lost = (
            list(_lost_rows(body, findings))
            if any(isinstance(note, Captioned | Prose) for note in notes)
            else []
        )
        findings.omitted_notes[:], notes = dict.fromkeys([*callouts, *lost]), []
    with located(where := spec.tree.at("abstract")):
        abstract = Prose(findings.live.in_markdown(spec.abstract), where) if spec.abstract else None
    document = document_of([*_failures(findings), *body, *notes], findings)
    return replace(
        document,
        abstract=abstract,
        keywords=spec.keywords,
        colophon=document.colophon if spec.settings.footer else "",
        **{
            key: SpecText.at(findings.live.in_title(text), spec.tree.at(key))
            for key in ("title", "subtitle", "author")
            if (text := getattr(spec, key))
        },  # type: ignore[arg-type]
    )


def save_files(findings: Findings) -> None:
    """Run only the outputs that save files, where no document is wanted."""
    for step in findings.spec.outputs or ():
        if "save_file" in findings.registry.bind("output", step, findings.spec.path.parent).needs:
            list(elements_of(step, findings))


def document_of(elements: Sequence[Element], findings: Findings) -> Document:
    spec, words, live = findings.spec, findings.words, findings.live
    provenance = findings.results.provenance
    sources = [f"{name} ({digest[:12]})" for name, digest in provenance.data.items()]
    return Document(
        title=findings.results.title,
        elements=elements,
        language=spec.language,
        subtitle=live.in_text(spec.subtitle),
        author=spec.author,
        date=provenance.run_date if spec.date == f"${RUN_DATE}" else live.in_text(spec.date),
        paper=spec.paper,
        css=spec.css,
        logo=spec.logo,
        settings=spec.settings,
        folder=spec.path.parent,
        colophon=words(
            "report.colophon",
            version=provenance.versions["report"],
            spec=f"{spec.path.name} ({provenance.spec_sha256[:12]})",
            data=sources,
        ),
    )


def _declared(findings: Findings) -> dict[str, list[Step]]:
    """The outputs that transforms and tests ask for: the spec's under "", and a model's under its name."""
    spec, registry = findings.spec, findings.registry

    def outputs(kind: Kind, steps: Sequence[Step]) -> list[Step]:
        found: list[Step] = []
        for bound in (bind_step(kind, step, spec, registry) for step in steps):
            location = None if bound.plugin.file.built_in else bound.plugin.location
            found += (
                each for each in declared_steps(bound.capabilities.outputs, location) if each not in found
            )
        return found

    declared = {"": outputs("transform", spec.transforms)}
    for model in findings.models:
        own = specs_named(model.specification, spec.models)[0]
        declared[model.name] = outputs("transform", own.transforms) + outputs("test", own.tests or ())
    return declared


def elements_of(step: Step, findings: Findings) -> Iterator[Element]:
    if step.when and not findings.live.holds(step.when):
        return
    bound = findings.registry.bind("output", step, findings.spec.path.parent)
    with located(bound.location):
        calls = list(model_options(bound, findings.models))
    for options in calls:
        subject = _subject(options)
        with asked_for(bound, subject.name if subject else ""):
            yield from _elements(bound, dict(options), findings, several=len(calls) > 1)


def declared_elements(step: Step, findings: Findings) -> list[Element]:
    """Those of a built-in output that the spec did not ask for: none, if it declines."""
    return _section(Section("", [step]), findings)


def _section(section: Section, findings: Findings) -> list[Element]:
    """Here an output that declines is left out, and so is a heading with nothing under it."""
    elements: list[Element] = []
    for step in section.steps:
        bound = bind_step("output", step, findings.spec, findings.registry)
        models = section.models or findings.models
        for options in model_options(bound, models, are_subjects=bool(section.models)):
            with suppress(NotApplicable):
                elements += _elements(bound, dict(options), findings)
    for inner in section.sections:
        elements += _section(inner, findings)
    return [Heading(section.title, section.level), *elements] if elements and section.title else elements


def _elements(
    bound: Bound, options: dict[str, object], findings: Findings, *, several: bool = False
) -> list[Element]:
    subject, bound = _subject(options), with_defaults(bound, findings.spec)
    options |= column_options(bound, subject.sample.data if subject else findings.data)
    elements = checked_elements(
        bound.call(
            supplies(OUTPUT_NEEDS, replace(findings, tester=findings.tester.for_output(bound))), **options
        ),
        bound,
    )
    elements = with_looks(elements, bound, findings.spec, lambda: _warnings(findings), findings.live.in_title)
    elements = [replace(e, location=bound.location) if isinstance(e, Prose) else e for e in elements]
    if len(findings.models) > 1 and (only := _only_model(options)):
        elements = [_captioned_with(only, each, findings) for each in elements]
    title, caption = map(findings.live.in_title, (bound.title, bound.caption))
    identifier = bound.id
    if several and subject:
        say = findings.words.markdown if isinstance(title, Markdown) else findings.words
        title = title and say("model.group", label=title, group=subject.variant or subject.label)
        identifier = identifier and f"{identifier}-{subject.variant or subject.name}"
    title, caption = (SpecText.at(text, bound.location) for text in (title, caption))
    if elements and isinstance(first := elements[0], Captioned):
        notes = [caption, *first.notes] if caption else first.notes
        return [
            replace(first, title=title or first.title, notes=notes, id=identifier or first.id),
            *elements[1:],
        ]
    numbered = [each for each in elements if isinstance(each, Formula | Captioned)]
    if identifier and numbered:
        elements = [replace(numbered[0], id=identifier) if each is numbered[0] else each for each in elements]
        identifier = ""
    heading = [Heading(title, 2, identifier)] if title else []
    return [*heading, *elements, *([Prose(escape_markdown(caption), bound.location)] if caption else [])]


def _warnings(findings: Findings) -> set[str]:
    return {findings.words.text(each) for model in findings.models for each in model_warnings(model)}


def _subject(options: Mapping[str, object]) -> Model | None:
    return next((value for value in options.values() if isinstance(value, Model)), None)


def _only_model(options: dict[str, object]) -> Model | None:
    values = (each for value in options.values() for each in (value if isinstance(value, list) else [value]))
    models = [each for each in values if isinstance(each, Model)]
    return models[0] if len(models) == 1 else None


def _captioned_with(model: Model, element: Element, findings: Findings) -> Element:
    if not isinstance(element, Captioned) or not element.title:
        return element
    say = findings.words.markdown if isinstance(element.title, Markdown) else findings.words
    if findings.spec.settings.is_manuscript:
        title = say("tables.aside", text=element.title, aside=model.label)
        return replace(element, title=title) if model.own_label or model.variant else element
    return replace(element, title=say("report.of_model", title=element.title, label=model.label))


def _failures(findings: Findings) -> Iterator[Element]:
    for expectation in findings.results.expectations:
        if not expectation.holds:
            yield Callout(findings.words.text(failure_of(expectation)), "failure")


def _lost_rows(body: Sequence[Element], findings: Findings) -> Iterator[str]:
    """What the table of the sample says and the body does not. It is for the author, so models go by name."""
    words, said = findings.words, _notes_in(body)
    yield from (note for note in findings.results.notes if note not in said)
    labels: dict[str, list[str]] = {}
    in_samples = truly_lost(findings.models)
    for model in findings.models:
        for lost in in_samples[model.name]:
            sentence = words("report.lost", count=lost.rows, reason=lost.reason)
            labels.setdefault(sentence, []).append(model.name)
    for sentence, names in labels.items():
        if sentence not in findings.results.notes:
            yield words("model.group", label=names, group=sentence)


def _notes_in(body: Sequence[Element]) -> set[str]:
    return {str(note) for element in body if isinstance(element, Captioned) for note in element.notes}


def _missing_notes(body: Sequence[Element], findings: Findings) -> list[Element]:
    """Lost rows, guesses about the file and warnings reach the reader, whichever outputs were chosen."""
    spec, data, words = findings.spec, findings.data, findings.words
    said = _notes_in(body) | {element.text for element in body if isinstance(element, Callout)}
    notes: list[Element] = [
        Callout(words("model.group", label=name, group=note) if len(findings.models) > 1 else note)
        for model in findings.models
        for name in [model.label if spec.settings.appendix else model.name]  # Left out, it is for the author.
        for remark in model_remarks(model)
        for note in [words.text(remark)]
        if not any(form and form in each for form in (note, words.text(in_brief(remark))) for each in said)
    ]
    notes += (Callout(note, "warning") for note in findings.tester.omitted)
    is_told = spec.outputs is None or any(
        bind_step("output", step, spec, findings.registry).capabilities.describes_sample
        for step in spec.outputs
        if not step.when or findings.live.holds(step.when)
    )
    if not is_told and sample_needs_telling(data, findings.models):
        notes += declared_elements(Step("sample"), findings)
    return [Heading(words("report.notes")), *notes] if notes else []

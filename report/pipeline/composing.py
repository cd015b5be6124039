"""Putting the outputs' elements together as the document, with the notes that none of them gave."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from report.errors import located
from report.modeling.lost_rows import truly_lost
from report.modeling.remarks import model_remarks
from report.pipeline.findings import Findings
from report.pipeline.layout import automatic_layout, sample_needs_telling
from report.pipeline.models import specs_named
from report.pipeline.outputs import declared_elements, elements_of, section_elements
from report.pipeline.steps import bind_step, declared_steps
from report.plugin.marks import Kind
from report.records.alerts import failure_of
from report.records.document import Callout, Captioned, Document, Element, Heading, Prose, SpecText
from report.spec.model import RUN_DATE, Step
from report.text.brief import in_brief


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
        body = [element for section in sections for element in section_elements(section, findings)]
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

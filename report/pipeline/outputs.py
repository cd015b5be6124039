"""Running outputs, and giving their elements titles, ids and looks."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from report.errors import NotApplicable, located
from report.modeling.model import Model
from report.pipeline.defaults import with_defaults
from report.pipeline.elements import checked_elements
from report.pipeline.findings import OUTPUT_NEEDS, Findings
from report.pipeline.layout import Section
from report.pipeline.looks import model_warnings, with_looks
from report.pipeline.models import model_options
from report.pipeline.steps import asked_for, bind_step, column_options, supplies
from report.plugin.bound import Bound
from report.records.document import Captioned, Element, Formula, Heading, Prose, SpecText
from report.spec.model import Step
from report.text.phrases import Markdown, escape_markdown


def save_files(findings: Findings) -> None:
    """Run only the outputs that save files, where no document is wanted."""
    for step in findings.spec.outputs or ():
        if "save_file" in findings.registry.bind("output", step, findings.spec.path.parent).needs:
            list(elements_of(step, findings))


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
    return section_elements(Section("", [step]), findings)


def section_elements(section: Section, findings: Findings) -> list[Element]:
    """Here an output that declines is left out, and so is a heading with nothing under it."""
    elements: list[Element] = []
    for step in section.steps:
        bound = bind_step("output", step, findings.spec, findings.registry)
        models = section.models or findings.models
        for options in model_options(bound, models, are_subjects=bool(section.models)):
            with suppress(NotApplicable):
                elements += _elements(bound, dict(options), findings)
    for inner in section.sections:
        elements += section_elements(inner, findings)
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

"""A spec's own `estimates` and `tests`, which are about the coefficients of several models."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from report.errors import NotApplicable, ReportError, located
from report.language.calculus import Function, smooth
from report.language.nodes import Member, Name, Node, children, names_in, text_of
from report.language.parser import parse
from report.modeling.inference import Inference
from report.modeling.joint import Joint, joint
from report.modeling.model import Model
from report.modeling.restrictions import Coefficients
from report.pipeline.diagnostics import outcomes_of
from report.pipeline.live import by_family, follow, path_of
from report.pipeline.returned import checked_test
from report.pipeline.steps import asked_for, options_in_role, texts_in
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.records.results import Results
from report.spec.model import Spec, Step
from report.text.phrases import Words


@dataclass(frozen=True)
class _Reference:
    """What a name such as late.coef.x means: a term, or the `expression` of a named estimate."""

    model: Model
    key: str
    expression: str = ""


@dataclass(frozen=True)
class _JointCoefficients(Coefficients):
    functions: dict[Node, Function] = field(default_factory=dict)

    def _leaf(self, node: Node) -> Function | None:
        return self.functions.get(node) if names_in(node) and node != Name("pi") else super()._leaf(node)


@dataclass(frozen=True)
class _JointModel:
    """All that a test of restrictions asks of a model."""

    algebra: Coefficients
    inference: Inference


def bind_test(step: Step, spec: Spec, registry: Registry) -> tuple[Bound, list[str]]:
    """A test across models, and its restrictions."""
    bound = registry.bind("test", step, spec.path.parent)
    if Role.HYPOTHESIS not in bound.roles.values() or bound.needs != ("model",):
        raise ReportError(
            f"`{step.name}` tests one model, and the spec's own `tests` are those across models",
            "Move it under that model's `tests`, or under `defaults`.",
            step.location,
        )
    return bound, texts_in(options_in_role(bound, Role.HYPOTHESIS))


def with_joint_results(
    results: Results, models: Sequence[Model], spec: Spec, registry: Registry, words: Words
) -> Results:
    if not spec.estimates and not spec.tests:
        return results
    tree = by_family((model.name, model.family, model.variant, _branch(model, spec)) for model in models)
    joined: Callable[[tuple[Model, ...]], Joint] = cache(joint)
    notes: list[str] = []

    def subject(texts: Sequence[str]) -> _JointModel:
        found = {node: _referred(node, tree) for text in texts for node in _names(parse(text))}
        used = tuple(model for model in models if any(each.model is model for each in found.values()))
        if not used:
            raise ReportError(f"`{texts[0]}` names no coefficient", "Write MODEL.coef.TERM.")
        both = joined(used)
        covariance = both.inference.covariance
        said = words("several.joint_note", models=[model.label for model in used], label=covariance.label)
        notes.extend([said, *map(words.text, covariance.notes)])
        if not covariance.distribution and any(model.chain for model in used):
            notes.append(words("several.joint_generated"))
        functions = {node: _function(each, both) for node, each in found.items()}
        return _JointModel(_JointCoefficients((), both.coef, (), spec.params, (), functions), both.inference)

    estimates, tested = [], []
    for name, written in spec.estimates.items():
        with located(written.location):
            try:
                own = subject([written.text])
            except NotApplicable as refusal:
                raise ReportError(f"`{name}` cannot be estimated: {refusal}", refusal.remedy) from None
            quantity = own.inference.quantity(*own.algebra.function(written.text))
        estimates.append(own.inference.row(name, quantity))
    for step in spec.tests:
        bound, nulls = bind_test(step, spec, registry)
        with asked_for(bound):
            tested.append((bound, checked_test(bound.call({"model": lambda: subject(nulls)}), bound)))  # noqa: B023
    meanings = [f"{name} = {written.text}" for name, written in spec.estimates.items()]
    return replace(
        results,
        estimates=tuple(estimates),
        tests=tuple(outcomes_of(tested, words)),
        joint_notes=(
            *(
                [words("several.definitions", lines=words("tables.semicolon").join(meanings))]
                * bool(meanings)
            ),
            *dict.fromkeys(notes),
        ),
    )


def _branch(model: Model, spec: Spec) -> dict[str, object]:
    written = next(each.estimates for each in spec.models if each.name == model.specification)
    estimates = {name: _Reference(model, name, each.text) for name, each in written.items()}
    names = [term.name for term in model.terms]
    terms = {term.name: _Reference(model, term.key) for term in model.terms if names.count(term.name) == 1}
    terms |= {term.key: _Reference(model, term.key) for term in model.terms}
    return {"coef": estimates | terms, **({"estimates": estimates} if estimates else {})}


def _names(node: Node) -> Iterator[Node]:
    if isinstance(node, Name | Member):
        yield from [node] if node != Name("pi") else []
    else:
        yield from (name for child in children(node) for name in _names(child))


def _referred(node: Node, tree: object) -> _Reference:
    if (path := path_of(node)) is None:
        raise ReportError(f"`{text_of(node)}` is not a coefficient", "Write MODEL.coef.TERM.")
    reference: _Reference = follow(tree, path, "")
    return reference


def _function(reference: _Reference, both: Joint) -> Function:
    if not reference.expression:
        place = both.place(reference.model, reference.key)
        return lambda values, _: values[place]
    own, span = smooth(parse(reference.expression), reference.model.algebra._leaf), both.span(reference.model)
    return lambda values, data: own.function(values[span], data)

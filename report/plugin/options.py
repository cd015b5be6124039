"""A step's value, validated as its plugin's options."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any

from report.errors import Problems, ReportError, suggest
from report.plugin.looks import CHART_LOOKS, LOOKS, TABLE_LOOKS
from report.plugin.marks import Kind
from report.plugin.option_types import Role
from report.plugin.signature import Option, Signature
from report.spec.dataset import read_dataset
from report.spec.model import Step
from report.spec.tree import Node
from report.spec.validation import alternatives, validate

#: Every test and output takes these, whether or not its function does.
CAPTIONING = {name: Option(name, str, "") for name in ("id", "title", "caption")}
#: Any kind of step may name this need, and then takes a `seed`.
RANDOM = "rng"
_SEEDING = {"seed": Option("seed", str, "0")}
_OPTIONAL = {"optional": Option("optional", bool, False)}
#: The spec's loader takes this off an output's step, so it is here only to be listed.
_CONDITION = {"when": Option("when", Annotated[str, Role.EXPRESSION], None)}


def accepted_options(kind: Kind, own: Mapping[str, Option], needs: Collection[str] = ()) -> dict[str, Option]:
    shared = (CAPTIONING if kind in ("test", "output") else {}) | (_SEEDING if RANDOM in needs else {})
    shared |= _OPTIONAL if kind == "test" else _CONDITION if kind == "output" else {}
    return {**own, **{name: option for name, option in shared.items() if name not in own}}


def look_options(kind: Kind, signature: Signature) -> dict[str, Option]:
    """Those that the build applies to an output's tables and charts, unless its function takes them."""
    names = {"tables": TABLE_LOOKS, "charts": CHART_LOOKS}.get(signature.makes or "", LOOKS)
    return {name: LOOKS[name] for name in names if kind == "output" and name not in signature.options}


def given_options(step: Step, own: Mapping[str, Option]) -> dict[str, Node]:
    """Which option each part of the step's value is for."""
    node = _node_of(step)
    if node.content is None:
        return {}
    first = next(iter(own.values()), None)
    if isinstance(node.content, dict):
        if first and len(own) == 1 and first.takes_mapping:
            is_named = first.name in node.entries and isinstance(node.entries[first.name].content, dict)
            return node.entries if is_named else {first.name: node}
        return node.entries
    if first is None:
        raise ReportError(f"`{step.name}` takes no value", f"Write `{step.name}` alone.", step.location)
    return {first.name: node}


def validate_options(
    step: Step, given: Mapping[str, Node], accepted: Mapping[str, Option], folder: Path
) -> dict[str, Any]:
    """The values of the given options. An option that is left blank counts as left out."""
    errors: list[ReportError] = []
    values = {}
    for name, node in given.items():
        if name not in accepted:
            remedy = suggest(name, accepted, "options") if accepted else f"Write `{step.name}` alone."
            errors.append(ReportError(f"`{step.name}` has no option `{name}`", remedy, node.location))
        elif node.content is not None:
            try:
                values[name] = _value(step, accepted[name], node, folder)
            except ReportError as error:
                errors.append(error)
    errors = errors or [
        _missing(step, option, accepted)
        for name, option in accepted.items()
        if option.is_required and name not in values
    ]
    if errors:
        raise Problems(errors)
    return values


def _node_of(step: Step) -> Node:
    # A step that was made or changed in Python has no tree that matches its value.
    is_as_read = step.node is not None and step.node.plain() == step.value
    return step.node if step.node and is_as_read else Node.of(step.value, step.location)


def _value(step: Step, option: Option, node: Node, folder: Path) -> Any:
    if option.takes_dataset:
        return read_dataset(node, folder)
    subject = f"`{option.name}` of `{step.name}`"
    if isinstance(node.content, bool) and all(
        each in (int, float) for each in alternatives(option.annotation)
    ):
        # pydantic would take `true` for 1.
        node = Node(node.spelling, node.location, node.spelling)
    if option.takes_list or (node.spelling and option.takes_no_scalar and not option.takes_mapping):
        node = Node(node.items, node.location)
    return validate(option.annotation, node, subject)


def _missing(step: Step, option: Option, accepted: Mapping[str, Option]) -> ReportError:
    is_first = option.name == next(iter(accepted)) and step.value is None
    form = f"{step.name}: ..." if is_first else f"{step.name}: {{{option.name}: ...}}"
    remedy = f"Write `{form}`. `report plugins {step.name}` shows an example."
    return ReportError(f"`{step.name}` needs its option `{option.name}`", remedy, step.location)

"""The report-wide options under `tables` and `charts`, given to each output that can take them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from report.errors import ReportError, suggest
from report.plugin.bound import Bound
from report.plugin.looks import CHART_LOOKS, LOOKS, TABLE_LOOKS
from report.plugin.marks import CAPABILITIES
from report.plugin.options import CAPTIONING, validate_options
from report.plugin.registry import Registry
from report.plugin.signature import Option, Signature, signature_of
from report.records.document import WhereFound
from report.spec.model import Spec, Step
from report.spec.tree import Node
from report.spec.validation import Faults

_LOOKS_OF = {"tables": TABLE_LOOKS, "charts": CHART_LOOKS}


def with_defaults(bound: Bound, spec: Spec) -> Bound:
    """The output with a default for each of its own options that its step leaves out."""
    signature = signature_of(bound.plugin, bound.function)
    found: dict[str, Any] = {}
    for key, entries in spec.output_defaults.items():
        for name, node in entries.items():
            option = _open_to_defaults(bound.capabilities.no_defaults, signature, key).get(name)
            if option and name not in bound.given:
                # Another output may have an option of this name that takes other values.
                found |= Faults().attempt(_value, key, option, node) or {}
    return replace(bound, options={**bound.options, **_where_found(found)}) if found else bound


def looks_of(bound: Bound, spec: Spec, key: str) -> dict[str, Any]:
    """What the build applies to this output's `tables` or `charts`: its step's choice, or the default."""
    looks: dict[str, Any] = {}
    for name, node in spec.output_defaults.get(key, {}).items():
        if name in _LOOKS_OF[key] and name not in bound.options:
            looks |= _value(key, LOOKS[name], node)
    return looks | {name: value for name, value in bound.looks.items() if name in _LOOKS_OF[key]}


def check_defaults(spec: Spec, registry: Registry, faults: Faults) -> None:
    """Each default must suit some output, or a slip in it would pass unseen."""
    for key, entries in spec.output_defaults.items():
        for name, node in entries.items():
            with faults.noted(node.location):
                _check(key, name, node, _offered(key, spec, registry))


def _check(key: str, name: str, node: Node, offered: Iterator[Mapping[str, Option]]) -> None:
    known: dict[str, None] = {}
    refusal = None
    for options in offered:
        known |= dict.fromkeys(options)
        if name in options:
            try:
                _value(key, options[name], node)
            except ReportError as error:
                refusal = refusal or error
            else:
                return
    raise refusal or ReportError(f"`{key}` has no option `{name}`", suggest(name, known, "options"))


def _offered(key: str, spec: Spec, registry: Registry) -> Iterator[Mapping[str, Option]]:
    """Lazily, as each output must be imported. A user's plugin is run only if the spec names it."""
    yield {name: LOOKS[name] for name in _LOOKS_OF[key]}
    named = (Faults().attempt(registry.find, "output", step.name) for step in spec.outputs or ())
    built_in = [plugin for plugin in registry.built_ins.plugins() if plugin.kind == "output"]
    built_in.sort(key=lambda plugin: plugin.file.path.parent.name != key)
    for plugin in (*filter(None, named), *built_in):
        closed = getattr(registry.function(plugin), CAPABILITIES).no_defaults
        yield _open_to_defaults(closed, registry.signature(plugin), key)


def _open_to_defaults(closed: Sequence[str], signature: Signature, key: str) -> dict[str, Option]:
    """What an output is about, its models and its columns, is never a default."""
    if signature.makes not in (key, None):
        return {}
    return {
        name: option
        for name, option in signature.options.items()
        if name not in (*closed, *CAPTIONING) and option.role is None and not option.takes_dataset
    }


def _value(key: str, option: Option, node: Node) -> dict[str, Any]:
    return validate_options(Step(key), {option.name: node}, {option.name: option}, Path())


def _where_found(options: Mapping[str, Any]) -> dict[str, Any]:
    """A term that the whole report drops or renames need not be in each table."""

    def marked(value: Any) -> Any:
        if isinstance(value, dict):
            return {marked(name): item for name, item in value.items()}
        if isinstance(value, list):
            return list(map(marked, value))
        return WhereFound(value) if type(value) is str else value

    return {name: marked(value) for name, value in options.items()}

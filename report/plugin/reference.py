"""Plugins' options in a user's words, and the page of the manual that lists every built-in step.

`python -m report.plugin.reference docs/steps.md` writes that page again.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from report.plugin.files import KINDS, built_in_files
from report.plugin.option_types import Role
from report.plugin.plugin import Plugin
from report.plugin.registry import Registry
from report.plugin.signature import Option
from report.spec.model import DatasetSpec
from report.spec.validation import alternatives

_ROLES = {
    Role.COLUMN: "column",
    Role.EXPRESSION: "expression",
    Role.HYPOTHESIS: "hypothesis",
    Role.MARKDOWN: "Markdown",
    Role.FORMULA: "formula",
    Role.TERMS: "terms",
    Role.MODEL: "model",
    Role.PARAMETERS: "mapping of name to number",
}
_TYPES = {bool: "true or false", int: "whole number", float: "number", str: "text", DatasetSpec: "dataset"}

_INTRODUCTION = """\
# Steps

<!-- Written from the plugins' docstrings by `python -m report.plugin.reference docs/steps.md`. -->

A step is written `name`, `name: value` or `name: {option: value}`. A lone value is its first option, and one
value may stand for a list of one. Every test and output also takes `id`, `title` and `caption`, and a
step that draws random numbers takes `seed`.
Every [table](outputs.md#tables-for-a-paper) takes `decimals` and `notes`, and every
[chart](outputs.md#the-look-of-a-chart) takes axis titles, limits, a size and a black-and-white look.
A test with `optional: true` is left out, with a note, where it does not apply.
`report plugins NAME` prints the same entries, for [your own plugins](plugins.md) too.
"""


def option_rows(options: Mapping[str, Option]) -> list[tuple[str, str, str]]:
    """Each option's name, what it takes, and its default."""
    return [(name, _takes(option.annotation), _default(option)) for name, option in options.items()]


def _takes(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return next(
            (_ROLES[each] for each in arguments if isinstance(each, Role) and each in _ROLES),
            _takes(arguments[0]),
        )
    if origin is Literal:
        return " or ".join(map(_as_yaml, arguments))
    if origin in (list, tuple, set, frozenset, Sequence):
        return f"list of ({items})" if " or " in (items := _takes(arguments[0])) else f"list of {items}"
    if origin in (dict, Mapping):
        return f"mapping of {_takes(arguments[0]).replace('text', 'name')} to {_takes(arguments[-1])}"
    if alternatives(annotation) != [annotation]:
        return " or ".join(dict.fromkeys(_takes(each) for each in arguments if each is not type(None)))
    return _TYPES.get(annotation, "any value")


def _default(option: Option) -> str:
    if option.is_required:
        return "required"
    is_empty = not option.has_default or option.default in (None, "", (), [], {})
    return "" if is_empty else _as_yaml(option.default)


def _as_yaml(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_yaml, value))}]"
    return value if isinstance(value, str) else json.dumps(value, default=str)


def steps_page() -> str:
    registry = Registry(built_in_files())
    by_kind = {kind: [each for each in registry.plugins() if each.kind == kind] for kind in KINDS}
    contents = [
        f"| {kind}s | {', '.join(f'[`{each.name}`](#{each.name})' for each in plugins)} |"
        for kind, plugins in by_kind.items()
    ]
    parts = [_INTRODUCTION.strip(), "\n".join(["| kind | steps |", "|---|---|", *contents])]
    for kind, plugins in by_kind.items():
        parts.append(f"## {kind.capitalize()} steps")
        parts += [part for plugin in plugins for part in _entry(plugin, registry) if part]
    return "\n\n".join(parts) + "\n"


def _entry(plugin: Plugin, registry: Registry) -> Iterator[str]:
    yield from (f"### {plugin.name}", plugin.summary, plugin.details)
    if rows := option_rows(registry.signature(plugin).options):
        lines = [f"| `{name}` | {takes} | {default} |" for name, takes, default in rows]
        yield "\n".join(["| option | takes | default |", "|---|---|---|", *lines])
    if plugin.example:
        yield f"```yaml\n{plugin.example}\n```"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(steps_page(), encoding="utf-8", newline="\n")

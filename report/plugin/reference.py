"""Plugins' options in a user's words, and the page of the manual that lists every built-in step.

`python -m report.plugin.reference docs/steps.md` writes that page again.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from report.plugin.files import built_in_files
from report.plugin.option_types import Role
from report.plugin.plugin import PLACES, Plugin
from report.plugin.registry import Registry
from report.plugin.signature import Option
from report.plugin.topics import by_topic
from report.spec.model import DatasetSpec
from report.spec.validation import alternatives

_ROLES = {
    Role.COLUMN: "column",
    Role.VARIABLE: "column or expression",
    Role.EXPRESSION: "expression",
    Role.HYPOTHESIS: "hypothesis",
    Role.MARKDOWN: "Markdown",
    Role.FORMULA: "formula",
    Role.TERMS: "terms",
    Role.MODEL: "model",
    Role.PARAMETERS: "mapping of name to number",
}
_TYPES = {int: "whole number", float: "number", str: "text", DatasetSpec: "dataset"}

_INTRODUCTION = """\
# Steps

<!-- Written from the plugins' docstrings by `python -m report.plugin.reference docs/steps.md`. -->

A step is written `name`, `name: value` or `name: {option: value}`. A lone value is its first option, and one
value may stand for a list of one. Every test and output also takes `id`, `title` and `caption`, every output
takes `when`, and a step that draws random numbers takes `seed`.
Every [table](outputs.md#tables-for-a-paper) takes `decimals` and `notes`, and every
[chart](outputs.md#the-look-of-a-chart) takes axis titles, limits, a size and a black-and-white look.
A test with `optional: true` is left out, with a note, where it does not apply.
`report plugins NAME` prints the same entries, for [your own plugins](plugins.md) too.
"""


def option_rows(options: Mapping[str, Option]) -> list[tuple[str, str, str]]:
    """Each option's name, what it takes, and its default."""
    return [
        (name, _either(_choices(option.annotation)), _default(option)) for name, option in options.items()
    ]


def _either(choices: Sequence[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def _choices(annotation: Any, *, in_list: bool = False) -> list[str]:
    """What an annotation allows, simplest first, less whatever another choice covers."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        roles = [_ROLES[each] for each in arguments if isinstance(each, Role) and each in _ROLES]
        return roles[:1] or _choices(arguments[0], in_list=in_list)
    if origin is Literal:
        return list(map(_as_yaml, arguments))
    if origin in (list, tuple, set, frozenset, Sequence):
        return [f"list of {_part(arguments[0], in_list=True)}"]
    if origin in (dict, Mapping):
        return [f"mapping of {_part(arguments[0]).replace('text', 'name')} to {_part(arguments[-1])}"]
    if alternatives(annotation) == [annotation]:
        return ["true", "false"] if annotation is bool else [_TYPES.get(annotation, "any value")]
    found = dict.fromkeys(choice for each in arguments if each is not type(None) for choice in _choices(each))
    # One value may stand for a list of one.
    covered = {choice for choice in found if f"list of {choice}" in found and not in_list}
    covered |= {"whole number"} if "number" in found else set()
    kept = [choice for choice in found if choice not in covered] or ["any value"]
    return sorted(kept, key=lambda choice: (choice.startswith("mapping of"), choice.startswith("list of")))


def _part(annotation: Any, *, in_list: bool = False) -> str:
    choices = _choices(annotation, in_list=in_list)
    return f"({_either(choices)})" if len(choices) > 1 else choices[0]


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
    topics = by_topic(registry.plugins())
    parts = [_INTRODUCTION.strip(), " · ".join(f"[{topic}](#{_anchor(topic)})" for topic in topics)]
    seen: Counter[str] = Counter()
    for topic, listed in topics.items():
        rows = []
        for plugin, line in listed:
            # Markdown numbers the anchors of headings that repeat.
            anchor = plugin.name + (f"-{seen[plugin.name]}" if seen[plugin.name] else "")
            seen[plugin.name] += 1
            rows.append(f"| [`{plugin.name}`](#{anchor}) | `{PLACES[plugin.kind]}` | {line} |")
        parts += [f"## {topic}", "\n".join(["| step | under | for |", "|---|---|---|", *rows])]
        parts += [part for plugin, _ in listed for part in _entry(plugin, registry) if part]
    return "\n\n".join(parts) + "\n"


def _anchor(heading: str) -> str:
    return heading.lower().replace(",", "").replace(" ", "-")


def _entry(plugin: Plugin, registry: Registry) -> Iterator[str]:
    yield from (f"### {plugin.name}", plugin.summary, plugin.details)
    if rows := option_rows(registry.signature(plugin).options):
        lines = [f"| `{name}` | {takes} | {default} |" for name, takes, default in rows]
        yield "\n".join(["| option | takes | default |", "|---|---|---|", *lines])
    if plugin.example:
        yield f"```yaml\n{plugin.example}\n```"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(steps_page(), encoding="utf-8", newline="\n")

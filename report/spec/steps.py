"""The one grammar for steps: `name`, `name: value` or `name: {option: value}`."""

from report.errors import ReportError
from report.spec.model import Step
from report.spec.tree import Node
from report.spec.validation import describe
from report.spec.yaml_mistakes import explain_key, fit_to_show


def read_step(node: Node) -> Step:
    if isinstance(node.content, str):
        return Step(_name(node.content, node), location=node.location)
    if not node.entries:
        found = "an empty mapping" if node.content == {} else describe(node)
        remedy = "Write `name`, `name: value` or `name: {option: value}`."
        raise ReportError(f"one step belongs here, but this is {found}", remedy, node.location)
    (name, value), *strays = node.entries.items()
    if strays:
        raise _beside_the_name(name, value, *strays[0])
    return Step(_name(name, node), value.plain(), value.location, value.inner, value)


def step_nodes(node: Node, key: str) -> list[Node]:
    """The steps of a list such as `transforms`. A lone name is a list of one."""
    if node.entries:
        first, value = next(iter(node.entries.items()))
        example = f"- {fit_to_show(first).removeprefix('-')}" + ("" if value.content is None else ": ...")
        remedy = f"Start each step with a dash and a space, on a line of its own: `{example}`."
        raise ReportError(f"`{key}` must be a list, but it is a mapping", remedy, value.location)
    return node.items


def _name(text: str, node: Node) -> str:
    if text.isidentifier():
        return text
    shown = fit_to_show(text)
    if slip := explain_key(shown):
        raise ReportError(*slip, node.location)
    words = shown.replace("，", ",").replace(" -", ",").removeprefix("-").split(",")
    if shown.startswith("-") or (len(words) > 1 and all(word.strip().isidentifier() for word in words)):
        remedy = f"Type `[{', '.join(map(str.strip, words))}]`, or start each line with a dash and a space."
        raise ReportError(f"`{shown}` is read as one name, not as a list", remedy, node.location)
    # The registry knows the nearest name.
    return shown


def _beside_the_name(name: str, value: Node, key: str, stray: Node) -> ReportError:
    name, key = fit_to_show(name), fit_to_show(key)
    if value.content is None or value.entries:
        as_option = f"indent it under the name, or write `{name}: {{{key}: ...}}`"
    else:
        as_option = (
            f"name every option inside the step: `{name}: {{OPTION: ..., {key}: ...}}` "
            f"(`report plugins {name}` lists them)"
        )
    return ReportError(
        f"`{key}` stands beside the step `{name}`, not inside it",
        f"If it is an option, {as_option}. If it is another step, start it with `- `.",
        stray.location,
    )

"""The one grammar for steps: `name`, `name: value` or `name: {option: value}`."""

from dataclasses import dataclass, replace
from pathlib import Path

from report.errors import ReportError
from report.spec.extending import folder_of, with_images_from
from report.spec.model import Step, Written
from report.spec.substitution import Substitution
from report.spec.tree import Node
from report.spec.validation import Faults, describe, validate
from report.spec.yaml_mistakes import explain_key, fit_to_show


@dataclass(frozen=True)
class StepReader:
    """Reads the steps of the spec at `path`, with params filled in. What is wrong is added to `faults`."""

    path: Path
    substitution: Substitution
    faults: Faults

    def steps(self, parent: Node, key: str) -> tuple[Step, ...] | None:
        if (node := parent.given.get(key)) is None:
            return None
        nodes = self.faults.attempt(step_nodes, node, key) or ()
        return tuple(step for each in nodes for step in self._listed(each, key))

    def step(self, node: Node) -> Step | None:
        """An estimator or a covariance."""
        filled = self.substitution.in_value(node)
        return None if filled.content is None else self.faults.attempt(self._read, filled)

    def _listed(self, node: Node, key: str) -> list[Step]:
        """Several, or none, where a param lists their names."""
        with self.faults.noted(node.location):
            when = None
            if key == "outputs":
                node, when = _without_condition(node)
                node = with_images_from(node, folder_of(node.location, self.path.parent), self.path.parent)
            filled = self.substitution.in_value(node, as_data=key == "transforms")
            return [
                replace(self._read(each), when=when) for each in (filled.items if node.spelling else [filled])
            ]
        return []

    def _read(self, node: Node) -> Step:
        folder = folder_of(node.location, self.path.parent)
        return replace(read_step(node), folder=None if folder == self.path.parent else folder)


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


def _without_condition(node: Node) -> tuple[Node, Written | None]:
    """An output and its `when`, which may stand among its options or beside its name."""
    found = []
    entries = dict(node.entries)
    if len(entries) > 1 and "when" in entries:
        found.append(entries.pop("when"))
    for name, value in entries.items():
        if "when" in value.entries:
            options = dict(value.entries)
            found.append(options.pop("when"))
            entries[name] = replace(value, content=options or None)
    if list(entries) == ["when"]:
        remedy = "Remove the dash before it, and line it up with the name of its output."
        raise ReportError("`when` belongs to an output", remedy, node.at("when"))
    if not found:
        return node, None
    if len(found) > 1:
        raise ReportError("this output has two `when`", "Join the conditions with `&`.", found[1].location)
    text = validate(str | None, found[0], "`when`")
    return replace(node, content=entries), None if text is None else Written(text, found[0].location)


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

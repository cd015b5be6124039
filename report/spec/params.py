"""The values of a spec's params: as declared, and as set from outside."""

from collections.abc import Mapping
from datetime import date

from report.errors import ReportError, suggest
from report.spec.model import RUN_DATE, Param
from report.spec.reading import parse_yaml
from report.spec.shapes import ParamValue
from report.spec.tree import Node, parse_scalar
from report.spec.validation import validate


def read_params(root: Node, overrides: Mapping[str, object], run_date: date) -> dict[str, Param]:
    written = Node({"params": root.given.get("params", Node({}))})
    declared: dict[str, Param] = validate(dict[str, dict[str, ParamValue]], written, "the spec")["params"]
    if RUN_DATE in declared:
        cause = "`run_date` is set by the build, so it cannot be declared"
        remedy = "Remove it. `--set run_date=2024-12-31` builds as of another day."
        raise ReportError(cause, remedy, root.at("params", RUN_DATE))
    params = {**declared, RUN_DATE: run_date.isoformat()}
    for name, value in overrides.items():
        if name not in params:
            remedy = suggest(name, declared, "params") if declared else f"Add `params: {{{name}: VALUE}}`."
            raise ReportError(f"the spec declares no param `{name}` to set", remedy, root.at("params"))
        params[name] = _override(name, value, params[name], root)
    try:
        params[RUN_DATE] = date.fromisoformat(str(params[RUN_DATE])).isoformat()
    except ValueError:
        cause = f"`run_date` cannot be `{params[RUN_DATE]}`"
        raise ReportError(cause, "Write it as year-month-day: 2024-12-31.", root.location) from None
    return params


def _override(name: str, value: object, declared: Param, root: Node) -> Param:
    try:
        node = _typed(value, declared) if isinstance(value, str) else Node.of(value)
        if isinstance(declared, tuple):
            node = Node(node.items)
        param: Param = validate(ParamValue, node, name)
    except ReportError as error:
        cause = f"the param `{name}` cannot be set so: {error.cause}"
        raise ReportError(cause, error.remedy, root.at("params", name)) from None
    return param


def _typed(text: str, declared: Param) -> Node:
    """Text, as from `--set`, is read as its param is declared: `0100` stays text where the default is."""
    if isinstance(declared, str):
        return Node(text)
    if not isinstance(declared, tuple):
        return Node(parse_scalar(text) if text else text)
    items = parse_yaml(text if text.startswith("[") else f"[{text}]", "--set").items
    is_text = bool(declared) and all(isinstance(each, str) for each in declared)
    return Node([Node(item.spelling) if is_text and item.spelling else item for item in items])

"""A spec file, read into a frozen `Spec`, or into all of its faults at once."""

import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from types import MappingProxyType
from typing import Any

from report.errors import ReportError, suggest
from report.spec.dataset import read_dataset
from report.spec.model import RUN_DATE, ModelSpec, Param, PredictAt, Spec, Step, Written
from report.spec.reading import parse_yaml, read_yaml
from report.spec.shapes import DatasetShape, ModelShape, ParamValue, SpecShape
from report.spec.steps import read_step, step_nodes
from report.spec.tree import Node, parse_scalar
from report.spec.validation import Faults, in_line_order, validate
from report.spec.yaml_mistakes import fit_to_show


def load_spec(
    path: Path, overrides: Mapping[str, object] = MappingProxyType({}), run_date: date | None = None
) -> Spec:
    """`overrides` replace the values of declared params. `run_date` defaults to today."""
    file = read_yaml(path)
    root, folder = file.root, path.parent
    if root.content is None:
        raise ReportError("the spec is empty", "Start it with `dataset: FILE`.", root.location)
    if "jobs" in root.entries and "dataset" not in root.entries:
        raise ReportError(
            "this is a schedule, not a spec", "Run it with `report schedule FILE`.", root.location
        )
    faults = Faults()
    misread = [*file.problems, *_misplaced_keys(root)]
    shape: SpecShape | None = faults.attempt(validate, SpecShape, root, "the spec")
    given = _given(root)
    dataset = faults.attempt(read_dataset, given["dataset"], folder) if "dataset" in given else None
    transforms = _steps(root, "transforms", faults)
    models = [_model(name, node, faults) for name, node in given.get("models", Node(None)).entries.items()]
    outputs = _steps(root, "outputs", faults)
    css, logo = (faults.attempt(_existing_file, given.get(key), folder) for key in ("css", "logo"))
    today = run_date or date.today()
    params = faults.attempt(_params, shape.params, root, overrides, today) if shape else None
    if misread or faults or shape is None or dataset is None or params is None:
        raise in_line_order(misread, faults)
    return Spec(
        path=path,
        sha256=file.sha256,
        dataset=dataset,
        title=shape.title,
        subtitle=shape.subtitle,
        author=shape.author,
        date=shape.date,
        language=shape.language,
        paper=shape.paper,
        css=css,
        logo=logo,
        formats=tuple(dict.fromkeys(shape.formats)),
        confidence=shape.confidence,
        params=params,
        for_each=_written(shape.for_each, root, "for_each"),
        transforms=transforms or (),
        models=tuple(filter(None, models)),
        expect=tuple(Written(text, root.at("expect", i)) for i, text in enumerate(shape.expect)),
        outputs=outputs,
    )


def _given(node: Node) -> dict[str, Node]:
    return {key: value for key, value in node.entries.items() if value.content is not None}


def _written(text: str | None, node: Node, key: str) -> Written | None:
    return None if text is None else Written(text, node.at(key))


def _existing_file(node: Node | None, folder: Path) -> Path | None:
    if node is None or not node.spelling:
        return None
    # Not Path.is_file, which raises for a name that is too long.
    if not os.path.isfile(folder / node.spelling):  # noqa: PTH113
        cause = f"there is no file `{fit_to_show(node.spelling)}`"
        raise ReportError(cause, "Give the path of a file, relative to the spec.", node.location)
    return folder / node.spelling


def _misplaced_keys(root: Node) -> list[ReportError]:
    """Keys that are right, but at the wrong depth."""
    errors = []
    for key, node in root.entries.items():
        if key in SpecShape.model_fields:
            continue
        if key in DatasetShape.model_fields:
            remedy = "Indent it under `dataset:`, which then names its file as `path: FILE`."
            errors.append(ReportError(f"`{key}` belongs to the dataset", remedy, node.location))
        elif key in ModelShape.model_fields:
            remedy = f"Indent it under the model's name: `models: {{NAME: {{{key}: ...}}}}`."
            errors.append(ReportError(f"`{key}` belongs to a model", remedy, node.location))
    for key, node in root.entries.get("models", Node(None)).entries.items():
        is_formula = "~" in node.spelling or "formula" in node.entries
        if key in ModelShape.model_fields and (key == "formula" or not is_formula):
            remedy = "Give the model a name, and indent its `formula:` and other keys under that name."
            errors.append(ReportError(f"`{key}` stands where a model's name belongs", remedy, node.location))
    return errors


def _steps(parent: Node, key: str, faults: Faults) -> tuple[Step, ...] | None:
    if (node := _given(parent).get(key)) is None:
        return None
    steps = [faults.attempt(read_step, each) for each in faults.attempt(step_nodes, node, key) or ()]
    return tuple(filter(None, steps))


def _model(name: str, node: Node, faults: Faults) -> ModelSpec | None:
    if node.spelling or node.content is None:
        node = Node({"formula": node}, node.location)
    shape: ModelShape | None = faults.attempt(validate, ModelShape, node, f"the model `{name}`")
    given = _given(node)
    choices: dict[str, Any] = {
        key: faults.attempt(read_step, given[key]) for key in ("estimator", "se") if key in given
    }
    transforms, tests = _steps(node, "transforms", faults), _steps(node, "tests", faults)
    if shape is None:
        return None
    return ModelSpec(
        name=name,
        formula=Written(shape.formula, node.at("formula")),
        label=shape.label,
        weights=_written(shape.weights, node, "weights"),
        subset=_written(shape.subset, node, "subset"),
        by=_written(shape.by, node, "by"),
        transforms=transforms or (),
        tests=tests,
        estimates={term: Written(text, node.at("estimates", term)) for term, text in shape.estimates.items()},
        predict=tuple(PredictAt(values, node.at("predict", i)) for i, values in enumerate(shape.predict)),
        **choices,
    )


def _params(
    declared: Mapping[str, Param], root: Node, overrides: Mapping[str, object], run_date: date
) -> dict[str, Param]:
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

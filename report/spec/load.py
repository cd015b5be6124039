"""A spec file, read into a frozen `Spec`, or into all of its faults at once."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from types import MappingProxyType
from typing import Any

from report.errors import ReportError
from report.spec.dataset import read_dataset
from report.spec.document import read_settings
from report.spec.extending import existing_file, folder_of, read_extended
from report.spec.mapping import IN_PYTHON, from_mapping
from report.spec.model import DatasetSpec, Expect, Param, Spec, Written, is_same_name
from report.spec.models import MODEL_KEYS, read_models
from report.spec.params import read_params
from report.spec.shapes import DatasetShape, SpecShape
from report.spec.steps import StepReader
from report.spec.substitution import Substitution
from report.spec.tree import Node
from report.spec.validation import Faults, in_line_order, validate


def load_spec(
    source: Path | Mapping[str, Any],
    overrides: Mapping[str, object] = MappingProxyType({}),
    run_date: date | None = None,
    data_name: str | None = None,
) -> Spec:
    """`overrides` replace the values of declared params. `run_date` defaults to today.

    With `data_name`, the caller has the rows, and any source that the dataset names is set aside.
    """
    path = source if isinstance(source, Path) else IN_PYTHON
    file, extended = read_extended(path, None if isinstance(source, Path) else from_mapping(source))
    root, folder = _with_source(file.root, data_name) if data_name else file.root, path.parent
    if root.content is None:
        raise ReportError("the spec is empty", "Start it with `dataset: FILE`.", root.location)
    if "jobs" in root.entries and "dataset" not in root.entries:
        raise ReportError(
            "this is a schedule, not a spec", "Run it with `report schedule FILE`.", root.location
        )
    faults = Faults()
    misread = [*file.problems, *_misplaced_keys(root)]
    shape: SpecShape | None = faults.attempt(validate, SpecShape, root, "the spec")
    given = root.given
    dataset = faults.attempt(_dataset, given["dataset"], folder) if "dataset" in given else None
    css, logo = (
        faults.attempt(existing_file, node, folder) if (node := given.get(key)) and node.spelling else None
        for key in ("css", "logo")
    )
    settings = read_settings(shape, root, folder, faults)
    today = run_date or date.today()
    params = faults.attempt(read_params, root, overrides, today)
    later = tuple(dict.fromkeys(shape.for_each)) if shape else ()
    for_each = tuple(Written(name, root.at("for_each")) for name in later)
    known = {k: v for k, v in (params or {}).items() if not any(is_same_name(k, name) for name in later)}
    substitution = Substitution(known, root.entries.get("params"), later=later)
    # Without the params, each use of one would be told as a further fault.
    work = _models_and_steps(root, path, substitution, faults if params else Faults())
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
        abstract=shape.abstract,
        keywords=tuple(shape.keywords),
        settings=settings,
        formats=tuple(dict.fromkeys(shape.formats)),
        confidence=shape.confidence,
        params=params,
        for_each=for_each,
        estimates={name: Written(text, root.at("estimates", name)) for name, text in shape.estimates.items()},
        expect=tuple(Expect(e.check, root.at("expect", i), e.message) for i, e in enumerate(shape.expect)),
        extended=extended,
        tree=root,
        **work,
    )


def for_one_part(spec: Spec, values: Mapping[str, Param], listed: frozenset[str] = frozenset()) -> Spec:
    """The spec of one report of a `for_each`. Only the `values` that a param `listed` may hold syntax."""
    faults = Faults()
    params = {**spec.params, **values}
    substitution = Substitution(params, spec.tree.entries.get("params"), from_data=frozenset(values) - listed)
    work = _models_and_steps(spec.tree, spec.path, substitution, faults)
    if faults:
        raise in_line_order((), faults)
    return replace(spec, params=params, for_each=(), **work)


def _models_and_steps(root: Node, path: Path, substitution: Substitution, faults: Faults) -> dict[str, Any]:
    """The fields of a `Spec` that depend on its params."""
    reader = StepReader(path, substitution, faults)
    return {
        "transforms": reader.steps(root, "transforms") or (),
        "models": read_models(root, reader),
        "tests": reader.steps(root, "tests") or (),
        "outputs": reader.steps(root, "outputs"),
        "output_defaults": {
            key: filled.given
            for key in ("tables", "charts")
            if key in root.given and (filled := faults.attempt(substitution.in_value, root.given[key]))
        },
    }


def _with_source(root: Node, name: str) -> Node:
    dataset = root.entries.get("dataset", Node(None, root.location))
    kept = {k: v for k, v in dataset.entries.items() if k not in ("query", "database", "database_env")}
    source = Node({**kept, "path": Node.of(name, dataset.location)}, dataset.location)
    return replace(root, content={**root.entries, "dataset": source}) if root.entries else root


def _dataset(node: Node, folder: Path) -> DatasetSpec:
    source = node.given.get("path") or node.given.get("database") or node
    return read_dataset(node, folder_of(source.location, folder))


def _misplaced_keys(root: Node) -> list[ReportError]:
    """Keys that are right, but at the wrong depth."""
    errors = []
    for key, node in root.entries.items():
        if key in SpecShape.model_fields:
            continue
        if key in DatasetShape.model_fields:
            remedy = "Indent it under `dataset:`, which then names its file as `path: FILE`."
            errors.append(ReportError(f"`{key}` belongs to the dataset", remedy, node.location))
        elif key in MODEL_KEYS:
            remedy = f"Indent it under the model's name: `models: {{NAME: {{{key}: ...}}}}`."
            errors.append(ReportError(f"`{key}` belongs to a model", remedy, node.location))
    for key, node in root.entries.get("models", Node(None)).entries.items():
        is_formula = "~" in node.spelling or node.entries.keys() & {"formula", "from"}
        if key in MODEL_KEYS and (key == "formula" or not is_formula):
            remedy = "Give the model a name, and indent its `formula:` and other keys under that name."
            errors.append(ReportError(f"`{key}` stands where a model's name belongs", remedy, node.location))
    return errors

"""`report.run` and `report.fit`: the command's own pipeline, with the results kept in memory."""

import datetime
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from report.api.display import Display
from report.api.fitted import FittedModel
from report.api.saving import save
from report.data.dataset import Dataset
from report.data.sources.readers.frames import NAME, frame_source
from report.data.versions import on_one_version
from report.errors import ReportError, located, suggest
from report.language.nodes import value_text
from report.modeling.threads import blas_threads_only_if_wide
from report.pipeline.analysis import find
from report.pipeline.composing import compose
from report.pipeline.findings import Findings
from report.pipeline.parts import split
from report.pipeline.steps import damage_reported
from report.plugin.registry import Registry
from report.records.document import Document
from report.records.results import Results
from report.spec.load import load_spec
from report.spec.model import Spec

_Plugin: TypeAlias = str | os.PathLike[str] | Callable[..., object]


class Run:
    """A spec that has been run. `run["m"]` is a model, and a notebook shows the whole report."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    @property
    def results(self) -> Results:
        """What results.json would hold."""
        return self._findings.results

    @cached_property
    def models(self) -> Mapping[str, FittedModel]:
        return {model.name: FittedModel(model, self._findings) for model in self._findings.models}

    def __getitem__(self, name: str) -> FittedModel:
        if name not in self.models:
            raise KeyError(f"there is no model `{name}`. {suggest(name, self.models, 'models')}")
        return self.models[name]

    def output(self, name: str, value: object = None, /, **options: object) -> Display:
        """Any output, with its first option or with named ones: `run.output("compare", below="t")`."""
        return Display.of(self._findings, name, value, options)

    @cached_property
    def _document(self) -> Document:
        with damage_reported(self._findings.spec):
            document = compose(self._findings)
        for note in self._findings.omitted_notes:
            warnings.warn(f"Not in the document: {note}", stacklevel=4)
        return document

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report in the format of the path's extension, or the results as `.json`."""
        return save(Path(path), lambda: self._document, self._findings)

    def _repr_html_(self) -> str:
        return Display(self._document, self._findings)._repr_html_()

    def __repr__(self) -> str:
        from report.cli.summary import summary

        return summary(self.results)


def run(
    spec: Mapping[str, Any] | str | os.PathLike[str],
    data: Any = None,
    *,
    params: Mapping[str, Any] | None = None,
    plugins: _Plugin | Iterable[_Plugin] = (),
    drop_ins: bool = True,
    run_date: datetime.date | None = None,
    part: object = None,
) -> Run:
    """Run a spec, given as a mapping or a path, and write nothing.

    `data` is a polars or pandas frame, in place of the dataset's file. `plugins` are files, folders or
    decorated functions. `part` chooses one report of a spec that has `for_each`.
    """
    given = [plugins] if isinstance(plugins, str | os.PathLike) or callable(plugins) else list(plugins)
    registry = Registry.discover(
        [each if callable(each) else Path(each) for each in given], drop_ins=drop_ins
    )
    source = spec if isinstance(spec, Mapping) else Path(spec)
    loaded = load_spec(source, params or {}, run_date, None if data is None else NAME)

    def analysed() -> Findings:
        own, rows = loaded, None
        if data is not None:
            with located(own.dataset.location):
                rows = Dataset.of(frame_source(data, own.dataset), own.dataset, own.params)
        if own.for_each or part is not None:
            own, rows = _part(own, rows, part)
        with blas_threads_only_if_wide():
            return find(own, registry, rows)

    with damage_reported(loaded):
        return Run(on_one_version(analysed))


def _part(spec: Spec, data: Dataset | None, wanted: object) -> tuple[Spec, Dataset]:
    if not spec.for_each:
        raise ReportError("`part` is given, but the spec has no `for_each`", "Leave `part` out.")
    parts = {value_text(each.value): each for each in split(spec, data)}
    name = ", ".join(map(value_text, wanted if isinstance(wanted, list | tuple) else [wanted]))
    if wanted is None or name not in parts:
        listed = suggest("" if wanted is None else name, parts, "parts")
        raise ReportError(
            "the spec has `for_each`, and `run` gives one report"
            if wanted is None
            else f"there is no part `{name}`",
            f"Choose one with `part=`, or use `report.build`. {listed}",
            spec.for_each[0].location,
        )
    return parts[name].spec, parts[name].data


def fit(
    formula: str,
    data: Any,
    *,
    time: str | list[str] | None = None,
    unit: str | None = None,
    labels: Mapping[str, str] | None = None,
    missing: object = None,
    language: str = "en",
    confidence: float = 0.95,
    params: Mapping[str, Any] | None = None,
    plugins: _Plugin | Iterable[_Plugin] = (),
    **keys: Any,
) -> FittedModel:
    """Fit one model to a frame or a file. Further keywords are the model's keys: `se="robust"`."""
    is_path = isinstance(data, str | os.PathLike)
    dataset = {
        "path": data if is_path else None,
        "time": time,
        "unit": unit,
        "labels": labels,
        "missing": missing,
    }
    spec = {
        "dataset": {key: value for key, value in dataset.items() if value is not None},
        "language": language,
        "confidence": confidence,
        "params": params or {},
        "models": {"m": {"formula": formula, **keys}},
    }
    first, *others = run(spec, None if is_path else data, plugins=plugins).models.values()
    if others:
        raise ReportError(
            f"this gives {1 + len(others)} models, and `fit` returns one",
            'Use `report.run({"models": {"m": ...}}, data)`, and then its `models`.',
        )
    return first

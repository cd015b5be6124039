"""The transforms of an R script. Each runs once more here, to see the data before it and after it."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from report.data.dataset import Dataset
from report.data.index import PERIOD, ROW
from report.errors import NotApplicable
from report.modeling.model import Model
from report.pipeline.findings import Findings
from report.pipeline.generated import GeneratedColumns, in_step
from report.pipeline.steps import column_options
from report.pipeline.transforms import apply
from report.plugin.bound import Bound
from report.rscript.expressions import RData
from report.rscript.files import DataFiles
from report.rscript.text import call, comment, literal
from report.rscript.transforms import RTransform
from report.spec.model import Step, Written


def translated(bound: Bound, data: Dataset, *given: object) -> Any:
    """A step's own translation. It names the options that it knows, and is declined if any other is set."""
    if (translation := bound.capabilities.r) is None:
        raise NotApplicable("it has no translation to R")
    known = inspect.signature(translation).parameters
    options, defaults = {**bound.options, **column_options(bound, data)}, bound.function.__kwdefaults__ or {}
    for name in bound.given:
        if name in options and name not in known and options[name] != defaults.get(name):
            raise NotApplicable(f"its option `{name}` has no translation to R")
    with bound.blamed():
        return translation(*given, **{name: value for name, value in options.items() if name in known})


@dataclass
class DataSteps:
    """The lines that make the data frame `d`, and `data` as they leave it.

    `owner` names the model whose steps these are. `stored` has the models whose fitted values R has kept.
    """

    findings: Findings
    files: DataFiles
    data: Dataset
    unchecked: list[str]
    stored: set[str]
    owner: str = ""
    lines: list[str] = field(default_factory=list)
    _redone: list[str] = field(default_factory=list)

    def read(self) -> None:
        self.lines = [f"d <- {self.files.add(self.data, self.data.names)}"]

    def transform(self, steps: Sequence[Step]) -> None:
        findings = self.findings
        for step in steps:
            bound = findings.registry.bind("transform", step, findings.spec.path.parent)
            self.generate(in_step(bound))
            before, after = self.data, apply(bound, self.data, findings.models)
            what = f"the transform {bound.name}" + (f" of the model {self.owner}" if self.owner else "")
            self.data = after
            try:
                code = translated(bound, before, RTransform(before, self.files, after))
                self.lines += [comment(f"Transform: {bound.name}"), code, *self._in_order(before)]
                self._redone.append(what)
            except NotApplicable as refusal:
                self._from_saved(before, what, str(refusal))

    def generate(self, wanted: Sequence[Written]) -> None:
        """Add other models' residuals and fitted values."""
        generated = GeneratedColumns(self.findings.words, self.findings.models)
        self.data = generated.added(self.data, wanted)
        for name, column in generated.used.items():
            self.lines.append(self._generated(name, column.part, column.models))

    def _generated(self, name: str, part: str, models: Sequence[Model]) -> str:
        names = [model.name for model in models]
        if self.stored.issuperset(names):
            code = call("from_models", "d", f"fits[{literal(names)}]", literal(part))
            return f"d${RData(self.data, self.files).column(name)} <- {code}"
        self.unchecked.append(f"{name}: R does not give these values, so they are the report's")
        return f"{comment(f'NOT CHECKED: {name}')}\nd <- with_saved(d, {self.files.add(self.data, (name,))})"

    def _in_order(self, before: Dataset) -> list[str]:
        after, lines = self.data, []
        if after.time and not (before.time and _periods(after) <= _periods(before)):
            raise NotApplicable("it makes the time column, whose periods R does not count")
        if after.time and not _row_numbers(after, before):
            unit = RData(after, self.files).column(after.unit) if after.unit else None
            lines.append(f"d <- d[with(d, {call('order', unit, '.period', method=literal('radix'))}), ]")
        if after.rows != before.rows:
            lines.append(f"check_rows(d, {after.rows})")
        return lines

    def _from_saved(self, before: Dataset, what: str, reason: str) -> None:
        after = self.data
        self.unchecked.append(f"{what}: {reason}, so the script goes on from the report's result")
        said = comment(f"NOT CHECKED: {what}. This is the report's result.")
        if after.numbering is before.numbering and (self.owner or self._redone):
            self.lines += [said, f"d <- with_saved(d, {self.files.add(after, _changed(before, after))})"]
            return
        # The saved rows replace all that came before, so the file need not hold the others.
        self.unchecked += [f"{each}: its result is replaced by that of {what}" for each in self._redone]
        if self.owner:
            self.unchecked.append(f"the spec's transforms, for the model {self.owner}")
        self._redone.clear()
        self.read()
        self.lines.insert(0, said)

    def of_model(self, name: str) -> "DataSteps":
        """Steps that go on from these."""
        # Rows are matched to other models' by their numbers, which are the same as in the first run.
        data = replace(self.data, numbering=self.findings.data.numbering)
        return DataSteps(self.findings, self.files, data, self.unchecked, self.stored, name)


def _periods(data: Dataset) -> set[tuple[object, ...]]:
    return set(data.frame.select(data.time, PERIOD).unique().collect().iter_rows())


def _row_numbers(after: Dataset, before: Dataset) -> bool:
    """Whether the rows are some of the earlier ones, in the same order."""
    now, then = (each.frame.select(ROW).collect().to_series() for each in (after, before))
    return after.numbering is before.numbering and then.filter(then.is_in(now.implode())).equals(now)


def _changed(before: Dataset, after: Dataset) -> tuple[str, ...]:
    """The columns that are new, or that have a new value in some row."""
    earlier = after.frame.select(ROW).join(before.frame, on=ROW, how="left", maintain_order="left")

    def values(frame: pl.LazyFrame, name: str) -> pl.Series:
        return frame.select(name).collect().to_series()

    return tuple(
        name
        for name in after.names
        if name not in before.columns
        or after.columns[name].key != before.columns[name].key
        or not values(after.frame, name).equals(values(earlier, name), check_dtypes=True)
    )

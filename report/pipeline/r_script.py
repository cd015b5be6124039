"""The format `r`: the data, and a script that fits the models again and stops if R disagrees."""

import math
from collections.abc import Iterator

from report.data.dataset import Dataset
from report.errors import NotApplicable
from report.language.nodes import Name
from report.modeling.chain import Chain, Generated
from report.modeling.model import Model
from report.pipeline.findings import Findings
from report.pipeline.generated import in_model
from report.pipeline.r_data import DataSteps, translated
from report.pipeline.steps import bind_step
from report.pipeline.variants import by_columns
from report.rscript.expressions import RData
from report.rscript.files import DataFiles
from report.rscript.layout import script_of, section
from report.rscript.models import RFit, RModel
from report.rscript.text import comment, literal
from report.spec.model import ModelSpec


def r_files(findings: Findings, stem: str) -> dict[str, bytes]:
    """The script and its data files, by name."""
    source = findings.source or Dataset.load(findings.spec.dataset, findings.spec.params)
    common = DataSteps(findings, DataFiles(stem), source, [], set())
    common.read()
    common.transform(findings.spec.transforms)
    writer = _ModelWriter(common)
    for model in findings.models:
        writer.write(model)
    kept = ["common <- d"] * bool(writer.has_own_data) + ["fits <- list()"] * bool(common.stored)
    body, files = common.files.written("\n".join([section("Data"), *common.lines, *kept, *writer.lines]))
    unchecked = [*common.unchecked, *_not_redone(findings)]
    script = script_of(
        findings.results.title, body, unchecked, writer.checked, len(findings.models), findings.words
    )
    return {f"{stem}.R": script.encode(), **files}


def _not_redone(findings: Findings) -> Iterator[str]:
    models, spec = findings.models, findings.spec
    tests = [*(test.id for model in models for test in model.tests), *(step.name for step in spec.tests)]
    estimates = [*(row.term for model in models for row in model.estimates), *spec.estimates]
    outputs = [each.name for each in findings.registry.used if each.kind == "output"]
    for what, names in {"tests": tests, "named estimates": estimates, "plugins' outputs": outputs}.items():
        if names:
            yield f"the {what}: {', '.join(dict.fromkeys(names))}"


def _drawn_on(model: Model) -> list[Generated]:
    return list(model.chain.columns.values()) if isinstance(model.chain, Chain) else []


class _ModelWriter:
    """Writes each model after those whose residuals or fitted values it uses."""

    def __init__(self, common: DataSteps) -> None:
        self.lines: list[str] = []
        self.checked, self.has_own_data = 0, False
        self._common, self._findings, self._steps = common, common.findings, common.of_model("")
        self._specs = {spec.name: spec for spec in self._findings.spec.models}
        self._written: set[str] = set()
        columns = [each for model in self._findings.models for each in _drawn_on(model)]
        self._sources = {model.name for each in columns for model in each.models}

    def write(self, model: Model) -> None:
        if model.name in self._written:
            return
        self._written.add(model.name)
        for source in (source for each in _drawn_on(model) for source in each.models):
            self.write(source)
        spec = self._specs[model.specification]
        self.lines += [section(f"Model {model.name}"), comment(model.formula), *self._data_of(spec)]
        try:
            self.lines += list(self._fitted(model, spec))
            self.checked += 1
        except NotApplicable as refusal:
            self.lines.append(self._unchecked(f"the model {model.name} ({spec.estimator.name}): {refusal}"))

    def _unchecked(self, what: str) -> str:
        self._common.unchecked.append(what)
        return comment(f"NOT CHECKED: {what}")

    def _data_of(self, spec: ModelSpec) -> list[str]:
        """The groups of one `by` share their data."""
        if self._steps.owner == spec.name:
            return []
        was_changed, self._steps = bool(self._steps.lines), self._common.of_model(spec.name)
        self.has_own_data |= was_changed
        estimator = bind_step("estimator", spec.estimator, self._findings.spec, self._findings.registry)
        self._steps.transform(spec.transforms)
        self._steps.generate(in_model(spec, estimator))
        return ["d <- common"] * was_changed + self._steps.lines

    def _fitted(self, model: Model, spec: ModelSpec) -> Iterator[str]:
        findings, data = self._findings, RData(self._steps.data, self._common.files)
        estimator = bind_step("estimator", spec.estimator, findings.spec, findings.registry)
        if estimator.capabilities.r is None:
            raise NotApplicable("it has no translation to R")
        own = RModel(model, data)
        fit: RFit = translated(estimator, data.data, own)
        conditions, what = list(_conditions(model, spec, data)), f"the model {model.name}"
        try:
            if model.is_perfect:
                raise NotApplicable("the fit is perfect, so they are only rounding")
            covariance = bind_step("covariance", spec.se, findings.spec, findings.registry)
            errors = translated(covariance, data.data, own, fit)
            errors = f"{errors} *\n  tcrossprod({fit.slopes})" if fit.slopes else errors
        except NotApplicable as refusal:
            errors = None
            yield self._unchecked(f"the standard errors of {what} ({spec.se.name}): {refusal}")
        for each in _left_out(model, fit, own):
            yield self._unchecked(each)
        table = ",\n".join(_reported(model, fit, own, has_errors=errors is not None))
        yield from (
            own.rows(conditions, keeps_incomplete=fit.keeps_incomplete),
            fit.code,
            f"covariance <- {errors or 'NULL'}",
        )
        yield (
            f"check(\n  {literal(model.name)}, {fit.n}, {fit.coef}, covariance,\n"
            f"  tolerance = {fit.tolerance:g}, report_n = {model.sample.n}, report = rbind(\n{table}\n  )\n)"
        )
        if model.name in self._sources and fit.fitted:
            self._common.stored.add(model.name)
            yield f"fitted_values <- as.vector({fit.fitted})"
            values = f"fitted = fitted_values, residuals = rows${own.outcome} - fitted_values"
            yield f"fits[[{literal(model.name)}]] <- data.frame(.row = rows$.row, {values})"


def _left_out(model: Model, fit: RFit, own: RModel) -> Iterator[str]:
    what, name_of = f"the model {model.name}", fit.names or own.name_of
    yield from (f"{each} of {what}: the script takes the report's choice" for each in fit.taken)
    if model.fit.dropped:
        yield f"the terms that {what} drops as collinear: {', '.join(model.fit.dropped)}"
    if absent := [term.key for term in model.terms if term.role != "internal" and name_of(term) is None]:
        yield f"the parameters of {what} that R does not give: {', '.join(absent)}"
    if zero := [row.key for row in model.coefficients if row.std_error == 0 and not model.is_perfect]:
        yield f"the standard errors of {what} that are zero: {', '.join(zero)}"
    if model.tables:
        yield f"the tables of {what}: {', '.join(model.tables)}"


def _reported(model: Model, fit: RFit, own: RModel, *, has_errors: bool) -> Iterator[str]:
    """A line for each parameter, with its name in R and the report's numbers."""
    for term, row in zip(model.terms, model.coefficients, strict=True):
        if term.role != "internal" and (name := (fit.names or own.name_of)(term)):
            numbers = [row.estimate, row.std_error or None] if has_errors else [row.estimate]
            yield f"    {literal(name)} = c({', '.join(map(_number, numbers))})"


def _number(value: float | None) -> str:
    return "NA" if value is None or not math.isfinite(value) else f"{value:.12g}"


def _conditions(model: Model, spec: ModelSpec, data: RData) -> Iterator[str]:
    """The model's subset, and its `by` group."""
    if spec.subset:
        yield data.expression(spec.subset.text)
    for text in by_columns(spec):
        by = model.sample.data.variable(text)
        value, code = model.sample.values(text)[0], data.expression(by.node)
        yield f"{code if isinstance(by.node, Name) else f'({code})'} == {literal(value)}"

"""residuals(m) and fitted(m): finding them in a model's spec, and adding them to its data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from report.data.columns import Column
from report.data.dataset import Dataset
from report.errors import NotApplicable, ReportError, located
from report.language.nodes import GENERATED, names_in
from report.language.parser import parse
from report.modeling.blocks import Array
from report.modeling.chain import Chain, Generated, by_row_number, values_by_row
from report.modeling.model import Model
from report.pipeline.models import named
from report.pipeline.steps import options_in_role, texts_in
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.spec.model import ModelSpec, Written
from report.text.phrases import Phrase, Words

_ROLES = (Role.EXPRESSION, Role.COLUMN, Role.FORMULA, Role.TERMS)


def in_step(bound: Bound) -> list[Written]:
    """The generated columns that a step's options name."""
    values = (each for role in _ROLES for each in options_in_role(bound, role).items())
    return _named_in(
        Written(text, bound.given.get(name) or bound.location)
        for name, value in values
        for text in texts_in(value)
    )


def in_model(model: ModelSpec, estimator: Bound) -> list[Written]:
    """Those that a model names outside its transforms."""
    written = (model.formula, *model.other_formulas, model.weights, model.subset)
    return [*_named_in(filter(None, written)), *in_step(estimator)]


def _named_in(texts: Iterable[Written]) -> list[Written]:
    found = []
    for written in texts:
        # A fault in the text is reported by whatever reads it for its meaning.
        with suppress(ReportError):
            if "residuals" in written.text or "fitted" in written.text:
                names = filter(GENERATED.fullmatch, names_in(parse(written.text)))
                found += [Written(name, written.location) for name in names]
    return found


def parts_of(column: Written) -> tuple[str, str]:
    """Of residuals(m): "residuals" and "m"."""
    part, _, model = column.text.removesuffix(")").partition("(")
    return part, model


@dataclass(frozen=True)
class GeneratedColumns:
    """Adds them to one model's data, and remembers which in `used`.

    With no `fitted` models the columns are empty, which is enough to check a spec.
    `values` replace the models' own, as in a bootstrap's draw.
    """

    words: Words
    fitted: Sequence[Model] = ()
    values: Mapping[str, Array] = field(default_factory=dict)
    used: dict[str, Generated] = field(default_factory=dict)

    def added(self, data: Dataset, wanted: Sequence[Written]) -> Dataset:
        for column in wanted:
            if not data.find(name := column.text):
                part, model = parts_of(column)
                with located(column.location):
                    values = self._values(name, part, model, data) if self.fitted else np.array([np.nan])
                frame = data.frame.with_columns(by_row_number(values).alias(name))
                label = self.words(f"several.{part}", model=model)
                data = replace(
                    data,
                    frame=frame.collect().lazy() if data.is_in_memory else frame,
                    columns={**data.columns, name: Column(label)},
                )
        return data

    def _values(self, name: str, part: str, model: str, data: Dataset) -> Array:
        if name in self.values:
            return self.values[name]
        models = named(model, self.fitted)
        if len({each.group for each in models}) < len(models):
            raise ReportError(
                f"`{model}` is several models of the same rows, so `{name}` could mean any of them",
                f"Name one, such as {part}({models[0].name}).",
            )
        if models[0].sample.data.numbering is not data.numbering:
            raise ReportError(
                f"the rows of `{model}` are not this model's rows, so `{name}` cannot be matched to them",
                "Move the step that makes new rows, such as `aggregate`, to the spec's own `transforms`.",
            )
        self.used[name] = Generated(part, models)
        try:
            return values_by_row(models, part)
        except NotApplicable as refusal:
            raise ReportError(f"there is no `{name}`: {refusal}", "Name another model.") from None


def with_remarks(model: Model) -> Model:
    """Tell what the generated columns mean for the errors (Pagan, 1984; Wooldridge, 2010, section 6.1)."""
    if not isinstance(chain := model.chain, Chain):
        return model
    remarks = list(_remarks(model, chain))
    cautions = [each for each in remarks if each.key == "several.generated_regressor"]
    notes = [each for each in remarks if each not in cautions]
    fit = replace(model.fit, cautions=[*model.fit.cautions, *cautions], notes=[*model.fit.notes, *notes])
    return model.updated(fit=fit)


def _remarks(model: Model, chain: Chain) -> Iterator[Phrase]:
    if chain.was_redone and model.covariance.distribution:
        yield Phrase("several.generated_redone", names=list(chain.columns))
        return
    sample, plan = model.sample, model.sample.selection.plan
    harmless = [*(v for product in plan.instruments for v in product), *filter(None, [plan.weights])]
    by_key: dict[str, list[str]] = {}
    for name, column in chain.columns.items():
        regressors = [variable for variable in plan.predictors if name in variable.inputs]
        lags = [[each.name for each in variable.lineage.operations] == ["lag"] for variable in regressors]
        differenced = any(each.name == "diff" for each in sample.outcome.lineage.operations)
        if regressors:
            is_correction = column.part == "residuals" and all(lags) and differenced and not sample.data.unit
            key = "correction" if is_correction else "regressor"
        elif name in sample.outcome.inputs:
            key = "outcome"
        else:
            key = "harmless" if any(name in variable.inputs for variable in harmless) else "regressor"
        by_key.setdefault(key, []).append(name)
    for key, names in by_key.items():
        yield Phrase(f"several.generated_{key}", names=names)

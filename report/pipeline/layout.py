"""The report that is laid out for a spec with no `outputs`.

The first model is treated in full, and later ones briefly. An output that declines is left out, so the rules
here are only about what is worth a reader's time, and what a very large sample can afford.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from report.data.dataset import Dataset
from report.modeling.model import Model
from report.pipeline.battery import SMALL_SAMPLE
from report.records.results import Results
from report.spec.model import Step
from report.text.phrases import Words

#: Beyond this many rows each chart costs passes over the data, so only the chief ones are drawn.
_LARGE = 1_000_000
_ROWS_PRINTED = 25
_PANELS = 6
_MODELS_READ = 4
_GROUPS_OVERLAID = 6


@dataclass(frozen=True)
class Section:
    """Its own outputs come first, then the sections inside it."""

    title: str
    steps: Sequence[Step] = ()
    sections: Sequence["Section"] = ()
    level: int = 1


def automatic_layout(data: Dataset, models: Sequence[Model], results: Results, words: Words) -> list[Section]:
    sections = [
        Section(words("layout.summary"), [Step("summary")]),
        Section(words("layout.data"), _data(data, models, results)),
    ]
    if len(models) == 1:
        return [*sections, *_in_full(models[0], words, level=1)]
    families = [list(groups) for _, groups in groupby(models, lambda model: model.family)]
    if len(singles := [first for first, *others in families if not others]) > 1:
        sections.append(Section(words("layout.comparison"), _side_by_side(singles)))
    for place, (model, *others) in enumerate(families):
        title = words("layout.model", label=model.label)
        if others:
            sections.append(Section(words("layout.groups", label=model.family), _by_group([model, *others])))
        elif place == 0 or len(singles) == 1:
            sections.append(Section(title, sections=_in_full(model, words, level=2)))
        else:
            sections.append(Section(title, _in_brief(model, is_read=place < _MODELS_READ)))
    return sections


def sample_needs_telling(data: Dataset, models: Sequence[Model]) -> bool:
    """Whether any row was lost, or anything about the file was inferred."""
    return bool(data.lost or data.notes or any(m.sample.lost or m.sample.data.lost for m in models))


def _data(data: Dataset, models: Sequence[Model], results: Results) -> list[Step]:
    steps = [*([Step("sample")] if sample_needs_telling(data, models) else []), Step("describe")]
    if data.rows > _LARGE:
        return steps
    numbers = [
        name
        for name, column in results.dataset.columns.items()
        if column.type == "number" and column.sd and name not in (data.time, data.unit)
    ]
    if models:
        sample = models[0].sample
        chief = (name for variable in (sample.outcome, *sample.predictors) for name in variable.columns)
        numbers = [name for name in dict.fromkeys(chief) if name in numbers]
    elif len(numbers) > 1:
        steps.append(Step("correlations"))
    drawn = [name for name in numbers if not data.column(name).is_factor][: 1 if data.unit else _PANELS]
    if data.rows <= _ROWS_PRINTED:
        steps.append(Step("data"))
    if drawn and data.time:
        steps.append(Step("series_plot", drawn))
    elif drawn and not models:
        steps.append(Step("histogram", drawn))
    return steps


def _steps(model: Model, **wanted: object) -> list[Step]:
    return [Step(name, model.name) for name, is_wanted in wanted.items() if is_wanted]


def _in_full(model: Model, words: Words, level: int) -> list[Section]:
    sample, is_linear = model.sample, model.fit.is_least_squares
    inputs = {name for variable in sample.predictors for name in variable.inputs}
    is_large, is_small = sample.n > _LARGE, sample.n <= SMALL_SAMPLE
    is_examined = bool(model.tests) and not is_large
    has_panels = is_linear and not is_large and len(model.terms) - sample.intercept <= _PANELS
    parts = {
        "estimates": _steps(
            model,
            equation=True,
            coefficients=True,
            anova=is_linear and is_small and model.covariance.is_classical and sample.predictors,
            first_stage=sample.instruments,
            marginal_effects=model.fit.link and not is_large,
        ),
        "reading": _steps(
            model,
            interpretation=True,
            fit_plot=len(inputs) == 1,
            partial_plot=len(inputs) > 1 and has_panels,
            coef_plot=len(inputs) > 1 and not has_panels,
        ),
        "predictions": _steps(model, predictions=model.predictions),
        "checks": _steps(
            model,
            assumptions=model.tests or (not is_linear and not is_large),
            tests=model.tests,
            residual_plot=sample.predictors and (model.tests or not is_large),
            acf_plot=is_examined and sample.data.time and not sample.data.unit and sample.n > _ROWS_PRINTED,
            qq_plot=is_examined and is_small and not model.fit.link,
            vif=is_examined and is_linear and len(inputs) > 1,
        ),
    }
    if is_examined and is_linear and is_small and sample.predictors:
        parts["checks"].append(Step("influence", {"model": model.name, "rows": 5}))
    return [Section(words(f"layout.{name}"), steps, level=level) for name, steps in parts.items()]


def _in_brief(model: Model, *, is_read: bool) -> list[Step]:
    """Its coefficients are in the comparison already."""
    return _steps(
        model,
        equation=is_read,
        interpretation=is_read,
        marginal_effects=is_read and model.fit.link and model.sample.n <= _LARGE,
        first_stage=model.sample.instruments,
        predictions=model.predictions,
        tests=model.tests,
    )


def _side_by_side(models: Sequence[Model]) -> list[Step]:
    """The chart follows the slopes that the first model shares with others of its scale."""
    alike = [model for model in models[1:] if model.is_on_scale_of(models[0])]
    elsewhere = {term.name for model in alike for term in model.terms}
    shared = [term.name for term in models[0].terms if term.parts and term.name in elsewhere]
    names = [model.name for model in (models[0], *alike) if any(term.name in shared for term in model.terms)]
    plot = [Step("coef_plot", {"models": names, "keep": shared[:_PANELS]})] if shared else []
    return [Step("compare", [model.name for model in models]), *plot]


def _by_group(models: Sequence[Model]) -> list[Step]:
    """The groups have their tests as rows of the one table."""
    family, is_few = models[0].family, len(models) <= _GROUPS_OVERLAID
    steps = [Step("compare", {"models": [family], "tests": True}), Step("coef_plot", family)]
    if is_few and len({name for variable in models[0].sample.predictors for name in variable.inputs}) == 1:
        steps.append(Step("fit_plot", family))
    for model in models:
        steps += _steps(model, predictions=model.predictions)
    return steps

"""The report that is laid out for a spec with no `outputs`.

The first model is treated in full, and later ones briefly. An output that declines is left out, so the rules
here are only about what is worth a reader's time, and what a very large sample can afford.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from report.data.dataset import Dataset
from report.errors import ReportError, suggest
from report.modeling.model import Model
from report.pipeline.steps import declared_steps, texts_in
from report.records.results import Results
from report.spec.model import Step
from report.text.phrases import Words

#: Beyond this many rows each chart costs passes over the data, so only the chief ones are drawn.
_LARGE = 1_000_000
#: Beyond this many rows one observation rarely moves a fit, and no inference leans on normal errors.
_SMALL = 1000
_ROWS_PRINTED = 25
_PANELS = 6
_MODELS_READ = 4
_GROUPS_OVERLAID = 6
#: Nobody reads a table of more models than this, so they have only their chart.
_COLUMNS = 60
#: Under this key a fit's `outputs` may give the charts of a family of models, in place of `coef_plot`.
_SEVERAL = "several"


@dataclass(frozen=True)
class Section:
    """Its own outputs come first, then the sections inside it. Its outputs are of `models`, if it has any."""

    title: str
    steps: Sequence[Step] = ()
    sections: Sequence["Section"] = ()
    level: int = 1
    models: Sequence[Model] = ()


def automatic_layout(
    data: Dataset,
    models: Sequence[Model],
    results: Results,
    words: Words,
    declared: Mapping[str, Sequence[Step]],
    overlays: Callable[[Step], bool],
) -> list[Section]:
    """`declared` has the outputs that the spec's transforms ask for, under "", and each model's own steps."""
    sections = [
        Section(words("layout.summary"), [Step("summary")]),
        Section(words("layout.data"), [*_data(data, models, results), *declared[""]]),
    ]
    across = Section(words("several.layout_title"), [Step("across_models")])
    if len(models) == 1:
        return [*sections, *_in_full(models[0], declared[models[0].name], words, level=1), across]
    families = [list(groups) for _, groups in groupby(models, lambda model: model.family)]
    singles = [first for first, *others in families if not others]
    overlay = _overlay(singles, declared, overlays)
    if len(singles) > 1:
        sections.append(Section(words("layout.comparison"), [*_side_by_side(singles), *overlay]))
    sections.append(across)
    for place, (model, *others) in enumerate(families):
        title = words("layout.model", label=model.label)
        if others:
            family = [model, *others]
            own = Section("", _family_charts(family) or _own_outputs(model), models=family)
            title = words("layout.groups" if model.group else "layout.model", label=model.family)
            sections.append(Section(title, _of_family(family), [own]))
        elif place == 0 or len(singles) == 1:
            sections.append(Section(title, sections=_in_full(model, declared[model.name], words, level=2)))
        else:
            steps = _in_brief(model, is_read=place < _MODELS_READ)
            steps += _beyond(steps, declared[model.name])
            steps = [step for step in steps if not any(_covers(each, step, model) for each in overlay)]
            sections.append(Section(title, steps, models=[model]))
    return sections


def _beyond(shown: Sequence[Step], wanted: Sequence[Step]) -> list[Step]:
    """An estimator and one of its tests may ask for the same output."""
    return [
        step for step in wanted if step.value is not None or all(each.name != step.name for each in shown)
    ]


def _overlay(
    models: Sequence[Model], declared: Mapping[str, Sequence[Step]], overlays: Callable[[Step], bool]
) -> list[Step]:
    """An output that `overlays` is drawn once for all the models that ask for it, as event studies are."""
    askers: dict[str, dict[str, Step]] = {}
    for model in models:
        for step in filter(overlays, (*_own_outputs(model), *declared[model.name])):
            askers.setdefault(step.name, {})[model.name] = step
    return [
        Step(name, list(steps), next(iter(steps.values())).location)
        for name, steps in askers.items()
        if 1 < len(steps) <= _GROUPS_OVERLAID
    ]


def _covers(overlay: Step, step: Step, model: Model) -> bool:
    return step.name == overlay.name and model.name in texts_in(overlay.value)


def sample_needs_telling(data: Dataset, models: Sequence[Model]) -> bool:
    """Whether any row was lost, or anything about the file was inferred."""
    return bool(
        data.lost
        or data.notes
        or any(m.sample.lost or m.sample.data.lost or m.sample.data.notes for m in models)
    )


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
        outcomes = [each.outcome for each in sample.equations if each.outcome]
        chief = (name for variable in (*outcomes, *sample.predictors) for name in variable.columns)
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


def _predictions(model: Model) -> list[Step]:
    return _steps(
        model, predictions=model.predictions, forecast_plot=model.forecasts, forecasts=model.forecasts
    )


def _in_full(model: Model, declared: Sequence[Step], words: Words, level: int) -> list[Section]:
    sample, is_linear = model.sample, model.fit.is_least_squares
    inputs = {name for variable in sample.predictors for name in variable.inputs}
    is_large, is_small = sample.n > _LARGE, sample.n <= _SMALL
    is_examined = bool(model.tests) and not is_large
    has_panels = is_linear and not is_large and len(model.terms) - sample.intercept <= _PANELS
    parts = {
        "estimates": _steps(
            model,
            equation=True,
            coefficients=True,
            anova=is_linear and is_small and model.covariance.is_classical and sample.predictors,
            first_stage=sample.instruments,
            marginal_effects=_is_curved(model) and not is_large,
            model_table=model.fit.outputs is None and model.fit.tables,
        ),
        "reading": _steps(
            model,
            interpretation=True,
            fit_plot=len(inputs) == 1 and model.predictor,
            partial_plot=len(inputs) > 1 and has_panels,
            coef_plot=len(inputs) > 1 and not has_panels,
        ),
        "predictions": _predictions(model),
        "checks": _steps(
            model,
            assumptions=model.fit.assumes and (model.tests or (not is_linear and not is_large)),
            tests=model.tests,
            residual_plot=sample.predictors and (model.tests or not is_large),
            acf_plot=is_examined and sample.data.time and not sample.data.unit and sample.n > _ROWS_PRINTED,
            qq_plot=is_examined and is_small and not model.fit.link,
            vif=is_examined and is_linear and len(inputs) > 1,
        ),
    }
    if is_examined and is_linear and is_small and sample.predictors:
        parts["checks"].append(Step("influence", {"model": model.name, "rows": 5}))
    own, location = model.fit.outputs or (), model.estimator.location
    if isinstance(own, Mapping):
        own = {name: steps for name, steps in own.items() if name != _SEVERAL}
        if unknown := own.keys() - parts.keys():
            raise ReportError(
                f"the layout has no section `{min(unknown)}`",
                suggest(min(unknown), [*parts, _SEVERAL], "sections"),
                location,
            )
        parts |= {name: declared_steps(steps, location) for name, steps in own.items()}
    else:
        parts["reading"] += declared_steps(own, location)
    parts["estimates"] += _steps(model, key_estimates=True)
    parts["checks"] += _beyond([step for steps in parts.values() for step in steps], declared)
    return [
        Section(words(f"layout.{name}"), steps, level=level, models=[model]) for name, steps in parts.items()
    ]


def _is_curved(model: Model) -> bool:
    """Whether its marginal effects say more than its coefficients. A fit that lists its tables decides."""
    if isinstance(own := model.fit.outputs, Mapping) and "estimates" in own:
        return "marginal_effects" in own["estimates"]
    return bool(model.line.link if model.line else model.predictor)


def _own_outputs(model: Model) -> list[Step]:
    own = model.fit.outputs
    if own is None:
        return [Step("model_table")] if model.fit.tables else []
    return declared_steps(
        own.get("reading", ()) if isinstance(own, Mapping) else own, model.estimator.location
    )


def _in_brief(model: Model, *, is_read: bool) -> list[Step]:
    """Its coefficients are in the comparison already."""
    steps = _steps(
        model,
        equation=is_read,
        interpretation=is_read,
        marginal_effects=is_read and _is_curved(model) and model.sample.n <= _LARGE,
        first_stage=model.sample.instruments,
        predictions=model.predictions,
        forecast_plot=model.forecasts,
        forecasts=model.forecasts,
        tests=model.tests,
    )
    own = _own_outputs(model) if is_read else []
    return steps + [step for step in own if step.name not in {each.name for each in steps}]


def _side_by_side(models: Sequence[Model]) -> list[Step]:
    """The chart follows the slopes that the first model shares with others of its scale."""
    alike = [model for model in models[1:] if model.is_on_scale_of(models[0])]
    elsewhere = {term.name for model in alike for term in model.terms}
    shared = [term.name for term in models[0].terms if term.parts and term.name in elsewhere]
    if not models[0].has_default_focus:
        shared = [name for name in shared if name in models[0].focus] or shared
    names = [model.name for model in (models[0], *alike) if any(term.name in shared for term in model.terms)]
    plot = [Step("coef_plot", {"models": names, "keep": shared[:_PANELS]})] if shared else []
    every = [model.name for model in models]
    rivals = [Step("compare_forecasts", every)] if sum(bool(model.forecasts) for model in models) > 1 else []
    return [Step("compare", every), *rivals, *plot]


def _family_charts(models: Sequence[Model]) -> list[Step]:
    """The estimator's own, if the family holds one of its options at several values."""
    first, count = models[0], len({(model.specification, model.group) for model in models})
    if count == len(models) or not isinstance(own := first.fit.outputs, Mapping):
        return []
    return declared_steps(own.get(_SEVERAL, ()), first.estimator.location)


def _of_family(models: Sequence[Model]) -> list[Step]:
    """Groups or specifications have their tests as rows of the one table."""
    family, is_few = models[0].family, len(models) <= _GROUPS_OVERLAID
    focus = list(dict.fromkeys(key for m in models if not m.has_default_focus for key in m.focus))
    steps = [Step("compare", {"models": [family], "tests": True})] if len(models) <= _COLUMNS else []
    if focus and not is_few and len({model.specification for model in models}) > 1:
        steps.append(Step("spec_curve", family))
    elif not _family_charts(models):
        steps.append(Step("coef_plot", {"models": [family], "keep": focus} if focus else family))
    is_few = is_few and len({model.specification for model in models}) == 1
    if is_few and len({name for variable in models[0].sample.predictors for name in variable.inputs}) == 1:
        steps.append(Step("fit_plot", family))
    for model in models:
        steps += _predictions(model)
    return steps

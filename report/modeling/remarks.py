"""What a reader must be told about a fit, and the fits that cannot be reported at all."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import polars as pl

from report.data.index import HIDDEN
from report.errors import ReportError
from report.modeling.lags import outcome_lags
from report.modeling.model import Model
from report.modeling.rounding import nearly_collinear_in
from report.modeling.sample import Sample
from report.text.phrases import Phrase, Text

#: A spec with more models than this gets no check of each one's errors and design.
MOST_REVIEWED = 50
#: Nickell's (1981) bias is about −(1 + ρ) / T, which is small from here on.
_LONG_PANEL = 30

_found: WeakKeyDictionary[Model, tuple[Text, ...]] = WeakKeyDictionary()


def refuse_if_empty(model: Model) -> None:
    """A model none of whose regressors varies is a mistake, not a model with dropped terms."""
    sample = model.sample
    if not model.dropped_terms or any(term.parts for term in model.terms):
        return
    names = ", ".join(f"`{term.name}`" for term in model.dropped_terms)
    within = (
        " within the fixed effects" if any(groups.name for groups in sample.effects) else " in the sample"
    )
    raise ReportError(
        f"{names} does not vary{within}, so its effect cannot be estimated",
        "Use a regressor that varies, or widen the sample.",
    )


def model_remarks(model: Model) -> tuple[Text, ...]:
    """What a reader must be told about this fit."""
    if model not in _found:
        _found[model] = tuple(_remarks(model))
    return _found[model]


def model_cautions(model: Model) -> list[Text]:
    """What would change a reader's belief, and is known with no further pass over the rows."""
    return [*model.cautions, *filter(None, [dynamic_panel_bias(model)])]


def dynamic_panel_bias(model: Model) -> Phrase | None:
    """The caution for a lagged outcome in a panel, unless it is instrumented."""
    sample, unit = model.sample, model.sample.data.unit
    lags = outcome_lags(sample) if unit and "exogeneity" in model.fit.assumes else {}
    if not unit or not any(
        part.variable in lags for t in model.terms if not t.endogenous for part in t.parts
    ):
        return None
    units = sample.groups(unit)
    has_dummies = any(each.is_factor and each.inputs == (unit,) for each in sample.predictors)
    if not has_dummies and not any(effect.is_nested_in(units) for effect in sample.effects):
        return Phrase("model.note.dynamic_pooled", unit=units.label) if units.count > 1 else None
    periods = round(sample.n / units.count)
    return (
        Phrase("model.note.dynamic_fixed", unit=units.label, periods=periods)
        if periods < _LONG_PANEL
        else None
    )


def _remarks(model: Model) -> Iterator[Text]:
    sample = model.sample
    if dropped := model.dropped_terms:
        key = "dropped_with_effects" if sample.effects else "dropped"
        yield Phrase(f"model.note.{key}", terms=[term.label for term in dropped], count=len(dropped))
    if nearly := [each.term.label for each in nearly_collinear_in(model.fit, sample)]:
        yield Phrase("model.note.nearly_collinear", terms=nearly, count=len(nearly))
    if model.is_perfect:
        yield Phrase("model.note.perfect_fit")
    elif untestable := [row.term for row in model.coefficients if row.std_error == 0]:
        yield Phrase("covariances.zero_variance", term=untestable[0], count=len(untestable))
    if (model.stats.get("r_squared_centered") or 0) < 0:
        yield Phrase("model.note.negative_r_squared")
    if sample.offset:
        yield Phrase("terms.offset", of=sample.offset.label)
    for slope in sample.slopes:
        yield Phrase("terms.slopes", on=slope.variable.label, of=slope.groups.label)
    if sample.from_demeaning:
        groups = [effect.label for effect in sample.effects if effect.name]
        yield (
            Phrase("model.note.absorbed_groups", groups=groups)
            if groups
            else Phrase("model.note.absorbed_mean")
        )
    if (levels := sample.levels.get(sample.outcome)) and not sample.has_categories:
        yield Phrase(
            "model.note.outcome_levels", outcome=sample.outcome.label, zero=levels[0].name, one=levels[1].name
        )
    for variable, levels in sample.levels.items():
        if (
            variable.first_levels
            and variable.first_levels[0] != levels[0].name
            and variable is not sample.outcome
        ):
            yield Phrase(
                "model.note.absent_reference",
                of=variable.label,
                declared=variable.first_levels[0],
                used=levels[0].name,
            )
    yield from _levels_spelt_alike(sample)
    if model.overall_test is None and not model.is_perfect and any(term.parts for term in model.terms):
        yield Phrase("model.note.no_overall_test")
    if sample.weights and any(prediction.pred_low is not None for prediction in model.predictions):
        yield Phrase("model.note.prediction_weight")
    yield from model_cautions(model)
    yield from model.fit.notes
    yield from model.fit.classical_notes if model.covariance.is_classical else ()
    yield from model.covariance.notes


def _levels_spelt_alike(sample: Sample) -> Iterator[Text]:
    """Of terms, effects and clusters. They stay apart, as `a` and `A` may be two codes and not a slip."""
    level = pl.col(f"{HIDDEN}level")
    folded = (
        level.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars(" .。")
    )
    for variable in sample.selection.plan.variables:
        if variable.type == "text":
            levels = sample.select(variable.expr.alias(f"{HIDDEN}level")).unique().collect()
            if twins := variable.levels(levels.filter(folded.is_duplicated()).sort(folded, level)[:2, 0]):
                first, second = (twin.name for twin in twins)
                yield Phrase("model.note.spelt_alike", column=variable.label, first=first, second=second)

"""What each coefficient, or each group that must be read together, says in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy import special

import report
from report.builtin.prose._events import event_reading, study_of
from report.builtin.prose._interpreter import (
    Interpreter,
    Reading,
    all_of,
    baseline,
    combination,
    doubt,
    in_equation,
    joint_p_value,
    spans_zero,
)
from report.builtin.prose._scales import Increment, Scale, event_of, phrase
from report.builtin.prose._several_terms import average as on_average
from report.builtin.prose._several_terms import difference, interaction
from report.kits.columns import LARGEST_LOG, Variable
from report.kits.stats import INTERCEPT, Coefficient, Part, has_probability_link
from report.kits.text import Text, datum, exp_figure, figure, p_equals, predicted_text, quantile_name

_MOST_LEVELS = 5
_LOG_OF_TEN_PERCENT, _LOG_OF_DOUBLING = math.log(1.1), math.log(2)


def readings(model: report.Model, places: Sequence[int], *, fold_factors: bool = True) -> Iterator[Reading]:
    done: set[int] = set()
    interpreter_of = cache(partial(Interpreter, model))
    for place in places:
        if place not in done:
            equation = model.terms[place].equation
            reading = read(
                interpreter_of(equation), place, most_levels=_MOST_LEVELS if fold_factors else None
            )
            yield replace(reading, label=in_equation(reading.label, equation, model))
            done.update(reading.places)


def coefficient_places(model: report.Model) -> list[int]:
    return [place for place, term in enumerate(model.terms) if term.role == "coefficient"]


def leads(model: report.Model) -> list[Text]:
    """What the estimator says of its coefficients, once for each thing said."""
    meanings = (model.fit.meaning_of(name) for name in dict.fromkeys(term.equation for term in model.terms))
    return list(dict.fromkeys(each.lead for each in meanings if each and each.lead))


def read(interpreter: Interpreter, place: int, *, most_levels: int | None = None) -> Reading:
    """A factor with more than `most_levels` coefficients is read as their range."""
    term, structure = interpreter.model.terms[place], interpreter.structure
    if interpreter.is_effect and term.role == "coefficient":
        row = interpreter.model.coefficients[place]
        finding = interpreter.change(Increment(""), row, [], key="effect")
        return Reading(term.label, [place], [finding], doubt(row), spans_zero(row))
    if interpreter.is_known and interpreter.model.line and term.name == INTERCEPT:
        return _intercept(interpreter, place)
    if most_levels and (study := study_of(interpreter, place)):
        return event_reading(interpreter, study)
    parts = structure.terms[place].distinct if place in structure.terms else []
    if not interpreter.is_known or not 1 <= len(parts) <= 2:
        reading = _generic(interpreter, place)
        is_alone = len(term.parts) == 1 and not term.parts[0].variable.lineage.operations
        average = _on_average(interpreter, term.parts[0], 1.0) if is_alone and not term.equation else []
        return replace(reading, finding=[*reading.finding, *average])
    if others := [other.label for part in parts for other in structure.entangled(part.variable)]:
        return _entangled(interpreter, place, others)
    if interpreter.is_difference(place):
        return difference(interpreter, place)
    if len(parts) == 2:
        return interaction(interpreter, place) or _generic(interpreter, place)
    part = parts[0]
    if part.level and not part.reference:
        return _generic(interpreter, place)
    is_long = part.level and most_levels and len(interpreter.sample.levels[part.variable]) > most_levels + 1
    if is_long and (contrasts := structure.contrasts(part)):
        return factor(interpreter, part, contrasts)
    if structure.stands_alone(part.variable):
        return _slope(interpreter, place, part)
    if (weights := structure.average_weights(part)) is None:
        return _generic(interpreter, place)
    return on_average(interpreter, part, combination(interpreter.model, weights))


def _entangled(interpreter: Interpreter, place: int, others: Sequence[Text]) -> Reading:
    """Its coefficient means little alone, so the marginal effect of the column beneath comes with it."""
    reading = _generic(interpreter, place)
    finding = [*reading.finding, phrase("generic.entangled", others=others[:3], count=len(others))]
    column = interpreter.column_beneath(place)
    if column and (row := interpreter.margins.get((column.name, None))) is not None:
        finding.append(through_all_terms(interpreter, column.label, row))
    return replace(reading, finding=finding)


def through_all_terms(interpreter: Interpreter, label: Text, row: Coefficient) -> report.Phrase:
    values = {"value": figure(row.estimate), "interval": interpreter.plain_interval(row)}
    return phrase("generic.together", of=label, outcome=predicted_text(interpreter.model), **values)


def _slope(interpreter: Interpreter, place: int, part: Part) -> Reading:
    model, step = interpreter.model, interpreter.step(part)
    row = model.coefficients[place]
    details = [*_form(interpreter, part, step, row.estimate), *doubt(row)]
    if interpreter.is_instrumented(place):
        finding = [interpreter.change(step, row, [], key="causal"), phrase("causal.local", of=part.label)]
    else:
        finding = [interpreter.change(step, row, []), *_in_probability(interpreter, part, step)]
    if not (model.line or interpreter.is_direct or part.variable.lineage.operations):
        finding += _on_average(interpreter, part, step.size)
    return Reading(part.label, [place], finding, details, spans_zero(row))


def _on_average(interpreter: Interpreter, part: Part, size: float) -> list[report.Phrase]:
    """Where a coefficient is not on the outcome's scale, the marginal effect is."""
    if (row := interpreter.margins.get((part.variable.name, part.level))) is None:
        return []
    key = "average" if interpreter.is_known or interpreter.is_dummy(part) else "average_slope"
    outcome = predicted_text(interpreter.model)
    return [phrase(f"form.{key}", outcome=outcome, value=figure(row.estimate * size))]


def _in_probability(interpreter: Interpreter, part: Part, step: Increment) -> list[report.Phrase]:
    if not has_probability_link(interpreter.model) or part.variable.lineage.operations:
        return []
    if (row := interpreter.margins.get((part.variable.name, part.level))) is None:
        return []
    key = "probability" if part.level or part.variable in interpreter.binary else "probability_slope"
    return [phrase(f"form.{key}", value=figure(100 * row.estimate * step.size))]


def _form(interpreter: Interpreter, part: Part, step: Increment, slope: float) -> Iterator[report.Phrase]:
    scale, link = interpreter.scale, interpreter.link
    per_log = slope * step.size / 0.01
    if link and link.name == "logit":
        if not step.is_percent:
            yield phrase("form.odds_ratio", value=exp_figure(slope * step.size))
    elif interpreter.meaning and (ratio := interpreter.meaning.ratio) and not step.is_percent:
        yield phrase("form.ratio", name=ratio, value=exp_figure(slope * step.size))
    elif step.is_percent and scale.kind == "percent":
        if math.isclose(per_log * scale.factor, slope):
            yield phrase("form.elasticity", value=scale.figure(per_log * _LOG_OF_TEN_PERCENT))
    elif step.is_percent:
        yield phrase("form.doubling", value=scale.amount(scale.figure(per_log * _LOG_OF_DOUBLING)))
    elif scale.kind == "percent":
        yield phrase("form.approximation", value=scale.figure(slope * step.size, exact=False))
    elif (
        interpreter.is_direct
        and not quantile_name(interpreter.model)
        and all(_is_quantity(interpreter, v) for v in (part.variable, interpreter.outcome))
    ):
        x, y = interpreter.sample.extent(part.variable), interpreter.sample.extent(interpreter.outcome)
        yield phrase("form.at_means", value=figure(slope * x.mean / y.mean))


def _is_quantity(interpreter: Interpreter, variable: Variable) -> bool:
    """Only an amount that is never negative has an elasticity; a year or a dummy has none."""
    if variable.is_factor or variable.type != "number" or variable in interpreter.binary:
        return False
    is_plain = all(each.name == "lag" for each in variable.lineage.operations)
    return (
        is_plain
        and interpreter.sample.data.time not in variable.inputs
        and interpreter.sample.extent(variable).min >= 0
    )


def factor(interpreter: Interpreter, part: Part, contrasts: Mapping[str, Mapping[int, float]]) -> Reading:
    assert part.reference is not None
    model, scale, structure = interpreter.model, interpreter.scale, interpreter.structure
    sizes = {
        name: float(sum(model.coef[at] * weight for at, weight in weights.items()))
        for name, weights in contrasts.items()
    }
    lowest, highest = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    finding = phrase(
        "factor.range",
        count=len(sizes),
        reference=part.reference.name,
        where=phrase("change.on_average") if structure.partners(part.variable) else "",
        outcome=scale.label,
        low=scale.amount(scale.figure(sizes[lowest])),
        lowest=lowest,
        high=scale.amount(scale.figure(sizes[highest])),
        highest=highest,
    )
    places = [at for at in structure.places_with(part.variable) if len(structure.terms[at].parts) == 1]
    p_value = joint_p_value(model, list(contrasts.values()))
    return Reading(part.variable.label, places, [finding], joint_verdict("factor", p_value, model))


def joint_verdict(key: str, p_value: float | None, model: report.Model) -> list[report.Phrase]:
    if p_value is None:
        return []
    return [
        phrase(f"{key}.{'differ' if p_value < 1 - model.confidence else 'uncertain'}", p=p_equals(p_value))
    ]


def _intercept(interpreter: Interpreter, place: int) -> Reading:
    row, link, outcome = (
        interpreter.model.coefficients[place],
        interpreter.model.fit.link,
        interpreter.sample.outcome,
    )
    quantile = quantile_name(interpreter.model, outcome.label)
    label: Text = quantile or outcome.label
    if outcome in interpreter.binary:
        label = phrase("outcome.probability", of=event_of(interpreter.sample, outcome))

    def level(index: float | None) -> str:
        if not link or index is None:
            return figure(index)
        # Far below zero the logistic function is exp too, and a float would round either to 0.
        if link.name == "log" or (link.name == "logit" and index < -LARGEST_LOG):
            return exp_figure(index)
        if link.name == "probit":
            return exp_figure(float(special.log_ndtr(index)))
        return figure(float(link.inverse(np.array([index]))[0]))

    amount = Scale("unit", label, outcome.unit).amount(level(row.estimate))
    values = {"outcome": label, "amount": amount, "interval": interpreter.plain_interval(row, level)}
    roots = interpreter.structure.variables
    if not roots:
        alone = report.Phrase("quantile.intercept" if quantile else "interpretation.intercept.mean", **values)
        return Reading(interpreter.model.terms[place].label, [place], [alone])
    conditions = [
        baseline(Part(each, reference=interpreter.sample.levels[each][0] if each.is_factor else None))
        for each in roots
    ]
    if len(roots) > 3:
        kinds = dict.fromkeys("references" if each.is_factor else "zeros" for each in roots)
        conditions = [phrase(f"intercept.{kind}") for kind in kinds]
    details = []
    if far := next((v for v in roots if v.type != "date" and interpreter.excludes_zero(v)), None):
        extent = interpreter.sample.extent(far)
        details = [
            phrase("intercept.extrapolation", of=far.label, low=datum(extent.min), high=datum(extent.max))
        ]
    if outcome in interpreter.binary and not link and not 0 <= row.estimate <= 1:
        # No sentence may offer it as a probability.
        values = {"value": figure(row.estimate), "interval": interpreter.plain_interval(row)}
        finding = phrase("intercept.no_probability", conditions=all_of(conditions), **values)
        return Reading(interpreter.model.terms[place].label, [place], [finding], details)
    finding = phrase("intercept.fitted", conditions=all_of(conditions), **values)
    return Reading(interpreter.model.terms[place].label, [place], [finding], details)


def _generic(interpreter: Interpreter, place: int) -> Reading:
    row = interpreter.model.coefficients[place]
    finding = phrase("generic.estimate", value=figure(row.estimate), interval=interpreter.plain_interval(row))
    return Reading(interpreter.model.terms[place].label, [place], [finding], doubt(row), spans_zero(row))

"""What each coefficient, or each group that must be read together, says in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy import special

import report
from report.builtin.prose._interpreter import Interpreter, active, all_of, baseline, doubt, spans_zero, where
from report.builtin.prose._scales import Increment, Scale, event_of, phrase
from report.kits.columns import LARGEST_LOG, Variable
from report.kits.stats import INTERCEPT, Part, has_probability_link
from report.kits.tables import equation_label
from report.kits.text import Text, datum, exp_figure, figure, p_equals, predicted_text, quantile_name

_MOST_LEVELS = 5
_LOG_OF_TEN_PERCENT, _LOG_OF_DOUBLING = math.log(1.1), math.log(2)


@dataclass(frozen=True)
class Reading:
    """`finding` can stand alone, and `details` follow it. `places` are those of the coefficients read."""

    label: Text
    places: Sequence[int]
    finding: Sequence[report.Phrase]
    details: Sequence[report.Phrase] = ()
    is_uncertain: bool = False


def readings(
    model: report.Model, places: Sequence[int], words: report.Words, *, fold_factors: bool = True
) -> Iterator[Reading]:
    done: set[int] = set()
    interpreter_of = cache(partial(Interpreter, model))
    for place in places:
        if place not in done:
            equation = model.terms[place].equation
            reading = _read(interpreter_of(equation), place, fold_factors=fold_factors)
            if equation:
                label = report.Phrase(
                    "model.group", label=equation_label(equation, [model], words), group=reading.label
                )
                reading = replace(reading, label=label)
            yield reading
            done.update(reading.places)


def coefficient_places(model: report.Model) -> list[int]:
    return [place for place, term in enumerate(model.terms) if term.role == "coefficient"]


def leads(model: report.Model) -> list[Text]:
    """What the estimator says of its coefficients, once for each thing said."""
    meanings = (model.fit.meaning_of(name) for name in dict.fromkeys(term.equation for term in model.terms))
    return list(dict.fromkeys(each.lead for each in meanings if each and each.lead))


def _read(interpreter: Interpreter, place: int, *, fold_factors: bool) -> Reading:
    term, structure = interpreter.model.terms[place], interpreter.structure
    if interpreter.is_effect and term.role == "coefficient":
        row = interpreter.model.coefficients[place]
        finding = interpreter.change(Increment(phrase("step.binary")), row, [], key="effect")
        return Reading(term.label, [place], [finding], doubt(row), spans_zero(row))
    if interpreter.is_known and interpreter.model.line and term.name == INTERCEPT:
        return _intercept(interpreter, place)
    if not interpreter.is_known or not 1 <= len(term.parts) <= 2:
        reading = _generic(interpreter, place)
        is_alone = len(term.parts) == 1 and not term.parts[0].variable.lineage.operations
        average = _on_average(interpreter, term.parts[0], 1.0) if is_alone and not term.equation else []
        return replace(reading, finding=[*reading.finding, *average])
    if others := [other.label for part in term.parts for other in structure.entangled(part.variable)]:
        return _generic(interpreter, place, phrase("generic.entangled", others=others[:3], count=len(others)))
    if len(term.parts) == 2:
        return _interaction(interpreter, place)
    part = term.parts[0]
    if part.level and not part.reference:
        return _generic(interpreter, place)
    if structure.is_curved(part.variable):
        return _curve(interpreter, place, structure.root(part.variable))
    if part.level and fold_factors and len(interpreter.sample.levels[part.variable]) > _MOST_LEVELS + 1:
        return _factor(interpreter, part)
    return _slope(interpreter, place, part)


def _slope(interpreter: Interpreter, place: int, part: Part) -> Reading:
    row, step = interpreter.model.coefficients[place], interpreter.step(part)
    partners = interpreter.structure.partners(part.variable)
    details = [*_form(interpreter, part, step, row.estimate, is_conditional=bool(partners)), *doubt(row)]
    if any(interpreter.excludes_zero(each.variable) for each in partners):
        details.append(phrase("condition.unobserved"))
    finding = [interpreter.change(step, row, [*map(baseline, partners)])]
    if not partners:
        finding += _in_probability(interpreter, part, step)
    if not (partners or interpreter.model.line or interpreter.is_direct or part.variable.lineage.operations):
        finding += _on_average(interpreter, part, step.size)
    return Reading(part.label, [place], finding, details, spans_zero(row))


def _on_average(interpreter: Interpreter, part: Part, size: float) -> list[report.Phrase]:
    """Where a coefficient is not on the outcome's scale, the marginal effect is."""
    if (row := interpreter.margins.get((part.variable.name, part.level))) is None:
        return []
    key = "average" if interpreter.is_known or part.level else "average_slope"
    outcome = predicted_text(interpreter.model)
    return [phrase(f"form.{key}", outcome=outcome, value=figure(row.estimate * size))]


def _in_probability(interpreter: Interpreter, part: Part, step: Increment) -> list[report.Phrase]:
    if not has_probability_link(interpreter.model) or part.variable.lineage.operations:
        return []
    if (row := interpreter.margins.get((part.variable.name, part.level))) is None:
        return []
    key = "probability" if part.level or part.variable in interpreter.binary else "probability_slope"
    return [phrase(f"form.{key}", value=figure(100 * row.estimate * step.size))]


def _form(
    interpreter: Interpreter, part: Part, step: Increment, slope: float, *, is_conditional: bool
) -> Iterator[report.Phrase]:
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
        and not (is_conditional or quantile_name(interpreter.model))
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


def _curve(interpreter: Interpreter, place: int, variable: Variable) -> Reading:
    powers = interpreter.structure.powers(variable)
    if place not in powers.values():
        return _generic(interpreter, place)
    mean = interpreter.mean(variable)
    slope = interpreter.combination({at: power * mean ** (power - 1) for power, at in powers.items()})
    conditions = [
        phrase("condition.at", of=variable.label, value=datum(mean)),
        *map(baseline, interpreter.structure.partners(variable)),
    ]
    finding = [interpreter.change(interpreter.step(Part(variable)), slope, conditions, exact=False)]
    turning = list(_turning_point(interpreter, variable, powers)) if set(powers) == {1, 2} else []
    details = [*doubt(slope), *(turning or [phrase("curve.varies")])]
    return Reading(variable.label, list(powers.values()), finding, details, spans_zero(slope))


def _turning_point(
    interpreter: Interpreter, variable: Variable, powers: Mapping[float, int]
) -> Iterator[report.Phrase]:
    linear, square = (interpreter.model.coefficients[powers[power]] for power in (1, 2))
    if not square.estimate:
        return
    point, extent = -linear.estimate / (2 * square.estimate), interpreter.sample.extent(variable)
    data = {"low": datum(extent.min), "high": datum(extent.max)}
    if extent.min < point < extent.max:
        shape = "maximum" if square.estimate < 0 else "minimum"
        yield phrase(f"curve.{shape}", of=variable.label, value=datum(point))
        yield phrase("curve.inside", **data)
    else:
        rises = linear.estimate + 2 * square.estimate * extent.mean > 0
        yield phrase("curve.rising" if rises else "curve.falling", value=datum(point), **data)
    if spans_zero(square):
        yield phrase("curve.uncertain")


def _interaction(interpreter: Interpreter, place: int) -> Reading:
    term, row, structure = (
        interpreter.model.terms[place],
        interpreter.model.coefficients[place],
        interpreter.structure,
    )
    # The reading is of a number's slope within a category, whichever the formula names first.
    first, second = sorted(
        term.parts, key=lambda part: bool(part.level) or part.variable in interpreter.binary
    )
    if structure.is_within_higher(term.parts) or (first.level and not first.reference):
        return _generic(interpreter, place)
    others = [baseline(p) for p in structure.partners(first.variable) if p.variable is not second.variable]
    is_curved = structure.is_curved(first.variable) or structure.is_curved(second.variable)
    main = structure.place_of(first)
    if second.level and not second.reference and main is None and not is_curved:
        finding = interpreter.change(interpreter.step(first), row, [active(second), *others])
        return Reading(term.label, [place], [finding], doubt(row), spans_zero(row))
    if main is None or (second.level and not second.reference):
        return _generic(interpreter, place)
    values = {
        "first": first.label,
        "value": figure(row.estimate),
        "interval": interpreter.plain_interval(row),
    }
    if second.level or second.variable in interpreter.binary:
        at, condition = 1.0, active(second)
        finding = phrase("interaction.level", condition=condition, reference=baseline(second), **values)
    else:
        at = interpreter.mean(second.variable)
        condition = phrase("condition.at", of=second.label, value=datum(at))
        finding = phrase("interaction.number", second=second.label, **values)
    total = interpreter.combination({main: 1, place: at})
    combined = [] if is_curved else [interpreter.change(interpreter.step(first), total, [condition, *others])]
    return Reading(term.label, [place], [finding], [*doubt(row), *combined], spans_zero(row))


def _factor(interpreter: Interpreter, part: Part) -> Reading:
    assert part.reference is not None
    places = {
        level.name: place
        for level in interpreter.sample.levels[part.variable]
        if (place := interpreter.structure.place_of(replace(part, level=level))) is not None
    }
    lowest, *_, highest = sorted([*places] * 2, key=lambda name: interpreter.model.coef[places[name]])
    low, high = (
        interpreter.scale.amount(interpreter.scale.figure(interpreter.model.coef[places[n]]))
        for n in (lowest, highest)
    )
    finding = phrase(
        "factor.range",
        count=len(places),
        reference=part.reference.name,
        where=where([*map(baseline, interpreter.structure.partners(part.variable))]),
        outcome=interpreter.scale.label,
        low=low,
        lowest=lowest,
        high=high,
        highest=highest,
    )
    return Reading(
        part.variable.label, [*places.values()], [finding], _joint(interpreter, [*places.values()])
    )


def _joint(interpreter: Interpreter, places: Sequence[int]) -> list[report.Phrase]:
    try:
        p_value = interpreter.model.test_zero(places).p_value
    except report.NotApplicable:
        return []
    differ = p_value is not None and p_value < 1 - interpreter.model.confidence
    return [phrase("factor.differ" if differ else "factor.uncertain", p=p_equals(p_value))]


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
    roots = [each for each in interpreter.structure.variables if interpreter.structure.root(each) is each]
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
    if far := next(filter(interpreter.excludes_zero, roots), None):
        extent = interpreter.sample.extent(far)
        details = [
            phrase("intercept.extrapolation", of=far.label, low=datum(extent.min), high=datum(extent.max))
        ]
    finding = phrase("intercept.fitted", conditions=all_of(conditions), **values)
    return Reading(interpreter.model.terms[place].label, [place], [finding], details)


def _generic(interpreter: Interpreter, place: int, *details: report.Phrase) -> Reading:
    row = interpreter.model.coefficients[place]
    finding = phrase("generic.estimate", value=figure(row.estimate), interval=interpreter.plain_interval(row))
    return Reading(
        interpreter.model.terms[place].label, [place], [finding], [*doubt(row), *details], spans_zero(row)
    )

"""What each coefficient, or each group that must be read together, says in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

import report
from report.builtin._inverses import LARGEST_LOG
from report.builtin._models import has_probability_link
from report.builtin.prose._scales import Scale, Step, event_of, phrase
from report.builtin.prose._sentences import datum, exp_figure, figure, p_equals
from report.builtin.prose._teller import Teller, active, all_of, baseline, doubt, spans_zero, where

_MOST_LEVELS = 5
_LOG_OF_TEN_PERCENT, _LOG_OF_DOUBLING = math.log(1.1), math.log(2)


@dataclass(frozen=True)
class Reading:
    """`finding` can stand alone, and `details` follow it. `places` are those of the coefficients read."""

    label: report.Text
    places: Sequence[int]
    finding: Sequence[report.Phrase]
    details: Sequence[report.Phrase] = ()
    is_uncertain: bool = False


def readings(teller: Teller, places: Sequence[int], *, fold_factors: bool = True) -> Iterator[Reading]:
    done: set[int] = set()
    for place in places:
        if place not in done:
            yield (reading := _read(teller, place, fold_factors=fold_factors))
            done.update(reading.places)


def _read(teller: Teller, place: int, *, fold_factors: bool) -> Reading:
    term, structure = teller.model.terms[place], teller.structure
    if teller.is_known and term.name == report.INTERCEPT:
        return _intercept(teller, place)
    if not teller.is_known or not 1 <= len(term.parts) <= 2:
        return _generic(teller, place)
    if others := [other.label for part in term.parts for other in structure.entangled(part.variable)]:
        return _generic(teller, place, phrase("generic.entangled", others=others[:3], count=len(others)))
    if len(term.parts) == 2:
        return _interaction(teller, place)
    part = term.parts[0]
    if part.level and not part.reference:
        return _generic(teller, place)
    if structure.is_curved(part.variable):
        return _curve(teller, place, structure.root(part.variable))
    if part.level and fold_factors and len(teller.sample.levels[part.variable]) > _MOST_LEVELS + 1:
        return _factor(teller, part)
    return _slope(teller, place, part)


def _slope(teller: Teller, place: int, part: report.Part) -> Reading:
    row, step = teller.model.coefficients[place], teller.step(part)
    partners = teller.structure.partners(part.variable)
    details = [*_form(teller, part, step, row.estimate, is_conditional=bool(partners)), *doubt(row)]
    if any(teller.excludes_zero(each.variable) for each in partners):
        details.append(phrase("condition.unobserved"))
    finding = [teller.change(step, row, [*map(baseline, partners)])]
    if not partners:
        finding += _in_probability(teller, part, step)
    return Reading(part.label, [place], finding, details, spans_zero(row))


def _in_probability(teller: Teller, part: report.Part, step: Step) -> list[report.Phrase]:
    if not has_probability_link(teller.model) or part.variable.lineage.operations:
        return []
    if (row := teller.margins.get((part.variable.name, part.level))) is None:
        return []
    key = "probability" if part.level or part.variable in teller.binary else "probability_slope"
    return [phrase(f"form.{key}", value=figure(100 * row.estimate * step.size))]


def _form(
    teller: Teller, part: report.Part, step: Step, slope: float, *, is_conditional: bool
) -> Iterator[report.Phrase]:
    scale, link = teller.scale, teller.model.fit.link
    per_log = slope * step.size / 0.01
    if link and link.name == "logit":
        if not step.is_percent:
            yield phrase("form.odds_ratio", value=exp_figure(slope * step.size))
    elif step.is_percent and scale.kind == "percent":
        if math.isclose(per_log * scale.factor, slope):
            yield phrase("form.elasticity", value=scale.figure(per_log * _LOG_OF_TEN_PERCENT))
    elif step.is_percent:
        yield phrase("form.doubling", value=scale.amount(scale.figure(per_log * _LOG_OF_DOUBLING)))
    elif scale.kind == "percent":
        yield phrase("form.approximation", value=scale.figure(slope * step.size, exact=False))
    elif not (link or is_conditional) and all(
        _is_quantity(teller, v) for v in (part.variable, teller.sample.outcome)
    ):
        x, y = teller.sample.extent(part.variable), teller.sample.extent(teller.sample.outcome)
        yield phrase("form.at_means", value=figure(slope * x.mean / y.mean))


def _is_quantity(teller: Teller, variable: report.Variable) -> bool:
    """Only an amount that is never negative has an elasticity; a year or a dummy has none."""
    if variable.is_factor or variable.type != "number" or variable in teller.binary:
        return False
    is_plain = all(each.name == "lag" for each in variable.lineage.operations)
    return (
        is_plain
        and teller.sample.data.time not in variable.inputs
        and teller.sample.extent(variable).min >= 0
    )


def _curve(teller: Teller, place: int, variable: report.Variable) -> Reading:
    powers = teller.structure.powers(variable)
    if place not in powers.values():
        return _generic(teller, place)
    mean = teller.mean(variable)
    slope = teller.combination({at: power * mean ** (power - 1) for power, at in powers.items()})
    conditions = [
        phrase("condition.at", of=variable.label, value=datum(mean)),
        *map(baseline, teller.structure.partners(variable)),
    ]
    finding = [teller.change(teller.step(report.Part(variable)), slope, conditions, exact=False)]
    turning = list(_turning_point(teller, variable, powers)) if set(powers) == {1, 2} else []
    details = [*doubt(slope), *(turning or [phrase("curve.varies")])]
    return Reading(variable.label, list(powers.values()), finding, details, spans_zero(slope))


def _turning_point(
    teller: Teller, variable: report.Variable, powers: Mapping[float, int]
) -> Iterator[report.Phrase]:
    linear, square = (teller.model.coefficients[powers[power]] for power in (1, 2))
    if not square.estimate:
        return
    point, extent = -linear.estimate / (2 * square.estimate), teller.sample.extent(variable)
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


def _interaction(teller: Teller, place: int) -> Reading:
    term, row, structure = teller.model.terms[place], teller.model.coefficients[place], teller.structure
    # The reading is of a number's slope within a category, whichever the formula names first.
    first, second = sorted(term.parts, key=lambda part: bool(part.level) or part.variable in teller.binary)
    if structure.is_within_higher(term.parts) or (first.level and not first.reference):
        return _generic(teller, place)
    others = [baseline(p) for p in structure.partners(first.variable) if p.variable is not second.variable]
    is_curved = structure.is_curved(first.variable) or structure.is_curved(second.variable)
    main = structure.place_of(first)
    if second.level and not second.reference and main is None and not is_curved:
        finding = teller.change(teller.step(first), row, [active(second), *others])
        return Reading(term.label, [place], [finding], doubt(row), spans_zero(row))
    if main is None or (second.level and not second.reference):
        return _generic(teller, place)
    values = {"first": first.label, "value": figure(row.estimate), "interval": teller.plain_interval(row)}
    if second.level or second.variable in teller.binary:
        at, condition = 1.0, active(second)
        finding = phrase("interaction.level", condition=condition, reference=baseline(second), **values)
    else:
        at = teller.mean(second.variable)
        condition = phrase("condition.at", of=second.label, value=datum(at))
        finding = phrase("interaction.number", second=second.label, **values)
    total = teller.combination({main: 1, place: at})
    combined = [] if is_curved else [teller.change(teller.step(first), total, [condition, *others])]
    return Reading(term.label, [place], [finding], [*doubt(row), *combined], spans_zero(row))


def _factor(teller: Teller, part: report.Part) -> Reading:
    assert part.reference is not None
    places = {
        level.name: place
        for level in teller.sample.levels[part.variable]
        if (place := teller.structure.place_of(replace(part, level=level))) is not None
    }
    lowest, *_, highest = sorted([*places] * 2, key=lambda name: teller.model.coef[places[name]])
    low, high = (
        teller.scale.amount(teller.scale.figure(teller.model.coef[places[n]])) for n in (lowest, highest)
    )
    finding = phrase(
        "factor.range",
        count=len(places),
        reference=part.reference.name,
        where=where([*map(baseline, teller.structure.partners(part.variable))]),
        outcome=teller.scale.label,
        low=low,
        lowest=lowest,
        high=high,
        highest=highest,
    )
    return Reading(part.variable.label, [*places.values()], [finding], _joint(teller, [*places.values()]))


def _joint(teller: Teller, places: Sequence[int]) -> list[report.Phrase]:
    try:
        p_value = teller.model.test_zero(places).p_value
    except report.NotApplicable:
        return []
    differ = p_value is not None and p_value < 1 - teller.model.confidence
    return [phrase("factor.differ" if differ else "factor.uncertain", p=p_equals(p_value))]


def _intercept(teller: Teller, place: int) -> Reading:
    row, link, outcome = teller.model.coefficients[place], teller.model.fit.link, teller.sample.outcome
    label: report.Text = outcome.label
    if outcome in teller.binary:
        label = phrase("outcome.probability", of=event_of(teller.sample))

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
    values = {"outcome": label, "amount": amount, "interval": teller.plain_interval(row, level)}
    roots = [each for each in teller.structure.variables if teller.structure.root(each) is each]
    if not roots:
        return Reading(teller.model.terms[place].label, [place], [phrase("intercept.mean", **values)])
    conditions = [
        baseline(report.Part(each, reference=teller.sample.levels[each][0] if each.is_factor else None))
        for each in roots
    ]
    if len(roots) > 3:
        kinds = dict.fromkeys("references" if each.is_factor else "zeros" for each in roots)
        conditions = [phrase(f"intercept.{kind}") for kind in kinds]
    details = []
    if far := next(filter(teller.excludes_zero, roots), None):
        extent = teller.sample.extent(far)
        details = [
            phrase("intercept.extrapolation", of=far.label, low=datum(extent.min), high=datum(extent.max))
        ]
    finding = phrase("intercept.fitted", conditions=all_of(conditions), **values)
    return Reading(teller.model.terms[place].label, [place], [finding], details)


def _generic(teller: Teller, place: int, *details: report.Phrase) -> Reading:
    row = teller.model.coefficients[place]
    finding = phrase("generic.estimate", value=figure(row.estimate), interval=teller.plain_interval(row))
    return Reading(
        teller.model.terms[place].label, [place], [finding], [*doubt(row), *details], spans_zero(row)
    )

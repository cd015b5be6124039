"""Readings of terms that must be read together: a curve, an interaction, a difference in differences."""

from collections.abc import Iterator

import report
from report.builtin.prose._interpreter import (
    Interpreter,
    Reading,
    active,
    baseline,
    combination,
    doubt,
    spans_zero,
)
from report.builtin.prose._scales import Increment, phrase
from report.kits.columns import Variable
from report.kits.stats import Coefficient, Part
from report.kits.text import Text, datum, figure, percent

#: With a smaller share of the rows beyond it, a turn may come only from the form that was fitted.
_FEW_BEYOND = 0.05


def average(interpreter: Interpreter, part: Part, row: Coefficient) -> Reading:
    """A regressor that is in several terms, by its slope or its contrast averaged over the sample."""
    structure, variable, step = interpreter.structure, part.variable, interpreter.step(part)
    partners, is_curved = structure.partners(variable), structure.is_curved(variable)
    main = structure.place_of(part)
    key = "causal" if main is not None and interpreter.is_instrumented(main) else ""
    finding = [
        interpreter.change(step, row, [], exact=not is_curved, key=key, is_average=True),
        *_made(interpreter, part),
    ]
    details = doubt(row)
    powers = structure.powers(variable)
    if is_curved and not partners and set(powers) == {1, 2}:
        shape, *rest = _turning_point(interpreter, variable)
        # A turn that the data do not establish is no finding.
        is_clear = not spans_zero(interpreter.model.coefficients[powers[2]]) and len(rest) < 2
        finding, details = (
            ([*finding, shape], [*rest, *details]) if is_clear else (finding, [*details, shape, *rest])
        )
    elif is_curved:
        details.append(phrase("curve.varies"))
    if (
        main is not None
        and not is_curved
        and not any(interpreter.excludes_zero(p.variable) for p in partners)
    ):
        conditions = [baseline(each) for each in partners if each.reference or not each.level]
        if len(conditions) == len(partners):
            details.append(
                interpreter.change(step, interpreter.model.coefficients[main], conditions, key=key)
            )
    places = list(powers.values()) if is_curved else [] if main is None else [main]
    return Reading(part.label, places, finding, details, spans_zero(row))


def is_about_a_column(sentence: Text) -> bool:
    """Whether it says that a column is the square or the product of others."""
    return isinstance(sentence, report.Phrase) and sentence.key.startswith("interpretation.made.")


def _made(interpreter: Interpreter, part: Part) -> Iterator[report.Phrase]:
    for made, product in interpreter.structure.ready_made.items():
        if part.variable in (product.first.variable, product.second.variable):
            if (
                product.first is not product.second
                and interpreter.structure.is_curved(part.variable)
                and not interpreter.structure.partners(part.variable)
            ):
                yield phrase("made.power", made=made.label, of=part.label)
            elif product.first is not product.second:
                yield phrase(
                    "made.product", made=made.label, first=product.first.label, second=product.second.label
                )
            else:
                yield phrase(
                    f"made.{'square' if product.scale == 1 else 'scaled'}", made=made.label, of=part.label
                )


def _turning_point(interpreter: Interpreter, variable: Variable) -> Iterator[report.Phrase]:
    model, structure = interpreter.model, interpreter.structure
    powers, extent = structure.powers(variable), interpreter.sample.extent(variable)
    linear, square = (
        float(model.coef[powers[each]]) * structure.terms[powers[each]].scale for each in (1, 2)
    )
    if not square:
        yield phrase("curve.varies")
        return
    point = -linear / (2 * square)
    data = {"low": datum(extent.min), "high": datum(extent.max)}
    if extent.min < point < extent.max:
        yield phrase(f"curve.{'maximum' if square < 0 else 'minimum'}", of=variable.label, value=datum(point))
        yield phrase("curve.inside", **data)
        below = interpreter.sample.select((variable.number < point).alias("#below")).mean().collect().item()
        if (share := min(below, 1 - below)) < _FEW_BEYOND:
            yield phrase("curve.few_beyond", share=percent(share))
    else:
        rises = linear + 2 * square * extent.mean > 0
        yield phrase("curve.rising" if rises else "curve.falling", value=datum(point), **data)
    if spans_zero(model.coefficients[powers[2]]):
        yield phrase("curve.uncertain")


def difference(interpreter: Interpreter, place: int) -> Reading:
    row = interpreter.model.coefficients[place]
    first, second = interpreter.structure.terms[place].parts
    finding = [
        interpreter.change(Increment(""), row, [], key="difference"),
        phrase(
            "difference.meaning",
            group=active(second),
            others=baseline(second),
            condition=active(first),
            reference=baseline(first),
        ),
        phrase("difference.causal"),
    ]
    if any(
        part.variable in interpreter.structure.ready_made for part in interpreter.model.terms[place].parts
    ):
        finding += _made(interpreter, first)
    return Reading(interpreter.model.terms[place].label, [place], finding, doubt(row), spans_zero(row))


def interaction(interpreter: Interpreter, place: int, of: Variable | None = None) -> Reading | None:
    """How the slope `of` one variable varies with the other: by default, a number's within a category."""
    model, structure = interpreter.model, interpreter.structure
    parts, row, label = structure.terms[place].parts, model.coefficients[place], model.terms[place].label
    if len(parts) != 2 or structure.is_within_higher(parts):
        return None
    first, second = sorted(parts, key=lambda part: (interpreter.is_dummy(part), part.variable is not of))
    if first.level and not first.reference:
        return None
    others = [p for p in structure.partners(first.variable) if p.variable is not second.variable]
    main, is_curved = structure.place_of(first), structure.is_curved(first.variable)
    if second.level and not second.reference:
        if main is not None or is_curved:
            return None
        finding = interpreter.change(interpreter.step(first), row, [active(second), *map(baseline, others)])
        return Reading(label, [place], [finding], doubt(row), spans_zero(row))
    if main is None and not model.sample.effects:
        return None
    way = ("rises" if row.estimate > 0 else "falls") + "_unclear" * spans_zero(row)
    values = {
        "first": first.label,
        "value": figure(row.estimate),
        "interval": interpreter.plain_interval(row),
    }
    if not interpreter.is_dummy(second):
        finding = phrase(f"interaction.{way}", second=second.label, **values)
        return Reading(label, [place], [finding], is_uncertain=spans_zero(row))
    finding = phrase("interaction.level", condition=active(second), reference=baseline(second), **values)
    details = doubt(row)
    if main is not None and not is_curved and not any(interpreter.excludes_zero(p.variable) for p in others):
        total = combination(model, {main: 1, place: 1})
        details.append(
            interpreter.change(interpreter.step(first), total, [active(second), *map(baseline, others)])
        )
    return Reading(label, [place], [finding], details, spans_zero(row))

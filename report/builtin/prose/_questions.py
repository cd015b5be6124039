"""What a model is asked: the few quantities that its summary leads with, and whose errors are checked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

import report
from report.builtin.prose._events import mean_effect, study_of
from report.builtin.prose._interpreter import Interpreter, combination, in_equation, joint_p_value
from report.builtin.prose._scales import phrase
from report.builtin.prose._structure import without_lags
from report.kits.adoption import event_paths
from report.kits.stats import (
    INTERCEPT,
    Coefficient,
    Part,
    average_marginal_effects,
    outcome_lags,
    periods_back,
)
from report.kits.text import Text

#: Without a `focus`, a summary has this many findings.
FINDINGS = 3


@dataclass(frozen=True)
class Question:
    """`measure` gives its estimate under any model's errors. A `set` of terms has only a joint p-value.

    `name` is that of a declared estimate, and `part` is the regressor that moves.
    """

    kind: Literal[
        "estimate",
        "coefficient",
        "average",
        "marginal",
        "long_run",
        "persistence",
        "difference",
        "event",
        "set",
    ]
    label: Text
    places: Sequence[int]
    measure: Callable[[report.Model], Coefficient]
    part: Part | None = None
    name: str = ""


_found: WeakKeyDictionary[report.Model, list[Question]] = WeakKeyDictionary()


def questions(model: report.Model) -> list[Question]:
    """The `focus`. Without one: the declared estimates, and then the terms that are likeliest to matter."""
    if model not in _found:
        _found[model] = _chosen(model)
    return _found[model]


def slope_places(model: report.Model) -> list[int]:
    return [at for at, t in enumerate(model.terms) if t.role == "coefficient" and t.name != INTERCEPT]


def coefficient_question(model: report.Model, place: int) -> Question:
    return Question("coefficient", model.terms[place].label, [place], lambda m: m.coefficients[place])


def _chosen(model: report.Model) -> list[Question]:
    interpreter_of = cache(partial(Interpreter, model))
    keys = {term.key: place for place, term in enumerate(model.terms)}
    declared = {row.term: _declared(model, row.term, interpreter_of) for row in model.estimates}
    wanted: list[str | int] = [key if key in declared else keys[key] for key in model.focus]
    most = len(wanted)
    if model.has_default_focus:
        wanted = [*declared, *([] if model.fit.findings else _ranked(model, interpreter_of) or [0])]
        most = max(FINDINGS, len(declared))
    chosen: list[Question] = []
    for each in wanted:
        if len(chosen) == most:
            break
        if isinstance(each, str):
            chosen.append(declared[each])
        elif not any(each in question.places for question in chosen):
            is_named = not model.has_default_focus
            chosen.append(_about(interpreter_of(model.terms[each].equation), each, is_named=is_named))
    return [
        replace(each, label=in_equation(each.label, model.terms[each.places[0]].equation, model))
        if each.places and not each.name
        else each
        for each in chosen
    ]


def _ranked(model: report.Model, interpreter_of: Callable[[str], Interpreter]) -> list[int]:
    """A design's own term comes first, then the first written, then by |t|. Controls for time come last."""
    sample, places = model.sample, slope_places(model)
    lagged, focus = outcome_lags(sample), set(model.focus)
    is_system = model.estimator.accepts.outcome == "several"
    controls = {*lagged, *(v for v in sample.predictors if v.inputs == (sample.data.time,))}
    first = set(sample.first_term)
    if first <= controls:
        first = set([v for v in sample.predictors if v not in controls][:1])
    opening = {model.terms[at].equation: at for at in reversed(places)}
    studied = {at for path in event_paths(model) if path.is_study for at in path.places}

    def rank(place: int) -> tuple[float, ...]:
        term = model.terms[place]
        interpreter, variables = interpreter_of(term.equation), {part.variable for part in term.parts}
        return (
            place in studied or interpreter.is_difference(place),
            term.endogenous and not variables <= controls,
            place == opening[term.equation] if is_system or not variables else variables == first,
            term.equation == model.terms[places[0]].equation,
            not (variables and variables <= controls - lagged.keys()),
            len(variables) > 1 or any(map(interpreter.is_interacted, variables)),
            term.key in focus or bool(model.estimates),
            abs(model.coefficients[place].statistic or 0),
        )

    indexes = {
        v for v in sample.predictors if v.is_factor and v.inputs in ((sample.data.unit,), (sample.data.time,))
    }
    # Dummies for units or periods are fixed effects by another name.
    wanted = [at for at in places if [part.variable in indexes for part in model.terms[at].parts] != [True]]
    return sorted(wanted or places, key=rank, reverse=True)


def _about(interpreter: Interpreter, place: int, *, is_named: bool) -> Question:
    """The question that this coefficient is a part of."""
    model, structure = interpreter.model, interpreter.structure
    plain = coefficient_question(model, place)
    if place not in structure.terms or not (parts := structure.terms[place].distinct):
        return plain
    if interpreter.is_difference(place):
        return replace(plain, kind="difference")
    study = study_of(interpreter, place)
    if study and (not is_named or {model.terms[at].key for at in study.places} <= set(model.focus)):
        return Question("event", study.label, study.places, partial(mean_effect, study))
    variables = [part.variable for part in parts]
    same = [
        at
        for at in structure.places_with(variables[0])
        if [part.variable for part in structure.terms[at].distinct] == variables
    ]
    keys = {model.terms[at].key for at in same}
    is_set = len(same) > 1 and any(part.level for part in parts)
    if is_set and (not is_named or (len(same) > FINDINGS and keys <= set(model.focus))):
        label = variables[0].label
        for other in variables[1:]:
            label = report.Phrase("model.interaction", first=label, second=other.label)
        is_factor = interpreter.is_known and len(parts) == 1 and parts[0].reference
        if is_factor and (contrasts := structure.contrasts(parts[0])):
            return Question("set", label, same, partial(_jointly, list(contrasts.values())), parts[0])
        return Question("set", label, same, partial(_jointly, [{at: 1.0} for at in same]))
    if not interpreter.is_known or (is_named and len(parts) > 1):
        return plain
    part = min(parts, key=interpreter.is_dummy)
    if structure.entangled(part.variable):
        return _marginal(interpreter, place) or plain
    if part.variable in outcome_lags(model.sample) and not is_named:
        return _persistence(interpreter, part) or plain
    return _average(interpreter, part) or _long_run(interpreter, part) or plain


def _average(interpreter: Interpreter, part: Part) -> Question | None:
    structure, variable = interpreter.structure, part.variable
    if structure.stands_alone(variable) or (weights := structure.average_weights(part)) is None:
        return None
    return Question("average", part.label, list(weights), partial(combination, weights=weights), part)


def _marginal(interpreter: Interpreter, place: int) -> Question | None:
    """For terms such as x and log(x), which cannot move apart."""
    column = interpreter.column_beneath(place)
    if column is None or interpreter.margins.get((column.name, None)) is None:
        return None
    terms = interpreter.structure.terms
    places = [at for at, term in terms.items() if any(column.name in p.variable.inputs for p in term.parts)]
    return Question("marginal", column.label, places, partial(_marginal_effect, column.name))


def _marginal_effect(name: str, model: report.Model) -> Coefficient:
    return next(each.row for each in average_marginal_effects(model) if each.row and each.name == name)


def _persistence(interpreter: Interpreter, part: Part) -> Question | None:
    """Several lags of the outcome say little one by one."""
    structure = interpreter.structure
    places = [at for each in structure.lags_of(part.variable) for at in structure.places_with(each)]
    measure = partial(combination, weights=dict.fromkeys(places, 1.0))
    return (
        Question("persistence", without_lags(part.variable).full_label, places, measure)
        if places[1:]
        else None
    )


def _long_run(interpreter: Interpreter, part: Part) -> Question | None:
    """Σβ over a regressor's lags, divided by 1 − Σρ where the outcome's own lags are regressors too."""
    structure, model, own = interpreter.structure, interpreter.model, outcome_lags(interpreter.sample)
    if part.variable in own or len(lags := structure.lags_of(part.variable)) < 2:
        return None
    series = without_lags(interpreter.outcome)
    if not all(without_lags(each) == series and structure.stands_alone(each) for each in own):
        return None
    places, feedback = (
        [at for variable in each for at in structure.places_with(variable)] for each in (lags, own)
    )
    if feedback and (model.coef[feedback].sum() >= 1 or not interpreter.is_direct):
        return None
    label = without_lags(lags[0]).full_label if periods_back(lags[0]) else lags[0].label
    return Question("long_run", label, places, partial(_multiplier, places, feedback), Part(lags[0]))


def _multiplier(places: Sequence[int], feedback: Sequence[int], model: report.Model) -> Coefficient:
    if not feedback:
        return combination(model, dict.fromkeys(places, 1.0))
    total, left = model.coef[list(places)].sum(), 1 - model.coef[list(feedback)].sum()
    gradient = np.zeros(len(model.coef))
    gradient[list(places)], gradient[list(feedback)] = 1 / left, total / left**2
    quantity = model.inference.quantity(
        float(total / left),
        gradient,
        lambda draws: draws[list(places)].sum(axis=0) / (1 - draws[list(feedback)].sum(axis=0)),
    )
    return model.inference.row("", quantity)


def _jointly(combinations: Sequence[Mapping[int, float]], model: report.Model) -> Coefficient:
    return Coefficient("", float("nan"), None, None, joint_p_value(model, combinations), None, None)


def _declared(model: report.Model, name: str, interpreter_of: Callable[[str], Interpreter]) -> Question:
    """One that is a long-run sum is read as that, and stands for its terms."""
    measure = partial(_estimate, name, model.definitions)
    value, gradient, _ = model.algebra.function(model.definitions[name])
    for place in np.flatnonzero(gradient).tolist():
        term = model.terms[place]
        interpreter = interpreter_of(term.equation)
        if interpreter.is_known and len(term.parts) == 1 and term.role == "coefficient":
            found = _long_run(interpreter, term.parts[0])
            if found and np.isclose(found.measure(model).estimate, value, rtol=1e-9, atol=0):
                return replace(found, label=name, measure=measure, name=name)
    return Question("estimate", name, (), measure, name=name)


def _estimate(name: str, definitions: Mapping[str, str], model: report.Model) -> Coefficient:
    return model.inference.row(name, model.inference.quantity(*model.algebra.function(definitions[name])))


def row_label(question: Question) -> Text:
    """Its name in a table or a note, which says what was worked out."""
    is_plain = question.name or question.kind == "coefficient"
    return question.label if is_plain else phrase(f"question.{question.kind}", of=question.label)


def others(model: report.Model) -> Iterator[Question]:
    """The single slopes that no question covers."""
    covered = {place for question in questions(model) for place in question.places}
    for place in slope_places(model):
        term = model.terms[place]
        is_single = all(len(model.sample.levels.get(part.variable, ())) < 3 for part in term.parts)
        if place not in covered and is_single:
            question = coefficient_question(model, place)
            yield replace(question, label=in_equation(term.label, term.equation, model))

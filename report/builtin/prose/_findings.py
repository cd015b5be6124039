"""The answer to each of a model's questions, in words."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import report
from report.builtin.prose._events import event_reading, study_of
from report.builtin.prose._focus import estimate_reading
from report.builtin.prose._interpreter import Interpreter, Reading, spans_zero
from report.builtin.prose._questions import Question, questions
from report.builtin.prose._readings import factor, joint_verdict, read, through_all_terms
from report.builtin.prose._scales import phrase
from report.builtin.prose._several_terms import average, difference, interaction, is_about_a_column
from report.kits.stats import Coefficient, outcome_lags
from report.kits.text import Text, figure

_MOST_INTERACTIONS = 2


def finding_of_each(model: report.Model) -> list[list[Text]]:
    """An interaction, or a ready-made product, is told once, under the first of its variables."""
    told: set[int] = set()
    found: list[list[Text]] = []
    for question in questions(model):
        answer, *rest = _finding(question, model, told)
        earlier = [each for said in found for each in said if is_about_a_column(each)]
        found.append([answer, *(each for each in rest if each not in earlier)])
        told.update(question.places)
    return found


def _finding(question: Question, model: report.Model, told: set[int]) -> list[Text]:
    if question.kind == "estimate":
        return [*estimate_reading(question.measure(model), model.confidence).finding]
    place = question.places[0]
    interpreter = Interpreter(model, model.terms[place].equation, cites_p=True)
    if question.kind == "set":
        return _of_set(question, interpreter)
    if question.kind == "persistence":
        row = question.measure(model)
        values = {"value": figure(row.estimate), "interval": interpreter.plain_interval(row)}
        return [phrase("long_run.persistence", count=len(question.places), **values)]
    if question.kind == "marginal":
        row = question.measure(model)
        said = [through_all_terms(interpreter, question.label, row)]
        reading = Reading(question.label, question.places, said, is_uncertain=spans_zero(row))
    elif question.kind == "long_run":
        reading = _long_run(question, interpreter)
    elif question.kind == "average":
        reading = _average(question, interpreter, told)
    elif question.kind == "event" and (study := study_of(interpreter, place)):
        reading = event_reading(interpreter, study, [test.p_value for test in model.tests if test.caution])
    elif question.kind == "difference":
        reading = difference(interpreter, place)
    else:
        reading = read(interpreter, place)
    sentences: list[Text] = [*reading.finding]
    if reading.is_uncertain:
        sentences.insert(1, phrase("change.uncertain"))
    if (plain := association(question, model)) is not None:
        step = interpreter.step(model.terms[place].parts[0])
        size = interpreter.scale.figure(plain.estimate * step.size, exact=not step.is_percent)
        sentences.append(phrase("causal.association", amount=interpreter.scale.amount(size)))
    return sentences


def _average(question: Question, interpreter: Interpreter, told: set[int]) -> Reading:
    assert question.part is not None
    structure = interpreter.structure
    reading = average(interpreter, question.part, question.measure(interpreter.model))
    products = [at for at in question.places if len(structure.terms[at].distinct) == 2 and at not in told]
    varies = [interaction(interpreter, at, question.part.variable) for at in products]
    said = [each.finding[0] for each in varies if each] if len(products) <= _MOST_INTERACTIONS else []
    return replace(reading, finding=[*reading.finding, *said])


def _long_run(question: Question, interpreter: Interpreter) -> Reading:
    assert question.part is not None
    row, step = question.measure(interpreter.model), interpreter.step(question.part, is_timed=False)
    key = "dynamic" if outcome_lags(interpreter.sample) else "sum"
    sentences = [
        interpreter.change(step, row, [], key="long_run"),
        phrase(f"long_run.{key}", count=len(question.places), value=figure(row.estimate)),
    ]
    return Reading(question.label, question.places, sentences, is_uncertain=spans_zero(row))


def _of_set(question: Question, interpreter: Interpreter) -> list[Text]:
    model, places = interpreter.model, question.places
    if question.part:
        reading = factor(interpreter, question.part, interpreter.structure.contrasts(question.part))
        return [*reading.finding, *reading.details]
    low, *_, high = sorted(places, key=lambda at: model.coef[at])
    ends = {"lowest": model.terms[low].label, "highest": model.terms[high].label}
    values = {"low": figure(model.coef[low]), "high": figure(model.coef[high]), "count": len(places)}
    return [
        phrase("set.range", **ends, **values),
        *joint_verdict("set", question.measure(model).p_value, model),
    ]


_plain: WeakKeyDictionary[report.Model, dict[str, Coefficient]] = WeakKeyDictionary()


def association(question: Question, model: report.Model) -> Coefficient | None:
    """An instrumented term's coefficient by least squares, on the same rows and with the same errors."""
    sample = model.sample
    if question.kind != "coefficient" or not (sample.instruments and model.line and model.is_tested):
        return None
    term = model.terms[question.places[0]]
    if not term.endogenous or len(term.parts) != 1:
        return None
    if model not in _plain:
        terms = [replace(each, endogenous=False) for each in sample.terms]
        try:
            plain = model.with_columns(terms, lambda: (replace(block, Z=None) for block in sample.blocks()))
        except (report.NotApplicable, report.ReportError):
            return None
        _plain[model] = {row.key: row for row in plain.coefficients}
    return _plain[model].get(term.key)

"""An event study by regression, read as one finding: the mean effect after treatment, and the test before."""

from collections.abc import Collection

import report
from report.builtin.prose._interpreter import Interpreter, Reading, combination, doubt, spans_zero
from report.builtin.prose._scales import Increment
from report.kits.adoption import EventPath, event_paths
from report.kits.stats import Coefficient
from report.kits.text import p_equals


def study_of(interpreter: Interpreter, place: int) -> EventPath | None:
    """The event study that this coefficient belongs to."""
    paths = event_paths(interpreter.model) if interpreter.is_known else ()
    return next((path for path in paths if path.is_study and place in path.places), None)


def mean_effect(path: EventPath, model: report.Model) -> Coefficient:
    return combination(model, dict.fromkeys(path.after, 1 / len(path.after)))


def event_reading(interpreter: Interpreter, path: EventPath, told: Collection[float | None] = ()) -> Reading:
    """`told` are the p-values of tests that the reader is cautioned about anyway."""
    model, row = interpreter.model, mean_effect(path, interpreter.model)
    _, *partners = model.terms[path.places[0]].parts
    doses = [p for p in partners if p.variable.type != "logical" and not interpreter.is_dummy(p)]
    finding = [
        interpreter.change(Increment(""), row, [], key="effect"),
        *(_phrase("dose", of=part.label) for part in doses),
        _phrase("mean", count=len(path.after)),
        _phrase("causal"),
    ]
    if path.before and (p_value := _pretrend(path, model)) is not None and p_value not in told:
        verdict = "rejects" if p_value < 1 - model.confidence else "passes"
        finding.append(_phrase(verdict, count=len(path.before), p=p_equals(p_value)))
    if path.is_relative:
        finding.append(_phrase("staggered"))
    return Reading(path.label, path.places, finding, doubt(row), spans_zero(row))


def _pretrend(path: EventPath, model: report.Model) -> float | None:
    try:
        return model.test_zero(path.before).p_value
    except report.NotApplicable:
        return None


def _phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"did.study.{key}", **values)

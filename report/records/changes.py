"""What moved between two builds of one report."""

import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from typing import TypeVar

from report.records.document import Number
from report.records.drift import SMALLEST_MOVE, estimate_series
from report.records.formatting import format_number
from report.records.results import Coefficient, ColumnSummary, Results, TestOutcome
from report.text.phrases import Phrase, Text, Words

_Row = TypeVar("_Row", Coefficient, TestOutcome)
#: A p-value that crosses the level must change by this factor to count.
_CLEAR_FLIP = 3
#: Differences below this, relative to the value or to its standard error, are rounding.
_ROUNDING = 1e-8


@dataclass(frozen=True)
class Shift:
    """One estimate, in both builds. `model` and `label` are for readers."""

    model: str
    label: str
    before: Coefficient
    after: Coefficient

    @property
    def difference(self) -> float | None:
        # An estimate that was undefined is stored as null.
        if not (_is_number(self.before.estimate) and _is_number(self.after.estimate)):
            return None
        return self.after.estimate - self.before.estimate

    @property
    def in_standard_errors(self) -> float | None:
        """By the earlier build's standard error."""
        scale = self.before.std_error
        return self.difference / scale if self.difference is not None and scale else None

    @property
    def moved(self) -> bool:
        scale = self.before.std_error or 0.0
        return _differ(self.before.estimate, self.after.estimate, scale) or _differ(
            self.before.std_error, self.after.std_error
        )


@dataclass(frozen=True)
class Changes:
    """`inputs` tells what differs in the data and the spec, and `findings` what that did to the conclusions.

    `shifts` holds each estimate of the focus that moved, the largest move first.
    """

    inputs: tuple[Phrase, ...] = ()
    findings: tuple[Phrase, ...] = ()
    shifts: tuple[Shift, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.inputs or self.findings or self.shifts)


def compare_results(before: Results, after: Results, large_shift: float = SMALLEST_MOVE) -> Changes:
    """What moved between two builds of one report. Only an estimate that moved can flip a verdict."""
    findings, shifts = list(structure_changes(before, after)), []
    for model, row, name in focus_of(after):
        for was in estimate_series([before], model, row.key):
            label = after.models[model].label if model else _across(after)
            shift = Shift(label, term_label(after, model, row), was.row, row)
            shifts += [shift] * bool(shift.moved)
            if shift.moved and (size := shift.in_standard_errors) and abs(size) >= large_shift:
                findings += [
                    move_sentence(name, was.row, row, size),
                    *flips(name, was.row, row, after.confidence),
                ]
    findings += [*_test_findings(before, after), *_expectation_findings(before, after)]
    shifts.sort(key=lambda shift: -abs(shift.in_standard_errors or 0))
    inputs = (*_spec_changes(before, after), *_data_changes(before, after))
    return Changes(inputs, tuple(findings), tuple(shifts))


def focus_of(results: Results) -> Iterator[tuple[str, Coefficient, Text]]:
    """The model, the row and the readers' name of each estimate in focus. One across models has no model."""
    for row in results.estimates:
        yield "", row, row.term
    for name, model in results.models.items():
        for row in model.focus_rows:
            label = term_label(results, name, row)
            several = Phrase("changes.in_model", term=label, model=model.label)
            yield name, row, several if len(results.models) > 1 else label


def term_label(results: Results, model: str, row: Coefficient) -> str:
    label = results.models[model].label_of(row.term) if model else row.term
    return f"{row.equation}: {label}" if row.equation else label


def _spec_changes(before: Results, after: Results) -> Iterator[Phrase]:
    old, new = before.provenance, after.provenance
    if old.spec_sha256 != new.spec_sha256:
        yield Phrase("changes.spec_edited")
    for name, value in new.params.items():
        was, now = _param_text(old.params.get(name, value)), _param_text(value)
        if name != "run_date" and was != now:
            yield Phrase("changes.param", name=name, before=was, after=now)


def _param_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _data_changes(before: Results, after: Results) -> Iterator[Phrase]:
    old, new = before.dataset, after.dataset
    if gained := new.rows - old.rows:
        key = "changes.rows_added" if gained > 0 else "changes.rows_removed"
        yield Phrase(key, count=abs(gained), before=old.rows, after=new.rows)
    elif before.provenance.data != after.provenance.data:
        # The source's digest alone proves nothing: it also covers other regions' rows, and unused columns.
        revised = [
            name
            for name, column in new.columns.items()
            if name in old.columns and _summaries_differ(old.columns[name], column)
        ]
        if revised:
            yield Phrase("changes.revised", columns=revised)


def _summaries_differ(before: ColumnSummary, after: ColumnSummary) -> bool:
    scale = before.sd or 0.0
    return any(
        _differ(old, new, scale) if isinstance(old, float) or isinstance(new, float) else old != new
        for old, new in zip(astuple(before), astuple(after), strict=True)
    )


def structure_changes(before: Results, after: Results) -> Iterator[Phrase]:
    """Models and groups that came or went, changed formulas, and terms of the focus that are gone."""
    old_names, new_names = ({name: m.label for name, m in each.models.items()} for each in (before, after))
    for how, present, absent in (("added", new_names, old_names), ("removed", old_names, new_names)):
        if labels := [label for name, label in present.items() if name not in absent]:
            yield Phrase(f"changes.models_{how}", names=labels)
    for name, new in after.models.items():
        if (old := before.models.get(name)) is None:
            continue
        if (old.formula, old.estimator) != (new.formula, new.estimator):
            was, now = (f"{model.formula} ({model.estimator})" for model in (old, new))
            yield Phrase("changes.respecified", model=new.label, before=was, after=now)
        kept = {row.key for row in (*new.coefficients, *new.auxiliary, *new.estimates)}
        if gone := [old.label_of(row.term) for row in old.focus_rows if row.key not in kept]:
            yield Phrase("changes.terms_removed", model=new.label, names=gone)


def move_sentence(name: Text, before: Coefficient, after: Coefficient, size: float) -> Phrase:
    """`size` is the move in standard errors."""
    key = ("changes.rose" if size > 0 else "changes.fell") + "_past_zero" * bool(
        before.estimate * after.estimate < 0
    )
    was, now = (format_number(Number(row.estimate)) for row in (before, after))
    return Phrase(key, term=name, before=was, after=now, size=format_number(Number(abs(size), digits=2)))


def flips(name: Text, before: Coefficient, after: Coefficient, confidence: float) -> Iterator[Phrase]:
    """That an estimate has come or ceased to be significant."""
    if verdict := _flip(before.p_value, after.p_value, confidence):
        key = "changes.now_significant" if verdict > 0 else "changes.no_longer_significant"
        yield Phrase(key, term=name, **_p_values(before, after, confidence))


def _test_findings(before: Results, after: Results) -> Iterator[Phrase]:
    families = [(_across(after), before.tests, after.tests)] + [
        (model.label, before.models[name].tests, model.tests)
        for name, model in after.models.items()
        if name in before.models
    ]
    for label, old, new in families:
        earlier = {(test.id, test.null): test for test in old}
        for now in new:
            was = earlier.get((now.id, now.null))
            if was and (verdict := _flip(was.p_value, now.p_value, after.confidence)):
                key = "changes.now_rejects" if verdict > 0 else "changes.no_longer_rejects"
                yield Phrase(
                    key, model=label, test=now.title or now.id, **_p_values(was, now, after.confidence)
                )


def _across(results: Results) -> str:
    return Words(results.language)("several.changes_name")


def _expectation_findings(before: Results, after: Results) -> Iterator[Phrase]:
    held = {expectation.condition: expectation.holds for expectation in before.expectations}
    for expectation in after.expectations:
        if held.get(expectation.condition, expectation.holds) != expectation.holds:
            key = "changes.now_holds" if expectation.holds else "changes.no_longer_holds"
            yield Phrase(key, condition=expectation.condition)


def _flip(before: float | None, after: float | None, confidence: float) -> int:
    """1 if the null hypothesis has clearly come to be rejected, -1 if it has clearly ceased to be."""
    if before is None or after is None or not max(before, after) >= _CLEAR_FLIP * min(before, after):
        return 0
    return int(after < 1 - confidence) - int(before < 1 - confidence)


def _p_values(before: _Row, after: _Row, confidence: float) -> dict[str, str]:
    was, now = (format_number(Number(row.p_value, "p_value")) for row in (before, after))
    return {"before": was, "after": now, "level": format_number(Number(round(1 - confidence, 12), "percent"))}


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _differ(before: float | None, after: float | None, scale: float = 0.0) -> bool:
    if before is None or after is None or not (_is_number(before) and _is_number(after)):
        return _is_number(before) != _is_number(after)
    return not math.isclose(before, after, rel_tol=1e-12 if scale else _ROUNDING, abs_tol=_ROUNDING * scale)

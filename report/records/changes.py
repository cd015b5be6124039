"""What moved between two builds of one report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import TypeVar

from report.records.document import Number
from report.records.formatting import format_number
from report.records.results import Coefficient, ColumnSummary, ModelResults, Results, TestOutcome
from report.text.phrases import Phrase, Words

_Row = TypeVar("_Row", Coefficient, TestOutcome)
#: An estimate that moves by this many standard errors is worth a sentence.
LARGE_SHIFT = 1.0
#: Differences below this, relative to the value or to its standard error, are rounding.
_ROUNDING = 1e-8


@dataclass(frozen=True)
class Shift:
    """One estimate, in both builds. `label` is its term's."""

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

    @property
    def sign_flipped(self) -> bool:
        return self.difference is not None and self.moved and self.before.estimate * self.after.estimate < 0


@dataclass(frozen=True)
class Changes:
    """`inputs` tells what differs in the data and the spec, and `findings` what that did to the conclusions.

    `shifts` holds every estimate that moved, the largest move first.
    """

    inputs: tuple[Phrase, ...] = ()
    findings: tuple[Phrase, ...] = ()
    shifts: tuple[Shift, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.inputs or self.findings or self.shifts)


def compare_results(before: Results, after: Results, large_shift: float = LARGE_SHIFT) -> Changes:
    """What moved between two builds of one report."""
    level = round(1 - after.confidence, 12)
    findings = list(_came_and_went("model", list(before.models), list(after.models)))
    across = Words(after.language)("several.changes_name")
    joint = [Shift(across, now.term, was, now) for was, now in _paired(before.estimates, after.estimates)]
    shifts = [shift for shift in joint if shift.moved]
    findings += [phrase for shift in joint for phrase in _estimate_findings(shift, level, large_shift)]
    findings += _test_findings(across, before.tests, after.tests, level)
    for name, new in after.models.items():
        if (old := before.models.get(name)) is None:
            continue
        pairs = [*_paired(old.coefficients, new.coefficients), *_paired(old.estimates, new.estimates)]
        own = [
            Shift(name, f"{now.equation}: " * bool(now.equation) + new.label_of(now.term), was, now)
            for was, now in pairs
        ]
        shifts += [shift for shift in own if shift.moved]
        findings += _model_findings(name, old, new, level)
        # The index and a notice show only the first few, and an intercept is of least interest.
        own.sort(key=lambda shift: shift.after.term == "(Intercept)")
        findings += [phrase for shift in own for phrase in _estimate_findings(shift, level, large_shift)]
    findings += _expectation_findings(before, after)
    shifts.sort(key=lambda shift: -abs(shift.in_standard_errors or 0))
    inputs = (*_spec_changes(before, after), *_data_changes(before, after))
    return Changes(inputs, tuple(findings), tuple(shifts))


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


def _model_findings(name: str, old: ModelResults, new: ModelResults, level: float) -> Iterator[Phrase]:
    if (old.formula, old.estimator) != (new.formula, new.estimator):
        before, after = (f"{model.formula} ({model.estimator})" for model in (old, new))
        yield Phrase("changes.respecified", model=name, before=before, after=after)
    old_terms, new_terms = ([row.key for row in model.coefficients] for model in (old, new))
    yield from _came_and_went("term", old_terms, new_terms, model=name)
    yield from _test_findings(name, old.tests, new.tests, level)


def _test_findings(
    name: str, before: Sequence[TestOutcome], after: Sequence[TestOutcome], level: float
) -> Iterator[Phrase]:
    for was, now in _paired(before, after):
        if verdict := _flip(was.p_value, now.p_value, level):
            key = "changes.now_rejects" if verdict > 0 else "changes.no_longer_rejects"
            yield Phrase(key, model=name, test=now.title or now.id, **_p_values(was, now, level))


def _estimate_findings(shift: Shift, level: float, large_shift: float) -> Iterator[Phrase]:
    names = {"model": shift.model, "term": shift.label}
    before, after = (format_number(Number(row.estimate)) for row in (shift.before, shift.after))
    if shift.moved and (size := shift.in_standard_errors) and abs(size) >= large_shift:
        key = ("changes.rose" if size > 0 else "changes.fell") + "_past_zero" * shift.sign_flipped
        yield Phrase(
            key, before=before, after=after, size=format_number(Number(abs(size), digits=2)), **names
        )
    elif shift.sign_flipped:
        yield Phrase("changes.sign_flipped", before=before, after=after, **names)
    if verdict := _flip(shift.before.p_value, shift.after.p_value, level):
        key = "changes.now_significant" if verdict > 0 else "changes.no_longer_significant"
        yield Phrase(key, **names, **_p_values(shift.before, shift.after, level))


def _expectation_findings(before: Results, after: Results) -> Iterator[Phrase]:
    held = {expectation.condition: expectation.holds for expectation in before.expectations}
    for expectation in after.expectations:
        if held.get(expectation.condition, expectation.holds) != expectation.holds:
            key = "changes.now_holds" if expectation.holds else "changes.no_longer_holds"
            yield Phrase(key, condition=expectation.condition)


def _came_and_went(what: str, before: Sequence[str], after: Sequence[str], **values: str) -> Iterator[Phrase]:
    for how, present, absent in (("added", after, set(before)), ("removed", before, set(after))):
        if names := [name for name in present if name not in absent]:
            yield Phrase(f"changes.{what}s_{how}", names=names, **values)


def _paired(before: Sequence[_Row], after: Sequence[_Row]) -> list[tuple[_Row, _Row]]:
    def identity(row: Coefficient | TestOutcome) -> object:
        return row.key if isinstance(row, Coefficient) else (row.id, row.null)

    earlier = {identity(row): row for row in before}
    return [(earlier[identity(row)], row) for row in after if identity(row) in earlier]


def _flip(before: float | None, after: float | None, level: float) -> int:
    """1 if the null hypothesis has come to be rejected, -1 if it has ceased to be."""
    if before is None or after is None or math.isnan(after):
        return 0
    return int(after < level) - int(before < level)


def _p_values(before: _Row, after: _Row, level: float) -> dict[str, str]:
    was, now = (format_number(Number(row.p_value, "p_value")) for row in (before, after))
    return {"before": was, "after": now, "level": format_number(Number(level, "percent"))}


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _differ(before: float | None, after: float | None, scale: float = 0.0) -> bool:
    if before is None or after is None or not (_is_number(before) and _is_number(after)):
        return _is_number(before) != _is_number(after)
    return not math.isclose(before, after, rel_tol=1e-12 if scale else _ROUNDING, abs_tol=_ROUNDING * scale)

"""One row of the audit of assumptions, and the verdict that a test gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

import report
from report.kits.stats import (
    Tester,
    TestOutcome,
)
from report.kits.text import Text

Verdict: TypeAlias = Literal[
    "rejected",
    "doubtful",
    "not_rejected",
    "remedied",
    "minor",
    "allowed",
    "untestable",
    "untested",
    "not_assumed",
    "met",
    "cointegrated",
]


@dataclass(frozen=True)
class Check:
    """`remedy` is a line of spec, and `is_applied` says that the model has it already.

    `remedy_key` names the same remedy in words, for readers.
    """

    name: str
    verdict: Verdict
    remedy: str = ""
    remarks: Sequence[Text] = ()
    test: report.TestResult | TestOutcome | None = None
    is_applied: bool = False
    own_label: Text = ""
    remedy_key: str = ""

    @property
    def label(self) -> Text:
        return self.own_label or phrase(f"name.{self.name}")


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"assumptions.{key}", **values)


def test_of(name: str, test: str, model: report.Model, run_test: Tester) -> report.TestResult | TestOutcome:
    """The model's own test of an assumption comes first, so that a report never shows two p-values for it."""
    return next((each for each in model.tests if each.checks == name), None) or run_test(model, test)


def tested(name: str, test: str, remedy: str, model: report.Model, run_test: Tester) -> Check:
    run = partial(test_of, name, test, model, run_test)
    return judged(name, remedy, run, model, phrase(f"{name}.rejected"))


def judged(
    name: str,
    remedy: str,
    run: Callable[[], report.TestResult | TestOutcome],
    model: report.Model,
    if_rejected: Text,
) -> Check:
    try:
        result = run()
    except report.NotApplicable as refusal:
        return Check(name, "untested", remedy, [phrase("declined", reason=refusal.reason)])
    if result.p_value is None:
        return Check(name, "untested", remedy, test=result)
    if result.p_value < 1 - model.confidence:
        return Check(name, "rejected", remedy, [if_rejected] if if_rejected else [], result)
    return Check(name, "not_rejected", remedy, test=result)

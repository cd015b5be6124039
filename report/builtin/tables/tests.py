from collections.abc import Sequence

import report
from report.kits.stats import TestOutcome
from report.kits.tables import Cell, distribution_text, null_text, sample_note
from report.kits.text import percent, suggest


@report.output
def tests(words: report.Words, *, model: report.Model, keep: list[str] | None = None) -> report.Table:
    """A model's tests: each null hypothesis, its statistic and p-value, and the verdict in words.

    The level is 1 − `confidence`. `keep` lists the ids or names of the tests to show.

    Example:
        tests: {model: keynes, keep: [breusch_pagan]}
    """
    if not model.tests:
        raise report.NotApplicable("it has no tests", "List some under the model's `tests`.")
    shown = model.tests if keep is None else [test for name in keep for test in _named(name, model)]
    nulls = [null_text(test, model, words) for test in shown]
    notes = [words("tables.tests.covariance", value=model.covariance.label), sample_note(model, words)]
    return tests_table(shown, nulls, model.confidence, words("tables.tests.title"), notes, words)


def tests_table(
    shown: Sequence[TestOutcome],
    nulls: Sequence[str],
    confidence: float,
    title: str,
    last_notes: Sequence[str],
    words: report.Words,
) -> report.Table:
    level = round(1 - confidence, 10)
    verdicts = [_verdict(test, level) for test in shown]
    rows: list[list[Cell]] = [
        [
            test.title,
            null,
            distribution_text(test.distribution, test.df),
            report.Number(test.statistic, decimals=3),
            report.Number(test.p_value, "p_value"),
            words(f"tables.tests.{verdict}"),
        ]
        for test, null, verdict in zip(shown, nulls, verdicts, strict=True)
    ]
    header = [words("tables.tests.test"), words("tables.tests.null"), words("tables.tests.statistic")]
    header += [
        words("tables.tests.value"),
        words("tables.p_value"),
        words("tables.tests.at", level=percent(level)),
    ]
    notes = [words("tables.tests.caution")] if "not_rejected" in verdicts else []
    notes += dict.fromkeys(
        words("model.group", label=test.title, group=test.note) for test in shown if test.note
    )
    return report.Table(header, rows, title, [*notes, *last_notes])


def _named(name: str, model: report.Model) -> list[TestOutcome]:
    if found := [test for test in model.tests if name in (test.id, test.name)]:
        return found
    remedy = suggest(name, (test.id for test in model.tests), "tests")
    raise report.ReportError(f"`{model.name}` has no test `{name}`", remedy)


def _verdict(test: TestOutcome, level: float) -> str:
    return "no_verdict" if test.p_value is None else "rejected" if test.p_value < level else "not_rejected"

from collections.abc import Mapping, Sequence
from typing import Annotated, TypeAlias

from pydantic import Field

import report

_SENTENCES = 20
_ROWS = 40
#: By model and term.
_Labels: TypeAlias = Mapping[tuple[str, str], report.Text]


@report.output
def changes(
    results: report.Results,
    previous: report.Results | None,
    fitted_models: Sequence[report.Model],
    words: report.Words,
    *,
    threshold: Annotated[float, Field(ge=0)] = 1.0,
) -> list[report.Element]:
    """What moved since the previous build: the data, the estimates, their signs and the tests' verdicts.

    The previous build is the results.json in the output folder, or a scheduled job's last run.
    An estimate gets a sentence if it moved by `threshold` standard errors or more.
    The table has the smaller moves too.

    Example:
        outputs:
          - changes: {threshold: 0.5}
    """
    if previous is None:
        return [report.Prose(words.markdown("changes.first"))]
    date = previous.provenance.run_date
    since = report.Phrase("changes.build_of", date=date) if date else report.Phrase("changes.previous_build")
    found = report.compare_results(previous, results, threshold)
    if not found:
        return [report.Prose(words.markdown("changes.nothing", since=since))]
    findings = found.findings or [
        report.Phrase("changes.steady", threshold=f"{threshold:g}", count=threshold)
    ]
    sentences = [*found.inputs, *(findings[:_SENTENCES] if results.models or found.findings else ())]
    if len(findings) > _SENTENCES:
        sentences.append(report.Phrase("changes.more", count=len(findings) - _SENTENCES))
    labels = {(model.name, term.name): term.label for model in fitted_models for term in model.terms}
    items = "\n".join(f"- {_sentence(each, labels, words)}" for each in sentences)
    prose = report.Prose(f"{words.markdown('changes.lead', since=since)}\n\n{items}")
    return [prose, _table(found.shifts, labels, words)] if found.shifts else [prose]


def _sentence(phrase: report.Phrase, labels: _Labels, words: report.Words) -> report.Markdown:
    values = dict(phrase.values)
    if label := labels.get((str(values.get("model")), str(values.get("term")))):
        values["term"] = label
    return words.markdown(phrase.key, **values)


def _table(shifts: Sequence[report.Shift], labels: _Labels, words: report.Words) -> report.Table:
    columns = ("model", "term", "before", "after", "difference", "in_standard_errors")
    rows: list[Sequence[report.Cell]] = [
        [
            shift.model,
            words.text(labels.get((shift.model, shift.after.term), shift.after.term)),
            report.Number(shift.before.estimate),
            report.Number(shift.after.estimate),
            report.Number(shift.difference),
            report.Number(shift.in_standard_errors, decimals=2),
        ]
        for shift in shifts[:_ROWS]
    ]
    notes = [words("changes.table.note")]
    if len(shifts) > _ROWS:
        notes.append(words("changes.table.largest", shown=_ROWS, total=len(shifts)))
    header = [words(f"changes.table.{column}") for column in columns]
    return report.Table(header, rows, words("changes.table.title"), notes, stub_columns=2)

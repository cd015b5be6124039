from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

import report
from report.kits.tables import Cell, Element, Shift, compare_results, drift_sentence, focus_moves, is_drift
from report.kits.text import bullets, paragraph

_SENTENCES = 20
_ROWS = 40


@report.output
def changes(
    results: report.Results,
    previous: report.Results | None,
    earlier: Sequence[report.Results],
    words: report.Words,
    *,
    threshold: Annotated[float, Field(ge=0)] = 1.0,
) -> list[Element]:
    """What moved since the previous build: the data, the estimates in `focus` and the tests' verdicts.

    The previous build is the results.json in the output folder, or a scheduled job's last run.
    An estimate gets a sentence if it moved by `threshold` standard errors or more.
    The table has the smaller moves too. In a schedule it also tells of slow drift.

    Example:
        outputs:
          - changes: {threshold: 0.5}
    """
    if previous is None:
        return [report.Prose(words.markdown("changes.first"))]
    date = previous.provenance.run_date
    since = report.Phrase("changes.build_of", date=date) if date else report.Phrase("changes.previous_build")
    found = compare_results(previous, results, threshold)
    if not found:
        return [report.Prose(words.markdown("changes.nothing", since=since))]
    moves = list(focus_moves(earlier or [previous], results))
    findings = [*found.findings, *(drift_sentence(*each) for each in moves if is_drift(each[1], previous))]
    if not moves and any(abs(shift.in_standard_errors or 0) >= threshold for shift in found.shifts):
        findings += [report.Phrase("changes.by_chance")] * (results.dataset.rows != previous.dataset.rows)
    findings = findings or [report.Phrase("changes.steady", threshold=f"{threshold:g}", count=threshold)]
    sentences = [*found.inputs, *(findings[:_SENTENCES] if results.models or found.findings else ())]
    if len(findings) > _SENTENCES:
        sentences.append(report.Phrase("changes.more", count=len(findings) - _SENTENCES))
    items = bullets(paragraph([each], words) for each in sentences).markdown
    prose = report.Prose(f"{words.markdown('changes.lead', since=since)}\n\n{items}")
    return [prose, _table(found.shifts, words)] if found.shifts else [prose]


def _table(shifts: Sequence[Shift], words: report.Words) -> report.Table:
    columns = ("model", "term", "before", "after", "difference", "in_standard_errors")
    rows: list[Sequence[Cell]] = [
        [
            shift.model,
            shift.label,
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

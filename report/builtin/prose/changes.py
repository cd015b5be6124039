from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

import report
from report.kits.tables import Cell, Element, Shift, compare_results
from report.kits.text import bullets, paragraph

_SENTENCES = 20
_ROWS = 40


@report.output
def changes(
    results: report.Results,
    previous: report.Results | None,
    words: report.Words,
    *,
    threshold: Annotated[float, Field(ge=0)] = 1.0,
) -> list[Element]:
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
    found = compare_results(previous, results, threshold)
    if not found:
        return [report.Prose(words.markdown("changes.nothing", since=since))]
    findings = found.findings or [
        report.Phrase("changes.steady", threshold=f"{threshold:g}", count=threshold)
    ]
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

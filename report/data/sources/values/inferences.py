"""Says what was inferred about the columns, for the report's account of its sample."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from report.data.sources.values.columns import ColumnReader
from report.data.sources.values.numerals import ACCOUNTING, SCALES
from report.text.phrases import Phrase, Text

_LISTED = 6


def inferences(columns: Sequence[ColumnReader], written_names: Sequence[str]) -> Iterator[Text]:
    marks = sum((column.missing_marks for column in columns), Counter[str]())
    if marks:
        yield Phrase("sources.missing", count=marks.total(), marks=_quoted(sorted(marks)))
    stripped = {mark for column in columns for mark in column.stripped} - {ACCOUNTING, *SCALES}
    findings: dict[str, Callable[[ColumnReader], object]] = {
        "unnamed": lambda column: not written_names[column.position],
        "na_as_text": lambda column: column.has_na_as_text,
        "decimal_comma": lambda column: column.has_decimal_commas,
        "thousands": lambda column: column.has_thousands,
        "stripped": lambda column: column.stripped & stripped,
        "accounting": lambda column: ACCOUNTING in column.stripped,
        "scaled": lambda column: column.stripped & SCALES.keys(),
        "day_first": lambda column: _date_order(column) == "%d",
        "month_first": lambda column: _date_order(column) == "%m",
    }
    for key, applies in findings.items():
        if names := [column.name for column in columns if applies(column)]:
            yield Phrase(
                f"sources.{key}", count=len(names), columns=listed(names), marks=_quoted(sorted(stripped))
            )


def listed(items: Sequence[Text]) -> list[Text]:
    """The first few, and how many more."""
    if len(items) <= _LISTED:
        return list(items)
    return [*items[: _LISTED - 1], Phrase("sources.more", count=len(items) - _LISTED + 1)]


def _quoted(marks: Sequence[str]) -> list[Text]:
    return [Phrase("sources.quoted", text=mark) for mark in marks]


def _date_order(column: ColumnReader) -> str:
    layout = column.plan.layout
    return "" if layout is None or isinstance(layout, str) else layout.date_format[:2]

"""What a scheduled run adds to its results, for notices: the summary as plain text, and counts for alerts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import polars as pl

from report.pipeline.findings import Findings
from report.pipeline.outputs import declared_elements, elements_of
from report.pipeline.records import time_as_number
from report.records.document import Callout, Prose
from report.records.results import DatasetSummary
from report.spec.model import Step
from report.text import markdown

#: The output that a notice quotes.
_SUMMARY = "summary"


def monitored(findings: Findings) -> Findings:
    asked = [step for step in findings.spec.outputs or () if step.name == _SUMMARY]
    elements = (
        elements_of(asked[0], findings)
        if asked
        else declared_elements(Step(_SUMMARY, {"advice": False}), findings)
    )
    summary = [
        line
        for each in elements
        for line in (
            _paragraphs(each.markdown)
            if isinstance(each, Prose)
            else [each.text]
            if isinstance(each, Callout)
            else []
        )
    ]
    results = replace(findings.results, dataset=_counted(findings), summary=tuple(summary))
    return replace(findings, results=results)


def _counted(findings: Findings) -> DatasetSummary:
    data, own = findings.data, findings.results.dataset
    time, span = time_as_number(data), findings.earlier[-1].dataset.span if findings.earlier else ()
    numbers = [name for name, each in own.columns.items() if each.type == "number" and not data.time]
    counts = [
        pl.col(data.unit).drop_nulls().n_unique() if data.unit else pl.lit(None),
        (time > span[1]).sum() if data.time and time is not None and span else pl.lit(0),
        *(pl.col(name).n_unique() <= pl.col(name).count() / 2 for name in numbers),
    ]
    named = (each.alias(str(place)) for place, each in enumerate(counts))
    units, new_rows, *recur = data.frame.select(named).collect().row(0)
    discrete = tuple(compress(numbers, recur))
    return replace(own, units=units, new_rows=new_rows, discrete=discrete, is_time_guessed=not data.time)


def _paragraphs(text: str) -> Iterator[str]:
    for token in markdown.parse(text):
        if token.type == "inline":
            yield "- " * (token.level > 1) + "".join(each.content for each in token.children or ())

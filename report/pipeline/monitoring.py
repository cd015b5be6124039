"""What a scheduled run adds to its results, for notices: the summary as plain text, and a count of units."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from report.pipeline.outputs import Findings, declared_elements, elements_of
from report.records.document import Callout, Prose
from report.spec.model import Step
from report.text import markdown

#: The output that a notice quotes.
_SUMMARY = "summary"


def monitored(findings: Findings) -> Findings:
    data, results = findings.data, findings.results
    units = (
        data.frame.select(pl.col(data.unit).drop_nulls().n_unique()).collect().item() if data.unit else None
    )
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
    results = replace(results, dataset=replace(results.dataset, units=units), summary=tuple(summary))
    return replace(findings, results=results)


def _paragraphs(text: str) -> Iterator[str]:
    for token in markdown.parse(text):
        if token.type == "inline":
            yield "- " * (token.level > 1) + "".join(each.content for each in token.children or ())

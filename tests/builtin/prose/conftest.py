import re

import pytest

import report
from report.kits.tables import Row
from report.records.formatting import format_cell


@pytest.fixture
def output(document):
    """The elements of one output, for a model `m` on one of the example files."""

    def run(step, model, data="consumption.csv", dataset="", extra=""):
        is_file = isinstance(data, str)
        path = f"DATA/{data}" if is_file else "data.parquet"
        model = model if model.startswith("{") else f"{{formula: '{model}'}}"
        spec = (
            f"dataset: {{path: '{path}', {dataset}}}\n{extra}\nmodels:\n  m: {model}\noutputs:\n  - {step}\n"
        )
        elements = list(document(spec, None if is_file else data).elements)
        notes = report.Heading("Notes")
        return elements[: elements.index(notes)] if notes in elements else elements

    return run


@pytest.fixture
def said(output):
    """The same as text, with a line for each row of a table."""

    def text_of(element):
        if isinstance(element, report.Table):
            rows = (row.cells if isinstance(row, Row) else row for row in element.rows)
            return "\n".join(" | ".join(map(format_cell, row)) for row in rows)
        if isinstance(element, report.Formula):
            return element.tex.replace("{,}", ",")
        if isinstance(element, report.Chart):
            return element.title
        text = element.markdown if isinstance(element, report.Prose) else element.text
        return re.sub(r"\\([^a-zA-Z])", r"\1", text).replace("\N{NO-BREAK SPACE}", " ")

    return lambda *args, **keys: "\n".join(map(text_of, output(*args, **keys)))

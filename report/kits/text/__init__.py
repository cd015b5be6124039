"""For labels, sentences and mathematics: `from report.kits import text`."""

from report.errors import suggest
from report.kits.text.expressions import in_words, reason_in_words, subset_in_words
from report.kits.text.labels import (
    as_periods,
    capitalized,
    labelled,
    percent,
    period_ends,
    predicted,
    predicted_text,
    quantile_name,
    row_names,
    with_unit,
)
from report.kits.text.sentences import bullets, code, datum, exp_figure, figure, p_equals, paragraph
from report.language import nodes as syntax
from report.pipeline.live import LiveValues
from report.plugin.option_types import MarkdownText
from report.records.formatting import tex_number, tex_text
from report.text.phrases import Markdown, Text, escape_markdown

__all__ = [
    "LiveValues",
    "Markdown",
    "MarkdownText",
    "Text",
    "as_periods",
    "bullets",
    "capitalized",
    "code",
    "datum",
    "escape_markdown",
    "exp_figure",
    "figure",
    "in_words",
    "labelled",
    "p_equals",
    "paragraph",
    "percent",
    "period_ends",
    "predicted",
    "predicted_text",
    "quantile_name",
    "reason_in_words",
    "row_names",
    "subset_in_words",
    "suggest",
    "syntax",
    "tex_number",
    "tex_text",
    "with_unit",
]

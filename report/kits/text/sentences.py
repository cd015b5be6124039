"""Numbers and phrases on their way into paragraphs."""

import re
from collections.abc import Iterable

import report
from report.text.phrases import Markdown, Text, escape_markdown


def figure(value: float | None) -> str:
    """A sentence needs fewer digits than a table."""
    return report.format_number(report.Number(value, digits=3))


def exp_figure(log: float) -> str:
    """exp(log), however large or small."""
    return report.format_number(report.Number(log, digits=3, is_log=True))


def datum(value: float) -> str:
    """A value of a variable, which may be a year."""
    if value == round(value):
        return report.format_number(round(value))
    return (
        report.format_number(report.Number(value, "exact", decimals=1))
        if 100 <= abs(value) < 10_000
        else figure(value)
    )


def p_equals(p_value: float | None) -> str:
    """`p = 0.032` or `p < 0.001`, never broken across lines."""
    text = report.format_number(report.Number(p_value, "p_value"))
    return f"p {text if text.startswith('<') else f'= {text}'}".replace(" ", "\N{NO-BREAK SPACE}")


def paragraph(sentences: Iterable[Text], words: report.Words) -> Markdown:
    """Sentences, joined as the language joins them."""
    parts = (
        escape_markdown(each) if isinstance(each, str) else words.markdown(each.key, **each.values)
        for each in sentences
    )
    return Markdown(words("document.space").join(parts))


def bullets(items: Iterable[str]) -> report.Prose:
    """A list of Markdown items."""
    return report.Prose("\n".join(f"- {item}" for item in items))


def code(line: str) -> Markdown:
    """A line of spec, in a fence longer than any run of the backticks that quote names in it."""
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return Markdown(f"{fence} {' '.join(line.split())} {fence}")

"""How variables, shares, rows and periods are named for readers."""

import polars as pl

import report
from report.builtin._models import has_probability_link


def with_unit(label: report.Text, unit: str, words: report.Words) -> str:
    return words("tables.aside", text=label, aside=unit) if unit else words.text(label)


def labelled(variable: report.Variable, words: report.Words) -> str:
    return with_unit(variable.label, variable.unit, words)


def predicted(model: report.Model, words: report.Words) -> str:
    """What the model's fit is of: the outcome or, if that has two values, the probability of one."""
    outcome = model.sample.outcome
    if not (outcome.is_factor or has_probability_link(model)):
        return labelled(outcome, words)
    levels = model.sample.levels.get(outcome)
    event = report.Phrase("model.level", of=outcome.label, level=levels[1].name) if levels else outcome.label
    return words("charts.fit.probability", of=event)


def percent(share: float) -> str:
    return report.format_number(report.Number(round(share, 10), "percent"))


def row_names(sample: report.Sample, positions: report.Array, words: report.Words) -> list[str]:
    names = sample.row_names(positions.astype(int).tolist())
    is_indexed = sample.data.time or sample.data.unit
    return names if is_indexed else [words("tables.row", number=name) for name in names]


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def period_ends(rows: pl.LazyFrame, data: report.Dataset, column: str = report.TIME) -> list[str]:
    """The first and the last period, or nothing if no row has one."""
    ends = rows.select(first=pl.col(column).min(), last=pl.col(column).max()).collect().row(0)
    return [data.period_text(end) for end in ends if end is not None]

"""How variables, shares, rows and periods are named for readers."""

import polars as pl

import report
from report.data.index import TIME, period_text, periods_in
from report.data.variables import Variable
from report.kits.stats import has_probability_link
from report.modeling.blocks import Array
from report.text.phrases import Text


def with_unit(label: Text, unit: str, words: report.Words) -> str:
    """A label, with its unit in parentheses if it has one."""
    return words("tables.aside", text=label, aside=unit) if unit else words.text(label)


def labelled(variable: Variable, words: report.Words) -> str:
    """A variable's label, with its unit."""
    return with_unit(variable.label, variable.unit, words)


def predicted(model: report.Model, words: report.Words) -> str:
    """What the model's fit is of: the outcome or, if that has two values, the probability of one."""
    outcome = model.sample.outcome
    if len(model.outcomes) == 1:
        return words.text(model.outcomes[0])
    if model.outcomes and model.sample.has_categories:
        return words("charts.fit.probability", of=outcome.label)
    if not (outcome.is_factor or has_probability_link(model)):
        return labelled(outcome, words)
    levels = model.sample.levels.get(outcome)
    event = report.Phrase("model.level", of=outcome.label, level=levels[1].name) if levels else outcome.label
    return words("charts.fit.probability", of=event)


def predicted_text(model: report.Model) -> Text:
    """The same for the middle of a sentence, of a model with one outcome."""
    outcome = model.sample.outcome
    if model.outcomes:
        return model.outcomes[0]
    if not outcome.is_factor:
        mean = report.Phrase("interpretation.outcome.expected", of=outcome.label)
        return quantile_name(model, outcome.label) or mean
    levels = model.sample.levels.get(outcome)
    event = levels and report.Phrase("interpretation.outcome.event", of=outcome.label, level=levels[1].name)
    return report.Phrase("interpretation.outcome.probability", of=event or outcome.label)


def quantile_name(model: report.Model, of: Text = "") -> report.Phrase | None:
    """Such as "median", or "the 0.9 quantile of wage". None if the fit has no `quantile` statistic."""
    if (tau := model.fit.stats.get("quantile")) is None:
        return None
    name = report.Phrase("quantile.name.median" if tau == 0.5 else "quantile.name.other", tau=tau)
    return report.Phrase("quantile.name.of", name=name, of=of) if of else name


def percent(share: float) -> str:
    """A share as a percentage."""
    return report.format_number(report.Number(round(share, 10), "percent"))


def row_names(sample: report.Sample, positions: Array, words: report.Words) -> list[str]:
    """Readers' names for the sample's rows at these places."""
    names = sample.row_names(positions.astype(int).tolist())
    is_indexed = sample.data.time or sample.data.unit
    return names if is_indexed else [words("tables.row", number=name) for name in names]


def capitalized(text: str) -> str:
    """The text with its first letter in upper case, and the rest as it is."""
    return text[:1].upper() + text[1:]


def period_ends(rows: pl.LazyFrame, data: report.Dataset, column: str = TIME) -> list[str]:
    """The first and the last period, or nothing if no row has one."""
    ends = rows.select(first=pl.col(column).min(), last=pl.col(column).max()).collect().row(0)
    return [data.period_text(end) for end in ends if end is not None]


def as_periods(values: pl.Series, data: report.Dataset) -> tuple[pl.Series, str, str]:
    """A column read as a `time` would be: each row's time, and the first and last periods as text."""
    frame = values.to_frame().lazy()
    periods = periods_in(frame, values.name, None, data.spec)
    times = periods.added_to(frame, values.name).select(TIME).collect().to_series()
    return times, period_text(times.min(), periods.frequency), period_text(times.max(), periods.frequency)

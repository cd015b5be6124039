"""The sentences beneath a table that say how, and on which rows, a model was fitted."""

from collections.abc import Sequence

import polars as pl

import report
from report.builtin.tables._labels import percent


def model_notes(model: report.Model, words: report.Words) -> list[str]:
    return [
        words("tables.note.method", value=method(model, words)),
        words("tables.note.covariance", value=model.covariance.label),
        sample_note(model, words),
    ]


def method(model: report.Model, words: report.Words) -> str:
    sample, parts = model.sample, [model.fit.method]
    if sample.weights:
        parts.append(words("tables.note.weights", by=sample.weights.label))
    if sample.instruments:
        endogenous = [term.label for term in model.terms if term.endogenous]
        instruments = [term.label for term in sample.instruments]
        parts.append(words("tables.note.instruments", terms=endogenous, by=instruments))
    return words("tables.comma").join(map(words.text, parts))


def sample_note(model: report.Model, words: report.Words) -> str:
    size = words("tables.note.observations", count=model.sample.n)
    described = words("tables.comma").join(filter(None, (size, rows_chosen(model.sample, words))))
    return words("tables.note.sample", value=described)


def rows_chosen(sample: report.Sample, words: report.Words) -> str:
    """The period, the subset and the rows lost. Empty if the sample is simply all of the data."""
    data, parts = sample.data, []
    if data.time:
        times = sample.select(pl.col(data.time)).collect().to_series()
        ends = dict.fromkeys(data.period_text(end) for end in (times.min(), times.max()) if end is not None)
        parts.append(words("tables.to").join(ends))
    if sample.subset:
        parts.append(words("tables.note.subset", condition=sample.subset))
    if lost := (*data.lost, *sample.lost[bool(sample.selection.outside_subset) :]):
        counted = [words("tables.note.lost_rows", count=each.rows, reason=each.reason) for each in lost]
        parts.append(words("tables.note.lost", rows=counted))
    return words("tables.comma").join(filter(None, parts))


def stars_note(words: report.Words) -> str:
    levels = [f"{'*' * count} p < {level:g}" for count, level in enumerate(report.STAR_LEVELS, start=1)]
    return words("tables.note.stars", levels=words("tables.comma").join(levels))


def interval_heading(confidence: float, words: report.Words) -> str:
    return words("tables.interval", level=percent(confidence))


def distribution_text(symbol: str, df: Sequence[float]) -> str:
    """Such as F(1, 8)."""
    degrees = ", ".join(f"{each:.0f}" if each == int(each) else f"{each:.1f}" for each in df)
    return f"{symbol}({degrees})" if symbol and degrees else symbol or degrees

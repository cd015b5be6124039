"""The sentences beneath a table or a chart that say how, and on which rows, a model was fitted."""

import re
from collections.abc import Sequence

import polars as pl

import report
from report.builtin._labels import percent, period_ends

_SIGNS = {">=": "≥", "<=": "≤", "==": "=", "-": "−", "*": "×"}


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
    facts = [words("tables.note.observations", count=model.sample.n), *sample_facts(model.sample, words)]
    return words("tables.note.sample", value=words("tables.comma").join(facts))


def sample_facts(sample: report.Sample, words: report.Words) -> list[str]:
    """The period, the subset and the rows lost. Nothing if the sample is simply all of the data."""
    data, facts = sample.data, []
    if data.time:
        ends = dict.fromkeys(period_ends(sample.select(pl.col(report.TIME)), data))
        facts += [words("tables.to").join(ends)] if ends else []
    if sample.subset:
        facts.append(words("tables.note.subset", condition=sample.subset))
    for lost in filter(None, (data.lost, sample.lost[bool(sample.selection.outside_subset) :])):
        counted = [words("tables.note.lost_rows", count=each.rows, reason=each.reason) for each in lost]
        facts.append(words("tables.note.lost", rows=counted))
    return facts


def model_headings(models: Sequence[report.Model]) -> list[str]:
    """Short names that tell the models apart."""
    one_family = len(models) > 1 and len({model.family for model in models}) == 1
    names = [model.group if one_family and model.group else model.label for model in models]
    return [
        name if names.count(name) == 1 else f"{name} [{place}]" for place, name in enumerate(names, start=1)
    ]


def in_models(values: Sequence[str], names: Sequence[str], words: report.Words) -> list[str]:
    """Each distinct text, with the models that it is true of unless that is all of them."""
    found: dict[str, list[str]] = {}
    for value, name in zip(values, names, strict=True):
        found.setdefault(value, []).append(name)
    return [
        value if len(models) == len(values) else words("tables.note.in_models", value=value, models=models)
        for value, models in found.items()
        if value
    ]


def by_model(key: str, values: Sequence[str], names: Sequence[str], words: report.Words) -> list[str]:
    parts = in_models(values, names, words)
    return [words(f"tables.note.{key}", value=words("tables.semicolon").join(parts))] if parts else []


def covariance_note(
    models: Sequence[report.Model], names: Sequence[str], words: report.Words, key: str = "covariance"
) -> list[str]:
    return by_model(key, [words.text(model.covariance.label) for model in models], names, words)


def source_note(data: report.Dataset, words: report.Words) -> list[str]:
    return [words("tables.source", source=data.spec.source.rstrip(".。"))] if data.spec.source else []


def stars_note(words: report.Words) -> str:
    levels = [
        f"{'*' * count} p < {level:g}".replace(" ", "\N{NO-BREAK SPACE}")
        for count, level in enumerate(report.STAR_LEVELS, start=1)
    ]
    return words("tables.note.stars", levels=words("tables.comma").join(levels))


def interval_heading(confidence: float, words: report.Words) -> str:
    return words("tables.interval", level=percent(confidence))


def null_text(test: report.TestOutcome, model: report.Model, words: report.Words) -> str:
    """A typed restriction is about coefficients, so each term in it becomes β and its label."""
    if test.name != "hypothesis":
        return test.null
    labels = {
        term.name: words("tables.tests.coefficient", term=term.label)
        if term.parts
        else words.text(term.label)
        for term in model.terms
    }
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    pattern = rf"(?<![\w.:`])(`?)(?P<term>{names})\1(?![\w.:(\[`])|[<>=]=|[-*]"
    return re.sub(pattern, lambda found: labels.get(found["term"]) or _SIGNS.get(found[0], ""), test.null)


def distribution_text(symbol: str, df: Sequence[float]) -> str:
    """Such as F(1, 8)."""
    degrees = ",\N{NO-BREAK SPACE}".join(f"{each:.0f}" if each == int(each) else f"{each:.1f}" for each in df)
    return f"{symbol}({degrees})" if symbol and degrees else symbol or degrees

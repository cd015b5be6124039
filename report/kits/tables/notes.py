"""The sentences beneath a table or a chart that say how, and on which rows, a model was fitted."""

import re
from collections.abc import Sequence

import polars as pl

import report
from report.data.columns import Lost
from report.data.index import TIME
from report.kits.tables.terms import equation_label
from report.kits.text import Text, percent, period_ends, reason_in_words, subset_in_words
from report.records.results import TestOutcome

_MOST_MISSING = 3
_GREEK = {"tau": "τ", "alpha": "α", "lambda": "λ"}
_SIGNS = {">=": "≥", "<=": "≤", "==": "=", "-": "−", "*": "×"}


def model_notes(model: report.Model, words: report.Words) -> list[str]:
    """The usual notes under a table of one model: method, errors and sample."""
    return [
        words("tables.note.method", value=method_text(model, words)),
        words("tables.note.covariance", value=errors_name(model.covariance.label, words)),
        sample_note(model, words),
    ]


def errors_name(label: Text, words: report.Words, *, with_counts: bool = True) -> str:
    """A covariance's label as it reads after "Standard errors are". In Chinese it is a whole noun."""
    key, values = (label.key, label.values) if isinstance(label, report.Phrase) else ("", {})
    if key == "covariances.clustered" and isinstance(ways := values["ways"], list):
        name = words("covariances.named.clustered", columns=[way.values["column"] for way in ways])
        counts = [f"{way.values['count']:,}" for way in ways]
        return words("covariances.named.counted", name=name, counts=counts) if with_counts else name
    if key in ("model.classical", "covariances.robust", "covariances.newey_west"):
        return words(f"covariances.named.{key.partition('.')[2]}", **values)
    return words("covariances.named.other", label=label)


def method_text(model: report.Model, words: report.Words) -> str:
    """The model's method in words, with its weights and instruments."""
    sample, parts = model.sample, [model.fit.method]
    if sample.weights:
        parts.append(words("tables.note.weights", by=sample.weights.label))
    if sample.instruments:
        endogenous = [term.label for term in model.terms if term.endogenous]
        instruments = [term.label for term in sample.instruments]
        parts.append(words("tables.note.instruments", terms=endogenous, by=instruments))
    return words("tables.comma").join(map(words.text, parts))


def sample_note(model: report.Model, words: report.Words) -> str:
    """The note that gives a model's rows, period, subset and lost rows."""
    facts = [words("tables.note.observations", count=model.sample.n), *sample_facts(model.sample, words)]
    return words("tables.note.sample", value=words("tables.comma").join(facts))


def sample_period(sample: report.Sample, words: report.Words) -> list[str]:
    """Such as 1977 to 1999, if the data have a time."""
    ends = period_ends(sample.select(pl.col(TIME)), sample.data) if sample.data.time else []
    return [words("tables.to").join(dict.fromkeys(ends))] if ends else []


def sample_facts(sample: report.Sample, words: report.Words) -> list[str]:
    """The period, the subset and the rows lost. Nothing if the sample is simply all of the data."""
    data, facts = sample.data, sample_period(sample, words)
    if sample.subset:
        facts.append(words("tables.note.subset", condition=subset_in_words(sample, words)))
    for lost in filter(None, (data.lost, sample.lost[bool(sample.selection.outside_subset) :])):
        counted = [
            words("tables.note.lost_rows", count=each.rows, reason=reason_in_words(each, sample, words))
            for each in merged_losses(lost)
        ]
        facts.append(words("tables.note.lost", rows=counted))
    return facts


def merged_losses(lost: Sequence[Lost]) -> Sequence[Lost]:
    """Many missing variables, as a run of lags gives, are counted together."""
    missing = [each for each in lost if getattr(each.reason, "key", "") == "model.lost.missing"]
    if len(missing) <= _MOST_MISSING:
        return lost
    together = Lost(
        report.Phrase("series.missing_any", count=len(missing)), sum(each.rows for each in missing)
    )
    return [together if each is missing[0] else each for each in lost if each not in missing[1:]]


def model_headings(models: Sequence[report.Model], words: report.Words | None = None) -> list[str]:
    """Short names that tell the models apart. With `words`, a group that is a number names its column."""
    one_family = len(models) > 1 and len({model.family for model in models}) == 1
    names = [model.variant if one_family and model.variant else model.label for model in models]
    if words and one_family and len({model.specification for model in models}) == 1:
        pairs = zip(models, names, strict=True)
        names = [reader_heading(model, models, words) or name for model, name in pairs]
    return [
        name if names.count(name) == 1 else f"{name} ({place})" for place, name in enumerate(names, start=1)
    ]


def reader_heading(model: report.Model, models: Sequence[report.Model], words: report.Words) -> str:
    """A model's own label and its `by` group. It is empty if the model has only a name from the spec."""
    parts = [f"{_GREEK.get(name, name)} = {value}" for name, value in model.settings.items()]
    parts += (words.text(by.heading(level)) for by, level in model.sample.selection.plan.group)
    group = words("tables.comma").join(parts)
    is_shared = len(models) > 1 and all(other.family and other.family == model.family for other in models)
    label = "" if is_shared else model.own_label
    return words("model.group", label=label, group=group) if label and group else label or group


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
    """A note of one fact, with the models that each value is true of."""
    parts = in_models(values, names, words)
    return [words(f"tables.note.{key}", value=words("tables.semicolon").join(parts))] if parts else []


def covariance_note(
    models: Sequence[report.Model],
    names: Sequence[str],
    words: report.Words,
    *,
    in_parentheses: bool = False,
    with_counts: bool = True,
) -> list[str]:
    """The note that names the models' standard errors."""
    errors = [errors_name(model.covariance.label, words, with_counts=with_counts) for model in models]
    plain = {errors_name(model.covariance.label, words, with_counts=False) for model in models}
    counts = [groups.count for model in models for groups in model.covariance.clusters]
    if len(set(errors)) > 1 and len(plain) == 1 and len(counts) == len(models):
        # They differ only in their numbers of clusters.
        extent = f"{min(counts):,}–{max(counts):,}"
        errors = [words("covariances.named.counted", name=plain.pop(), counts=extent)] * len(models)
    key = "covariance" if len(set(errors)) == 1 else "covariances"
    return by_model(key + "_below" * in_parentheses, errors, names, words)


def source_note(data: report.Dataset, words: report.Words) -> list[str]:
    """The note that credits the data, if the spec gives a `source`."""
    return [words("tables.source", source=data.spec.source.rstrip(".。"))] if data.spec.source else []


def interval_heading(confidence: float, words: report.Words) -> str:
    """Such as 95% interval."""
    return words("tables.interval", level=percent(confidence))


def null_text(test: TestOutcome, model: report.Model, words: report.Words) -> str:
    """A typed restriction is about coefficients, so each term in it becomes β and its label."""
    if not test.is_restriction:
        return test.null
    labels = {
        term.key: words("tables.tests.coefficient", term=term.label)
        if term.parts and not term.equation
        else words("model.group", label=equation_label(term.equation, [model], words), group=term.label)
        if term.equation
        else words.text(term.label)
        for term in model.terms
    }
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    pattern = rf"(?<![\w.:`])(`?)(?P<term>{names})\1(?![\w.:(\[`])|[<>=]=|[-*]"
    return re.sub(pattern, lambda found: labels.get(found["term"]) or _SIGNS.get(found[0], ""), test.null)


def distribution_text(symbol: str, df: Sequence[float]) -> str:
    """A statistic's distribution as text.

    Such as F(1, 8).
    """
    degrees = ",\N{NO-BREAK SPACE}".join(f"{each:.0f}" if each == int(each) else f"{each:.1f}" for each in df)
    return f"{symbol}({degrees})" if symbol and degrees else symbol or degrees

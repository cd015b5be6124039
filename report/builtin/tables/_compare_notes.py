"""The notes of `compare`: only what its rows and headings do not already say."""

from collections.abc import Iterator, Sequence

import report
from report.kits.tables import (
    Caveat,
    by_model,
    in_brief,
    in_models,
    method_text,
    model_remarks,
    sample_period,
)
from report.kits.text import subset_in_words

_ORDINARY = report.Phrase("model.method.ols")


def method_notes(
    models: Sequence[report.Model], names: Sequence[str], words: report.Words, *, ratios: bool, brief: bool
) -> list[str]:
    methods = ["" if brief and _is_evident(model, words) else method_text(model, words) for model in models]
    shown = (next(filter(None, (m.fit.ratio_of(term.equation) for term in m.terms)), "") for m in models)
    return [
        *by_model("method", methods, names, words),
        *map(Caveat, by_model("ratios", list(map(words.text, shown)), names, words) if ratios else ()),
    ]


def _is_evident(model: report.Model, words: report.Words) -> bool:
    """Ordinary least squares goes without saying, and so does a method that heads its column."""
    label = model.own_label.casefold()
    is_named = bool(label) and method_text(model, words).casefold().startswith(label)
    return model.fit.method == _ORDINARY or (
        is_named and not (model.sample.weights or model.sample.instruments)
    )


def sample_notes(
    models: Sequence[report.Model], names: Sequence[str], words: report.Words, *, with_size: bool, brief: bool
) -> list[str]:
    """What is true of every column is said once. Lost rows are counted in the table of the sample."""
    facts = [list(_facts(model.sample, words, with_size=with_size, brief=brief)) for model in models]
    common = [fact for fact in facts[0] if all(fact in each for each in facts)]
    comma = words("tables.comma")
    own = [comma.join(fact for fact in each if fact not in common) for each in facts]
    parts = [*filter(None, [comma.join(common)]), *in_models(own, names, words)]
    return [words("tables.note.sample", value=words("tables.semicolon").join(parts))] if parts else []


def _facts(sample: report.Sample, words: report.Words, *, with_size: bool, brief: bool) -> Iterator[str]:
    """In `brief`, the period is left to the text."""
    if with_size:
        yield words("tables.note.observations", count=sample.n)
    yield from () if brief else sample_period(sample, words)
    if subset := subset_in_words(sample, words, with_group=False):
        yield words("tables.note.subset", condition=subset)


def own_notes(models: Sequence[report.Model], names: Sequence[str], words: report.Words) -> Iterator[str]:
    """Each remark once and in brief, with the columns that it is about."""
    notes = [[words.text(in_brief(remark)) for remark in model_remarks(model)] for model in models]
    by_columns: dict[tuple[str, ...], list[str]] = {}
    for note in dict.fromkeys(note for each in notes for note in each if note):
        columns = tuple(name for name, each in zip(names, notes, strict=True) if note in each)
        by_columns.setdefault(columns, []).append(note)
    for columns, own in by_columns.items():
        if len(columns) == len(models):
            yield from own
        else:
            listed = words("common.comma").join(columns)
            yield words("tables.compare.own", columns=listed, note=words("document.space").join(own))

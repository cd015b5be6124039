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


def method_notes(
    models: Sequence[report.Model], names: Sequence[str], words: report.Words, *, ratios: bool
) -> list[str]:
    shown = (next(filter(None, (m.fit.ratio_of(term.equation) for term in m.terms)), "") for m in models)
    return [
        *by_model("method", [method_text(model, words) for model in models], names, words),
        *map(Caveat, by_model("ratios", list(map(words.text, shown)), names, words) if ratios else ()),
    ]


def sample_notes(
    models: Sequence[report.Model], names: Sequence[str], words: report.Words, *, with_size: bool
) -> list[str]:
    """What is true of every column is said once. Lost rows are counted in the table of the sample."""
    facts = [list(_facts(model.sample, words, with_size=with_size)) for model in models]
    common = [fact for fact in facts[0] if all(fact in each for each in facts)]
    comma = words("tables.comma")
    own = [comma.join(fact for fact in each if fact not in common) for each in facts]
    parts = [*filter(None, [comma.join(common)]), *in_models(own, names, words)]
    return [words("tables.note.sample", value=words("tables.semicolon").join(parts))] if parts else []


def _facts(sample: report.Sample, words: report.Words, *, with_size: bool) -> Iterator[str]:
    if with_size:
        yield words("tables.note.observations", count=sample.n)
    yield from sample_period(sample, words)
    plan = sample.selection.plan
    if subset := plan.grouped_subset if plan.group else sample.subset:
        yield words("tables.note.subset", condition=subset)


def own_notes(models: Sequence[report.Model], names: Sequence[str], words: report.Words) -> Iterator[str]:
    """Each remark once and in brief, with the columns that it is about."""
    notes = [[words.text(in_brief(remark)) for remark in model_remarks(model)] for model in models]
    for note in dict.fromkeys(note for each in notes for note in each if note):
        columns = [name for name, each in zip(names, notes, strict=True) if note in each]
        listed = words("common.comma").join(columns)
        yield note if len(columns) == len(models) else words("tables.compare.own", columns=listed, note=note)

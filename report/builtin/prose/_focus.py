"""What the summary says of a focus: of named estimates, and of one quantity over many models."""

from collections.abc import Iterator, Sequence

import report
from report.builtin.prose._interpreter import Reading, spans_zero
from report.kits.stats import Coefficient
from report.kits.text import Text, figure, p_equals, percent


def estimate_reading(row: Coefficient, confidence: float) -> Reading:
    value = figure(row.estimate)
    if row.conf_low is None:
        return Reading(row.term, (), [report.Phrase("several.estimate_alone", value=value)])
    ends = {"low": figure(row.conf_low), "high": figure(row.conf_high)}
    said = report.Phrase(
        "several.estimate", value=value, level=percent(confidence), p=p_equals(row.p_value), **ends
    )
    return Reading(row.term, (), [said])


def rows_of(key: str, models: Sequence[report.Model]) -> list[tuple[Coefficient, report.Model]]:
    """One term or named estimate in each model that has it, from the lowest to the highest."""
    found = [(row, model) for model in models if (row := model.row(key))]
    return sorted(found, key=lambda pair: pair[0].estimate)


def are_quantiles(models: Sequence[report.Model]) -> bool:
    """Whether they are one regression at different quantiles."""
    return len({model.fit.stats.get("quantile") for model in models} - {None}) == len(models)


def over_family(models: Sequence[report.Model], most: int) -> Iterator[Reading]:
    """The range of each quantity in focus, over a model's groups or its specifications."""
    scales: list[list[report.Model]] = []
    for model in models:
        if not (alike := next((each for each in scales if model.is_on_scale_of(each[0])), [])):
            scales.append(alike)
        alike.append(model)
    for alike in scales:
        named = [model for model in alike if not model.has_default_focus]
        keys = list(dict.fromkeys(key for model in named or alike for key in model.focus))
        for key in keys if named else keys[:most]:
            rows = rows_of(key, alike)
            label: Text = next((term.label for term in rows[0][1].terms if term.key == key), key)
            if len(scales) > 1:
                label = report.Phrase("model.group", label=alike[0].sample.outcome.label, group=label)
            yield Reading(label, (), _range(rows))


def _range(rows: Sequence[tuple[Coefficient, report.Model]]) -> Sequence[report.Phrase]:
    (low, lowest), (high, highest) = rows[0], rows[-1]
    if len(rows) == 1:
        only = report.Phrase("several.only_in", label=lowest.label)
        return [*estimate_reading(low, lowest.confidence).finding, only]
    models = [model for _, model in rows]
    key, names = "several.across_specifications", [lowest.label, highest.label]
    if are_quantiles(models):
        key, names = "quantile.across", [f"{model.fit.stats['quantile']:g}" for model in (lowest, highest)]
    elif len({model.group for model in models}) == len(rows) and len({m.specification for m in models}) == 1:
        key, names = "summary.across_groups", [lowest.variant, highest.variant]
    said = report.Phrase(
        key,
        low=figure(low.estimate),
        lowest=names[0],
        high=figure(high.estimate),
        highest=names[1],
        clear=sum(row.p_value is not None and not spans_zero(row) for row, _ in rows),
        count=len(rows),
    )
    return [said]

"""Estimates as journals print them: starred, with an error or a statistic beneath."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import report
from report.kits.stats import Coefficient
from report.kits.tables import (
    Cell,
    Row,
    Stars,
    TermRow,
    by_model,
    errors_name,
    estimate_cells,
    ratio_cells,
    star_count,
    star_levels,
)
from report.kits.text import Text, percent

Below = Literal["se", "interval", "t", "p", "none"]
_DIGITS = 3


@dataclass(frozen=True)
class EstimateStyle:
    below: Below
    stars: Stars
    digits: int | None = None


def stacked_rows(row: TermRow, ratios: Sequence[Text | None], style: EstimateStyle) -> Iterator[Row]:
    pairs = (
        _cells(row.estimates[place], style, as_ratio=bool(ratio)) if place in row.estimates else (None, None)
        for place, ratio in enumerate(ratios)
    )
    above, beneath = zip(*pairs, strict=True)
    yield Row([row.label, *above])
    if style.below != "none":
        yield Row(["", *beneath], attached=True)


def _cells(estimate: Coefficient, style: EstimateStyle, *, as_ratio: bool) -> tuple[Cell, Cell]:
    """The estimate, and what stands beneath it."""
    value, error, interval = (ratio_cells if as_ratio else estimate_cells)(estimate, _DIGITS, style.digits)
    above = replace(value, stars=star_count(estimate.p_value, star_levels(style.stars)))
    match style.below:
        case "interval":
            return above, interval
        case "t":
            return above, report.Number(estimate.statistic, decimals=2, parenthesized=True)
        case "p":
            return above, report.Number(estimate.p_value, "p_value", parenthesized=True)
    return above, replace(error, parenthesized=True)


def error_notes(
    models: Sequence[report.Model],
    names: Sequence[str],
    below: Below,
    words: report.Words,
    *,
    with_counts: bool = True,
) -> list[str]:
    """What stands beneath the estimates, and which errors they have."""
    errors = [errors_name(model.covariance.label, words, with_counts=with_counts) for model in models]
    plain = {errors_name(model.covariance.label, words, with_counts=False) for model in models}
    counts = [groups.count for model in models for groups in model.covariance.clusters]
    if len(set(errors)) > 1 and len(plain) == 1 and len(counts) == len(models):
        # They differ only in their numbers of clusters.
        extent = f"{min(counts):,}–{max(counts):,}"
        errors = [words("covariances.named.counted", name=plain.pop(), counts=extent)] * len(models)
    if below == "se":
        return by_model(
            "covariance_below" if len(set(errors)) == 1 else "covariances_below", errors, names, words
        )
    symbols = words("tables.below.or").join(sorted({model.inference.symbol for model in models}))
    level = percent(models[0].confidence)
    beneath = [] if below == "none" else [words(f"tables.below.{below}", level=level, symbol=symbols)]
    return beneath + by_model("covariance" if len(set(errors)) == 1 else "covariances", errors, names, words)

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
    covariance_note,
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
    errors = covariance_note(models, names, words, in_parentheses=below == "se", with_counts=with_counts)
    if below == "se":
        return errors
    symbols = words("tables.below.or").join(sorted({model.inference.symbol for model in models}))
    level = percent(models[0].confidence)
    beneath = [] if below == "none" else [words(f"tables.below.{below}", level=level, symbol=symbols)]
    return beneath + errors

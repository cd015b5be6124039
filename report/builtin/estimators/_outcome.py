"""The check that an outcome suits its likelihood."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

import report
from report.builtin.estimators._families import Family
from report.kits.stats import Array, Block, weights_of


@dataclass(frozen=True)
class Outcome:
    """For tolerances: `scale` is the size of a residual, and `information` that times the mean weight."""

    mean: float
    scale: float
    information: float


def checked_outcome(sample: report.Sample, family: Family) -> Outcome:
    total = weight = 0.0
    low, high = np.inf, -np.inf
    for block in sample.blocks():
        invalid = (block.y != 0) & (block.y != 1) if family.is_binary else block.y < 0
        if invalid.any():
            raise _invalid(sample, family, block, int(invalid.argmax()))
        total, weight = total + float(weights_of(block) @ block.y), weight + float(weights_of(block).sum())
        low, high = min(low, block.y.min()), max(high, block.y.max())
    if low == high:
        raise report.ReportError(
            f"the outcome `{sample.outcome.name}` is constant in the sample, so there is nothing to explain",
            "Check the column, and any filter or subset.",
        )
    scale = 1.0 if family.is_binary else total / weight
    return Outcome(total / weight, scale, scale * weight / sample.n)


def kind_of_count(sample: report.Sample) -> Literal["count", "rate", "other"]:
    """A rate is a count divided by its weight, which is then an exposure."""
    if all(_is_whole(block.y) for block in sample.blocks()):
        return "count"
    return "rate" if all(_is_whole(block.y * weights_of(block)) for block in sample.blocks()) else "other"


def _is_whole(values: Array) -> bool:
    return bool((np.abs(values - np.round(values)) <= 1e-12 * values).all())


def _invalid(sample: report.Sample, family: Family, block: Block, place: int) -> report.ReportError:
    assert block.rows is not None
    name, value = sample.outcome.name, f"{block.y[place]:.15g}"
    found = f"but is {value} in row {sample.row_numbers()[block.rows.start + place]} of the data"
    if family.is_binary:
        return report.ReportError(f"the outcome `{name}` must be 0 or 1, {found}", _condition_advice(sample))
    return report.ReportError(
        f"the outcome `{name}` is a count and cannot be negative, {found}",
        f"Mend those values, leave them out with `filter: {name} >= 0`, or use `estimator: ols`.",
    )


def _condition_advice(sample: report.Sample) -> str:
    """Which code means yes is the user's to say: surveys code it 1 beside 2, and others 2 beside 1."""
    outcome, name = sample.outcome, sample.outcome.name
    values = sample.select(outcome.expr.alias("#value")).unique().head(3).collect().to_series().sort()
    if len(values) > 2:
        return f"Write a condition as the outcome, such as I({name} > 0), or I({name} == CODE) for one value."
    choices = [
        f"I({name} == {value:.15g})"
        + (f" for “{label}”" if (label := outcome.value_labels.get(value)) else "")
        for value in values
    ]
    return f"Write the event to be modelled as the outcome: {', or '.join(choices)}."

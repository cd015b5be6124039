"""What the tests of a static panel share: its units, and its regression with and without their effects."""

from typing import Literal, TypeAlias

import numpy as np

import report
from report.kits.stats import Array, Block, Groups, least_squares, side_by_side

Effect: TypeAlias = Literal["unit", "time", "both"]


def units_of(model: report.Model) -> Groups:
    """Declines all but a linear model of a panel, without instruments."""
    sample = model.sample
    if not model.line or model.line.link or sample.instruments:
        raise report.NotApplicable(report.Phrase("panels.declined.not_linear"))
    return declared_units(sample)


def declared_units(sample: report.Sample) -> Groups:
    return _declared(sample, "unit", sample.data.unit)


def effects_of(model: report.Model, effect: Effect) -> list[Groups]:
    """The units, the periods, or both."""
    units = [units_of(model)]
    periods = [] if effect == "unit" else [_declared(model.sample, "time", model.sample.data.time)]
    return periods if effect == "time" else units + periods


def _declared(sample: report.Sample, key: str, column: str | None) -> Groups:
    if column is None:
        raise report.NotApplicable(
            report.Phrase(f"panels.declined.no_{key}"), f"Add `{key}: COLUMN` to the dataset."
        )
    if count := sample.values(column).null_count():
        raise report.NotApplicable(
            report.Phrase("diagnostics.missing", name=column, count=count), "Leave them out with `filter`."
        )
    if not 1 < (groups := sample.groups(column)).count < sample.n:
        raise report.NotApplicable(report.Phrase("panels.declined.too_small"))
    return groups


def other_effects(sample: report.Sample, *ways: Groups) -> list[Groups]:
    """The fixed effects that are none of these."""
    return [
        each
        for each in sample.effects
        if not any(each.count == way.count and each.is_nested_in(way) for way in ways)
    ]


def constant(rows: int) -> Groups:
    """One group of every row, whose effect is an intercept."""
    return Groups("", "", np.zeros(rows, dtype=np.int32), 1)


def without_effects(sample: report.Sample, *ways: Groups) -> report.Sample:
    """The sample less these effects, but with any constant that they held."""
    if not sample.effects:
        return sample
    return sample.absorbing(*(other_effects(sample, *ways) or [constant(sample.n)]))


def with_effects(sample: report.Sample, *ways: Groups) -> report.Sample:
    return sample.absorbing(*ways, *other_effects(sample, *ways))


def already_held(ways: list[Groups]) -> report.NotApplicable:
    absorbed = " + ".join(each.name for each in ways)
    return report.NotApplicable(report.Phrase("panels.declined.has_dummies"), f"Write y ~ x | {absorbed}.")


def has_period_effects(sample: report.Sample) -> bool:
    time = sample.data.time
    return any(each.name == time for each in sample.effects) or any(
        each.is_factor and each.columns == (time,) for each in sample.predictors
    )


def residuals_of(sample: report.Sample) -> Array:
    """√w·e of least squares on the sample, whatever the model's own estimator."""
    fit = least_squares(sample)
    if not fit.stats["ss_residual"]:
        raise report.NotApplicable(report.Phrase("model.perfect_fit"))
    kept = [place for place, term in enumerate(sample.terms) if term.name not in fit.dropped]

    def left(block: Block) -> Array:
        both = fit.absorbed.swept(block) if fit.absorbed else side_by_side(block.X, block.y)
        return block.weighted(both[:, -1] - both[:, kept] @ fit.coef)

    return np.concatenate([left(block) for block in sample.blocks()])

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Literal

import numpy as np

import report
from report.builtin.estimators import _r_regressions
from report.builtin.estimators._components import components, shares_removed
from report.kits.stats import CLASSICAL, Assumption, Block, Groups, least_squares, regress, side_by_side

_UNRELATED = Assumption(
    report.Phrase("assumptions.unit_effects.name"),
    report.Phrase("assumptions.unit_effects.remark"),
    "hausman",
    report.Phrase("assumptions.unit_effects.rejected"),
)


@report.estimator(r=_r_regressions.random_effects)
def random_effects(
    sample: report.Sample, *, group: report.ColumnName | None = None, effect: Literal["unit", "both"] = "unit"
) -> report.Fit:
    """Random effects for each unit of a panel, with the variance components of Swamy and Arora.

    The groups are the dataset's `unit`, unless `group` names another column. Panels may be unbalanced,
    and regressors may be constant within a unit. `effect: both` adds a random effect for each period.

    Example:
        estimator: random_effects
    """
    two_way = effect == "both"
    ways = [_groups(sample, group), *([_periods(sample)] if two_way else [])]
    groups, parts = ways[0], components(sample, ways)
    unit = parts.variances[0]
    theta = 1 - np.sqrt(parts.idiosyncratic / (parts.idiosyncratic + groups.sizes * unit))
    removed = shares_removed(ways, parts, theta)

    def blocks() -> Iterator[Block]:
        for block in sample.blocks():
            own = reduce(
                np.add, (r.take(g.codes[block.rows], axis=0) for r, g in zip(removed, ways, strict=True))
            )
            yield replace(block, X=block.X - own[:, :-1], y=block.y - own[:, -1])

    fit = least_squares(replace(sample, blocks=blocks))
    stats: dict[str, float | None] = {
        "n_groups": groups.count,
        "sigma_unit": unit**0.5,
        "sigma_idiosyncratic": parts.idiosyncratic**0.5,
        "unit_variance_share": unit / (parts.variances.sum() + parts.idiosyncratic),
        "theta": theta.mean(),
    }
    if theta.min() < theta.max():
        stats |= {"theta_min": theta.min(), "theta_max": theta.max()}
    notes = [] if unit else [report.Phrase("estimators.note.no_unit_variance")]
    if two_way:
        stats |= {"sigma_period": parts.variances[1] ** 0.5}
        zero = [each.label for each, variance in zip(ways, parts.variances, strict=True) if not variance]
        notes = [report.Phrase("panels.random.zero", groups=zero)] if zero else []
    return replace(
        fit,
        distribution="z",
        stats=stats | _r_squared(sample, blocks(), fit),
        is_least_squares=False,
        assumes=[
            replace(
                _UNRELATED, remedy=f"estimator: ols, formula: … | {' + '.join(each.name for each in ways)}"
            ),
            *(each for each in CLASSICAL if each != "normality"),
        ],
        details=ways,
        method=report.Phrase("panels.random.method" if two_way else "estimators.method.random_effects"),
        labels={"sigma_period": report.Phrase("panels.random.sigma_period")},
        notes=notes,
    )


def _groups(sample: report.Sample, group: str | None) -> Groups:
    if (name := group or sample.data.unit) is None:
        raise report.NotApplicable("it needs to know the panel's units", "Add `unit: COLUMN` to the dataset.")
    if missing := sample.values(name).null_count():
        raise report.NotApplicable(
            f"`{name}` is missing in {missing:,} of the sample's rows",
            f"Leave them out with `subset: '!is.na({name})'`.",
        )
    groups = sample.groups(name)
    if groups.count == sample.n:
        raise report.NotApplicable(f"each `{name}` has only one row", "Use `estimator: ols`.")
    return groups


def _periods(sample: report.Sample) -> Groups:
    if sample.data.time is None:
        raise report.NotApplicable(
            "`effect: both` needs to know the periods", "Add `time: COLUMN` to the dataset."
        )
    return _groups(sample, sample.data.time)


def _r_squared(sample: report.Sample, blocks: Iterator[Block], fit: report.Fit) -> dict[str, float | None]:
    """As plm: the squared correlation of the quasi-demeaned outcome with its fitted values."""
    kept = [term.name not in fit.dropped for term in sample.terms]
    line = regress(
        Block(side_by_side(np.ones_like(block.y), block.X[:, kept] @ fit.coef), block.y) for block in blocks
    )
    return {"r_squared": line.r_squared}

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import report
from report.kits.stats import CLASSICAL, Array, Block, Groups, least_squares, regress, side_by_side


@report.estimator
def random_effects(sample: report.Sample, *, group: report.ColumnName | None = None) -> report.Fit:
    """Random effects for each unit of a panel, with the variance components of Swamy and Arora.

    The groups are the dataset's `unit`, unless `group` names another column. Panels may be unbalanced,
    and regressors may be constant within a unit.

    Example:
        estimator: random_effects
    """
    groups = _groups(sample, group)
    parts = _components(sample, groups)
    theta = 1 - np.sqrt(parts.idiosyncratic / (parts.idiosyncratic + groups.sizes * parts.unit))
    removed = parts.means * theta[:, None]

    def blocks() -> Iterator[Block]:
        for block in sample.blocks():
            own = removed.take(groups.codes[block.rows], axis=0)
            yield replace(block, X=block.X - own[:, :-1], y=block.y - own[:, -1])

    fit = least_squares(replace(sample, blocks=blocks))
    stats: dict[str, float | None] = {
        "n_groups": groups.count,
        "sigma_unit": parts.unit**0.5,
        "sigma_idiosyncratic": parts.idiosyncratic**0.5,
        "unit_variance_share": parts.unit / (parts.unit + parts.idiosyncratic),
        "theta": theta.mean(),
    }
    if theta.min() < theta.max():
        stats |= {"theta_min": theta.min(), "theta_max": theta.max()}
    return replace(
        fit,
        distribution="z",
        stats=stats | _r_squared(sample, blocks(), fit),
        is_least_squares=False,
        assumes=[each for each in CLASSICAL if each != "normality"],
        method=report.Phrase("estimators.method.random_effects"),
        notes=[] if parts.unit else [report.Phrase("estimators.note.no_unit_variance")],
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


@dataclass(frozen=True)
class _Components:
    """The two variances, and each group's means of [X y]."""

    idiosyncratic: float
    unit: float
    means: Array


def _components(sample: report.Sample, groups: Groups) -> _Components:
    """From the within and the between regression, in Baltagi and Chang's (1994) form for any group sizes."""
    within = least_squares(sample.absorbing(groups))
    assert within.absorbed is not None
    if not (sigma := within.stats["sigma"]):
        raise report.NotApplicable(
            f"within each `{groups.name}`, the outcome is constant or fitted exactly", "Use `estimator: ols`."
        )
    means, sizes = within.absorbed.values[0], within.absorbed.weights[0]
    # A mean that is zero but for rounding, as of a demeaned column, must not pass for a regressor.
    varies = np.sqrt(sizes @ np.square(means[:, :-1])) > within.absorbed.noise[:-1]
    X = means[:, :-1] * varies
    between = regress([Block(X, means[:, -1], sizes)])
    if groups.count <= between.rank:
        raise report.NotApplicable(
            f"{groups.count:,} groups are too few to estimate their variance beside {between.rank:,} terms",
            f"Use fewer terms, or fixed effects: y ~ x | {groups.name}.",
        )
    trace = float(np.square(X[:, between.kept] @ between.basis * sizes[:, None]).sum())
    unit = (between.ss_residual - (groups.count - between.rank) * sigma**2) / (sample.n - trace)
    return _Components(sigma**2, max(unit, 0.0), means)


def _r_squared(sample: report.Sample, blocks: Iterator[Block], fit: report.Fit) -> dict[str, float | None]:
    """As plm: the squared correlation of the quasi-demeaned outcome with its fitted values."""
    kept = [term.name not in fit.dropped for term in sample.terms]
    line = regress(
        Block(side_by_side(np.ones_like(block.y), block.X[:, kept] @ fit.coef), block.y) for block in blocks
    )
    return {"r_squared": line.r_squared}

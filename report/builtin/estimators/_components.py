"""The variances of one or two random effects, and the transform that makes the errors uncorrelated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import report
from report.kits.stats import Array, Block, Groups, least_squares, regress, side_by_side


@dataclass(frozen=True)
class Components:
    """The variance of the errors, and for each effect its variance and its groups' means of [X y]."""

    idiosyncratic: float
    variances: Array
    means: Sequence[Array]


def components(sample: report.Sample, ways: Sequence[Groups]) -> Components:
    """Swamy and Arora's, in Baltagi and Chang's (1994) form for any group sizes.

    The within and each between regression's residual sum of squares is set equal to its expectation.
    """
    within = least_squares(sample.absorbing(*ways))
    assert within.absorbed is not None
    if not (sigma := within.stats["sigma"]):
        raise report.NotApplicable(
            f"within each `{ways[0].name}`, the outcome is constant or fitted exactly",
            "Use `estimator: ols`.",
        )
    means = within.absorbed.values if len(ways) == 1 else [_means(sample, groups) for groups in ways]
    expected, found = np.zeros((len(ways), len(ways))), np.zeros(len(ways))
    for place, (groups, mean) in enumerate(zip(ways, means, strict=True)):
        sizes = groups.sizes.astype(float)
        # A mean that is zero but for rounding, as of a demeaned column, must not pass for a regressor.
        X = mean[:, :-1] * (np.sqrt(sizes @ np.square(mean[:, :-1])) > within.absorbed.noise[:-1])
        between = regress([Block(X, mean[:, -1], sizes)])
        if groups.count <= between.rank:
            raise report.NotApplicable(
                f"{groups.count:,} groups are too few to find their variance beside {between.rank:,} terms",
                f"Use fewer terms, or fixed effects: y ~ x | {groups.name}.",
            )
        orthonormal = X[:, between.kept] @ between.basis
        found[place] = between.ss_residual - (groups.count - between.rank) * sigma**2
        expected[place, place] = sample.n - np.square(orthonormal * sizes[:, None]).sum()
        if len(ways) > 1:
            shared = ways[1 - place].shared_with(groups, None)
            expected[place, 1 - place] = (shared.power(2) @ (1 / sizes)).sum() - np.square(
                shared @ orthonormal
            ).sum()
    return Components(sigma**2, np.linalg.solve(expected, found).clip(min=0), means)


def _means(sample: report.Sample, groups: Groups) -> Array:
    totals = np.zeros((len(sample.terms) + 1, groups.count))
    for block in sample.blocks():
        groups.add_to(totals, block.rows, side_by_side(block.X, block.y))
    return np.asarray((totals / groups.sizes).T)


def shares_removed(ways: Sequence[Groups], parts: Components, theta: Array) -> list[Array]:
    """For each effect, what its groups' rows lose of [X y]. `theta` is each unit's share of its mean.

    After that share is removed, the errors' covariance is I + φAA', where A is what remains of the period
    dummies. Its inverse root follows from the eigenvalues of A'A, which is only periods × periods.
    """
    if len(ways) == 1:
        return [parts.means[0] * theta[:, None]]
    units, periods = ways
    shared, twice = units.shared_with(periods, None), (1 - (1 - theta) ** 2)[:, None]
    gram = np.diag(periods.sizes) - (shared.T @ shared.multiply(twice / units.sizes[:, None])).toarray()
    totals = parts.means[1] * periods.sizes[:, None] - shared.T @ (twice * parts.means[0])
    values, vectors = np.linalg.eigh(gram)
    ratio = parts.variances[1] / parts.idiosyncratic
    root = np.sqrt(1 + ratio * values.clip(min=0))
    by_period = vectors * (ratio / (root * (root + 1))) @ vectors.T @ totals
    return [(parts.means[0] - shared @ by_period / units.sizes[:, None]) * theta[:, None], by_period]

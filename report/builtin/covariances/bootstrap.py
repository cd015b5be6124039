from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import report
from report.builtin.covariances.cluster import cluster as clustered
from report.builtin.covariances.hc1 import hc1
from report.kits import stats
from report.kits.stats import Array

#: With more dummies than this, to absorb them again in each draw is quicker than to carry them.
_MOST_DUMMIES = 60
#: A draw whose regressors are nearer than this to collinear is left to the estimator.
_NEARLY_SINGULAR = 1e-7


@report.covariance
def bootstrap(
    model: report.Model,
    rng: np.random.Generator,
    *,
    draws: stats.DrawCount = 999,
    cluster: report.ColumnName | None = None,
) -> report.Covariance:
    """Errors from fitting the model again to rows, or whole clusters, drawn with replacement.

    In a panel, whole units are drawn unless `cluster` names other groups. Intervals and p-values come from
    the draws' percentiles. It works with any estimator, but not on a single time series.

    Example:
        se: {bootstrap: {draws: 1999}}
    """
    bare = model.for_draws()
    cluster = cluster or (None if model.sample.data.unit else model.fit.observation)
    resampler = stats.Resampler.of(bare.sample, cluster)
    # Only the clusters that the fit used count towards its degrees of freedom.
    groups = resampler.clusters and model.sample.groups(resampler.clusters.name)
    if not groups and "autocorrelation" in model.fit.allows_for and not model.sample.data.unit:
        raise report.NotApplicable(report.Phrase("resampling.time_series"), "Remove `se`.")
    shortcut = None if model.chain or model.given else _by_algebra(model, groups)

    def draw(rng: np.random.Generator) -> Array:
        counts = resampler.counts(rng)
        if shortcut and (coef := shortcut(counts)) is not None:
            return coef
        return bare.refit(rows=resampler.places(counts), clusters=resampler.clusters).coef

    estimates = stats.repeat(draw, rng, draws, task=model.name, rows=model.sample.n)
    label = report.Phrase("resampling.bootstrap.rows", draws=draws)
    notes = [report.Phrase("resampling.bootstrap.percentiles")]
    if groups:
        label = report.Phrase(
            "resampling.bootstrap.clusters", draws=draws, column=groups.label, count=groups.count
        )
        notes += stats.few_clusters(groups.count)

    def sandwich(other: report.Model) -> report.Covariance:
        return (
            clustered(other.sandwich, other.sample, columns=[groups.name]) if groups else hc1(other.sandwich)
        )

    return replace(
        report.Draws(estimates, label, [groups] if groups else [], notes).covariance(model.coef),
        df=groups.count - 1 if groups else None,
        stand_in=None if model.fit.scores is None else sandwich,
    )


def _by_algebra(
    model: report.Model, clusters: stats.Groups | None
) -> Callable[[NDArray[np.intp]], Array | None] | None:
    """For least squares, a draw is the weighted regression of the residuals on Q, with the counts as weights.

    An effect that lies within the clusters stays swept out under those weights. The others become dummies.
    """
    projection = stats.projection_of(model)
    if projection is None:
        return None
    columns = projection.Q
    if effects := projection.effects:
        if not (clusters and effects.largest.is_nested_in(clusters)) or effects.other_rank > _MOST_DUMMIES:
            return None
        columns = stats.side_by_side(columns, effects.other_columns())
    both = stats.side_by_side(columns, projection.residuals)

    def estimates(counts: NDArray[np.intp]) -> Array | None:
        products = (both.T * counts) @ both
        sizes, axes = np.linalg.eigh(products[:-1, :-1])
        if sizes[0] < _NEARLY_SINGULAR:
            return None
        change = axes @ (products[-1, :-1] @ axes / sizes)
        return np.asarray(model.coef + projection.basis @ change[: len(model.coef)])

    return estimates

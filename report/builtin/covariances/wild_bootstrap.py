from dataclasses import replace

import numpy as np

import report
from report.builtin.covariances import _r
from report.builtin.covariances._wild import WildBootstrap, signs
from report.builtin.covariances.cluster import cluster as clustered
from report.kits import stats

#: A sign takes a byte, and each coefficient's test reads them all.
_MOST_SIGNS = 200_000_000


@report.covariance(r=_r.wild_bootstrap)
def wild_bootstrap(
    model: report.Model,
    rng: np.random.Generator,
    *,
    cluster: report.ColumnName | None = None,
    draws: stats.DrawCount = 9999,
) -> report.Covariance:
    """Clustered errors, with p-values and intervals that hold when the clusters are few. For least squares.

    Each draw imposes the null and gives every cluster's residuals a random sign (Cameron, Gelbach and Miller,
    2008). Where there are no more patterns of signs than `draws`, each is used once. In a panel, `cluster` is
    the unit unless it is given.

    Example:
        se: {wild_bootstrap: firm}
    """
    if not (cluster := cluster or model.sample.data.unit):
        raise report.NotApplicable("it needs a column of clusters", "Write `se: {wild_bootstrap: COLUMN}`.")
    if not (projection := stats.projection_of(model)):
        raise report.NotApplicable(
            f"it needs least squares with no instruments, and at most {stats.MAX_OTHER_LEVELS:,} absorbed "
            "levels and slopes besides those of the largest fixed effect",
            f"Use `se: {{bootstrap: {{cluster: {cluster}}}}}`.",
        )
    covariance = clustered(model.sandwich, model.sample, columns=[cluster])
    [groups] = covariance.clusters
    if groups.count * draws > _MOST_SIGNS:
        raise report.NotApplicable(
            f"{groups.count:,} clusters times {draws:,} draws is above the limit of {_MOST_SIGNS:,}",
            f"So many clusters need no bootstrap: use `se: {{cluster: {cluster}}}`.",
        )
    patterns = signs(groups.count, draws, rng)
    is_every = 2**groups.count <= draws
    label = report.Phrase(
        f"resampling.wild.{'every' if is_every else 'random'}", errors=covariance.label, draws=len(patterns)
    )
    notes = [report.Phrase("resampling.wild.note")]
    if (least := 2.0 ** (1 - groups.count)) > 1 - model.confidence:
        notes.append(report.Phrase("resampling.wild.too_few", count=groups.count, least=least))
    absorbed = [*model.sample.effects, *(slope.groups for slope in model.sample.slopes)]
    wild = WildBootstrap(projection, absorbed, groups, patterns, model.name)
    return replace(covariance, label=label, notes=notes, distribution=wild, joint_p_value=wild.joint_p_value)

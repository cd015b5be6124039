from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import report
from report.builtin.covariances import _r
from report.kits.stats import Array, Groups

#: With fewer clusters than this, tests reject too often (Cameron and Miller, 2015).
FEW_CLUSTERS = 30
_ROUNDING = 1e-10


@report.covariance(r=_r.cluster)
def cluster(
    sandwich: report.Sandwich, sample: report.Sample, *, columns: list[report.ColumnName]
) -> report.Covariance:
    """Errors that allow any correlation within the groups of one column, or of each of two.

    The variance is scaled by G / (G − 1) · (n − 1) / (n − k), and t and F have G − 1 degrees of freedom.
    With two `columns`, G is the smaller count. k leaves out fixed effects that are nested in a cluster.

    Example:
        se: {cluster: firm}
    """
    ways = _clusterings(sample, columns)
    fewest = min(groups.count for groups in ways)
    nested = [effect for effect in sample.effects if any(map(effect.is_nested_in, ways))]
    k = sandwich.k - sum(effect.count - 1 for effect in nested)
    # As in fixest, here even a slope that the other effects determine is counted.
    k += sum(slope.groups.count - slope.rank for slope in sample.slopes)
    k = min(k, sandwich.n - 1)
    factor = fewest / (fewest - 1) * (sandwich.n - 1) / (sandwich.n - k)
    each = [report.Phrase("covariances.clusters", column=g.label, count=g.count) for g in ways]
    label = report.Phrase("covariances.clustered", ways=each)
    notes = [report.Phrase("covariances.few_clusters", count=fewest)] if fewest < FEW_CLUSTERS else []
    covariance = sandwich.around(factor * _meat(sandwich, ways), label, fewest - 1, notes, clusters=ways)
    return covariance if len(ways) == 1 else _without_negative_variances(covariance)


def _clusterings(sample: report.Sample, columns: Sequence[str]) -> list[Groups]:
    if not 1 <= len(set(columns)) == len(columns) <= 2:
        raise report.ReportError(
            "`cluster` takes one column, or two different ones",
            "Write `cluster: firm` or `cluster: [firm, year]`.",
        )
    ways = [sample.groups(column) for column in columns]
    for groups in ways:
        if groups.count == 1:
            raise report.NotApplicable(
                report.Phrase("covariances.one_cluster", column=groups.name),
                "Cluster by a column that varies in the sample, or use `se: hc1`.",
            )
    return ways


def _meat(sandwich: report.Sandwich, ways: Sequence[Groups]) -> Array:
    """Σ over clusters of the outer product of their total score.

    Two ways add, less what their intersections counted twice (Cameron, Gelbach and Miller, 2011).
    """
    k = len(sandwich.bread)
    signed = [(groups, 1) for groups in ways] + [(ways[0].crossed(other), -1) for other in ways[1:]]
    # A clustering with one row in each cluster needs no totals, which would be as large as the data.
    totals = [
        (groups, sign, np.zeros((k, groups.count))) for groups, sign in signed if groups.count < sandwich.n
    ]
    sign_by_row = sum(sign for groups, sign in signed if groups.count == sandwich.n)
    meat, squares = np.zeros((k, k)), np.zeros(k)
    for rows, scores in sandwich.scores():
        squares += np.einsum("ij,ij->j", scores, scores)
        if sign_by_row:
            meat += sign_by_row * (scores.T @ scores)
        for groups, _, total in totals:
            groups.add_to(total, rows, scores)
    for _, sign, total in totals:
        meat += sign * (total @ total.T)
    cancelled = np.abs(np.diag(meat)) <= _ROUNDING**2 * squares
    if cancelled.all() and squares.any():
        raise report.NotApplicable(
            report.Phrase("covariances.scores_cancel"), "Cluster by smaller groups, or use `se: hc1`."
        )
    meat[cancelled] = meat[:, cancelled] = 0
    return meat


def _without_negative_variances(covariance: report.Covariance) -> report.Covariance:
    """Negative eigenvalues of the coefficients' covariance become zero, as in fixest."""
    scale = np.sqrt(np.abs(np.diag(covariance.matrix)))
    scale[scale == 0] = 1
    if np.linalg.eigvalsh(covariance.matrix / np.outer(scale, scale))[0] >= -_ROUNDING:
        return covariance
    variances, axes = np.linalg.eigh(covariance.vcov)
    notes = (*covariance.notes, report.Phrase("covariances.made_positive"))
    return replace(covariance, matrix=(axes * variances.clip(min=0)) @ axes.T, basis=None, notes=notes)

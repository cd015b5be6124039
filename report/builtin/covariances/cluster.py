from collections.abc import Sequence

import report
from report.builtin.covariances import _r
from report.kits.stats import Groups, clustered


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
    return clustered(sandwich, sample, _clusterings(sample, columns))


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

"""The errors that a design has when the spec names none."""

import numpy as np

import report
from report.modeling.clusters import clustered


def robust_by_unit(sandwich: report.Sandwich, sample: report.Sample) -> report.Covariance:
    """What `se: {cluster: UNIT}` gives on a panel, and `se: hc1` elsewhere."""
    if sample.data.unit and (units := sample.groups(sample.data.unit)).count > 1:
        return clustered(sandwich, sample, [units])
    scores = np.concatenate([run for _, run in sandwich.scores()])
    factor = sandwich.n / max(sandwich.n - sandwich.k, 1)
    return sandwich.around(scores.T @ scores * factor, report.Phrase("covariances.robust", name="HC1"))

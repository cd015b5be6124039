"""The errors that a design has when the spec names none."""

import numpy as np

import report
from report.text.phrases import Text


def robust_by_unit(sandwich: report.Sandwich, sample: report.Sample) -> report.Covariance:
    """What `se: {cluster: UNIT}` gives on a panel, and `se: hc1` elsewhere."""
    scores = np.concatenate([run for _, run in sandwich.scores()])
    n, k = sandwich.n, sandwich.k
    units = sample.groups(sample.data.unit) if sample.data.unit else None
    label: Text = report.Phrase("covariances.robust", name="HC1")
    if units is None or units.count == 1:
        return sandwich.around(scores.T @ scores * n / max(n - k, 1), label)
    totals = np.zeros((scores.shape[1], units.count))
    units.add_to(totals, None, scores)
    k -= sum(effect.count - 1 for effect in sample.effects if effect.is_nested_in(units))
    factor = units.count / (units.count - 1) * (n - 1) / max(n - k, 1)
    way = report.Phrase("covariances.clusters", column=units.label, count=units.count)
    label = report.Phrase("covariances.clustered", ways=[way])
    return sandwich.around(factor * totals @ totals.T, label, units.count - 1, clusters=[units])

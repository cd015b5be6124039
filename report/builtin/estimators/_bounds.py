"""The limits of a censored or truncated outcome."""

import numpy as np

import report
from report.builtin.estimators._limited import require_all, values_of
from report.kits.stats import Array


def bounded(sample: report.Sample, lower: str, upper: str) -> tuple[report.Sample, Array, Array]:
    """The rows that have both limits, and the limits."""
    for limit in (lower, upper):
        missing = report.Phrase("limited.lost.missing", name=limit)
        sample = sample.without(np.isnan(values_of(sample, limit)), missing)
    low, high = values_of(sample, lower), values_of(sample, upper)
    remedy = "`lower` is 0 unless you give it. For no lower limit, write `lower: -Inf`."
    require_all(sample, low < high, high, f"`upper` must be above `lower` ({lower})", remedy)
    return sample, low, high


def are_fixed(low: Array, high: Array) -> bool:
    """Only then is the observed outcome's mean a function of the regressors."""
    return bool((low == low[0]).all() and (high == high[0]).all())

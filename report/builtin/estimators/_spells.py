"""Durations, some of which had not ended when they were recorded."""

from typing import Any

import numpy as np

import report
from report.builtin.estimators._limited import phrase, require_all, require_variation, values_of


def spells(sample: report.Sample, event: str) -> tuple[report.Sample, Any]:
    """The rows whose `event` is known, and a mask of the spells that ended."""
    sample = sample.without(np.isnan(values_of(sample, event)), phrase("lost.missing", name=event))
    ended, remedy = values_of(sample, event), f"Write a condition, such as `event: {event} == 2`."
    rule = "`event` must be 1 where the spell ended and 0 where it is censored"
    require_all(sample, (ended == 0) | (ended == 1), ended, rule, remedy)
    if not ended.any():
        raise report.ReportError("every spell is censored", "`event` must be true where the spell ended.")
    require_variation(sample, sample.array("y"))
    return sample, ended == 1


def spell_counts(ended: Any) -> dict[str, int]:
    return {"n_events": int(ended.sum()), "n_censored": int((~ended).sum())}

"""The caution on a two-way regression of a treatment that units adopt at different times."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

import report
from report.kits.adoption.group_time import callaway_santanna
from report.kits.adoption.panel import comparable, panel_of
from report.kits.text import figure
from report.modeling.design import Indicators, Part
from report.text.phrases import Text

#: Each 0/1 regressor that is tried as the treatment costs a pass over the data.
_MOST_TRIED = 3


def two_way_cautions(sample: report.Sample, fit: report.Fit) -> list[Text]:
    """For a regression with unit and period effects, `staggered_caution` on its first staggered treatment."""
    kept = [term.name for term in sample.terms if term.name not in fit.dropped]
    for column in islice(_treatments(sample), _MOST_TRIED):
        name = sample.terms[column].name
        if name in kept and (caution := staggered_caution(sample, column, float(fit.coef[kept.index(name)]))):
            return [caution]
    return []


def staggered_caution(sample: report.Sample, column: int, own: float) -> Text:
    """Set a column's `own` estimate beside Callaway and Sant'Anna's. Empty unless it is staggered."""
    if keys := sample.column_keys:
        key = (
            sample.selection.key,
            "staggered",
            keys[column],
            keys[-1],
            sample.weights and sample.weights.name,
        )
        found = sample.selection.plan.shared.once(key, lambda: _robust(sample, column))
    else:
        found = _robust(sample, column)
    count, robust = found
    if count < 2:
        return ""
    caution = report.Phrase("did.staggered.caution", treatment=sample.terms[column].label)
    if robust is None:
        return caution
    estimate, error = map(figure, robust)
    return report.Phrase(
        "did.staggered.robust", caution=caution, estimate=estimate, error=error, own=figure(own)
    )


def _robust(sample: report.Sample, column: int) -> tuple[int, tuple[float, float] | None]:
    """The count of adoption dates, with always-treated units as one more, and the ATT with its error."""
    count = 0
    try:
        panel = panel_of(sample, column)
        if (count := len(panel.cohorts) + int(panel.is_always_treated.any())) < 2:
            return count, None
        panel = comparable(panel)
        effects = callaway_santanna(panel, [], not_yet=not panel.has_never_treated, covariates=[])
    except (report.NotApplicable, report.ReportError):
        return count, None
    return count, (float(effects.estimates[0]), float(np.linalg.norm(effects.influence[0])))


def _treatments(sample: report.Sample) -> Iterator[int]:
    """The columns that are 0 or 1, if the model has effects for a panel's units and periods."""
    data = sample.data
    dummies = (term.parts[0] for term in sample.terms if len(term.parts) == 1 and term.parts[0].level)
    effects = {name for part in dummies for name in part.variable.columns}
    effects |= {name for groups in sample.effects for name in groups.name.split(":")}
    if not {data.unit, data.time} <= effects or sample.instruments or sample.offset:
        return

    def is_binary(part: Part) -> bool:
        if isinstance(part.variable, Indicators):
            return False
        if part.level:
            return len(sample.levels[part.variable]) == 2
        return (sample.extent(part.variable).min, sample.extent(part.variable).max) == (0, 1)

    for column, term in enumerate(sample.terms):
        if term.parts and all(map(is_binary, term.parts)):
            yield column

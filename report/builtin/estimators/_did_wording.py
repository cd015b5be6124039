"""What a difference in differences tells its reader: notes, cautions and assumptions."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import report
from report.kits.adoption import NEVER, Panel
from report.kits.stats import Assumption, Groups

#: Errors are too small with fewer clusters than these in a cohort or the controls, or among the treated.
_FEW, _FEW_TREATED = 5, 10


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"did.{key}", **values)


def lead(panel: Panel, controls: report.Phrase) -> report.Phrase:
    """What the ATT is, and when it is causal."""
    treatment, count = panel.sample.terms[panel.column].label, len(panel.cohorts)
    text = phrase("lead_adjusted" if panel.covariates else "lead", treatment=treatment, controls=controls)
    return phrase("lead_staggered", lead=text, count=count) if count > 1 else text


def notes(panel: Panel, method: str, controls: report.Phrase) -> Iterator[report.Phrase]:
    yield phrase("note.att")
    yield phrase("note.controls", controls=controls)
    if panel.covariates:
        terms = list(
            dict.fromkeys(p.variable.label for at in panel.covariates for p in panel.sample.terms[at].parts)
        )
        yield phrase(f"note.{'adjusted' if method == 'callaway_santanna' else 'covariates'}", terms=terms)
    if method == "callaway_santanna" and panel.sample.n < panel.units.count * panel.periods.count:
        yield phrase("note.unbalanced")
    has_base = (
        np.bincount(panel.units.codes[panel.is_base], panel.weights[panel.is_base], panel.units.count) > 0
    )
    if count := int((~has_base & panel.adopts[panel.first_rows]).sum()):
        yield phrase(f"note.{'unused' if method == 'callaway_santanna' else 'undated'}", count=count)


def cautions(panel: Panel, method: str, clusters: Groups) -> Iterator[report.Phrase]:
    """Clustered errors learn how a group varies from its clusters, so each group needs several."""
    cluster, adopts = clusters.codes[panel.first_rows], panel.adopts[panel.first_rows]
    of = clusters.label

    def count(units: NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(np.bincount(cluster[units])))

    if (treated := count(adopts)) < _FEW_TREATED:
        yield phrase("caution.few_treated", count=treated, of=of)
    elif method != "twfe":
        cohorts = (adopts & (panel.adopted == cohort) for cohort in panel.cohorts)
        if (small := sum(int(units.sum()) for units in cohorts if count(units) < _FEW)) > adopts.sum() / 4:
            yield phrase("caution.small_cohorts", count=small, size=_FEW, of=of)
    # Whichever method is used, the latest cohort at least has only the never treated to compare with.
    if 0 < (controls := count(panel.adopted == NEVER)) < _FEW and (
        method != "twfe" or len(panel.cohorts) == 1
    ):
        yield phrase("caution.few_controls", count=controls, of=of)


def assumptions(panel: Panel, method: str) -> Iterator[Assumption]:
    def untestable(key: str, remedy: str = "") -> Assumption:
        return Assumption(phrase(f"assumes.{key}.name"), phrase(f"assumes.{key}.remark"), remedy=remedy)

    name, remark, rejected = (phrase(f"assumes.trends.{key}") for key in ("name", "remark", "rejected"))
    yield Assumption(name, remark, "pretrend", rejected)
    yield from map(untestable, ("anticipation", "spillovers"))
    if panel.covariates:
        yield untestable("overlap" if method == "callaway_santanna" else "covariates")
    if method == "twfe" and len(panel.cohorts) > 1:
        yield untestable("constant", "estimator: did")
    yield untestable("independence", "se: {cluster: GROUP}")

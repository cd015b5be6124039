from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import Field

import report
from report.builtin.transforms._candidates import Candidates, candidates_of
from report.builtin.transforms._matching import Arm, by_entropy, by_kernel, by_neighbours
from report.kits import designs
from report.kits.columns import Column
from report.kits.stats import Array
from report.kits.text import Text, figure, percent

_BANDWIDTH = 0.06
#: Overlap is called poor when this share of the treated is beyond the controls, or one control has this
#: share of the weight, or the controls are worth less than this share of the matched treated.
_OUTSIDE, _HEAVY, _THIN = 0.05, 0.1, 0.25


@report.transform(outputs=["balance", "overlap_plot"])
def match(
    data: report.Dataset,
    *,
    formula: str,
    method: Literal["nearest", "radius", "kernel", "ipw", "entropy"] = "nearest",
    neighbours: Annotated[int, Field(ge=1)] | None = None,
    caliper: Annotated[float, Field(gt=0, le=1)] | None = None,
    bandwidth: Annotated[float, Field(ge=1e-6, le=1)] | None = None,
    common_support: bool = False,
    by: list[report.ColumnName] | None = None,
    per: Literal["unit", "row"] | None = None,
    subset: report.Expression | None = None,
    weights: report.Expression | None = None,
) -> report.Dataset:
    """Add `propensity`, from a logit, and `match_weight`, which makes the controls resemble the treated.

    Give a model `weights: match_weight` for the average effect on the treated. `nearest` takes one or more
    `neighbours`, with replacement and sharing ties. `radius` takes every control within the `caliper`, which
    is a difference in probability. `kernel` has a `bandwidth` of 0.06. `ipw` weights by the odds, and
    `entropy` makes the means equal. `common_support: true` leaves out the treated whose score is beyond the
    controls'. Each `by` group has its own logit and matches. `weights` are sampling weights.

    On a panel each unit is matched once, on its means before the treatment or in the rows of `subset`.
    With the time in `by` it is matched period by period, and with `per: row` the rows are pooled.

    Example:
        match: {formula: treated ~ age + income, neighbours: 3, caliper: 0.05}
    """
    for option, value, methods in (
        ("neighbours", neighbours, ["nearest"]),
        ("caliper", caliper, ["nearest", "radius"]),
        ("bandwidth", bandwidth, ["kernel"]),
    ):
        if value and method not in methods:
            remedy = f"Remove it, or use `method: {methods[0]}`."
            raise report.ReportError(f"`{option}` does not apply to `method: {method}`", remedy)
    if method == "radius" and not caliper:
        raise report.ReportError("`method: radius` needs a `caliper`", "Add one, such as `caliper: 0.05`.")
    rule = _Rule(method, neighbours or 1, caliper, bandwidth or _BANDWIDTH, common_support)
    found = candidates_of(data, formula, by or [], weights, subset, per)
    scores, after, is_outside = _matched(found, rule, by or [])
    notes = [*rule.notes(found, scores), *found.notes]
    if by:
        notes.append(report.Phrase("matching.note.by", groups=[data.column(name).label for name in by]))
    weighting = designs.Weighting(
        found.sample.terms, found.X, found.treated, scores, found.weights, after, found.clusters, notes=notes
    )
    weighting = replace(weighting, doubts=list(_doubts(weighting, is_outside)))
    added = [
        pl.Series(name, np.append(values, np.nan)[found.of_row], nan_to_null=True)
        for name, values in (("propensity", scores), ("match_weight", after))
    ]
    details = designs.Matched(weighting, found.sample.outcome, int((added[1] > 0).sum()))
    data = data.reshaped(data.frame.with_columns(added))
    data = data.described("propensity", Column(default_label=report.Phrase("matching.propensity")))
    return data.described(
        "match_weight", Column(details=details, default_label=report.Phrase("matching.weight"))
    )


@dataclass(frozen=True)
class _Rule:
    method: str
    neighbours: int
    caliper: float | None
    bandwidth: float
    common_support: bool

    def weights(self, X: Array, is_treated: Array, scores: Array, before: Array) -> Array:
        """Of one stratum that has both groups."""
        order, after = np.argsort(scores), before.copy()
        ones, zeros = order[is_treated[order] == 1], order[is_treated[order] == 0]
        treated, controls = Arm(scores[ones], before[ones]), Arm(scores[zeros], before[zeros])
        if self.method == "ipw":
            odds = controls.scores / (1 - controls.scores)
            after[zeros] *= odds * (controls.scores > designs.CERTAIN)
        elif self.method == "entropy":
            total = treated.weights.sum()
            after[zeros] = total * by_entropy(treated.weights @ X[ones] / total, X[zeros], controls.weights)
        elif self.method == "kernel":
            after[ones], after[zeros] = by_kernel(treated, controls, self.bandwidth)
        else:
            count = self.neighbours if self.method == "nearest" else None
            after[ones], after[zeros] = by_neighbours(treated, controls, count, self.caliper or np.inf)
        return after

    def notes(self, found: Candidates, scores: Array) -> Iterator[Text]:
        yield report.Phrase(f"matching.method.{self.method}", count=self.neighbours, bandwidth=self.bandwidth)
        yield report.Phrase("matching.note.score", treatment=found.sample.outcome.label)
        if self.caliper and (spread := scores.std(ddof=1)) > designs.CERTAIN:
            yield report.Phrase(
                "matching.note.caliper", caliper=self.caliper, sds=figure(self.caliper / spread)
            )


def _matched(found: Candidates, rule: _Rule, by: list[str]) -> tuple[Array, Array, Array]:
    """Each candidate's score and weight, and whether it is treated and beyond its stratum's controls."""
    name = found.sample.outcome.name
    if len(np.unique(found.treated)) < 2:
        raise report.ReportError(
            f"`{name}` does not give both treated and controls among those that can be matched",
            "Check the treatment and `subset`. A panel needs never-treated units, or else `per: row`.",
        )
    scores, after, is_outside = found.treated.copy(), np.zeros(len(found.X)), np.zeros(len(found.X))
    is_separated = False
    for rows in np.split(np.argsort(found.strata, kind="stable"), np.bincount(found.strata).cumsum()[:-1]):
        X, treated, before = found.X[rows], found.treated[rows], found.weights[rows]
        if not 0 < treated.sum() < len(rows):
            continue
        scores[rows] = p = designs.propensity_scores(X, treated, before)
        if p[treated == 0].max() < designs.CERTAIN:
            is_separated = True
            continue
        low, high = p[treated == 0].min() - 1e-10, p[treated == 0].max() + 1e-10
        is_outside[rows] = beyond = (treated == 1) & ((p < low) | (p > high))
        kept = ~(beyond & rule.common_support)
        if treated[kept].any():
            try:
                after[rows[kept]] = rule.weights(X[kept], treated[kept], p[kept], before[kept])
            except report.ReportError as error:
                where = [f"{each} is {found.sample.values(each)[int(found.rows[rows[0]])]}" for each in by]
                error.cause = f"where {' and '.join(where)}, {error.cause}" if by else error.cause
                raise
    if is_separated and not after.any():
        raise report.ReportError(
            f"the covariates predict `{name}` perfectly, so no control is like any of the treated",
            "Remove the covariate that decides the treatment. If a cutoff decides it, use `estimator: rd`.",
        )
    if not after.any():
        raise report.ReportError(
            "none of the treated has a match",
            "Widen the `caliper` or the `bandwidth`, or use fewer `by` groups.",
        )
    return scores, after, is_outside


def _doubts(weighting: designs.Weighting, is_outside: Array) -> Iterator[Text]:
    is_treated, after = weighting.treated == 1, weighting.after
    is_used, total = is_treated & (after > 0), int(is_treated.sum())
    if unmatched := total - int(is_used.sum()):
        yield report.Phrase("matching.caution.unmatched", count=unmatched, total=total)
    if certain := int((is_used & (weighting.propensity > 1 - designs.CERTAIN)).sum()):
        yield report.Phrase("matching.caution.certain", count=certain, total=total)
    elif (outside := int(is_outside[is_used].sum())) > _OUTSIDE * total:
        yield report.Phrase("matching.caution.outside", count=outside, total=total)
    controls = after[~is_treated]
    share, effective = controls.max() / controls.sum(), designs.effective_size(controls)
    needed = min(
        designs.effective_size(after[is_used]), designs.effective_size(weighting.before[~is_treated])
    )
    if effective < _THIN * needed or share > max(_HEAVY, 3 / needed):
        yield report.Phrase("matching.caution.heavy", share=percent(share), effective=f"{effective:,.0f}")

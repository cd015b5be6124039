"""What a column of matching weights means for the models of its data."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import report
from report.data.variables import Variable
from report.kits.designs.errors import robust_by_unit
from report.kits.designs.weighting import Weighting
from report.modeling.fit import Assumption, Meaning

#: What any comparison that adjusts for covariates assumes.
IGNORABILITY = (
    Assumption(report.Phrase("matching.unconfounded.name"), report.Phrase("matching.unconfounded.remark")),
    Assumption(
        report.Phrase("matching.overlap.name"), report.Phrase("matching.overlap.remark"), is_testable=True
    ),
)


@dataclass(frozen=True, eq=False)
class Matched:
    """The `details` of a column of matching weights. `rows` counts the data's rows that have weight."""

    weighting: Weighting
    treatment: Variable
    rows: int

    def is_used_by(self, sample: report.Sample) -> bool:
        weights, columns = sample.weights, sample.data.columns
        names: Collection[str] = (*weights.columns, *weights.inputs) if weights else ()
        return any(name in columns and columns[name].details is self for name in names)

    def amended(self, fit: report.Fit, sample: report.Sample) -> report.Fit:
        """With the matching's cautions, and with errors that do not take the weights for precisions."""
        if not self.is_used_by(sample):
            is_forgotten = not sample.weights and not sample.subset and not fit.details
            unused = [report.Phrase("matching.note.unused")] if is_forgotten else []
            return replace(fit, notes=list(dict.fromkeys([*fit.notes, *unused])))
        notes = [*fit.notes, report.Phrase("matching.note.errors")]
        if (left_out := self.rows - sample.n) > 0:
            notes.append(report.Phrase("matching.note.fewer_rows", count=left_out, total=self.rows))
        cautions = [*fit.cautions, *self.weighting.cautions]
        fit = replace(fit, notes=list(dict.fromkeys(notes)), cautions=list(dict.fromkeys(cautions)))
        if fit.covariance is None and fit.scores is not None and fit.bread is not None:
            fit = replace(fit, covariance=partial(robust_by_unit, sample=sample))
        is_compared = any(each.name == self.treatment.name for each in sample.predictors)
        if not (fit.is_least_squares and is_compared) or sample.effects or sample.instruments:
            return fit
        # A comparison of weighted groups stands on its design, and not on the shape of its residuals.
        return replace(
            fit,
            meaning=Meaning(lead=report.Phrase("matching.lead.matched", treatment=self.treatment.label)),
            assumes=IGNORABILITY,
            tests=(),
            outputs={"estimates": ["coefficients"], "reading": ["interpretation"], "checks": ["assumptions"]},
        )


def weightings_of(
    model: report.Model | None, data: report.Dataset, models: Collection[report.Model]
) -> list[tuple[str, Weighting]]:
    """A model's weighting or, with no model, the data's, or else each model's. It declines if there is none.

    Each comes with the label of the model that it belongs to, if there are several.
    """
    found = {} if model else dict.fromkeys(_in_columns(data), "")
    for each in [model] if model else () if found else models:
        own = [each.fit.details] if isinstance(each.fit.details, Weighting) else _in_columns(each.sample.data)
        found |= {weighting: each.label for weighting in own if weighting not in found}
    if not found:
        remedy = "Add the transform `match`, or use `estimator: aipw`."
        raise report.NotApplicable(report.Phrase("matching.nothing_matched"), remedy)
    return [(label if len(found) > 1 else "", weighting) for weighting, label in found.items()]


def _in_columns(data: report.Dataset) -> list[Weighting]:
    return [each.details.weighting for each in data.columns.values() if isinstance(each.details, Matched)]

"""A formula's rows outside any model, and a treatment as 0 and 1."""

from collections.abc import Sequence

import polars as pl

import report
from report.data.variables import Variable
from report.modeling.drawing import draw_sample
from report.modeling.plan import SampleNeeds
from report.modeling.planning import plan_model
from report.modeling.shared import SharedWork
from report.records.capabilities import Capabilities
from report.spec.formula_parts import split_formula
from report.spec.model import ModelSpec, Written
from report.spec.substitution import Substitution


def sample_of(
    data: report.Dataset,
    formula: str,
    *,
    columns: Sequence[str] = (),
    weights: str | None = None,
    subset: str | None = None,
) -> report.Sample:
    """The sample that a model of this formula would have, for a transform. Its rows have `columns` too."""
    if "$" in formula or "＄" in formula:
        formula = Substitution(data.params).in_formula(split_formula(formula)).text
    spec = ModelSpec(
        "",
        Written(formula),
        weights=Written(weights) if weights else None,
        subset=Written(subset) if subset else None,
    )
    needs = SampleNeeds(Capabilities(outcome="binary"), columns)
    return draw_sample(plan_model(spec, data, needs, SharedWork()))


def zero_or_one(treatment: Variable, data: report.Dataset) -> pl.Expr:
    """A treatment that is 0 and 1, a condition, or two categories, of which the second counts as 1."""
    value = treatment.expr if treatment.is_factor else treatment.number
    found = data.frame.select(value.drop_nulls().unique().sort().head(3)).collect().to_series()
    if treatment.is_factor and len(found) == 2:
        return value.eq(treatment.levels(found)[1].value).cast(pl.Float64)
    if treatment.type == "text" or not set(found) <= {0, 1}:
        shown = ", ".join(map(str, found))
        raise report.ReportError(
            f"the treatment `{treatment.name}` must be 0 or 1, but its values include {shown}",
            f"Use a condition, such as {treatment.name} > 0, or {treatment.name} == VALUE for one value.",
        )
    return treatment.number.cast(pl.Float64)

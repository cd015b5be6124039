from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import report
from report.builtin.diagnostics._added import added_name, require_linear, wald_of_added
from report.builtin.diagnostics._residuals import has_fixed_effects
from report.kits.stats import INTERCEPT, Array, Block, side_by_side


@report.test
def chow(model: report.Model, *, where: report.Expression) -> report.TestResult:
    """Chow's test that every coefficient is the same in the rows `where` a condition holds as in the rest.

    It is a Wald test under the model's own covariance. The break must be chosen before seeing the data.

    Example:
        tests:
          - chow: year >= 1975
    """
    require_linear(model)
    sample, inside = model.sample, _split(model, where)
    # An absorbed constant has no column of its own to be freed.
    shift = [report.Term(INTERCEPT, "")] if sample.effects else []
    freed = [
        report.Term(added_name(place), term.label, endogenous=term.endogenous)
        for place, term in enumerate([*shift, *sample.terms])
    ]

    def blocks() -> Iterator[Block]:
        for block in sample.blocks():
            dummy = inside[block.rows, None]
            X = side_by_side(block.X, dummy if shift else None, block.X * dummy)
            yield replace(block, X=X, Z=None if block.Z is None else side_by_side(block.Z, block.Z * dummy))

    instruments = [*sample.instruments, *(replace(z, name=added_name(z.name)) for z in sample.instruments)]
    larger = model.with_columns([*sample.terms, *freed], blocks, instruments)
    result = wald_of_added(larger, [term.name for term in freed], report.Phrase("diagnostics.chow.collinear"))
    return replace(
        result,
        title=report.Phrase("diagnostics.chow.title"),
        null=report.Phrase("diagnostics.chow.null", condition=where),
        note=report.Phrase("diagnostics.chow.effects") if has_fixed_effects(model) else "",
    )


def _split(model: report.Model, condition: str) -> Array:
    """1 in the rows where the condition holds, and 0 in the others."""
    sample = model.sample
    holds = sample.select(sample.data.condition(condition).alias("holds")).collect().to_series()
    if count := holds.null_count():
        raise report.NotApplicable(
            report.Phrase("diagnostics.missing", name=condition, count=count),
            "Leave those rows out with `subset`.",
        )
    count = int(holds.sum())
    if count in (0, sample.n):
        raise report.NotApplicable(
            report.Phrase("diagnostics.chow.one_side", condition=condition, count=count, n=sample.n),
            "Give a condition that holds in some rows and not in others.",
        )
    smaller, k = min(count, sample.n - count), len(model.coef) + bool(sample.effects)
    if model.df_residual <= min(smaller, k):
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    # A side that is fitted exactly has no residuals from which a robust covariance could be made.
    if smaller <= k and not (model.fit.is_least_squares and model.covariance.is_classical):
        raise report.NotApplicable(report.Phrase("diagnostics.chow.small_side"), "Move the break.")
    return holds.to_numpy().astype(np.float64)

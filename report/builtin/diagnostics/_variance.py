"""The auxiliary regression that Breusch and Pagan's test shares with White's."""

from collections.abc import Callable

import numpy as np

import report
from report.builtin.diagnostics._residuals import has_fixed_effects, sentences, standardized, weight_notes
from report.kits.stats import Array, Block, FittedBlock, regress, side_by_side

_ROUNDING = 1e-20


def with_constant(model: report.Model, block: FittedBlock) -> Array:
    return block.X if model.sample.intercept else side_by_side(np.ones_like(block.y), block.X)


def variance_test(
    model: report.Model,
    name: str,
    expand: Callable[[Array], Array] = lambda X: X,
    noise: float = 0.0,
    *,
    columns: Array | None = None,
    studentize: bool = True,
) -> report.TestResult:
    """n·R² of the squared residuals on `expand` of a constant and the regressors (Koenker, 1981).

    `noise` is the error that expanding leaves in each value. `columns` replace the constant and regressors.
    Not studentized, it is half the explained sum of squares of e² over its mean (Breusch and Pagan, 1979).
    """
    blocks = (
        Block(expand(with_constant(model, each)) if columns is None else columns[each.rows], e**2)
        for each, e in standardized(model)
    )
    auxiliary = regress(blocks, noise)
    if auxiliary.rank == 1:
        raise report.NotApplicable(report.Phrase("diagnostics.no_regressors"))
    if auxiliary.n <= auxiliary.rank:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    if auxiliary.explained[1:].sum() + auxiliary.ss_residual <= _ROUNDING * auxiliary.explained[0]:
        raise report.NotApplicable(report.Phrase("diagnostics.equal_residuals"))
    effects = (
        [report.Phrase("diagnostics.variance_with_effects")]
        if has_fixed_effects(model) and columns is None
        else []
    )
    normal = [] if studentize else [report.Phrase("specification.breusch_pagan.normal")]
    share = auxiliary.r_squared if studentize else auxiliary.explained[1:].sum() / auxiliary.explained[0] / 2
    return report.chi_squared_test(
        auxiliary.n * share,
        auxiliary.rank - 1,
        title=report.Phrase(f"diagnostics.{name}.title"),
        null=report.Phrase("diagnostics.null.constant_variance"),
        note=sentences([*weight_notes(model), *effects, *normal]),
    )

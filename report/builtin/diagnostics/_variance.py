"""The auxiliary regression that Breusch and Pagan's test shares with White's."""

from collections.abc import Callable, Iterator

import numpy as np

import report
from report.builtin.diagnostics._residuals import has_fixed_effects, sentences, standardized, weight_notes

_ROUNDING = 1e-20


def variance_test(
    model: report.Model, name: str, expand: Callable[[report.Array], report.Array] = lambda X: X
) -> report.TestResult:
    """n·R² of the squared residuals on a constant and `expand` of the regressors (Koenker, 1981)."""
    first = int(model.sample.intercept)

    def blocks() -> Iterator[report.Block]:
        centre = None
        for block, residuals in standardized(model):
            # Beside a constant any centre gives the same fit, and a near one keeps the digits of squares.
            centre = block.X[:, first:].mean(axis=0) if centre is None else centre
            columns = expand(block.X[:, first:] - centre)
            yield report.Block(report.side_by_side(np.ones_like(residuals), columns), residuals**2)

    auxiliary = report.regress(blocks())
    if auxiliary.rank == 1:
        raise report.NotApplicable(report.Phrase("diagnostics.no_regressors"))
    if auxiliary.n <= auxiliary.rank:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    if auxiliary.explained[1:].sum() + auxiliary.ss_residual <= _ROUNDING * auxiliary.explained[0]:
        raise report.NotApplicable(report.Phrase("diagnostics.equal_residuals"))
    effects = [report.Phrase("diagnostics.variance_with_effects")] if has_fixed_effects(model) else []
    return report.chi_squared_test(
        auxiliary.n * auxiliary.r_squared,
        auxiliary.rank - 1,
        title=report.Phrase(f"diagnostics.{name}.title"),
        null=report.Phrase("diagnostics.null.constant_variance"),
        note=sentences([*weight_notes(model), *effects]),
    )

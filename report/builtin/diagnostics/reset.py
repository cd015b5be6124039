from dataclasses import replace

import report
from report.builtin.diagnostics._added import added_name, wald_of_added
from report.kits.stats import Array, FittedBlock, side_by_side

_ROUNDING = 1e-13


@report.test
def reset(least_squares: report.Model) -> report.TestResult:
    """Ramsey's test of the functional form: do the squares and cubes of the fitted values add anything?

    It is a Wald test under the model's own covariance.

    Example:
        tests: [reset]
    """
    model = least_squares
    if model.df_residual <= 2:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    # The first block, and the sums of squares, give the fitted values' place and size without a pass.
    centre = float(next(model.blocks()).fitted.mean())
    explained, total = (model.stats.get(name) or 0.0 for name in ("ss_model", "ss_total"))
    if explained <= _ROUNDING**2 * total:
        raise report.NotApplicable(report.Phrase("diagnostics.no_regressors"))
    scale = (explained / model.sample.n) ** 0.5

    def powers(block: FittedBlock) -> Array:
        """With the model's own columns these span ŷ² and ŷ³, and keep their digits if ŷ is far from 0."""
        centred = (block.fitted - centre) / scale
        square = centred * (centred if model.sample.has_constant else block.fitted / scale)
        return side_by_side(square, square * centred)

    names = [added_name(power) for power in (2, 3)]
    result = wald_of_added(
        model.with_terms(names, powers), names, report.Phrase("diagnostics.reset.collinear")
    )
    return replace(
        result,
        title=report.Phrase("diagnostics.reset.title"),
        null=report.Phrase("diagnostics.reset.null"),
        checks="linearity",
    )

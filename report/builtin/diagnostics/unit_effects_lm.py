import numpy as np

import report
from report.builtin.diagnostics._panel import Effect, already_held, effects_of, residuals_of, without_effects


@report.test
def unit_effects_lm(model: report.Model, *, effect: Effect = "unit") -> report.TestResult:
    """Breusch and Pagan's LM test that the units' random effects have no variance.

    It uses the residuals of least squares without the units' effects, in Baltagi and Li's (1990) form for
    units of any sizes. It assumes independent errors of constant variance, whatever the model's `se`.
    `effect` may be `time` or `both`, to test the periods' effects instead or as well.

    Example:
        tests:
          - unit_effects_lm
    """
    ways, n = effects_of(model, effect), model.sample.n
    if model.sample.weights:
        raise report.NotApplicable(report.Phrase("model.ignores_weights"), "Use `unit_effects_f`.")
    residuals = residuals_of(without_effects(model.sample, *ways))
    ratios = np.array([np.square(np.bincount(each.codes, residuals)).sum() for each in ways])
    ratios /= residuals @ residuals
    if ratios.min() < np.finfo(float).eps:
        raise already_held(ways)
    pairs = np.array([np.square(each.sizes.astype(float)).sum() - n for each in ways])
    return report.chi_squared_test(
        float(np.sum(n**2 * (ratios - 1) ** 2 / (2 * pairs))),
        len(ways),
        title=report.Phrase("panels.unit_effects_lm.title"),
        null=report.Phrase("panels.unit_effects_lm.null", groups=[each.label for each in ways]),
        note="" if model.covariance.is_classical else report.Phrase("estimators.sargan.classical"),
    )

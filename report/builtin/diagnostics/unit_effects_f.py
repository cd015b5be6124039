import report
from report.builtin.diagnostics._panel import Effect, already_held, effects_of, with_effects, without_effects
from report.kits.stats import least_squares


@report.test
def unit_effects_f(model: report.Model, *, effect: Effect = "unit") -> report.TestResult:
    """The F test that the units' fixed effects are all equal, so that pooled least squares would do.

    It compares least squares with and without them. Any other fixed effects stay in both.
    It assumes independent errors of constant variance, whatever the model's `se`.
    `effect` may be `time` or `both`, to test the periods' effects instead or as well.

    Example:
        tests:
          - unit_effects_f
    """
    ways = effects_of(model, effect)
    within, pooled = (least_squares(each(model.sample, *ways)) for each in (with_effects, without_effects))
    df, pooled_df = within.df_residual or 0, pooled.df_residual or 0
    if pooled_df <= df:
        raise already_held(ways)
    if not (left := within.stats["ss_residual"]):
        raise report.NotApplicable(report.Phrase("model.perfect_fit"))
    return report.f_test(
        max((pooled.stats["ss_residual"] or 0) - left, 0) / (pooled_df - df) / (left / df),
        (pooled_df - df, df),
        title=report.Phrase("panels.unit_effects_f.title"),
        null=report.Phrase("panels.unit_effects_f.null", groups=[each.label for each in ways]),
        note="" if model.covariance.is_classical else report.Phrase("estimators.sargan.classical"),
    )

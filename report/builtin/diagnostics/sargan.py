import report
from report.builtin.diagnostics._moments import free_rows
from report.kits.stats import exactly_identified, excluded_in, instrumented, on_instruments, require_residuals


@report.test
def sargan(model: report.Model) -> report.TestResult:
    """Sargan's test of overidentifying restrictions: that the instruments are uncorrelated with the error.

    It is n·R² of the residuals on all exogenous variables, and needs more instruments than instrumented
    terms. With fixed effects, n is less the absorbed levels.
    It assumes errors of constant variance, whatever the model's `se`; `hansen` does not.

    Example:
        tests:
          - sargan
    """
    count = len(instrumented(model))
    require_residuals(model)
    if len(model.sample.instruments) == count:
        raise exactly_identified()
    auxiliary = on_instruments(model, lambda block: block.residuals)
    if (spare := len(excluded_in(auxiliary, model)) - count) < 1:
        raise exactly_identified()
    unexplained = (auxiliary.stats["ss_residual"] or 0) / (model.stats["ss_residual"] or 1)
    return report.chi_squared_test(
        free_rows(model) * max(1 - unexplained, 0),
        spare,
        title=report.Phrase("estimators.sargan.title"),
        null=report.Phrase("estimators.sargan.null"),
        note="" if model.covariance.is_classical else report.Phrase("estimators.sargan.classical"),
        checks="validity",
    )

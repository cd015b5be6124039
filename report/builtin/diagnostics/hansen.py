from dataclasses import replace

import report
from report.builtin.diagnostics._moments import orthogonal_to, score_statistic
from report.kits import stats


@report.test
def hansen(model: report.Model) -> report.TestResult:
    """Hansen's J test of overidentifying restrictions: that the instruments are uncorrelated with the error.

    After two-stage least squares it is the least value of the two-step GMM criterion. It allows for
    heteroskedasticity, and for the clusters or autocorrelation that the model's `se` allows for.
    A dynamic panel and three-stage least squares test their own moments.

    Example:
        tests:
          - hansen
    """
    fit = model.fit
    result = fit.overidentification() if isinstance(fit, stats.MomentFit) else _after_two_stages(model)
    return replace(
        result,
        title=result.title or report.Phrase("instruments.hansen.title"),
        null=report.Phrase("estimators.sargan.null"),
        checks="validity",
    )


def _after_two_stages(model: report.Model) -> report.TestResult:
    """J is the score test of those combinations of the instruments that the fit does not use."""
    if len(stats.instrumented(model)) == len(model.sample.instruments):
        raise stats.exactly_identified()
    stats.require_residuals(model)
    terms, instruments = stats.partialled(model)
    spare = orthogonal_to(instruments.values.T @ terms.values)
    if not spare.size:
        raise stats.exactly_identified()
    moments = instruments.values @ spare * stats.weighted_residuals(model)[:, None]
    return report.chi_squared_test(score_statistic(model, moments), spare.shape[1])

import report
from report.builtin.diagnostics._residuals import sentences, weight_notes
from report.builtin.diagnostics._serial import order_without_effects
from report.kits.series import innovations
from report.kits.stats import outcome_lags

MAX_LAGS = 1000


@report.test
def ljung_box(model: report.Model, *, lags: int | None = None) -> report.TestResult:
    """Ljung and Box's test that the residuals' first autocorrelations are all zero.

    `lags` is how many: by default 10, or a fifth of the periods if that is fewer. The degrees of freedom are
    `lags` less the model's autoregressive and moving-average terms.

    Example:
        tests:
          - ljung_box: {lags: 8}
    """
    residuals, n, fitted = innovations(model), model.sample.n, _dynamic_terms(model)
    if lags is not None and not 1 <= lags <= MAX_LAGS:
        raise report.ReportError(f"`lags` is {lags}", f"Give a number from 1 to {MAX_LAGS:,}.")
    order = order_without_effects(model)
    lags = lags or max(fitted + 1, min(10, n // 5, order.span // 5))
    order.require_lags(lags, "lags")
    residuals -= residuals.mean()
    terms = []
    for lag in range(1, lags + 1):
        earlier = order.earlier(lag)
        # An unbroken series has n − lag pairs.
        if pairs := int((paired := earlier >= 0).sum()):
            correlation = residuals[paired] @ residuals[earlier[paired]] / (residuals @ residuals)
            terms.append(float(correlation) ** 2 / pairs)
    if not terms:
        raise report.NotApplicable(report.Phrase("diagnostics.serial.no_pairs"))
    if len(terms) <= fitted:
        raise report.NotApplicable(report.Phrase("series.no_df"), f"Raise `lags` above {fitted}.")
    dynamic = [report.Phrase("series.df_lost", count=fitted)] if fitted else []
    return report.chi_squared_test(
        n * (n + 2) * sum(terms),
        len(terms) - fitted,
        title=report.Phrase("diagnostics.ljung_box.title"),
        null=report.Phrase("diagnostics.null.uncorrelated", count=lags),
        note=sentences([*order.notes, *weight_notes(model), *dynamic]),
    )


def _dynamic_terms(model: report.Model) -> int:
    if model.fit.dynamics:
        return model.fit.dynamics.parameters
    lags = outcome_lags(model.sample)
    return sum(any(part.variable in lags for part in term.parts) for term in model.terms)

import report
from report.builtin.diagnostics._residuals import sentences, weight_notes
from report.builtin.diagnostics._serial import lagged_outcome, order_without_effects
from report.kits.stats import weighted_residuals

MAX_LAGS = 1000


@report.test
def ljung_box(least_squares: report.Model, *, lags: int | None = None) -> report.TestResult:
    """Ljung and Box's test that the residuals' first autocorrelations are all zero.

    `lags` is how many: by default 10, or a fifth of the periods if that is fewer.

    Example:
        tests:
          - ljung_box: {lags: 8}
    """
    model, n = least_squares, least_squares.sample.n
    if lags is not None and not 1 <= lags <= MAX_LAGS:
        raise report.ReportError(f"`lags` is {lags}", f"Give a number from 1 to {MAX_LAGS:,}.")
    order = order_without_effects(model)
    lags = lags or max(1, min(10, n // 5, order.span // 5))
    order.require_lags(lags, "lags")
    residuals = weighted_residuals(model)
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
    dynamic = [report.Phrase("diagnostics.ljung_box.lagged_outcome")] if lagged_outcome(model) else []
    return report.chi_squared_test(
        n * (n + 2) * sum(terms),
        len(terms),
        title=report.Phrase("diagnostics.ljung_box.title"),
        null=report.Phrase("diagnostics.null.uncorrelated", count=lags),
        note=sentences([*order.notes, *weight_notes(model), *dynamic]),
    )

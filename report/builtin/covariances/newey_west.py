import report
from report.builtin.covariances._bartlett import bartlett_meat
from report.kits.stats import order_of


@report.covariance
def newey_west(
    sandwich: report.Sandwich, sample: report.Sample, *, lags: int | None = None
) -> report.Covariance:
    """Errors that are robust to heteroskedasticity and to autocorrelation within a unit.

    Bartlett weights fall to zero after `lags` periods. The default is ⌊4 (T / 100)^(2/9)⌋ for T periods.
    There is no prewhitening, and the variance is scaled by n / (n − k).

    Example:
        se: {newey_west: {lags: 4}}
    """
    order = order_of(sample)
    if lags is None:
        periods = min(order.span, sandwich.n)
        lags = min(int(4 * (periods / 100) ** (2 / 9)), periods - 1)
    order.require_lags(lags, "lags")
    meat = bartlett_meat(sandwich, order, lags + 1) * sandwich.n / (sandwich.n - sandwich.k)
    label = report.Phrase("covariances.newey_west", count=lags)
    return sandwich.around(
        meat, label, notes=order.notes, robust_to=["heteroskedasticity", "autocorrelation"]
    )

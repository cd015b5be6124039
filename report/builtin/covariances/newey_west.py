import report
from report.builtin.covariances import _r
from report.builtin.covariances._bartlett import bartlett_meat
from report.kits import r
from report.kits.stats import Order, order_of


def _default_lags(order: Order, n: int) -> int:
    periods = min(order.span, n)
    return min(int(4 * (periods / 100) ** (2 / 9)), periods - 1)


def _in_r(model: r.RModel, fit: r.RFit, *, lags: int | None) -> str:
    order, n = order_of(model.sample), model.sample.n
    is_unbroken = order.span == n and not model.sample.data.unit
    return _r.newey_west(
        model, fit, _default_lags(order, n) if lags is None else lags, is_unbroken=is_unbroken
    )


@report.covariance(r=_in_r)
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
    lags = _default_lags(order, sandwich.n) if lags is None else lags
    order.require_lags(lags, "lags")
    meat = bartlett_meat(sandwich, order, lags + 1) * sandwich.n / (sandwich.n - sandwich.k)
    label = report.Phrase("covariances.newey_west", count=lags)
    return sandwich.around(
        meat, label, notes=order.notes, robust_to=["heteroskedasticity", "autocorrelation"]
    )

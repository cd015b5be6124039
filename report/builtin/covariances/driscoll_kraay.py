import numpy as np

import report
from report.builtin.covariances import _r
from report.builtin.covariances._bartlett import bartlett_meat
from report.kits import r
from report.kits.stats import Groups, Order

#: The errors rest on the number of periods, and with fewer than this they are too small.
FEW_PERIODS = 30


def _lags(given: int | None, periods: int) -> int:
    return int(periods**0.25) if given is None else given


def _in_r(model: r.RModel, fit: r.RFit, *, lags: int | None) -> str:
    return _r.driscoll_kraay(model, fit, _lags(lags, model.sample.timeline()["period"].n_unique()))


@report.covariance(r=_in_r)
def driscoll_kraay(
    sandwich: report.Sandwich, sample: report.Sample, *, lags: int | None = None
) -> report.Covariance:
    """Errors that allow any correlation between a panel's units, and autocorrelation too.

    They are Newey and West's errors of each period's total score. The default is ⌊T^(1/4)⌋ `lags` for T
    periods. There is no small-sample factor, and t and F have T − 1 degrees of freedom.

    Example:
        se: {driscoll_kraay: 2}
    """
    periods, codes = np.unique(sample.timeline()["period"].to_numpy(), return_inverse=True)
    if (count := len(periods)) < 3:
        raise report.NotApplicable(
            report.Phrase("panels.driscoll_kraay.too_short"), "Use `se: {cluster: UNIT}`."
        )
    order = Order(periods - periods[0], int(periods[-1] - periods[0]) + 1)
    lags = _lags(lags, count)
    order.require_lags(lags, "lags")
    groups, totals = Groups("", "", codes.astype(np.int32), count), np.zeros((len(sandwich.bread), count))
    for rows, scores in sandwich.scores():
        groups.add_to(totals, rows, scores)
    by_period = report.Sandwich(totals.T, sandwich.bread, count, sandwich.k)
    return sandwich.around(
        bartlett_meat(by_period, order, lags + 1),
        report.Phrase("panels.driscoll_kraay.label", count=lags),
        count - 1,
        [report.Phrase("panels.driscoll_kraay.few", count=count)] if count < FEW_PERIODS else [],
        robust_to=["heteroskedasticity", "autocorrelation"],
    )

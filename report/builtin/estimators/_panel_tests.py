"""The tests of a dynamic panel's moments."""

import numpy as np

import report
from report.builtin.estimators._gmm import Moments, Solution
from report.builtin.estimators._panel_moments import Stack
from report.kits import stats


def overidentification(j: float | None, spare: int) -> report.TestResult:
    if not spare:
        raise stats.exactly_identified()
    if j is None:
        raise report.NotApplicable(
            report.Phrase("instruments.singular_moments"), "Use fewer, with `lags` or `collapse: true`."
        )
    return report.chi_squared_test(j, spare)


def serial_correlation(
    moments: Moments, found: Solution, stack: Stack, order: stats.Order, lag: int
) -> report.TestResult:
    """Arellano and Bond's (1991) m statistic, on the differenced rows alone."""
    order.require_lags(lag, "order")
    count, by_row = len(stack.differences), np.zeros(len(stack.periods))
    residuals, earlier = moments.y - moments.X @ found.coef, np.zeros(len(moments.y))
    residuals[count:], by_row[stack.differences] = 0, residuals[:count]
    earlier[:count] = order.lagged(by_row, lag, 0)[stack.differences]
    products, slope = moments.units @ (residuals * earlier), earlier @ moments.X
    if not products.any():
        raise report.NotApplicable(report.Phrase("diagnostics.serial.no_pairs"))
    shared = found.gain @ moments.total(residuals * (moments.units.T @ products))
    if (variance := products @ products - 2 * slope @ shared + slope @ found.vcov @ slope) <= 0:
        raise report.NotApplicable(report.Phrase("model.undefined_statistic"))
    return stats.z_test(products.sum() / np.sqrt(variance))

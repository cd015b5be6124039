from dataclasses import replace

import numpy as np

import report
from report.builtin.diagnostics._mackinnon import MAX_SERIES
from report.builtin.diagnostics._residuals import has_fixed_effects
from report.builtin.diagnostics._unit_root import unit_root_test
from report.kits.stats import Array, Order, order_of


@report.test
def engle_granger(least_squares: report.Model, *, lags: int | None = None) -> report.TestResult:
    """Engle and Granger's test that the model's series, each with a unit root, are not cointegrated.

    It is a Dickey–Fuller test of the residuals, with MacKinnon's p-values for that many series. A regressor
    that rises evenly with time counts as a trend. `lags` lagged differences are used: by default
    ⌊(T − 1)^(1/3)⌋, up to 24.

    Example:
        tests:
          - engle_granger: {lags: 1}
    """
    model, sample = least_squares, least_squares.sample
    order = order_of(sample)
    columns = zip(model.terms, model.whole("X").T, strict=True)
    slopes = [(term, _is_trend(values, order)) for term, values in columns if term.parts]
    series = [term for term, is_trend in slopes if not is_trend]
    bases = [sample.outcome.lineage.base, *(term.parts[0].variable.lineage.base for term in series)]
    plain = all(len(term.parts) == 1 and term.parts[0].level is None for term in series)
    tabulated = plain and 2 <= len(set(bases)) == len(bases) <= MAX_SERIES
    if sample.weights or not sample.has_constant or has_fixed_effects(model) or not tabulated:
        raise report.NotApplicable(
            report.Phrase("diagnostics.engle_granger.form"),
            "Test a model of the levels alone, with no weights, factors, powers or lags of the same series.",
        )
    trend = len(series) < len(slopes)
    return replace(
        unit_root_test(model.whole("residuals"), order, lags, trend=trend, series=len(bases)),
        title=report.Phrase("diagnostics.engle_granger.title"),
        null=report.Phrase("diagnostics.engle_granger.null"),
    )


def _is_trend(values: Array, order: Order) -> bool:
    """Nearly even steps are enough, since months and quarters differ in their days."""
    steps = np.diff(values) / np.diff(order.positions)
    return bool(
        np.ptp(steps) <= 0.11 * abs(steps.mean()) and np.corrcoef(values, order.positions)[0, 1] ** 2 > 0.9999
    )

from typing import Literal

import numpy as np

import report
from report.builtin.diagnostics._panel import constant, other_effects, residuals_of, units_of, with_effects
from report.builtin.diagnostics._serial import lagged_outcome
from report.kits.stats import Groups, time_order

#: With fewer units than this, a clustered test rejects too often.
_FEW_UNITS = 50


@report.test
def wooldridge(
    model: report.Model, *, method: Literal["within", "difference"] = "within"
) -> report.TestResult:
    """Wooldridge's test that a panel's errors, apart from the units' effects, are not autocorrelated.

    It regresses residuals on their own lag, with errors clustered by unit. Those of the `within` regression
    should have a slope of −1 / (T − 1), and those of the regression in first `difference`s one of −1/2.

    Example:
        tests:
          - wooldridge
    """
    sample, units = model.sample, units_of(model)
    if term := lagged_outcome(model):
        raise report.NotApplicable(
            report.Phrase("panels.wooldridge.dynamic", term=term.label), "Use `estimator: dynamic_panel`."
        )
    if units.sizes.max() < 3:
        raise report.NotApplicable(report.Phrase("panels.wooldridge.too_short"))
    sample = with_effects(sample, units) if method == "within" else _differenced(sample, units)
    residuals, earlier = residuals_of(sample), time_order(sample.timeline()).earlier(1)
    codes = sample.groups(units.name).codes[paired := earlier >= 0]
    if len(codes) < 3 or codes.min() == codes.max():
        raise report.NotApplicable(report.Phrase("panels.wooldridge.too_short"))
    # A unit of T rows has within residuals of variance 1 − 1/T and covariance −1/T.
    share = np.mean(1 / units.sizes[codes])
    expected = -share / (1 - share) if method == "within" else -0.5
    now, lag = (each - each.mean() for each in (residuals[paired], residuals[earlier[paired]]))
    slope = lag @ now / (lag @ lag)
    variance = np.square(np.bincount(codes, lag * (now - slope * lag))).sum() / (lag @ lag) ** 2
    return report.f_test(
        (slope - expected) ** 2 / variance,
        (1, len(codes) - 2),
        title=report.Phrase(f"panels.wooldridge.{method}"),
        null=report.Phrase("diagnostics.null.uncorrelated", count=1),
        note=report.Phrase("panels.wooldridge.few", count=units.count) if units.count < _FEW_UNITS else "",
        checks="autocorrelation",
    )


def _differenced(sample: report.Sample, units: Groups) -> report.Sample:
    """Period effects are still period effects after differencing, and a constant is kept, as in plm."""
    others = other_effects(sample, units)
    if any(each.name != sample.data.time and not units.is_nested_in(each) for each in others):
        raise report.NotApplicable(report.Phrase("diagnostics.fixed_effects"), "Use `wooldridge: within`.")
    earlier, whole = time_order(sample.timeline()).earlier(1), sample.whole
    if (earlier < 0).all():
        raise report.NotApplicable(report.Phrase("panels.wooldridge.too_short"))
    periods = [each for each in others if each.name == sample.data.time] or [constant(sample.n)]
    return sample.absorbing(*periods).changed(
        X=whole.X - whole.X[earlier], y=whole.y - whole.y[earlier], rows=earlier >= 0
    )

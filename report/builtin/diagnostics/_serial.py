"""What the tests of autocorrelation ask of a model."""

import report
from report.builtin.diagnostics._residuals import has_fixed_effects
from report.kits.stats import Order, order_of, outcome_lags


def order_without_effects(model: report.Model) -> Order:
    """Residuals around a unit's own mean have an autocorrelation of −1 / (T − 1), which would be found."""
    order, unit = order_of(model.sample), model.sample.data.unit
    dummies = any(each.is_factor and each.columns == (unit,) for each in model.sample.predictors)
    if has_fixed_effects(model) or dummies:
        raise report.NotApplicable(
            report.Phrase("diagnostics.serial.effects"), "Use `durbin_watson`, which allows for them."
        )
    return order


def lagged_outcome(model: report.Model) -> report.Term | None:
    """The first term that is made from an earlier value of the outcome."""
    lags = outcome_lags(model.sample)
    return next((term for term in model.terms if any(part.variable in lags for part in term.parts)), None)

"""What the tests of stability ask of a model."""

import report
from report.kits.series import Series, sample_series
from report.kits.stats import Array, require_residuals

_MOST_CELLS = 5 * 10**7


def in_time(model: report.Model) -> tuple[Series, Array, Array]:
    """The periods, and X and the residuals times the square roots of any weights."""
    require_residuals(model)
    if model.sample.effects or not model.line:
        key = "fixed_effects" if model.sample.effects else "not_linear"
        raise report.NotApplicable(report.Phrase(f"diagnostics.{key}"), "Test a linear model of one series.")
    if model.sample.n * len(model.coef) ** 2 > _MOST_CELLS:
        raise report.NotApplicable(report.Phrase("series.too_large"), "Use `chow` at a chosen date.")
    own, roots = sample_series(model.sample), model.whole("weights") ** 0.5
    return own, model.whole("X") * roots[:, None], model.whole("residuals") * roots

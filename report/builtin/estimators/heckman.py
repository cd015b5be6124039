from typing import Any, Literal

import numpy as np
from scipy import special

import report
from report.builtin.estimators import _limited
from report.builtin.estimators._limited import phrase
from report.builtin.estimators._two_step import PERFECT, two_step
from report.kits import stats
from report.kits.stats import Array

_AT_ONE = (
    "`rho` runs to {}: selection and the outcome seem to share one error, so the likelihood has no maximum"
)
_INSTEAD = "Add a variable that moves only selection, or use `method: two_step` or `estimator: tobit`."


@report.estimator(weights=True, incomplete=["outcome", "regressors"])
def heckman(
    sample: report.Sample, *, selection: stats.ExtraFormula, method: Literal["ml", "two_step"] = "ml"
) -> report.Fit:
    """Regression of an outcome that is seen only in the rows that a probit, `selection`, picks.

    The equations are `outcome` and `selection`. The outcome and its regressors may be missing in the other
    rows. `selection` should have a variable that the formula lacks.

    Example:
        estimator:
          heckman: {selection: works ~ education + age + children, method: two_step}
    """
    sample, seen = _selected(sample)
    own, choice = sample.equations
    fit = two_step(sample, seen, _means)
    if method == "ml":
        fit = _joint(sample, seen, fit)
    inputs = [{name for t in e.terms for p in t.parts for name in p.variable.inputs} for e in (own, choice)]
    y = sample.outcome.label
    lead = phrase("lead.heckman", y=y, rows=int((~seen).sum()))
    return _limited.described(
        fit,
        _limited.assumption("joint_normal"),
        _limited.untestable("exclusion"),
        counts={"n_selected": int(seen.sum()), "n_unselected": int((~seen).sum())},
        equations=["outcome", "selection"],
        sample=sample,
        method=phrase(f"method.heckman_{method}"),
        meaning={
            "outcome": stats.Meaning(lead=lead),
            "selection": stats.Meaning(phrase("of.selection_index")),
        },
        predicts=[
            phrase("predicts.everyone", y=y),
            phrase("predicts.selected", y=y),
            phrase("predicts.selection"),
        ],
        cautions=[*fit.cautions, *([] if inputs[1] - inputs[0] else [phrase("caution.no_exclusion")])],
        probabilities=[2],
        likelihood_kind="selected",
        tests=[{"hypothesis": "rho = 0" if method == "ml" else "outcome.inverse_mills = 0"}],
        nesting=stats.Nesting(given=choice.outcome and choice.outcome.name),
    )


def _selected(sample: report.Sample) -> tuple[report.Sample, Any]:
    """Without the selected rows that are incomplete, and with a mask of the selected ones."""
    chosen, rows = sample.y_of(sample.equations[1]), sample.whole
    remedy = "Write a condition before the `~` of `selection`, such as I(hours > 0)."
    _limited.require_all(sample, (chosen == 0) | (chosen == 1), chosen, "selection must be 0 or 1", remedy)
    lacking = (chosen == 1) & np.isnan(rows.y + rows.X.sum(axis=1))
    seen = chosen[~lacking] == 1
    if seen.all() or not seen.any():
        raise report.ReportError(
            f"{'every' if seen.any() else 'no'} row with the needed values is selected",
            "The model needs both kinds of row. Check that `selection` is 1 where the outcome is seen, and "
            "that its variables have values in the other rows too.",
        )
    sample = sample.without(lacking, phrase("lost.selected"))
    _limited.require_variation(sample, sample.whole.y[seen], "the selected rows")
    return sample, seen


def _joint(sample: report.Sample, seen: Any, first: report.Fit) -> report.Fit:
    """The likelihood may have several peaks. It is climbed from the consistent two-step estimates."""
    assert callable(first.predict)
    start = first.predict(first.coef, np.nan_to_num(sample.whole.X))
    y = np.where(seen, sample.whole.y, 0)
    low, high = (stats.Limit(end * (1 - 1e-5), _AT_ONE.format(end), _INSTEAD) for end in (-1, 1))
    rho = float(np.clip(first.stats["error_correlation"] or 0, -0.9, 0.9))
    return stats.maximum_likelihood(
        sample,
        _log_likelihood,
        [
            stats.Index("outcome", start[:, 0], rows=seen),
            stats.Index("selection", special.ndtri(start[:, 2]).clip(-8, 8), sample.equations[1].columns),
            _limited.scale(y[seen].std()),
            stats.Parameter("rho", rho, "correlation", phrase("rho"), low=low, high=high),
        ],
        mean=lambda index, choice, sigma, rho: _means(index, choice, sigma * rho),
        derivatives="automatic",
        outcomes=[y, seen],
        if_flat=PERFECT,
    )


def _log_likelihood(y: Array, seen: Any, index: Any, choice: Any, sigma: Any, rho: Any) -> Any:
    z = (y - index) / sigma
    chance = special.log_ndtr(np.where(seen, (choice + rho * z) / np.sqrt(1 - rho * rho), -choice))
    return chance + np.where(seen, _limited.log_density(z) - np.log(sigma), 0.0)


def _means(index: Array, choice: Array, covariance: float) -> Array:
    """The mean for everyone, the mean of those selected, and the chance of selection."""
    return np.column_stack([index, index + covariance * stats.inverse_mills(choice), special.ndtr(choice)])

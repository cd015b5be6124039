"""The fitted mean at new values, with its two intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

from report.data.variables import Variable
from report.errors import ReportError, suggest
from report.language.nodes import value_text
from report.language.values import number_of, type_of
from report.modeling.blocks import Array
from report.modeling.design import level_codes, matrix
from report.modeling.fit import Fit
from report.modeling.inference import Inference
from report.modeling.predictors import CurvePredictor, Line, Predictor
from report.modeling.sample import Sample
from report.modeling.slopes import Dummies


@dataclass(frozen=True)
class Predicted:
    """One value for each new row. An interval that the model cannot give is NaN."""

    fit: Array
    conf_low: Array
    conf_high: Array
    pred_low: Array
    pred_high: Array


def as_numbers(values: pl.Series) -> Array:
    numbers = pl.select(number_of(pl.lit(values), type_of(values.dtype)).cast(pl.Float64))
    return numbers.to_series().to_numpy()


def design_matrix(sample: Sample, values: Mapping[Variable, pl.Series]) -> Array:
    """The design of new rows, from the value of each of the sample's `prediction_inputs`."""
    coded = {}
    for variable, series in values.items():
        if variable in sample.levels:
            levels = sample.levels[variable]
            codes = pl.select(level_codes(pl.lit(series), levels)).to_series()
            if codes.has_nulls():
                unseen = value_text(series.filter(codes.is_null())[0])
                remedy = suggest(unseen, (level.name for level in levels), "levels")
                raise ReportError(f"`{variable.name}` has no level `{unseen}` in the sample", remedy)
            series = codes
        coded[variable] = as_numbers(series)
        if not np.isfinite(coded[variable]).all():
            raise ReportError(f"`{variable.name}` is undefined at these values", "Predict at other values.")
    return matrix(sample.design_terms, coded, sample.levels, len(next(iter(values.values()), [0])))


def predict(
    fit: Fit,
    predictor: Predictor,
    inference: Inference,
    X: Array,
    outcome: int = 0,
    groups: Sequence[Dummies] | None = None,
    weights: Array | float = 1.0,
    *,
    is_probability: bool = False,
) -> Predicted:
    """With fixed effects, `groups` places the rows in each; left out, the average effect is taken.

    The interval is by the delta method: on the scale of a line's index, on the log-odds of a probability,
    on the log of the distance from a limit, and otherwise on the outcome's own scale.
    """
    sigma, link = fit.stats.get("sigma"), predictor.link if isinstance(predictor, Line) else None
    extra_variance: Array | float = 0.0
    offset: Array | float = 0.0
    if absorbed := fit.absorbed:
        effects = absorbed.average[None, :] if groups is None else absorbed.at(None, groups)
        k = X.shape[1] - (isinstance(predictor, Line) and predictor.offset is not None)
        X, offset = X.copy(), effects[:, -1]
        X[:, :k] -= effects[:, :k]
        # The effects' own variance is known only for a single one under classical errors.
        known = inference.covariance.is_classical and (len(absorbed.values) == 1 or groups is None)
        size = absorbed.weights[0].sum() if groups is None else absorbed.weights[0][groups[0].groups.codes]
        extra_variance = sigma**2 / size if known and sigma is not None else np.nan
    if isinstance(predictor, Line):
        centre, gradients = predictor.index(fit.coef, X) + offset, predictor.regressors(fit.coef, X)
    else:
        centre, gradients = (
            predictor.values(fit.coef, X)[:, outcome],
            predictor.gradients(fit.coef, X)[:, outcome],
        )
    variance, unknown = inference.std_errors(gradients) ** 2 + extra_variance, centre * np.nan
    reach = inference.critical_value * np.sqrt(variance)
    if link:
        low, high = np.sort([link.inverse(centre - reach), link.inverse(centre + reach)], axis=0)
        return Predicted(link.inverse(centre), low, high, unknown, unknown)
    limits = (0.0, 1.0) if is_probability or outcome in fit.probabilities else fit.limits
    if np.isfinite(limits).any() and not isinstance(predictor, Line):
        low, high = _within(limits, centre, reach)
        return Predicted(centre, low, high, unknown, unknown)
    # Only a line or a curve is known to have an error that is simply added to it.
    is_additive = sigma is not None and isinstance(predictor, Line | CurvePredictor)
    wider = inference.critical_value * np.sqrt(
        variance + ((sigma or 0) ** 2 / weights if is_additive else np.nan)
    )
    return Predicted(centre, centre - reach, centre + reach, centre - wider, centre + wider)


@np.errstate(all="ignore")
def _within(limits: tuple[float, float], centre: Array, reach: Array) -> list[Array]:
    """centre ± reach, made symmetric on a scale on which the limits are infinitely far."""
    low, high = limits
    above, below, sides = centre - low, high - centre, np.array([[-1], [1]])
    if np.isinf(high):
        ends = low + above * np.exp(sides * reach / above)
    elif np.isinf(low):
        ends = high - below * np.exp(-sides * reach / below)
    else:
        log_odds = np.log(above / below) + sides * reach * (1 / above + 1 / below)
        ends = low + (high - low) * special.expit(log_odds)
    return list(np.where((above <= 0) | (below <= 0), centre + 0 * reach, ends))

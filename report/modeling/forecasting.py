"""A model's forecasts, in its outcome and in the column behind it, and their errors where those are known."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from report.data.index import PERIOD
from report.data.later_times import times_of
from report.data.paths import Paths
from report.data.variables import Variable
from report.errors import NotApplicable, ReportError
from report.modeling.blocks import Array
from report.modeling.drawing import draw_sample
from report.modeling.forecast import Forecast
from report.modeling.inference import Wald
from report.modeling.model import Model
from report.modeling.prediction import design_matrix
from report.modeling.predictors import CurvePredictor, Line
from report.records.results import Scalar

#: A path is nudged by this share of an error's standard deviation, to find how later periods respond.
_NUDGE = 1e-4


@dataclass(frozen=True)
class _Future:
    model: Model
    steps: int
    given: Mapping[str, Sequence[Scalar]]

    @cached_property
    def outcomes(self) -> list[Variable]:
        return [each.outcome for each in self.model.sample.equations if each.outcome]

    @cached_property
    def origin(self) -> int:
        timeline = self.model.sample.timeline()
        if timeline["unit"].n_unique() > 1:
            raise NotApplicable("its sample has several units", "Fit the model `by` the unit.")
        return int(timeline["period"][-1])

    @cached_property
    def rows(self) -> pl.Expr:
        sample, unit = self.model.sample, self.model.sample.data.unit
        if unit is None:
            return pl.lit(True)
        return pl.col(unit).is_in(sample.select(pl.col(unit)).head(1).collect().to_series().implode())

    @cached_property
    def times(self) -> pl.Series:
        return times_of(self.model.sample.data, range(self.origin + 1, self.origin + self.steps + 1))

    def paths(self, count: int = 1) -> Paths:
        return Paths(
            self.model.sample.data, self.rows, self.origin, self.outcomes, self.given, self.times, count
        )

    def _design(self, paths: Paths, step: int) -> Array:
        sample = self.model.sample
        used = dict.fromkeys(part.variable for term in sample.design_terms for part in term.parts)
        X = design_matrix(sample, {each: paths.values(each.node, step) for each in used})
        return np.broadcast_to(X, (paths.frame.height, X.shape[1]))

    @cached_property
    def X(self) -> Array:
        paths = self.paths()
        return np.concatenate([self._design(paths, step + 1) for step in range(self.steps)])

    def line(self, errors: Forecast) -> Forecast:
        """Path 0 is the forecast, and path j has a nudge at step j.

        An error in the coefficients acts as a shock at every step, so the same responses carry it forward.
        """
        model, predictor, sample = self.model, self.model.require_predictor(), self.model.sample
        paths, nudges = self.paths(self.steps + 1), _nudges(errors)
        values, gradients = np.empty((self.steps, self.steps + 1)), np.empty((self.steps, len(model.coef)))
        for step in range(self.steps):
            X = self._design(paths, step + 1)
            values[step] = predictor.values(model.coef, X)[:, 0] + errors.fit[step] + nudges[step]
            gradients[step] = predictor.gradients(model.coef, X[:1])[0, 0]
            paths.assign(sample.outcome.node, step + 1, values[step], sample.data)
        responses, covariance = _responses(values, nudges), model.covariance
        rotated = gradients if covariance.basis is None else gradients @ covariance.basis
        shocks = errors.covariance + rotated @ covariance.matrix @ rotated.T
        return Forecast(values[:, 0], responses @ shocks @ responses.T, model.inference.df, errors.columns)

    def actual(self, variable: Variable) -> pl.Series:
        frame = self.model.sample.data.frame.with_columns(
            actual=variable.number.cast(pl.Float64).fill_nan(None)
        )
        known = frame.filter(self.rows).select((pl.col(PERIOD) - self.origin).cast(pl.Int64), "actual")
        steps = pl.LazyFrame({PERIOD: range(1, self.steps + 1)})
        return steps.join(known, on=PERIOD, how="left", maintain_order="left").collect()["actual"]


def _nudges(forecast: Forecast) -> Array:
    sizes = np.maximum(_NUDGE * np.sqrt(np.abs(np.diag(forecast.covariance))), 1e-9 * np.abs(forecast.fit))
    return np.column_stack([np.zeros(len(sizes)), np.diag(np.where(sizes > 0, sizes, _NUDGE))])


def _responses(paths: Array, nudges: Array) -> Array:
    return np.asarray((paths[:, 1:] - paths[:, :1]) / nudges.max(axis=1))


def forecast_tables(
    model: Model, steps: int, given: Mapping[str, Sequence[Scalar]], backtest: int = 0
) -> dict[str, pl.DataFrame]:
    """`forecast`; `forecast_levels`, for a log or a difference; `backtest`; and `forecast_accuracy`."""
    future = _Future(model, steps, given)
    for name in given:
        if any(model.sample.data.resolve(name) in (each.name, each.lineage.base) for each in future.outcomes):
            raise ReportError(f"`{name}` is what the model forecasts", "Remove it from `at`.")
    with np.errstate(all="ignore"):
        pairs = list(zip(future.outcomes, _forecasts(future), strict=True))
        tables = {"forecast": [_table(future, *pair) for pair in pairs]}
        if tables["forecast"][0]["pred_high"].has_nulls():
            raise ReportError("the forecasts grow too large to compute", "Forecast fewer steps.")
        tables["forecast_levels"] = [
            table for pair in pairs if (table := _in_levels(future, *pair)) is not None
        ]
        tables["backtest"] = list(_backtest(model, backtest)) if backtest else []
    found = {name: pl.concat(parts, how="diagonal_relaxed") for name, parts in tables.items() if parts}
    if errors := [_accuracy(name, table) for name, table in found.items() if "error" in table]:
        found["forecast_accuracy"] = pl.concat(errors)
    return found


def _backtest(model: Model, periods: int) -> Iterator[pl.DataFrame]:
    """Each of the sample's last periods, forecast one step ahead by a fit to the rows before it."""
    whole = draw_sample(model.sample.selection.plan)
    if periods > model.df_residual - 2:
        raise ReportError(
            f"a backtest of {periods:,} periods leaves too few rows to fit the model to", "Lower `backtest`."
        )
    for end in range(whole.n - periods, whole.n):
        future = _Future(model.on(whole.changed(rows=np.arange(end))), 1, {})
        for outcome, forecast in zip(future.outcomes, _forecasts(future), strict=True):
            yield _table(future, outcome, forecast)


def _accuracy(name: str, table: pl.DataFrame) -> pl.DataFrame:
    error = pl.col("error")
    measures = (
        table.drop_nulls("error")
        .group_by("outcome", maintain_order=True)
        .agg(
            periods=error.len(),
            mean_error=error.mean(),
            rmse=error.pow(2).mean().sqrt(),
            mae=error.abs().mean(),
            coverage=pl.col("actual").is_between("pred_low", "pred_high").mean(),
        )
    )
    return measures.select(pl.lit(name).alias("table"), pl.all())


def _forecasts(future: _Future) -> Sequence[Forecast]:
    model, steps = future.model, future.steps
    if not model.fit.dynamics:
        return [future.line(Forecast(np.zeros(steps), np.eye(steps) * _error_variance(model)))]
    found = model.fit.dynamics.forecast(future)
    forecasts = [found] if isinstance(found, Forecast) else list(found)
    shapes = [(np.shape(each.fit), np.shape(each.covariance)) for each in forecasts]
    if shapes != [((steps,), (steps, steps))] * len(future.outcomes):
        raise ReportError(
            f"the estimator `{model.estimator.name}` gave forecasts of the shapes {shapes}",
            f"Give a `Forecast` for each outcome, with {steps} values and a {steps} × {steps} covariance.",
            model.estimator.location,
        )
    return forecasts


def _error_variance(model: Model) -> float:
    """A fit that gives no forecasts of its own must add an independent error to a line or a curve."""
    fit, predictor, sigma = model.fit, model.predictor, model.fit.stats.get("sigma")
    if fit.absorbed:
        raise NotApplicable("its fixed effects are absorbed", "Write them as terms, such as factor(season).")
    if model.sample.weights:
        raise NotApplicable("the weights of the periods to come are unknown", "Remove `weights`.")
    if sigma is None or fit.link or fit.allows_for or not isinstance(predictor, Line | CurvePredictor):
        raise NotApplicable(
            f"{fit.method} gives no forecasts", "Use `predict`, or `estimator: ols` or `arima`."
        )
    return sigma**2


def _in_levels(future: _Future, outcome: Variable, forecast: Forecast) -> pl.DataFrame | None:
    """A logged column's interval is found in logs, so its forecast is a median."""
    data, paths, nudges = future.model.sample.data, future.paths(future.steps + 1), _nudges(forecast)
    levels = []
    for step in range(future.steps):
        solved = paths.assign(outcome.node, step + 1, forecast.fit[step] + nudges[step], data)
        if solved is None or solved.column not in data.columns or data.columns[solved.column].recipe:
            return None
        levels.append(np.log(solved.values) if solved.is_logged else solved.values)
    values = np.array(levels)
    if solved is None or not np.isfinite(values).all() or np.array_equal(solved.values[0], forecast.fit[-1]):
        return None
    responses, column = _responses(values, nudges), data.column(solved.column)
    in_levels = Forecast(values[:, 0], responses @ forecast.covariance @ responses.T, forecast.df)
    return _table(future, column, in_levels, is_logged=solved.is_logged)


def _table(
    future: _Future, variable: Variable, forecast: Forecast, *, is_logged: bool = False
) -> pl.DataFrame:
    error = np.sqrt(np.diag(forecast.covariance))
    reach = Wald(forecast.df).critical_value(future.model.confidence) * error
    columns = {"fit": forecast.fit, "pred_low": forecast.fit - reach, "pred_high": forecast.fit + reach}
    columns = {name: np.exp(values) for name, values in columns.items()} if is_logged else columns
    columns |= {"log_std_error" if is_logged else "std_error": error, **forecast.columns}
    finite = {name: np.where(np.isfinite(values), values, np.nan) for name, values in columns.items()}
    table = pl.DataFrame(
        {"step": range(1, future.steps + 1), "time": future.times, **finite}, nan_to_null=True
    )
    if (actual := future.actual(variable)).count():
        table = table.with_columns(actual=actual, error=actual - table["fit"])
    return table.select(pl.lit(variable.name).alias("outcome"), pl.all())

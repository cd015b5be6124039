"""For methods of time series: `from report.kits import series`."""

from report.kits.series.cointegration import Deterministic, ReducedRank, reduced_rank
from report.kits.series.forecasts import forecast_notes, forecasts_of
from report.kits.series.lags import Criterion, LagCount, lag_criteria, lag_matrix, orthonormal_part, penalties
from report.kits.series.moments import (
    autocorrelations,
    innovations,
    kpss_statistic,
    long_run_variance,
    require_innovations,
)
from report.kits.series.reading import Series, model_series, require_unbroken, sample_series, series_of
from report.kits.series.rivals import RivalForecasts, rival_forecasts
from report.modeling.forecast import Dynamics, Forecast, Future
from report.modeling.regression import triangle_of

__all__ = [
    "Criterion",
    "Deterministic",
    "Dynamics",
    "Forecast",
    "Future",
    "LagCount",
    "ReducedRank",
    "RivalForecasts",
    "Series",
    "autocorrelations",
    "forecast_notes",
    "forecasts_of",
    "innovations",
    "kpss_statistic",
    "lag_criteria",
    "lag_matrix",
    "long_run_variance",
    "model_series",
    "orthonormal_part",
    "penalties",
    "reduced_rank",
    "require_innovations",
    "require_unbroken",
    "rival_forecasts",
    "sample_series",
    "series_of",
    "triangle_of",
]

"""A model's forecasts, for the outputs that show them."""

from collections.abc import Mapping

import polars as pl

import report


def forecasts_of(model: report.Model) -> Mapping[str, pl.DataFrame]:
    """The tables that the model's `forecast` gave. Declines a model that has none."""
    if not model.forecasts:
        raise report.NotApplicable("it has no forecasts", "Add `forecast: 8` to the model.")
    return model.forecasts


def forecast_notes(model: report.Model, table: pl.DataFrame, words: report.Words) -> list[str]:
    """What the intervals of a table of forecasts allow for, and what they take as given."""
    keys = ["with_estimation" if model.predictor else "shocks_only"]
    own = model.sample.outcome.lineage.base
    keys += ["given"] if any(each.lineage.base != own for each in model.sample.predictors) else []
    keys += ["median"] if "log_std_error" in table else []
    return [words(f"series.forecast.{key}") for key in keys]

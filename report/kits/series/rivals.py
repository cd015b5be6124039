"""Several models' forecasts of one series, on the periods that all of them forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

import report
from report.data.variables import Variable
from report.modeling.blocks import Array


@dataclass(frozen=True)
class RivalForecasts:
    """Several models' forecasts of one series. `errors` is models × the periods of `actual`."""

    outcome: Variable
    is_one_step: bool
    models: Sequence[report.Model]
    actual: Array
    errors: Array

    @property
    def rmse(self) -> Array:
        """Each model's root mean squared error."""
        return np.asarray(np.sqrt(np.square(self.errors).mean(axis=1)))


def rival_forecasts(models: Sequence[report.Model]) -> list[RivalForecasts]:
    """Each series that several models forecast out of sample: from the sample's end, and then by backtest.

    A model of logs or differences enters with its forecasts of the column behind them, where it has those.
    Forecasts are compared only if they are for the same period and the same number of steps ahead.
    """
    found: dict[tuple[object, ...], list[tuple[report.Model, pl.DataFrame]]] = {}
    for model in models:
        for is_one_step, part in _errors(model):
            key = (is_one_step, part["outcome"][0], model.group, part["time"][-1 if is_one_step else 0])
            found.setdefault(key, []).append((model, part))
    rivals = (_on_shared_periods(each, bool(key[0])) for key, each in found.items() if len(each) > 1)
    return sorted((each for each in rivals if len(each.actual)), key=lambda each: each.is_one_step)


def _errors(model: report.Model) -> Iterator[tuple[bool, pl.DataFrame]]:
    def parts(name: str) -> list[pl.DataFrame]:
        table = model.forecasts.get(name)
        if table is None or "error" not in table:
            return []
        return table.drop_nulls(["error", "time"]).partition_by("outcome")

    own, levels = parts("forecast"), parts("forecast_levels")
    yield from ((False, part) for part in (levels if len(levels) == len(own) else own))
    yield from ((True, part) for part in parts("backtest"))


def _on_shared_periods(
    found: Sequence[tuple[report.Model, pl.DataFrame]], is_one_step: bool
) -> RivalForecasts:
    models, parts = zip(*found, strict=True)
    shared = parts[0]
    for part in parts[1:]:
        shared = shared.join(part, on=["time", "step"], how="semi", maintain_order="left")
    aligned = [shared.select("time").join(part, on="time", maintain_order="left") for part in parts]
    outcome = models[0].sample.data.variable(parts[0]["outcome"][0])
    errors = np.array([part["error"].to_numpy() for part in aligned])
    return RivalForecasts(outcome, is_one_step, models, shared["actual"].to_numpy(), errors)

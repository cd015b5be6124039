"""What a fit is told of the periods to come, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from report.modeling.blocks import Array


@dataclass(frozen=True)
class Forecast:
    """One outcome's forecast for each step, and the covariance of their errors (steps × steps).

    Its intervals use t on `df` degrees of freedom, or else z. `columns` join the table of forecasts.
    """

    fit: Array
    covariance: Array
    df: int | None = None
    columns: Mapping[str, Array] = field(default_factory=dict)

    @staticmethod
    def of_shocks(fit: Array, responses: Array) -> "Forecast":
        """From each step's response to a shock 0, 1, 2… periods before, with a column for each shock."""
        steps, columns = len(fit), np.reshape(responses, (len(responses), -1))[: len(fit)]
        products = columns @ columns.T
        for step in range(1, steps):
            products[step, 1:] += products[step - 1, :-1]
        return Forecast(fit, products)


class Future(Protocol):
    """The `steps` periods after a sample's last, as a fit's `forecast` is given them."""

    @property
    def steps(self) -> int: ...

    @property
    def X(self) -> Array:
        """The sample's X in those periods, from the data's later rows and the spec. It feeds nothing back."""

    def line(self, errors: Forecast) -> Forecast:
        """The fit's own prediction plus these errors, with each forecast fed back into the outcome's lags."""


@dataclass(frozen=True)
class Dynamics:
    """What a model of a series says of its errors over time.

    innovations: the shocks that it takes to be independent, with a column for each equation of a system.
    parameters: the coefficients fitted to their autocorrelation, which tests lose as degrees of freedom.
    forecast: gives a `Forecast`, or one for each outcome.
    """

    innovations: Array
    parameters: int
    forecast: Callable[[Future], Forecast | Sequence[Forecast]]

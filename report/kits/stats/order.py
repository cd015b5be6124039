"""The rows' places in time, for covariances and tests that depend on their order."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.modeling.blocks import Array
from report.text.phrases import Text


@dataclass(frozen=True)
class Order:
    """Rows' places in time, for finding lags across gaps and units.

    `positions` rise by 1 from period to period, and by more than `span` from unit to unit.

    `span` is the number of periods from the first to the last.
    """

    positions: NDArray[np.int64]
    span: int
    units: int = 1
    is_file_order: bool = False

    @property
    def notes(self) -> list[Text]:
        """What a reader must know of how rows were paired."""
        if self.is_file_order:
            return [report.Phrase("diagnostics.order.file")]
        if self.units > 1:
            return [report.Phrase("diagnostics.order.panel")]
        return [report.Phrase("diagnostics.order.gaps")] if self.span > len(self.positions) else []

    def earlier(self, lag: int, rows: slice = slice(None)) -> NDArray[np.intp]:
        """For each of these rows, the same unit's row `lag` periods before, or −1. `lag` is below `span`."""
        wanted = self.positions[rows] - lag
        # Only near a gap is it not simply `lag` rows before.
        found = np.maximum(np.arange(*rows.indices(len(self.positions))) - lag, 0)
        missed = np.flatnonzero(self.positions[found] != wanted)
        nearest = np.searchsorted(self.positions, wanted[missed])
        found[missed] = np.where(self.positions[nearest] == wanted[missed], nearest, -1)
        return found

    def lagged(self, values: Array, lag: int, fill: float, rows: slice = slice(None)) -> Array:
        found = self.earlier(lag, rows)
        return np.where(found < 0, fill, values[found])

    def require_lags(self, lags: int, option: str) -> None:
        if lags < 0:
            raise report.ReportError(f"`{option}` is negative", "Give a whole number of periods.")
        if lags >= self.span:
            raise report.NotApplicable(
                report.Phrase("diagnostics.order.too_many_lags", lags=lags, periods=self.span),
                f"Lower `{option}`.",
            )


def order_of(sample: report.Sample) -> Order:
    """The order of a sample's rows in time.

    Without `time`, a single series is taken in the file's order, as R takes it.
    """
    if sample.data.time is None and sample.data.unit is None:
        return file_order(sample.n)
    return time_order(sample.timeline())


def file_order(rows: int) -> Order:
    """The order of rows that have no time: as they come."""
    return Order(np.arange(rows), rows, is_file_order=True)


def time_order(timeline: pl.DataFrame) -> Order:
    """The order of the rows of a sample's `timeline`."""
    periods, units = (timeline[name].cast(pl.Int64).to_numpy() for name in ("period", "unit"))
    periods = periods - periods.min()
    span = int(periods.max()) + 1
    return Order(periods + 2 * span * units, span, timeline["unit"].n_unique())

"""Columns read as one unit's series, with each row's place in time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

import report
from report.data.index import PERIOD, ROW, TIME
from report.data.variables import Variable
from report.kits.stats import Array, Order


@dataclass(frozen=True)
class Series:
    """`values` has a column for each variable, and a row for each period in which all are known."""

    variables: Sequence[Variable]
    values: Array
    order: Order
    times: pl.Series
    data: report.Dataset

    def period(self, row: int) -> str:
        """The row's time, or else its number in the data."""
        return self.data.period_text(self.times[int(row)])


def series_of(data: report.Dataset, variables: Sequence[Variable], rows: pl.Expr | None = None) -> Series:
    """The variables on the `rows` of one unit. A missing value is a gap, even in data that have no `time`."""
    for variable in variables:
        if variable.type != "number" or variable.is_factor:
            raise report.NotApplicable(
                report.Phrase("diagnostics.not_a_number", name=variable.name), "Name a numeric `column`."
            )
    frame = _timeline(data, rows, *(each.expr.cast(pl.Float64) for each in variables)).drop_nulls("known")
    values = frame.select(map(str, range(len(variables)))).to_numpy()
    for variable, column in zip(variables, values.T, strict=True):
        if not np.isfinite(column).all():
            raise report.NotApplicable(
                report.Phrase("diagnostics.unit_root.undefined", name=variable.name),
                "Leave those rows out with `filter`.",
            )
    return _series(data, variables, values, frame)


def model_series(sample: report.Sample, columns: Sequence[str] | None = None) -> Series:
    """Columns or expressions, by default the outcomes, on the rows of a model's `subset` and `by` group."""
    data, rows = sample.data, sample.in_subset
    if data.unit:
        rows &= pl.col(data.unit).is_in(
            sample.select(pl.col(data.unit)).unique().collect().to_series().implode()
        )
    return series_of(data, [*map(data.variable, columns)] if columns else _outcomes(sample), rows)


def sample_series(sample: report.Sample) -> Series:
    """The outcomes on the sample's own rows, which must be one unit's, in order."""
    wanted = sample.row_numbers().to_frame()
    frame = wanted.join(_timeline(sample.data, sample.in_subset), on="row", maintain_order="left")
    values = np.column_stack([sample.y_of(each) for each in sample.equations if each.outcome])
    return _series(sample.data, _outcomes(sample), values, frame)


def require_unbroken(series: Series) -> None:
    """Decline a series that has a gap, and say where it is."""
    if len(gaps := np.flatnonzero(np.diff(series.order.positions) > 1)):
        raise report.NotApplicable(
            report.Phrase("series.gap", first=series.period(gaps[0]), second=series.period(gaps[0] + 1)),
            "Fill in the missing values, or choose an unbroken run of periods with `subset`.",
        )


def _outcomes(sample: report.Sample) -> list[Variable]:
    return [each.outcome for each in sample.equations if each.outcome]


def _timeline(data: report.Dataset, rows: pl.Expr | None, *values: pl.Expr) -> pl.DataFrame:
    if data.time:
        try:
            data.require_time_order("a statistic that depends on order")
        except report.ReportError as error:
            raise report.NotApplicable(
                report.Phrase("model.repeated_periods"), f"In detail: {error}"
            ) from error
    frame = data.frame.select(
        *(each.alias(str(place)) for place, each in enumerate(values)),
        row=ROW,
        time=TIME if data.time else ROW,
        period=PERIOD if data.time else ROW,
        unit=pl.col(data.unit) if data.unit else 0,
        known=pl.when(pl.all_horizontal(True, *(each.is_not_null() for each in values))).then(True),
        keep=True if rows is None else rows,
    )
    frame = frame.filter("keep")
    return (frame if data.time else frame.with_columns(period=pl.int_range(pl.len()))).collect()


def _series(
    data: report.Dataset, variables: Sequence[Variable], values: Array, frame: pl.DataFrame
) -> Series:
    if frame["unit"].n_unique() > 1:
        raise report.NotApplicable(
            report.Phrase("series.several_units"), "Fit the model `by` the unit, or `filter` to one."
        )
    if count := frame["period"].null_count():
        raise report.NotApplicable(
            report.Phrase("model.rows_without_time", count=count), "Leave them out with `filter`."
        )
    if len(values) < 3:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Use a longer series.")
    periods = frame["period"].cast(pl.Int64).to_numpy()
    if (np.diff(periods) <= 0).any():
        raise report.NotApplicable(report.Phrase("model.rows_out_of_order"), "Use `se: classical`.")
    order = Order(periods - periods[0], int(periods[-1] - periods[0]) + 1, is_file_order=not data.time)
    return Series(variables, values, order, frame["time"], data)

from dataclasses import replace

import polars as pl

import report
from report.builtin.transforms import _r
from report.kits.columns import Column, Lost


@report.transform(r=_r.aggregate)
def aggregate(
    data: report.Dataset,
    *,
    by: list[report.ColumnName],
    values: dict[str, report.Expression] | list[report.ColumnName] | None = None,
) -> report.Dataset:
    """Summarise the data to one row for each group.

    `values` maps new names to summaries, or lists columns to average. Left out, every numeric column is
    averaged. Rows that lack a value of `by` are left out and counted.

    Example:
        aggregate:
          by: [region, year]
          values:
            output: sum(output)
            states: n()
    """
    by = list(dict.fromkeys(by))
    if values is None:
        values = [name for name in data.names if name not in by and data.schema[name].is_numeric()]
    if not isinstance(values, dict):
        values = {name: f"mean(`{name}`)" for name in values}
    if taken := [name for name in values if name in by]:
        raise report.ReportError(
            f"`{taken[0]}` is in both `by` and `values`", "Give the summary another name."
        )
    grouped = data.where(pl.all_horizontal(pl.col(by).is_not_null()))
    summaries = [grouped.aggregation(text).alias(name) for name, text in values.items()]
    # Periods were counted before any filter, and counting them again would close its gaps.
    periods = [pl.first(name) for name in data.period_columns if data.time in by]
    frame = grouped.frame.group_by(by).agg(*summaries, *periods).sort(by)
    for name, dtype in frame.collect_schema().items():
        if dtype.is_nested():
            raise report.ReportError(
                f"`{values[name]}` gives a value for each row, not one for each group",
                f"Summarise it, as in mean({values[name]}).",
            )
    if grouped.rows < data.rows:
        lost = Lost(report.Phrase("sources.no_group", keys=by), data.rows - grouped.rows)
        grouped = replace(grouped, lost=(*grouped.lost, lost))
    return _forgetting(grouped, by, list(values)).reshaped(
        frame, report.Phrase("sources.aggregated", keys=by)
    )


def _forgetting(data: report.Dataset, by: list[str], summaries: list[str]) -> report.Dataset:
    """Without the `time` or `unit` that is summarised away, nor how a summarised column was made."""
    spec, frequency = data.spec, data.frequency
    if data.time and data.time not in by:
        spec, frequency = replace(spec, time=None, frequency=None), None
    if data.unit and data.unit not in by:
        spec = replace(spec, unit=None)
    columns = {name: data.columns[name] for name in by}
    for name in set(summaries) & set(data.names):
        columns[name] = Column(label=data.columns[name].label, unit=data.columns[name].unit)
    return replace(data, spec=spec, frequency=frequency, columns=columns)

"""What the summary says of a model's forecasts."""

from collections.abc import Iterator

import report
from report.kits.text import figure, percent

_MOST_OUTCOMES = 3


def forecast_findings(model: report.Model) -> Iterator[report.Phrase]:
    if not (found := model.forecasts):
        return
    data, table = model.sample.data, found["forecast"]
    table = found["forecast_levels"] if len(found.get("forecast_levels", ())) == len(table) else table
    for part in table.partition_by("outcome")[:_MOST_OUTCOMES]:
        row = part.row(-1, named=True)
        yield report.Phrase(
            f"series.forecast.{'finding_step' if row['time'] is None else 'finding'}",
            name=data.variable(row["outcome"]).label,
            time=row["step"] if row["time"] is None else data.period_text(row["time"]),
            level=percent(model.confidence),
            **{key: figure(row[key]) for key in ("fit", "pred_low", "pred_high")},
        )
    if "forecast_accuracy" in found:
        row = found["forecast_accuracy"].row(0, named=True)
        yield report.Phrase(
            "series.forecast.out_of_sample",
            name=data.variable(row["outcome"]).label,
            count=row["periods"],
            rmse=figure(row["rmse"]),
        )

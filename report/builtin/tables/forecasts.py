import polars as pl

import report
from report.kits.series import forecast_notes, forecasts_of
from report.kits.tables import Cell, Row, precision
from report.kits.text import labelled, percent

_MOST_ROWS = 60


@report.output
def forecasts(words: report.Words, *, model: report.Model) -> list[report.Table]:
    """The table of a model's `forecast`, and its errors in any periods whose outcome is known.

    For an outcome in logs or differences, a second table has the column behind it. It prints up to 60 steps.

    Example:
        forecasts: inflation
    """
    found = forecasts_of(model)
    tables = [
        _table(name, found[name], model, words) for name in ("forecast", "forecast_levels") if name in found
    ]
    return tables + (
        [_accuracy(found["forecast_accuracy"], model, words)] if "forecast_accuracy" in found else []
    )


def _table(name: str, frame: pl.DataFrame, model: report.Model, words: report.Words) -> report.Table:
    data, parts = model.sample.data, frame.partition_by("outcome")
    extra = [key for key in ("volatility", "actual", "error") if key in frame]
    labels = [labelled(data.variable(part["outcome"][0]), words) for part in parts]
    rows = []
    for label, part in zip(labels, parts, strict=True):
        shown = precision(part["fit"][0], (part["pred_high"][0] - part["pred_low"][0]) / 4)
        for row in part.head(_MOST_ROWS).iter_rows(named=True):
            cells: list[Cell] = [label if row["step"] == 1 else ""] if len(parts) > 1 else []
            cells += [report.Number(row["step"], "count"), row["time"] and data.period_text(row["time"])]
            cells += [shown.number(row["fit"]), shown.interval(row["pred_low"], row["pred_high"])]
            rows.append(
                Row([*cells, *(shown.number(row[key]) for key in extra)], rule_above=row["step"] == 1)
            )
    header = [""] * (len(parts) > 1) + [words(f"tables.model_table.{key}") for key in ("step", "time", "fit")]
    header.append(words("tables.model_table.prediction_interval", level=percent(model.confidence)))
    header += [words(f"series.label.{key}") for key in extra]
    notes = forecast_notes(model, frame, words)
    if parts[0].height > _MOST_ROWS:
        notes.append(words("tables.data.some_rows", shown=_MOST_ROWS, total=parts[0].height))
    return report.Table(header, rows, words("series.forecast.title", names=labels), notes)


def _accuracy(frame: pl.DataFrame, model: report.Model, words: report.Words) -> report.Table:
    keys, rows = ("mean_error", "rmse", "mae"), []
    for row in frame.iter_rows(named=True):
        kind, shown = (
            "one_step" if row["table"] == "backtest" else "from_end",
            precision(row["rmse"], row["rmse"]),
        )
        cells: list[Cell] = [
            words.text(model.sample.data.variable(row["outcome"]).label),
            words(f"series.forecast.{kind}"),
        ]
        cells += [report.Number(row["periods"], "count"), *(shown.number(row[key]) for key in keys)]
        rows.append([*cells, f"{round(row['coverage'] * row['periods'])} / {row['periods']}"])
    header = [
        "",
        words("series.forecast.kind"),
        *(words(f"series.label.{key}") for key in ("periods", *keys, "coverage")),
    ]
    notes = [words("series.forecast.errors")]
    notes += [words("series.forecast.backtest")] if "backtest" in frame["table"] else []
    return report.Table(header, rows, words("series.forecast.accuracy"), notes)

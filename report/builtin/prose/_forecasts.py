"""What the summary says of a model's forecasts."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import report
from report.kits.series import rival_forecasts
from report.kits.tables import model_headings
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
        errors = found["forecast_accuracy"]
        # In the units of the forecast just given, where its errors are known.
        rows = errors.filter(errors["outcome"] == table["outcome"][0])
        row = (rows if len(rows) else errors).row(0, named=True)
        yield report.Phrase(
            "series.forecast.out_of_sample",
            name=data.variable(row["outcome"]).label,
            count=row["periods"],
            rmse=figure(row["rmse"]),
        )


def rival_findings(models: Sequence[report.Model], words: report.Words) -> Iterator[report.Phrase]:
    """Which model forecast best, if the first has rivals."""
    if not models[0].forecasts:
        return
    own = [each for each in rival_forecasts(models) if each.models[0] is models[0]]
    # One series for each kind of forecast: the two kinds may well rank the models differently.
    for rivals in (next(alike) for _, alike in groupby(own, lambda each: each.is_one_step)):
        names, rmse = model_headings(rivals.models, words), rivals.rmse.tolist()
        best, second, *_ = sorted(range(len(rmse)), key=rmse.__getitem__)
        if figure(rmse[best]) != figure(rmse[second]):
            yield report.Phrase(
                f"series.rivals.best_{'one_step' if rivals.is_one_step else 'from_end'}",
                count=len(rivals.actual),
                name=rivals.outcome.label,
                best=names[best],
                rmse=figure(rmse[best]),
                second=names[second],
                other=figure(rmse[second]),
            )

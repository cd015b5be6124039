import polars as pl

import report
from report.kits import charts
from report.kits.text import percent, suggest


@report.output
@charts.unvalidated
def impulse_plot(
    words: report.Words,
    *,
    model: report.Model,
    impulse: list[str] | None = None,
    response: list[str] | None = None,
) -> list[report.Chart]:
    """Each outcome's response to a shock of one standard deviation in each, from a `var` or a `vecm`.

    `impulse` and `response` choose among the outcomes. With more than three, each shock has its own chart.

    Example:
        impulse_plot: {model: economy, impulse: rate}
    """
    if (frame := model.tables.get("impulse_response")) is None:
        raise report.NotApplicable("it has no impulse responses", "Use `estimator: var` or `vecm`.")
    labels = {each.name: words.text(each.outcome.label) for each in model.sample.equations if each.outcome}
    for name in {*(impulse or ()), *(response or ())} - set(labels):
        raise report.ReportError(
            f"`{name}` is not an outcome of `{model.name}`", suggest(name, labels, "outcomes")
        )
    impulses, responses = impulse or [*labels], response or [*labels]
    notes: list[str] = [
        charts.BandNote(
            words("series.var.bands", level=percent(model.confidence)), words("charts.without_band.impulse")
        )
    ]
    notes += [words("series.var.ordering", names=[*labels.values()])] if len(labels) > 1 else []
    x, y = charts.Axis(words("series.var.after"), kind="whole"), charts.Axis("", zero=True)

    def chart(shocks: list[str]) -> report.Chart:
        panels, count = [], len(shocks) * len(responses)
        for name in responses:
            for shock in shocks:
                part = frame.filter(pl.col("impulse") == shock, pl.col("response") == name)
                band = charts.band(part["step"], part["conf_low"], part["conf_high"], x, y)
                layers = [band, charts.rule(y=0), charts.line(part["step"], part["estimate"], x, y)]
                size = charts.panel_size(count if len(shocks) < 3 else 9)
                panels.append(charts.panel(layers, f"{labels[shock]} → {labels[name]}", **size))
        description = words(
            "series.var.alt", shocks=[labels[each] for each in shocks], count=frame["step"][-1]
        )
        title, across = words("series.label.impulse_response"), len(shocks) if len(shocks) > 1 else None
        return charts.figure(panels, title, description, notes, columns=across)

    return [chart(impulses)] if len(impulses) <= 3 else [chart([each]) for each in impulses]

import report
from report.builtin.charts._timeline import outline, places, time_axis
from report.kits import charts
from report.kits.text import figure, with_unit


@report.output
@charts.unvalidated
def volatility_plot(words: report.Words, *, model: report.Model) -> report.Chart:
    """The residuals of a `garch` model over time, above their conditional standard deviation.

    Example:
        volatility_plot: returns
    """
    if (frame := model.tables.get("volatility")) is None:
        raise report.NotApplicable("it has no conditional variance", "Use `estimator: garch`.")
    across, panels = places(frame["time"]), []
    x = time_axis(model.sample.data, across, words)
    for key, colour in (("residual", charts.BLUE), ("volatility", charts.ACCENT)):
        values = frame[key].to_numpy()
        y, rows = (
            charts.Axis(with_unit(words(f"series.label.{key}"), model.sample.outcome.unit, words), zero=True),
            outline(values),
        )
        panels.append(
            charts.panel(
                [charts.line(across[rows], values[rows], x, y, color=colour, strokeWidth=0.8)], height=140
            )
        )
    description = words("series.garch.alt", low=figure(values.min()), high=figure(values.max()))
    return charts.figure(panels, words("series.garch.title"), description, columns=1, shared=["x"])

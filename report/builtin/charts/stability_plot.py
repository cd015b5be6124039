import report
from report.builtin.charts._timeline import outline, places, time_axis
from report.kits import charts
from report.kits.text import percent


@report.output
@charts.unvalidated
def stability_plot(words: report.Words, *, model: report.Model) -> list[report.Chart]:
    """The path of the model's `qlr` or `cusum` test over time, with its critical bounds.

    Example:
        stability_plot: inflation
    """
    figures = []
    for test in model.tests:
        if (frame := model.tables.get(f"{test.id}_path")) is None or "bound_high" not in frame:
            continue
        frame = frame[outline(frame["statistic"].to_numpy())]
        across = places(frame["time"])
        x = time_axis(model.sample.data, across, words)
        y = charts.Axis(words("series.cusum.axis" if "bound_low" in frame else "series.qlr.axis"), zero=True)
        bounds = [frame[key] for key in ("bound_low", "bound_high") if key in frame]
        layers = [charts.line(across, bound, x, y, strokeDash=[4, 3]) for bound in bounds]
        layers.append(charts.line(across, frame["statistic"], x, y, color=charts.BLUE))
        notes = [words("series.bounds", level=percent(round(1 - model.confidence, 10))), test.note]
        title = words("series.path", test=test.title)
        figures.append(charts.figure([charts.panel(layers, height=180)], title, title, notes))
    if not figures:
        raise report.NotApplicable("it has no test of stability", "Add `qlr` or `cusum` to its `tests`.")
    return figures

from collections.abc import Sequence
from typing import Literal

import numpy as np

import report
from report.kits.adoption import EventPath, event_paths
from report.kits.stats import outcomes_differ
from report.kits.tables import covariance_note, model_headings
from report.kits.text import labelled, percent

#: The share of a period over which the series of one time are spread.
_SPREAD = 0.6
_Series = tuple[str, report.Model, EventPath]


@report.output(overlays=True)
def event_plot(words: report.Words, *, models: list[report.Model], hover: bool = False) -> list[report.Chart]:
    """Effects period by period, before and after treatment, with their confidence intervals.

    It draws models by `estimator: did`, and terms such as i(year, treat, ref = 2005). Several models are
    overlaid. The base period is at zero, and a dashed line marks the start of treatment.

    `hover: true` shows each estimate under the pointer.

    Example:
        event_plot: [robust, two_way]
    """
    # Loading altair takes longer than the estimates do on millions of rows, and a JSON build draws nothing.
    from report.kits import charts

    series: list[_Series] = []
    for name, model in zip(model_headings(models, words), models, strict=True):
        paths = event_paths(model)
        for path in paths:
            own = words("model.group", label=name, group=path.label) if len(models) > 1 else path.label
            series.append((words.text(own) if len(paths) > 1 else name, model, path))
    if not series:
        raise report.NotApplicable(
            report.Phrase("did.plot.none"),
            "Use `estimator: did`, or a term such as i(year, treat, ref = 2005).",
        )
    on_axis: dict[str, list[_Series]] = {}
    for each in series:
        # Periods since adoption share an axis, whatever their column is called.
        on_axis.setdefault("" if each[2].is_relative else words.text(each[2].axis), []).append(each)
    return [
        charts.unvalidated(_figure)(
            alike[start : start + charts.MOST_COLOURS], words, is_named=len(series) > 1, hover=hover
        )
        for alike in on_axis.values()
        for start in range(0, len(alike), charts.MOST_COLOURS)
    ]


def _figure(series: Sequence[_Series], words: report.Words, *, is_named: bool, hover: bool) -> report.Chart:
    import altair as alt

    from report.kits import charts

    names, models, paths = (list(each) for each in zip(*series, strict=True))
    bases = {path.base for path in paths if path.base is not None}
    times = np.array(sorted({time for path in paths for time in path.times} | bases))
    step = float(np.diff(times).min()) if len(times) > 1 else 1.0
    points = []
    for place, (name, model, path) in enumerate(series):
        shift = step * _SPREAD * ((place + 0.5) / len(series) - 0.5)
        rows = [model.coefficients[at] for at in path.places]
        values = {t: (r.estimate, r.conf_low, r.conf_high) for t, r in zip(path.times, rows, strict=True)}
        values |= {} if path.base is None else {path.base: (0.0, None, None)}
        points += [(name, time, time + shift, *each) for time, each in sorted(values.items())]
    labels, at, across, estimates, lows, highs = zip(*points, strict=True)
    is_mixed = outcomes_differ(models)
    outcome = words("did.plot.effect", outcome=labelled(models[0].sample.outcome, words))
    kind: Literal["whole", "number"] = "whole" if (times == times.round()).all() else "number"
    x = charts.Axis(words.text(paths[0].axis), kind=kind, domain=(times[0] - step / 2, times[-1] + step / 2))
    y = charts.Axis(words("tables.estimate") if is_mixed else outcome)
    base = alt.Chart(charts.data(series=labels, x=across, y=estimates, low=lows, high=highs))
    if is_named:
        base = base.encode(alt.Color("series:N", **charts.legend(names)))
    dots = base.mark_point(opacity=1, size=44).encode(x.x(), y.y())
    if is_named:
        dots = dots.encode(alt.Shape("series:N", **charts.legend(names)))
    told = charts.hover_texts(np.array(at), np.array(estimates), x, y, words, labels if is_named else ())
    starts = {path.start for path in paths if path.start is not None}
    layers = [
        charts.with_hover(dots, told if hover else None),
        base.mark_rule(strokeWidth=1.5, color=charts.BLUE).encode(x.x(), y.y("low"), y2="high"),
        charts.rule(y=0),
        *(charts.rule(x=start - step / 2) for start in sorted(starts)),
    ]
    notes = [words(f"did.plot.{'note' if starts else 'note_plain'}", level=percent(models[0].confidence))]
    notes += covariance_note(models, names, words)
    notes += [words("charts.coef.outcomes")] if is_mixed else []
    ends = [(low, high) for low, high in zip(lows, highs, strict=True) if low is not None]
    description = words("did.plot.alt", count=len(ends), clear=sum(low * high > 0 for low, high in ends))
    return charts.figure([charts.panel(layers)], words("did.plot.title"), description, notes)

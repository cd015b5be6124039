from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

import report
from report.builtin._labels import labelled, percent, predicted, row_names, with_unit
from report.builtin._models import meaning, named_effects, samples_differ, weights_of
from report.builtin._notes import covariance_note, model_headings
from report.builtin.charts._cloud import MOST_POINTS, Cloud, points, thinning_note
from report.builtin.charts._drawing import (
    ACCENT,
    GREY,
    INK,
    MOST_COLOURS,
    Axis,
    Spec,
    axis_of,
    figure,
    layer,
    legend,
    unlisted,
    view,
)
from report.builtin.charts._folds import SORTED_ROWS, binned_means, thinned
from report.builtin.charts._profile import Profile, Scale, profile_of

Bands = Literal["both", "mean", "none"]
_CURVE_POINTS = 49
_MOST_HELD_NAMED = 8


@report.output
def fit_plot(
    words: report.Words,
    *,
    models: list[report.Model],
    x: str | None = None,
    bands: Bands | None = None,
    scale: Scale | None = None,
) -> list[report.Chart]:
    """The data and the fitted curve, with a band for the mean and a band for a new observation.

    `x` is the regressor to draw along, by default the first numeric one. The others are held at their means
    or commonest levels. Models of the same outcome and `x` are overlaid, without bands unless `bands` asks.
    `scale: data` undoes logs, and `scale: model` keeps them; by default they are kept only for very skewed
    data. The model's `predict` points are marked.

    Example:
        fit_plot: [keynes, elasticity]
    """
    if not models:
        raise report.NotApplicable("its list of models is empty", "Name the models to draw.")
    found = [profile_of(model, x) for model in models]
    is_one_family = len({model.family for model in models}) == 1
    scale = scale or (found[0].suited_scale if is_one_family else "data")
    alike: dict[object, list[Profile]] = {}
    for profile in (each.on_scale(scale) for each in found):
        sample = profile.model.sample
        outcome = sample.outcome.lineage.base, sample.outcome.lineage.operations[len(profile.operations) :]
        alike.setdefault((outcome, meaning(profile.x, sample, shift_matters=True)), []).append(profile)
    charts = []
    for profiles in alike.values():
        for start in range(0, len(profiles), MOST_COLOURS):
            drawn = profiles[start : start + MOST_COLOURS]
            chart = _chart(drawn, bands or ("both" if len(profiles) == 1 else "none"), words)
            if len(drawn) == 1 < len(models):  # It has no legend to say which of them it shows.
                title = words("report.of_model", title=chart.title, label=drawn[0].model.label)
                chart = replace(chart, title=title)
            charts.append(chart)
    return charts


def _chart(profiles: Sequence[Profile], bands: Bands, words: report.Words) -> report.Chart:
    first, models = profiles[0], [each.model for each in profiles]
    names = model_headings(models)
    low, high = min(each.range[0] for each in profiles), max(each.range[1] for each in profiles)
    x, y = axis_of(first.x, first.model.sample.data, low, high, words), _outcome_axis(first, words)
    marked = [_predictions(each) for each in profiles]
    curves = [each.curve(_grid(each, list(marks))) for each, marks in zip(profiles, marked, strict=True)]
    dots, dot_notes = _observations(profiles, names, x, y, words)
    shading, band_notes = _bands(profiles, curves, names, bands, words)
    diamonds = _diamonds(profiles, marked, x, y, words)
    notes = [*band_notes, *_held_notes(profiles, names, words), *dot_notes]
    notes += [words("charts.fit.median")] if any(each.operations for each in profiles) else []
    notes += [words("charts.fit.predictions")] if diamonds else []
    title = words("charts.fit.title" if dots else "charts.fit.curves_title", y=y.name, x=x.name)
    ends = [[x.says(curves[0]["x"][at]), y.says(curves[0]["fit"][at])] for at in (0, -1)]
    alt = words("charts.fit.alt", y=y.name, x=x.name, models=names, start=ends[0], end=ends[1])
    return figure([view([*shading, *dots, _lines(curves, names), *diamonds], x, y)], title, alt, notes)


def _outcome_axis(profile: Profile, words: report.Words) -> Axis:
    outcome = profile.model.sample.outcome
    if profile.operations:
        return Axis(with_unit(outcome.lineage.label, outcome.lineage.unit, words), outcome.lineage.label)
    title = predicted(profile.model, words)
    return Axis(title, words.text(outcome.label) if title == labelled(outcome, words) else title)


def _predictions(profile: Profile) -> list[float]:
    """Each `predict` point's x. With other variables at values of its own, a point is not on the curve."""
    if profile.is_adjusted or profile.model.sample.weights:
        return []
    found = []
    for each in profile.model.predictions:
        rows = report.NewRows(pl.DataFrame([dict(each.at)]), profile.model.sample.data)
        try:
            value = rows.values(profile.x.node)
        except report.ReportError:
            continue  # The point gives a transformed value, such as log_x, and not x.
        found.append(float((value.dt.epoch("ms") if profile.x.type == "date" else value)[0]))
    return found


def _grid(profile: Profile, marked: Sequence[float]) -> report.Array:
    low, high = min(profile.range[0], *marked, np.inf), max(profile.range[1], *marked, -np.inf)
    even = np.linspace(low, high, _CURVE_POINTS)
    # Logs and reciprocals bend most near zero.
    return np.union1d(even, np.geomspace(low, high, _CURVE_POINTS)) if 0 < 10 * low < high else even


def _lines(curves: Sequence[dict[str, report.Array]], names: Sequence[str]) -> Spec:
    columns = {
        key: np.concatenate([each[field] for each in curves]) for key, field in (("x", "x"), ("y", "fit"))
    }
    if len(curves) == 1:
        return layer({"type": "line", "color": ACCENT}, columns)
    series = [name for name, each in zip(names, curves, strict=True) for _ in each["x"]]
    channels = {"color": legend(names), "strokeDash": legend(names)}
    for channel in channels.values():
        channel["legend"] |= {"symbolType": "stroke", "symbolSize": 400}
    return layer({"type": "line"}, {**columns, "color": series, "strokeDash": series}, **channels)


def _bands(
    profiles: Sequence[Profile],
    curves: Sequence[dict[str, report.Array]],
    names: Sequence[str],
    bands: Bands,
    words: report.Words,
) -> tuple[list[Spec], list[str]]:
    layers, drawn = [], set()
    for profile, curve, name in zip(profiles, curves, names, strict=True):
        # With weights, a new observation's band would depend on its own weight.
        kinds = {"both": ["conf"] if profile.model.sample.weights else ["pred", "conf"], "mean": ["conf"]}
        for kind in kinds.get(bands, []):
            if np.isfinite(curve[f"{kind}_low"]).all():
                drawn.add(kind)
                mark = {"type": "area", "color": ACCENT, "opacity": 0.2 if kind == "conf" else 0.09}
                columns: Spec = {"x": curve["x"], "y": curve[f"{kind}_low"], "y2": curve[f"{kind}_high"]}
                columns |= {"fill": [name] * len(curve["x"])} if len(names) > 1 else {}
                layers.append(layer(mark, columns, fill=unlisted(names)))
    if not drawn:
        return [], [] if bands == "none" else [words("charts.fit.no_band")]
    centre = words("charts.fit.of_median" if profiles[0].operations else "charts.fit.of_mean")
    key = "charts.fit.both_bands" if "pred" in drawn else "charts.fit.band"
    covariances = covariance_note([each.model for each in profiles], names, words)
    return layers, [words(key, level=percent(profiles[0].model.confidence), centre=centre), *covariances]


def _observations(
    profiles: Sequence[Profile], names: Sequence[str], x: Axis, y: Axis, words: report.Words
) -> tuple[list[Spec], list[str]]:
    """One cloud where the models share their rows; otherwise each model's own, in its colour."""
    first, several = profiles[0], len(profiles) > 1
    are_own = several and samples_differ([each.model for each in profiles])
    if several and not are_own and any(each.is_adjusted for each in profiles):
        return [], []
    sources = profiles if are_own else profiles[:1]
    notes = [words("charts.fit.adjusted")] if any(each.is_adjusted for each in sources) else []
    if any(each.model.fit.link or each.model.sample.outcome.is_factor for each in sources):
        notes += [words("charts.fit.binned"), *thinning_note(first.model.sample.n, words)]
        found = [_bin_means(each, words) for each in sources]
    elif are_own:
        size = MOST_POINTS // len(sources)
        found = [_some_rows(each, size, words) for each in sources]
        notes += [words("charts.fit.thinned", size=size)] * any(
            each.model.sample.n > size for each in sources
        )
    else:
        cloud = Cloud()
        for _, *coordinates in first.observations():
            cloud.add(*coordinates)
        marks = cloud.marks(x, y, first.model.sample, words)
        marks["mark"] |= {"color": GREY} if several else {}
        return [marks], notes + cloud.notes(words)
    across, up, labels = zip(*found, strict=True)
    series = [name for name, each in zip(names, across, strict=False) for _ in each]
    colours = (series, unlisted(names)) if are_own else None
    marks = points(
        np.concatenate(across), np.concatenate(up), x, y, [n for e in labels for n in e], words, colours
    )
    marks["mark"] |= {"color": GREY} if several else {}
    return [marks], notes


def _bin_means(profile: Profile, words: report.Words) -> tuple[report.Array, report.Array, list[str]]:
    blocks = ((x, y, weights_of(block.source)) for block, x, y in profile.observations())
    bins = binned_means(*thinned(blocks, profile.model.sample.n, SORTED_ROWS))
    return bins.x, bins.y, [words("charts.rows", count=int(count)) for count in bins.counts]


def _some_rows(
    profile: Profile, size: int, words: report.Words
) -> tuple[report.Array, report.Array, list[str]]:
    sample = profile.model.sample
    blocks = ((x, y, np.arange(b.rows.start, b.rows.stop, 1.0)) for b, x, y in profile.observations())
    across, up, positions = thinned(blocks, sample.n, size)
    return across, up, row_names(sample, positions, words)


def _diamonds(
    profiles: Sequence[Profile], marked: Sequence[Sequence[float]], x: Axis, y: Axis, words: report.Words
) -> list[Spec]:
    curves = [each.curve(np.array(at)) for each, at in zip(profiles, marked, strict=True) if at]
    if not curves:
        return []
    across, up = (np.concatenate([each[field] for each in curves]) for field in ("x", "fit"))
    marks = points(across, up, x, y, [words("tables.predictions.fit")] * len(across), words)
    marks["mark"] |= {"shape": "diamond", "size": 90, "color": INK, "opacity": 1}
    return [marks]


def _held_notes(profiles: Sequence[Profile], names: Sequence[str], words: report.Words) -> Iterator[str]:
    notes = [_held(each, words) for each in profiles]
    for note, name in zip(notes, names, strict=True):
        if note:
            yield note if len(set(notes)) == 1 else words("model.group", label=name, group=note)


def _held(profile: Profile, words: report.Words) -> str:
    stated = [
        f"{words.text(variable.label)} = {value}"
        if isinstance(value, str)
        else axis_of(variable, profile.model.sample.data, value, value, words).says(value)
        for variable, value in profile.held.items()
    ]
    if len(stated) > _MOST_HELD_NAMED:
        stated = [words("charts.fit.all_others", count=len(stated))]
    stated += [words("charts.fit.effects")] if named_effects(profile.model.sample) else []
    return words("charts.fit.held", values=stated) if stated else ""

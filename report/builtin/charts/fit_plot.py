from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

import report
from report.builtin.charts._profile import Profile, Scale, profile_of
from report.kits import charts
from report.kits.charts import alt
from report.kits.columns import NewRows
from report.kits.stats import Array, identity_of, named_effects, samples_differ, weights_of
from report.kits.tables import covariance_note, model_headings
from report.kits.text import labelled, percent, predicted, quantile_name, row_names, with_unit

Bands = Literal["both", "mean", "none"]
_CURVE_POINTS = 49
_MOST_HELD_NAMED = 8


@report.output
@charts.unvalidated
def fit_plot(
    words: report.Words,
    *,
    models: list[report.Model],
    x: str | None = None,
    bands: Bands | bool | None = None,
    scale: Scale | None = None,
    hover: bool = False,
) -> list[report.Chart]:
    """The data and the fitted curve, with a band for the mean and a band for a new observation.

    `x` is the regressor to draw along, by default the first numeric one. The others are held at their means
    or commonest levels, but a dummy made from `x` moves with it, and the curve breaks where it jumps.
    Models of the same outcome and `x` are overlaid, without bands unless `bands` asks.
    `scale: data` undoes logs, and `scale: model` keeps them; by default they are kept only for very skewed
    data. The model's `predict` points are marked.

    `hover: true` shows each point's name and values under the pointer.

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
        alike.setdefault((outcome, identity_of(profile.x, sample, shift_matters=True)), []).append(profile)
    figures = []
    for profiles in alike.values():
        for start in range(0, len(profiles), charts.MOST_COLOURS):
            drawn = profiles[start : start + charts.MOST_COLOURS]
            chart = _chart(drawn, _chosen(bands, len(profiles)), words, hover=hover)
            if len(drawn) == 1 < len(models):  # It has no legend to say which of them it shows.
                title = words("report.of_model", title=chart.title, label=drawn[0].model.label)
                chart = replace(chart, title=title)
            figures.append(chart)
    return figures


def _chosen(bands: Bands | bool | None, count: int) -> Bands:
    if isinstance(bands, str):
        return bands
    return "none" if bands is False or (bands is None and count > 1) else "both" if count == 1 else "mean"


def _chart(profiles: Sequence[Profile], bands: Bands, words: report.Words, *, hover: bool) -> report.Chart:
    first, models = profiles[0], [each.model for each in profiles]
    names = model_headings(models, words)
    low, high = min(each.range[0] for each in profiles), max(each.range[1] for each in profiles)
    x, y = charts.axis_of(first.x, first.model.sample.data, low, high, words), _outcome_axis(first, words)
    marked = [_predictions(each) for each in profiles]
    curves = [_curve(each, marks) for each, marks in zip(profiles, marked, strict=True)]
    dots, dot_notes = _observations(profiles, names, x, y, words, hover=hover)
    shading, band_notes = _bands(profiles, curves, names, bands, x, y, words)
    diamonds = _diamonds(profiles, marked, x, y, words, hover=hover)
    notes = [*band_notes, *_held_notes(profiles, names, words), *dot_notes]
    if any(each.operations and not quantile_name(each.model) for each in profiles):
        notes.append(words("charts.fit.median"))
    notes += [words("charts.fit.predictions")] if diamonds else []
    title = words("charts.fit.title" if dots else "charts.fit.curves_title", y=y.name, x=x.name)
    ends = [[x.says(curves[0]["x"][at]), y.says(curves[0]["fit"][at])] for at in (0, -1)]
    description = words("charts.fit.alt", y=y.name, x=x.name, models=names, start=ends[0], end=ends[1])
    return charts.figure(
        [charts.panel([*shading, *dots, _lines(curves, names, x, y), *diamonds])], title, description, notes
    )


def _outcome_axis(profile: Profile, words: report.Words) -> charts.Axis:
    outcome = profile.model.sample.outcome
    if profile.operations:
        return charts.Axis(
            with_unit(outcome.lineage.label, outcome.lineage.unit, words), outcome.lineage.label
        )
    title = predicted(profile.model, words)
    return charts.Axis(title, words.text(outcome.label) if title == labelled(outcome, words) else title)


def _predictions(profile: Profile) -> list[float]:
    """Each `predict` point's x. With other variables at values of its own, a point is not on the curve."""
    if profile.is_adjusted or profile.model.sample.weights:
        return []
    found = []
    for each in profile.model.predictions:
        rows = NewRows(pl.DataFrame([dict(each.at)]), profile.model.sample.data)
        try:
            value = rows.values(profile.x.node)
        except report.ReportError:
            continue  # The point gives a transformed value, such as log_x, and not x.
        at = float((value.dt.epoch("ms") if profile.x.type == "date" else value)[0])
        # A point may set a dummy against its x, or lie between the two sides of a jump.
        if (
            not profile.ties
            or np.isclose(profile.model.predict(profile.design(np.array([at]))[1]).fit, each.fit).any()
        ):
            found.append(at)
    return found


def _grid(profile: Profile, marked: Sequence[float]) -> Array:
    low, high = min(profile.range[0], *marked, np.inf), max(profile.range[1], *marked, -np.inf)
    even = np.linspace(low, high, _CURVE_POINTS)
    # Logs and reciprocals bend most near zero.
    return np.union1d(even, np.geomspace(low, high, _CURVE_POINTS)) if 0 < 10 * low < high else even


def _curve(profile: Profile, marked: Sequence[float]) -> dict[str, Array]:
    """The profile's curve, with the number of the unbroken `piece` that each point is on."""
    grid, jumps = _grid(profile, marked), profile.jumps
    is_between = ((jumps[:, :1] < grid) & (grid < jumps[:, 1:])).any(axis=0)
    curve = profile.curve(np.union1d(grid[~is_between], jumps))
    return curve | {"piece": np.searchsorted(jumps[:, 1], curve["x"], side="right").astype(float)}


def _lines(
    curves: Sequence[dict[str, Array]], names: Sequence[str], x: charts.Axis, y: charts.Axis
) -> alt.Chart:
    across, up, piece = (np.concatenate([each[field] for each in curves]) for field in ("x", "fit", "piece"))
    series = [name for name, each in zip(names, curves, strict=True) for _ in each["x"]]
    key = charts.legend(names, symbolType="stroke", symbolSize=400)
    styles = [alt.Color("series:N", **key), alt.StrokeDash("series:N", **key)] if len(curves) > 1 else []
    lines = alt.Chart(charts.data(x=across, y=up, piece=piece, series=series))
    lines = lines.mark_line() if styles else lines.mark_line(color=charts.ACCENT)
    layer: alt.Chart = lines.encode(x.x(), y.y(), *styles, alt.Detail("piece:N"))
    return layer


def _bands(
    profiles: Sequence[Profile],
    curves: Sequence[dict[str, Array]],
    names: Sequence[str],
    bands: Bands,
    x: charts.Axis,
    y: charts.Axis,
    words: report.Words,
) -> tuple[list[alt.Chart], list[str]]:
    layers, drawn = [], set()
    for profile, curve, name in zip(profiles, curves, names, strict=True):
        # With weights, a new observation's band would depend on its own weight.
        kinds = {"both": ["conf"] if profile.model.sample.weights else ["pred", "conf"], "mean": ["conf"]}
        for kind in kinds.get(bands, []):
            if np.isfinite(curve[f"{kind}_low"]).all():
                drawn.add(kind)
                low, high, series = curve[f"{kind}_low"], curve[f"{kind}_high"], [name] * len(curve["x"])
                rows = charts.data(x=curve["x"], y=low, y2=high, piece=curve["piece"], series=series)
                area = alt.Chart(rows).mark_area(color=charts.ACCENT, opacity=0.2 if kind == "conf" else 0.09)
                fills = [alt.Fill("series:N", **charts.no_legend(names))] if len(names) > 1 else []
                layers.append(area.encode(x.x(), y.y(), *fills, alt.Y2("y2"), alt.Detail("piece:N")))
    if not drawn:
        return [], [] if bands == "none" else [words("charts.fit.no_band")]
    centre = words("charts.fit.of_median" if profiles[0].operations else "charts.fit.of_mean")
    if quantile := quantile_name(profiles[0].model):
        centre = words.text(quantile) if len(profiles) == 1 else words("quantile.name.each")
    key = "charts.fit.both_bands" if "pred" in drawn else "charts.fit.band"
    covariances = covariance_note([each.model for each in profiles], names, words)
    return layers, [words(key, level=percent(profiles[0].model.confidence), centre=centre), *covariances]


def _observations(
    profiles: Sequence[Profile],
    names: Sequence[str],
    x: charts.Axis,
    y: charts.Axis,
    words: report.Words,
    *,
    hover: bool,
) -> tuple[list[alt.Chart], list[str]]:
    """One cloud where the models share their rows; otherwise each model's own, in its colour."""
    first, several = profiles[0], len(profiles) > 1
    are_own = several and samples_differ([each.model for each in profiles])
    if several and not are_own and any(each.is_adjusted for each in profiles):
        return [], []
    style: dict[str, Any] = {"color": charts.GREY} if several else {}
    sources = profiles if are_own else profiles[:1]
    notes = [words("charts.fit.adjusted")] if any(each.is_adjusted for each in sources) else []
    if any(each.model.fit.link or each.model.sample.outcome.is_factor for each in sources):
        notes += [words("charts.fit.binned"), *charts.thinning_note(first.model.sample.n, words)]
        found = [_bin_means(each, words) for each in sources]
    elif are_own:
        size = charts.MOST_POINTS // len(sources)
        found = [_some_rows(each, size, words) for each in sources]
        notes += [words("charts.fit.thinned", size=size)] * any(
            each.model.sample.n > size for each in sources
        )
    else:
        cloud = charts.Cloud()
        for _, *coordinates in first.observations():
            cloud.add(*coordinates)
        return [cloud.marks(x, y, words, first.model.sample, hover=hover, **style)], notes + cloud.notes(
            words
        )
    across, up, labels = zip(*found, strict=True)
    series = [name for name, each in zip(names, across, strict=False) for _ in each]
    xs, ys = np.concatenate(across), np.concatenate(up)
    told = (
        charts.hover_texts(xs, ys, x, y, words, [name for each in labels for name in each]) if hover else None
    )
    dots = charts.points(xs, ys, x, y, hover=told, series=series, **style)
    return [dots.encode(alt.Fill("series:N", **charts.no_legend(names))) if are_own else dots], notes


def _bin_means(profile: Profile, words: report.Words) -> tuple[Array, Array, list[str]]:
    blocks = ((x, y, weights_of(block.source)) for block, x, y in profile.observations())
    across, up, weights = charts.thinned(blocks, profile.model.sample.n, charts.SORTED_ROWS)
    bins = charts.binned_means(across, up, weights, profile.jumps[:, 0].tolist())
    return bins.x, bins.y, [words("charts.rows", count=int(count)) for count in bins.counts]


def _some_rows(profile: Profile, size: int, words: report.Words) -> tuple[Array, Array, list[str]]:
    sample = profile.model.sample
    blocks = ((x, y, np.arange(b.rows.start, b.rows.stop, 1.0)) for b, x, y in profile.observations())
    across, up, positions = charts.thinned(blocks, sample.n, size)
    return across, up, row_names(sample, positions, words)


def _diamonds(
    profiles: Sequence[Profile],
    marked: Sequence[Sequence[float]],
    x: charts.Axis,
    y: charts.Axis,
    words: report.Words,
    *,
    hover: bool,
) -> list[alt.Chart]:
    curves = [each.curve(np.array(at)) for each, at in zip(profiles, marked, strict=True) if at]
    if not curves:
        return []
    across, up = (np.concatenate([each[field] for each in curves]) for field in ("x", "fit"))
    told = (
        charts.hover_texts(across, up, x, y, words, [words("tables.predictions.fit")] * len(across))
        if hover
        else None
    )
    return [
        charts.points(across, up, x, y, hover=told, shape="diamond", size=90, color=charts.INK, opacity=1)
    ]


def _held_notes(profiles: Sequence[Profile], names: Sequence[str], words: report.Words) -> Iterator[str]:
    notes = [_held(each, words) for each in profiles]
    for note, name in zip(notes, names, strict=True):
        if note:
            yield note if len(set(notes)) == 1 else words("model.group", label=name, group=note)


def _held(profile: Profile, words: report.Words) -> str:
    stated = [
        f"{words.text(variable.label)} = {value}"
        if isinstance(value, str)
        else charts.axis_of(variable, profile.model.sample.data, value, value, words).says(value)
        for variable, value in profile.held.items()
    ]
    if len(stated) > _MOST_HELD_NAMED:
        stated = [words("charts.fit.all_others", count=len(stated))]
    stated += [words("charts.fit.effects")] if named_effects(profile.model.sample) else []
    return words("charts.fit.held", values=stated) if stated else ""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence

import report
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import Coefficient, named_effects
from report.kits.tables import TermRow, chosen_rows, estimate_rows, model_headings, term_rows
from report.kits.text import Text, figure, percent

_MOST_CHOICES = 30
_MOST_FIGURES = 6
_WIDTH = 340


@report.output
@charts.unvalidated
def spec_curve(
    words: report.Words, *, models: list[report.Model], term: str | None = None
) -> list[report.Chart]:
    """One coefficient in many specifications, from lowest to highest, above the choices that each made.

    `term` names a term or one of the models' `estimates`. Left out, there is a figure for each one in `focus`
    or, with no focus, for the first slope that all the models share.

    Example:
        spec_curve: {models: steps, term: education}
    """
    every = [*term_rows(models, words), *estimate_rows(models)]
    if term:
        rows = chosen_rows(every, [term])
    elif focus := {key for model in models if not model.has_default_focus for key in model.focus}:
        rows = [row for row in every if row.names & focus]
    else:
        rows = [r for r in every if r.names & set(models[0].focus) and len(r.estimates) == len(models)][:1]
    if not (rows := [row for row in rows if len(row.estimates) > 1]):
        raise report.NotApplicable(
            "the term is not in two or more of the models",
            "Name several models, and a `term` that they share.",
        )
    more = [words("charts.some_terms", shown=_MOST_FIGURES, total=len(rows))] * (len(rows) > _MOST_FIGURES)
    return [_curve(row, models, more, words) for row in rows[:_MOST_FIGURES]]


def _curve(row: TermRow, every: Sequence[report.Model], more: list[str], words: report.Words) -> report.Chart:
    places = sorted(row.estimates, key=lambda place: row.estimates[place].estimate)
    models, estimates = [every[place] for place in places], [row.estimates[place] for place in places]
    made = [set(_choices(model, words)) for model in models]
    found = sorted(
        dict.fromkeys(each for place in row.estimates for each in _choices(every[place], words)),
        key=lambda choice: choice[0],
    )
    varied = [choice for choice in found if not all(choice in each for each in made)]
    if len(set(map(frozenset, made))) == 1:
        names = model_headings(models)
        made, varied = [{(0, name)} for name in names], [(0, name) for name in names]
    verdicts = [
        words("several.curve.clear" if _is_clear(each) else "several.curve.unclear") for each in estimates
    ]
    kinds = [words("several.curve.clear"), words("several.curve.unclear")]
    scale = alt.Scale(domain=kinds, range=[charts.BLUE, charts.GREY])
    colour = alt.Color("verdict:N", scale=scale, legend=alt.Legend(title=None))
    shown = varied[:_MOST_CHOICES]
    panels = [
        _estimates(estimates, verdicts, colour, words),
        _grid(shown, made, verdicts, colour, words),
    ]
    values = [each.estimate for each in estimates]
    summary = words(
        "several.curve.summary",
        count=len(models),
        low=figure(values[0]),
        high=figure(values[-1]),
        median=figure(statistics.median(values)),
        clear=sum(map(_is_clear, estimates)),
    )
    notes = [words("several.curve.note", level=percent(models[0].confidence)), summary, *more]
    if len(models) < len(every):
        notes.append(words("several.curve.absent", count=len(every) - len(models)))
    if len(shown) < len(varied):
        notes.append(words("several.curve.some_choices", shown=len(shown), total=len(varied)))
    if not all(model.is_on_scale_of(models[0]) for model in models):
        notes.append(words("charts.coef.outcomes"))
    title = words("several.curve.title", term=row.label)
    return charts.figure(panels, title, summary, notes, columns=1)


def _is_clear(row: Coefficient) -> bool:
    return (row.conf_low or 0) * (row.conf_high or 0) > 0


def _choices(model: report.Model, words: report.Words) -> Iterator[tuple[int, str]]:
    """Each with the place of its kind."""
    sample = model.sample
    kinds: dict[str, Sequence[Text]] = {
        "outcome": [sample.outcome.label],
        "term": [
            " × ".join(words.text(part.variable.label) for part in term.parts)
            for term in model.terms
            if term.parts
        ],
        "effect": [groups.label for groups in named_effects(sample)],
        "instrument": [
            t.label for t in sample.instruments if t.name not in {own.name for own in sample.terms}
        ],
        "sample": [sample.subset] if sample.subset else [],
        "weights": [sample.weights.label] if sample.weights else [],
        "method": [model.fit.method],
        "errors": [
            words("several.curve.clusters", columns=[groups.label for groups in model.covariance.clusters])
            if model.covariance.clusters
            else model.covariance.label
        ],
    }
    for place, (kind, labels) in enumerate(kinds.items()):
        yield from ((place, words(f"several.curve.{kind}", label=label)) for label in labels)


def _rank(count: int, title: str | None) -> alt.X:
    guide = alt.Axis(title=title, format="d", tickMinStep=1, grid=False) if title else None
    return alt.X("rank:Q", scale=alt.Scale(domain=[0.5, count + 0.5], nice=False, zero=False), axis=guide)


def _size(count: int) -> float:
    return max(4, min(40, (_WIDTH / count) ** 2))


def _estimates(
    estimates: Sequence[Coefficient], verdicts: Sequence[str], colour: alt.Color, words: report.Words
) -> alt.LayerChart:
    count, y = len(estimates), charts.Axis(words("tables.estimate"))
    rows = charts.data(
        rank=range(1, count + 1),
        verdict=verdicts,
        estimate=[each.estimate for each in estimates],
        low=[each.conf_low for each in estimates],
        high=[each.conf_high for each in estimates],
    )
    base = alt.Chart(rows).encode(_rank(count, None), colour)
    intervals = base.mark_rule(strokeWidth=min(1.5, _WIDTH / count), opacity=0.6).encode(
        y.y("low"), alt.Y2("high")
    )
    dots = base.mark_point(opacity=1, size=_size(count)).encode(y.y("estimate"))
    return charts.panel([intervals, dots, charts.rule(y=0)], width=_WIDTH, height=170)


def _grid(
    choices: Sequence[tuple[int, str]],
    made: Sequence[set[tuple[int, str]]],
    verdicts: Sequence[str],
    colour: alt.Color,
    words: report.Words,
) -> alt.LayerChart:
    marks = [(at, choice[1]) for at, own in enumerate(made) for choice in choices if choice in own]
    rows = charts.data(
        rank=[at + 1 for at, _ in marks],
        choice=[text for _, text in marks],
        verdict=[verdicts[at] for at, _ in marks],
    )
    guide = alt.Axis(title=None, ticks=False, domain=False, grid=True, labelLimit=190)
    y = alt.Y("choice:N", scale=alt.Scale(domain=[text for _, text in choices]), axis=guide)
    dots = alt.Chart(rows).mark_point(opacity=1, size=_size(len(made)))
    layer = dots.encode(_rank(len(made), words("several.curve.rank")), y, colour)
    return charts.panel([layer], width=_WIDTH, height=15 * len(choices))

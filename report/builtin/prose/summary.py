from collections.abc import Iterator, Sequence

import polars as pl

import report
from report.builtin.prose._audit import FEW, audit
from report.builtin.prose._interpreter import spans_zero
from report.builtin.prose._readings import Reading, coefficient_places, leads, readings
from report.builtin.prose._trends import trend_warning
from report.kits.stats import INTERCEPT, Coefficient, Tester
from report.kits.tables import Element
from report.kits.text import Text, bullets, code, figure, paragraph, percent, period_ends

_FINDINGS = 3
_UNCERTAIN = report.Phrase("interpretation.change.uncertain")


def _phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"summary.{key}", **values)


@report.output
def summary(
    data: report.Dataset,
    results: report.Results,
    fitted_models: Sequence[report.Model],
    run_test: Tester,
    words: report.Words,
    *,
    models: list[report.Model] | None = None,
) -> list[Element]:
    """A few sentences of findings: the sample, the fit, the chief associations and the main cautions.

    It follows the first of `models`, and says how its coefficients vary in the others or across its `by`
    groups. A model with `tests: []` gets no audit of its assumptions. With no models, it describes the data.

    Example:
        outputs:
          - summary
    """
    if not (every := models or fitted_models):
        return [report.Prose(paragraph(_of_data(data, results), words))]
    first = every[0]
    groups = [model for model in every if model.family == first.family]
    count = len({model.family for model in every})
    opening: list[Text] = [
        _phrase("first", count=count, label=first.label if len(groups) == 1 else first.family)
    ]
    opening = opening if count > 1 else []
    if len(groups) > 1:
        n = sum(model.sample.n for model in groups)
        outcome = first.sample.outcome.label
        opening.append(_phrase("groups", outcome=outcome, method=first.fit.method, count=len(groups), n=n))
        return _listed(opening, list(_across_groups(groups)), words)
    slopes, whole = _chief(first), [model for model in every if model is first or not model.variant]
    findings = [
        Reading(
            each.label,
            each.places,
            [
                *each.finding,
                *([_UNCERTAIN] if each.is_uncertain else []),
                *_across_models(each, first, whole),
            ],
        )
        for each in readings(first, slopes[:_FINDINGS] or [0], words)
    ]
    opening += _of_fit(first)
    meaning = first.fit.meaning_of()
    if meaning and meaning.is_effect:
        opening += leads(first)
    elif any(first.terms[place].parts for place in slopes):
        opening.append(_phrase("chief" if len(slopes) > _FINDINGS else "associations"))
    elif slopes:
        opening.append(_phrase("estimates"))
    return [*_listed(opening, findings, words), *_cautions(first, run_test, words)]


def _listed(opening: Sequence[Text], findings: Sequence[Reading], words: report.Words) -> list[Element]:
    items = (
        words.markdown("interpretation.item", label=f.label) + paragraph(f.finding, words) for f in findings
    )
    return [report.Prose(paragraph(opening, words)), bullets(items)]


def _of_data(data: report.Dataset, results: report.Results) -> Iterator[report.Phrase]:
    yield _phrase("data", rows=data.rows, columns=len(data.names))
    if data.time and (ends := period_ends(data.frame, data)):
        span = {"first": ends[0], "last": ends[1]}
        if data.unit:
            units = data.frame.select(pl.col(data.unit).drop_nulls().n_unique()).collect().item()
            yield _phrase("panel", count=units, unit=data.column(data.unit).label, **span)
        else:
            yield _phrase("periods", **span)
    missing = {name: column.missing for name, column in results.dataset.columns.items() if column.missing}
    if missing:
        worst = max(missing, key=missing.__getitem__)
        yield _phrase(
            "missing", count=len(missing), column=data.label_of(worst) or worst, rows=missing[worst]
        )
    elif len(results.dataset.columns) == len(data.names):
        yield _phrase("complete")


def _of_fit(model: report.Model) -> Iterator[report.Phrase]:
    sample, stats = model.sample, model.stats
    yield _phrase("fit", outcome=sample.outcome.label, method=model.fit.method, n=sample.n)
    if lost := stats["n_dropped"]:
        yield _phrase("lost", count=lost)
    # Only least squares with a constant splits the variation into shares.
    if model.fit.is_least_squares and sample.has_constant and sample.predictors:
        within = stats.get("r_squared_within")
        if (share := stats.get("r_squared") if within is None else within) is not None:
            told = _phrase("over", share=percent(0.999)) if 0.9995 <= share < 1 else percent(share)
            yield _phrase("explained" if within is None else "within", share=told)


def _chief(model: report.Model) -> list[int]:
    """The slopes: the instrumented and the first, which are usually the question, then by the size of t."""
    places = [place for place in coefficient_places(model) if model.terms[place].name != INTERCEPT]

    def rank(place: int) -> tuple[bool, bool, float]:
        return (
            model.terms[place].endogenous,
            place == places[0],
            abs(model.coefficients[place].statistic or 0),
        )

    ranked = sorted(places, key=rank, reverse=True)
    return sorted(ranked[:_FINDINGS]) + ranked[_FINDINGS:]


def _rows_of(term: str, models: Sequence[report.Model]) -> list[tuple[Coefficient, report.Model]]:
    found = [(row, model) for model in models for row in model.coefficients if row.key == term]
    return sorted(found, key=lambda pair: pair[0].estimate)


def _across_models(
    reading: Reading, first: report.Model, models: Sequence[report.Model]
) -> Iterator[report.Phrase]:
    rows = _rows_of(
        first.terms[reading.places[0]].key, [each for each in models if each.is_on_scale_of(first)]
    )
    low, high = figure(rows[0][0].estimate), figure(rows[-1][0].estimate)
    if len(reading.places) == 1 and low != high:
        yield _phrase("across_models", count=len(rows), low=low, high=high)


def _across_groups(models: Sequence[report.Model]) -> Iterator[Reading]:
    terms = [t for t in models[0].terms if t.name != INTERCEPT and t.role == "coefficient"] or list(
        models[0].terms
    )
    for term in terms[:_FINDINGS]:
        rows = _rows_of(term.key, models)
        (low, lowest), (high, highest) = rows[0], rows[-1]
        finding = _phrase(
            "across_groups",
            low=figure(low.estimate),
            lowest=lowest.variant,
            high=figure(high.estimate),
            highest=highest.variant,
            clear=sum(row.p_value is not None and not spans_zero(row) for row, _ in rows),
            count=len(rows),
        )
        yield Reading(term.label, (), [finding])


def _cautions(model: report.Model, run_test: Tester, words: report.Words) -> list[Element]:
    checks = audit(model, run_test) if model.tests and model.fit.assumes else []
    doubted = [check for check in checks if check.verdict in ("rejected", "doubtful")]
    remedied = [check for check in checks if check.verdict == "remedied"]
    minor = [check for check in checks if check.verdict == "minor"]
    sentences: list[Text] = [
        _phrase(key, names=[_phrase("quoted", name=check.label) for check in found], count=len(found))
        for key, found in (("doubts", doubted), ("remedied", remedied), ("minor", minor))
        if found
    ]
    # The remedy for autocorrelation comes last, and allows for unequal variances too.
    if lines := [check.remedy for check in doubted if check.remedy.startswith("se:")]:
        sentences.append(_phrase("remedy", line=code(lines[-1])))
    if not sentences and any(check.verdict == "not_rejected" for check in checks):
        sentences = [_phrase("not_rejected"), *([_phrase("weak")] if model.df_residual < FEW else [])]
    sentences = [*model.cautions, *sentences, *trend_warning(model, run_test)[:1]]
    return [report.Prose(paragraph(sentences, words))] if sentences else []

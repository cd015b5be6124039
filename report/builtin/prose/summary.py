from collections.abc import Iterator, Sequence

import polars as pl

import report
from report.builtin.prose._audit import FEW, audit
from report.builtin.prose._focus import are_quantiles, estimate_reading, over_family, rows_of
from report.builtin.prose._forecasts import forecast_findings
from report.builtin.prose._readings import Reading, coefficient_places, leads, readings
from report.builtin.prose._trends import trend_warning
from report.kits.stats import INTERCEPT, Tester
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

    It follows the `focus` of the first of `models`, and says how that varies in the others, or across its
    `by` groups or its steps. Estimates across models come first.
    A model with `tests: []` gets no audit of its assumptions. With no models, it describes the data.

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
    across = [] if models else _across(results, words)
    if len(groups) > 1:
        listed = _listed([*opening, _of_family(groups)], list(over_family(groups, _FINDINGS)), words)
        cautions = dict.fromkeys(words.text(each) for model in groups for each in model.cautions)
        told = [report.Prose(paragraph(list(cautions)[:_FINDINGS], words))] if cautions else []
        return [*across, *listed, *told]
    slopes, whole = _chief(first), [model for model in every if model is first or not model.group]
    named = [estimate_reading(row, first.confidence) for row in first.estimates if row.term in first.focus]
    keys = {term.key: place for place, term in enumerate(first.terms)}
    places = (
        slopes[:_FINDINGS] or [0] if first.has_default_focus else [keys[k] for k in first.focus if k in keys]
    )
    if is_own := bool(first.fit.findings) and first.has_default_focus:
        slopes = places = []
    findings = named + [
        Reading(
            each.label,
            each.places,
            [
                *each.finding,
                *([_UNCERTAIN] if each.is_uncertain else []),
                *_across_models(each, first, whole),
            ],
        )
        for each in readings(first, places, words)
    ]
    opening += [*_of_fit(first), *(first.fit.findings if is_own else ()), *forecast_findings(first)]
    meaning = first.fit.meaning_of()
    if meaning and meaning.is_effect:
        opening += leads(first)
    elif any(first.terms[place].parts for place in slopes):
        opening.append(_phrase("chief" if len(slopes) > len(places) else "associations"))
    elif slopes:
        opening.append(_phrase("estimates"))
    return [*across, *_listed(opening, findings, words), *_cautions(first, run_test, words)]


def _across(results: report.Results, words: report.Words) -> list[Element]:
    findings = [estimate_reading(row, results.confidence) for row in results.estimates]
    return _listed([report.Phrase("several.across_lead")], findings, words) if findings else []


def _of_family(models: Sequence[report.Model]) -> report.Phrase:
    method, count = models[0].fit.method, len(models)
    if len({model.group for model in models}) == count:
        n = sum(model.sample.n for model in models)
        return _phrase("groups", outcome=models[0].sample.outcome.label, method=method, count=count, n=n)
    if are_quantiles(models):
        sample = models[0].sample
        return report.Phrase("quantile.summary", outcome=sample.outcome.label, count=count, n=sample.n)
    outcomes = {model.sample.outcome.name: model.sample.outcome.label for model in models}
    return report.Phrase("several.specifications", outcomes=[*outcomes.values()], method=method, count=count)


def _listed(opening: Sequence[Text], findings: Sequence[Reading], words: report.Words) -> list[Element]:
    items = (
        words.markdown("interpretation.item", label=f.label) + paragraph(f.finding, words) for f in findings
    )
    return [report.Prose(paragraph(opening, words)), *([bullets(items)] if findings else [])]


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
    if model.estimator.accepts.outcome == "several" and len(sample.equations) > 1:
        outcomes = list(dict.fromkeys(each.outcome.label for each in sample.equations if each.outcome))
        yield report.Phrase(
            "instruments.system.summary", outcomes=outcomes, method=model.fit.method, n=sample.n
        )
    else:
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
    """The slopes: the instrumented, the first and the focus, usually the question, then by the size of t."""
    places = [place for place in coefficient_places(model) if model.terms[place].name != INTERCEPT]

    def rank(place: int) -> tuple[bool, bool, bool, float]:
        return (
            model.terms[place].endogenous,
            place == places[0],
            model.terms[place].key in model.focus,
            abs(model.coefficients[place].statistic or 0),
        )

    ranked = sorted(places, key=rank, reverse=True)
    return sorted(ranked[:_FINDINGS]) + ranked[_FINDINGS:]


def _across_models(
    reading: Reading, first: report.Model, models: Sequence[report.Model]
) -> Iterator[report.Phrase]:
    rows = rows_of(
        first.terms[reading.places[0]].key, [each for each in models if each.is_on_scale_of(first)]
    )
    low, high = figure(rows[0][0].estimate), figure(rows[-1][0].estimate)
    if len(reading.places) == 1 and low != high:
        yield _phrase("across_models", count=len(rows), low=low, high=high)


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

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

import report
from report.builtin.prose._audit import FEW, audit, has_numbers
from report.builtin.prose._checks import Check
from report.builtin.prose._findings import finding_of_each
from report.builtin.prose._focus import are_quantiles, estimate_reading, over_family, rows_of
from report.builtin.prose._forecasts import forecast_findings, rival_findings
from report.builtin.prose._questions import FINDINGS, Question, questions, slope_places
from report.builtin.prose._readings import leads
from report.builtin.prose._review import Review, phrase, rejection, review
from report.kits.stats import MOST_REVIEWED, Tester, model_cautions, outcome_lags
from report.kits.tables import Element
from report.kits.text import Text, bullets, code, figure, p_equals, paragraph, percent, period_ends

_MOST_CAUTIONS = 4
_Item = tuple[Text, Sequence[Text]]


@report.output
def summary(
    data: report.Dataset,
    results: report.Results,
    fitted_models: Sequence[report.Model],
    run_test: Tester,
    is_automatic: bool,
    words: report.Words,
    *,
    models: list[report.Model] | None = None,
    advice: bool | None = None,
) -> list[Element]:
    """The findings in a few sentences, whether they survive sounder standard errors, and the main cautions.

    It follows the `focus` of the first of `models`, and says how that varies in the others, or across its
    `by` groups or its steps. Estimates across models come first. A model with `tests: []` is not checked.
    With no models, it describes the data. `advice` adds lines of spec for the author, as the automatic
    layout does.

    Example:
        outputs:
          - summary
    """
    if not (every := models or fitted_models):
        return [report.Prose(paragraph(_of_data(data, results), words))]
    first = every[0]
    family = [model for model in every if model.family == first.family]
    count = len({model.family for model in every})
    opening: list[Text] = [
        phrase("first", count=count, label=first.label if len(family) == 1 else first.family)
    ]
    opening = opening if count > 1 else []
    across = [] if models else _across(results, words)
    if len(family) > 1:
        items = [(each.label, each.finding) for each in over_family(family, FINDINGS)]
        listed = _listed([*opening, _of_family(family)], items, words)
        return [*across, *listed, *_of_others(every, run_test, words)]
    found = review(first, run_test)
    whole = [model for model in every if model is first or not model.group]
    findings = finding_of_each(first)
    answers = [
        (each.label, [*said, *_further(each, first, found, whole)])
        for each, said in zip(questions(first), findings, strict=True)
    ]
    own = first.fit.findings if first.has_default_focus else ()
    opening += [
        *_of_fit(first),
        *own,
        *forecast_findings(first),
        *rival_findings(whole, words),
        *_lead(first),
    ]
    is_advised = is_automatic if advice is None else advice
    closing: list[Sequence[Text]] = [
        [sentence for doubt in found.doubts for sentence in doubt.sentences],
        [*_of_errors(found), *_of_tests(first, found, run_test)],
        [each.quoting(code(each.line)) for each in found.advice if is_advised],
    ]
    return [
        *across,
        *_listed(opening, answers, words),
        *(report.Prose(paragraph(sentences, words)) for sentences in closing if sentences),
        *_of_others(every[1:], run_test, words, [paragraph(each.sentences, words) for each in found.doubts]),
    ]


def _lead(model: report.Model) -> Iterator[Text]:
    meaning, asked = model.fit.meaning_of(), questions(model)
    terms = [model.terms[place] for each in asked for place in each.places]
    lagged = outcome_lags(model.sample)
    instrumented = [t for t in model.terms if t.endogenous and not any(p.variable in lagged for p in t.parts)]
    if meaning and meaning.is_effect:
        yield from leads(model)
    elif not asked or not slope_places(model):
        return
    elif instrumented and model.sample.instruments:
        instruments = [term.label for term in model.sample.instruments[:5]]
        yield phrase("instrumented", terms=[term.label for term in instrumented[:5]], instruments=instruments)
    elif instrumented or not any(term.parts for term in terms) or asked[0].kind == "event":
        yield phrase("estimates")
    elif meaning and meaning.lead and model.fit.is_least_squares:
        yield from leads(model)
    else:
        if lagged and any(
            each.kind == "coefficient" and each.places[0] in _other_slopes(model) for each in asked
        ):
            yield phrase("short_run")
        yield phrase("chief" if len(slope_places(model)) > len(terms) else "associations")


def _other_slopes(model: report.Model) -> list[int]:
    lagged = outcome_lags(model.sample)
    return [at for at in slope_places(model) if not any(p.variable in lagged for p in model.terms[at].parts)]


def _further(
    question: Question, model: report.Model, found: Review, models: Sequence[report.Model]
) -> Iterator[Text]:
    """The finding under sounder errors, and in the other models."""
    if checked := found.recheck:
        for each in checked.chief:
            if each.question is question and each.matters:
                yield checked.verdict_on(each, is_biased=found.is_biased)
    if question.kind in ("coefficient", "difference"):
        rows = rows_of(model.terms[question.places[0]].key, [m for m in models if m.is_on_scale_of(model)])
        low, high = figure(rows[0][0].estimate), figure(rows[-1][0].estimate)
        if low != high:
            yield phrase("across_models", count=len(rows), low=low, high=high)


def _of_errors(found: Review) -> Iterator[Text]:
    """Why they were checked. A finding that changes has its figures beside it already."""
    if checked := found.recheck:
        yield checked.errors.reason
        if not any(each.matters for each in checked.chief):
            yield checked.overall()
        elif kept := [each for each in checked.chief if each.verdict == "survives" and not each.matters]:
            yield phrase(
                "errors.kept", errors=checked.errors.name, terms=[each.question.label for each in kept]
            )
        yield from checked.closing()


def _of_tests(model: report.Model, found: Review, run_test: Tester) -> Iterator[Text]:
    """What the audit found, beyond the doubts and the errors."""
    checks = audit(model, run_test) if model.tests and model.fit.assumes else []
    told = [sentence for doubt in found.doubts for sentence in doubt.sentences]
    settled = ["variance", "autocorrelation"] if found.recheck else []
    if not has_numbers(model):
        settled.append("linearity")
    tested: dict[str, list[Check]] = defaultdict(list)
    for check in checks:
        if check.test and not (check.name in settled or check.test.caution or rejection(check) in told):
            tested[check.verdict].append(check)
    for check in tested["rejected"]:
        if check.name == "linearity" and found.recheck and found.recheck.form_p is not None:
            yield phrase("form_cleared", test=_cited(check), p=p_equals(found.recheck.form_p))
        else:
            yield from (rejection(check), *check.remarks[:1])
    if remedied := tested["remedied"]:
        yield phrase("remedied", tests=list(map(_cited, remedied)))
    failed = {"rejected", "doubtful", "remedied"} & {check.verdict for check in checks}
    if failed or found.doubts or found.recheck:
        return
    if minor := tested["minor"]:
        yield from (rejection(minor[0]), phrase("minor"))
    elif passed := tested["not_rejected"]:
        yield phrase("not_rejected", tests=list(map(_cited, passed)))
        yield from [phrase("weak")] * (model.df_residual < FEW)


def _cited(check: Check) -> report.Phrase:
    assert check.test is not None
    return phrase("cited", test=check.test.title, p=p_equals(check.test.p_value))


def _of_others(
    models: Sequence[report.Model], run_test: Tester, words: report.Words, told: Sequence[str] = ()
) -> list[Element]:
    """Each caution once, with the models that it is true of. Of the errors, only a changed verdict.

    `told` are the cautions that the summary has given already.
    """
    said: dict[str, list[str]] = {}
    for model in models:
        found = review(model, run_test) if len(models) <= MOST_REVIEWED else None
        cautions = (
            [doubt.sentences for doubt in found.doubts]
            if found
            else [[each] for each in model_cautions(model)]
        )
        if found and found.recheck and any(each.is_reversed for each in found.recheck.chief):
            cautions.append(found.on_errors(words))
        texts = [paragraph(sentences, words) for sentences in cautions]
        if told and set(told) <= set(texts):
            same = paragraph([phrase("same_cautions", count=len(told))], words)
            texts = [same, *(text for text in texts if text not in told)]
        for text in texts:
            said.setdefault(text, []).append(model.label)
    if not said:
        return []
    items = [words.markdown("interpretation.item", label=labels[:6]) + text for text, labels in said.items()]
    more = [phrase("more_cautions", count=left)] if (left := len(items) - _MOST_CAUTIONS) > 0 else []
    heading = report.Prose(paragraph([phrase("cautions"), *more], words))
    return [heading, bullets(items[:_MOST_CAUTIONS])]


def _across(results: report.Results, words: report.Words) -> list[Element]:
    items = [(row.term, estimate_reading(row, results.confidence).finding) for row in results.estimates]
    return _listed([report.Phrase("several.across_lead")], items, words) if items else []


def _listed(opening: Sequence[Text], items: Sequence[_Item], words: report.Words) -> list[Element]:
    lines = [
        words.markdown("interpretation.item", label=label) + paragraph(text, words) for label, text in items
    ]
    return [report.Prose(paragraph(opening, words)), *([bullets(lines)] if lines else [])]


def _of_family(models: Sequence[report.Model]) -> report.Phrase:
    method, count = models[0].fit.method, len(models)
    if len({model.group for model in models}) == count:
        n = sum(model.sample.n for model in models)
        return phrase("groups", outcome=models[0].sample.outcome.label, method=method, count=count, n=n)
    if are_quantiles(models):
        sample = models[0].sample
        return report.Phrase("quantile.summary", outcome=sample.outcome.label, count=count, n=sample.n)
    outcomes = {model.sample.outcome.name: model.sample.outcome.label for model in models}
    return report.Phrase("several.specifications", outcomes=[*outcomes.values()], method=method, count=count)


def _of_data(data: report.Dataset, results: report.Results) -> Iterator[report.Phrase]:
    yield phrase("data", rows=data.rows, columns=len(data.names))
    if data.time and (ends := period_ends(data.frame, data)):
        span = {"first": ends[0], "last": ends[1]}
        if data.unit:
            units = data.frame.select(pl.col(data.unit).drop_nulls().n_unique()).collect().item()
            yield phrase("panel", count=units, unit=data.column(data.unit).label, **span)
        else:
            yield phrase("periods", **span)
    missing = {name: column.missing for name, column in results.dataset.columns.items() if column.missing}
    if missing:
        worst = max(missing, key=missing.__getitem__)
        yield phrase("missing", count=len(missing), column=data.label_of(worst) or worst, rows=missing[worst])
    elif len(results.dataset.columns) == len(data.names):
        yield phrase("complete")


def _of_fit(model: report.Model) -> Iterator[report.Phrase]:
    sample, stats = model.sample, model.stats
    if model.estimator.accepts.outcome == "several" and len(sample.equations) > 1:
        outcomes = list(dict.fromkeys(each.outcome.label for each in sample.equations if each.outcome))
        yield report.Phrase(
            "instruments.system.summary", outcomes=outcomes, method=model.fit.method, n=sample.n
        )
    else:
        yield phrase("fit", outcome=sample.outcome.label, method=model.fit.method, n=sample.n)
    if model.is_perfect:
        yield report.Phrase("model.note.perfect_fit")
    # The first term is usually the question, so the findings must not pass over its loss.
    if lacking := [
        t.label for t in model.dropped_terms if tuple(p.variable for p in t.parts) == sample.first_term
    ]:
        yield phrase("dropped", terms=lacking[:FINDINGS])
    if lost := stats["n_dropped"]:
        yield phrase("lost", count=lost)
    # Only least squares with a constant splits the variation into shares.
    if model.fit.is_least_squares and sample.has_constant and sample.predictors:
        within = stats.get("r_squared_within")
        if (share := stats.get("r_squared") if within is None else within) is not None:
            told = phrase("over", share=percent(0.999)) if 0.9995 <= share < 1 else percent(share)
            yield phrase("explained" if within is None else "within", share=told)

from collections.abc import Iterator
from itertools import islice

import report
from report.builtin.prose._interpreter import Interpreter
from report.builtin.prose._readings import coefficient_places, leads, readings
from report.builtin.prose._scales import phrase, scale_of
from report.kits.stats import INTERCEPT, has_probability_link, named_effects, outcome_lags
from report.kits.tables import Element
from report.kits.text import Text, bullets, paragraph, suggest

_MOST_ITEMS = 12


@report.output
def interpretation(
    words: report.Words, *, model: report.Model, terms: list[str] | None = None, caveat: bool = True
) -> list[Element]:
    """Each coefficient in a plain sentence, with its labels, units and confidence interval.

    The sentence suits the functional form: levels, logs, dummies, polynomials, interactions, lags and
    differences, and the link of a logit, probit or Poisson model. The form is read from the transforms and
    the formula, so take logs there and not in the file. At most twelve items are listed, unless `terms`
    names the terms or the columns to read. `caveat: false` leaves out the reminder that association is not
    cause, for a report that has given it already.

    Example:
        outputs:
          - interpretation: keynes
    """
    if terms is None and model.fit.findings and not model.sample.predictors:
        return [report.Prose(paragraph(model.fit.findings, words))]
    if terms is None:
        slopes_first = sorted(coefficient_places(model), key=lambda at: model.terms[at].name == INTERCEPT)
        read = list(islice(readings(model, slopes_first), _MOST_ITEMS))
    else:
        read = list(
            readings(model, [at for name in terms for at in _places(name, model)], fold_factors=False)
        )
    items = (
        words.markdown("interpretation.item", label=each.label)
        + paragraph([*each.finding, *each.details], words)
        for each in read
    )
    closing = [phrase("closing")] if any(each.is_uncertain for each in read) else []
    if terms is None and (unread := len(coefficient_places(model)) - sum(len(each.places) for each in read)):
        closing.insert(0, phrase("more", count=unread))
    before, after = paragraph(_lead(Interpreter(model), caveat=caveat), words), paragraph(closing, words)
    return [each for each in (report.Prose(before), bullets(items), report.Prose(after)) if each.markdown]


def _places(name: str, model: report.Model) -> list[int]:
    column = model.sample.data.find(name)
    places = [
        place
        for place, term in enumerate(model.terms)
        if name in (term.name, term.key)
        or any(name == p.variable.name or column in p.variable.columns for p in term.parts)
    ]
    if not places:
        remedy = suggest(name, (term.name for term in model.terms), "terms")
        raise report.ReportError(f"`{model.name}` has no term `{name}`", remedy)
    return places


def _lead(interpreter: Interpreter, *, caveat: bool) -> Iterator[Text]:
    model, sample = interpreter.model, interpreter.sample
    made = {variable.inputs for variable in interpreter.structure.ready_made}
    yield from leads(model)
    if interpreter.is_effect or not any(term.parts for term in model.terms):
        return
    if caveat:
        yield phrase("lead.uninstrumented" if sample.instruments else "lead.association")
    if caveat and interpreter.is_declared and len({v.inputs for v in sample.predictors} - made) > 1:
        yield phrase("lead.others")
    if groups := [effect.label for effect in named_effects(sample)]:
        yield phrase("lead.effects", groups=groups)
    if instrumented := list(dict.fromkeys(term.label for term in model.terms if term.endogenous)):
        yield phrase("lead.instruments", terms=instrumented)
    if model.dropped_terms:
        yield phrase("lead.dropped")
    if (
        interpreter.is_known
        and interpreter.scale.kind == "percent"
        and interpreter.is_direct
        and any(scale_of(v).kind != "percent" for v in sample.predictors)
    ):
        yield phrase("lead.percent")
    if lagged := outcome_lags(sample):
        yield phrase("lead.dynamic" if set(sample.predictors) - lagged.keys() else "lead.own_lags")
    if model.fit.link and has_probability_link(model):
        yield phrase(f"lead.{model.fit.link.name}")
    if (
        model.line
        and interpreter.is_declared
        and not sample.has_constant
        and not any(variable.is_factor for variable in sample.predictors)
    ):
        yield phrase("lead.origin")

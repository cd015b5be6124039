"""What each model is about: the terms and estimates that its `focus` names, or else a default."""

from collections import Counter
from collections.abc import Collection, Sequence

from report.data.variables import Variable
from report.errors import ReportError, suggest
from report.modeling.design import INTERCEPT
from report.modeling.model import Model
from report.modeling.restrictions import spelling
from report.spec.model import Spec, Written


def focused(models: Sequence[Model], spec: Spec) -> list[Model]:
    """A line that several models share, as the steps of one formula do, need only fit one of them."""
    lines = {each.name: each.focus for each in spec.models}
    matched: set[Written] = set()
    result = []
    for model in models:
        found = {line: _named(line.text, model) for line in lines[model.specification]}
        matched.update(line for line, keys in found.items() if keys)
        keys = tuple(dict.fromkeys(key for each in found.values() for key in each))
        result.append(model.updated(focus=keys or _default(model), has_default_focus=not keys))
    for model in models:
        for line in lines[model.specification]:
            if line not in matched and line.text not in spec.estimates:
                raise _unknown(line, model, spec.estimates)
    return result


def _named(name: str, model: Model) -> list[str]:
    """The estimate or the term of this name, and then every term that is made from such a column."""
    wanted = spelling(INTERCEPT if name.lower() == "intercept" else name)
    if estimates := [row.term for row in model.estimates if row.term == name]:
        return estimates
    terms = [term for term in model.terms if term.role != "internal"]
    exact = [term.key for term in terms if wanted in (spelling(term.key), spelling(term.name))]
    column = model.sample.data.find(name.strip("`"))
    # An effect such as the ATT has no column of its own: it is the effect of the formula's first term.
    meaning = model.fit.meaning_of()
    treatment = model.sample.first_term if meaning and meaning.is_effect else ()
    return exact + [
        term.key
        for term in terms
        if _is_made_from([part.variable for part in term.parts] or treatment, wanted, column)
    ]


def _is_made_from(variables: Sequence[Variable], written: str, column: str | None) -> bool:
    return written == spelling(":".join(each.name for each in variables)) or any(
        written == spelling(each.name) or column in (*each.columns, *each.inputs) for each in variables
    )


def _default(model: Model) -> tuple[str, ...]:
    if model.estimates:
        return tuple(row.term for row in model.estimates)
    terms = [term for term in model.terms if term.role == "coefficient"]
    slopes = [term for term in terms if term.name != INTERCEPT]
    sets = [(term.equation, *(part.variable.name for part in term.parts)) for term in slopes]
    sizes = Counter(sets)
    single = [term for term, own in zip(slopes, sets, strict=True) if not term.parts or sizes[own] == 1]
    return tuple(term.key for term in single or slopes or terms)


def _unknown(line: Written, model: Model, across: Collection[str]) -> ReportError:
    if any(spelling(line.text) == spelling(term.name) for term in model.dropped_terms):
        cause = f"`focus` names `{line.text}`, which was dropped from `{model.name}` as collinear"
        return ReportError(cause, "Remove the term or the fixed effect that it repeats.", line.location)
    columns = (name for variable in model.sample.predictors for name in variable.columns)
    known = [*columns, *(t.key for t in model.terms), *(row.term for row in model.estimates), *across]
    return ReportError(
        f"`focus` names `{line.text}`, which is no term, column or estimate of `{model.name}`",
        suggest(line.text, dict.fromkeys(known), "names"),
        line.location,
    )

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

import report
from report.kits import stats
from report.kits.stats import Array
from report.kits.tables import Cell, Row, inference_cells, precision, sample_note
from report.kits.text import percent


@dataclass(frozen=True)
class _Effect:
    """A sum of products of coefficients, which are named by their places in the joint vector."""

    label: str
    products: Sequence[Sequence[int]]

    def value(self, coef: Array) -> Array:
        return np.asarray(sum(np.prod(coef[list(places)], axis=0) for places in self.products))

    def row(self, inference: stats.Inference, coef: Array) -> stats.Coefficient:
        gradient = np.zeros(len(coef))
        for places in self.products:
            for place in places:
                gradient[place] += np.prod([coef[other] for other in places if other != place])
        return inference.row(self.label, inference.quantity(float(self.value(coef)), gradient, self.value))


@report.output
def mediation(
    words: report.Words,
    rng: np.random.Generator,
    *,
    outcome: report.Model,
    mediators: list[report.Model],
    treatment: str | None = None,
    draws: stats.DrawCount = 999,
) -> report.Table:
    """Splits a term's total effect into a direct part, and an indirect part through each mediator.

    Each of the `mediators` is a model of one mediator on the `treatment`. The `outcome` model has both as
    terms. An indirect effect is the product a × b, with Sobel's test and a percentile bootstrap interval.
    Left out, `treatment` is the one term in the first mediator model's `focus`. The models must be linear.

    Example:
        mediation: {treatment: training, mediators: first, outcome: second}
    """
    mediators = [each for each in dict.fromkeys(mediators) if each is not outcome]
    mediators = [each for each in mediators if each.group == outcome.group] or mediators
    if not mediators:
        raise report.NotApplicable("there is no model of a mediator", "Name one in `mediators`.")
    models = [*mediators, outcome]
    for model in models:
        _require_alike(model, outcome)
    both = stats.joint(models)
    sections = list(_effects(both, treatment or _only_focus(mediators[0]), words))
    covariance = both.inference.covariance
    normal = replace(both.inference, covariance=replace(covariance, distribution=None))
    notes = [words("several.mediation.sobel", label=covariance.label), *map(words.text, covariance.notes)]
    drawn = None
    try:
        drawn = (both if covariance.distribution else stats.joint_bootstrap(models, rng, draws)).inference
        notes.append(words("several.mediation.percentiles", label=drawn.covariance.label))
        notes += map(words.text, drawn.covariance.notes)
    except report.NotApplicable as refusal:
        notes.append(words("several.mediation.no_bootstrap", reason=refusal.reason))

    def cells(effect: _Effect) -> list[Cell]:
        row = effect.row(normal, both.coef)
        ends = [effect.row(drawn, both.coef)] if drawn else []
        shown = precision(row.estimate, row.std_error)
        return [row.term, *inference_cells(row), *(shown.interval(e.conf_low, e.conf_high) for e in ends)]

    rows = [Row(cells(each), rule_above=place == 0) for run in sections for place, each in enumerate(run)]
    level = percent(outcome.confidence)
    header = ["", words("tables.estimate"), words("tables.std_error"), "z", words("tables.p_value")]
    header += [words(f"several.mediation.{key}_interval", level=level) for key in ("sobel", "bootstrap")]
    notes += [words("several.mediation.assumes"), sample_note(outcome, words)]
    return report.Table(
        header if drawn else header[:-1],
        rows,
        words("several.mediation.title"),
        list(dict.fromkeys(notes)),
        foot=list(_share(sections[-1], lambda effect: effect.row(normal, both.coef), words)),
    )


def _share(
    effects: Sequence[_Effect], row: Callable[[_Effect], stats.Coefficient], words: report.Words
) -> Iterator[tuple[str, Cell]]:
    """It means nothing where the parts have opposite signs, or the total may be zero."""
    indirect, direct, total = map(row, effects[-3:])
    is_clear = (total.conf_low or 0) * (total.conf_high or 0) > 0
    if is_clear and indirect.estimate * direct.estimate >= 0:
        yield words("several.mediation.share"), report.Number(indirect.estimate / total.estimate, "percent")


def _effects(both: stats.Joint, treatment: str, words: report.Words) -> Iterator[list[_Effect]]:
    """Each mediator's two paths, and then the indirect, direct and total effects."""
    *mediators, outcome = both.models

    def effect(key: str, products: Sequence[Sequence[int]], **labels: object) -> _Effect:
        return _Effect(words(f"several.mediation.{key}", **labels), products)

    x = _plain_term(treatment, outcome)
    through: list[_Effect] = []
    for model in mediators:
        m, own = _plain_term(model.sample.outcome.name, outcome), _plain_term(treatment, model)
        if m is x or not _is_same(own, model, x, outcome):
            raise report.NotApplicable(
                f"`{treatment}` is not the same regressor in `{model.name}` and `{outcome.name}`",
                "Define it alike in both models.",
            )
        if stats.identity_of(model.sample.outcome, model.sample) != _identity(m, outcome):
            raise report.NotApplicable(
                f"the outcome of `{model.name}` is not the `{m.name}` of `{outcome.name}`",
                "Define it alike in both models.",
            )
        _require_parallel(model, mediators)
        a, b = both.place(model, own.key), both.place(outcome, m.key)
        yield [
            effect("a", [[a]], x=x.label, m=m.label),
            effect("b", [[b]], m=m.label, y=outcome.sample.outcome.label),
        ]
        through.append(effect("through", [[a, b]], m=m.label))
    indirect, direct = [each.products[0] for each in through], [[both.place(outcome, x.key)]]
    yield [
        *(through if len(through) > 1 else []),
        effect("indirect", indirect),
        effect("direct", direct),
        effect("total", [*indirect, *direct]),
    ]


def _identity(term: report.Term, model: report.Model) -> object:
    return stats.identity_of(term.parts[0].variable, model.sample)


def _is_same(term: report.Term, model: report.Model, other: report.Term, its_model: report.Model) -> bool:
    references = [each.parts[0].reference for each in (term, other)]
    return _identity(term, model) == _identity(other, its_model) and references[0] == references[1]


def _only_focus(model: report.Model) -> str:
    if len(model.focus) != 1:
        raise report.NotApplicable(
            f"`{model.name}` has no single term in focus", "Name the term, as in `treatment: x`."
        )
    return model.focus[0]


def _plain_term(name: str, model: report.Model) -> report.Term:
    """A product of coefficients is the effect only if the variable enters once, by itself."""
    place = model.algebra.position(name)
    found = [t for t in model.terms if [p.variable.name for p in t.parts] == [name]]
    found = found if place is None else [model.terms[place]]
    if len(found) != 1 or not found[0].parts:
        raise report.NotApplicable(
            f"`{model.name}` has no single term `{name}`",
            "Every model needs the treatment, and the outcome's each mediator. Name one level of a factor.",
        )
    variable = found[0].parts[0].variable
    for term in model.terms:
        is_alone = len(term.parts) == 1 and term.parts[0].variable is variable
        if not is_alone and any(set(p.variable.inputs) & set(variable.inputs) for p in term.parts):
            raise report.NotApplicable(
                f"`{name}` also enters `{model.name}` through `{term.name}`, so it has no single effect",
                "Write the effect at a chosen value under the spec's `estimates`.",
            )
    return found[0]


def _require_parallel(model: report.Model, mediators: Sequence[report.Model]) -> None:
    names = {variable.name for variable in model.sample.predictors} | {model.sample.outcome.name}
    for other in mediators:
        if other is not model and other.sample.outcome.name in names:
            raise report.NotApplicable(
                f"`{model.name}` also has the mediator of `{other.name}`",
                "Give each mediator one model. Write a chain of mediators under the spec's `estimates`.",
            )


def _require_alike(model: report.Model, outcome: report.Model) -> None:
    if not model.line or model.line.link or model.fit.meaning:
        raise report.NotApplicable(
            f"`{model.name}` is not a linear regression, so its effects do not multiply and add",
            "Use `estimator: ols`.",
        )
    if not model.sample.row_numbers().equals(outcome.sample.row_numbers()):
        raise report.NotApplicable(
            f"`{model.name}` and `{outcome.name}` use different rows ({model.sample.n:,} and "
            f"{outcome.sample.n:,}), so the parts would not add up to the total",
            "Give them one `subset` under `defaults`, such as `!is.na(y)`.",
        )

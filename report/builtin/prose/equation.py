from collections import Counter
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

import report
from report.builtin.prose._notation import Notation, signed_sum
from report.kits.columns import Variable
from report.kits.stats import Coefficient, CurvePredictor, has_probability_link, named_effects
from report.kits.tables import Element
from report.kits.text import Markdown, suggest, syntax, tex_number, tex_text

_MOST_TERMS = 12
_MOST_LEVELS = 3
_INVERSE_LINKS = {"logit": r"\Lambda", "probit": r"\Phi", "log": r"\exp"}


@report.output
def equation(
    words: report.Words,
    *,
    model: report.Model,
    symbols: dict[str, str] | None = None,
    digits: Annotated[int, Field(ge=1, le=15)] | None = None,
) -> list[Element]:
    """The fitted equation, typeset, with each standard error beneath its coefficient.

    `symbols` gives a column or a term a symbol, in TeX; its logs, lags and powers follow from it. Any other
    is written as its label. `digits` is the number of significant digits. A factor of many levels is shown as
    one term, and a long equation is cut after twelve terms.

    Example:
        outputs:
          - equation: {model: keynes, symbols: {consumption: C, income: X}}
    """
    notation = Notation(words, _checked(symbols or {}, model))
    if isinstance(model.predictor, CurvePredictor):
        formulas = _nonlinear(model, model.predictor.curve.node, notation, digits)
    elif model.line:
        formulas = [_linear(model, notation, digits)]
    else:
        raise report.NotApplicable(
            f"a model fitted by {model.fit.method} is not one line or curve", "Use `coefficients`."
        )
    return [*map(report.Formula, formulas), report.Prose(_legend(model, words))]


def _checked(symbols: Mapping[str, str], model: report.Model) -> dict[str, str]:
    sample = model.sample
    known = [*sample.data.names, *(each.name for each in (sample.outcome, *sample.predictors))]
    known += [term.name for term in model.terms]
    spelled = {sample.data.find(name) or name: symbol for name, symbol in symbols.items()}
    for name in spelled:
        if name not in known:
            raise report.ReportError(
                f"`symbols` names `{name}`, which is no column or term", suggest(name, known)
            )
    return spelled


def _number(value: float | None, digits: int | None) -> str:
    """By default a leading zero counts as a digit, so that 67.58 and 0.979 are equally wide."""
    return tex_number(report.Number(value, digits=digits or (3 if abs(value or 0) < 1 else None)))


def _with_error(value: float, row: Coefficient, digits: int | None) -> str:
    estimate = _number(value, digits)
    return rf"\underset{{({_number(row.std_error, digits)})}}{{{estimate}}}" if row.std_error else estimate


def _linear(model: report.Model, notation: Notation, digits: int | None) -> str:
    def product(term: report.Term) -> tuple[Variable, ...]:
        return tuple(part.variable for part in term.parts)

    sizes = Counter(product(term) for term in model.terms if term.parts)
    folded = [variables for variables, size in sizes.items() if size > _MOST_LEVELS]
    shown = [
        (term, row)
        for term, row in zip(model.terms, model.coefficients, strict=True)
        if product(term) not in folded and term.role == "coefficient"
    ]
    values = [row.estimate for _, row in shown[:_MOST_TERMS]]
    texts = [
        rf"{_with_error(abs(row.estimate), row, digits)}\,{notation.term(term)}"
        for term, row in shown[:_MOST_TERMS]
    ]
    groups = [" × ".join(notation.words.text(each.label) for each in variables) for variables in folded]
    rest = [report.Phrase("equation.dummies", of=label) for label in groups[:_MOST_TERMS]]
    if not model.sample.from_demeaning:
        rest += [report.Phrase("equation.effects", of=effect.label) for effect in named_effects(model.sample)]
        rest += [
            report.Phrase("terms.slopes_row", of=s.groups.label, on=s.variable.label)
            for s in model.sample.slopes
        ]
    extra = [notation.variable(model.sample.offset)] if model.sample.offset else []
    extra += map(notation.text, rest)
    if max(len(shown), len(groups)) > _MOST_TERMS:
        extra.append(r"\cdots")
    return _linked(model, notation, signed_sum(values + [1] * len(extra), texts + extra))


def _linked(model: report.Model, notation: Notation, index: str) -> str:
    outcome, link = notation.variable(model.sample.outcome), model.fit.link
    if link is None:
        return f"{_fitted(model, notation)} = {index}"
    inverse = _INVERSE_LINKS.get(link.name, f"{tex_text(link.name)}^{{-1}}")
    if not has_probability_link(model):
        return rf"\hat{{E}}({outcome}) = {inverse}({index})"
    if levels := model.sample.levels.get(model.sample.outcome):
        outcome += tex_text(f" = {levels[1].name}")
    elif model.sample.outcome.type != "logical":
        outcome += tex_text(" = 1")
    return rf"\hat{{P}}({outcome}) = {inverse}({index})"


def _fitted(model: report.Model, notation: Notation) -> str:
    """No hat is wide enough for a label."""
    outcome = model.sample.outcome
    tex = notation.variable(outcome)
    if not {outcome.name, outcome.lineage.base} & set(notation.symbols) and len(outcome.name) > 1:
        return rf"{notation.text(report.Phrase('equation.fitted'))}\ {tex}"
    return rf"\hat{{{tex}}}" if len(tex) == 1 else rf"\widehat{{{tex}}}"


def _nonlinear(model: report.Model, curve: syntax.Node, notation: Notation, digits: int | None) -> list[str]:
    """A number beneath an exponent is unreadable, so the parameters follow on a line of their own."""
    names = {row.term: notation.symbols.get(row.term) or _parameter(row.term) for row in model.coefficients}
    known: dict[syntax.Node, str] = {
        each.node: notation.variable(each) if each.columns else tex_text(each.name)
        for each in model.sample.predictors
    }
    known |= {syntax.Name(name): symbol for name, symbol in names.items()}
    right = notation.curve(curve, known)
    estimates = (
        f"{names[row.term]} = {_with_error(row.estimate, row, digits)}" for row in model.coefficients
    )
    return [f"{_fitted(model, notation)} = {right}", r",\quad ".join(estimates)]


def _parameter(name: str) -> str:
    if name in ("alpha", "beta", "gamma", "delta", "theta", "lambda", "mu", "rho", "sigma", "phi"):
        return rf"\{name} "
    if name.isascii() and name[0].isalpha() and (len(name) == 1 or name[1:].isdigit()):
        return f"{name[0]}_{{{name[1:]}}}" if name[1:] else name
    return tex_text(name)


def _legend(model: report.Model, words: report.Words) -> str:
    figures = [f"$n = {tex_number(report.Number(model.sample.n, 'count'))}$"]
    if (r_squared := model.stats.get("r_squared")) is not None:
        figure = Markdown(f"$R^2 = {_number(r_squared, 4 if 0.9995 <= r_squared < 1 else 3)}$")
        centred = model.sample.has_constant or not model.line
        figures.append(figure if centred else words.markdown("equation.uncentred", figure=figure))
    sentences = [words.markdown("equation.figures", figures=Markdown(words("tables.comma").join(figures)))]
    if not model.is_perfect:
        sentences.insert(0, words.markdown("equation.errors", covariance=model.covariance.label))
    if model.fit.link and has_probability_link(model):
        sentences.append(words.markdown(f"equation.{model.fit.link.name}"))
    return words("document.space").join(sentences)

from collections.abc import Iterator
from dataclasses import replace

import report
from report.kits.stats import (
    WEAK_F,
    Block,
    columns_of,
    excluded_in,
    first_stage_of,
    instrumented,
    on_instruments,
)
from report.kits.text import Text, suggest


@report.test
def weak_instruments(model: report.Model, *, term: str | None = None) -> report.TestResult:
    """The first-stage F test that the instruments do not explain an instrumented term.

    It uses the model's covariance. With several instrumented terms it gives the smallest F, unless `term`
    names one, and its note gives the Sanderson–Windmeijer F, which allows for the others.

    Example:
        tests:
          - weak_instruments
    """
    terms = chosen = instrumented(model)
    if term is not None:
        place = model.algebra.position(term)
        if place is None or not model.terms[place].endogenous:
            remedy = suggest(term, (each.name for each in terms), "instrumented terms")
            raise report.ReportError(f"`{term}` is not an instrumented term", remedy)
        chosen = [model.terms[place]]
    stages = [first_stage_of(model, each) for each in chosen]
    # A term that the instruments give exactly is as far from weak as can be.
    stages = [stage for stage in stages if not stage.model.is_perfect] or stages
    weakest = min(stages, key=lambda stage: stage.test.statistic)
    note: Text = report.Phrase("estimators.weak_instruments.weak") if weakest.test.statistic < WEAK_F else ""
    if len(terms) > 1:
        f, given = min(
            ((_conditional_f(model, stage.term), stage.term) for stage in stages), key=lambda p: p[0]
        )
        key = "smallest" if len(stages) > 1 else "conditional"
        note = report.Phrase(
            f"estimators.weak_instruments.{key}", term=given.label, f=report.format_number(f)
        )
    return replace(
        weakest.test,
        title=report.Phrase("estimators.weak_instruments.title"),
        null=report.Phrase("estimators.weak_instruments.null", term=weakest.term.label),
        note=note,
        checks="strength",
    )


def _conditional_f(model: report.Model, term: report.Term) -> float:
    """Sanderson and Windmeijer (2016): do the instruments explain what the other terms leave of this one?"""
    others = [each for each in model.terms if each != term]
    columns, own = columns_of(model, others), model.terms.index(term)

    def blocks() -> Iterator[Block]:
        return (replace(block.source, X=block.X[:, columns], y=block.X[:, own]) for block in model.blocks())

    left = model.with_columns(others, blocks, model.sample.instruments).whole("residuals")
    fitted = on_instruments(model, lambda block: left[block.rows])
    instruments = excluded_in(fitted, model)
    spare = len(instruments) - len(instrumented(model)) + 1
    return (
        float("inf")
        if fitted.is_perfect
        else fitted.test_zero(instruments).statistic * len(instruments) / spare
    )

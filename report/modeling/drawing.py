"""From a plan to its sample: choosing the rows, coding the terms, and making the blocks."""

from collections.abc import Iterator

import polars as pl

from report.data.index import HIDDEN
from report.data.variables import Level, Variable
from report.errors import ReportError
from report.modeling import blocks as block_sizes
from report.modeling.blocks import Block, kept_if_small
from report.modeling.design import Levels, Term, check_levels, code_terms, level_codes, matrix, term_of
from report.modeling.plan import Plan
from report.modeling.sample import Sample
from report.modeling.selection import Selection, select_rows
from report.process import progress


def draw_sample(plan: Plan, name: str = "") -> Sample:
    selection = select_rows(plan)
    levels = _levels(selection)
    terms, instruments = _terms(plan, levels)
    keys = pl.Series([term.key for term in terms], dtype=pl.String)
    if keys.is_duplicated().any():
        raise ReportError(
            f"two terms would both be named `{keys.filter(keys.is_duplicated())[0]}`",
            "Rename one of their columns with `rename`.",
        )
    width = len(terms) + len(instruments) + 2 + bool(plan.offset)

    def blocks() -> Iterator[Block]:
        start = 0
        for batch in _batches(selection, levels, block_sizes.block_rows(width)):
            values = dict(zip(plan.design_variables, (column.to_numpy() for column in batch), strict=False))
            rows = slice(start, start := start + batch.height)
            progress.advance(name, start, selection.n)
            yield Block(
                matrix(terms, values, levels, batch.height),
                values[plan.outcome],
                batch.to_series(-1).to_numpy() if plan.weights else None,
                rows,
                matrix(instruments, values, levels, batch.height) if instruments else None,
                values[plan.offset] if plan.offset else None,
            )

    kept = kept_if_small(blocks, selection.n * width)
    return Sample(selection, tuple(terms), tuple(instruments), levels, kept, as_drawn=kept)


def _terms(plan: Plan, levels: Levels) -> tuple[list[Term], list[Term]]:
    """The columns of X, equation by equation, and those of Z."""
    has_constant, exogenous = plan.intercept or bool(plan.effects), len(plan.regressors)
    coded, excluded = (
        code_terms(plan.regressors + more, levels, has_constant=has_constant, forced=plan.contrasted)
        for more in (plan.endogenous, plan.instruments)
    )
    terms = [term_of(())] if plan.intercept else []
    for place, product in enumerate(coded):
        terms += [term_of(parts, endogenous=place >= exogenous) for parts in product]
    for other in plan.others:
        if other.regressors is not None:
            own = code_terms(other.regressors, levels, has_constant=other.intercept)
            terms += [term_of((), equation=other.name)] if other.intercept else []
            terms += [term_of(parts, equation=other.name) for product in own for parts in product]
    return terms, [term_of(parts) for product in excluded[exogenous:] for parts in product]


def _levels(selection: Selection) -> dict[Variable, tuple[Level, ...]]:
    plan, levels = selection.plan, {}
    for variable in plan.design_variables:
        is_binary_outcome = variable in plan.outcomes and not (
            variable is plan.outcome and plan.has_categories
        )
        if variable.is_factor and not (is_binary_outcome and variable.type == "logical"):
            distinct = selection.select(variable.expr.alias(f"{HIDDEN}level")).drop_nulls().unique()
            values = plan.shared.once((selection.key, "levels", variable.name), distinct.collect).to_series()
            if is_binary_outcome and len(values) > 2:
                raise ReportError(
                    f"the outcome `{variable.name}` has {len(values):,} categories, not two",
                    f'Write a condition, such as I({variable.name} == "{variable.levels(values)[0].name}").',
                )
            if variable.type == "logical":
                # As in R, a condition that never changes is a collinear term, not a factor of one level.
                values = pl.Series([False, True])
            check_levels(variable, values, selection.n)
            levels[variable] = variable.levels(values)
    return levels


def _batches(selection: Selection, levels: Levels, size: int) -> Iterator[pl.DataFrame]:
    plan = selection.plan
    variables = (*plan.design_variables, *([plan.weights] if plan.weights else []))
    exprs = [
        level_codes(v.expr, levels[v]).cast(pl.Float64) if v in levels else plan.number(v) for v in variables
    ]
    frame = selection.select(*(expr.alias(f"{HIDDEN}{place}") for place, expr in enumerate(exprs)))
    return (batch for batch in frame.collect_batches(chunk_size=size) if batch.height)

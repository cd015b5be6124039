"""From a plan to its sample: choosing the rows, coding the terms, and making the blocks."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from report.data.index import HIDDEN
from report.data.variables import Level, Variable
from report.errors import ReportError
from report.modeling import blocks as block_sizes
from report.modeling.blocks import Array, Block, kept_if_small
from report.modeling.design import Levels, Term, check_levels, code_terms, level_codes, matrix, term_of
from report.modeling.plan import Plan
from report.modeling.sample import Sample
from report.modeling.selection import Selection, select_rows
from report.process import progress

#: Shorter chunks are joined faster than they are visited.
_CHUNK_ROWS = 5000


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
            rows = slice(start, start := start + batch.height)
            progress.advance(name, start, selection.n)
            yield Block(
                _matrix(terms, plan, levels, batch),
                _values(plan, plan.outcome, batch),
                batch.to_series(-1).to_numpy() if plan.weights else None,
                rows,
                _matrix(instruments, plan, levels, batch) if instruments else None,
                _values(plan, plan.offset, batch) if plan.offset else None,
            )

    kept = kept_if_small(blocks, selection.n * width)
    return Sample(selection, tuple(terms), tuple(instruments), levels, kept, as_drawn=kept)


def _values(plan: Plan, variable: Variable, batch: pl.DataFrame) -> Array:
    return batch.to_series(plan.design_variables.index(variable)).to_numpy()


def _matrix(terms: Sequence[Term], plan: Plan, levels: Levels, batch: pl.DataFrame) -> Array:
    """numpy reads a batch's chunks where they lie, but would need a copy to read them as one."""
    X, start = np.empty((batch.height, len(terms)), order="F"), 0
    sizes = batch.to_series().chunk_lengths()
    for size in sizes if batch.height >= _CHUNK_ROWS * len(sizes) else [batch.height]:
        columns = (column.to_numpy() for column in batch.slice(start, size))
        values = dict(zip(plan.design_variables, columns, strict=False))
        matrix(terms, values, levels, size, out=X[start : (start := start + size)])
    return X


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

"""A model's rows, as a sequence of blocks. Ten rows are one block; a hundred million are streamed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from report.data.columns import Lost
from report.data.dataset import Dataset
from report.data.index import HIDDEN, PERIOD, ROW, TIME
from report.data.variables import Level, Variable
from report.errors import NotApplicable, ReportError
from report.language.nodes import value_text
from report.modeling import blocks as block_sizes
from report.modeling.blocks import Block, Blocks, kept_if_small
from report.modeling.design import Levels, Term, check_levels, code_terms, level_codes, matrix, term_of
from report.modeling.groups import Groups
from report.modeling.plan import Curve, Plan
from report.modeling.selection import Extent, Selection, select_rows
from report.process import progress
from report.text.phrases import Phrase


@dataclass(frozen=True, eq=False)
class Sample:
    """`terms` describe the columns of each block's X, and `instruments` those of its Z.

    `blocks()` starts a pass over the rows, in unit and time order. Its X is not swept of the `effects`.
    """

    selection: Selection
    terms: tuple[Term, ...]
    instruments: tuple[Term, ...]
    levels: Levels
    blocks: Blocks
    _groups: dict[str, Groups] = field(default_factory=dict)

    @property
    def n(self) -> int:
        return self.selection.n

    @property
    def data(self) -> Dataset:
        """The model's data, before the sample was chosen."""
        return self.selection.plan.data

    @property
    def outcome(self) -> Variable:
        return self.selection.plan.outcome

    @property
    def predictors(self) -> tuple[Variable, ...]:
        """The variables behind the terms."""
        return self.selection.plan.predictors

    @property
    def weights(self) -> Variable | None:
        return self.selection.plan.weights

    @property
    def intercept(self) -> bool:
        """Whether X starts with a column of ones."""
        return self.selection.plan.intercept

    @property
    def effects(self) -> tuple[Groups, ...]:
        return self.selection.effects

    @property
    def singletons(self) -> int:
        """The rows that were left out for being alone in a fixed-effect group."""
        return self.selection.singletons

    def absorbing(self, *effects: Groups) -> "Sample":
        """The same rows and columns, with these fixed effects in place of its own."""
        return replace(self, selection=replace(self.selection, effects=effects))

    @property
    def from_demeaning(self) -> bool:
        return self.selection.plan.from_demeaning

    @property
    def has_constant(self) -> bool:
        return self.intercept or bool(self.effects)

    @property
    def curve(self) -> Curve | None:
        return self.selection.plan.curve

    @property
    def lost(self) -> tuple[Lost, ...]:
        return self.selection.lost

    @property
    def subset(self) -> str:
        return self.selection.plan.subset_text

    def extent(self, variable: Variable) -> Extent:
        """Of one of the model's own variables that is not text. It costs no pass."""
        return self.selection.extents[variable]

    def select(self, *exprs: pl.Expr) -> pl.LazyFrame:
        """Expressions on the sample's rows, in its order."""
        return self.selection.select(*exprs)

    def values(self, text: str) -> pl.Series:
        """A column or an expression on the sample's rows."""
        return (
            self.select(self.data.variable(text).expr.alias(f"{HIDDEN}value"))
            .collect()
            .to_series()
            .rename(text)
        )

    def frame(self) -> pl.DataFrame:
        return self.select(*map(pl.col, self.data.names)).collect()

    def groups(self, column: str) -> Groups:
        if column not in self._groups:
            absorbed = next((groups for groups in self.effects if groups.name == column), None)
            self._groups[column] = absorbed or self.selection.groups([self.data.column(column)])
        return self._groups[column]

    def row_numbers(self) -> pl.Series:
        """Each row's number in the data, from 1."""
        return self.select(pl.col(ROW)).collect().to_series().rename("row")

    def row_names(self, positions: Sequence[int]) -> list[str]:
        """Rows of the sample, named by unit and time, or else by their number in the data."""
        data = self.data
        names = [name for name in (data.unit, TIME) if name and name in data.schema] or [ROW]
        rows = self.select(*map(pl.col, names)).select(pl.all().gather(list(positions))).collect()
        return [
            " ".join(data.period_text(v) if name == TIME else value_text(v) for name, v in row.items())
            for row in rows.iter_rows(named=True)
        ]

    def timeline(self, rows: pl.Expr | None = None) -> pl.DataFrame:
        """Each row's `time`, its `period` and its `unit` (0 for a single series), for what depends on order.

        Consecutive periods differ by 1. Without `time` this declines; a repeated period does too.
        `rows` is a condition that chooses other rows of the data than the sample's.
        """
        data = self.data
        if data.time is None:
            raise NotApplicable(Phrase("model.needs_time"), "Add `time: COLUMN` to the dataset.")
        try:
            data.require_time_order("a statistic that depends on order")
        except ReportError as error:
            raise NotApplicable(Phrase("model.repeated_periods"), f"In detail: {error}") from error
        unit = pl.col(data.unit).rle_id() if data.unit else pl.lit(0)
        names = [
            pl.col(TIME).alias(f"{HIDDEN}1"),
            pl.col(PERIOD).alias(f"{HIDDEN}2"),
            unit.alias(f"{HIDDEN}3"),
        ]
        unknown = (pl.col(data.unit).is_null() if data.unit else pl.lit(False)) | pl.col(PERIOD).is_null()
        chosen = self.selection if rows is None else replace(self.selection, keep=rows)
        line = chosen.select(*names, unknown.alias(f"{HIDDEN}4")).collect()
        line.columns = ["time", "period", "unit", "unknown"]
        if count := line["unknown"].sum():
            raise NotApplicable(
                Phrase("model.rows_without_time", count=count), "Leave them out with `filter`."
            )
        return line.drop("unknown")


def draw_sample(plan: Plan, name: str = "") -> Sample:
    selection = select_rows(plan)
    levels = _levels(selection)
    has_constant = plan.intercept or bool(plan.effects)
    coded = code_terms(plan.regressors + plan.endogenous, levels, has_constant=has_constant)
    terms = [term_of(())] if plan.intercept else []
    for place, product in enumerate(coded):
        terms += [term_of(parts, endogenous=place >= len(plan.regressors)) for parts in product]
    excluded = code_terms(plan.regressors + plan.instruments, levels, has_constant=has_constant)
    instruments = [term_of(parts) for product in excluded[len(plan.regressors) :] for parts in product]
    names = pl.Series([term.name for term in terms], dtype=pl.String)
    if names.is_duplicated().any():
        raise ReportError(
            f"two terms would both be named `{names.filter(names.is_duplicated())[0]}`",
            "Rename one of their columns with `rename`.",
        )
    width = len(terms) + len(instruments) + 2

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
            )

    return Sample(
        selection, tuple(terms), tuple(instruments), levels, kept_if_small(blocks, selection.n * width)
    )


def _levels(selection: Selection) -> dict[Variable, tuple[Level, ...]]:
    plan, levels = selection.plan, {}
    for variable in plan.design_variables:
        if variable.is_factor and not (variable is plan.outcome and variable.type == "logical"):
            values = selection.select(variable.expr.alias(f"{HIDDEN}level")).unique().collect().to_series()
            if variable is plan.outcome and len(values) > 2:
                raise ReportError(
                    f"the outcome `{variable.name}` has {len(values):,} categories, not numbers",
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
    exprs = [level_codes(v.expr, levels[v]).cast(pl.Float64) if v in levels else v.number for v in variables]
    frame = selection.select(*(expr.alias(f"{HIDDEN}{place}") for place, expr in enumerate(exprs)))
    return (batch for batch in frame.collect_batches(chunk_size=size) if batch.height)

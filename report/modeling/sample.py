"""A model's rows, as a sequence of blocks. Ten rows are one block; a hundred million are streamed."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from report.data.columns import Lost
from report.data.dataset import Dataset
from report.data.index import HIDDEN, ROW, TIME
from report.data.variables import Variable
from report.errors import ReportError
from report.language.nodes import value_text
from report.modeling.blocks import Array, Block, Blocks, blocks_of, blocks_where, joined
from report.modeling.design import Levels, Part, Term, level_codes
from report.modeling.groups import Groups
from report.modeling.plan import Curve
from report.modeling.selection import Extent, Selection, pick
from report.modeling.slopes import Slope, slopes_of
from report.modeling.timeline import timeline_of
from report.text.phrases import Text


@dataclass(frozen=True)
class Equation:
    """One equation of a sample: its `terms`, and their `columns` in the sample's X.

    It is named by its outcome, or by the estimator's option that gave it. A list of terms has no outcome.
    """

    name: str
    outcome: Variable | None
    terms: tuple[Term, ...]
    columns: list[int]


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows and columns that a model is fitted to.

    `terms` describe the columns of each block's X, and `instruments` those of its Z.
    `blocks()` starts a pass over the rows, in unit and time order. Its X is not swept of the `effects`.
    `as_drawn` is `blocks` for as long as they hold the data's own values.
    With `estimates_only`, as in a bootstrap, only the fit's `coef` is read, so the rest may be skipped.
    """

    selection: Selection
    terms: tuple[Term, ...]
    instruments: tuple[Term, ...]
    levels: Levels
    blocks: Blocks
    as_drawn: Blocks | None = None
    estimates_only: bool = False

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
    def first_term(self) -> tuple[Variable, ...]:
        """The variables of the term that was written first. In X, a product comes after the plain terms."""
        return self.selection.plan.first_term or self.predictors[:1]

    @property
    def offset(self) -> Variable | None:
        """The sum of the formula's offsets, whose values are each block's `offset`."""
        return self.selection.plan.offset

    @property
    def prediction_inputs(self) -> tuple[Variable, ...]:
        """The predictors, and any offset."""
        return self.selection.plan.prediction_inputs

    @property
    def design_terms(self) -> tuple[Term, ...]:
        """The columns of a block's `design`: those of X, and then any offset."""
        return (*self.terms, Term("offset", parts=(Part(self.offset),))) if self.offset else self.terms

    @property
    def offset_column(self) -> int | None:
        """The offset's place in a block's `design`."""
        return len(self.terms) if self.offset else None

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

    @cached_property
    def slopes(self) -> tuple[Slope, ...]:
        """The absorbed slopes of `state[year]`. Only an estimator that declares `slopes` is given any."""
        if not (wanted := self.selection.plan.slopes):
            return ()
        values = self.select(
            *(x.number.cast(pl.Float64).alias(f"{HIDDEN}{at}") for at, (_, x) in enumerate(wanted))
        )
        given = [
            (self.selection.groups(variables), x, column.to_numpy())
            for (variables, x), column in zip(wanted, values.collect(), strict=True)
        ]
        return slopes_of(given, self.effects, self.array("weights"))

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

    @property
    def in_subset(self) -> pl.Expr:
        """True of the data's rows in the model's `subset` and `by` group, complete or not."""
        subset = self.selection.plan.subset
        return pl.lit(True) if subset is None else subset.fill_null(False)

    @property
    def has_categories(self) -> bool:
        """Whether y is the place of each row's level among the outcome's `levels`."""
        return self.selection.plan.has_categories

    @cached_property
    def equations(self) -> tuple[Equation, ...]:
        """The main formula's, and then any others."""

        def equation(name: str, outcome: Variable | None, owner: str) -> Equation:
            columns = [place for place, term in enumerate(self.terms) if term.equation == owner]
            return Equation(name, outcome, tuple(self.terms[place] for place in columns), columns)

        others = self.selection.plan.others
        return (
            equation(self.outcome.name, self.outcome, ""),
            *(equation(e.name, e.outcome, "" if e.regressors is None else e.name) for e in others),
        )

    @property
    def column_keys(self) -> list[Hashable] | None:
        """For each column of [X Z y], a key that it has in other models too. None once values are changed."""
        if self.blocks is not self.as_drawn or self.curve:
            return None
        columns = (
            tuple((p.variable.name, p.level) for p in term.parts) for term in (*self.terms, *self.instruments)
        )
        return [
            *columns,
            (self.outcome.name, self.levels.get(self.outcome), self.offset and self.offset.name),
        ]

    @cached_property
    def whole(self) -> Block:
        """Every row, as one block. It stays in memory, and must not be changed."""
        return joined(list(self.blocks()))

    def array(self, part: str) -> Array:
        """A copy of X, y, Z or the weights for every row. Without weights, those are ones."""
        if part == "weights" and not self.weights:
            return np.ones(self.n)
        return np.concatenate([getattr(block, part) for block in self.blocks()])

    def y_of(self, equation: Equation) -> Array:
        """An equation's outcome, coded as y is."""
        if (outcome := equation.outcome) is None or outcome is self.outcome:
            return self.array("y")
        coded = level_codes(outcome.expr, self.levels[outcome]) if outcome in self.levels else outcome.number
        return self.select(coded.cast(pl.Float64).alias(f"{HIDDEN}y")).collect().to_series().to_numpy()

    def without(self, rows: ArrayLike, reason: Text) -> "Sample":
        """The sample less the rows where the mask is true. `reason` reads like "missing x"."""
        mask = np.asarray(rows, dtype=bool).reshape(self.n)
        if mask.all():
            raise ReportError(f"no rows are left for the model: {self.n:,} {reason}", "Check the data.")
        if not mask.any():
            return self
        selection = pick(self.selection, np.flatnonzero(~mask), [Lost(reason, int(mask.sum()))])
        return replace(self, selection=selection, blocks=blocks_where(self.blocks, ~mask))

    def changed(
        self,
        *,
        y: ArrayLike | None = None,
        X: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        clusters: Groups | None = None,
    ) -> "Sample":
        """With other values, and then other rows, as for `Model.refit`. A row of weight 0 is left out."""
        sample, places = self, np.arange(self.n) if rows is None else np.arange(self.n)[np.asarray(rows)]
        shapes = {"y": (self.n,), "X": (self.n, len(self.terms)), "weights": (self.n,)}
        given = {
            name: np.asarray(v, float)
            for name, v in zip(shapes, (y, X, weights), strict=True)
            if v is not None
        }
        for name, values in given.items():
            if values.shape != shapes[name]:
                raise ValueError(f"`{name}` has the shape {values.shape}, and must have {shapes[name]}")
        if "weights" in given:
            if not (given["weights"] >= 0).all():
                raise ValueError("`weights` must be zero or more")
            places = places[given["weights"][places] > 0]
            plan = replace(self.selection.plan, weights=self.weights or self.data.variable("1"))
            sample = replace(self, selection=replace(self.selection, plan=plan))
        if given:
            sample = replace(sample, blocks=blocks_of(replace(self.whole, **given)))  # type: ignore[arg-type]
        return sample if rows is None and len(places) == self.n else sample._picked(places, clusters)

    def _picked(self, places: NDArray[np.intp], clusters: Groups | None) -> "Sample":
        selection = pick(self.selection, places, (), clusters)
        return replace(self, selection=selection, blocks=blocks_of(self.whole.at(places)))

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
        absorbed = next((groups for groups in self.effects if groups.name == column), None)
        return absorbed or self.selection.groups([self.data.column(column)])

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
        return timeline_of(self.selection, rows, self.groups)

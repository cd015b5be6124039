"""What a model asks of the data, settled before any row is chosen."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from report.data.dataset import Dataset
from report.data.variables import Level, Variable
from report.language.calculus import Smooth
from report.language.nodes import Node
from report.modeling.design import Contrasted
from report.modeling.expansions import Slopes
from report.modeling.formula_mistakes import Products
from report.modeling.shared import SharedWork
from report.records.capabilities import Capabilities
from report.spec.model import Written


@dataclass(frozen=True)
class Curve:
    """A right side that is not linear in its `parameters`. X holds the pieces of it that have none."""

    parameters: tuple[str, ...]
    function: Smooth
    node: Node


@dataclass(frozen=True)
class OtherEquation:
    """An equation beside the main one. It has no `outcome` if it is only a list of terms.

    Its `regressors` are None if it shares the main formula's.
    """

    name: str
    outcome: Variable | None
    regressors: Products | None = None
    intercept: bool = True


@dataclass(frozen=True)
class SampleNeeds:
    """What a model's estimator and covariance ask of its sample, beyond the formula.

    `formulas` and `terms` hold the texts of further equations, by the names of their options.
    """

    accepts: Capabilities = field(default_factory=Capabilities)
    columns: Sequence[str] = ()
    parameters: Sequence[str] | None = None
    formulas: Mapping[str, Written] = field(default_factory=dict)
    terms: Mapping[str, Written] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """A model's variables, before any row is chosen.

    An effect with no variables is the overall constant. `from_demeaning`: the effects were implied.
    `optional` variables may be missing in a row. `has_categories`: the outcome's levels are all kept apart.
    """

    data: Dataset
    outcome: Variable
    regressors: Products
    intercept: bool
    effects: Products = ()
    slopes: Slopes = ()
    endogenous: Products = ()
    instruments: Products = ()
    offset: Variable | None = None
    curve: Curve | None = None
    from_demeaning: bool = False
    weights: Variable | None = None
    required: tuple[Variable, ...] = ()
    subset: pl.Expr | None = None
    subset_text: str = ""
    #: The rows that meet `subset`, where they have been set apart already.
    subset_rows: pl.LazyFrame | None = None
    #: The level of each `by` column, and the subset that the groups divide.
    group: tuple[tuple[Variable, Level], ...] = ()
    grouped_subset: str = ""
    others: tuple[OtherEquation, ...] = ()
    optional: frozenset[Variable] = frozenset()
    has_categories: bool = False
    keeps_zero_weights: bool = False
    first_term: tuple[Variable, ...] = ()
    contrasted: Contrasted = frozenset()
    shared: SharedWork = field(default_factory=SharedWork)

    def frame_for(self, *exprs: pl.Expr) -> pl.LazyFrame:
        """The fewest rows on which these have their right values: a lag or a group mean needs them all."""
        if self.subset_rows is not None and all(
            expr.meta.is_row_separable(schema=self.data.schema) for expr in exprs
        ):
            return self.subset_rows
        return self.data.frame

    def number(self, variable: Variable) -> pl.Expr:
        """As it enters the model. Where an optional variable is undefined, as log(0) is, it is missing."""
        value = variable.number
        return pl.when(value.is_finite()).then(value) if variable in self.optional else value

    @property
    def other_regressors(self) -> Products:
        return tuple(product for each in self.others for product in each.regressors or ())

    @property
    def outcomes(self) -> tuple[Variable, ...]:
        return (self.outcome, *(each.outcome for each in self.others if each.outcome))

    @property
    def predictors(self) -> tuple[Variable, ...]:
        return variables_in(self.regressors + self.endogenous + self.other_regressors)

    @property
    def prediction_inputs(self) -> tuple[Variable, ...]:
        return (*self.predictors, self.offset) if self.offset else self.predictors

    @property
    def design_variables(self) -> tuple[Variable, ...]:
        return variables_in((self.outcomes, self.prediction_inputs, *self.instruments))

    @property
    def absorbed_variables(self) -> tuple[Variable, ...]:
        return variables_in((*self.effects, *((*groups, variable) for groups, variable in self.slopes)))

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Everything that the model reads. A row must have all but the `optional` ones."""
        weights = (self.weights,) if self.weights else ()
        return variables_in((self.design_variables, self.absorbed_variables, weights, self.required))


def variables_in(products: Iterable[Sequence[Variable]]) -> tuple[Variable, ...]:
    return tuple(dict.fromkeys(variable for product in products for variable in product))

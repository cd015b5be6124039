"""What a model asks of the data, settled before any row is chosen. `report check` stops here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from report.data.columns import Recipe
from report.data.dataset import Dataset
from report.data.variables import Variable, variable_of
from report.errors import ReportError, located
from report.language.calculus import Function, Smooth, smooth
from report.language.formula import Product, parse_formula, sides_of
from report.language.nodes import Name, Node, names_in, text_of
from report.language.parser import within_depth
from report.spec.model import ModelSpec

Products = tuple[tuple[Variable, ...], ...]


@dataclass(frozen=True)
class Curve:
    """A right side that is not linear in its `parameters`. X holds the pieces of it that have none."""

    parameters: tuple[str, ...]
    function: Smooth
    node: Node


@dataclass(frozen=True)
class Plan:
    """An effect with no variables is the overall constant. `from_demeaning`: the effects were implied."""

    data: Dataset
    outcome: Variable
    regressors: Products
    intercept: bool
    effects: Products = ()
    endogenous: Products = ()
    instruments: Products = ()
    curve: Curve | None = None
    from_demeaning: bool = False
    weights: Variable | None = None
    required: tuple[Variable, ...] = ()
    subset: pl.Expr | None = None
    subset_text: str = ""
    #: The rows that meet `subset`, where they have been set apart already.
    subset_rows: pl.LazyFrame | None = None

    def frame_for(self, *exprs: pl.Expr) -> pl.LazyFrame:
        """The fewest rows on which these have their right values: a lag or a group mean needs them all."""
        if self.subset_rows is not None and all(
            expr.meta.is_row_separable(schema=self.data.schema) for expr in exprs
        ):
            return self.subset_rows
        return self.data.frame

    @property
    def predictors(self) -> tuple[Variable, ...]:
        return _flat(self.regressors + self.endogenous)

    @property
    def design_variables(self) -> tuple[Variable, ...]:
        return _flat(((self.outcome,), *self.regressors, *self.endogenous, *self.instruments))

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Everything that a row must have to be in the sample."""
        weights = (self.weights,) if self.weights else ()
        return _flat((self.design_variables, *self.effects, weights, self.required))


def _flat(products: Iterable[Sequence[Variable]]) -> tuple[Variable, ...]:
    return tuple(dict.fromkeys(variable for product in products for variable in product))


def plan_model(
    spec: ModelSpec, data: Dataset, required: Sequence[str] = (), parameters: Sequence[str] | None = None
) -> Plan:
    """`required` are the columns that the estimator or the covariance names."""
    with located(spec.formula.location):
        if parameters is None:
            plan = _absorbing_means(_linear(spec, data))
        else:
            plan = _nonlinear(spec.formula.text, data, tuple(parameters))
    if spec.weights:
        with located(spec.weights.location):
            plan = replace(plan, weights=data.variable(spec.weights.text))
            if plan.weights and plan.weights.type != "number":
                raise ReportError(
                    f"the weights `{spec.weights.text}` are not numbers", "Name a numeric column."
                )
    if spec.subset:
        with located(spec.subset.location):
            plan = replace(plan, subset=data.condition(spec.subset.text), subset_text=spec.subset.text)
    return replace(plan, required=tuple(map(data.column, required)))


def _linear(spec: ModelSpec, data: Dataset) -> Plan:
    def other_columns(taken: Sequence[str]) -> list[str]:
        # A column made from the outcome, or the one that it was made from, would explain it by construction.
        outcome = set(variable_of(sides_of(spec.formula.text)[0], data).inputs)
        used = {data.find(name) for name in (*taken, spec.by.text if spec.by else "")}
        return [
            name for name in data.names if name not in used and not outcome & set(data.column(name).inputs)
        ]

    formula = parse_formula(spec.formula.text, other_columns, data.resolve)
    variables: dict[Node, Variable] = {}

    def products(found: Sequence[Product]) -> Products:
        for node in (node for product in found for node in product if node not in variables):
            variables[node] = variable_of(node, data)
        return tuple(tuple(variables[node] for node in product) for product in found)

    plan = Plan(
        data,
        outcome=variable_of(formula.outcome, data),
        regressors=products(formula.terms),
        intercept=formula.intercept and not data.through_origin and not formula.effects,
        effects=products(formula.effects),
        endogenous=products(formula.endogenous),
        instruments=products(formula.instruments),
    )
    if twice := next((p for p in plan.endogenous if p in plan.regressors + plan.instruments), None):
        raise ReportError(
            f"`{':'.join(variable.name for variable in twice)}` is both instrumented and exogenous",
            "Name it only between `|` and the second `~`, as in y ~ x | endogenous ~ z.",
        )
    if not (plan.predictors or plan.intercept):
        raise ReportError(
            "the model has no terms to estimate", "Add a regressor, or write y ~ 1 for the mean."
        )
    return plan


def _absorbing_means(plan: Plan) -> Plan:
    """Demeaning estimates means, which the model must count, and take on its own sample and weights."""
    groupings = _demeanings(plan.outcome.node, plan.data)
    if not groupings or not plan.predictors or (plan.intercept and groupings == {()}):
        return plan
    absorbed = {frozenset(name for v in effect for name in v.columns) for effect in plan.effects}
    groupings = {by for by in groupings if frozenset(by) not in absorbed and (by or not plan.effects)}
    for product in plan.regressors + plan.endogenous + plan.instruments if groupings else ():
        if len(product) > 1 or not groupings <= _demeanings(product[0].node, plan.data):
            raise ReportError(
                f"the outcome `{plan.outcome.name}` is demeaned, but the term "
                f"`{':'.join(variable.name for variable in product)}` is not demeaned alike",
                "Demean it in the same step, or use the plain outcome with an intercept or `| group`.",
            )
    if not groupings:
        return plan
    implied = [by for by in sorted(groupings) if by or len(groupings) == 1]
    effects = tuple(tuple(map(plan.data.column, by)) for by in implied)
    return replace(plan, intercept=False, effects=plan.effects + effects, from_demeaning=True)


def _demeanings(node: Node, data: Dataset) -> set[tuple[str, ...]]:
    """The groupings that a column was last demeaned by, under the names that they have now."""
    found = set()
    recipe: Recipe | None = data.columns[data.resolve(node.name)].recipe if isinstance(node, Name) else None
    while recipe and recipe.demeaned_by is not None:
        keys = {by: recipe.before.columns[by].key for by in recipe.demeaned_by}
        if gone := [by for by, key in keys.items() if key not in data.names_by_key]:
            raise ReportError(
                f"`{text_of(node)}` was demeaned by `{gone[0]}`, which was then replaced or removed",
                "The model must count those groups: give the later column another name.",
            )
        found.add(tuple(sorted(data.names_by_key[key] for key in keys.values())))
        recipe = recipe.before.columns[recipe.before.resolve(names_in(recipe.node)[0])].recipe
    return found


def _nonlinear(formula: str, data: Dataset, parameters: tuple[str, ...]) -> Plan:
    outcome, right, instruments = sides_of(formula)
    if instruments is not None:
        raise ReportError("a model with named parameters cannot take instruments", "Remove the second `~`.")
    if unused := [name for name in parameters if name not in names_in(within_depth(right))]:
        raise ReportError(f"the parameter `{unused[0]}` is not in the formula", "Use it, or remove it.")
    pieces: dict[Node, Variable] = {}

    def leaf(node: Node) -> Function | None:
        if isinstance(node, Name) and node.name in parameters:
            position = parameters.index(node.name)
            return lambda values, X: values[position]
        if set(names_in(node)) & set(parameters):
            return None
        piece = pieces.setdefault(node, replace(variable_of(node, data), is_factor=False))
        if piece.type == "text":
            raise ReportError(f"`{piece.name}` is text, not a number", 'Write a condition, (x == "a").')
        column = list(pieces).index(node)
        return lambda values, X: X[:, column]

    curve = Curve(parameters, smooth(right, leaf), right)
    return Plan(data, variable_of(outcome, data), tuple((v,) for v in pieces.values()), False, curve=curve)

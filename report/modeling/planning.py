"""A model's formulas and options, read into its `Plan`. `report check` stops here."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from report.data.columns import Recipe
from report.data.dataset import Dataset
from report.data.variables import Variable, variable_of
from report.errors import ReportError, located
from report.language.calculus import Function, smooth
from report.language.formula import MAX_TERMS, ModelFormula, Product, parse_formula, sides_of, too_many_terms
from report.language.nodes import GENERATED, Call, Name, Node, children, names_in, text_of
from report.language.parser import parse, within_depth
from report.modeling.expansions import (
    indicators,
    lags_in,
    polynomial,
    slope_variable,
    without_offsets,
)
from report.modeling.formula_mistakes import (
    Products,
    refuse_endogenous_controls,
    refuse_instruments_as_effects,
)
from report.modeling.plan import Curve, OtherEquation, Plan, SampleNeeds, variables_in
from report.modeling.shared import SharedWork
from report.spec.model import ModelSpec, Written


def plan_model(spec: ModelSpec, data: Dataset, needs: SampleNeeds, shared: SharedWork) -> Plan:
    reader = _FormulaReader(data, spec.by.text if spec.by else "")
    with located(spec.formula.location):
        if needs.parameters is None:
            plan = _absorbing_means(_linear(spec.formula.text, reader))
        else:
            plan = _nonlinear(spec.formula.text, data, tuple(needs.parameters))
        if plan.slopes and needs.accepts.effects and not needs.accepts.slopes:
            raise ReportError(
                "this estimator cannot absorb a slope for each group", "Write factor(group):x as a term."
            )
    others = [
        *plan.others,
        *_named_apart(plan.outcome, [reader.other("", each) for each in spec.other_formulas]),
        *(reader.other(name, each) for name, each in needs.formulas.items()),
        *(reader.other(name, each, plan.outcome) for name, each in needs.terms.items()),
    ]
    plan = replace(plan, others=tuple(others), shared=shared)
    if needs.accepts.outcome == "categories":
        plan = replace(plan, outcome=replace(plan.outcome, is_factor=True), has_categories=True)
    parts = {"outcome": (plan.outcome,), "regressors": variables_in(plan.regressors)}
    elsewhere = variables_in(plan.other_regressors)
    optional = (v for part in needs.accepts.incomplete for v in parts[part] if v not in elsewhere)
    plan = replace(plan, optional=frozenset(optional), keeps_zero_weights=needs.accepts.zero_weights)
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
    with located(spec.formula.location):
        for variable in (*plan.design_variables, *(x for _, x in plan.slopes), *filter(None, [plan.weights])):
            if not variable.is_factor:
                # A lag or a mean also reads rows outside the subset.
                is_own = variable.expr.meta.is_row_separable(schema=data.schema)
                data.check_codes(variable.node, plan.subset if is_own else None)
    return replace(plan, required=tuple(map(data.column, needs.columns)))


@dataclass(frozen=True)
class _FormulaReader:
    """Reads the formulas of one model, so that a variable in two of them is one object."""

    data: Dataset
    by: str
    _variables: dict[Node, Products] = field(default_factory=dict)

    def parse(self, text: str) -> ModelFormula:
        data = self.data

        def other_columns(taken: Sequence[str]) -> list[str]:
            # A column made from the outcome, or that it was made from, would explain it by construction.
            outcome = {name for each in self.outcomes(sides_of(text)[0]) for name in each.inputs}
            by = names_in(parse(self.by)) if self.by.startswith("c(") else (self.by,)
            used = {data.find(name) for name in (*taken, *by)} | set(filter(GENERATED.fullmatch, data.names))
            return [
                name
                for name in data.names
                if name not in used and not outcome & set(data.column(name).inputs)
            ]

        return parse_formula(
            text, other_columns, data.resolve, lambda node: lags_in(node, data), self._forms_groups
        )

    def _forms_groups(self, node: Node) -> bool:
        first = self._read(node)[0][0]
        is_dummy = first.number.cast(pl.Float64).is_in([0.0, 1.0]).all()
        return first.is_factor or bool(self.data.frame.select(is_dummy).collect().item())

    def _read(self, node: Node) -> Products:
        """The products that one of a formula's variables stands for."""
        if node not in self._variables:
            match node:
                case Call("poly"):
                    self._variables[node] = tuple((each,) for each in polynomial(node, self.data))
                case Call("i"):
                    # The same `x` in `x + i(f, x)` must be one variable.
                    factor, *rest = indicators(node, self.data)
                    rest = [
                        self._read(v.node)[0][0] if v.type == "number" and not v.is_factor else v
                        for v in rest
                    ]
                    self._variables[node] = ((factor, *rest),)
                case _:
                    self._variables[node] = ((variable_of(node, self.data),),)
        return self._variables[node]

    def outcomes(self, node: Node) -> list[Variable]:
        is_several = isinstance(node, Call) and node.function == "cbind" and node.arguments
        return [variable_of(each, self.data) for each in (children(node) if is_several else [node])]

    def products(self, found: Sequence[Product]) -> Products:
        choices = [[self._read(node) for node in reversed(product)] for product in found]
        if sum(math.prod(map(len, each)) for each in choices) > MAX_TERMS:
            raise too_many_terms()
        return tuple(variables_in(reversed(parts)) for each in choices for parts in itertools.product(*each))

    def other(self, name: str, written: Written, outcome: Variable | None = None) -> OtherEquation:
        """A formula or, given the main `outcome`, the right side of one."""
        text = f"{outcome.name} ~ {written.text.strip().removeprefix('~')}" if outcome else written.text
        with located(written.location):
            formula = self.parse(text)
            if formula.effects or formula.slopes or formula.instruments:
                raise ReportError(
                    "only a model's main formula can have a part after `|`", "Write factor(group) as a term."
                )
            own = None if outcome else variable_of(formula.outcome, self.data)
            regressors = self.products(formula.terms)
        return OtherEquation(name or (own.name if own else ""), own, regressors, formula.intercept)


def _named_apart(first: Variable, others: Sequence[OtherEquation]) -> list[OtherEquation]:
    """Equations may share an outcome, as demand and supply do. They are then `q`, `q_2` and so on."""
    names = [first.name]
    for each in others:
        numbered = (f"{each.name}_{number}" for number in itertools.count(2))
        names.append(next(name for name in itertools.chain([each.name], numbered) if name not in names))
    return [replace(each, name=name) for each, name in zip(others, names[1:], strict=True)]


def _linear(text: str, reader: _FormulaReader) -> Plan:
    formula, data = reader.parse(text), reader.data
    outcome, *more = reader.outcomes(formula.outcome)
    terms, offset = without_offsets(formula.terms, data)
    slopes = tuple(
        (groups, slope_variable(variable))
        for product, node in formula.slopes
        for groups in reader.products([product])
        for variable in variables_in(reader.products([(node,)]))
    )
    # With `state[[year]]` alone there is still a constant.
    effects = reader.products(formula.effects) or (((),) if slopes else ())
    plan = Plan(
        data,
        outcome=outcome,
        regressors=reader.products(terms),
        first_term=reader.products([formula.first])[0] if formula.first in terms else (),
        offset=offset,
        intercept=formula.intercept and not data.through_origin and not effects,
        effects=effects,
        slopes=slopes,
        endogenous=reader.products(formula.endogenous),
        instruments=reader.products(formula.instruments),
        others=tuple(OtherEquation(each.name, each) for each in more),
    )
    if twice := next((p for p in plan.endogenous if p in plan.regressors + plan.instruments), None):
        raise ReportError(
            f"`{':'.join(variable.name for variable in twice)}` is both instrumented and exogenous",
            "Name it only between `|` and the second `~`, as in y ~ x | endogenous ~ z.",
        )
    if not plan.instruments:
        refuse_instruments_as_effects(outcome, plan.regressors, tuple(filter(None, effects)))
    refuse_endogenous_controls(plan.regressors, plan.endogenous, data)
    if slopes and not (formula.effects or formula.intercept):
        raise ReportError("a model with absorbed slopes always has a constant", "Remove the `0` or `- 1`.")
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

"""What an estimator's or a covariance's R translation is given, and what an estimator's returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from report.data.scopes import RowScope
from report.data.variables import Variable
from report.language.compiler import periods_back
from report.language.functions import arguments_of
from report.language.nodes import Call, Name, text_of
from report.modeling.design import INTERCEPT, Indicators, Part, Term
from report.modeling.model import Model
from report.rscript.expressions import RData
from report.rscript.text import Names, call, distinct, literal, symbol, word


@dataclass(frozen=True)
class RFit:
    """R code that fits a model to the data frame `rows` as `fit`, and the expressions that read the result.

    coef, vcov: named estimates, and their covariance in that order.
        `vcov` is None if R has no errors like the default ones.
    names: R's name for a `Term`, or None for one that R does not give. By default, as `lm` names it.
    methods: the package whose robust covariances work on `fit`.
    clustered: the covariance under `RModel.cluster`, for a method that has its own way to find it.
    slopes: each estimate's derivative by its parameter in the covariance, where that is a logarithm, say.
    fitted: the fitted values of `rows`, on the outcome's scale, for models that use them.
    redundant: how many absorbed slopes fixest counts although the other effects determine them.
    keeps_incomplete: `rows` keeps those that lack a variable, for a package that takes its own lags.
    tolerance: the relative difference that R's own way of searching may leave.
    taken: choices that R takes from the report, such as a number of lags. They are listed as not checked.
    """

    code: str
    coef: str = "coef(fit)"
    vcov: str | None = "vcov(fit)"
    n: str = "nobs(fit)"
    names: Callable[[Term], str | None] | None = None
    methods: Literal["sandwich", "fixest"] | None = None
    clustered: str | None = None
    slopes: str | None = None
    fitted: str | None = None
    redundant: int = 0
    keeps_incomplete: bool = False
    tolerance: float = 1e-6
    taken: Sequence[str] = ()


class RModel:
    """A model's place in the R script. Each of its variables is a plain column of the data frame `rows`.

    Variables are computed before any row is left out, so that lags and means see all the data.
    """

    def __init__(self, model: Model, data: RData) -> None:
        self.model, self.sample, self._data = model, model.sample, data
        self._plan = plan = model.sample.selection.plan
        self._names, self._columns = Names(), dict[str, str]()
        is_coded_apart = any(v.is_factor for each in plan.endogenous + plan.instruments for v in each)
        # R would code these factors differently, so each of their columns is written out.
        self._is_spelt_out = bool(model.fit.dropped or plan.contrasted or is_coded_apart) or any(
            isinstance(variable, Indicators) for variable in plan.design_variables
        )
        self._needed = [self._variable(each) for each in plan.variables if each not in plan.optional]

    def column(self, text: str) -> str:
        """The name in `rows` of any column or expression of the data, as code."""
        return self.computed(text, self._data.expression(text))

    def expression(self, text: str) -> str:
        """A column or an expression, as code that is evaluated on the data."""
        return self._data.expression(text)

    def values(self, term: Term) -> str:
        """The same for a term's column of X."""
        return f"({self._columns[self._column_of(term)]})"

    def curve(self, parameters: Mapping[str, str]) -> str:
        """The right side of a nonlinear formula, in the columns of `rows` and these names of parameters."""
        assert self._plan.curve
        known = {variable.node: self.variable(variable) for variable in self._plan.predictors}
        known |= {Name(name): code for name, code in parameters.items()}
        return replace(self._data, known=known).expression(self._plan.curve.node)

    def computed(self, label: str, code: str) -> str:
        """The name in `rows` of a new column, from R code that is evaluated on the data."""
        return symbol(self._add(label, code))

    def variable(self, variable: Variable) -> str:
        """The name in `rows` of one of the model's own variables, as code."""
        return symbol(self._variable(variable))

    def indicator(self, term: Term) -> str:
        """The name in `rows` of a term's column of X, as code."""
        return symbol(self._column_of(term))

    def unlagged(self, term: Term) -> tuple[str, int]:
        """For a term lag(x, k), the name in `rows` of x, and k. Any other term is itself, with 0."""
        node = term.parts[0].variable.node
        is_number = len(term.parts) == 1 and not term.parts[0].level
        if not (is_number and isinstance(node, Call) and node.function == "lag"):
            return self.indicator(term), 0
        x = arguments_of(node)["x"]
        return self.computed(text_of(x), self._data.expression(x)), periods_back(
            node, RowScope(self._data.data)
        )

    @property
    def outcome(self) -> str:
        return self.variable(self.sample.outcome)

    @property
    def weights(self) -> str | None:
        return self.variable(self.sample.weights) if self.sample.weights else None

    @property
    def period(self) -> str:
        """The column that numbers the periods. Without `time`, it numbers the rows."""
        return self.computed("period", ".period" if self.sample.data.time else "seq_along(.row)")

    @property
    def cluster(self) -> str | None:
        """The column that the model's errors are clustered by, if there is just one."""
        ways = self.model.covariance.clusters
        return self.column(ways[0].name) if len(ways) == 1 else None

    @property
    def formula(self) -> str:
        """The outcome, the main equation's exogenous terms, and any offset."""
        offset = f" + offset({self.variable(self.sample.offset)})" if self.sample.offset else ""
        own = [term for term in self.sample.equations[0].terms if not term.endogenous]
        return f"{self.outcome} ~ {self.terms(own, has_constant=bool(self.sample.effects))}{offset}"

    @property
    def effects(self) -> str:
        """The absorbed effects and slopes, as fixest writes them."""
        groups = ["^".join(map(self.variable, each)) for each in self._plan.effects if each]
        for each, x in self._plan.slopes:
            group, slope = "^".join(map(self.variable, each)), self.variable(x)
            if group in groups:
                groups[groups.index(group)] = f"{group}[{slope}]"
            else:
                groups.append(f"{group}[[{slope}]]")
        return " + ".join(groups)

    def terms(self, terms: Sequence[Term], *, has_constant: bool = False) -> str:
        """A formula's right side, without collinear terms. With `has_constant`, it never starts with 0."""
        kept = [term for term in terms if term.parts and term.name not in self.model.fit.dropped]
        products = (
            self.indicator(term)
            if self._is_spelt_out
            else ":".join(self.variable(part.variable) for part in term.parts)
            for term in kept
        )
        origin = [] if has_constant or any(term.name == INTERCEPT for term in terms) else ["0"]
        return " + ".join([*origin, *dict.fromkeys(products)]) or "1"

    def name_of(self, term: Term) -> str:
        """The name that `lm` would give a term's coefficient. A term with no column keeps its own."""
        if not term.parts:
            return term.name
        if self._is_spelt_out:
            return self._column_of(term)
        return ":".join(self._variable(part.variable) + self._level(part) for part in term.parts)

    def labels(self, variable: Variable) -> list[str]:
        """What the script calls a factor's levels. Some packages would read other text as code."""
        labels: list[str] = []
        for level in self.sample.levels[variable]:
            labels.append(distinct(word(level.name) or "blank", labels))
        return labels

    def rows(self, conditions: Sequence[str], *, keeps_incomplete: bool = False) -> str:
        """The line that makes `rows`: those that meet the conditions and have all that the model needs."""
        if (weights := self._plan.weights) and not self._plan.keeps_zero_weights:
            conditions = [*conditions, f"({self._data.expression(weights.node)}) != 0"]
        columns = (
            code if code == symbol(name) else f"{symbol(name)} = {code}"
            for name, code in self._columns.items()
        )
        optional = [name for name in self._columns if keeps_incomplete or name not in self._needed]
        keep = " & ".join(f"({each})" if len(conditions) > 1 else each for each in conditions)
        frame = call("data.frame", ".row", *columns)
        chosen = call("complete_rows", frame, keep=keep, optional=literal(optional) if optional else None)
        return f"rows <- with(d, {chosen})"

    def _add(self, label: str, code: str) -> str:
        name = self._names.of(label, code)
        self._columns[name] = code
        return name

    def _level(self, part: Part) -> str:
        if part.level is None:
            return ""
        return self.labels(part.variable)[self.sample.levels[part.variable].index(part.level)]

    def _variable(self, variable: Variable) -> str:
        code, levels = self._data.expression(variable.node), self.sample.levels.get(variable)
        is_category = variable is self._plan.outcome and self._plan.has_categories
        if variable in self._plan.outcomes and not is_category:
            if levels or variable.type == "logical":
                code = f"as.numeric({self._is(variable, levels[-1].value) if levels else code})"
        elif levels and (is_category or not (self._is_spelt_out or variable.type == "logical")):
            values, labels = [level.value for level in levels], self.labels(variable)
            is_plain = [literal(value).strip('"') for value in values] == labels
            code = call("categories", code, literal(values), None if is_plain else literal(labels))
        return self._add(variable.name, code)

    def _bracketed(self, variable: Variable) -> str:
        code = self._data.expression(variable.node)
        return code if isinstance(variable.node, Name) else f"({code})"

    def _is(self, variable: Variable, value: object) -> str:
        return f"{self._bracketed(variable)} == {literal(value)}"

    def _column_of(self, term: Term) -> str:
        first, *others = term.parts
        if not (others or first.level or first.variable.type == "logical"):
            return self._variable(first.variable)
        factors = [
            f"as.numeric({self._is(part.variable, part.level.value)})"
            if part.level
            else self._bracketed(part.variable)
            for part in term.parts
        ]
        return self._add(term.name, " * ".join(factors if others or first.level else [*factors, "1"]))

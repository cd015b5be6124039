"""A model's fit along one variable, with every other held at a typical value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

import report
from report.builtin.charts._ties import Bend, Steps, tie_of
from report.kits import charts
from report.kits.columns import Level, Operation, Variable, can_undo, undone
from report.kits.stats import Array, FittedBlock, Underlying, named_effects, underlying
from report.kits.text import suggest

Scale = Literal["data", "model"]
#: A logged variable whose values span this ratio is a heap in one corner on its own scale.
_SKEWED = 30


@dataclass(frozen=True)
class Profile:
    """`place` is the varied column of `inputs`. `direct` is the predictor itself, if that is the axis.

    `operations` are undone to bring the outcome to the data's scale.
    """

    model: report.Model
    inputs: Underlying
    place: int
    direct: Variable | None = None
    operations: tuple[Operation, ...] = ()

    @property
    def x(self) -> Variable:
        return self.direct or self.inputs.variables[self.place]

    @property
    def readers(self) -> list[Variable]:
        return [predictor for predictor, places in self.inputs.reads.items() if self.place in places]

    @property
    def is_adjusted(self) -> bool:
        """Whether anything besides x moves the fit."""
        return len(self.inputs.variables) > 1 + len(self.ties) or bool(named_effects(self.model.sample))

    @cached_property
    def ties(self) -> dict[int, Steps | Bend]:
        """The other inputs that x settles, by place. They move with it."""
        x, others = self.inputs.variables[self.place], self.inputs.variables.items()
        found = {
            at: tie_of(self._factors.get(at, each), x, self.model.sample)
            for at, each in others
            if at != self.place
        }
        return {at: tie for at, tie in found.items() if tie}

    @property
    def jumps(self) -> Array:
        """A row for each jump of the curve: the last x before it, and the first x after it."""
        steps = [each for each in self.ties.values() if isinstance(each, Steps)]
        pairs = {pair for each in steps for pair in zip(each.ends[:-1], each.starts[1:], strict=True)}
        return np.array(sorted(pairs)).reshape(-1, 2)

    @cached_property
    def _summary(self) -> tuple[float, ...]:
        """The range of x, then the mean of each input that is not a factor."""
        variables = self.inputs.variables
        exprs = [charts.as_number(self.x), charts.as_number(self.x)]
        for place, expr in enumerate(self.inputs.columns):
            is_factor = place in self._factors
            exprs.append(
                pl.lit(0.0)
                if is_factor
                else charts.as_number(variables[place])
                if place in variables
                else expr
            )
        frame = self.model.sample.select(*(expr.alias(f"#{at}") for at, expr in enumerate(exprs)))
        means = pl.exclude("#0", "#1").mean()
        return frame.select(pl.col("#0").min(), pl.col("#1").max(), means).collect().row(0)

    @property
    def range(self) -> tuple[float, float]:
        return self._summary[0], self._summary[1]

    @cached_property
    def _factors(self) -> dict[int, Variable]:
        return factor_places(self.inputs)

    @cached_property
    def _commonest(self) -> dict[Variable, Level]:
        sample, found = self.model.sample, {}
        for predictor in self._factors.values():
            counts = sample.select(predictor.expr.alias("#value")).group_by("#value").len().collect()
            sizes = dict(counts.iter_rows())
            found[predictor] = max(sample.levels[predictor], key=lambda level: sizes.get(level.value, 0))
        return found

    @property
    def held(self) -> Mapping[Variable, float | str]:
        """Each other variable's mean, or its commonest level."""
        return {
            variable: self._commonest[self._factors[at]].name
            if at in self._factors
            else self._summary[2 + at]
            for at, variable in self.inputs.variables.items()
            if at != self.place and at not in self.ties
        }

    def design(self, x: Array) -> tuple[Array, Array]:
        """The values of x at which the model is defined, and its X there."""
        columns = [x if at == self.place else np.float64(mean) for at, mean in enumerate(self._summary[2:])]
        for at, variable in self.inputs.variables.items():
            columns[at] = columns[at] / charts.DAY if variable.type == "date" else columns[at]
        tied = {at: tie.at(x) for at, tie in self.ties.items()}
        for at in tied.keys() - self._factors.keys():
            columns[at] = tied[at].cast(pl.Float64).to_numpy()
        own = x / charts.DAY if self.x.type == "date" else x
        numbers = {
            each: np.broadcast_to(
                own if each is self.direct else function.value(np.empty(0), columns), len(x)
            )
            for each, function in self.inputs.functions.items()
            if not each.is_factor
        }
        defined = np.all([np.isfinite(each) for each in numbers.values()], axis=0)
        values = {
            each: pl.Series(days[defined] * charts.DAY).cast(pl.Int64).cast(pl.Datetime("ms"))
            if each.type == "date"
            else pl.Series(days[defined])
            for each, days in numbers.items()
        }
        for predictor, level in self._commonest.items():
            values[predictor] = pl.repeat(level.value, int(defined.sum()), eager=True)
        for at in tied.keys() & self._factors.keys():
            for predictor in (each for each in self.inputs.reads if each.is_factor):
                if at in self.inputs.reads[predictor]:
                    values[predictor] = tied[at].filter(defined)
        return x[defined], self.model.design(values)

    def curve(self, x: Array) -> dict[str, Array]:
        """`x`, and each field of the model's prediction there."""
        x, X = self.design(x)
        return {"x": x} | {k: undone(self.operations, v) for k, v in vars(self.model.predict(X)).items()}

    def observations(self) -> Iterator[tuple[FittedBlock, Array, Array]]:
        """Each block with its x and y. With other variables, y is the curve plus the row's residual."""
        for block, x in charts.beside(self.model, charts.as_number(self.x)):
            y = block.y
            if self.is_adjusted:
                defined, X = self.design(x)
                if len(defined) < len(x):
                    raise report.NotApplicable(
                        "its terms are undefined with the other variables at their means"
                    )
                y = self.model.predict(X).fit + block.residuals
            yield block, x, undone(self.operations, y)

    def on_scale(self, scale: Scale) -> "Profile":
        outcome = self.model.sample.outcome.lineage.operations
        if scale == "data":
            return replace(self, operations=outcome if can_undo(outcome) and not self.model.fit.link else ())
        only, *others = self.readers
        is_alone = (
            not others
            and not self.ties
            and self.inputs.reads[only] & self.inputs.variables.keys() == {self.place}
        )
        return replace(self, direct=only if is_alone else None)

    @property
    def suited_scale(self) -> Scale:
        sample = self.model.sample
        for variable in (sample.outcome, *self.readers):
            operations = variable.lineage.operations
            if any(each.name == "demean" for each in operations):
                return "model"
            if [each.name for each in operations] in (["log"], ["log10"]):
                extent = sample.extent(variable)
                if undone(operations, np.array(extent.max - extent.min)) > _SKEWED:
                    return "model"
        return "data"


def factor_places(inputs: Underlying) -> dict[int, Variable]:
    return {at: each for each, places in inputs.reads.items() if each.is_factor for at in places}


def profile_of(model: report.Model, x: str | None) -> Profile:
    """Along `x`, or else along the first number or date, or the first that is instrumented."""
    inputs = underlying(model.sample)
    factors = factor_places(inputs)
    numbers = {at: variable for at, variable in inputs.variables.items() if at not in factors}
    if not numbers:
        raise report.NotApplicable(
            f"`{model.name}` has no numeric regressor to draw the fit along",
            "Use `coef_plot` for categories.",
        )
    if x is None:
        instrumented = (part.variable for term in model.terms if term.endogenous for part in term.parts)
        chief = [at for each in instrumented for at in sorted(inputs.reads[each]) if at in numbers]
        return Profile(model, inputs, [*chief, *numbers][0])
    wanted = model.sample.data.find(x) or x
    places = [at for at, variable in numbers.items() if variable.name == wanted]
    places += [
        at for each, reads in inputs.reads.items() if each.name == wanted for at in reads if at in numbers
    ]
    if not places:
        names = (variable.name for variable in numbers.values())
        raise report.ReportError(
            f"`{x}` is not a numeric regressor of `{model.name}`",
            suggest(x, names, "numeric regressors"),
        )
    return Profile(model, inputs, places[0])

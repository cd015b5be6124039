"""How a model's terms hang together: powers of one variable, interactions, lags and shared inputs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

import report
from report.builtin.prose._products import ready_made, values_of
from report.kits.columns import Lineage, Operation, Variable
from report.kits.stats import Part, periods_back

_HIGHEST_POWER = 12
#: Each level of an interacted factor costs a pass over the rows.
_MOST_AVERAGED = 20


@dataclass(frozen=True)
class Monomial:
    """A term as `scale` times a product of plain parts, in which a square is one part twice."""

    parts: tuple[Part, ...]
    scale: float = 1.0

    @property
    def distinct(self) -> list[Part]:
        return list({part.name: part for part in self.parts}.values())

    def power_of(self, variable: Variable) -> int:
        return sum(part.variable is variable for part in self.parts)


class Structure:
    """`terms` has the coefficients of one equation, by their places. `variables` are the plain ones."""

    def __init__(self, model: report.Model, equation: str = "") -> None:
        own = {at: t for at, t in enumerate(model.terms) if (t.equation, t.role) == (equation, "coefficient")}
        written = dict.fromkeys(part.variable for term in own.values() for part in term.parts)
        self._sample = model.sample
        self._dropped = {part.variable for term in model.dropped_terms for part in term.parts}
        self._by_lineage = {v.lineage: v for v in written if not v.is_factor}
        self.ready_made = {
            variable: product
            for variable, product in (ready_made(model.sample) if written else {}).items()
            if all(each in written for each in (variable, product.first.variable, product.second.variable))
        }
        self.terms = {at: self._expanded(term.parts) for at, term in own.items()}
        self._places = {_key(term.parts): at for at, term in self.terms.items()}
        self._uses: dict[Variable, list[int]] = defaultdict(list)
        for at, term in self.terms.items():
            for part in term.distinct:
                self._uses[part.variable].append(at)
        self.variables = list(self._uses)

    def _expanded(self, parts: Sequence[Part]) -> Monomial:
        plain: list[Part] = []
        scale = 1.0
        for part in parts:
            if product := self.ready_made.get(part.variable):
                inner = self._expanded([product.first, product.second])
                scale *= product.scale
            elif powers := self._as_powers(part.variable):
                inner = self._expanded(powers)
            else:
                inner = Monomial((part,))
            plain += inner.parts
            scale *= inner.scale
        return Monomial(tuple(plain), scale)

    def _as_powers(self, variable: Variable) -> list[Part]:
        """If it is a whole power of another regressor, that one so many times."""
        lineage = variable.lineage
        if variable.is_factor or not lineage.operations or lineage.operations[0].name != "power":
            return []
        power, *inner = lineage.operations
        root = self._by_lineage.get(Lineage(lineage.base, lineage.label, lineage.unit, tuple(inner)))
        is_whole = power.amount in range(2, _HIGHEST_POWER + 1)
        return [Part(root)] * int(power.amount) if root and is_whole else []

    def place_of(self, *parts: Part) -> int | None:
        return self._places.get(_key(parts))

    def places_with(self, variable: Variable) -> list[int]:
        return self._uses[variable]

    def powers(self, variable: Variable) -> dict[int, int]:
        """The place of each power of this variable that is a term by itself."""
        alone = (at for at in self._uses[variable] if len(self.terms[at].distinct) == 1)
        return {len(self.terms[at].parts): at for at in alone}

    def is_curved(self, variable: Variable) -> bool:
        return any(self.terms[at].power_of(variable) > 1 for at in self._uses[variable])

    def partners(self, variable: Variable) -> list[Part]:
        """One part of each variable that multiplies this one, or a power of it, in some term."""
        found = {part.variable: part for at in self._uses[variable] for part in self.terms[at].parts}
        return [part for each, part in found.items() if each is not variable]

    def entangled(self, variable: Variable) -> list[Variable]:
        """Other regressors that cannot stay fixed when this one moves, its own powers aside."""
        return [
            other
            for other in (self._users[variable.inputs[0]] if variable.inputs else ())
            if other is not variable
            and set(variable.inputs) <= set(other.inputs)
            and _timing(other) == _timing(variable)
            and not (other.is_factor and variable.is_factor)
            and not _are_trend_and_season(variable, other)
        ]

    def is_within_higher(self, parts: Sequence[Part]) -> bool:
        own = {part.variable for part in parts}
        return any(own < {p.variable for p in self.terms[at].parts} for at in self._uses[parts[0].variable])

    def stands_alone(self, variable: Variable) -> bool:
        return not (self.partners(variable) or self.is_curved(variable) or self.entangled(variable))

    def lags_of(self, variable: Variable) -> list[Variable]:
        """The regressors that are this series now or earlier, the latest first, if each stands alone."""
        same = [
            other
            for other in (self._users[variable.inputs[0]] if variable.inputs else ())
            if not other.is_factor and without_lags(other) == without_lags(variable)
            if periods_back(other) >= 0
        ]
        return sorted(same, key=periods_back) if all(map(self.stands_alone, same)) else []

    def average_weights(self, part: Part) -> dict[int, float] | None:
        """The weight of each coefficient in the part's slope, or its contrast, averaged over the sample.

        None if a term that it needs was absorbed or dropped.
        """
        variable, sample = part.variable, self._sample
        is_split = all(any(p.level and not p.reference for p in t.parts) for t in self._terms_with(variable))
        if variable in self._dropped or (self.place_of(part) is None and (part.level or not is_split)):
            return None
        factors, others = {}, []
        for at in self._uses[variable]:
            term = self.terms[at]
            own = next(each for each in term.parts if each.variable is variable)
            if own.level in (part.level, part.reference):
                factors[at] = term.scale * term.power_of(variable) * (1 if own.level == part.level else -1)
                rest = list(term.parts)
                rest.remove(own)
                others.append(rest)
        weight = values_of(Part(sample.weights)) if sample.weights else pl.lit(1.0)
        products = [math.prod(map(values_of, rest), start=weight) for rest in [[], *others]]
        columns = sample.select(*(each.alias(f"#{at}") for at, each in enumerate(products)))
        total, *means = columns.mean().collect().row(0)
        return {at: factor * mean / total for (at, factor), mean in zip(factors.items(), means, strict=True)}

    def contrasts(self, part: Part) -> dict[str, dict[int, float]]:
        """For each level of the part's factor, the weights that compare it with the reference, on average.

        Nothing if the factor is in interactions that cannot be averaged.
        """
        levels = [replace(part, level=level) for level in self._sample.levels[part.variable]]
        places = {each: at for each in levels if (at := self.place_of(each)) is not None}
        if not self.partners(part.variable):
            return {each.level.name: {at: 1.0} for each, at in places.items() if each.level}
        if len(places) > _MOST_AVERAGED:
            return {}
        found = {each.level.name: self.average_weights(each) for each in places if each.level}
        return {name: weights for name, weights in found.items() if weights}

    def _terms_with(self, variable: Variable) -> list[Monomial]:
        return [self.terms[at] for at in self._uses[variable]]

    @cached_property
    def _users(self) -> dict[str, list[Variable]]:
        users = defaultdict(list)
        for variable in self.variables:
            for name in variable.inputs:
                users[name].append(variable)
        return users


def without_lags(variable: Variable) -> Lineage:
    lineage = variable.lineage
    return replace(lineage, operations=tuple(each for each in lineage.operations if each.name != "lag"))


def _key(parts: Sequence[Part]) -> tuple[str, ...]:
    return tuple(sorted(part.name for part in parts))


def _timing(variable: Variable) -> list[Operation]:
    return [each for each in variable.lineage.operations if each.name in ("lag", "diff")]


def _are_trend_and_season(first: Variable, second: Variable) -> bool:
    """A date beside dummies for its quarter or month: a year passes with the season fixed."""
    return first.is_factor != second.is_factor and (second if first.is_factor else first).type == "date"

"""How a model's terms hang together: powers of one variable, interactions, and shared inputs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import report
from report.kits.columns import Lineage, Operation, Variable
from report.kits.stats import Part

_Variable = Variable


class Structure:
    def __init__(self, model: report.Model, equation: str = "") -> None:
        own = {at: t for at, t in enumerate(model.terms) if (t.equation, t.role) == (equation, "coefficient")}
        self.terms = list(own.values())
        self.variables = list(dict.fromkeys(part.variable for term in self.terms for part in term.parts))
        self._places = {frozenset(p.name for p in term.parts): at for at, term in own.items()}
        self._by_lineage = {v.lineage: v for v in self.variables if not v.is_factor}

    def place_of(self, *parts: Part) -> int | None:
        return self._places.get(frozenset(part.name for part in parts))

    def root(self, variable: _Variable) -> _Variable:
        """The regressor of which this one is a whole power, or else itself."""
        lineage = variable.lineage
        if variable.is_factor or not lineage.operations or lineage.operations[0].name != "power":
            return variable
        power, *inner = lineage.operations
        plain = Lineage(lineage.base, lineage.label, lineage.unit, tuple(inner))
        is_whole = power.amount > 1 and power.amount == int(power.amount)
        return self._by_lineage.get(plain, variable) if is_whole else variable

    def powers(self, variable: _Variable) -> dict[float, int]:
        """The place of each power of this variable that is a term by itself."""
        return {
            1 if each is variable else each.lineage.operations[0].amount: place
            for each in self._families[variable]
            if (place := self.place_of(Part(each))) is not None
        }

    def is_curved(self, variable: _Variable) -> bool:
        return len(self._families[self.root(variable)]) > 1

    def partners(self, variable: _Variable) -> list[Part]:
        """One part of each variable that multiplies this one, or a power of it, in some term."""
        found = {
            self.root(part.variable): part
            for term in self._interactions
            if any(self.root(part.variable) is variable for part in term.parts)
            for part in term.parts
        }
        return [part if part.level else Part(v) for v, part in found.items() if v is not variable]

    def entangled(self, variable: _Variable) -> list[_Variable]:
        """Other regressors that cannot stay fixed when this one moves, its own powers aside."""
        return [
            other
            for other in (self._users[variable.inputs[0]] if variable.inputs else ())
            if self.root(other) is not self.root(variable)
            and set(variable.inputs) <= set(other.inputs)
            and _timing(other) == _timing(variable)
            and not (other.is_factor and variable.is_factor)
        ]

    def is_within_higher(self, parts: Sequence[Part]) -> bool:
        own = {part.variable for part in parts}
        return any(own < {part.variable for part in term.parts} for term in self._interactions)

    @cached_property
    def _interactions(self) -> list[report.Term]:
        return [term for term in self.terms if len(term.parts) > 1]

    @cached_property
    def _families(self) -> dict[_Variable, list[_Variable]]:
        families = defaultdict(list)
        for variable in self.variables:
            families[self.root(variable)].append(variable)
        return families

    @cached_property
    def _users(self) -> dict[str, list[_Variable]]:
        users = defaultdict(list)
        for variable in self.variables:
            for name in variable.inputs:
                users[name].append(variable)
        return users


def _timing(variable: _Variable) -> list[Operation]:
    return [each for each in variable.lineage.operations if each.name in ("lag", "diff")]

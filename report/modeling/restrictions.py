"""Expressions in a model's coefficients: hypotheses, and functions to estimate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from report.errors import ReportError, suggest
from report.language.calculus import Function, smooth
from report.language.compiler import compile_node
from report.language.nodes import Binary, Name, Node, names_in, text_of
from report.language.parser import parse
from report.language.values import Scope
from report.modeling.blocks import Array
from report.modeling.covariance import Relation
from report.modeling.design import Term
from report.spec.model import Param

_RELATIONS: dict[str, Relation] = {"=": "=", "==": "=", ">=": ">=", "<=": "<="}
_OPPOSITES = {">": "<=", "<": ">=", "!=": "="}


@dataclass(frozen=True)
class Restriction:
    """`distance` is left − right at the estimates, and `gradient` its derivative in the coefficients."""

    text: str
    relation: Relation
    distance: float
    gradient: Array
    function: Callable[[Array], Array]


def parse_null(text: str) -> tuple[Relation, Node]:
    """A null hypothesis as its relation, and its left side less its right."""
    node = parse(text)
    if isinstance(node, Binary) and node.operator in _RELATIONS:
        return _RELATIONS[node.operator], Binary("-", node.left, node.right)
    remedy = f"Write it as an equation, such as `{text} = 0`."
    if isinstance(node, Binary) and (opposite := _OPPOSITES.get(node.operator)):
        null = text_of(Binary(opposite, node.left, node.right))
        remedy = f"To seek evidence that `{text}`, test the null `{null}`."
    raise ReportError(f"`{text}` is not a null hypothesis, which is written with =, >= or <=", remedy)


def spelling(term: str) -> str:
    """What stays the same however a term is typed: spaces, quotes and the order of a product aside."""
    return ":".join(sorted("".join(term.replace("`", "").replace("'", '"').split()).split(":")))


@dataclass(frozen=True)
class Coefficients:
    """`names` are the keys of `terms`. A term's name alone will do where no other equation has it."""

    names: Sequence[str]
    values: Array
    dropped: Sequence[str]
    params: Mapping[str, Param]
    terms: Sequence[Term] = ()

    def function(self, text: str) -> tuple[float, Array, Callable[[Array], Array]]:
        """The value, the gradient, and the function itself."""
        return self._evaluate(parse(text))

    def restriction(self, text: str) -> Restriction:
        relation, difference = parse_null(text)
        return Restriction(text, relation, *self._evaluate(difference))

    def position(self, text: str) -> int | None:
        if text in self.names:
            return self.names.index(text)
        for key in (spelling, lambda term: spelling(term).casefold()):
            if len(found := [place for place, name in enumerate(self.names) if key(name) == key(text)]) == 1:
                return found[0]
        alike = [place for place, term in enumerate(self.terms) if spelling(term.name) == spelling(text)]
        if len(alike) > 1:
            choices = " or ".join(f"`{self.names[place]}`" for place in alike)
            raise ReportError(f"`{text}` is in several equations", f"Write {choices}.")
        return alike[0] if alike else None

    def _evaluate(self, node: Node) -> tuple[float, Array, Callable[[Array], Array]]:
        function = smooth(node, self._leaf)
        value, gradient = float(function.value(self.values)), function.gradient(self.values)
        if not np.isfinite([value, *gradient]).all():
            raise ReportError(
                f"`{text_of(node)}` is undefined at the estimates",
                "Look for a log of a negative number or a zero divisor.",
            )
        if not gradient.any():
            raise ReportError(
                f"`{text_of(node)}` does not depend on any coefficient", "Name one of the model's terms."
            )
        return value, gradient, function.value

    def _leaf(self, node: Node) -> Function | None:
        text = text_of(node)
        if names_in(node) and text not in self.dropped and (place := self.position(text)) is not None:
            return lambda values, _: values[place]
        if spelling(text) in map(spelling, self.dropped):
            raise ReportError(
                f"the term `{text}` was dropped as collinear", "Remove it, or the term that it repeats."
            )
        if not names_in(node) or node == Name("pi"):
            constant = pl.select(compile_node(node, Scope(self.params)).expr).item()
            if not isinstance(constant, int | float):
                raise ReportError(
                    f"`{text}` is not a number", "Write a term bare, or in backticks, not in quotes."
                )
            return lambda values, _: float(constant)
        if isinstance(node, Name) or (isinstance(node, Binary) and node.operator == ":"):
            raise ReportError(f"the model has no term `{text}`", suggest(text, self.names, "terms"))
        return None

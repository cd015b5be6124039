"""A formula as its parts between `~` and `|`, for rewriting it before any data are seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from report.errors import ReportError
from report.language.formula import MAX_TERMS, sides_of, too_many_terms
from report.language.nodes import Binary, Call, Constant, Group, Name, Node, Unary, text_of, ungrouped
from report.language.parser import within_depth

#: Terms, each with the + or - before it. A flat list, as a long sum is deeper than Python's stack.
Sum: TypeAlias = tuple[tuple[str, Node], ...]
#: The sum that takes a node's place, or None to leave it.
Replacement: TypeAlias = Callable[[Node], Sum | None]

DOT = Name(".")
#: As a whole part after a bar, this means that the part is absent.
NOTHING: Sum = (("+", Constant(0.0)),)


@dataclass(frozen=True)
class FormulaParts:
    """`outcome ~ terms | effects | endogenous ~ instruments`."""

    outcome: Node
    terms: Sum
    effects: Sum = ()
    endogenous: Sum = ()
    instruments: Sum = ()

    @property
    def sums(self) -> tuple[Sum, ...]:
        return self.terms, self.effects, self.endogenous, self.instruments

    @property
    def text(self) -> str:
        parts = [f"{text_of(self.outcome)} ~ {_sum_text(self.terms) or 1}"]
        if self.effects not in ((), NOTHING):
            parts.append(_sum_text(self.effects))
        if self.endogenous not in ((), NOTHING):
            parts.append(f"{_sum_text(self.endogenous)} ~ {_sum_text(self.instruments) or 1}")
        return " | ".join(parts)


def split_formula(text: str) -> FormulaParts:
    outcome, right, instruments = sides_of(text)
    parts: list[Sum] = []
    while isinstance(right, Binary) and right.operator == "|" and len(parts) < 3:
        parts.insert(0, summands(right.right))
        right = right.left
    endogenous: Sum = ()
    if parts and (instruments is not None or parts[1:] == [NOTHING]):
        endogenous = parts.pop()
    if len(parts) > 1 or (instruments is not None and not endogenous):
        raise ReportError(
            "the formula's parts are not in an order that can be read",
            "Write `y ~ x | effects | endogenous ~ instruments`, leaving out the parts you do not need.",
        )
    after = () if instruments is None else summands(instruments)
    return FormulaParts(outcome, summands(right), parts[0] if parts else (), endogenous, after)


def summands(node: Node) -> Sum:
    found = []
    while isinstance(node, Binary) and node.operator in ("+", "-"):
        found.append((node.operator, within_depth(node.right)))
        node = node.left
    within_depth(node)
    found.append(("-", node.operand) if isinstance(node, Unary) and node.operator == "-" else ("+", node))
    return tuple(reversed(found))


def as_one(terms: Sum) -> Node:
    """A sum as one operand, in brackets unless it is a single variable."""
    (sign, first), *rest = terms
    if sign == "+" and not rest and not isinstance(first, Binary | Unary):
        return first
    start = first if sign == "+" else Unary(sign, first)
    return within_depth(Group(reduce(lambda left, each: Binary(each[0], left, each[1]), rest, start)))


def spliced(terms: Sum, replacement: Replacement) -> Sum:
    """The sum with each replaced node's terms in its place. The insides of calls are left alone."""
    result: list[tuple[str, Node]] = []
    for sign, term in terms:
        inner = _in_term(term, replacement)
        if sign == "+" or not inner:
            result += inner
        elif all(own == "+" for own, _ in inner):
            result += (("-", each) for _, each in inner)
        else:
            result.append(("-", as_one(inner)))
        if len(result) > MAX_TERMS:
            raise too_many_terms()
    return tuple(result)


def _in_term(node: Node, replacement: Replacement) -> Sum:
    if (found := replacement(node)) is not None:
        return found
    match node:
        case Group(inner):
            terms = spliced(summands(inner), replacement)
            return (("+", as_one(terms)),) if terms else ()
        case Binary(":" | "*" | "/" | "^" as operator, left, right):
            first, second = _in_term(left, replacement), _in_term(right, replacement)
            if not (first and second):
                # With no terms on one side there is no interaction, but `*` and `/` keep a main effect.
                return {"*": first or second, "/": first}.get(operator, ())
            return (("+", Binary(operator, _operand(first, left), _operand(second, right))),)
    return (("+", node),)


def _operand(new: Sum, old: Node) -> Node:
    """In brackets, unless it binds as tightly as what was written in its place."""
    (sign, first), *rest = new
    return first if sign == "+" and not rest and _operator(first) == _operator(old) else as_one(new)


def _operator(node: Node) -> str:
    return node.operator if isinstance(node, Binary | Unary) else ""


def added(nodes: Sequence[Node]) -> Sum:
    return tuple(each for node in nodes for each in summands(ungrouped(node)))


def is_variable(node: Node) -> bool:
    return isinstance(node, Name | Call) and node != DOT


def _sum_text(terms: Sum) -> str:
    return " ".join(f"{sign} {text_of(term)}" for sign, term in terms).removeprefix("+ ")

"""The syntax tree of formulas and expressions, and its text as R would print it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from report.records.results import Scalar

# \w leaves out the combining marks that accented, Indic and Thai letters are written with.
NAME_LETTER = r"[\w.\u0300-\u036f\u0900-\u0dff\u0e00-\u0eff]"
NAME = rf"(?:[^\W\d]|\.(?!\d)|[0-9]+[^\W\d\x00-\x7f]){NAME_LETTER}*"
#: The name of a column that another model gives.
GENERATED = re.compile(r"(residuals|fitted)\(.+\)")
_PLAIN_NAME = re.compile(rf"{NAME}|(residuals|fitted)\({NAME}(\[\d+\])?\)")
_UNSPACED = {"^", "/", ":", "%%"}


@dataclass(frozen=True)
class Constant:
    value: Scalar


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Param:
    name: str


@dataclass(frozen=True)
class Group:
    inner: "Node"


@dataclass(frozen=True)
class Unary:
    operator: str
    operand: "Node"


@dataclass(frozen=True)
class Binary:
    operator: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class Call:
    """In a formula, `state[year]` is a call of `[` and `state[[year]]` one of `[[`, as in R."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[tuple[str, "Node"], ...] = ()


@dataclass(frozen=True)
class Member:
    """`owner["key"]`, or `.key` after such a bracket."""

    owner: "Node"
    key: str


Node: TypeAlias = Constant | Name | Param | Group | Unary | Binary | Call | Member


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Group(child) | Unary(_, child) | Member(child, _):
            return (child,)
        case Binary(_, left, right):
            return (left, right)
        case Call(_, arguments, keywords):
            return (*arguments, *(value for _, value in keywords))
    return ()


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to each of its children."""
    match node:
        case Group(inner):
            return Group(change(inner))
        case Unary(operator, operand):
            return Unary(operator, change(operand))
        case Member(owner, key):
            return Member(change(owner), key)
        case Binary(operator, left, right):
            return Binary(operator, change(left), change(right))
        case Call(function, arguments, keywords):
            named = tuple((key, change(value)) for key, value in keywords)
            return Call(function, tuple(map(change, arguments)), named)
    return node


def walk(node: Node) -> Iterator[Node]:
    """Every node, left to right. A loop, as a formula's sum can be deeper than Python's stack."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending.extend(reversed(children(current)))


def names_in(node: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.name for each in walk(node) if isinstance(each, Name)))


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.inner
    return node


def quoted(name: str) -> str:
    """A name as it must be typed."""
    return name if _PLAIN_NAME.fullmatch(name) else f"`{name}`"


def value_text(value: object) -> str:
    """A value as R writes it in the name of a term."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return f"{value:z.15g}"
    return "NA" if value is None else str(value)


def _in_quotes(text: str) -> str:
    """There are no escapes, so text goes in the first kind of quotes that it does not hold."""
    opener, closer = next((pair for pair in (('"', '"'), ("'", "'")) if pair[1] not in text), ("“", "”"))
    return opener + text + closer


def text_of(node: Node) -> str:
    match node:
        case Constant(value):
            return _in_quotes(value) if isinstance(value, str) else value_text(value)
        case Name(name):
            return quoted(name)
        case Param(name):
            return f"${quoted(name)}"
        case Group(inner):
            return f"({text_of(inner)})"
        case Unary(operator, operand):
            return operator + text_of(operand)
        case Binary(operator, left, right):
            return text_of(left) + (operator if operator in _UNSPACED else f" {operator} ") + text_of(right)
        case Call("[" | "[[" as opener, (owner, *inner)):
            return f"{text_of(owner)}{opener}{', '.join(map(text_of, inner))}{']' * len(opener)}"
        case Call(function, arguments, keywords):
            inside = [*map(text_of, arguments), *(f"{key} = {text_of(value)}" for key, value in keywords)]
            return f"{function}({', '.join(inside)})"
        case Member(owner, key):
            return f'{text_of(owner)}["{key}"]'

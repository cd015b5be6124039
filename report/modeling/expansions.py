"""The calls in a formula that are not one column of X: `lag(x, 1:4)`, `i()`, `poly()` and `offset()`."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import reduce

import numpy as np
import polars as pl

from report.data.dataset import Dataset
from report.data.scopes import RowScope
from report.data.variables import Lineage, Variable, variable_of
from report.errors import ReportError
from report.language.compiler import compile_node, whole_number
from report.language.formula import MAX_TERMS, Product, too_many_terms
from report.language.functions import arguments_of
from report.language.nodes import Binary, Call, Constant, Group, Name, Node, Param, Unary, text_of, ungrouped
from report.language.values import Scope
from report.modeling.design import Indicators
from report.text.phrases import Phrase

MAX_DEGREE = 25
#: The variables that form the groups, and the one on which each group has its own slope.
Slopes = tuple[tuple[tuple[Variable, ...], Variable], ...]


def listed(node: Node, data: Dataset) -> list[Node] | None:
    """The members of `1:4`, of `c(1, 4)` or of a param that is a list. None for a single value."""
    scope = RowScope(data)
    match ungrouped(node):
        case Binary(":", low, high):
            first, last = whole_number(low, scope, 0), whole_number(high, scope, 0)
            if abs(last - first) >= MAX_TERMS:
                raise too_many_terms()
            step = 1 if last >= first else -1
            return [Constant(float(each)) for each in range(first, last + step, step)]
        case Call("c", members, ()) if members:
            return [each for member in members for each in listed(member, data) or [member]]
        case Param(name) if isinstance(values := scope.param(name), tuple | list) and values:
            return list(map(Constant, values))
    return None


def lags_in(node: Node, data: Dataset) -> list[Node]:
    """`lag(x, 0:2)` is x, lag(x, 1) and lag(x, 2). Anything else is itself."""
    if not (isinstance(node, Call) and node.function in ("lag", "lead")):
        return [node]
    given = arguments_of(node)
    x, periods = given["x"], given.get("k", given.get("n"))
    if periods is None or (members := listed(periods, data)) is None:
        return [node]

    def moved(count: int) -> Node:
        if count == 0:
            return x if isinstance(x, Name | Call) else Call("I", (ungrouped(x),))
        size = Constant(float(abs(count)))
        return Call(node.function, (x, size if count > 0 else Unary("-", size)))

    return [moved(whole_number(member, RowScope(data), 1)) for member in members]


def without_offsets(terms: Sequence[Product], data: Dataset) -> tuple[list[Product], Variable | None]:
    """The terms that have coefficients, and the sum of the offsets."""
    others, offsets = [], []
    for term in terms:
        match term:
            case (Call("offset") as call,):
                offsets.append(_arguments(call, ("object",), "offset(log(exposure))")["object"])
            case _:
                others.append(term)
    if not offsets:
        return others, None
    offset = variable_of(reduce(lambda a, b: Binary("+", a, b), offsets), data)
    if offset.type != "number" or offset.is_factor:
        raise ReportError(f"the offset `{offset.name}` is not a number", "Name a numeric column.")
    return others, offset


def slope_variable(variable: Variable) -> Variable:
    if variable.type == "text" or (variable.is_factor and variable.type != "logical"):
        raise ReportError(
            f"a slope needs numbers, and `{variable.name}` holds categories",
            f"For an effect of each pair, write group^{variable.name}.",
        )
    return variable


def indicators(call: Call, data: Dataset) -> tuple[Variable, ...]:
    """fixest's `i(f, x, ref = )`: the factor, and then what multiplies each of its indicators."""
    given = _arguments(call, ("factor_var", "var", "ref", "ref2"), "i(year, treat, ref = 2005)")

    def coded(variable: Variable, references: Node | None) -> Indicators:
        members = [] if references is None else listed(references, data) or [references]
        own = {each.name: getattr(variable, each.name) for each in fields(variable)}
        own["is_factor"] = True
        return Indicators(**own, references=tuple(_constant(each, data) for each in members))

    factor = coded(variable_of(given["factor_var"], data), given.get("ref"))
    if (node := given.get("var")) is None:
        return (factor,)
    if isinstance(node, Name) and node.name.startswith("i.") and not data.find(node.name):
        return factor, coded(variable_of(Name(node.name.removeprefix("i.")), data), given.get("ref2"))
    other = variable_of(node, data)
    if "ref2" in given or (other.is_factor and other.type != "logical"):
        return factor, coded(other, given.get("ref2"))
    return factor, replace(other, is_factor=False)


def polynomial(call: Call, data: Dataset) -> list[Variable]:
    """R's `poly`. Each column is plain arithmetic in x, so it has a value and a slope at any new x."""
    given = _arguments(call, ("x", "degree", "raw"), "poly(x, 2), or poly(x, 2, raw = TRUE)")
    x, degree = variable_of(given["x"], data), whole_number(given.get("degree"), RowScope(data), 1)
    if x.type != "number" or x.is_factor:
        raise ReportError(f"`{text_of(call)}` needs numbers, and `{x.name}` holds none", "Name a number.")
    if not 1 <= degree <= MAX_DEGREE:
        raise ReportError(f"the degree in `{text_of(call)}` must be from 1 to {MAX_DEGREE}", "Try 2 or 3.")
    base = x.node if isinstance(x.node, Name | Call) else Group(x.node)
    if "raw" in given and (
        given["raw"] == Name("T") or (given["raw"] != Name("F") and _constant(given["raw"], data))
    ):
        powers = (Call("I", (Binary("^", base, Constant(float(k))),)) for k in range(2, degree + 1))
        raw = [x, *(variable_of(power, data) for power in powers)]
        return [replace(each, name=f"{text_of(call)}{k}") for k, each in enumerate(raw, 1)]
    columns = []
    for k, node in enumerate(_orthogonal(x, base, degree, data), 1):
        name, label = f"{text_of(call)}{k}", Phrase("terms.polynomial", of=x.label, degree=k)
        columns.append(replace(variable_of(node, data), name=name, label=label, lineage=Lineage(name, name)))
    return columns


def _orthogonal(x: Variable, base: Node, degree: int, data: Dataset) -> list[Node]:
    """Orthonormal on every row of the data that has x, by Stieltjes's three-term recurrence.

    A polynomial is written as a product over its roots, the eigenvalues of the recurrence's matrix
    (Golub and Welsch, 1969), which loses no digits however far x is from zero.
    """
    finite = data.frame.select(x.number.cast(pl.Float64).alias("x")).filter(pl.col("x").is_finite())
    values, counts = finite.group_by("x").len().sort("x").collect().to_numpy().T
    if len(values) <= degree:
        raise ReportError(
            f"`{x.name}` has {len(values)} distinct values, too few for a polynomial of degree {degree}",
            "Use a degree below the number of values.",
        )
    centre = np.average(values, weights=counts)
    values, scale = values - centre, 1 / np.sqrt(counts.sum())
    previous, current, norm = np.zeros(len(values)), np.sqrt(counts) * scale, 0.0
    recurrence, nodes = np.zeros((degree + 1, degree + 1)), []
    for k in range(degree):
        recurrence[k, k] = values @ np.square(current)
        following = (values - recurrence[k, k]) * current - norm * previous
        recurrence[k + 1, k] = norm = float(np.linalg.norm(following))
        previous, current, scale = current, following / norm, scale / norm
        roots = centre + np.linalg.eigvalsh(recurrence[: k + 1, : k + 1])
        factors: list[Node] = [Group(Binary("-", base, Constant(root))) for root in roots.tolist()]
        nodes.append(reduce(lambda a, b: Binary("*", a, b), [Constant(float(scale)), *factors]))
    return nodes


def _arguments(call: Call, names: tuple[str, ...], usage: str) -> dict[str, Node]:
    given = dict(zip(names, call.arguments, strict=False)) | dict(call.keywords)
    if len(given) < len(call.arguments) + len(call.keywords) or not {names[0]} <= set(given) <= set(names):
        raise ReportError(f"`{text_of(call)}` has the wrong arguments", f"Write it as {usage}.")
    return given


def _constant(node: Node, data: Dataset) -> object:
    if isinstance(node, Name):
        raise ReportError(
            f"`{node.name}` is a name, where a value must be", f'Write "{node.name}" in quotes.'
        )
    return pl.select(compile_node(node, Scope(data.params)).expr).item()

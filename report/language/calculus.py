"""Arithmetic in named parameters, with derivatives that are exact to rounding.

The complex step, f'(x) = Im f(x + ih) / h, subtracts nothing, so h can be tiny (Squire and Trapp, 1998).
polars has no complex numbers, so this runs on numpy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from report.errors import ReportError
from report.language.functions import arguments_of
from report.language.nodes import Binary, Call, Group, Node, Unary, text_of

#: A function of (parameters, data); the data are whatever the leaves want.
Function: TypeAlias = Callable[[NDArray[Any], Any], Any]
COMPLEX_STEP = 1e-100
_OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "I": lambda x: x,
    "log": np.log,
    "log1p": np.log1p,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": lambda x: x * np.sign(np.real(x)),
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
}


@dataclass(frozen=True)
class Smooth:
    function: Function

    def value(self, parameters: NDArray[np.float64], data: object = None) -> NDArray[np.float64]:
        with np.errstate(all="ignore"):
            return np.asarray(self.function(parameters, data), dtype=float)

    def gradient(self, parameters: NDArray[np.float64], data: object = None) -> NDArray[np.float64]:
        """The last axis runs over the parameters."""
        steps = 1j * COMPLEX_STEP * np.eye(len(parameters))
        with np.errstate(all="ignore"):
            slopes = [np.imag(self.function(parameters + step, data)) / COMPLEX_STEP for step in steps]
        return np.stack(slopes, axis=-1)


def is_smooth(node: Node) -> bool:
    """Whether the outermost operation is one that `smooth` takes apart."""
    match node:
        case Group() | Unary("+" | "-"):
            return True
        case Binary(operator):
            return operator in _OPERATORS
        case Call(function, (_,), ()):
            return function in _FUNCTIONS
    return False


def smooth(node: Node, leaf: Callable[[Node], Function | None]) -> Smooth:
    """`leaf` claims the nodes that are parameters, or that hold none."""
    return Smooth(_function(node, leaf))


def _function(node: Node, leaf: Callable[[Node], Function | None]) -> Function:
    if known := leaf(node):
        return known
    match node:
        case Group(inner) | Unary("+", inner):
            return _function(inner, leaf)
        case Unary("-", inner):
            operand = _function(inner, leaf)
            return lambda parameters, data: -operand(parameters, data)
        case Binary(operator, left, right) if operator in _OPERATORS:
            first, second, combine = _function(left, leaf), _function(right, leaf), _OPERATORS[operator]
            return lambda parameters, data: combine(first(parameters, data), second(parameters, data))
        case Call(name) if len(arguments := arguments_of(node)) == 1 and name in _FUNCTIONS:
            operand, apply = _function(arguments["x"], leaf), _FUNCTIONS[name]
            return lambda parameters, data: apply(operand(parameters, data))
    raise ReportError(
        f"`{text_of(node)}` is not a smooth function of the coefficients",
        f"Use + - * / ^ and {', '.join(list(_FUNCTIONS)[1:])}.",
    )

"""Exact first and second derivatives of ordinary numpy code, by carrying them through each operation.

This is forward-mode differentiation (Griewank and Walther, Evaluating Derivatives, chapter 13).
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy import special


def inverse_mills(z: Any) -> Any:
    """φ(z) / Φ(z), accurate in both tails."""
    return math.sqrt(2 / math.pi) / special.erfcx(-z / math.sqrt(2))


#: Each function's first two derivatives, from its argument x and its value f.
_RULES: dict[Any, Callable[[Any, Any], tuple[Any, Any]]] = {
    np.exp: lambda x, f: (f, f),
    np.expm1: lambda x, f: (slope := np.exp(x), slope),
    np.log: lambda x, f: (slope := 1 / x, -slope * slope),
    np.sqrt: lambda x, f: (0.5 / f, -0.25 / (f * x)),
    np.square: lambda x, f: (2 * x, 2.0),
    np.reciprocal: lambda x, f: (-f * f, 2 * f**3),
    special.gammaln: lambda x, f: (special.digamma(x), special.polygamma(1, x)),
    special.log_expit: lambda x, f: (slope := -np.expm1(f), -slope * np.exp(f)),
    special.log_ndtr: lambda x, f: (slope := inverse_mills(x), -np.clip(slope * (slope + x), 0, 1)),
}


@dataclass(eq=False)
class Jet(NDArrayOperatorsMixin):
    """A value with its derivatives, by the arguments' places (i ≤ j). Those that are zero are left out."""

    value: Any
    first: dict[int, Any] = field(default_factory=dict)
    second: dict[tuple[int, int], Any] = field(default_factory=dict)

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            return NotImplemented
        a, b = _jet(inputs[0]), _jet(inputs[-1])
        if function in _RULES:
            return _chained(a, function)
        match function:
            case np.add:
                return _sum(a, b)
            case np.subtract:
                return _sum(a, _each(np.negative, b))
            case np.negative:
                return _each(np.negative, a)
            case np.multiply:
                return _product(a, b)
            case np.divide:
                return _product(a, _chained(b, np.reciprocal) if b.first else Jet(1 / b.value))
            case np.greater | np.less:
                return function(a.value, b.value)
        return NotImplemented

    def __array_function__(self, function: Any, types: Any, inputs: Sequence[Any], options: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        return _each(functools.partial(np.where, inputs[0]), *map(_jet, inputs[1:]))

    def __getitem__(self, places: Any) -> "Jet":
        return _each(lambda part: np.broadcast_to(part, self.value.shape)[places], self)


def _jet(value: Any) -> Jet:
    return value if isinstance(value, Jet) else Jet(value)


def _each(function: Callable[..., Any], *jets: Jet) -> Jet:
    """A linear function applies alike to the values and to every derivative."""

    def over(parts: Sequence[dict[Any, Any]]) -> dict[Any, Any]:
        return {key: function(*(part.get(key, 0.0) for part in parts)) for key in set().union(*parts)}

    firsts, seconds = [jet.first for jet in jets], [jet.second for jet in jets]
    return Jet(function(*(jet.value for jet in jets)), over(firsts), over(seconds))


def _added(a: dict[Any, Any], b: dict[Any, Any]) -> dict[Any, Any]:
    return a | {key: a[key] + part if key in a else part for key, part in b.items()}


def _times(factor: Any, parts: dict[Any, Any]) -> dict[Any, Any]:
    return {key: factor * part for key, part in parts.items()}


def _sum(a: Jet, b: Jet) -> Jet:
    return Jet(a.value + b.value, _added(a.first, b.first), _added(a.second, b.second))


def _product(a: Jet, b: Jet) -> Jet:
    second = _added(_times(b.value, a.second), _times(a.value, b.second))
    for (i, left), (j, right) in itertools.product(a.first.items(), b.first.items()):
        second = _added(second, {(min(i, j), max(i, j)): 2 * left * right if i == j else left * right})
    return Jet(a.value * b.value, _added(_times(b.value, a.first), _times(a.value, b.first)), second)


def _chained(a: Jet, function: Any) -> Jet:
    value = function(a.value)
    slope, bend = _RULES[function](a.value, value)
    bent = _times(bend, a.first)
    outer = {(i, j): bent[i] * a.first[j] for i in a.first for j in a.first if i <= j}
    return Jet(value, _times(slope, a.first), _added(_times(slope, a.second), outer))


def differentiated(function: Callable[..., Any], count: int) -> Callable[..., tuple[Any, Any]]:
    """A function that gives the derivatives of `function` in its last `count` arguments."""

    def derivatives(*inputs: Any) -> tuple[Any, Any]:
        varied = (Jet(np.asarray(value), {place: 1.0}) for place, value in enumerate(inputs[-count:]))
        found, places = function(*inputs[:-count], *varied), range(count)
        second = [[found.second.get((min(i, j), max(i, j)), 0.0) for j in places] for i in places]
        return [found.first.get(i, 0.0) + np.zeros_like(found.value) for i in places], second

    return derivatives

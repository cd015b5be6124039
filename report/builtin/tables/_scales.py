"""Going between a variable and the column that it was made from, where that works value by value."""

from collections.abc import Callable, Sequence

import numpy as np

import report

_Function = Callable[[report.Array], report.Array]
_FUNCTIONS: dict[str, tuple[_Function, _Function]] = {
    "log": (np.log, np.exp),
    "log10": (np.log10, lambda values: 10.0**values),
    "log1p": (np.log1p, np.expm1),
    "sqrt": (np.sqrt, lambda values: np.square(np.maximum(values, 0))),
}


def is_logged(variable: report.Variable) -> bool:
    return [each.name for each in variable.lineage.operations] in (["log"], ["log10"], ["log1p"])


def can_undo(operations: Sequence[report.Operation]) -> bool:
    return all(each.name in _FUNCTIONS for each in operations)


def can_apply(operations: Sequence[report.Operation]) -> bool:
    return all(each.name in _FUNCTIONS or each.name == "power" for each in operations)


def applied(operations: Sequence[report.Operation], values: report.Array) -> report.Array:
    for each in reversed(operations):
        values = values**each.amount if each.name == "power" else _FUNCTIONS[each.name][0](values)
    return values


def undone(operations: Sequence[report.Operation], values: report.Array) -> report.Array:
    with np.errstate(over="ignore"):
        for each in operations:
            values = _FUNCTIONS[each.name][1](values)
    return values

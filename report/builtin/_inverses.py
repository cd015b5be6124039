"""Going back from a variable to the column that it was made from, where that works value by value."""

from collections.abc import Callable, Sequence

import numpy as np

import report

#: Past this size, exp(x) nears the limits of a float, and is printed from x: `Number(x, is_log=True)`.
LARGEST_LOG = 690

_INVERSES: dict[str, Callable[[report.Array], report.Array]] = {
    "log": np.exp,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.square(np.maximum(values, 0)),
}


def is_logged(variable: report.Variable) -> bool:
    return [each.name for each in variable.lineage.operations] in (["log"], ["log10"], ["log1p"])


def can_undo(operations: Sequence[report.Operation]) -> bool:
    return all(each.name in _INVERSES for each in operations)


def undone(operations: Sequence[report.Operation], values: report.Array) -> report.Array:
    with np.errstate(over="ignore"):
        for each in operations:
            values = _INVERSES[each.name](values)
    return values

"""Going back from a variable to the column that it was made from, where that works value by value."""

from collections.abc import Callable, Sequence

import numpy as np

from report.data.variables import Operation, Variable
from report.modeling.blocks import Array

#: Past this size, exp(x) nears the limits of a float, and is printed from x: `Number(x, is_log=True)`.
LARGEST_LOG = 690

_INVERSES: dict[str, Callable[[Array], Array]] = {
    "log": np.exp,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.square(np.maximum(values, 0)),
}


def is_logged(variable: Variable) -> bool:
    """Whether the variable is simply the logarithm of another."""
    return [each.name for each in variable.lineage.operations] in (["log"], ["log10"], ["log1p"])


def can_undo(operations: Sequence[Operation]) -> bool:
    """Whether `undone` can reverse all of these operations."""
    return all(each.name in _INVERSES for each in operations)


def undone(operations: Sequence[Operation], values: Array) -> Array:
    """Values brought back through the operations, such as logs, that made them."""
    with np.errstate(over="ignore"):
        for each in operations:
            values = _INVERSES[each.name](values)
    return values

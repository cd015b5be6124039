"""Linear restrictions that an estimator imposes on its coefficients."""

from collections.abc import Sequence

import numpy as np

import report
from report.modeling.blocks import Array
from report.modeling.design import Term
from report.modeling.restrictions import Coefficients


def restricted_space(
    sample: report.Sample, terms: Sequence[Term], texts: Sequence[str]
) -> tuple[Array, Array]:
    """`start` (k) and `free` (k × m): the coefficients that obey the equations are start + free @ anything.

    Coefficients that are set equal have identical rows, so their difference has no variance at all.
    """
    from scipy.linalg import qr

    k, names = len(terms), [term.key for term in terms]
    here, there = np.random.default_rng(0).uniform(1, 2, (2, k))
    algebra = Coefficients(names, here, (), sample.data.params, terms)
    rows, sides = np.zeros((len(texts), k)), np.zeros(len(texts))
    for place, text in enumerate(texts):
        each = algebra.restriction(text)
        along = each.distance + each.gradient @ (there - here)
        if each.relation != "=" or not np.isclose(each.function(there), along, rtol=1e-10, atol=1e-12):
            raise report.ReportError(f"`{text}` is not a linear equation", "Write one such as `a.x = b.x`.")
        size = np.abs(each.gradient).max()
        rows[place], sides[place] = each.gradient / size, -each.function(np.zeros(k)) / size
    if np.linalg.matrix_rank(rows) < len(texts):
        raise report.ReportError("the restrictions repeat or contradict one another", "Remove one.")
    bound, others = np.split(qr(rows, pivoting=True)[2], [len(texts)])
    start, free = np.zeros(k), np.eye(k)[:, others]
    start[bound] = np.linalg.solve(rows[:, bound], sides)
    free[bound] = -np.linalg.solve(rows[:, bound], rows[:, others])
    if fixed := [name for name, row in zip(names, free, strict=True) if not (np.abs(row) > 1e-14).any()]:
        raise report.ReportError(
            f"the restrictions leave nothing to estimate of `{fixed[0]}`",
            "Remove the term. If its coefficient is not zero, subtract it from the outcome: I(y - 2 * x).",
        )
    return start, free

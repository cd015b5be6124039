"""A direct solution of the fixed effects' equations, where all but the largest effect have few groups.

The largest effect is eliminated, which leaves a small dense system: for firms and years, one of the years.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from report.modeling.blocks import Array

#: With fewer groups than this, iterations cost nothing worth saving.
_FEWEST_ELIMINATED = 500
_MOST_OTHERS = 500
#: A dense table of links may have this many cells for each link.
_CELLS_PER_LINK = 4
#: The rows determine a direction well, or not at all. Any system in between is left to the iterations.
_NULL, _WEAK = 1e-11, 1e-3


def eliminating(table: Any, counts: Sequence[int]) -> Callable[[Array], Array] | None:
    """From the groups' totals, their effects. `table` is D'WD, for sets of dummies of these `counts`."""
    largest = int(np.argmax(counts))
    own = slice(start := sum(counts[:largest]), start + counts[largest])
    others = np.r_[: own.start, own.stop : sum(counts)]
    if counts[largest] < _FEWEST_ELIMINATED or len(others) > _MOST_OTHERS:
        return None
    rows, sizes = table[others], table.diagonal()[own, None]
    if len(others) * counts[largest] > _CELLS_PER_LINK * rows.nnz:
        return None
    rows = rows.toarray()
    links, inner = rows[:, own], rows[:, others]
    shares, scale = links.T / sizes, inner.diagonal() ** -0.5
    values, vectors = np.linalg.eigh((inner - links @ shares) * np.outer(scale, scale))
    if ((values > _NULL) & (values <= _WEAK)).any():
        return None
    root = vectors[:, values > _WEAK] * scale[:, None] / np.sqrt(values[values > _WEAK])

    def solve(totals: Array) -> Array:
        effects = np.empty_like(totals)
        effects[others] = root @ (root.T @ (totals[others] - shares.T @ totals[own]))
        np.divide(totals[own], sizes, out=effects[own])
        effects[own] -= shares @ effects[others]
        return effects

    return solve

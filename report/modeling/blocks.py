"""The unit of all computation on a sample: some of its rows, as numpy arrays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

#: 8 MB: a few fit in memory at once, and work that is paid once a block is lost among its rows.
BLOCK_CELLS = 2**20
#: Blocks are kept between passes until all models together hold this much; others are made afresh.
CELLS_KEPT = 2**24


@dataclass(frozen=True)
class Block:
    """`X` is m × k and `y` has m values; neither is multiplied by the weights.

    `rows` is the block's place in the sample, for slicing whole columns. `Z` holds excluded instruments.
    """

    X: Array
    y: Array
    weights: Array | None = None
    rows: slice | None = None
    Z: Array | None = None

    def weighted(self, values: Array) -> Array:
        """Rows multiplied by the root of their weights, which makes weighted least squares ordinary."""
        if self.weights is None:
            return values
        root: Array = np.sqrt(self.weights)
        return values * (root if values.ndim == 1 else root[:, None])


Blocks: TypeAlias = Callable[[], Iterator[Block]]


def block_rows(columns: int) -> int:
    """Never so few that the triangle carried from block to block outweighs the block."""
    return max(BLOCK_CELLS // columns, columns // 2)


_cells_held: WeakKeyDictionary[Blocks, int] = WeakKeyDictionary()


def kept_if_small(blocks: Blocks, cells: int) -> Blocks:
    if cells + sum(_cells_held.values()) > CELLS_KEPT:
        return blocks
    kept = list(blocks())

    def replay() -> Iterator[Block]:
        return iter(kept)

    _cells_held[replay] = cells
    return replay


def side_by_side(*parts: Array | None) -> Array:
    """Vectors and matrices as the columns of one new matrix, each column contiguous."""
    return np.concatenate([np.atleast_2d(part.T) for part in parts if part is not None]).T

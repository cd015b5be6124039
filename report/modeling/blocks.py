"""The unit of all computation on a sample: some of its rows, as numpy arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias
from weakref import finalize

import numpy as np
from numpy.typing import NDArray

#: A numpy array of floats.
Array: TypeAlias = NDArray[np.float64]

#: 8 MB: a few fit in memory at once, and work that is paid once a block is lost among its rows.
BLOCK_CELLS = 2**20
#: Blocks are kept between passes until all models together hold this much; others are made afresh.
CELLS_KEPT = 2**24
_ARRAYS = ("X", "y", "weights", "Z", "offset")


@dataclass(frozen=True)
class Block:
    """A run of a sample's rows. `X` is m × k and `y` has m values; neither is multiplied by the weights.

    `rows` is the block's place in the sample, for slicing whole columns. `Z` holds excluded instruments.
    `offset` is a part of each row's index that has no coefficient.
    """

    X: Array
    y: Array
    weights: Array | None = None
    rows: slice | None = None
    Z: Array | None = None
    offset: Array | None = None

    @property
    def design(self) -> Array:
        """What a prediction is made from: X, and any offset as one more column."""
        return self.X if self.offset is None else side_by_side(self.X, self.offset)

    @property
    def net_y(self) -> Array:
        """What least squares explains: y less any offset."""
        return self.y if self.offset is None else self.y - self.offset

    @property
    def columns(self) -> list[Array]:
        """Each column of [X Z y], where y is less any offset."""
        return [*self.X.T, *(() if self.Z is None else self.Z.T), self.net_y]

    def index(self, coef: Array) -> Array:
        """X @ coef, plus any offset."""
        return self.X @ coef if self.offset is None else self.X @ coef + self.offset

    def weighted(self, values: Array) -> Array:
        """Rows multiplied by the root of their weights, which makes weighted least squares ordinary."""
        if self.weights is None:
            return values
        root: Array = np.sqrt(self.weights)
        return values * (root if values.ndim == 1 else root[:, None])

    def at(self, rows: slice | NDArray[np.intp]) -> "Block":
        """Some of its rows."""
        parts = {name: getattr(self, name) for name in _ARRAYS}
        taken = {name: part.T[..., rows].T for name, part in parts.items() if part is not None}
        return Block(**taken, rows=rows if isinstance(rows, slice) else slice(0, len(rows)))


Blocks: TypeAlias = Callable[[], Iterator[Block]]


def block_rows(columns: int) -> int:
    """Never so few that the triangle carried from block to block outweighs the block."""
    return max(BLOCK_CELLS // columns, columns // 2)


def joined(blocks: Sequence[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    names = [name for name in _ARRAYS if getattr(blocks[0], name) is not None]
    parts = {name: np.concatenate([getattr(block, name).T for block in blocks], axis=-1).T for name in names}
    return Block(**parts, rows=slice(0, len(parts["y"])))


def blocks_of(whole: Block) -> Blocks:
    rows, size = len(whole.y), block_rows(whole.X.shape[1] + 2)
    return lambda: (whole.at(slice(start, min(start + size, rows))) for start in range(0, rows, size))


def blocks_where(blocks: Blocks, mask: NDArray[np.bool_]) -> Blocks:
    """The rows where the mask is true. They are held in memory."""
    kept, start = [], 0
    for block in blocks():
        if len(places := np.flatnonzero(mask[block.rows])):
            kept.append(replace(block.at(places), rows=slice(start, start := start + len(places))))
    return lambda: iter(kept)


class _Room:
    """A count of the cells that live samples keep."""

    def __init__(self) -> None:
        self._held = 0

    def has(self, cells: int) -> bool:
        return self._held + cells <= CELLS_KEPT

    def take(self, cells: int, owner: object) -> None:
        self._add(cells)
        finalize(owner, self._add, -cells)

    def _add(self, cells: int) -> None:
        self._held += cells


_room = _Room()


def kept_if_small(blocks: Blocks, cells: int) -> Blocks:
    """The blocks of the first whole pass serve the later ones, if there is room to keep them."""
    kept: list[Block] = []

    def first_pass() -> Iterator[Block]:
        made = []
        for block in blocks():
            made.append(block)
            yield block
        if not kept and _room.has(cells):
            kept[:] = made
            _room.take(cells, blocks)

    return lambda: iter(kept) if kept else first_pass() if _room.has(cells) else blocks()


def side_by_side(*parts: Array | None) -> Array:
    """Vectors and matrices as the columns of one new matrix, each column contiguous."""
    return np.concatenate([np.atleast_2d(part.T) for part in parts if part is not None]).T

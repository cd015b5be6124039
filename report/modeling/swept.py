"""The columns that least squares works on: [X Z y], less any fixed effects, times the roots of the weights.

Models with the same effects mostly have the same columns too. While those fit in memory each is swept once,
and no model's passes go back to the data.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from report.modeling import blocks as block_sizes
from report.modeling.blocks import Array, Block, Blocks, side_by_side
from report.modeling.effects import Absorbed, sweep_scope
from report.modeling.sample import Sample
from report.modeling.slopes import spread
from report.modeling.threads import in_parallel


@dataclass(frozen=True)
class SweptColumns:
    """`of` gives the columns of each of `blocks`. Only their rows, weights and y may be read."""

    blocks: Blocks
    of: Callable[[Block], Array]


def swept_columns(sample: Sample, absorbed: Absorbed | None) -> SweptColumns:
    if absorbed is None:
        return SweptColumns(sample.blocks, lambda b: b.weighted(side_by_side(b.X, b.Z, b.net_y)))
    shared, scope = sample.selection.plan.shared, sweep_scope(sample)
    keys = [(scope, "swept", key) for key in sample.column_keys or ()]
    unswept = ("unswept", *keys[-1:])
    room = 2 * block_sizes.CELLS_KEPT
    if not keys or sample.estimates_only or not shared.reserve([*keys, unswept], sample.n, room):
        return SweptColumns(sample.blocks, lambda block: block.weighted(absorbed.swept(block)))
    *columns, y = shared.together([*keys, unswept], lambda places: _whole(sample, absorbed, places))
    weights = shared.once((scope, "weights"), lambda: sample.array("weights")) if sample.weights else None
    size = block_sizes.block_rows(len(keys) + 1)

    def blocks() -> Iterator[Block]:
        whole = Block(np.empty((sample.n, 0)), y, weights)
        return (whole.at(slice(start, min(start + size, sample.n))) for start in range(0, sample.n, size))

    return SweptColumns(blocks, lambda block: side_by_side(*(column[block.rows] for column in columns)))


def _whole(sample: Sample, absorbed: Absorbed, places: list[int]) -> list[Array]:
    """The swept columns at these places, for every row. The place after the last is y as it was."""
    whole, dummies = [np.empty(sample.n) for _ in places], absorbed.dummies
    effects = {
        at: [each[:, at].copy() for each in absorbed.values] for at in places if at < len(absorbed.noise)
    }

    def fill(block: Block) -> None:
        columns = block.columns
        for at, column in zip(places, whole, strict=True):
            if at in effects:
                column[block.rows] = block.weighted(columns[at] - spread(dummies, effects[at], block.rows))
            else:
                column[block.rows] = columns[-1]

    list(in_parallel(fill, sample.blocks()))
    return whole

"""Summaries of any number of rows, in one pass and flat memory, so a chart does not grow with n."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

import report
from report.modeling.blocks import Array
from report.modeling.model import FittedBlock

#: A seeded sample this large stands in for the rows where a chart needs them sorted.
SORTED_ROWS = 100_000
_BATCH = 2**16
_FINEST = 2.0**-40
_SPAN, _MOST_NEIGHBOURS = 2 / 3, 1000


class Grid:
    """Counts of points in cells, whose range need not be known beforehand.

    Cells are a power of two wide, and begin at its multiples. When points fall outside, the cells merge
    exactly, so the result does not depend on how the points were split into blocks.
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self.shape = shape
        self.low, self.high = np.full(2, np.inf), np.full(2, -np.inf)
        self.width, self.first = np.ones(2), np.zeros(2)
        #: For each cell: the count, the sum of x and the sum of y.
        self.totals = np.zeros((3, shape[0] * shape[1]))

    def add(self, x: Array, y: Array) -> None:
        if not len(x):
            return
        low, high = np.minimum(self.low, [x.min(), y.min()]), np.maximum(self.high, [x.max(), y.max()])
        if (low < self.low).any() or (high > self.high).any():
            self._cover(low, high)
        self._count(x, y, (None, x, y))

    def occupied(self) -> tuple[Array, Array, Array]:
        """The lower corner of each cell that has points, and its totals."""
        cells = np.flatnonzero(self.totals[0])
        across, up = np.divmod(cells, self.shape[1])
        return (
            (self.first[0] + across) * self.width[0],
            (self.first[1] + up) * self.width[1],
            self.totals[:, cells],
        )

    def column_means(self) -> tuple[Array, Array, Array]:
        """The mean x, the mean y and the count of each column of cells that has points."""
        totals = self.totals.reshape(3, *self.shape).sum(axis=2)
        counts, x, y = totals[:, totals[0] > 0]
        return x / counts, y / counts, counts

    def _cover(self, low: Array, high: Array) -> None:
        x, y, totals = self.occupied()
        x, y = x + self.width[0] / 2, y + self.width[1] / 2
        least = np.maximum(np.maximum(-low, high) * _FINEST, 1e-300)
        self.width = 2.0 ** np.ceil(np.log2(np.maximum((high - low) / (np.array(self.shape) - 2), least)))
        self.low, self.high, self.first = low, high, np.floor(low / self.width)
        self.totals = np.zeros_like(self.totals)
        self._count(x, y, list(totals))

    def _count(self, x: Array, y: Array, amounts: Sequence[Array | None]) -> None:
        across = np.floor(x / self.width[0]) - self.first[0]
        cells = (across * self.shape[1] + (np.floor(y / self.width[1]) - self.first[1])).astype(np.intp)
        for total, amount in zip(self.totals, amounts, strict=True):
            total += np.bincount(cells, amount, len(total))


def chosen_positions(n: int, size: int) -> np.ndarray:
    """All of n rows, or the same random `size` of them every time, in order."""
    return np.arange(n) if n <= size else np.sort(np.random.default_rng(0).choice(n, size, replace=False))


def thinned(blocks: Iterable[Sequence[Array]], n: int, size: int) -> Array:
    """The blocks' columns at the `chosen_positions`, one to a row of the result."""
    positions, start, parts = chosen_positions(n, size), 0, []
    for columns in blocks:
        low, high = np.searchsorted(positions, [start, start + len(columns[0])])
        parts.append([column[positions[low:high] - start] for column in columns])
        start += len(columns[0])
    return np.concatenate(parts, axis=1)


def batches(frame: pl.LazyFrame) -> Iterator[list[Array]]:
    """A frame's columns as arrays, some rows at a time."""
    for batch in frame.collect_batches(chunk_size=_BATCH):
        yield [column.to_numpy() for column in batch]


def beside(model: report.Model, expr: pl.Expr) -> Iterator[tuple[FittedBlock, Array]]:
    """The model's blocks, each with an expression's values on its rows. A missing value is NaN."""
    runs, held = batches(model.sample.select(expr.alias("#value"))), np.empty(0)
    for block in model.blocks():
        while len(held) < len(block.y):
            held = np.concatenate([held, next(runs)[0]])
        yield block, held[: len(block.y)]
        held = held[len(block.y) :]


def local_line(x: Array, y: Array, counts: Array, at: Array) -> Array:
    """Cleveland's lowess without its robustness steps: tricube weights on the nearest two thirds.

    A large sample can look closer, and takes the nearest thousand. Each x stands for `counts` rows.
    """
    gaps = x - at[:, None]
    order = np.argsort(np.abs(gaps), axis=1)
    wanted = min(math.floor(_SPAN * counts.sum() + 1e-9), _MOST_NEIGHBOURS)
    nearest = np.maximum((np.cumsum(counts[order], axis=1) < wanted).sum(axis=1), 4)
    rows = np.arange(len(at))
    with np.errstate(divide="ignore", invalid="ignore"):
        distances = np.abs(gaps / gaps[rows, order[rows, nearest]][:, None])
        weights = counts * np.clip(1 - distances**3, 0, None) ** 3
        weights /= weights.sum(axis=1, keepdims=True)
        centre = (weights * gaps).sum(axis=1)
        centred = gaps - centre[:, None]
        spread = (weights * centred**2).sum(axis=1)
        slope = np.where(spread > 1e-12 * np.ptp(x) ** 2, (weights * centred) @ y / spread, 0)
    return np.asarray(weights @ y - slope * centre)


@dataclass(frozen=True)
class BinnedMeans:
    """For each bin: the means of x and y, the standard error of the mean of y, and the rows."""

    x: Array
    y: Array
    std_error: Array
    counts: Array


def binned_means(x: Array, y: Array, weights: Array, cuts: Sequence[float] = ()) -> BinnedMeans:
    """In about √n bins of equal count, at most 30. Equal values of x stay together.

    A bin ends at each of `cuts`, so that none mixes the two sides of a jump.
    """
    count = min(30, max(2, math.isqrt(len(x))))
    edges = np.quantile(x, np.linspace(0, 1, count + 1)[1:-1], method="lower")
    edges = np.union1d(np.delete(edges, [np.abs(edges - cut).argmin() for cut in cuts]), cuts)
    bins = np.unique(np.searchsorted(edges, x), return_inverse=True)[1]
    sizes, totals = np.bincount(bins).astype(float), np.bincount(bins, weights)
    mean_x, mean_y = (np.bincount(bins, weights * values) / totals for values in (x, y))
    squares = np.bincount(bins, np.square(weights * (y - mean_y[bins])))
    with np.errstate(divide="ignore", invalid="ignore"):
        return BinnedMeans(mean_x, mean_y, np.sqrt(squares * sizes / (sizes - 1)) / totals, sizes)

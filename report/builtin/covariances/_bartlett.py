"""The middle of a sandwich whose scores are autocorrelated."""

import numpy as np

import report
from report.kits.stats import Array, Order

_CELLS_AT_ONCE = 2**19


def bartlett_meat(sandwich: report.Sandwich, order: Order, width: int) -> Array:
    """Σ (1 − |t − u| / width) sₜsᵤ' over rows nearer than `width`, in a time that does not grow with it.

    Two rows share width − |t − u| windows of `width` periods. So this is the sum, over all windows, of the
    outer product of the window's total score, divided by `width`.
    """
    k, positions = len(sandwich.bread), order.positions
    running = np.zeros((sandwich.n + 1, k))
    for rows, scores in sandwich.scores():
        running[1:][rows] = running[rows.start] + scores.cumsum(axis=0)
    # A window's total changes only where a row enters or leaves it.
    changes = np.sort(np.concatenate([positions, positions + width]), kind="stable")
    windows = np.diff(changes)
    ends, windows = changes[:-1][windows > 0], windows[windows > 0]
    meat, step = np.zeros((k, k)), _CELLS_AT_ONCE // k + 1
    for part in (slice(start, start + step) for start in range(0, len(ends), step)):
        last, first = (np.searchsorted(positions, ends[part] - back, side="right") for back in (0, width))
        totals = (running[last] - running[first]) * np.sqrt(windows[part, None])
        meat += totals.T @ totals
    return meat / width

"""QR of a matrix whose columns are mostly one factor's indicators.

No two indicators share a row, so they are orthogonal already. What is left to factor is the other columns,
less their projections on those. The work for a row then does not grow with the square of the levels.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from report.modeling.blocks import Array
from report.modeling.matrices import LARGE

#: With more other columns than this share, a dense QR is as quick.
_MOST_OTHERS = 0.25
#: To rotate more columns than this to the front costs as much as to factor the whole triangle again.
_MOST_MOVED = 64


@dataclass(frozen=True)
class IndicatorTriangle:
    """The sparse triangle R of some rows, with the columns turned so that the one at `start` is first.

    Each column was first reduced by its `shifts` times column 0, which is mostly the constant. A column that
    is far from zero then loses no digits in the long chain of rotations that turns the columns back.
    """

    R: Any
    start: int
    shifts: Array

    @staticmethod
    def of(rows: Array, earlier: "IndicatorTriangle | None") -> "IndicatorTriangle | None":
        """Of these rows and the earlier ones. None if too few of their columns are indicators."""
        width = rows.shape[1]
        if width < LARGE or np.count_nonzero(rows) > _MOST_OTHERS * rows.size:
            return None
        from scipy import sparse

        shifts = earlier.shifts if earlier else _shifts(rows)
        matrix = sparse.csr_array(rows.T).T.tocsr()
        matrix -= sparse.csr_array(rows[:, :1]) @ sparse.csr_array(shifts[None, :])
        if earlier:
            matrix = sparse.vstack([matrix, earlier.R[:, np.roll(np.arange(width), earlier.start)]], "csr")
        start, stop = _longest_run_apart(matrix)
        if width - (stop - start) > _MOST_OTHERS * width:
            return None
        indicators, others = matrix[:, start:stop], matrix[:, np.r_[stop:width, :start]].toarray()
        with np.errstate(over="ignore", invalid="ignore"):
            norms = np.sqrt(indicators.power(2).sum(axis=0))
            orthonormal = indicators @ sparse.diags_array(1 / np.where(norms > 0, norms, 1))
            projections = orthonormal.T @ others
            rest = np.linalg.qr(others - orthonormal @ projections, mode="r")
        parts = [[sparse.diags_array(norms), sparse.csr_array(projections)], [None, sparse.csr_array(rest)]]
        R = sparse.block_array(parts, format="csr")
        R.resize((width, width))
        return IndicatorTriangle(R, start, shifts)

    def dense(self) -> Array:
        """The triangle with the columns in their own order."""
        from scipy import linalg

        R, moved = self.R.toarray(order="F"), self.start
        if moved > _MOST_MOVED:
            R = np.linalg.qr(np.roll(R, moved, axis=1), mode="r")
        elif moved:
            Q = np.eye(len(R), order="F")
            R = linalg.qr_insert(Q, R[:, :-moved], R[:, -moved:], 0, "col", None, True, False)[1]
        R[0] += R[0, 0] * self.shifts
        return np.asarray(R)


def _shifts(rows: Array) -> Array:
    """The coefficient on column 0 of each later column that has no zero, and 0 for the others."""
    first, is_full = rows[:, 0], rows.all(axis=0) & (np.arange(rows.shape[1]) > 0)
    with np.errstate(all="ignore"):
        shifts = first @ rows / (first @ first)
    return np.where(is_full & np.isfinite(shifts), shifts, 0)


def _longest_run_apart(matrix: Any) -> tuple[int, int]:
    """The ends of the longest run of columns in which no row has two values."""
    matrix.sort_indices()
    width, columns = matrix.shape[1], matrix.indices.astype(np.intp)
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    is_followed = rows[:-1] == rows[1:]
    stops = np.full(width, width)
    np.minimum.at(stops, columns[:-1][is_followed], columns[1:][is_followed])
    stops = np.minimum.accumulate(stops[::-1])[::-1]
    start = int(np.argmax(stops - np.arange(width)))
    return start, int(stops[start])

"""The least-squares kernel: QR of each block of [X y], stacked on the triangle of the blocks before it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from report.errors import ReportError
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.indicators import IndicatorTriangle
from report.modeling.matrices import inverse_upper, solve_upper
from report.modeling.threads import in_parallel

#: A column is collinear if what the earlier ones leave of it is this share of the terms that cancelled.
#: Rounding leaves about 1e-15; NIST's Filip, the hardest full-rank problem known to us, leaves 3e-10.
COLLINEAR = 1e-11
#: The same measure for the outcome: below it, the residuals are nothing but rounding.
PERFECT_FIT = 1e-14
_CACHE_CELLS = 2**14
_PANEL_COLUMNS = 32


def triangle_of(matrix: Array) -> Array:
    """R of the QR decomposition."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def condensed(matrix: Array) -> Array:
    """Fewer rows that have the same triangle. A narrow matrix factors fastest in slabs that fit the cache."""
    rows, columns = matrix.shape
    height = _CACHE_CELLS // columns
    if not rows > height >= 8 * columns:
        return matrix
    whole = rows - rows % height
    slabs = matrix[:whole].T.reshape(columns, -1, height).transpose(1, 2, 0)
    return np.concatenate([matrix[whole:], triangle_of(slabs).reshape(-1, columns)])


def stacked(R: Array | None, rows: Array) -> Array:
    """The square triangle of these rows and of those that gave R."""
    height, columns = rows.shape
    R = np.zeros((columns, columns)) if R is None else R
    if columns < _PANEL_COLUMNS or height * columns < _CACHE_CELLS:
        return triangle_of(np.concatenate([rows, R]))
    # Only this routine skips a triangle's zeros. It is up to three times as fast, but slow to import.
    from scipy.linalg.lapack import dtpqrt

    return np.asarray(dtpqrt(0, _PANEL_COLUMNS, R, rows)[0])


class Triangle:
    """The square triangle of all the rows that are added."""

    def __init__(self) -> None:
        self._dense: Array | None = None
        self._sparse: IndicatorTriangle | None = None

    def add(self, rows: Array) -> None:
        if self._dense is None and (sparse := IndicatorTriangle.of(rows, self._sparse)):
            self._sparse = sparse
        else:
            self._dense, self._sparse = stacked(self._so_far(), rows), None

    def result(self) -> Array:
        if (R := self._so_far()) is None:
            raise ValueError("there are no blocks to regress")
        return R

    def _so_far(self) -> Array | None:
        return self._sparse.dense() if self._sparse else self._dense


@dataclass(frozen=True)
class Regression:
    """Least squares on the columns in `kept`; the others were collinear with earlier ones.

    `basis` is R⁻¹, so (X'WX)⁻¹ is `basis @ basis.T`, and `X[:, kept] @ basis` is orthonormal under the
    weights. `explained[j]` is the sum of squares that column j adds to those before it.
    """

    coef: Array
    kept: list[int]
    basis: Array
    explained: Array
    ss_residual: float
    n: int

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def r_squared(self) -> float:
        """Centred, for a regression whose first column is the constant."""
        explained = float(self.explained[1:].sum())
        return explained / (explained + self.ss_residual) if explained else 0.0


def regress(blocks: Iterable[Block], noise: float = 0.0) -> Regression:
    """Weighted least squares in one pass, never forming X'X. `noise` is the error in each value."""

    def condense(block: Block) -> tuple[Array, int]:
        return condensed(block.weighted(side_by_side(block.X, block.y))), len(block.y)

    triangle, n = Triangle(), 0
    for rows, count in in_parallel(condense, blocks):
        triangle.add(rows)
        n += count
    R = triangle.result()
    return solve(R, n, np.full(len(R), noise * np.sqrt(n)))


def solve(R: Array, n: int, noise: Array | None = None) -> Regression:
    """Regress the last column of an upper triangle on the others.

    `noise` is the error, beyond rounding, that each column may carry from earlier steps.
    """
    with np.errstate(over="ignore"):
        norms = np.linalg.norm(R, axis=0)
    if not np.isfinite(norms).all():
        raise ReportError("the values are too large to square", "Rescale them with `derive`.")
    extra = np.zeros_like(norms) if noise is None else noise

    def negligible(share: float, column: int, coef: Array) -> float:
        error = share * norms + extra
        return float(error[column] + np.abs(coef) @ error[kept])

    R, columns = R.copy(), R.shape[1] - 1
    basis = np.zeros((columns, columns))
    kept = list(range(_independent(R[:columns, :columns], (COLLINEAR * norms + extra)[:-1], basis)))
    for column in range(len(kept), columns):
        rank = len(kept)
        earlier = basis[:rank, :rank] @ R[:rank, column]
        if np.linalg.norm(R[rank : column + 1, column]) > negligible(COLLINEAR, column, earlier):
            _reflect(R[rank : column + 1, column:])
            basis[: rank + 1, rank] = np.append(-earlier, 1) / R[rank, column]
            kept.append(column)
    rank = len(kept)
    coef = solve_upper(R[:rank, kept], R[:rank, -1])
    residual = float(np.linalg.norm(R[rank:, -1]))
    ss_residual = residual**2 if residual > negligible(PERFECT_FIT, -1, coef) else 0.0
    return Regression(coef, kept, basis[:rank, :rank], R[:rank, -1] ** 2, ss_residual, n)


def _independent(R: Array, errors: Array, basis: Array) -> int:
    """How many columns come before the first that may be collinear. It fills in their part of `basis`.

    This is the test that `solve` makes of one column, divided by the diagonal and made of all at once.
    """
    count = _leading(np.abs(R.diagonal()) > errors)
    with np.errstate(all="ignore"):
        inverse = inverse_upper(R[:count, :count])
        count = _leading(errors[:count] @ np.abs(inverse) < 1)
    basis[:count, :count] = inverse[:count, :count]
    return count


def _leading(is_true: NDArray[np.bool_]) -> int:
    return len(is_true) if is_true.all() else int(is_true.argmin())


def _reflect(part: Array) -> None:
    """Clear the first column below its top, where dropped columns have left a bulge (Householder)."""
    if len(part) > 1:
        mirror = part[:, 0].copy()
        mirror[0] += np.copysign(np.linalg.norm(mirror), mirror[0])
        part -= np.outer(mirror, mirror @ part) * (2 / (mirror @ mirror))
        part[1:, 0] = 0

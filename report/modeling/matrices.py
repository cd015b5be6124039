"""Products and solutions that skip zeros, for the models of thousands of terms that a large factor gives.

Small matrices go to numpy, which is quick enough and spares the import of scipy's linear algebra.
"""

import numpy as np

from report.modeling.blocks import Array

#: From this many columns, work that is cubic in them outweighs everything else.
LARGE = 256
#: A sparse product does this share of a dense one's multiplications in the same time.
_SPARSE = 0.02


def product(left: Array, right: Array) -> Array:
    """left @ right for matrices, which is quick if either is large and mostly zeros."""
    if min(*left.shape, *right.shape) >= LARGE:
        from scipy import sparse

        if np.count_nonzero(left) < _SPARSE * left.size:
            return np.asarray(sparse.csr_array(left) @ right)
        if np.count_nonzero(right) < _SPARSE * right.size:
            return np.asarray(left @ sparse.csc_array(right))
    return left @ right


def is_upper(matrix: Array) -> bool:
    return not np.tril(matrix, -1).any()


def solve_upper(triangle: Array, right: Array) -> Array:
    """triangle⁻¹ @ right, for an upper triangle."""
    if len(triangle) < LARGE:
        return np.asarray(np.linalg.solve(triangle, right), dtype=float)
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(triangle, right, check_finite=False))


def inverse_upper(triangle: Array) -> Array:
    """Of a triangle that has no zero on its diagonal."""
    if len(triangle) < LARGE:
        return np.asarray(np.linalg.inv(triangle), dtype=float)
    from scipy.linalg.lapack import dtrtri

    return np.asarray(dtrtri(triangle)[0])


def inverse_form(matrix: Array, vector: Array, singular: float) -> float | None:
    """v' M⁻¹ v for a symmetric M, or None if its least eigenvalue is under that share of its greatest."""
    if len(matrix) < LARGE:
        values = np.linalg.eigvalsh(matrix)
        if values[0] <= singular * max(values[-1], singular):
            return None
        return float(vector @ np.linalg.solve(matrix, vector))
    from scipy.linalg import lapack

    factor, failed = lapack.dpotrf(matrix)
    if failed or lapack.dpocon(factor, max(np.linalg.norm(matrix, 1), singular))[0] <= singular:
        return None
    return float(vector @ lapack.dpotrs(factor, vector)[0])

from collections.abc import Iterator

import numpy as np

import report
from report.builtin.diagnostics._panel import declared_units, has_period_effects
from report.kits.stats import Array, require_residuals, weighted_residuals, z_test

#: In an unbalanced panel each pair of units is worked out apart.
MAX_UNBALANCED_UNITS = 30_000
_PAIRS_AT_ONCE = 2**17
#: Residuals that vary by less than this share of their size are constant, and have no correlation.
_CONSTANT = 1e-10


@report.test
def pesaran_cd(model: report.Model) -> report.TestResult:
    """Pesaran's CD test that the errors of different units are uncorrelated in the same period.

    It adds up the correlations of the residuals of every pair of units, over the periods that both have.

    Example:
        tests:
          - pesaran_cd
    """
    sample, units = model.sample, declared_units(model.sample)
    require_residuals(model)
    periods = np.unique(sample.timeline()["period"].to_numpy(), return_inverse=True)[1]
    shape = (units.count, int(periods.max()) + 1)
    is_balanced = shape[0] * shape[1] == sample.n
    if not is_balanced and units.count > MAX_UNBALANCED_UNITS:
        raise report.NotApplicable(report.Phrase("panels.pesaran_cd.too_many", limit=MAX_UNBALANCED_UNITS))
    residuals = weighted_residuals(model)
    wide, present = np.zeros(shape), np.zeros(shape)
    wide[units.codes, periods] = residuals - (np.bincount(units.codes, residuals) / units.sizes)[units.codes]
    present[units.codes, periods] = 1
    total, pairs = _balanced(wide) if is_balanced else np.sum(list(_by_pairs(wide, present)), axis=0)
    if not pairs:
        raise report.NotApplicable(report.Phrase("panels.pesaran_cd.no_pairs"))
    return z_test(
        total / np.sqrt(pairs),
        title=report.Phrase("panels.pesaran_cd.title"),
        null=report.Phrase("panels.pesaran_cd.null"),
        note=report.Phrase("panels.pesaran_cd.period_effects") if has_period_effects(sample) else "",
    )


def _balanced(wide: Array) -> tuple[float, float]:
    """Σ √T·ρ over pairs, and their count. All the correlations add up to the square of one sum."""
    norms = np.linalg.norm(wide, axis=1)
    varies = norms > _CONSTANT * norms.max()
    total, count = (wide[varies] / norms[varies, None]).sum(axis=0), int(varies.sum())
    return np.sqrt(wide.shape[1]) * (total @ total - count) / 2, count * (count - 1) / 2


def _by_pairs(wide: Array, present: Array) -> Iterator[tuple[float, float]]:
    """The same, for a few units at a time with all that follow them."""
    squares, step = np.square(wide), _PAIRS_AT_ONCE // len(wide) + 1
    for start in range(0, len(wide), step):
        own, rest = slice(start, start + step), slice(start, None)
        shared = np.maximum(present[own] @ present[rest].T, 1)
        first, second = wide[own] @ present[rest].T, present[own] @ wide[rest].T
        sizes = squares[own] @ present[rest].T, present[own] @ squares[rest].T
        spreads = (sizes[0] - first**2 / shared) * (sizes[1] - second**2 / shared)
        usable = np.triu((shared > 1) & (spreads > _CONSTANT * sizes[0] * sizes[1]), 1)
        products = wide[own] @ wide[rest].T - first * second / shared
        yield float(products[usable] @ np.sqrt(shared[usable] / spreads[usable])), usable.sum()

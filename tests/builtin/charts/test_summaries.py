import numpy as np
import pytest
from pytest import approx
from statsmodels.nonparametric.smoothers_lowess import lowess

from report.kits.charts.summaries import Grid, binned_means, local_line, thinned


def filled(x, y, pieces):
    grid = Grid((20, 12))
    for across, up in zip(np.array_split(x, pieces), np.array_split(y, pieces), strict=True):
        grid.add(across, up)
    return grid


@pytest.mark.parametrize(("offset", "spread"), [(0, 1), (1e9, 1e-2), (0, 1e-12), (-5, 1e15)])
def test_cells_hold_numpys_counts_however_the_points_arrive(offset, spread):
    x, y = offset + spread * np.random.default_rng(1).standard_t(3, (2, 3000))
    x[:5] = offset  # The first blocks have no range at all.
    whole, piecemeal = filled(x, y, 1), filled(x, y, 1000)
    edges = [(whole.first[at] + np.arange(size + 1)) * whole.width[at] for at, size in enumerate(whole.shape)]
    expected = np.histogram2d(x, y, edges)[0].ravel()
    assert expected.sum() == 3000
    assert whole.totals[0].tolist() == piecemeal.totals[0].tolist() == expected.tolist()


def test_the_trend_is_statsmodels_lowess():
    x, noise = np.random.default_rng(2).normal(size=(2, 200))
    y, at = np.sin(x) + noise, np.linspace(-2, 2, 9)
    assert local_line(x, y, np.ones(200), at) == approx(lowess(y, x, it=0, xvals=at))


def test_thinning_does_not_depend_on_the_blocks():
    values = np.arange(1000.0)
    first, second = (thinned(([part] for part in np.array_split(values, k)), 1000, 50) for k in (1, 37))
    assert first.tolist() == second.tolist()
    assert len(set(first[0])) == 50


def test_a_bin_keeps_equal_values_together_and_has_its_means_error():
    x, y = np.repeat([0.0, 1.0], [30, 70]), np.random.default_rng(3).normal(size=100)
    bins = binned_means(x, y, np.ones(100))
    assert bins.counts.tolist() == [30, 70]
    assert (bins.y[0], bins.std_error[0]) == approx((y[:30].mean(), y[:30].std(ddof=1) / 30**0.5))


def test_no_bin_mixes_the_two_sides_of_a_cut():
    x = np.arange(100.0)
    bins = binned_means(x, (x > 43).astype(float), np.ones(100), cuts=[43])
    assert set(bins.y) == {0, 1}
    assert len(bins.x) == 10

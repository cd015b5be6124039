"""Expected values are R's, unless a test names another source."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import report
from report.builtin.diagnostics._series_tests import (
    df_gls_test,
    kpss_p_value,
    kpss_test,
    phillips_perron_test,
)
from report.builtin.diagnostics.qlr import sup_p_value
from report.kits.series import model_series, reduced_rank
from report.kits.stats.order import file_order

DATA = "dataset: {path: DATA/us_macro.csv, time: quarter}\n"


def test_unit_root_statistics_are_urcas(macro, from_r):
    steps = {"kpss": ("kpss", {}), "pp": ("phillips_perron", {}), "gls": ("df_gls", {"lags": 3})}
    tests = [
        {name: {**options, "trend": bool(end), "id": key + end}}
        for key, (name, options) in steps.items()
        for end in ("", "_trend")
    ]
    for test in macro("unemp ~ 1", tests=tests).tests:
        assert test.statistic == approx(from_r["tests"][test.id])


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_adf_chooses_its_lags_as_statsmodels_does(macro, criterion):
    from statsmodels.tsa.stattools import adfuller

    model = macro("tbill ~ 1", tests=[{"adf": {"lags": criterion, "max_lags": 12}}])
    expected = adfuller(model.whole("y"), 12, autolag=criterion, result_object=False)
    assert (model.tests[0].statistic, model.tests[0].p_value) == approx(expected[:2])


@pytest.mark.parametrize(("trend", "points"), [(False, (0.347, 0.463, 0.739)), (True, (0.119, 0.146, 0.216))])
def test_kpss_p_values_match_the_published_critical_values(trend, points):
    """Table 1 of Kwiatkowski, Phillips, Schmidt and Shin (1992), which was simulated."""
    assert [kpss_p_value(each, trend=trend) for each in points] == approx([0.1, 0.05, 0.01], rel=0.06)


@pytest.mark.parametrize("trend", [False, True])
def test_the_tests_of_a_column_have_their_stated_size(macro, trend):
    own = model_series(macro("unemp ~ 1").sample)
    noise = np.random.default_rng(2).normal(size=(400, 500, 1))
    walks, still = (
        [replace(own, values=each, order=file_order(500)) for each in v]
        for v in (noise.cumsum(axis=1), noise)
    )
    for results in (
        [df_gls_test(each, 0, None, trend=trend) for each in walks],
        [phillips_perron_test(each, None, trend=trend) for each in walks],
        [kpss_test(each, None, trend=trend) for each in still[:200]],
    ):
        assert np.mean([each.p_value < 0.05 for each in results]) == approx(0.05, abs=0.035)


def test_stability_tests_are_strucchanges(macro, from_r):
    """Its p-value for the largest F is Hansen's approximation."""
    tests, r = ["qlr", "cusum", {"cusum": {"method": "ols"}}], from_r["stability"]
    qlr, recursive, ols = macro("diff(log(consumption)) ~ diff(log(dpi))", tests=tests).tests
    assert qlr.statistic == approx(r["qlr"][0])
    assert qlr.p_value == approx(r["qlr"][1], abs=0.03)
    assert [recursive.statistic, recursive.p_value, ols.statistic, ols.p_value] == approx(
        r["cusum"] + r["ols"], rel=1e-4
    )
    [robust] = macro("unemp ~ tbill", se="hc1", tests=[{"qlr": {"terms": "tbill"}}]).tests
    assert robust.statistic == approx(from_r["tests"]["robust_qlr"])


@pytest.mark.parametrize("q", [1, 3, 10])
def test_the_largest_of_many_chi_squares_has_its_stated_size(q):
    n, shares = 100, np.arange(15, 86) / 100
    walks = np.random.default_rng(0).normal(size=(4000, n, q)).cumsum(axis=1) / np.sqrt(n)
    bridges = walks[:, 14:85] - shares[:, None] * walks[:, -1:]
    largest = (np.square(bridges).sum(axis=2) / (shares * (1 - shares))).max(axis=1)
    assert sup_p_value(np.quantile(largest, 0.95), q, shares, n) == approx(0.05, abs=0.01)


@pytest.mark.parametrize("terms", ["constant", "restricted_constant", "restricted_trend"])
def test_johansens_test_has_its_stated_size(terms):
    steps = np.random.default_rng(1).normal(0.5 * (terms != "restricted_constant"), size=(500, 300, 2))
    p_values = [
        reduced_rank(each.cumsum(axis=0), file_order(300), 0, terms).tests()["p_value"][0] for each in steps
    ]
    assert np.mean(np.array(p_values) < 0.05) == approx(0.05, abs=0.025)


def test_the_tests_of_an_autoregression(macro, from_r):
    box, arch = macro("unemp ~ lag(unemp, 1:2)", tests=[{"ljung_box": 8}, "arch_lm"]).tests
    [granger] = macro("unemp ~ lag(unemp, 1:2) + lag(tbill, 1:2)", tests=[{"granger": "tbill"}]).tests
    r = from_r["ar"]
    assert [box.statistic, box.p_value, arch.statistic] == approx([*r["ljung_box"], r["arch_lm"]])
    assert [granger.statistic, granger.p_value] == approx(r["granger"])


def test_columns_are_examined_without_a_model(document, from_r):
    outputs = "outputs: [correlogram: {columns: tbill, lags: 5, table: true}, unit_roots: [unemp, log(gdp)]]"
    correlations, roots = (
        each for each in document(DATA + outputs).elements if isinstance(each, report.Table)
    )
    assert [row[at].value for at in (1, 2) for row in correlations.rows] == approx(
        from_r["ar"]["acf"] + from_r["ar"]["pacf"]
    )
    assert [roots.rows[0].cells[at].value for at in (5, 7)] == approx(
        [from_r["tests"][key] for key in ("pp", "kpss")]
    )
    assert [row.cells[-1] for row in roots.rows[2:]] == ["A unit root", "Stationarity"]

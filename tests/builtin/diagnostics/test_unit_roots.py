"""Expected values are statsmodels'."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from statsmodels.tsa import adfvalues, stattools

from report.builtin.diagnostics import _mackinnon

DATA = Path(__file__).parents[3] / "specs" / "data"
MACRO = pl.read_csv(DATA / "us_macro.csv")
SPEC = "dataset: {path: 'DATA/us_macro.csv', time: quarter}\nmodels:\n  m: "
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


def adfuller(values, lags, regression="c"):
    return stattools.adfuller(np.asarray(values), lags, regression, autolag=None)


@pytest.mark.parametrize(
    ("options", "values", "lags", "regression"),
    [
        ("{}", MACRO["unemp"], 5, "c"),
        ("{column: log(gdp), lags: 0, trend: true}", MACRO["gdp"].log(), 0, "ct"),
        ("{column: diff(tbill), lags: 3}", MACRO["tbill"].diff()[1:], 3, "c"),
    ],
)
def test_adf_uses_every_value_although_the_model_loses_a_row(results, options, values, lags, regression):
    spec = f"{SPEC}{{formula: unemp ~ lag(gdp), tests: [adf: {options}]}}"
    [test] = results(spec).models["m"].tests
    expected = adfuller(values, lags, regression)
    assert (test.statistic, test.p_value) == pytest.approx((expected[0], expected[1]), rel=1e-8, abs=0)
    assert f"−{-expected[4]['5%']:.2f}" in test.note


def test_adf_keeps_to_the_subset_and_to_each_group(results):
    spec = """
        dataset: {path: DATA/us_macro.csv, time: quarter}
        transforms: [derive: {late: year(quarter) >= 1980}]
        models:
          part: {formula: tbill ~ 1, subset: late, tests: [adf: {lags: 1}]}
          each: {formula: tbill ~ 1, by: late, tests: [adf: {lags: 1}]}
    """
    early, late = (adfuller(part, 1, "c")[0] for part in (MACRO["tbill"][:120], MACRO["tbill"][120:]))
    found = [model.tests[0].statistic for model in results(spec).models.values()]
    assert found == pytest.approx([late, early, late])


def test_adf_takes_one_unit_of_a_panel(results):
    spec = """
        dataset: {path: DATA/investment.csv, time: year, unit: firm}
        models: {m: {formula: invest ~ value, by: firm, tests: [adf: {lags: 1}]}}
    """
    values = pl.read_csv(DATA / "investment.csv").filter(firm="IBM")["invest"]
    assert results(spec).models["m[IBM]"].tests[0].statistic == pytest.approx(adfuller(values, 1)[0])


def test_adf_takes_no_difference_across_a_gap(results):
    values = np.random.default_rng(0).normal(size=40).cumsum()
    spec = "dataset: {path: data.parquet, time: t}\nmodels: {m: {formula: y ~ 1, tests: [adf: {lags: 0}]}}"
    [test] = results(spec, {"t": [*range(20), *range(25, 45)], "y": values}).models["m"].tests
    (slope, _), vcov = np.polyfit(np.delete(values[:-1], 19), np.delete(np.diff(values), 19), 1, cov=True)
    assert test.statistic == pytest.approx(slope / vcov[0, 0] ** 0.5)


@pytest.mark.parametrize(("extra", "trend"), [("", "c"), (" + t", "ct")])
def test_engle_granger_counts_its_series_and_finds_a_trend(results, extra, trend):
    spec = f"""
        dataset: {{path: data.parquet, time: t}}
        models: {{m: {{formula: consumption ~ dpi + tbill{extra}, tests: [engle_granger: 2]}}}}
    """
    [test] = results(spec, MACRO.with_row_index("t")).models["m"].tests
    y, X = MACRO["consumption"].to_numpy(), MACRO["dpi", "tbill"].to_numpy()
    expected = stattools.coint(y, X, trend, maxlag=2, autolag=None)
    assert (test.statistic, test.p_value) == pytest.approx((expected[0], expected[1]), rel=1e-8)


@pytest.mark.parametrize("series", range(1, 7))
@pytest.mark.parametrize("regression", ["c", "ct"])
def test_every_response_surface(series, regression):
    trend = regression == "ct"
    for tau in np.arange(-12, 0.5, 0.25):
        expected = adfvalues.mackinnonp(tau, regression, series)
        assert _mackinnon.p_value(tau, series, trend=trend) == pytest.approx(expected, rel=1e-9, abs=0)
    assert 0 < _mackinnon.p_value(-100, series, trend=trend) < 1e-20
    expected = adfvalues.mackinnoncrit(series, regression, 30)[1]
    assert _mackinnon.critical_value(series, 30, trend=trend) == pytest.approx(expected)

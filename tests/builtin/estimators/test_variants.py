"""Variants that textbooks ask for. The numbers are R's, from tests/references/variants.R."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import special

import report
from report.kits.series.cointegration import trace_p_value

ROOT = Path(__file__).parents[3]
R = json.loads((ROOT / "tests/references/variants.json").read_text("utf-8"))
BOATS, MACRO, POUND, WOMEN = (
    pl.read_csv(ROOT / f"specs/data/{name}.csv")
    for name in ("boating", "us_macro", "mark_pound", "married_women")
)


def assert_matches(fit, wanted, rel=1e-6):
    assert fit.tidy()["estimate"].to_list() == approx(wanted["estimate"], rel=rel)
    assert fit.tidy()["std_error"].to_list() == approx(wanted["error"], rel=rel)


@pytest.mark.parametrize("term", ["userfee", 'I(userfee == "no")'])
def test_a_dummy_that_settles_the_hurdle_gives_the_limit_of_pscls_fit(term):
    fit = report.fit(f"trips ~ quality + {term}", BOATS, estimator="hurdle", tests=["likelihood_ratio"])
    if term == "userfee":
        assert_matches(fit, R["hurdle"], rel=1e-3)
    predicted = fit.predict({"quality": [0, 0], "userfee": ["no", "yes"]})
    assert predicted["fit"].to_list() == approx(R["hurdle"]["prediction"], rel=1e-3)
    assert fit.glance()["aic"][0] == approx(R["hurdle"]["aic"])
    statistic, df = R["hurdle"]["ratio"]
    assert fit.tests()["statistic"][0] == approx(statistic)
    assert np.log(fit.tests()["p_value"][0]) == approx(np.log(special.chdtrc(df, statistic)))


def test_rows_that_never_pass_the_hurdle_change_nothing_and_are_predicted_as_zero(one_model):
    data = BOATS.with_columns(banned=(pl.col("trips") == 0) & (pl.col("income") > 6))
    model = one_model(data, "trips ~ quality + banned", estimator="hurdle")
    others = one_model(data.filter(~pl.col("banned")), "trips ~ quality", estimator="hurdle")
    assert model.coef == approx(others.coef)
    predicted = model.predict(np.array([[1.0, 2, 1]]))
    assert [predicted.fit[0], predicted.conf_low[0], predicted.conf_high[0]] == [0, 0, 0]
    assert [caution.key for caution in model.fit.cautions] == ["limited.caution.never"]


@pytest.mark.parametrize(
    ("estimator", "top"),
    [("tobit", np.inf), ({"tobit": {"upper": 2000}}, 2000), ("hurdle", np.inf), ("zero_inflated", np.inf)],
)
def test_the_interval_of_a_limited_prediction_stays_within_the_limits(estimator, top):
    data = WOMEN.with_columns(hours=pl.col("hours") // (1 if "tobit" in estimator else 200))
    fit = report.fit("hours ~ youngkids", data, estimator=estimator, tests=[])
    found = fit.predict({"youngkids": [-8, 0, 8]})
    assert ((found["conf_low"] > 0) & (found["conf_low"] < found["fit"])).all()
    assert ((found["conf_high"] > found["fit"]) & (found["conf_high"] < top)).all()


def test_the_interval_of_a_median_duration_is_that_of_its_log():
    data = WOMEN.filter(pl.col("hours") > 0)
    fit = report.fit("hours ~ 1", data, estimator={"duration": "lognormal"}, tests=[])
    ends = ["conf_low", "conf_high"]
    assert fit.predict({"age": [30]}).select(ends).row(0) == approx(np.exp(fit.tidy().select(ends).row(0)))


def test_quasi_errors_are_those_of_quasipoisson():
    assert_matches(report.fit("trips ~ quality + ski", BOATS, estimator="poisson", se="quasi"), R["quasi"])
    with pytest.raises(report.ReportError, match="for Poisson models"):
        report.fit("ski ~ quality", BOATS, estimator="logit", se="quasi")


def test_a_system_with_the_degrees_of_freedom_correction_is_systemfits_default():
    equations = ["consumption ~ dpi", "unemp ~ tbill + gdp"]
    assert_matches(report.fit(equations, MACRO, estimator={"sur": {"df_correction": True}}), R["sur"])


def test_a_system_is_titled_by_all_its_outcomes_and_shows_no_marginal_effects(tmp_path):
    system = {"formula": ["consumption ~ dpi", "unemp ~ tbill"], "estimator": "sur"}
    models = {"first": system, "second": system | {"formula": ["consumption ~ gdp", "unemp ~ tbill"]}}
    report.run({"models": models}, data=MACRO).save(page := tmp_path / "system.html")
    assert "<title>Regression analysis of consumption and unemp<" in page.read_text("utf-8")
    assert "marginal effect" not in page.read_text("utf-8").lower()


def test_garch_with_a_mean_of_zero_matches_fgarch():
    fit = report.fit("change ~ 1", POUND, time="day", estimator={"garch": {"constant": False}}, forecast=2)
    assert fit.tidy()["estimate"].to_list() == approx(R["garch"], rel=1e-3)
    assert fit.table("forecast")["fit"].to_list() == [0, 0]


def test_nested_curves_have_the_f_of_anova():
    start = {"a": 0, "b": 1, "g": 1}
    curve = {"formula": "consumption ~ a + b * dpi^g", "estimator": {"nls": {"start": start}}}
    models = {"line": "consumption ~ dpi", "power": curve | {"tests": [{"nested": "line"}]}}
    assert report.run({"models": models}, data=MACRO)["power"].tests()["statistic"][0] == approx(R["curves"])


def test_tests_on_sorted_rows_match_lmtest():
    tests = [
        {"goldfeld_quandt": {"order_by": "gdp", "omit": 41}},
        "rainbow",
        {"rainbow": {"order_by": "gdp", "share": 0.3, "center": 0.4}},
        "harvey_collier",
    ]
    found = report.fit("unemp ~ tbill", MACRO, time="quarter", tests=tests).tests()
    assert found.select("statistic", "p_value").to_numpy() == approx(np.array(R["tests"]), rel=1e-6)


def test_johansens_p_values_agree_with_published_critical_values_in_every_dimension():
    from statsmodels.tsa.coint_tables import c_sjt

    trends = np.arange(1, 13)
    for place, level in enumerate([0.1, 0.05, 0.01]):
        values = np.array([c_sjt(m, 0)[place] for m in trends])
        assert trace_p_value(values, trends, "constant") == approx(level, abs=0.0025)
    # Osterwald-Lenum simulated 400 periods, so urca's values are up to 3.5% below the limiting ones.
    for case, values in R["johansen"].items():
        assert (trace_p_value(np.array(values) * 0.985, trends[:11], case) > 0.05).all()
        assert (trace_p_value(np.array(values) * 1.04, trends[:11], case) < 0.05).all()


def test_the_robust_qlr_test_holds_its_size_in_a_short_series():
    """By its limiting distribution it rejects about two in five of these series."""
    count, n, rng = 25, 40, np.random.default_rng(0)
    data = pl.DataFrame(rng.normal(size=(count * n, 3)), ["y", "a", "b"]).with_columns(
        g=np.repeat(np.arange(count), n), t=np.tile(np.arange(n), count)
    )
    model = {"formula": "y ~ a + b", "by": "g", "se": "robust", "tests": [{"qlr": {"draws": 99}}]}
    spec = {"dataset": {"unit": "g", "time": "t"}, "models": {"m": model}, "outputs": ["sample"]}
    run = report.run(spec, data=data)
    p = np.array([run[f"m[{g}]"].tests()["p_value"][0] for g in range(count)])
    assert (p <= 0.05).sum() <= 3
    assert 0.35 < p.mean() < 0.65
    broken = data.head(80).with_columns(t=np.arange(80), y=pl.col("y") + 2 * pl.col("g"))
    assert report.fit("y ~ a", broken, time="t", se="robust", tests=["qlr"]).tests()["p_value"][0] < 0.01

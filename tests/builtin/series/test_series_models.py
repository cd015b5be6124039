"""Expected values are R's, unless a test names another source."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

AIRLINE = "{path: DATA/passengers.csv, time: month}"
MACRO = "{path: DATA/us_macro.csv, time: quarter}"
RETURNS = "{path: DATA/mark_pound.csv, time: day}"
GAPS = 'quarter != "1962Q2" & quarter != "1962Q3" & quarter != "1979Q4"'


def errors(model):
    return [row.std_error for row in model.coefficients]


@pytest.mark.parametrize(
    ("case", "data", "formula", "options", "keys"),
    [
        ("airline", AIRLINE, "log(passengers) ~ 1", {"order": [0, 1, 1], "seasonal": [0, 1, 1]}, {}),
        ("some_lags", AIRLINE, "log(passengers) ~ 1", {"order": [0, 1, [1, 4]], "seasonal": [0, 1, 0]}, {}),
        ("gaps", MACRO, "unemp ~ 1", {"order": [1, 1, 1]}, {"subset": GAPS}),
        ("drift", MACRO, "log(gdp) ~ 1", {"order": [1, 1, 0], "drift": True}, {}),
        (
            "regression",
            MACRO,
            "unemp ~ tbill",
            {"order": [2, 0, 1], "seasonal": [1, 0, 0]},
            {"forecast": {"steps": 3, "at": {"tbill": [5, 6, 7]}}},
        ),
    ],
)
def test_arima_has_rs_estimates_shocks_and_forecasts(one_model, from_r, case, data, formula, options, keys):
    model, r = (
        one_model(data, formula, estimator={"arima": options}, **{"forecast": 3, **keys}),
        from_r["arima"][case],
    )
    assert model.coef == approx(r["coef"], rel=2e-4, abs=1e-4)
    assert errors(model) == approx(r["se"], rel=0.01)
    assert [model.stats[key] for key in ("log_likelihood", "aic", "n")] == approx(
        [r["log_likelihood"], r["aic"], r["n"]], abs=1e-3
    )
    assert model.whole("residuals")[[0, 59, 124]] == approx(r["shocks"], abs=1e-4)
    assert model.tables["forecast"]["fit"].to_list() == approx(r["fit"], rel=1e-4)
    assert model.tables["forecast"]["std_error"].to_list() == approx(r["error"], rel=1e-4)


@pytest.mark.parametrize(
    ("case", "data", "column"), [("airline", AIRLINE, "passengers"), ("gdp", MACRO, "gdp")]
)
def test_the_automatic_order_is_that_of_auto_arima(one_model, from_r, case, data, column):
    options = {"period": 1} if case == "gdp" else {}
    model = one_model(data, f"log({column}) ~ 1", estimator={"arima": options})
    assert [term.name for term in model.terms] == from_r["automatic"][case]["terms"]
    assert model.stats["aicc"] == approx(from_r["automatic"][case]["aicc"], abs=0.02)


def test_garch_meets_the_benchmark_of_fiorentini_calzolari_and_panattoni(one_model):
    """Their estimates, and their errors from the Hessian and from the sandwich."""
    model = one_model(RETURNS, "change ~ 1", estimator="garch")
    assert model.coef == approx([-0.00619041, 0.0107613, 0.153134, 0.805974], rel=2e-5)
    assert errors(model) == approx([0.00846212, 0.00285271, 0.0265228, 0.0335527], rel=2e-5)
    robust = one_model(RETURNS, "change ~ 1", estimator="garch", se="hc0")
    assert errors(robust) == approx([0.00918935, 0.00649319, 0.0535317, 0.0724614], rel=2e-5)


@pytest.mark.parametrize(("case", "options"), [("garch", {}), ("arch", {"arch": 3, "garch": 0})])
def test_garch_forecasts_the_volatility_as_fgarch_does(one_model, from_r, case, options):
    """fGarch starts a longer recursion in another way."""
    model, r = (
        one_model(RETURNS, "change ~ 1", estimator={"garch": options}, forecast=3),
        from_r["garch"][case],
    )
    assert model.coef == approx(r["coef"], abs=2e-3 if options else 1e-5)
    assert model.stats["log_likelihood"] == approx(r["log_likelihood"], abs=0.5 if options else 1e-4)
    assert model.tables["forecast"]["volatility"].to_list() == approx(r["volatility"], rel=2e-3)


def test_a_var_is_that_of_vars(macro, from_r):
    estimator, tests = (
        {"var": {"lags": 2, "horizon": 3, "trend": True}},
        [{"granger": "tbill"}, {"portmanteau": 12}],
    )
    model, r = (
        macro("cbind(unemp, tbill, invest) ~ 1", estimator=estimator, forecast=3, tests=tests),
        from_r["var"],
    )
    assert model.coef == approx(r["coef"])
    assert errors(model) == approx(r["se"])
    assert [model.stats["log_likelihood"], model.stats["largest_root"]] == approx(
        [r["log_likelihood"], r["root"]]
    )
    assert model.tables["impulse_response"]["estimate"].to_list() == approx(r["response"])
    assert model.tables["variance_shares"].filter(response="tbill")["share"].to_list() == approx(r["shares"])
    forecast = model.tables["forecast"].filter(outcome="tbill")
    assert [*forecast["fit"], *forecast["pred_low"]] == approx(r["fit"] + r["low"])
    assert [x for test in model.tests for x in (test.statistic, test.p_value)] == approx(
        r["granger"] + r["portmanteau"]
    )


def test_the_errors_of_impulse_responses_are_statsmodels(macro):
    from statsmodels.tsa.vector_ar.var_model import VAR

    model = macro("cbind(unemp, tbill, invest) ~ 1", estimator={"var": {"lags": 2, "horizon": 3}})
    values = model.sample.data.frame.select("unemp", "tbill", "invest").collect().to_numpy()
    expected = VAR(values).fit(2).irf(3).stderr(orth=True).T.ravel()
    assert model.tables["impulse_response"]["std_error"].to_numpy() == approx(expected, abs=1e-9)


def test_lags_are_compared_on_one_sample(macro, from_r):
    model = macro("cbind(unemp, tbill) ~ 1", estimator={"var": {"lags": "bic", "max_lags": 8}})
    criteria = np.array(from_r["var"]["criteria"])
    assert approx(criteria) == model.tables["lag_selection"].select("aic", "bic", "hq").to_numpy().T
    assert model.sample.n == 204 - (criteria[1].argmin() + 1)
    single = macro("unemp ~ lag(unemp, 1:4) + lag(tbill, 1:4)", estimator="ardl", forecast=1)
    bic = single.tables["lag_selection"]["bic"].to_numpy() * 200
    assert bic - bic.min() == approx(from_r["ar"]["bic"], abs=1e-6)
    assert len(single.coef) == 1 + sum(divmod(int(bic.argmin()), 5))


@pytest.mark.parametrize(
    ("terms", "rank"), [("constant", 1), ("restricted_constant", 2), ("restricted_trend", 1)]
)
def test_an_error_correction_model_is_that_of_urca(macro, from_r, terms, rank):
    options, r = {"lags": 2, "deterministic": terms}, from_r["vecm"][terms]
    estimator = {"vecm": {**options, "rank": rank, "horizon": 4}}
    formula = "cbind(log(consumption), log(dpi), log(gdp)) ~ 1"
    model = macro(formula, estimator=estimator, forecast=3, tests=[{"johansen": options}])
    first = [row for row in model.coefficients if row.term == "ect1"]
    assert model.tables["johansen_ranks"]["statistic"].to_list() == approx(r["trace"], rel=1e-5)
    assert model.tables["cointegration"]["estimate"].to_list() == approx(r["beta"], rel=1e-5, abs=1e-8)
    assert [row.estimate for row in first] + [row.std_error for row in first] == approx(
        r["alpha"] + r["se"], rel=1e-5
    )
    forecast = model.tables["forecast"].filter(outcome="log(dpi)")
    assert [*forecast["fit"], *forecast["pred_low"]] == approx(r["fit"] + r["low"])
    path = model.tables["impulse_response"].filter(impulse="log(consumption)", response="log(dpi)")
    assert path["estimate"].to_list() == approx(r["response"], rel=1e-5)


def test_the_errors_of_a_cointegrating_relation_are_statsmodels(macro):
    from statsmodels.tsa.vector_ar.vecm import VECM

    model = macro("cbind(consumption, dpi, gdp) ~ 1", estimator="vecm")
    values = model.sample.data.frame.select("consumption", "dpi", "gdp").collect().to_numpy()
    expected = VECM(values, deterministic="co").fit().stderr_beta[1:, 0]
    assert model.tables["cointegration"]["std_error"][1:].to_list() == approx(expected, rel=1e-5)


def test_a_var_takes_no_lag_across_a_gap(macro):
    system = macro("cbind(unemp, tbill) ~ 1", estimator={"var": {"lags": 1}}, subset=GAPS)
    single = macro("unemp ~ lag(unemp) + lag(tbill)", transforms=[{"filter": GAPS}])
    assert system.sample.n == single.sample.n == 198
    assert system.coef[:3] == approx(np.roll(single.coef, -1))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("estimator: garch", "a gap between 40 and 42"),
        ("tests: [kpss]", "a gap between 40 and 42"),
        ("tests: [phillips_perron]", "a gap between 40 and 42"),
        ("tests: [df_gls]", "a gap between 40 and 42"),
        ("estimator: {arima: {order: [1, 1]}}", "order: [1, 1, 0]"),
        ("estimator: {arima: {order: [1, 0, 0], seasonal: [1, 0, 0]}}", "period: 7"),
        ("estimator: vecm", "from 2 to 12 series"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(refusal, keys, said):
    """The data have no `time`, and still the missing value is a gap."""
    y = pl.Series(np.random.default_rng(0).normal(size=80)).scatter(40, None)
    assert said in refusal(f"models: {{m: {{formula: y ~ 1, {keys}}}}}", {"y": y})

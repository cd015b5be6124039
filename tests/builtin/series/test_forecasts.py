"""Expected values are R's, or the recursion written out."""

import numpy as np
import pytest
from pytest import approx

import report

DATA = "dataset: {path: DATA/us_macro.csv, time: quarter}\n"


def test_a_static_forecast_is_rs_prediction(macro, from_r):
    table = macro("unemp ~ tbill", forecast={"steps": 2, "at": {"tbill": [5, 6]}}).tables["forecast"]
    assert [*table["fit"], *table["pred_low"], *table["pred_high"]] == approx(from_r["ar"]["static"])


def test_forecasts_feed_back_through_a_derived_difference_of_logs(macro):
    model = macro(
        "growth ~ lag(growth)", transforms=[{"derive": {"growth": "400 * diff(log(gdp))"}}], forecast=3
    )
    (a, b), path = model.coef, [model.whole("y")[-1]]
    for _ in range(3):
        path.append(a + b * path[-1])
    assert model.tables["forecast"]["fit"].to_list() == approx(path[1:])
    last = model.sample.values("gdp")[-1]
    assert model.tables["forecast_levels"]["fit"].to_list() == approx(
        last * np.exp(np.cumsum(path[1:]) / 400)
    )
    gradient = np.array([1 + b, path[1] + b * path[0]])
    variance = model.stats["sigma"] ** 2 * (1 + b**2) + gradient @ model.covariance.vcov @ gradient
    assert model.tables["forecast"]["std_error"][1] == approx(np.sqrt(variance))


def test_held_out_outcomes_score_the_forecasts_and_never_enter_them(macro):
    early = 'quarter <= "1999Q4"'
    held = macro("unemp ~ lag(unemp, 1:2)", subset=early, forecast=6).tables
    cut = macro("unemp ~ lag(unemp, 1:2)", transforms=[{"filter": early}], forecast=6).tables
    assert held["forecast"]["fit"].to_list() == approx(cut["forecast"]["fit"].to_list())
    assert held["forecast"]["time"].equals(cut["forecast"]["time"])
    errors = np.array([4.0, 4.0, 4.1, 4.0]) - held["forecast"]["fit"][:4].to_numpy()
    assert held["forecast"]["actual"].null_count() == 2
    assert held["forecast_accuracy"].select("periods", "rmse").row(0) == approx(
        (4, np.sqrt(np.mean(errors**2)))
    )


@pytest.mark.parametrize(
    ("formula", "estimator"), [("unemp ~ lag(unemp)", "ols"), ("unemp ~ 1", {"var": {"lags": 1}})]
)
def test_a_backtest_fits_again_before_each_period(macro, from_r, formula, estimator):
    table = macro(formula, estimator=estimator, forecast={"backtest": 4}).tables["backtest"]
    assert table["fit"].to_list() == approx(from_r["ar"]["one_step"])


def test_regressors_come_from_the_last_rows_and_each_unit_from_its_own(findings):
    x, noise = np.random.default_rng(0).normal(size=(2, 44))
    y = np.where(np.arange(44) % 22 < 20, x + noise, np.nan)
    data = {"firm": np.repeat(["a", "b"], 22), "year": np.tile(np.arange(2000, 2022), 2), "x": x, "y": y}
    spec = "dataset: {path: data.parquet, time: year, unit: firm}\n"
    spec += "models: {m: {formula: y ~ x + year, by: firm, forecast: 2, tests: []}}"
    for model, ahead in zip(findings(spec, data).models, (x[20:22], x[42:]), strict=True):
        assert model.tables["forecast"]["fit"].to_list() == approx(model.coef @ [[1, 1], ahead, [2020, 2021]])


def test_predict_reads_the_lags_of_a_period_from_the_data(macro, from_r):
    model = macro(
        "unemp ~ lag(unemp, 1:2)", predict=[{"quarter": "1975Q1"}, {"quarter": "1975Q1", "lag(unemp, 1)": 0}]
    )
    plain, changed = (each.fit for each in model.predictions)
    assert plain == approx(from_r["ar"]["at_period"])
    assert plain - changed == approx(model.coef[1] * model.sample.values("unemp")[97])


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("formula: unemp ~ lag(tbill), forecast: 2", "needs the value of `tbill` in 2001Q1"),
        ("formula: unemp ~ tbill, forecast: {steps: 3, at: {tbill: [1, 2]}}", "one for each of the 3 steps"),
        ("formula: unemp ~ lag(unemp), forecast: {at: {unemp: 1}}", "is what the model forecasts"),
        ("formula: unemp ~ 1, weights: gdp, forecast: 1", "weights of the periods to come"),
        ("formula: unemp ~ 1, forecast: 0", "`forecast` cannot be `0`"),
        ("formula: unemp ~ 1, forecast: {backtest: 300}", "Lower `backtest`"),
        ("formula: unemp ~ lag(unemp), predict: {quarter: 2005Q1}", "use `forecast`"),
    ],
)
def test_a_forecast_that_cannot_be_made_says_why(refusal, keys, said):
    assert said in refusal(f"{DATA}models: {{m: {{{keys}}}}}")


def test_the_automatic_report_draws_the_forecast_and_states_it(document):
    elements = document(DATA + "models: {m: {formula: log(gdp) ~ lag(log(gdp)), forecast: 4}}").elements
    [chart] = (
        each for each in elements if isinstance(each, report.Chart) and each.title == "Forecasts of gdp"
    )
    assert len(chart.chart.to_dict()["layer"]) == 5
    assert any("forecast of gdp for 2001Q4" in getattr(each, "markdown", "") for each in elements)


def test_rows_lost_to_many_lags_are_counted_together(document):
    table = document(DATA + "models: {m: 'unemp ~ lag(unemp, 1:8)'}\noutputs: [coefficients]").elements[0]
    assert any("8 rows missing at least one of 8 variables" in note for note in table.notes)


def test_intervals_cover_the_later_outcomes_as_often_as_they_say(findings):
    """60 independent AR(1) series, each with four periods held out."""
    shocks = np.random.default_rng(3).normal(size=(60, 64))
    for period in range(1, 64):
        shocks[:, period] += 0.7 * shocks[:, period - 1]
    data = {"unit": np.arange(60).repeat(64), "t": np.tile(np.arange(64), 60), "y": shocks.ravel()}
    spec = "dataset: {path: data.parquet, time: t, unit: unit}\n"
    spec += "models: {m: {formula: y ~ lag(y), by: unit, subset: t < 60, forecast: 4, tests: []}}"
    coverage = [model.tables["forecast_accuracy"]["coverage"][0] for model in findings(spec, data).models]
    assert np.mean(coverage) == approx(0.95, abs=0.035)

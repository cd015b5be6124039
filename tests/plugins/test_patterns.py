"""The patterns of docs/plugins.md, as printed, against R."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import report
from report.kits.stats import average_marginal_effects
from report.pipeline.composing import compose
from report.testing import Case, check_plugin

TOBIT = """
dataset: DATA/participation.csv
models: {m: {formula: oldkids ~ age + education + foreign, estimator: censored, %s}}
"""
SECTOR = """
dataset: DATA/wages.csv
models: {m: {formula: sector ~ education + gender, estimator: unordered_logit, %s}}
"""


def errors(rows):
    return [row.std_error for row in rows]


def prose(findings):
    paragraphs = (each.markdown for each in compose(findings).elements if isinstance(each, report.Prose))
    return " ".join(paragraphs).replace("\\", "")


def table(findings, title):
    return next(each for each in compose(findings).elements if getattr(each, "title", "") == title)


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("censored", None),
        ("unordered_logit", None),
        ("autoregression", Case("y ~ lag(y)")),
        ("error_plot", None),
    ],
)
def test_a_pattern_meets_the_contract_in_about_40_lines(name, case, manual_plugins):
    check_plugin(name, plugins=[manual_plugins], case=case)
    assert (
        max(len(list(filter(None, p.read_bytes().splitlines()))) for p in manual_plugins.glob("*.py")) <= 42
    )


def test_the_bootstrap_meets_the_contract(manual_plugins):
    assert check_plugin("pairs", {"draws": 5}, plugins=[manual_plugins]) == {}


@pytest.mark.parametrize("streamed", [False, True])
def test_tobit_is_aers(with_plugins, streamed, request):
    if streamed:
        request.getfixturevalue("monkeypatch").setattr("report.modeling.blocks.BLOCK_CELLS", 1000)
    found = with_plugins(TOBIT % "predict: {age: 2, education: 16, foreign: 'no'}")
    model = found.results.models["m"]
    assert [row.estimate for row in model.coefficients] == approx(
        [1.9320512968, -0.28619245095, -0.043273340615, 0.042347625168]
    )
    assert errors(model.coefficients) == approx(
        [0.407057709928, 0.067507749794, 0.024395754486, 0.167604397718]
    )
    assert [(row.term, row.estimate) for row in model.auxiliary] == [("sigma", approx(1.76563945))]
    assert model.stats["log_likelihood"] == approx(-1254.0417486)
    # σ(zΦ(z) + φ(z)) at AER's estimates, and mean(Φ(z))·b with numDeriv's delta method.
    assert (model.predictions[0].fit, model.predictions[0].pred_low) == (approx(1.0877493725), None)
    age = average_marginal_effects(found.models[0])[0].row
    assert (age.estimate, age.std_error) == approx((-0.168126520628, 0.039321133449), rel=1e-5)


def test_tobit_takes_weights_and_clusters_as_aer_and_sandwich_do(with_plugins):
    weighted = with_plugins(TOBIT % "weights: education").models[0]
    assert weighted.coef == approx(
        [1.849597089432, -0.232765228503, -0.055594264155, -0.04229459423, 1.805138342578]
    )
    clustered = with_plugins(TOBIT % "se: {cluster: age}").results.models["m"]
    assert errors(clustered.coefficients) == approx(
        [0.890637890615, 0.19005849383, 0.022964714132, 0.16089731639]
    )


def test_tobits_prose_is_its_own(with_plugins):
    found = with_plugins(TOBIT % "")
    assert "a decrease of 0.286 in latent oldkids" in prose(found)
    assert "expected oldkids changes by −0.168" in prose(found)
    verdicts = {row[0]: row[1] for row in table(found, "The assumptions of the regression").rows}
    assert verdicts["Normal errors"] == "Cannot be tested"
    assert "潜在的" in prose(with_plugins(TOBIT % "" + "\nlanguage: zh-Hans"))


def test_the_multinomial_logit_is_nnets(with_plugins):
    found = with_plugins(SECTOR % "predict: {education: 12, gender: female}")
    model = found.results.models["m"]
    assert [row.equation for row in model.coefficients] == ["manufacturing"] * 3 + ["other"] * 3
    assert found.models[0].coef == approx(
        [1.59269530636, 0.11448708956, -1.9514099148, 1.45465028071, 0.25496235959, -2.38417129493], rel=1e-5
    )
    assert errors(model.coefficients) == approx(
        [1.1904712753, 0.079871368686, 0.767479755953, 1.145751213808, 0.076375579919, 0.74775655533],
        rel=1e-5,
    )
    predicted = {each.outcome: each.fit for each in model.predictions}
    assert predicted == approx(
        {"construction": 0.00895023, "manufacturing": 0.17385466, "other": 0.81719511}, rel=1e-5
    )
    assert found.live.value("m.coef.other.education").value == approx(0.25496235959)
    assert "increase of 29.0% in the odds of other against construction" in prose(found)


def test_its_marginal_effects_are_those_of_marginaleffects(with_plugins):
    effects = average_marginal_effects(with_plugins(SECTOR % "").models[0])
    found = {(each.outcome, each.variable.name): (each.row.estimate, each.row.std_error) for each in effects}
    assert found["construction", "education"] == approx((-0.0088698751325, 0.0031600498887), rel=1e-4)
    assert found["other", "gender"] == approx((-0.1142878095303, 0.0351722868835), rel=1e-4)


def test_its_clustered_errors_are_the_sandwich_of_nnets_scores(with_plugins):
    model = with_plugins(SECTOR % "se: {cluster: age}").results.models["m"]
    assert errors(model.coefficients)[3:] == approx(
        [0.917213957792, 0.059477614951, 0.778657911469], rel=1e-5
    )


def test_a_term_of_several_equations_must_name_one(with_plugins):
    with pytest.raises(report.ReportError, match=r"`manufacturing.education` or `other.education`"):
        with_plugins(SECTOR % "tests: [hypothesis: education = 0]")


def test_a_term_that_predicts_a_level_perfectly_is_an_error(with_plugins):
    x = np.arange(60.0)
    data = {"y": np.where(x < 10, "a", np.tile(["a", "b", "c"], 20)), "x": x % 7, "early": x < 10}
    with pytest.raises(report.ReportError, match=r"flat in `b.earlyTRUE`, `c.earlyTRUE`"):
        with_plugins("models: {m: {formula: y ~ x + early, estimator: unordered_logit}}", data=data)


def test_the_bootstrap_is_the_same_draws_made_by_hand(with_plugins):
    spec = """
        dataset: DATA/wages.csv
        models: {m: {formula: wage ~ age, se: {pairs: {seed: 3}}, tests: [], estimates: {square: age^2}}}
    """
    model = with_plugins(spec).models[0]
    X, y, random = model.whole("X"), model.whole("y"), np.random.default_rng(3)
    rows = (random.integers(len(y), size=len(y)) for _ in range(199))
    slopes = np.array([np.linalg.lstsq(X[each], y[each])[0][1] for each in rows])
    row, square = model.coefficients[1], model.estimates[0]
    assert (row.std_error, row.conf_low, row.conf_high) == approx(
        [slopes.std(ddof=1), *np.quantile(slopes, [0.025, 0.975])]
    )
    assert row.p_value == approx(2 * (1 + (slopes <= 0).sum()) / 200)
    assert (square.conf_low, square.conf_high) == approx(np.quantile(slopes**2, [0.025, 0.975]))


def test_the_bootstrap_serves_another_plugins_estimator_and_counts_as_robust(with_plugins):
    found = with_plugins(TOBIT % "se: {pairs: {draws: 60, cluster: age}}")
    # sandwich's clustered error is 0.190, and the classical one 0.068.
    assert found.models[0].coefficients[1].std_error == approx(0.19, rel=0.3)
    assert table(found, "The assumptions of the regression").rows[1][-1] == "Applied"


def test_draws_that_lose_a_level_are_counted(with_plugins):
    data = {"y": np.sin(np.arange(40)), "g": ["rare"] * 2 + ["usual"] * 38}
    notes = (
        with_plugins("models: {m: {formula: y ~ g, se: pairs, tests: []}}", data=data)
        .results.models["m"]
        .notes
    )
    random = np.random.default_rng(0)
    failed = sum(random.integers(40, size=40).min() > 1 for _ in range(199))
    assert f"could not be fitted in {failed} of 199 draws" in " ".join(notes)


def test_the_forecasts_are_those_of_rs_ar_ols(with_plugins):
    found = with_plugins("""
        dataset: {path: DATA/us_macro.csv, time: quarter}
        models: {ar: {formula: "unemp ~ lag(unemp) + lag(unemp, 2)", estimator: autoregression}}
        expect: ["ar.tables.forecast[1].fit > 4"]
    """)
    model, forecast = found.models[0], pl.DataFrame(list(found.results.models["ar"].tables["forecast"]))
    assert forecast["fit"].to_list() == approx([4.0188118482, 4.1116883289, 4.2467402428, 4.4017638339])
    spread = (forecast["pred_high"] - forecast["fit"]) / model.inference.critical_value
    assert spread.to_list() == approx([0.30223578603, 0.56563715096, 0.79990320521, 0.99571813734])
    assert [test.name for test in model.tests] == ["breusch_godfrey"]
    assert found.results.expectations_hold
    assert table(found, "Forecasts").header == ["Step", "Forecast", "95% prediction interval"]
    assert "Sum of the lags" in dict(table(found, "Estimated coefficients").foot)
    assert report.Results.from_json(found.results.to_json()) == found.results

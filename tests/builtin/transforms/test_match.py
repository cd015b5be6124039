"""Matching and aipw. Numbers are from references/matching.R: Matching, MatchIt, and loops over pairs."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import report
from report.kits import designs

ROOT = Path(__file__).parents[3]
EXPECTED = json.loads((ROOT / "tests/references/matching.json").read_text("utf-8"))
TRAINING = pl.read_csv(ROOT / "specs/data/training.csv", infer_schema_length=None)
COVARIATES = "age + educ + race + married + nodegree + re74 + re75"
CASES = {
    "nearest": {},
    "three": {"neighbours": 3},
    "caliper": {"caliper": 0.005},
    "radius": {"method": "radius", "caliper": 0.02},
    "kernel": {"method": "kernel"},
    "narrow": {"method": "kernel", "bandwidth": 0.002},
    "ipw": {"method": "ipw"},
    "by": {"formula": "treat ~ age + educ + re74", "by": "married"},
    "weighted": {"method": "ipw", "weights": "1 + age %% 3"},
}


@pytest.fixture
def matched(one_model):
    def fit(options, data=TRAINING, **keys):
        step = {"match": {"formula": f"treat ~ {COVARIATES}", **options}}
        return one_model(data, "re78 ~ treat", transforms=[step], weights="match_weight", **keys)

    return fit


def weighting_of(model):
    return designs.weightings_of(model, model.sample.data, [])[0][1]


def cautions_of(model):
    return " ".join(map(str, model.cautions))


@pytest.mark.parametrize("case", CASES)
def test_the_effect_on_the_treated_is_rs(matched, case):
    assert matched(CASES[case]).coef[1] == pytest.approx(EXPECTED[case], rel=1e-7)


def test_standardized_differences_are_matchits(matched):
    weighting = weighting_of(matched({"method": "ipw"}))
    assert [row.difference for row in weighting.balance_before] == pytest.approx(EXPECTED["before"])
    assert [row.difference for row in weighting.balance_after] == pytest.approx(EXPECTED["after"])


def test_entropy_weights_make_the_means_equal_and_are_log_linear(matched):
    weighting = weighting_of(matched({"method": "entropy"}))
    assert [row.control for row in weighting.balance_after] == pytest.approx(
        [row.treated for row in weighting.balance_before]
    )
    X, logs = weighting.X[weighting.treated == 0], np.log(weighting.after[weighting.treated == 0])
    assert X @ np.linalg.lstsq(X, logs)[0] == pytest.approx(logs)


def test_errors_are_robust_unless_the_spec_names_others_and_say_what_they_leave_out(matched):
    model = matched({"method": "ipw"})
    assert model.coefficients[1].std_error == pytest.approx(EXPECTED["ipw_error"])
    assert any("weights as fixed" in str(note) for note in model.fit.notes)
    assert matched({"method": "ipw"}, se="classical").covariance.is_classical


def test_poor_overlap_and_lost_treated_are_cautions(matched):
    assert "no match for" in cautions_of(matched({"caliper": 0.005}))
    apart = TRAINING.with_columns(pl.col("age") + 25 * pl.col("treat"))
    assert "Overlap is poor" in cautions_of(matched({}, apart))
    assert "no match for" in cautions_of(matched({"common_support": True}, apart))


def test_a_param_stands_for_covariates(results):
    spec = f"""
        params: {{covariates: [{COVARIATES.replace(" +", ",")}]}}
        transforms: [match: treat ~ $covariates]
        models: {{m: {{formula: re78 ~ treat, weights: match_weight}}}}
    """
    assert results(spec, TRAINING).models["m"].coefficients[1].estimate == pytest.approx(EXPECTED["nearest"])


def test_a_row_with_a_missing_covariate_has_no_weight(matched):
    gappy = TRAINING.with_columns(age=pl.when(pl.int_range(pl.len()) % 7 > 0).then("age"))
    assert matched({}, gappy).coef == pytest.approx(matched({}, gappy.drop_nulls()).coef)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("formula: educ ~ age", "must be 0 or 1"),
        ("formula: treat ~ age, method: radius", "needs a `caliper`"),
        ("formula: treat ~ age, method: ipw, neighbours: 2", "does not apply"),
        ("formula: treat ~ I(age + 100 * treat)", "predict `treat` perfectly"),
        ("formula: treat ~ I(age + 33 * treat), method: entropy", "no weights give"),
        ("formula: treat ~ age, per: unit", "needs a panel"),
    ],
)
def test_what_cannot_be_matched_is_refused(refusal, options, message):
    assert message in refusal(f"transforms: [match: {{{options}}}]", TRAINING)


def panel():
    """The treatment starts in year 3, adds 2 to y, and raises x."""
    rng, firm, year = np.random.default_rng(0), np.repeat(np.arange(200), 5), np.tile(np.arange(5), 200)
    size = rng.normal(size=200)
    ever = (size + rng.logistic(size=200) > 1)[firm]
    on = 1 * (ever & (year >= 3))
    x, y = size[firm] + rng.normal(size=1000) / 5 + 3 * on, 2 * on + size[firm] + rng.normal(size=1000)
    return pl.DataFrame({"firm": firm, "year": year, "ever": 1 * ever, "on": on, "x": x, "y": y})


def weights_from(findings, data, options, dataset="{path: data.parquet, unit: firm, time: year}"):
    spec = f"dataset: {dataset}\ntransforms: [match: {{{options}}}]"
    return findings(spec, data).data.frame.collect()["match_weight"].to_numpy()


def test_a_panel_is_matched_once_for_each_unit_on_its_means_before_the_treatment(findings):
    early = panel().filter(pl.col("year") < 3).group_by("firm").mean().sort("firm")
    expected = weights_from(findings, early, "formula: ever ~ x", "data.parquet").repeat(5)
    assert weights_from(findings, panel(), "formula: on ~ x") == pytest.approx(expected)


def test_a_panel_is_matched_year_by_year_or_in_one_year(findings):
    expected = weights_from(findings, panel().filter(year=1), "formula: ever ~ x", "data.parquet")
    assert weights_from(findings, panel(), "formula: on ~ x, by: year")[1::5] == pytest.approx(expected)
    assert weights_from(findings, panel(), "formula: on ~ x, subset: year == 1")[::5] == pytest.approx(
        expected
    )


def test_a_panel_clusters_its_errors_and_its_balance_by_unit(findings):
    spec = """
        dataset: {path: data.parquet, unit: firm, time: year}
        transforms: [match: {formula: on ~ x, by: year, method: ipw}]
        models:
          own: {formula: y ~ on | firm + year, weights: match_weight, tests: []}
          named: {from: own, se: {cluster: firm}}
          means: {formula: x ~ ever, weights: match_weight, tests: []}
    """
    own, named, means = findings(spec, panel()).models
    assert own.covariance.vcov == pytest.approx(named.covariance.vcov)
    assert weighting_of(own).balance_after[0].p_value == pytest.approx(
        means.coefficients[1].p_value, rel=0.01
    )


def test_aipw_has_the_errors_of_the_stacked_equations(one_model):
    model = one_model(TRAINING, f"re78 ~ treat + {COVARIATES}", estimator="aipw", weights="1 + age %% 3")
    assert (model.coef[0], model.coefficients[0].std_error) == pytest.approx(EXPECTED["aipw"], rel=1e-6)
    assert "Overlap is poor" in cautions_of(model)


def test_aipw_refuses_rows_that_could_not_be_treated_until_they_are_trimmed(one_model):
    formula = "re78 ~ treat + age + I(age > 49)"
    with pytest.raises(report.ReportError, match="certain or impossible"):
        one_model(TRAINING, formula, estimator="aipw")
    trimmed = one_model(TRAINING, formula, estimator={"aipw": {"trim": 0.01}})
    kept = one_model(TRAINING, "re78 ~ treat + age", estimator="aipw", subset="age <= 49")
    assert trimmed.coef == pytest.approx(kept.coef)


@pytest.mark.parametrize(
    "model",
    [
        "{formula: re78 ~ treat, weights: match_weight, transforms: [match: treat ~ age]}",
        "{formula: re78 ~ treat + age, estimator: aipw}",
    ],
)
def test_each_design_lays_out_its_balance_and_overlap_once(document, model):
    elements = document(f"models: {{m: {model}}}", TRAINING).elements
    figures = [each.title for each in elements if isinstance(each, report.Chart) and each.chart.to_dict()]
    assert figures == ["Overlap of the propensity scores"]
    assert [each.title for each in elements if isinstance(each, report.Table)].count(
        "Balance of the covariates"
    ) == 1


def test_each_model_shows_its_own_balance(document):
    spec = """
        transforms: [match: treat ~ age]
        models:
          shared: {formula: re78 ~ treat, weights: match_weight}
          own: {from: shared, transforms: [match: treat ~ educ]}
          robust: {formula: re78 ~ treat + re74, estimator: aipw}
    """
    tables = [each for each in document(spec, TRAINING).elements if isinstance(each, report.Table)]
    assert [each.rows[0][0] for each in tables if each.title.startswith("Balance")] == ["age", "educ", "re74"]


def test_matching_then_did_is_one_spec(findings):
    spec = """
        dataset: {path: data.parquet, unit: firm, time: year}
        transforms: [match: on ~ x]
        models: {m: {formula: y ~ on, estimator: did, weights: match_weight, tests: []}}
    """
    found = findings(spec, panel())
    wide = found.data.frame.collect().group_by("firm", "ever", "match_weight")
    y, year = pl.col("y"), pl.col("year")
    ever, w, change = wide.agg(y.filter(year > 2).mean() - y.filter(year == 2).mean()).to_numpy().T[1:]
    expected = np.average(change, weights=w * ever) - np.average(change, weights=w * (1 - ever))
    assert found.models[0].coef[0] == pytest.approx(expected)

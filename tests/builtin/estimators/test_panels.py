"""Panel estimators and tests. The numbers are plm's, from tests/references/panels.R."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PLM = json.loads((ROOT / "tests/references/panels.json").read_text("utf-8"))
UK = "{path: DATA/uk_firms.csv, unit: firm, time: year}"
ARELLANO_BOND = (
    "log(emp) ~ lag(log(emp), 1:2) + lag(log(wage), 0:1) + log(capital) + lag(log(output), 0:1) | year"
)
BLUNDELL_BOND = "log(emp) ~ lag(log(emp)) + lag(log(wage), 0:1) + lag(log(capital), 0:1) | year"
SHORT = "log(emp) ~ lag(log(emp)) + log(wage)"
SYSTEM = {"method": "system", "instruments": ["log(wage)", "log(capital)"]}
DYNAMIC = {
    "two_steps": (ARELLANO_BOND, {}),
    "one_step": (ARELLANO_BOND, {"steps": 1}),
    "collapsed": (SHORT, {"lags": [2, 4], "collapse": True}),
    "holes": (SHORT, {"lags": [2, 4]}),
    "system": (BLUNDELL_BOND, SYSTEM),
    "system_one_step": (BLUNDELL_BOND, {**SYSTEM, "steps": 1}),
    "system_exogenous": (f"{SHORT} - 1", {"method": "system", "lags": [2, 4]}),
}
STATIC = {
    "airlines": "log(cost) ~ log(output) + log(price) + load",
    "investment": "invest ~ value + capital",
    "uk_firms": "log(emp) ~ log(wage) + log(capital)",
}


def panel(name):
    return f"{{path: DATA/{name}.csv, unit: firm, time: year}}"


def assert_fits(model, expected):
    rows = model.coefficients[: len(expected["coef"])]
    assert [row.estimate for row in rows] == pytest.approx(expected["coef"], rel=1e-6)
    assert [row.std_error for row in rows] == pytest.approx(expected["se"], rel=1e-6)


@pytest.mark.parametrize("case", DYNAMIC)
def test_dynamic_panels_match_pgmm(one_model, case):
    (formula, options), expected = DYNAMIC[case], PLM["dynamic"][case]
    model = one_model(
        UK,
        formula,
        transforms=[{"filter": "firm %% 7 != 0 | year != 1980"}] if case == "holes" else [],
        estimator={"dynamic_panel": options},
        tests=["hansen", {"arellano_bond": 1}, {"arellano_bond": 2}],
    )
    hansen, *serial = model.tests
    assert_fits(model, expected)
    assert (model.stats["n_instruments"], *hansen.df) == (expected["instruments"], expected["df"])
    # After one step, J is still that of the efficient second step.
    efficient = PLM["dynamic"][{"one_step": "two_steps", "system_one_step": "system"}.get(case, case)]
    assert [hansen.statistic, hansen.p_value] == pytest.approx(efficient["hansen"], rel=1e-6)
    for test, key in zip(serial, ("ar1", "ar2"), strict=True):
        assert [test.statistic, test.p_value] == pytest.approx(expected[key], rel=1e-6)


def test_a_dynamic_panel_does_not_depend_on_the_units_of_measure(one_model):
    plain, scaled = (
        one_model(UK, f"log(emp) ~ lag(log(emp)) + I(wage * {scale})", estimator="dynamic_panel")
        for scale in (1, 1e9)
    )
    assert scaled.coef * [1, 1e9] == pytest.approx(plain.coef)


def test_more_instruments_than_units_are_a_caution(one_model):
    model = one_model(UK, SHORT, estimator="dynamic_panel", subset="firm > 120")
    assert [each.key for each in model.cautions] == ["panels.dynamic.too_many"]


@pytest.mark.parametrize(
    ("dataset", "keys", "message"),
    [
        ("DATA/uk_firms.csv", "formula: emp ~ wage, estimator: dynamic_panel", "it needs a panel"),
        (UK, "formula: emp ~ wage, estimator: dynamic_panel", "no lag of the outcome"),
        (UK, "formula: emp ~ lag(emp) | sector, estimator: dynamic_panel", "not `sector`"),
        (UK, "formula: emp ~ lag(emp), estimator: {dynamic_panel: {lags: [1]}}", "FIRST at least 2"),
        (UK, "formula: emp ~ lag(emp), estimator: dynamic_panel, se: robust", "does not apply"),
        (UK, "formula: emp ~ lag(emp), tests: [arellano_bond]", "not a dynamic panel"),
        (UK, "formula: emp ~ lag(emp) | firm, tests: [wooldridge]", "a lag of the outcome"),
        (UK, "formula: emp ~ wage + factor(firm), tests: [unit_effects_f]", "already hold"),
        ("DATA/uk_firms.csv", "formula: emp ~ wage, tests: [pesaran_cd]", "unit: COLUMN"),
    ],
)
def test_what_cannot_be_done_is_refused_with_a_reason(refusal, dataset, keys, message):
    assert message in refusal(f"dataset: {dataset}\nmodels: {{m: {{{keys}}}}}")


@pytest.mark.parametrize("name", STATIC)
def test_two_way_random_effects_match_plm(one_model, name):
    model = one_model(panel(name), STATIC[name], estimator={"random_effects": {"effect": "both"}})
    expected = PLM["static"][name]["two_way"]
    sigmas = [model.stats[f"sigma_{key}"] for key in ("idiosyncratic", "unit", "period")]
    assert sigmas == pytest.approx(expected["sigmas"], rel=1e-6)
    assert_fits(model, expected)


@pytest.mark.parametrize("name", STATIC)
def test_driscoll_kraay_errors_match_plm(one_model, name):
    within = one_model(panel(name), f"{STATIC[name]} | firm", se={"driscoll_kraay": 2})
    assert_fits(within, PLM["static"][name]["driscoll_kraay"])
    pooled = one_model(panel(name), STATIC[name], se="driscoll_kraay")
    assert_fits(pooled, PLM["static"][name]["driscoll_kraay_default"])


@pytest.mark.parametrize("name", STATIC)
@pytest.mark.parametrize(
    ("effects", "tests"),
    [
        ("", {f"{t}_{e}": {f"unit_effects_{t}": e} for t in ("f", "lm") for e in ("unit", "time", "both")}),
        (
            "| firm",
            {
                "f_unit": "unit_effects_f",
                "lm_unit": "unit_effects_lm",
                "pesaran": "pesaran_cd",
                "wooldridge": "wooldridge",
                "wooldridge_difference": {"wooldridge": "difference"},
            },
        ),
        (
            "| firm + year",
            {"f_unit_given_time": "unit_effects_f", "f_time_given_unit": {"unit_effects_f": "time"}},
        ),
    ],
)
def test_panel_tests_match_plm(one_model, name, effects, tests):
    model = one_model(panel(name), f"{STATIC[name]} {effects}", tests=list(tests.values()))
    for key, test in zip(tests, model.tests, strict=True):
        assert [test.statistic, test.p_value] == pytest.approx(PLM["static"][name][key], rel=1e-6), key


def test_the_between_estimator_is_least_squares_on_group_means(one_model):
    means = {
        "aggregate": {
            "by": "firm",
            "values": {name: f"mean({name})" for name in ("invest", "value", "capital")},
        }
    }
    model = one_model("DATA/investment.csv", STATIC["investment"], transforms=[means])
    assert_fits(model, PLM["static"]["investment"]["between"])


def test_rows_outside_the_subset_are_still_instruments(one_model):
    whole = one_model(UK, SHORT, estimator="dynamic_panel", transforms=[{"filter": "firm > 20"}])
    part = one_model(UK, SHORT, estimator="dynamic_panel", subset="firm > 20 & year > 1976")
    assert part.coef == pytest.approx(whole.coef)
    assert [each.name for each in part.sample.effects] == ["firm"]


@pytest.mark.parametrize("formula", [f"{SHORT} | firm", f"{SHORT} - 1"])
def test_a_dynamic_panel_does_not_predict_without_the_units_effects(one_model, formula):
    assert one_model(UK, formula, estimator="dynamic_panel").predictor is None

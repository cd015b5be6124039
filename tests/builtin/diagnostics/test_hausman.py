"""R's figures are from plm::phtest(within, random) on Grunfeld."""

import pytest
from pytest import approx

GENERAL = " + I(firm %in% c('General Motors', 'General Electric'))"


def spec(fixed="invest ~ value + capital | firm", more="", keep="TRUE", keys=""):
    return f"""
        dataset: {{path: DATA/investment.csv, time: year, unit: firm}}
        transforms: [{{filter: "{keep}"}}]
        models:
          fixed: {{formula: "{fixed}", tests: [{{hausman: random}}]{keys}}}
          random:
            formula: invest ~ value + capital{more}
            estimator: random_effects
            tests: [{{hausman: fixed}}]
        outputs: []
    """


@pytest.mark.parametrize(
    ("changes", "statistic"),
    [
        ({}, 3.967531716),
        ({"more": GENERAL}, 18.72985326),
        ({"more": GENERAL, "keep": "invest >= 25"}, 25.8149031),
        ({"fixed": "invest ~ capital + value | firm + year", "more": " + factor(year)"}, 10.83608656),
    ],
)
def test_the_statistic_is_plms_whichever_model_asks(results, changes, statistic):
    for model in results(spec(**changes)).models.values():
        assert (model.tests[0].statistic, model.tests[0].df) == (approx(statistic), (2,))


def test_robust_errors_leave_it_classical_and_it_says_so(results):
    test = results(spec(keys=", se: hc1")).models["fixed"].tests[0]
    assert test.statistic == approx(3.967531716)
    assert "classical covariances" in test.note


def test_a_singleton_that_only_random_effects_uses_is_no_obstacle(results):
    models = results(spec(keep="firm != 'IBM' | year == 1940")).models
    assert models["random"].stats["n"] - models["fixed"].stats["n"] == 1
    assert models["fixed"].tests[0].statistic > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fixed": "invest ~ value + capital"}, "a fixed-effects model with a random-effects model"),
        ({"fixed": "log(invest) ~ value + capital | firm"}, "the same outcome and slopes"),
        ({"fixed": "invest ~ log(value) + capital | firm"}, "the same outcome and slopes"),
        ({"keys": ", subset: year > 1935"}, "different rows: 209 and 220"),
    ],
)
def test_models_that_do_not_compare_are_refused(refusal, changes, message):
    assert message in refusal(spec(**changes))

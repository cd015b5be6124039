"""Two-stage least squares and its tests. R's figures are from fixest::feols, with fitstat, and from
summary(AER::ivreg(...), diagnostics = TRUE), on CigarettesSW and CPS1985.
"""

import numpy as np
import pytest
from pytest import approx

from report import ReportError

TESTS = ["weak_instruments", "wu_hausman", "sargan"]
REAL = {"rprice": "price / cpi", "rincome": "income / population / cpi", "sales": "(taxs - tax) / cpi"}
POOLED = "log(packs) ~ log(rincome) | log(rprice) ~ sales + excise"
WITHIN = "log(packs) ~ log(rincome) | state + year | log(rprice) ~ sales + excise"
TWO = "log(wage) ~ gender | education + experience ~ occupation + married"


@pytest.fixture
def cigarettes(one_model):
    transforms = [{"derive": {**REAL, "excise": "tax / cpi"}}]
    return lambda formula, **keys: one_model("DATA/cigarettes.csv", formula, transforms=transforms, **keys)


def errors(model):
    return [row.std_error for row in model.coefficients]


def statistics(model):
    return [test.statistic for test in model.tests]


def test_estimates_and_r_squared_are_ivregs(cigarettes):
    model = cigarettes(POOLED)
    assert [*model.coef, model.stats["r_squared"]] == approx(
        [9.736457606, 0.2568499584, -1.229101472, 0.5486226627]
    )


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [150.6376071, 1.99376617, 0.01805715784]),
        ({"se": "hc1"}, [139.4392281, 2.112637304, 0.01805715784]),
    ],
)
def test_the_diagnostics_are_ivregs_under_the_models_covariance(cigarettes, keys, expected):
    model = cigarettes(POOLED, tests=TESTS, **keys)
    assert statistics(model) == approx(expected)
    assert ("constant variance" in model.tests[2].note) == bool(keys)


def test_weighted_diagnostics_are_those_of_the_rescaled_data(cigarettes):
    weighted = cigarettes(POOLED, tests=TESTS, weights="population")
    y, income, price, sales, excise = (
        f"I(sqrt(population) * {each})"
        for each in ("log(packs)", "log(rincome)", "log(rprice)", "sales", "excise")
    )
    rescaled = cigarettes(
        f"{y} ~ 0 + sqrt(population) + {income} | {price} ~ {sales} + {excise}", tests=TESTS
    )
    assert statistics(weighted) == approx(statistics(rescaled))
    assert statistics(weighted) == approx([211.7158171, 3.80533963, 3.127643859])


@pytest.mark.parametrize(
    ("se", "expected", "first_stage_f"),
    [
        ("classical", [0.2484871325, 0.1477052263], 102.8378009),
        ({"cluster": "state"}, [0.3035992803, 0.2545440633], 73.82557144),
    ],
)
def test_instruments_with_effects_weights_and_clusters_are_fixests(cigarettes, se, expected, first_stage_f):
    model = cigarettes(WITHIN, weights="population", se=se, tests=["weak_instruments"])
    assert model.coef == approx([1.014330711, -1.260654323])
    assert errors(model) == approx(expected)
    assert statistics(model) == approx([first_stage_f])


def test_diagnostics_and_predictions_with_effects_are_fixests_when_streamed(cigarettes, tiny_blocks):
    at = {"state": "AL", "year": 1985, "price": 94.96438057, "cpi": 1, "income": 10.76386638, "population": 1}
    model = cigarettes(WITHIN, tests=TESTS, predict=[at])
    # fixest's Sargan counts all 96 rows; 48 states and one year's effect leave half of them.
    assert statistics(model) == approx([75.65258297, 3.501490187, 9.676090474 * 48 / 96])
    assert model.predictions[0].fit == approx(4.724945203)


def test_two_instrumented_terms_with_factor_instruments_are_ivregs(one_model):
    model = one_model("DATA/wages.csv", TWO, tests=[*TESTS, {"weak_instruments": "education"}])
    assert model.coef == approx([-0.2568206598, 0.2740084086, 0.1362219345, 0.02212310964])
    assert errors(model) == approx([0.2515849573, 0.04227529156, 0.01371314508, 0.006022002607])
    assert statistics(model) == approx([8.899123651, 6.742836049, 23.33144593, 57.46087087])
    assert [test.df[0] for test in model.tests] == [6, 2, 4, 6]
    # anova(lm(r ~ gender), lm(r ~ gender + occupation + married))$F * 6 / 5, where r are the residuals of
    # ivreg(education ~ gender + experience | gender + occupation + married).
    assert "Sanderson–Windmeijer F of education is 39.50" in model.tests[3].note


def test_terms_whose_sum_is_an_instrument_cost_wu_hausman_a_degree_of_freedom(one_model):
    formula = "log(wage) ~ 1 | education + I(age - education - 6) ~ age + occupation"
    model = one_model("DATA/wages.csv", formula, tests=TESTS)
    assert statistics(model) == approx([62.514031596, 6.547976329, 40.08771382])
    assert model.tests[1].df == (1, 530)


def test_an_instrument_that_repeats_another_is_not_counted(cigarettes):
    plain, repeated = (cigarettes(POOLED + more, tests=TESTS) for more in ("", " + I(sales - excise)"))
    assert statistics(repeated) == approx(statistics(plain))
    assert [test.df for test in repeated.tests] == [test.df for test in plain.tests]


def test_a_weak_instrument_is_pointed_out(one_model):
    z, x, y = np.random.RandomState(0).normal(size=(3, 200))
    model = one_model({"z": z, "x": x + z / 10, "y": y}, "y ~ 1 | x ~ z", tests=["weak_instruments"])
    assert "below 10 suggests weak instruments" in model.tests[0].note


@pytest.mark.parametrize(
    ("formula", "tests", "message"),
    [
        ("packs ~ 1 | rprice + rincome ~ sales", [], "not identified"),
        ("packs ~ rincome | rprice ~ I(2 * rincome)", [], "not identified"),
        ("packs ~ rincome | year | rprice ~ cpi", [], "not identified"),
        ("packs ~ rincome | rprice ~ sales", ["sargan"], "exactly identified"),
        ("packs ~ rincome | rprice ~ sales + I(2 * sales)", ["sargan"], "exactly identified"),
        (
            "packs ~ rincome | rprice ~ I(2 * rprice)",
            ["wu_hausman"],
            "determine the instrumented terms exactly",
        ),
        (POOLED, [{"weak_instruments": "log(rincome)"}], "not an instrumented term"),
        *(("packs ~ rprice", [name], "no instruments") for name in TESTS),
    ],
)
def test_what_cannot_be_estimated_or_tested_is_refused(cigarettes, formula, tests, message):
    with pytest.raises(ReportError, match=message):
        cigarettes(formula, tests=tests)

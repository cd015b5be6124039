"""Average marginal effects, against statsmodels: its get_margeff where that applies, and otherwise
differences of its predictions, with the delta method on numerical derivatives.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.tools.numdiff import approx_fprime

from report import NotApplicable
from report.kits.stats import average_marginal_effects

SWISS = "DATA/participation.csv"
FRAME = pd.read_csv(Path(__file__).parents[2] / "specs" / "data" / "participation.csv")
FRAME["works"] = (FRAME.participation == "yes") * 1


def effects(model):
    return {
        each.name: each.row and (each.row.estimate, each.row.std_error)
        for each in average_marginal_effects(model)
    }


def assert_same(found, expected):
    assert list(found) == list(expected)
    assert np.array(list(found.values())) == approx(np.array(list(expected.values())), rel=1e-5)


@pytest.mark.parametrize("estimator", ["logit", "poisson"])
def test_plain_terms_have_statsmodels_effects(one_model, estimator):
    outcome = "oldkids" if estimator == "poisson" else "works"
    formula = f"{outcome} ~ foreign + income + age"
    reference = getattr(smf, estimator)(formula, FRAME).fit(disp=0, cov_type="HC0").get_margeff(dummy=True)
    model = one_model(FRAME.to_dict("list"), formula, estimator=estimator, se="hc0")
    pairs = zip(reference.margeff, reference.margeff_se, strict=True)
    assert_same(effects(model), dict(zip(["foreignyes", "income", "age"], pairs, strict=True)))


def test_effects_pass_through_squares_logs_interactions_and_weights(one_model, tiny_blocks):
    formula = "works ~ log(income) * foreign + age + I(age^2) + age:log(income) + factor(kids)"
    frame = FRAME.assign(kids=FRAME.youngkids.clip(upper=2))
    spelled = formula.replace("log", "np.log").replace("^", "**").replace("factor", "C")
    family = sm.families.Binomial(sm.families.links.Probit())
    fit = smf.glm(spelled, frame, family=family, var_weights=frame.education).fit(tol=1e-13)

    def change(name, high, low, span=1):
        # Stacked on the real rows, the changed ones keep every level of each factor.
        stacked = pd.concat(
            [frame.assign(**{name: high}), frame.assign(**{name: low}), frame], ignore_index=True
        )
        above, below, _ = np.split(smf.glm(spelled, stacked).exog, 3)

        def average(coef):
            rises = family.fitted(above @ coef) - family.fitted(below @ coef)
            return np.average(rises, weights=frame.education) / span

        gradient = approx_fprime(fit.params.to_numpy(), average, centered=True).ravel()
        return average(fit.params.to_numpy()), np.sqrt(gradient @ fit.cov_params() @ gradient)

    expected = {
        "income": change("income", frame.income + 1e-4, frame.income - 1e-4, 2e-4),
        "foreignyes": change("foreign", "yes", "no"),
        "age": change("age", frame.age + 1e-4, frame.age - 1e-4, 2e-4),
        "kids1": change("kids", 1, 0),
        "kids2": change("kids", 2, 0),
    }
    assert_same(
        effects(one_model(frame.to_dict("list"), formula, estimator="probit", weights="education")), expected
    )


@pytest.mark.parametrize(
    ("transforms", "right"),
    [
        (
            [{"log": "income"}, {"derive": {"a2": "age^2", "both": "age * log_income"}}],
            "log_income + age + a2 + both",
        ),
        ([{"demean": "age"}, {"derive": {"a2": "demean_age^2"}}], "log(income, 2) * demean_age + a2"),
        ([{"derive": {"s": "scale(age)"}}], "log10(income) * s + I(s * s)"),
        ([], "scale(log(income)) * I(age - mean(age)) + I(age^2)"),
    ],
)
def test_the_same_model_made_with_transforms_has_the_same_effects(one_model, transforms, right):
    keep = {"filter": "education > 6"}
    plain = one_model(
        SWISS, "participation ~ log(income) * age + I(age^2)", estimator="logit", transforms=[keep]
    )
    made = one_model(SWISS, f"participation ~ {right}", estimator="logit", transforms=[*transforms, keep])
    assert_same(effects(made), effects(plain))


def test_a_number_that_is_only_zero_or_one_changes_as_a_factor_does(one_model):
    derive = [{"derive": {"f": "ifelse(foreign == 'yes', 1, 0)"}}, {"derive": {"fa": "f * age"}}]
    number = one_model(SWISS, "participation ~ f + age + fa", estimator="logit", transforms=derive)
    factor = effects(one_model(SWISS, "participation ~ foreign * age", estimator="logit"))
    assert_same(effects(number), {"f1": factor["foreignyes"], "age": factor["age"]})


def test_ratios_conditions_lags_and_overwritten_columns_stand_for_themselves(one_model):
    model = one_model(
        "{path: DATA/us_macro.csv, time: quarter}",
        "consumption ~ share + dpi + lag(tbill) + I(unemp > 6)",
        transforms=[{"derive": {"share": "invest / gdp", "dpi": "log(dpi)"}}],
    )
    slopes = [(row.estimate, row.std_error) for row in model.coefficients[1:]]
    assert_same(
        effects(model), dict(zip(["share", "dpi", "lag(tbill)", "unemp > 6TRUE"], slopes, strict=True))
    )


def test_a_curves_effect_is_its_average_slope(one_model):
    start = {"nls": {"start": {"a": 0, "b": 0, "c": 0}}}
    curve = one_model(SWISS, "income ~ a + b * age + (c + 1)^3 * age^2", estimator=start)
    assert_same(effects(curve), effects(one_model(SWISS, "income ~ age + I(age^2)")))


def test_an_effect_that_fixed_effects_hide_in_part_is_not_given(one_model):
    found = effects(one_model("DATA/investment.csv", "invest ~ value * I(firm == 'IBM') | firm"))
    dummies = effects(one_model("DATA/investment.csv", "invest ~ value * I(firm == 'IBM') + firm"))
    assert found == {"value": approx(dummies["value"]), 'firm == "IBM"TRUE': None}


def test_an_infinite_slope_is_declined(one_model):
    with pytest.raises(NotApplicable, match="the slope in oldkids is infinite"):
        effects(one_model(SWISS, "income ~ sqrt(oldkids)"))

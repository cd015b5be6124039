"""R's figures are from m <- plm(invest ~ value + capital + general, Grunfeld, model = "random"),
with vcovHC(m, type = "sss"), ercomp(m), r.squared(m) and pwaldtest(m).
"""

import numpy as np
import pytest
from pytest import approx

from report import ReportError
from report.kits.tables import model_remarks

PANEL = "{path: DATA/investment.csv, time: year, unit: firm}"
FORMULA = "invest ~ value + capital + I(firm %in% c('General Motors', 'General Electric'))"
STATS = ("sigma_idiosyncratic", "sigma_unit", "r_squared", "wald")


def errors(model):
    return [row.std_error for row in model.coefficients]


def test_a_balanced_panel_with_a_time_invariant_regressor_is_plms(one_model):
    model = one_model(PANEL, FORMULA, estimator="random_effects")
    assert model.coef == approx([-45.64291393, 0.1416242828, 0.2897005126, -195.4495659])
    assert errors(model) == approx([12.16890597, 0.009198459939, 0.0166375116, 34.86056603])
    assert [model.stats[key] for key in STATS] == approx([50.29952133, 30.07354907, 0.8103257792, 922.794714])
    assert (model.stats["theta"], model.stats["n_groups"]) == (approx(0.6497031131), 11)
    assert "theta_min" not in model.stats


def test_an_unbalanced_panel_is_plms_even_when_streamed(one_model, tiny_blocks):
    model = one_model(PANEL, FORMULA, estimator="random_effects", subset="invest >= 25")
    assert model.coef == approx([-64.01624618, 0.1545792556, 0.2876562306, -216.6517502])
    assert errors(model) == approx([13.42966156, 0.009682962676, 0.01888790209, 33.71783019])
    assert [model.stats[key] for key in STATS] == approx(
        [56.76971991, 25.90764097, 0.8256498213, 798.1630641]
    )
    assert [model.stats["theta_min"], model.stats["theta_max"]] == approx([0.5307053506, 0.5600028865])


def test_clustered_errors_are_plms_and_the_group_may_be_named(one_model):
    estimator, se = {"random_effects": "firm"}, {"cluster": "firm"}
    model = one_model("DATA/investment.csv", FORMULA, estimator=estimator, se=se)
    assert errors(model) == approx([14.48398573, 0.01477915754, 0.05984798948, 48.74848376])


def test_time_dummies_which_do_not_vary_between_units_are_plms(one_model):
    model = one_model(PANEL, "invest ~ value + capital + factor(year)", estimator="random_effects")
    assert model.coef[:3] == approx([-27.58521728, 0.1124487421, 0.3479246405])
    assert errors(model)[:3] == approx([28.98572309, 0.01098229829, 0.02094353838])


def test_a_regressor_with_zero_means_is_the_same_as_one_with_equal_means(one_model):
    centred, shifted = (
        one_model(
            PANEL,
            f"invest ~ capital + I(value - mean(value, by = firm) + {shift})",
            estimator="random_effects",
        )
        for shift in (0, 100)
    )
    assert centred.stats["sigma_unit"] == approx(shifted.stats["sigma_unit"])


def test_a_negative_variance_is_zero_and_gives_pooled_least_squares(one_model):
    x, noise = np.random.RandomState(0).normal(size=(2, 20, 5))
    data = {"g": np.repeat(range(20), 5), "x": x.ravel(), "y": (x + noise - noise.mean(1)[:, None]).ravel()}
    model = one_model(data, "y ~ x", estimator={"random_effects": "g"})
    assert errors(model) == approx(errors(one_model(data, "y ~ x")))
    assert "set to zero" in str(model_remarks(model)[0])


@pytest.mark.parametrize(
    ("dataset", "formula", "keys", "message"),
    [
        ("DATA/investment.csv", "invest ~ value", {}, "Add `unit: COLUMN`"),
        (PANEL, "invest ~ value", {"weights": "capital"}, "does not take weights"),
        (PANEL, "invest ~ value", {"subset": "year == 1940"}, "each `firm` has only one row"),
        (PANEL, "invest ~ value + firm", {}, "11 groups are too few"),
        (PANEL, "mean(invest, by = firm) ~ value", {}, "the outcome is constant or fitted exactly"),
        (PANEL, "invest ~ value | year", {}, "cannot absorb fixed effects"),
    ],
)
def test_what_it_cannot_fit_is_refused(one_model, dataset, formula, keys, message):
    with pytest.raises(ReportError, match=message):
        one_model(dataset, formula, estimator="random_effects", **keys)

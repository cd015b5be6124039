"""R's figures come from repeating, 300 times from lm's fit, rho <- coef(lm(e ~ 0 + previous_e)) and
nlme::gls(formula, correlation = corAR1(rho, ~ time | unit, fixed = TRUE)).
"""

import numpy as np
import pytest
from pytest import approx

from report import ReportError
from report.kits.tables import model_remarks

MACRO = "{path: DATA/us_macro.csv, time: quarter}"
PANEL = "{path: DATA/investment.csv, time: year, unit: firm}"


def figures(model):
    return [*model.coef, *(row.std_error for row in model.coefficients), model.stats["rho"]]


def test_a_series_has_the_estimates_of_iterated_gls(one_model):
    model = one_model(MACRO, "unemp ~ tbill", estimator="prais_winsten")
    assert figures(model) == approx([6.523672724, -0.223843748, 1.262183213, 0.03416763518, 0.9842846775])
    assert "unit root" in str(model_remarks(model)[0])


def test_errors_across_a_gap_are_correlated_by_a_power_of_rho(one_model):
    model = one_model(MACRO, "unemp ~ tbill", estimator="prais_winsten", subset="tbill < 5 | tbill > 5.5")
    assert figures(model) == approx([6.563018241, -0.225392951, 1.156768606, 0.03658518013, 0.9813632623])
    assert "gaps in time" in str(model_remarks(model)[0])


def test_each_unit_of_a_panel_starts_afresh(one_model):
    model = one_model(PANEL, "log(invest) ~ log(value) + log(capital)", estimator="prais_winsten")
    assert figures(model) == approx(
        [-0.6370931304, 0.715930832, 0.04515262926, 0.4923992023, 0.07035427453, 0.04714971386, 0.944396298]
    )
    assert not model_remarks(model)


def test_robust_errors_are_those_of_the_transformed_regression(one_model):
    x, y = np.random.RandomState(0).normal(size=(2, 80))
    y[1:] += x[1:] - 0.6 * y[:-1]
    model = one_model({"x": x, "y": y}, "y ~ x + I(2 * x)", estimator="prais_winsten", se="hc3")
    rho = model.stats["rho"]
    columns = {
        name: np.append(values[0] * np.sqrt(1 - rho**2), values[1:] - rho * values[:-1])
        for name, values in {"one": np.ones(80), "x": x, "y": y}.items()
    }
    transformed = one_model(columns, "y ~ 0 + one + x", se="hc3")
    shocks = transformed.whole("residuals")
    assert rho < 0
    assert model.covariance.vcov == approx(transformed.covariance.vcov)
    assert model.stats["durbin_watson"] == approx(np.square(np.diff(shocks)).sum() / (shocks @ shocks))
    assert any("file’s order" in str(note) for note in model_remarks(model))


@pytest.mark.parametrize(
    ("y", "keys", "message"),
    [
        (1.5 ** np.arange(30), {}, "not stationary"),
        (np.cos(np.arange(30)), {"weights": "x + 2"}, "does not take weights"),
        (2 * np.sin(np.arange(30)), {}, "the fit is perfect"),
    ],
)
def test_what_it_cannot_fit_is_refused(one_model, y, keys, message):
    with pytest.raises(ReportError, match=message):
        one_model({"x": np.sin(np.arange(30)), "y": y}, "y ~ x", estimator="prais_winsten", **keys)


def test_a_sample_with_no_consecutive_periods_is_refused(one_model):
    with pytest.raises(ReportError, match="too few rows follow one another"):
        one_model(PANEL, "invest ~ value", estimator="prais_winsten", subset="year %% 2 == 0")

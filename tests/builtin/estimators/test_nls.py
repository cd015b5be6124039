import numpy as np
import pytest
from pytest import approx
from scipy import optimize

from report import ReportError

#: From NIST's Statistical Reference Datasets, all of its "higher difficulty": the formula, x, y, and for
#: each parameter its two starts, its certified value and its certified standard deviation.
NIST = {
    "BoxBOD": (
        "y ~ b1 * (1 - exp(-b2 * x))",
        "1 2 3 5 7 10",
        "109 149 149 191 213 224",
        [
            (1, 100, 213.80940889, 12.354515176),
            (1, 0.75, 0.54723748542, 0.10455993237),
        ],
    ),
    "MGH09": (
        "y ~ b1 * (x^2 + x * b2) / (x^2 + x * b3 + b4)",
        "4 2 1 0.5 0.25 0.167 0.125 0.1 0.0833 0.0714 0.0625",
        "0.1957 0.1947 0.1735 0.16 0.0844 0.0627 0.0456 0.0342 0.0323 0.0235 0.0246",
        [
            (25, 0.25, 0.19280693458, 0.011435312227),
            (39, 0.39, 0.19128232873, 0.19633220911),
            (41.5, 0.415, 0.12305650693, 0.080842031232),
            (39, 0.39, 0.13606233068, 0.090025542308),
        ],
    ),
    "MGH10": (
        "y ~ b1 * exp(b2 / (x + b3))",
        "50 55 60 65 70 75 80 85 90 95 100 105 110 115 120 125",
        "34780 28610 23650 19630 16370 13720 11540 9744 8261 7030 6005 5147 4427 3820 3307 2872",
        [
            (2, 0.02, 0.005609636471, 0.00015687892471),
            (400000, 4000, 6181.3463463, 23.309021107),
            (25000, 250, 345.22363462, 0.78486103508),
        ],
    ),
    "Rat43": (
        "y ~ b1 / (1 + exp(b2 - b3 * x))^(1 / b4)",
        "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15",
        "16.08 33.83 65.8 97.2 191.55 326.2 386.87 520.53 590.03 651.92 724.93 699.56 689.96 637.56 717.41",
        [
            (100, 700, 699.6415127, 16.302297817),
            (10, 5, 5.2771253025, 2.0828735829),
            (1, 0.75, 0.75962938329, 0.19566123451),
            (1, 1.3, 1.2792483859, 0.68761936385),
        ],
    ),
}
MACRO, POWER = "DATA/us_macro.csv", "consumption ~ a + b * dpi^g"
x = np.arange(1.0, 21)
wiggle = np.sin(3 * x)


def nls(**start):
    return {"nls": {"start": start}}


def errors(model):
    return [row.std_error for row in model.coefficients]


@pytest.mark.parametrize("problem", NIST)
@pytest.mark.parametrize("start", [0, 1])
def test_nists_certified_values_are_reached_from_both_starts(one_model, problem, start):
    formula, *columns, parameters = NIST[problem]
    data = {name: list(map(float, text.split())) for name, text in zip("xy", columns, strict=True)}
    guesses = {f"b{place}": row[start] for place, row in enumerate(parameters, start=1)}
    model = one_model(data, formula, estimator=nls(**guesses))
    assert model.coef == approx([row[2] for row in parameters], rel=1e-9)
    assert errors(model) == approx([row[3] for row in parameters], rel=1e-9)


@pytest.mark.parametrize("start", [(0, 1, 1), (1, 1, 1), (-80, 0.9, 1), (0, 0, 1), (10, 10, 2)])
def test_the_consumption_function_is_rs_from_any_plain_start(one_model, start):
    """nls(consumption ~ a + b * dpi^g, USMacroG), with sigma, logLik and AIC."""
    model = one_model(MACRO, POWER, estimator=nls(**dict(zip("abg", start, strict=True))))
    assert model.coef == approx([458.799039, 0.1008520973, 1.244827481])
    assert errors(model) == approx([22.50140571, 0.01091041396, 0.01205489878])
    assert [model.stats[key] for key in ("sigma", "log_likelihood", "aic")] == approx(
        [50.09459786, -1086.39061, 2180.78122]
    )


def test_weights_and_robust_errors_are_rs(one_model):
    """The same call with weights = 1 / dpi, and sandwich::sandwich, whose derivatives are numerical."""
    model = one_model(MACRO, POWER, estimator=nls(a=0, b=1, g=1), weights="1 / dpi", se="hc0")
    assert model.coef == approx([366.810603, 0.1600438282, 1.193284934])
    assert errors(model) == approx([22.95995106, 0.01982049368, 0.01400270386], rel=1e-5)
    assert [model.stats["sigma"], model.stats["log_likelihood"]] == approx([0.8233626355, -1063.367973])


def test_a_straight_line_is_least_squares_down_to_its_predictions(one_model):
    data, keys = {"x": x, "y": x + wiggle}, {"predict": [{"x": 30}], "se": "hc3"}
    curve, line = (
        one_model(data, "y ~ a + b * x", estimator=nls(a=0, b=0), **keys),
        one_model(data, "y ~ x", **keys),
    )
    assert errors(curve) == approx(errors(line))
    assert curve.predictions[0].pred_high == approx(line.predictions[0].pred_high)


def test_exact_data_are_a_perfect_fit_even_with_a_power_of_zero(one_model):
    model = one_model({"x": x - 1, "y": 2 * (x - 1) ** 0.5}, "y ~ a * x^b", estimator=nls(a=1, b=1))
    assert model.coef == approx([2, 0.5], rel=1e-12)
    assert model.is_perfect


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        ("y ~ a * b * x", {"a": 1, "b": 2}, "singular gradient: .* cannot determine `b`"),
        ("y ~ a * log(x - b)", {"a": 1, "b": 3}, "undefined or overflows in row 1"),
        ("y ~ a / (x - b)", {"a": 1, "b": 3}, "undefined or overflows in row 3"),
        ("y ~ a * (1 - exp(-exp(b) * x))", {"a": 10, "b": -2}, "did not converge|singular gradient"),
        ("y ~ a^2 * x + b^2 * z", {"a": 0, "b": 0}, "singular gradient"),
    ],
)
def test_a_curve_with_no_proper_minimum_is_an_error(one_model, formula, start, message):
    with pytest.raises(ReportError, match=message):
        one_model({"x": x, "z": wiggle, "y": x**1.2 + wiggle}, formula, estimator=nls(**start))


def test_a_search_cut_short_is_an_error_not_an_estimate(one_model, monkeypatch):
    search = optimize.least_squares
    monkeypatch.setattr(optimize, "least_squares", lambda *a, **k: search(*a, **k | {"max_nfev": 3}))
    with pytest.raises(ReportError, match="did not converge: it stopped at a = "):
        one_model(MACRO, POWER, estimator=nls(a=0, b=1, g=1))

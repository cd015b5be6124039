"""exp(coefficient) past the range of a float. Expected figures are from the `decimal` module or by hand."""

import re
from decimal import Decimal

import polars as pl
import pytest

import report


def two_groups(step, start=0.0):
    """The odds are 1/3 in one group and 3 in the other, so a logit's slope is log(9) / step."""
    return pl.DataFrame({"x": [start] * 40 + [start + step] * 40, "y": [0, 0, 0, 1] * 10 + [0, 1, 1, 1] * 10})


def written(value, digits):
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa} × 10{str(int(power)).translate(str.maketrans('-0123456789', '⁻⁰¹²³⁴⁵⁶⁷⁸⁹'))}"


@pytest.mark.parametrize("power", [1000, -1000])
@pytest.mark.parametrize(
    ("step", "digits"), [("coefficients", 4), ("compare: {ratios: true, digits: 3}", 3)], ids=str
)
def test_an_odds_ratio_past_a_float_is_printed_truly(said, step, digits, power):
    text = said(step, "{formula: y ~ x, estimator: logit}", two_groups(1 / power))
    assert written(Decimal(9) ** power, digits) in text
    assert "∞" not in text


def test_an_odds_ratio_with_too_long_a_power_is_printed_as_exp(said):
    assert "exp(2,197,224,577)" in said(
        "coefficients", "{formula: y ~ x, estimator: logit}", two_groups(1e-9)
    )


@pytest.mark.parametrize(
    ("estimator", "expected"), [("logit", Decimal(9) ** -2000 / 3), ("poisson", Decimal(3) ** -2000 / 4)]
)
def test_a_distant_intercept_is_not_told_as_zero(said, estimator, expected):
    text = said("interpretation", f"{{formula: y ~ x, estimator: {estimator}}}", two_groups(1.0, 2000.0))
    assert written(expected, 3) in text


def test_a_fall_is_never_told_as_the_whole_nor_a_rise_as_infinite(said):
    data = pl.DataFrame({"d": [0, 0, 1, 1], "y": [1e-200, 2e-200, 1e200, 2e200]})
    assert "increase of 1.00 × 10⁴⁰²%" in said("interpretation", "log(y) ~ d", data)
    fall = said("interpretation", "log(y) ~ d", data.with_columns(d=1 - pl.col("d")))
    assert re.search(r"decrease of (>|&gt;) 99\.9%", fall)


def test_a_prediction_in_levels_may_pass_a_float(said):
    data = pl.DataFrame({"x": [0, 0, 1, 1], "y": [0.5, 2, 5, 20]})
    text = said("predictions", "{formula: log(y) ~ x, predict: [{x: 400}, {x: -400}]}", data)
    assert "1.000 × 10⁴⁰⁰" in text
    assert "1.250 × 10⁻⁴⁰⁰" in text
    assert "∞" not in text


def test_a_log_within_range_prints_as_any_number():
    assert report.format_number(report.Number(0.0, is_log=True, stars=1)) == "1.000*"

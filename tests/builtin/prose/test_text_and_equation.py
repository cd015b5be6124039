"""Estimates and standard errors are those of R's lm."""

import pytest

import report
from report.render.mathml import checked

KEYNES = "consumption ~ income"


def test_text_fills_in_live_values_in_words_and_in_maths(said):
    text = said(r"text: 'It is {{ m.coef.income }}, $b = \val{m.coef.income}$, and `{{ x }}`.'", KEYNES)
    assert text == "It is 0.9793, $b = {0.9793}$, and `{{ x }}`."


def test_errors_stand_beneath_the_coefficients(said):
    text = said("equation: {symbols: {consumption: C, income: X}}", KEYNES)
    assert r"\hat{C} = - \underset{(27.91)}{67.58}\, + \underset{(0.0316)}{0.979}\,X" in text


def test_a_symbol_follows_its_column_through_transforms(said):
    formula = "log_consumption ~ lag(income) + I(income^2)"
    step = "equation: {symbols: {consumption: C, income: X}}"
    text = said(step, formula, dataset="time: year", extra="transforms: [log: consumption]")
    assert all(tex in text for tex in (r"\widehat{\ln C}", "{X}_{t-1}", "{X}^{2}"))


def test_a_misspelt_symbol_is_refused_with_the_nearest_name(output):
    with pytest.raises(report.ReportError, match="Did you mean `income`"):
        output("equation: {symbols: {incom: X}}", KEYNES)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("{formula: union ~ age, estimator: logit}", r"\hat{P}(\text{union}\text{ = yes}) = \Lambda("),
        ("{formula: union ~ age, estimator: probit}", r"= \Phi("),
        ("{formula: education ~ age, estimator: poisson}", r"\hat{E}(\text{education}) = \exp("),
        ("wage ~ age + occupation | sector", r"+ \text{occupation dummies} + \text{sector effects}"),
        (
            "{formula: wage ~ a * age^b1, estimator: {nls: {start: {a: 1, b1: 1}}}}",
            r"a \cdot {\text{age}}^{b_{1}}",
        ),
    ],
)
def test_links_effects_and_curves_are_written_as_fitted(output, model, expected):
    tex = output("equation", model, "wages.csv")[0].tex
    assert expected in tex
    checked(tex)


def test_a_long_equation_is_cut(output):
    formula = "wage ~ " + " + ".join(f"I(age > {age})" for age in range(20, 60))
    tex = output("equation", formula, "wages.csv")[0].tex
    assert (tex.count("underset"), tex.endswith(r"\cdots")) == (12, True)


def test_a_label_stays_text_in_the_equation(output):
    tex = output("equation", KEYNES, dataset=r"labels: {income: '50% of $\x_{'}")[0].tex
    assert r"\text{50\% of \$\textbackslash{}x\_\{}" in tex

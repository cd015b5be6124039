"""Likelihood ratios, overdispersion and rival models. Numbers are R's, from tests/references/limited.R."""

import json
from pathlib import Path

import numpy as np
import pytest

from report.builtin.diagnostics.j_test import j_test
from report.builtin.diagnostics.likelihood_ratio import likelihood_ratio
from report.builtin.diagnostics.overdispersion import overdispersion

R = json.loads((Path(__file__).parents[2] / "references/limited.json").read_text("utf-8"))
TRIPS, WAGE = "trips ~ quality + ski + costS", "wage ~ education + experience"
POISSON, RIVAL = f"{TRIPS}, estimator: poisson", "wage ~ education + gender + union"
AGE, RATIO = "age ~ education + immigrant, estimator:", "{likelihood_ratio: other}"
CHOICE = "'choice ~ i(mode, ref = \"bus\") + gcost + wait', estimator: {conditional_logit: individual}"
ARIMA = "unemp ~ 1, estimator: {arima:"
CASES = {
    "poisson": ("boating", POISSON, RATIO, "trips ~ quality + costS, estimator: poisson"),
    "boundary": ("boating", f"{TRIPS}, estimator: negative_binomial", RATIO, POISSON),
    "ordered": (
        "bank_jobs",
        '\'(job != "custodial") + (job == "manage") ~ education + minority\', estimator: ordered_logit',
        "likelihood_ratio",
    ),
    "hurdle": ("boating", "trips ~ ski, estimator: {hurdle: {zero: income}}", "likelihood_ratio"),
    "weibull": (
        "first_births",
        f"{AGE} {{duration: {{event: birth}}}}",
        RATIO,
        f"{AGE} {{duration: {{event: birth, distribution: exponential}}}}",
    ),
    "cox": ("first_births", f"{AGE} {{cox: {{event: birth}}}}", "likelihood_ratio"),
    "proportional_hazards": ("first_births", f"{AGE} {{cox: {{event: birth}}}}", "proportional_hazards"),
    "hausman_mcfadden": ("travel", CHOICE, "{hausman_mcfadden: other}", f'{CHOICE}, subset: mode != "air"'),
    "arima": ("us_macro", f"{ARIMA} [1, 1, 2]}}", RATIO, f"{ARIMA} [1, 1, 0]}}"),
    "effects": ("wages", f"{WAGE} | occupation", RATIO, "wage ~ education | occupation"),
    "linear": ("boating", POISSON, "overdispersion"),
    "quadratic": ("boating", POISSON, "{overdispersion: {variance: quadratic}}"),
    "chosen": ("wages", WAGE, "{breusch_pagan: {columns: [age, age^2, occupation]}}"),
    "original": ("wages", WAGE, "{breusch_pagan: {columns: age, studentize: false}}"),
    "j_test": ("wages", WAGE, "{j_test: other}", RIVAL),
    "j_robust": ("wages", f"{WAGE}, se: hc0", "{j_test: other}", RIVAL),
    "cox_test": ("wages", WAGE, "{cox_test: other}", RIVAL),
    "encompassing": ("wages", WAGE, "{encompassing: other}", RIVAL),
}


def spec(data, model, test, other=None):
    second = f"\n  other: {{formula: {other}, tests: []}}" if other else ""
    return f"dataset: DATA/{data}.csv\nmodels:\n  m: {{formula: {model}, tests: [{test}]}}{second}"


@pytest.mark.parametrize("name", CASES)
def test_the_statistic_and_its_p_value_are_those_of_r(results, name):
    (found,) = results(spec(*CASES[name])).models["m"].tests
    statistic, p_value = R["tests"][name]
    assert found.statistic == pytest.approx(statistic, rel=1e-5)
    assert found.p_value == pytest.approx(p_value, rel=1e-3, abs=1e-300)


def test_errors_from_the_outer_product_are_those_of_r(results):
    model = results(spec("boating", f"{POISSON}, se: opg", "")).models["m"]
    assert [row.std_error for row in model.coefficients] == pytest.approx(R["opg"], rel=1e-6)


def test_the_outer_product_agrees_with_classical_errors_under_normal_errors(one_model):
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    outer, plain = (one_model({"x": x, "y": 7 * noise}, "y ~ x", se=se) for se in ("opg", "classical"))
    assert np.diag(outer.covariance.vcov) == pytest.approx(np.diag(plain.covariance.vcov), rel=0.05)


@pytest.mark.parametrize(
    ("model", "test", "other", "message"),
    [
        (POISSON, RATIO, "trips ~ income, estimator: poisson", "is not nested"),
        (POISSON, RATIO, "trips ~ ski + offset(log(income)), estimator: poisson", "is not nested"),
        (f"{TRIPS} | userfee", RATIO, "trips ~ income", "is not nested"),
        (POISSON, RATIO, "trips ~ quality", "not a special case"),
        (f"{TRIPS}, estimator: zero_inflated", RATIO, POISSON, "not a special case"),
        (f"{TRIPS}, estimator: tobit", RATIO, "trips ~ ski, estimator: {tobit: {upper: 9}}", "special case"),
        (
            f"{TRIPS}, estimator: hurdle",
            RATIO,
            "trips ~ ski, estimator: {hurdle: {zero: income}}",
            "is not nested",
        ),
        (POISSON, RATIO, "trips ~ ski, estimator: poisson, subset: income > 1", "the same rows"),
        ("trips ~ ski, estimator: poisson", RATIO, POISSON, "the larger model"),
        (POISSON, RATIO, POISSON, "adds nothing"),
        (f"{TRIPS}, estimator: negative_binomial", "overdispersion", None, "Poisson model"),
        (TRIPS, "{j_test: other}", "trips ~ ski", "already has every term"),
        ("trips ~ ski", "{j_test: other}", TRIPS, "the two are nested"),
        (TRIPS, "{j_test: other}", "log1p(trips) ~ income", "different outcomes"),
        (TRIPS, "{breusch_pagan: {columns: income > 99}}", None, "none of the chosen"),
    ],
)
def test_a_comparison_that_is_not_valid_is_refused(refusal, model, test, other, message):
    assert message in refusal(spec("boating", model, test, other))


def test_true_models_are_rejected_about_one_time_in_twenty(findings):
    rng, n = np.random.default_rng(0), 400
    x, z = rng.normal(size=(2, n))
    models = "big: {formula: y ~ x + z, estimator: poisson}, small: {from: big, formula: y ~ x}"
    fitted = findings(
        f"models: {{{models}, a: y ~ x, b: y ~ z}}", {"x": x, "z": z + x, "y": rng.poisson(2, n)}
    ).models
    p_values = []
    for _ in range(150):
        counts, amounts = rng.poisson(np.exp(1 + x / 2)), x + rng.normal(size=n)
        outcomes = (counts, counts, amounts, amounts)
        big, small, a, b = (m.on(m.sample.changed(y=y)) for m, y in zip(fitted, outcomes, strict=True))
        tests = (likelihood_ratio(big, smaller=small), overdispersion(small), j_test(a, other=b))
        p_values.append([each.p_value for each in tests])
    assert (np.array(p_values) < 0.05).mean(axis=0) == pytest.approx([0.05] * 3, abs=0.045)

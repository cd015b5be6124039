"""Models of limited outcomes. The numbers are R's, from tests/references/limited.R."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import special

from report.builtin.charts.survival_plot import curve_of
from report.kits.stats import average_marginal_effects

ROOT = Path(__file__).parents[3]
R = json.loads((ROOT / "tests/references/limited.json").read_text("utf-8"))["fits"]


def read(name, by):
    return pl.read_csv(ROOT / f"specs/data/{name}.csv").with_columns(w=1 + pl.col(by) % 3, g=by)


BOATS, WOMEN = read("boating", "income"), read("married_women", "age")
BIRTHS, TRAVEL = read("first_births", "siblings"), read("travel", "income")
JOBS = read("bank_jobs", "education").cast({"job": pl.Enum(["custodial", "admin", "manage"])})
TRIPS, HOURS = (BOATS, "trips ~ quality + ski + costS"), "~ education + age + youngkids"
JOB, AGE = (JOBS, "job ~ education + minority"), (BIRTHS, "age ~ education + immigrant")
WAGE, WORKS = (WOMEN, "log(wage) ~ education + experience"), f"works {HOURS}"
ZERO, NB = {"zero": "quality + income"}, {"distribution": "negative_binomial"}
CASES = {
    "negative_binomial": (*TRIPS, "negative_binomial"),
    "exposure": (BOATS, "trips ~ quality + offset(log(income))", "negative_binomial"),
    "hurdle": (*TRIPS, {"hurdle": ZERO}),
    "hurdle_poisson": (*TRIPS, {"hurdle": ZERO | {"zero_distribution": "poisson"}}),
    "hurdle_geometric": (*TRIPS, {"hurdle": ZERO | {"distribution": "geometric"}}),
    "hurdle_negative_binomial": (*TRIPS, {"hurdle": ZERO | NB}),
    "hurdle_both": (
        *TRIPS,
        {"hurdle": NB | {"zero": "I(quality > 0) + costS", "zero_distribution": "negative_binomial"}},
    ),
    "zero_inflated": (*TRIPS, {"zero_inflated": ZERO}),
    "zero_inflated_negative_binomial": (*TRIPS, {"zero_inflated": ZERO | NB}),
    "tobit": (WOMEN, f"hours {HOURS}", "tobit"),
    "tobit_two_limits": (WOMEN, f"hours {HOURS}", {"tobit": {"upper": 2000}}),
    "tobit_varying": (WOMEN, f"hours {HOURS}", {"tobit": {"lower": "-Inf", "upper": "50 * age"}}),
    "truncated": (WOMEN, f"hours {HOURS}", "truncated"),
    "heckman": (*WAGE, {"heckman": WORKS}),
    "two_step": (*WAGE, {"heckman": {"selection": WORKS, "method": "two_step"}}),
    "ordered_logistic": (*JOB, "ordered_logit"),
    "ordered_probit": (*JOB, "ordered_probit"),
    "multinomial": (*JOB, "multinomial"),
    "conditional_logit": (TRAVEL, "choice ~ mode + gcost + wait", {"conditional_logit": "individual"}),
    **{
        law: (*AGE, {"duration": {"distribution": law, "event": "birth"}})
        for law in ("weibull", "exponential", "lognormal", "loglogistic")
    },
    "cox": (*AGE, {"cox": {"event": "birth", "at": [20, 30]}}),
    "cox_weighted": (*AGE, {"cox": {"event": "birth"}}),
}


@pytest.fixture
def fitted(one_model):
    def fit(name, **keys):
        data, formula, estimator = CASES[name]
        return one_model(data, formula, estimator=estimator, **keys)

    return fit


def errors(sandwich, codes):
    """With no small-sample factor, as in the references."""
    influence = sandwich.influence()
    return np.sqrt([np.square(np.bincount(codes, column)).sum() for column in influence.T])


def logit_error(predicted):
    """The error of a probability, from its 95% interval, which is symmetric in the log-odds."""
    (p,), (high,) = predicted.fit, predicted.conf_high
    return (special.logit(high) - special.logit(p)) * p * (1 - p) / special.ndtri(0.975)


@pytest.mark.parametrize("name", CASES)
def test_estimates_errors_predictions_and_effects_are_those_of_r(fitted, name):
    model, wanted = fitted(name, **({"weights": "w"} if name == "cox_weighted" else {})), R[name]
    first_row = model.sample.whole.design[:1]
    predicted = [model.predict(first_row, at) for at in range(len(model.outcomes) or 1) if model.predictor]
    varied = "quality" if CASES[name][0] is BOATS else "education"
    effects = average_marginal_effects(model) if "effect" in wanted else []
    found = {
        "estimate": model.coef,
        "log_likelihood": model.stats.get("log_likelihood"),
        "classical": [row.std_error for row in model.coefficients],
        "hc0": errors(model.sandwich, np.arange(model.sample.n)),
        "clustered": errors(model.sandwich, model.sample.groups("g").codes),
        "prediction": [each.fit[0] for each in predicted],
        "prediction_error": [logit_error(each) for each in predicted if name == "cox"],
        "effect": [each.row.estimate for each in effects if each.variable.name == varied],
        "effect_error": [each.row.std_error for each in effects if each.variable.name == varied],
        "own_effect": model.tables["own_effects"]["estimate"][0] if model.tables else None,
    }
    for key, values in wanted.items():
        # pscl's Hessian is numerical, and good to about three digits.
        is_rough = name.startswith(("hurdle", "zero")) and key not in ("estimate", "log_likelihood")
        expected = pytest.approx(np.ravel(values), rel=5e-3 if is_rough else 1e-4)
        assert np.ravel(found[key])[: np.size(values)] == expected, key


@pytest.mark.parametrize(
    "name",
    [
        "negative_binomial",
        "hurdle",
        "zero_inflated",
        "tobit",
        "truncated",
        "heckman",
        "two_step",
        "ordered_probit",
        "multinomial",
        "conditional_logit",
        "weibull",
    ],
)
def test_a_weight_counts_as_that_many_copies_of_the_row(fitted, one_model, name):
    data, formula, estimator = CASES[name]
    copies = pl.concat(data.filter(pl.col("w") > copy).with_columns(copy=copy) for copy in range(3))
    if data is TRAVEL:
        copies = copies.with_columns(pl.col("individual") + 1000 * pl.col("copy"))
    weighted, repeated = fitted(name, weights="w"), one_model(copies, formula, estimator=estimator)
    assert weighted.coef == pytest.approx(repeated.coef, rel=1e-6)
    assert np.diag(weighted.covariance.vcov) == pytest.approx(np.diag(repeated.covariance.vcov), rel=1e-6)


def test_the_two_steps_robust_errors_agree_with_the_classical_ones_where_the_model_is_right(one_model):
    """Selection is strong, so that errors which ignored the first step would be too small."""
    x, z, shared, own = np.random.default_rng(0).normal(size=(4, 20_000))
    data = {"x": x, "z": z, "y": x + shared + own / 5, "s": (x + z / 2 + shared > 0) * 1}
    model = one_model(data, "y ~ x", estimator={"heckman": {"selection": "s ~ x + z", "method": "two_step"}})
    classical = [row.std_error for row in model.coefficients]
    assert errors(model.sandwich, np.arange(20_000)) == pytest.approx(classical, rel=0.03)
    assert model.coef[:3] == pytest.approx([0, 1, 1], abs=3 * max(classical))


def test_the_interval_of_theta_is_symmetric_in_its_log(fitted):
    row, wanted = fitted("negative_binomial").row("theta"), R["negative_binomial"]
    theta, error = wanted["estimate"][-1], wanted["classical"][-1]
    ends = theta * np.exp(special.ndtri([0.025, 0.975]) * error / theta)
    assert [row.conf_low, row.conf_high] == pytest.approx(ends, rel=1e-5)


def test_the_survival_curve_and_its_band_are_those_of_survfit(fitted):
    wanted = json.loads((ROOT / "tests/references/limited.json").read_text("utf-8"))["curve"]
    found = curve_of(fitted("cox").fit.details, 39, 0.95)
    for mine, theirs in (("x", "time"), ("y", "surv"), ("low", "lower"), ("high", "upper")):
        assert found[mine].to_list()[1:-2] == pytest.approx(wanted[theirs][:-1])


@pytest.mark.parametrize(
    "levels",
    [
        ["<5", "5-9", "10-49", "50+"],
        ["grade 2", "grade 9", "grade 10"],
        [-1, 2, 10],
        ["1 poor", "2 fair", "3 good"],
    ],
)
def test_numbers_and_bands_are_ordered_by_size(one_model, levels):
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    places = np.digitize(x + noise, [-1, 0, 1][: len(levels) - 1])
    data = {"x": x, "place": places, "y": [levels[place] for place in places]}
    named, numbered = (one_model(data, f"{y} ~ x", estimator="ordered_probit") for y in ("y", "place"))
    assert named.coef == pytest.approx(numbered.coef)
    assert named.outcomes == tuple(map(str, levels))
    assert named.refit(rows=np.arange(200)).coef == pytest.approx(named.coef)


@pytest.mark.parametrize(
    ("levels", "transforms"),
    [
        (["low", "middle", "high"], []),
        (["6 months", "1 year", "2 years"], []),
        (["none", "1-2", "3+"], []),
        ([1, 2, 3], [{"factor": {"column": "y", "reference": 2}}]),
    ],
)
def test_an_order_is_never_guessed(refusal, levels, transforms):
    spec = f"transforms: {transforms}\nmodels: {{m: {{formula: y ~ x, estimator: ordered_logit}}}}"
    assert "no declared order" in refusal(spec, {"y": levels * 10, "x": np.sin(np.arange(30))})


@pytest.mark.parametrize(
    ("formula", "estimator", "message"),
    [
        ("even ~ x", "negative_binomial", "not overdispersed"),
        ("x ~ z", "negative_binomial", "must be a whole number"),
        ("count ~ x + I(count == 0)", "negative_binomial", "not identified"),
        ("count ~ x + I(count * (count > 3))", "hurdle", "not identified"),
        ("I(count + 1) ~ x", "hurdle", "is never 0"),
        ("I(even * (x > -9)) ~ 1", "zero_inflated", "is never 0"),
        ("x ~ z", "tobit", "censored at 0"),
        ("pmax(x, 0) ~ x", "tobit", "`sigma` runs to 0"),
        ("count ~ x + I(count == 0)", "tobit", "not identified"),
        ("x ~ z", "{truncated: {lower: 1, upper: 0}}", "must be above `lower`"),
        ("x ~ z", "{heckman: I(x > -9) ~ z + even}", "every row"),
        ("x ~ even", "{heckman: I(z > 0) ~ z}", "not identified"),
        ("ntile(x, 3) ~ x", "ordered_logit", "not identified"),
        ("ntile(x, 3) ~ x", "multinomial", "not identified"),
        ("x ~ z", "multinomial", "levels"),
        ("I(x > 0) ~ z", "{conditional_logit: group}", "chosen rows"),
        ('"I(x == max(x, by = group)) ~ x"', "{conditional_logit: group}", "not identified"),
        ("x ~ z", "duration", "must be above 0"),
        ("exp(x) ~ z", "{duration: {event: even}}", "`event` must be 1"),
        ("exp(x) ~ I(z > 0)", "{duration: {event: z > 0}}", "not identified"),
        ("exp(x) ~ I(z > 0)", "{cox: {event: z > 0}}", "not identified"),
        ("exp(x) ~ z", "{cox: {at: 1000}}", "say nothing of survival"),
    ],
)
def test_a_model_with_no_estimate_is_an_error(refusal, formula, estimator, message):
    rng = np.random.default_rng(1)
    data = {"x": rng.normal(size=120), "z": rng.normal(size=120), "group": np.arange(120) // 4}
    data |= {"count": rng.negative_binomial(1, 0.3, 120), "even": rng.integers(4, 7, 120)}
    assert message in refusal(f"models:\n  m:\n    formula: {formula}\n    estimator: {estimator}", data)


@pytest.mark.parametrize(
    ("first", "second", "is_flagged"),
    [("poisson", "hurdle", False), ("tobit", "ols", True), ("cox", "ols", True)],
)
def test_a_table_flags_likelihoods_of_different_kinds(document, first, second, is_flagged):
    models = f"a: {{formula: trips ~ ski, estimator: {first}}}, b: {{from: a, estimator: {second}}}"
    built = document(f"models: {{{models}}}\noutputs: [compare: {{statistics: [aic]}}]", BOATS)
    assert any("†" in note for note in built.elements[-1].notes) == is_flagged


def test_the_summary_gives_no_coefficient_the_effect_of_both_equations(document):
    def summary(estimator):
        spec = f"models: {{m: {{formula: trips ~ quality, estimator: {estimator}}}}}\noutputs: [summary]"
        return " ".join(getattr(each, "markdown", "") for each in document(spec, BOATS).elements)

    assert "Averaged over the sample" in summary("tobit")
    assert "Averaged over the sample" not in summary("hurdle")

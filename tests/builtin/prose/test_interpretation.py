"""Each figure is from R 4: lm or glm on the same file, with confint and the arithmetic shown beside it."""

import numpy as np
import pytest

import report

MINCER = "log(wage) ~ education + experience + I(experience^2) + gender"


@pytest.fixture
def read(said):
    return lambda model, data="wages.csv", **keys: said("interpretation", model, data, **keys)


def test_levels_are_read_in_their_units_with_the_elasticity_at_the_means(read):
    dataset = "labels: {income: Income}, units: {income: dollars, consumption: dollars}"
    text = read("consumption ~ income", "consumption.csv", dataset=dataset)
    assert (
        "A one-unit increase in Income (dollars) is associated with an increase of 0.979 dollars in "
        "consumption (95% confidence interval 0.906 to 1.05). At the sample means the elasticity is 1.09."
    ) in text  # b * mean(income) / mean(consumption) = 1.0852
    assert "That is an extrapolation, since Income runs from 751.6 to 1015.7" in text


def test_a_log_outcome_gets_the_exact_percent_and_the_approximation(read):
    text = read(MINCER)  # 100 * expm1(b) and 100 * b
    assert "9.56% in wage (95% confidence interval 7.85% to 11.3%). The log approximation gives 9.13%" in text
    assert "Compared with “female”, “male” is associated with an increase of 29.3% in wage" in text


def test_a_quadratic_is_read_as_one_curve_with_its_turning_point(read):
    text = read(MINCER)  # b1 + 2 * b2 * mean(experience) = 0.01676; -b1 / (2 * b2) = 33.31
    assert "about 1.68% in wage" in text
    assert "rises to a peak where experience is 33.3, and then falls. That point is within the data" in text
    assert "squared" not in text


def test_a_turning_point_outside_the_data_is_not_called_a_peak(read):
    x = np.arange(10.0)
    text = read("y ~ x + I(x^2)", {"x": x, "y": -((x - 20) ** 2) + 0.001 * (-1) ** x})
    assert "would turn at 20.0, outside the data (0 to 9); within them it only rises" in text


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (
            "consumption ~ log(income)",
            ["1% increase in income", "about 8.58 in", "doubling, the change is 595"],
        ),
        ("consumption ~ log10(income)", ["1% increase in income", "about 8.58 in", "the change is 595"]),
        ("log(consumption) ~ log(income)", ["about 1.08% in consumption", "exact change is 10.8%"]),
        ("log10(consumption) ~ log10(income)", ["about 1.08% in consumption", "exact change is 10.8%"]),
    ],
)
def test_a_logged_regressor_is_stepped_by_one_percent_in_any_base(read, formula, expected):
    text = read(formula, "consumption.csv")  # b / 100 and b * log(2); b and 100 * (1.1^b - 1)
    assert [each for each in expected if each not in text] == []


def test_the_form_comes_from_lineage_and_never_from_a_name(read):
    steps = "transforms: [derive: {log_income: income + 0, c: log(consumption)}]"
    text = read("c ~ log_income", "consumption.csv", extra=steps)
    assert "A one-unit increase in log_income is associated with an increase of 0.123% in consumption" in text


def test_main_effects_of_an_interaction_are_conditional(read):
    text = read("wage ~ gender * education")
    assert "0.856 in wage (95% confidence interval 0.616 to 1.10) where gender is “female”" in text
    assert "where education is 0" not in text
    # The slope and interval of the same model after relevel(gender, "male").
    assert "0.683 in wage (95% confidence interval 0.489 to 0.877) where gender is “male”" in text


def test_two_interacted_numbers_give_the_slope_at_the_mean(read):
    assert "an increase of 0.788 in wage" in read("wage ~ education * age")  # b1 + b3 * mean(age)


def test_differences_of_logs_are_growth_rates(read):
    text = read("diff(log(consumption)) ~ diff(log(dpi))", "us_macro.csv", dataset="time: quarter")
    assert (
        "one percentage point in the growth rate of dpi is associated with an increase of "
        "0.442 percentage points in the growth rate of consumption"
    ) in text


def test_a_lagged_outcome_makes_the_rest_short_run(read):
    text = read(
        "unemp ~ lag(unemp) + lag(tbill, 2)", "us_macro.csv", dataset="time: quarter, units: {tbill: '%'}"
    )
    assert "describe the short run" in text
    assert "one percentage point in tbill 2 periods earlier" in text


def test_a_standardized_regressor_is_stepped_by_a_deviation_and_centres_the_intercept(read):
    text = read("wage ~ scale(education)")
    assert "one standard deviation in education is associated with an increase of 1.96 in wage" in text
    assert "Where education is at its mean, the model puts wage at 9.02" in text
    assert "extrapolation" not in text


def test_links_are_read_as_odds_probabilities_and_expected_counts(read):
    logit = read("{formula: union ~ gender + age, estimator: logit}")
    assert "an increase of 157% in the odds of union = “yes”" in logit
    assert "The odds ratio is 2.57." in logit
    assert "changes by 12.9 percentage points" in logit  # The mean difference of two predict() calls.
    poisson = read("{formula: education ~ gender + age, estimator: poisson}")
    assert "a decrease of 0.261% in expected education" in poisson


def test_zeros_and_ones_are_a_dummy_and_as_an_outcome_a_probability(read):
    text = read("y ~ d", {"d": [0] * 4 + [1] * 4, "y": [0, 0, 0, 1, 0, 1, 1, 1]})  # 3/4 - 1/4
    assert "1 for d, compared with 0, is associated with an increase of 50.0 percentage points" in text


def test_a_share_is_not_stepped_by_a_whole_unit(read):
    share = np.linspace(0, 1, 11)
    text = read("y ~ share", {"share": share, "y": 30 * share + 0.001 * (-1) ** np.arange(11)})
    assert "An increase of 0.1 units in share is associated with an increase of 3.00 in y" in text


def test_an_interval_across_zero_is_never_called_no_effect(read):
    text = read("wage ~ education + married + age")
    assert "The interval includes zero, so the direction is uncertain." in text
    assert "does not show that there is no association" in text
    assert "effect" not in text


def test_a_term_that_cannot_move_alone_gets_only_its_estimate(read):
    text = read("wage ~ age + log(age)")
    assert "is associated with" not in text
    assert "cannot change while log age stays fixed" in text


def test_fixed_effects_and_instruments_are_named(read):
    text = read("wage ~ age | sector | education ~ gender")
    assert "The fixed effects of sector are removed" in text
    assert "For education, only the variation that the instruments predict is used" in text


def test_sixty_terms_make_twelve_items_and_a_factor_makes_one(read):
    random = np.random.default_rng(0)
    data = {f"x{each}": random.normal(size=200) for each in range(60)}
    text = read("y ~ .", {**data, "y": random.normal(size=200)})
    assert (text.count("\n- "), "49 more terms" in text) == (12, True)
    assert "Its 46 other levels are compared with “18”" in read("wage ~ factor(age)")


def test_terms_choose_what_is_read(said):
    text = said("interpretation: {terms: [experience]}", MINCER, "wages.csv")
    assert ("peak" in text, "education" in text) == (True, False)
    with pytest.raises(report.ReportError, match="Did you mean `education`"):
        said("interpretation: {terms: [educaton]}", MINCER, "wages.csv")


def test_the_caveat_about_cause_is_given_unless_declined(said):
    assert "show cause" in said("interpretation", "consumption ~ income")
    assert "show cause" not in said("interpretation: {caveat: false}", "consumption ~ income")


def test_chinese_counts_a_step_in_the_regressors_own_unit(read):
    keys = {"dataset": "labels: {income: 收入}, units: {income: 亿元}", "extra": "language: zh-Hans"}
    assert "收入每增加 1 亿元" in read("consumption ~ income", "consumption.csv", **keys)


def test_a_lag_of_an_outcome_made_from_several_columns_is_a_lagged_outcome_too(read):
    model = "I(unemp - tbill) ~ lag(I(unemp - tbill)) + lag(tbill)"
    assert "describe the short run" in read(model, "us_macro.csv", dataset="time: quarter")


def test_a_regressor_of_the_outcomes_own_period_or_later_is_no_lagged_outcome(read):
    assert "short run" not in read("lag(unemp, 2) ~ lag(unemp)", "us_macro.csv", dataset="time: quarter")

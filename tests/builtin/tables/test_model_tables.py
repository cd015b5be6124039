"""Expected numbers are from R 4 with car, on the example data; each test gives its call."""

import pytest
from pytest import approx

from report.records.formatting import format_cell

WAGES = "dataset: DATA/wages.csv\n"
CONSUMPTION = """
dataset: {path: DATA/consumption.csv, time: year, labels: {income: Income}, units: {income: dollars}}
"""


def one_model(model, output, dataset=WAGES):
    return f"{dataset}models:\n  m: {{tests: [], {model}}}\noutputs:\n  - {output}\n"


def test_coefficients_carry_labels_units_and_the_interval_for_the_variance(sheets):
    # deviance(m) / qchisq(c(.975, .025), 8)
    [sheet] = sheets(one_model("formula: consumption ~ income", "coefficients", CONSUMPTION))
    assert format_cell(sheet.cells("Income (dollars)")[0]) == "0.9793"
    assert sheet.values("95% interval for σ²") == approx([30.6255790227, 246.3632855111])
    assert "Standard errors are classical. Sample: 10 observations, 1970 to 1979." in sheet.notes


def test_an_estimate_its_error_and_its_interval_share_their_decimals(sheets):
    # cbind(coef(summary(m)), confint(m))
    [sheet] = sheets(one_model("formula: consumption ~ income", "coefficients", CONSUMPTION))
    shown = list(map(format_cell, sheet.cells("Intercept")))
    assert shown == ["−67.58", "27.91", "−2.42", "0.042", "[−131.94, −3.22]"]


@pytest.mark.parametrize(
    ("language", "null", "shown"),
    [
        ("en", "(Intercept) <= 0", "Intercept ≤ 0"),
        ("zh-Hans", "(Intercept) - 2 * income >= -1", "常数项 − 2 × β(Income) ≥ −1"),
        ("en", "I(income^2) = `income`", "β(Income squared) = β(Income)"),
    ],
)
def test_a_null_hypothesis_is_stated_in_labels(sheets, language, null, shown):
    model = f"{{formula: consumption ~ income + I(income^2), tests: [hypothesis: '{null}']}}"
    [sheet] = sheets(f"{CONSUMPTION}language: {language}\nmodels: {{m: {model}}}\noutputs: [tests]")
    assert sheet.rows[0][1] == shown


def test_a_caption_names_its_model_only_among_several(sheets):
    [alone] = sheets(f"{WAGES}models: {{a: wage ~ age}}\noutputs: [coefficients]")
    _, second = sheets(f"{WAGES}models: {{a: wage ~ age, b: wage ~ 1}}\noutputs: [coefficients]")
    assert (alone.table.title, second.table.title) == (
        "Estimated coefficients",
        "Estimated coefficients (model: b)",
    )


def test_the_variance_has_no_interval_under_robust_errors(sheets):
    [sheet] = sheets(one_model("formula: consumption ~ income, se: hc1", "coefficients", CONSUMPTION))
    assert "95% interval for σ²" not in sheet.labels


def test_through_the_origin_both_kinds_of_r_squared_are_named(sheets):
    [sheet] = sheets(one_model("formula: consumption ~ 0 + income", "coefficients", CONSUMPTION))
    assert [label for label in sheet.labels if "R²" in label] == ["R², uncentred", "R², centred"]
    assert format_cell(sheet.cells("R², uncentred")[0]) == "0.9999"  # Not rounded up to a perfect fit.


def test_notes_name_the_reference_level_lost_rows_and_dropped_terms(sheets):
    data = {"y": [1, 3, 2, 5, 4, 7.0], "x": [1, 2, None, 4, 6, 5.0], "g": list("ababab")}
    sheet, _ = sheets(one_model("formula: y ~ x + I(2 * x) + g", "coefficients", ""), data)
    assert "“a” for g" in sheet.notes
    assert "leaving out 1 row missing x" in sheet.notes
    assert "2 * x was dropped" in sheet.notes


def test_a_logit_shows_odds_ratios(sheets):
    # exp(cbind(coef(m), confint.default(m))) for glm(I(union == "yes") ~ wage, binomial)
    [sheet] = sheets(one_model("formula: union ~ wage, estimator: logit", "coefficients"))
    assert sheet.values("wage")[-3:] == approx([1.074372000308, 1.0329615653696, 1.117442539725])


def test_a_narrow_interval_gets_digits_enough_to_tell_its_ends_apart(sheets):
    data = {"y": [1000.011, 1000.012, 1000.013, 1000.014]}
    [sheet] = sheets(one_model("formula: y ~ 1", "coefficients", ""), data)
    assert format_cell(sheet.cells("Intercept")[4]) == "[1,000.0104, 1,000.0146]"  # t.test(y)


def test_a_plugins_own_statistic_shows_under_its_name(findings):
    from dataclasses import replace

    import report
    from report.builtin.tables.coefficients import coefficients

    [model] = findings(one_model("formula: wage ~ age", "coefficients")).models
    model = replace(model, fit=replace(model.fit, stats={"kappa": 0.25}))
    rows = dict(coefficients(report.Words(), model=model).foot)
    assert rows["kappa"].value == 0.25


def test_anova_gives_the_textbooks_sums_and_stays_classical(sheets):
    [sheet] = sheets(one_model("formula: consumption ~ income, se: hc3", "anova", CONSUMPTION))
    assert [format_cell(row[1]) for row in sheet.rows] == ["64,435.1", "537.0", "64,972.1"]
    assert sheet.values("Regression")[3] == approx(959.92, abs=0.005)  # anova(lm(consumption ~ income))
    assert "does not use the model’s own standard errors" in sheet.notes


def test_anova_splits_off_fixed_effects(sheets):
    # anova(lm(wage ~ occupation + education))
    [sheet] = sheets(one_model("formula: wage ~ education | occupation", "anova"))
    assert sheet.values("Fixed effects")[:2] == approx([2537.697234, 5])
    assert sheet.values("Regressors, within groups")[:4] == approx([616.331599, 1, 616.331599, 29.73694])
    assert sheet.values("Total")[1] == 533


def test_verdicts_follow_the_reports_confidence_and_never_say_that_a_null_holds(sheets):
    # The intercept's two-sided p-value is 0.042.
    spec = (
        CONSUMPTION + "models: {m: {formula: consumption ~ income, tests: [hypothesis: (Intercept) = 0]}}\n"
    )
    [strict], [usual] = (sheets(f"{spec}outputs: [tests]\nconfidence: {level}") for level in (0.99, 0.95))
    assert (strict.rows[0][-1], usual.rows[0][-1]) == ("Not rejected", "Rejected")
    assert "may still be false" in strict.notes


@pytest.mark.parametrize("outcome", ["log(wage)", "log10(wage)"])
def test_a_log_outcome_is_predicted_in_levels(sheets, outcome):
    # exp(predict(m, interval = ...)), and the median times mean(exp(resid(m)))
    model = f"formula: {outcome} ~ education, predict: [{{education: 12}}, {{education: 25}}]"
    _, levels = sheets(one_model(model, "predictions"))
    expected = [7.24993589618, 6.9338732181, 7.58040547404, 8.1580751108, 2.77397231636, 18.9481236668]
    assert levels.values("12") == approx(expected)
    assert levels.labels == ["12", "25 †"]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (
            "formula: log(wage) ~ education + experience + I(experience^2) + occupation",
            [1.95335097446, 12.33025534172, 12.75865940762, 1.70928824947],
        ),
        (
            "formula: wage ~ education + experience + gender, weights: age, se: hc1",
            [1.20099480301, 1.20836570945, 1.00738602858],
        ),
        (
            "formula: union ~ wage + education + occupation, estimator: logit",
            [1.39050690345, 1.84847634428, 2.02457477713],
        ),
    ],
)
def test_inflation_factors_are_cars(sheets, model, expected):
    # car::vif(m)
    [sheet] = sheets(one_model(model, "vif"))
    assert [row[1].value for row in sheet.rows] == approx(expected)


@pytest.mark.parametrize("formula", ["wage ~ education + occupation", "wage ~ education | occupation"])
def test_influence_is_rs_whatever_the_blocks(sheets, tiny_blocks, formula):
    # resid, hatvalues, rstudent and cooks.distance of lm(wage ~ education + occupation, weights = age)
    [sheet] = sheets(one_model(f"formula: {formula}, weights: age", "influence: {rows: 2}"))
    assert sheet.labels == ["Row 231", "Row 169"]
    assert sheet.values("Row 231") == approx([11.177146254, 0.0453239669286, 3.36752560754, 0.075432226589])


def test_a_row_that_is_fitted_exactly_is_counted_and_not_listed(sheets):
    data = {"y": [1, 3, 2, 5, 4, 9.0], "x": [1, 2, 3, 4, 5, 6], "last": [0, 0, 0, 0, 0, 1]}
    [sheet] = sheets(one_model("formula: y ~ x + last", "influence", ""), data)
    assert "Row 6" not in sheet.labels
    assert "1 row has a leverage of 1" in sheet.notes


@pytest.mark.parametrize(
    ("model", "output", "cause"),
    [
        ("formula: union ~ wage, estimator: logit", "anova", "only under least squares"),
        ("formula: wage ~ 1", "anova", "no regressor"),
        ("formula: wage ~ age", "tests", "no tests"),
        ("formula: wage ~ age", "predictions", "Add `predict"),
        ("formula: wage ~ age", "vif", "fewer than two regressors"),
        ("formula: wage ~ age | sector + occupation", "influence", "one fixed effect at most"),
        ("formula: wage ~ age", "coefficients: {keep: [agee]}", "Did you mean `age`?"),
        ("formula: wage ~ age", "coefficients: {statistics: [r_square]}", "Did you mean `r_squared`?"),
        ("formula: wage ~ sector", "compare: {rename: {sector: S}}", "stands for several terms"),
        ("formula: wage ~ age", "compare: {tests: [white]}", "none of these models has the test"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_its_cause(refusal, model, output, cause):
    assert cause in refusal(one_model(model, output))


def test_a_logits_predictions_are_headed_as_probabilities(sheets):
    [sheet] = sheets(one_model("formula: union ~ age, estimator: logit, predict: [{age: 30}]", "predictions"))
    assert sheet.table.spanners[-1][0] == "Probability of union: yes"

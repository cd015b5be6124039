from itertools import pairwise

import pytest
from pytest import approx


@pytest.fixture
def compared(sheets):
    def compare(*models, options="", transforms="[]"):
        lines = "".join(f"  m{place}: {{tests: [], {model}}}\n" for place, model in enumerate(models, 1))
        head = f"dataset: DATA/wages.csv\ntransforms: {transforms}\n"
        return sheets(f"{head}models:\n{lines}outputs:\n  - compare: {{{options}}}\n")[0]

    return compare


def test_terms_that_mean_the_same_share_a_row(compared):
    sheet = compared(
        "formula: wage ~ log(age) + education:experience",
        "formula: wage ~ log_age + experience:education",
        transforms="[log: age]",
    )
    assert sheet.labels[:3] == ["log age", "education × experience", "Intercept"]
    first, second = sheet.values("log age")
    assert first == approx(second)


def test_a_demeaned_slope_shares_its_row_and_is_not_flagged(compared):
    sheet = compared(
        "formula: demean_wage ~ demean_age, transforms: [origin]",
        "formula: wage ~ age",
        transforms="[demean: [wage, age]]",
    )
    assert None not in sheet.values("age")
    assert "†" not in sheet.notes


def test_centring_changes_the_meaning_of_a_term_that_is_also_squared(compared):
    sheet = compared(
        "formula: wage ~ age + I(age^2)",
        "formula: wage ~ demean_age + I(demean_age^2)",
        transforms="[demean: age]",
    )
    assert sheet.values("age")[1] is None


def test_one_name_for_two_things_makes_two_rows(compared):
    sheet = compared("formula: wage ~ age", "formula: wage ~ age, transforms: [derive: {age: age / 10}]")
    assert sheet.labels.count("age") == 2


def test_contrasts_with_different_references_are_kept_apart(compared):
    recoded = "transforms: [factor: {column: sector, reference: other}]"
    sheet = compared("formula: wage ~ sector", f"formula: wage ~ sector, {recoded}")
    assert sheet.values("sector: manufacturing (against construction)")[1] is None
    assert sheet.values("sector: manufacturing (against other)")[0] is None


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("formula: log(wage) ~ age", "outcomes differ"),
        ("formula: wage ~ age, subset: age > 30", "samples differ"),
        ("formula: wage ~ age, weights: education", "weights differ"),
    ],
)
def test_fit_is_flagged_across_unlike_models(compared, other, said):
    sheet = compared("formula: wage ~ age", other, options="statistics: [n, r_squared, aic, bic]")
    assert sheet.labels[-4:] == ["Observations", "R² †", "AIC †", "BIC †"]
    assert said in sheet.notes


def test_samples_of_one_size_are_still_told_apart(sheets):
    data = {"y": [1, 3, 2, 5, 4.0], "a": [None, 2, 3, 4, 7.0], "b": [1, 2, 5, 4, None]}
    sheet, _ = sheets("models: {a: y ~ a, b: y ~ b}\noutputs: [compare: {statistics: [aic]}]", data)
    assert sheet.labels[-1] == "AIC †"


def test_like_models_are_not_flagged(compared):
    sheet = compared("formula: wage ~ age", "formula: wage ~ education", options="statistics: [aic]")
    assert sheet.labels[-1] == "AIC"


def test_a_logits_aic_is_flagged_beside_a_linear_models(compared):
    formula = "formula: I(wage > 9) ~ age"
    sheet = compared(formula, f"{formula}, estimator: logit")
    assert "AIC †" in sheet.labels


def test_an_uncentred_r_squared_never_shares_the_usual_row(compared):
    sheet = compared("formula: wage ~ age", "formula: wage ~ 0 + age", options="statistics: [r_squared]")
    assert sheet.values("R²")[1] is None
    assert sheet.values("R², uncentred")[0] is None


def test_fixed_effects_count_whether_absorbed_or_dummies(compared):
    sheet = compared("formula: wage ~ age", "formula: wage ~ age | sector", "formula: wage ~ age + sector")
    assert sheet.cells("sector fixed effects") == ["No", "Yes", "Yes"]


def test_terms_are_kept_in_order_renamed_and_counted(compared):
    options = "keep: [sector, age], rename: {age: Age}, statistics: []"
    sheet = compared("formula: wage ~ age + education + sector", options=options)
    assert sheet.labels == ["sector: manufacturing", "sector: other", "Age"]
    assert "2 more terms were estimated" in sheet.notes


def test_notes_say_which_column_has_which_covariance(compared):
    sheet = compared("formula: wage ~ age", "formula: wage ~ age, se: hc1", "formula: wage ~ education")
    assert "classical in (1) and (3); heteroskedasticity-robust (HC1) in (2)" in sheet.notes


def test_rows_for_tests_and_estimates_hold_the_results_own_numbers(sheets, results):
    spec = """
        dataset: DATA/wages.csv
        models:
          m: {formula: wage ~ age, by: gender, tests: [breusch_pagan], estimates: {decade: 10 * age}}
        outputs: [compare: {tests: breusch_pagan, below: interval}]
    """
    sheet, models = sheets(spec)[0], list(results(spec).models.values())
    assert sheet.table.header == ["", "(1) female", "(2) male"]
    assert sheet.values("decade", below=1)[::2] == [model.estimates[0].conf_low for model in models]
    assert sheet.values(models[0].tests[0].title, below=1) == [model.tests[0].p_value for model in models]


def test_a_factor_left_out_of_the_table_is_marked_where_it_is_controlled_for(sheets):
    models = "models: {a: wage ~ age, b: wage ~ age + occupation}"
    [sheet] = sheets(f"dataset: DATA/wages.csv\n{models}\noutputs: [compare: {{drop: [occupation]}}]")
    assert sheet.cells("Controls for occupation") == ["No", "Yes"]


def _rows_of_tests(sheets, models, tests):
    spec = f"dataset: DATA/wages.csv\nmodels: {models}\noutputs: [compare: {{tests: {tests}}}]"
    labels = sheets(spec)[0].labels
    return [label for label, below in pairwise(labels) if below.strip() == "p-value"]


def test_tests_that_a_model_lists_are_not_joined_by_anothers_default_battery(sheets):
    models = "{a: {formula: wage ~ age, tests: [white]}, b: wage ~ education}"
    assert _rows_of_tests(sheets, models, "true") == ["White"]
    assert _rows_of_tests(sheets, models, "[reset]") == ["Ramsey RESET"]


def test_where_no_model_lists_a_test_the_default_battery_is_shown(sheets):
    found = _rows_of_tests(sheets, "{a: wage ~ age, b: wage ~ education}", "true")
    assert found == ["Breusch–Pagan", "Ramsey RESET", "Jarque–Bera"]


def test_a_test_with_an_id_of_its_own_is_found_by_its_name_too(sheets):
    models = "{a: {formula: wage ~ age, tests: [white: {id: spread}]}}"
    assert _rows_of_tests(sheets, models, "[white, spread]") == ["White"]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("keep: [age]", ["age", "log age", "age × education"]),
        ("drop: [age]", ["education", "Intercept"]),
        ("keep: [log(age)]", ["log age"]),
        ("keep: [age], drop: ['age:education']", ["age", "log age"]),
        ("keep: ['age:education'], drop: [age]", ["age × education"]),
        ("keep: [age, education, log(age)]", ["age", "age × education", "education", "log age"]),
        ("keep: [age], rename: {age: Years}", ["Years", "log age", "age × education"]),
    ],
)
def test_a_column_that_is_also_a_term_stands_for_all_of_its_terms(compared, options, labels):
    sheet = compared("formula: wage ~ age * education + log(age)", options=f"{options}, statistics: []")
    assert sheet.labels == labels

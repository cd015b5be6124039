"""Estimates and R² are those of R's lm."""

import numpy as np


def test_it_gives_the_fit_the_finding_and_the_cautions(said):
    text = said("summary", "consumption ~ income", dataset="time: year")
    assert "on 10 observations. The model accounts for 99.2% of its variation." in text
    assert "an increase of 0.979 in consumption" in text
    assert ("spurious" in text, "No test" in text) == (True, False)


def test_tests_that_do_not_reject_are_named_and_prove_nothing(said):
    text = said("summary", "consumption ~ income")
    assert "which does not prove them: Ramsey RESET (p = " in text
    assert "At this sample size the tests are weak." in text


def test_a_failed_assumption_is_named_with_its_remedy(said):
    text = said("summary: {advice: true}", "wage ~ education", "wages.csv")
    assert "variance is not constant (Breusch–Pagan, p = 0.001)" in text
    assert "give the model ` se: robust `" in text


def test_no_share_is_claimed_through_the_origin(said):
    assert "accounts for" not in said("summary", "consumption ~ 0 + income")


def test_the_first_regressor_is_kept_however_weak(said):
    text = said("summary", "wage ~ married + education + age + gender + union", "wages.csv")
    assert (text.count("\n- "), "**married: yes.**" in text, "**education.**" in text) == (3, True, True)


def test_groups_are_summarised_by_their_range(said):
    text = said("summary", "{formula: wage ~ education, by: gender}", "wages.csv")
    assert "runs from 0.683 (male) to 0.856 (female). Its interval excludes zero in 2 of 2 groups" in text


def test_with_no_model_it_describes_the_data(document):
    data = {"firm": ["b", "a", "a"], "t": ["2001Q1", "2000Q4", "2001Q2"], "x": [1, np.nan, 2]}
    [prose] = document(
        "dataset: {path: data.parquet, time: t, unit: firm}\noutputs: [summary]", data
    ).elements
    assert prose.markdown == (
        "The data have 3 rows and 3 columns. They follow 2 values of firm from 2000Q4 to 2001Q2. "
        "Values are missing in one column, x (1)."
    )


def test_a_rejection_that_matters_little_is_still_a_rejection(results, document):
    rng = np.random.default_rng(4)
    data = {"x": rng.normal(size=1000), "y": rng.uniform(size=1000)}
    tests = results("models: {m: y ~ x}", data).models["m"].tests
    assert [test.name for test in tests if test.p_value < 0.05] == ["jarque_bera"]
    text = repr(document("models: {m: y ~ x}\noutputs: [summary]", data).elements)
    assert "matters little" in text
    assert "No test" not in text

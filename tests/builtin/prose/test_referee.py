"""Ordinary models whose summaries are easy to get wrong. R's figures are from references/summaries.R."""

import json
import math
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from report.cli.summary import summary as terminal
from report.kits.text import figure, p_equals, percent
from report.pipeline.monitoring import monitored

ROOT = Path(__file__).parents[3]
R = json.loads((ROOT / "tests/references/summaries.json").read_text())
FIRMS = {"data": "uk_firms.csv", "dataset": "unit: firm, time: year"}
MACRO = {"data": "us_macro.csv", "dataset": "time: quarter"}
WAGES = pl.read_csv(ROOT / "specs/data/wages.csv")
BOATING = (
    "dataset: DATA/boating.csv\nmodels:\n  m: {formula: trips ~ quality + ski + income, estimator: poisson"
)


@pytest.fixture
def summary(said):
    return lambda model, data="wages.csv", **keys: said("summary", model, data, **keys)


def first_item(text):
    return next(line for line in text.splitlines() if line.startswith("- "))


def under_sounder_errors(name):
    _, error, p_value = R[name]
    return f"to {figure(error)} ({p_equals(p_value)})".replace("\N{NO-BREAK SPACE}", " ")


def key_rows(output, *args, **keys):
    [table] = output("key_estimates", *args, **keys)
    return {row[0]: [cell and cell.value for cell in row[1:]] for row in table.rows}


def simulated_panel(units, periods, rho=0.0):
    rng = np.random.default_rng(3)
    x, y, effects = rng.normal(size=(units, periods)), np.zeros((units, periods)), rng.normal(size=units)
    for t in range(periods):
        y[:, t] = rho * y[:, t - 1] + 0.3 * x[:, t] + effects + rng.normal(size=units)
    firm, year = np.divmod(np.arange(units * periods), periods)
    return {"firm": firm, "year": year, "x": x.ravel(), "y": y.ravel()}


def test_a_panel_is_checked_by_clustering_and_never_sent_to_robust_errors(said):
    text = "\n".join(
        said(f"{step}: {{advice: true}}", "log(emp) ~ log(wage) | firm + year", **FIRMS)
        for step in ("summary", "assumptions")
    )
    assert "does not survive standard errors clustered by firm" in first_item(text)
    assert under_sounder_errors("panel") in first_item(text)
    assert ("se: {cluster: firm}" in text, "se: robust" in text) == (True, False)


def test_newey_west_errors_do_not_pass_for_enough_in_a_short_panel(summary, said):
    model = "{formula: log(emp) ~ log(capital), se: newey_west}"
    text = summary(model, **FIRMS)
    assert "With about 7 periods for each firm" in text
    assert under_sounder_errors("short_panel") in text
    assert "No autocorrelation | Breusch–Godfrey | < 0.001 | **Rejected**" in said(
        "assumptions", model, **FIRMS
    )


def test_a_lagged_outcome_beside_fixed_effects_is_called_biased_in_a_short_panel_only(summary):
    keys = {"dataset": "unit: firm, time: year"}
    text = summary("y ~ lag(y) + x | firm", simulated_panel(200, 5, rho=0.5), **keys)
    assert "biased downwards" in text
    assert "No test" not in text
    assert "survives" not in text
    assert "biased" not in summary("y ~ lag(y) + x | firm", simulated_panel(30, 60, rho=0.5), **keys)


def test_random_effects_are_tested_against_fixed_effects_unasked(summary, results):
    model = "formula: log(emp) ~ log(wage) + log(capital), estimator: random_effects"
    assert "“Unit effects unrelated to the regressors” is rejected (Hausman" in summary(
        f"{{{model}}}", **FIRMS
    )
    spec = f"dataset: {{path: DATA/uk_firms.csv, unit: firm}}\nmodels: {{m: {{{model}, tests: [hausman]}}}}"
    assert results(spec).models["m"].tests[0].statistic == pytest.approx(R["hausman"])


def test_a_dummy_is_never_said_to_trend(summary):
    data = simulated_panel(100, 8)
    data |= {"y": data["y"] + data["year"], "married": (data["year"] > data["firm"] % 8).astype(int)}
    assert "trend" not in summary("y ~ married", data, dataset="unit: firm, time: year")


def test_a_time_column_that_was_not_declared_is_noticed(summary, said):
    text = summary("log(invest) ~ log(dpi)", "us_macro.csv")
    assert re.search("quarter runs from 1950.?Q1 to 2000.?Q4", text)
    assert f"Durbin–Watson statistic of {figure(R['durbin_watson'])}" in text
    assert "spurious" in text
    assert "hc3" not in said("assumptions: {advice: true}", "log(invest) ~ log(dpi)", "us_macro.csv")


def test_a_panel_that_was_not_declared_is_noticed_and_a_cross_section_is_not_taken_for_one(summary):
    text = summary("log(emp) ~ log(wage) | firm + year", "uk_firms.csv")
    assert "several rows for each firm" in text
    assert under_sounder_errors("panel") in text
    assert "panel" not in summary("wage ~ education", WAGES.with_columns(year=2000 - pl.col("age")))


def test_an_interaction_is_read_by_its_average_effect(summary, output):
    formula = "wage ~ education * age + I(age^2)"
    row = key_rows(output, formula, "wages.csv")["education, average effect"]
    assert row[:2] == pytest.approx(R["interaction"])
    text = summary(formula)
    assert f"an increase of {figure(R['interaction'][0])} in wage" in first_item(text)
    assert "is 0" not in text


def test_a_weighted_average_effect_is_the_marginal_effect(output, findings):
    model = "{formula: wage ~ education * gender * age, weights: age, focus: [education, gender]}"
    rows = key_rows(output, model, "wages.csv")
    [table] = output("marginal_effects", model, "wages.csv")
    effects = {row[0]: row[2].value for row in table.rows}
    assert rows["education, average effect"][0] == pytest.approx(effects["education"])
    assert rows["gender: male, average effect"][0] == pytest.approx(effects["gender"])


@pytest.mark.parametrize(
    "formula", ["log(wage) ~ education + gender * post", "log(wage) ~ education + male + post + both"]
)
def test_two_dummies_and_their_product_lead_as_a_difference_in_differences(summary, formula):
    male, wed = (pl.col("gender") == "male").cast(int), (pl.col("married") == "yes").cast(int)
    text = first_item(summary(formula, WAGES.with_columns(male=male, post=wed, both=male * wed)))
    assert f"difference in differences is an increase of {percent(math.expm1(R['two_by_two'][0]))}" in text


@pytest.mark.parametrize("declared", ["", ", estimates: {total: 'tbill + lag(tbill, 1) + lag(tbill, 2)'}"])
def test_a_distributed_lag_leads_with_its_sum_which_is_checked_too(summary, output, declared):
    model = f"{{formula: 'unemp ~ lag(tbill, 0:2)'{declared}}}"
    assert f"in the long run with an increase of {figure(R['long_run'][0])}" in summary(model, **MACRO)
    [row] = key_rows(output, model, **MACRO).values()
    assert [*row[:2], row[3]] == pytest.approx([*R["long_run"], R["long_run_newey_west"][1]])


@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_ready_made_square_is_read_with_its_root(summary, scale):
    text = summary("log(wage) ~ experience + q", WAGES.with_columns(q=scale * pl.col("experience") ** 2))
    assert f"about {percent(R['square'][0])} in wage" in text
    assert "the square of experience" in text


def test_a_column_that_is_a_square_in_all_but_a_late_row_is_not_one(summary):
    x = np.random.default_rng(0).normal(size=6000)
    text = summary("y ~ x + q", {"x": x, "q": np.append(x[:-1] ** 2, 9), "y": np.sin(x)})
    assert "square of" not in text


def test_an_instrumented_term_is_an_effect_on_a_condition_beside_the_association(summary):
    model = "{formula: log(packs) ~ 1 | log(price) ~ tax, subset: year == 1995}"
    text = first_item(summary(model, "cigarettes.csv"))
    assert f"cause a decrease of about {percent(-R['instrument'] / 100)}" in text
    assert "if the instruments are valid" in text
    assert f"by least squares, is {percent(R['association'] / 100)}" in text


def test_weak_instruments_reach_the_notes(results):
    notes = results("dataset: DATA/wages.csv\nmodels: {m: wage ~ age | education ~ gender}").models["m"].notes
    assert any("instruments are weak" in note and "Anderson–Rubin" in note for note in notes)


def test_probit_states_what_it_assumes_of_the_latent_error(said):
    text = said("assumptions", "{formula: union ~ age, estimator: probit}", "wages.csv")
    assert "Normal latent error | Not tested" in text
    assert "Constant variance of the latent error | Not tested" in text


def test_overdispersion_is_checked_with_robust_errors(summary):
    text = summary("{formula: trips ~ quality + ski + income, estimator: poisson}", "boating.csv")
    [ski] = (line for line in text.splitlines() if line.startswith("- **ski"))
    assert "does not survive" in ski
    assert under_sounder_errors("overdispersed") in ski
    assert "12.4 times its mean" in text


def test_sampling_weights_do_not_multiply_the_information(summary):
    model = "{formula: I(hours > 0) ~ age + education, estimator: logit, weights: 1000 + 10 * experience}"
    assert under_sounder_errors("survey_weights") in first_item(summary(model, "married_women.csv"))


def test_a_line_outside_zero_and_one_is_not_called_a_probability(said):
    model = "I(hours > 0) ~ education + experience"
    assert "That is not a probability" in said("interpretation", model, "married_women.csv")
    assert "leaves the range of probabilities" in said("summary", model, "married_women.csv")


def test_the_check_reaches_the_notes_and_the_terminal_whichever_outputs_were_chosen(results):
    found = results(BOATING + "}\noutputs: [coefficients]")
    assert any("ski: yes: The finding does not survive" in note for note in found.models["m"].notes)
    assert "does not survive" in terminal(found)
    assert "Advice: To report the sounder standard errors, give the model `se: robust`." in terminal(found)


def test_an_empty_list_of_tests_turns_the_check_off(results):
    model = results(BOATING + ", tests: []}").models["m"]
    assert not model.advice
    assert not any("survive" in note for note in model.notes)


def test_spec_syntax_is_only_in_the_automatic_layout(document, findings):
    chosen = "}\noutputs: [summary, coefficients, key_estimates, assumptions, cautions]"
    assert "se: robust" in repr(document(BOATING + "}").elements)
    assert "se: robust" not in repr(document(BOATING + chosen).elements)
    mail = " ".join(monitored(findings(BOATING + "}")).results.summary)
    assert ("does not survive" in mail, "se: robust" in mail) == (True, False)


def test_a_later_models_caution_is_in_the_summary(document):
    models = "{a: wage ~ age, b: wage ~ age | education ~ gender}"
    spec = f"dataset: DATA/wages.csv\nmodels: {models}\noutputs: [summary]"
    assert any(
        "**b.** The instruments are weak" in getattr(e, "markdown", "") for e in document(spec).elements
    )


def test_logs_are_not_offered_to_a_model_in_logs(said):
    text = said("assumptions", "log(consumption) ~ log(dpi)", **MACRO)
    assert "Correct functional form | Ramsey RESET | < 0.001" in text
    assert "What may help: a squared term." in text


def test_labels_keep_their_brackets_and_survive_a_lag(said):
    assert "**log (education + 1).**" in said("interpretation", "wage ~ log(education + 1)", "wages.csv")
    keys = {"dataset": "time: quarter, labels: {g: Growth}", "extra": "transforms: [derive: {g: diff(gdp)}]"}
    text = said("interpretation", "unemp ~ lag(g)", "us_macro.csv", **keys)
    assert "**Growth, lag 1.** A one-unit increase in Growth one period earlier" in text


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("zh-Hans", ["滞后 1 期的对数产出", "平均下降约", "聚类到企业层面的稳健标准误", "标准误由"]),
        ("zh-Hant", ["落後 1 期的對數产出", "平均下降約", "為群集的穩健標準誤", "標準誤由"]),
    ],
)
def test_chinese_sentences_are_whole(summary, language, expected):
    keys = {
        "dataset": "unit: firm, time: year, labels: {output: 产出, firm: 企业}",
        "extra": f"language: {language}",
    }
    text = summary("log(emp) ~ log(wage) + lag(log(output)) | firm + year", "uk_firms.csv", **keys)
    assert [each for each in expected if each not in text] == []
    assert "）（" not in text


def test_few_clusters_are_checked_by_the_wild_bootstrap_or_else_warned_of(summary, results):
    keys = {"data": "investment.csv", "dataset": "unit: firm, time: year"}
    spec = (
        "dataset: DATA/investment.csv\nmodels: {m: {formula: invest ~ capital, se: {wild_bootstrap: firm}}}"
    )
    p_value = p_equals(results(spec).models["m"].coefficients[1].p_value).replace("\N{NO-BREAK SPACE}", " ")
    assert f"becomes {p_value}" in summary("{formula: invest ~ capital, se: {cluster: firm}}", **keys)
    assert "With only" in summary(
        "{formula: invest ~ capital, estimator: poisson, se: {cluster: firm}}", **keys
    )


def test_an_interacted_factor_is_compared_on_average_and_not_at_zero(summary, output):
    formula = "wage ~ sector * age"
    [table] = output("marginal_effects", formula, "wages.csv")
    low, high = sorted(row[2].value for row in table.rows if row[0] == "sector")
    text = first_item(summary(formula))
    assert f"runs from {figure(low)} for " in text
    assert f"to {figure(high)} for " in text


def test_the_loss_of_the_first_term_is_told(summary):
    assert "No coefficient could be estimated for sector" in summary("emp ~ sector + wage | firm", **FIRMS)


def test_a_model_too_wide_to_check_says_so(summary, monkeypatch):
    monkeypatch.setattr("report.builtin.prose._review._MOST_RECHECKED", 3)
    assert "7 terms, so its standard errors were not checked" in summary("wage ~ education + occupation")

"""Models that draw on each other. R's values are from tests/references/several_models.R."""

import json
from pathlib import Path

import numpy as np
import pytest

import report
from report.kits import stats
from report.modeling.remarks import model_remarks
from report.records.changes import compare_results
from report.records.document import Row

R = json.loads((Path(__file__).parent.parent / "references/several_models.json").read_text())
WAGES = "dataset: DATA/wages.csv\ndefaults: {tests: []}\n"
FIRMS = """
dataset: {path: DATA/investment.csv, unit: firm, time: year}
defaults: {tests: [], se: {cluster: firm}}
models:
  early: {formula: invest ~ value + capital, subset: year < 1945, focus: value}
  late: {from: early, subset: year >= 1945}
"""
PATHS = "models: {a: experience ~ education, b: log(wage) ~ education + experience}\n"


def assert_as_in_r(model, expected):
    assert model.sample.n == expected["n"]
    assert model.coef == pytest.approx(expected["coef"], rel=1e-8)
    assert [row.std_error for row in model.coefficients] == pytest.approx(expected["se"], rel=1e-8)


def remarks(found, model):
    return " ".join(map(found.words.text, model_remarks(model)))


def rows_of(document):
    table = next(each for each in document.elements if isinstance(each, report.Table))
    return {
        cells[0].strip(): cells[1:] for cells in (r.cells if isinstance(r, Row) else r for r in table.rows)
    }


def test_feasible_gls_is_fitted_in_the_order_that_it_needs(findings):
    found = findings(f"""{WAGES}models:
      second: {{from: first, weights: 1 / exp(fitted(variance))}}
      variance: log(residuals(first)^2) ~ education + experience
      first: wage ~ education + experience""")
    assert_as_in_r(found.models[0], R["fgls"])
    assert "holds in large samples" in remarks(found, found.models[0])
    assert "not for inverse-probability weights" in remarks(found, found.models[0])
    assert not found.models[0].cautions


def test_an_error_correction_term_is_a_lagged_residual(findings):
    found = findings("""
        dataset: {path: DATA/us_macro.csv, time: quarter}
        defaults: {tests: []}
        models:
          levels: log(consumption) ~ log(dpi)
          changes: diff(log(consumption)) ~ diff(log(dpi)) + lag(residuals(levels))""")
    assert_as_in_r(found.models[1], R["correction"])
    assert "cointegrating" in remarks(found, found.models[1])


@pytest.mark.parametrize("streamed", [False, True])
def test_each_row_has_the_residual_of_its_own_group(findings, monkeypatch, streamed):
    if streamed:
        monkeypatch.setattr("report.data.dataset.CELLS_IN_MEMORY", 0)
    found = findings(f"""{WAGES}models:
      normal: {{formula: wage ~ education, by: [gender, region]}}
      abnormal: abs(residuals(normal)) ~ experience""")
    assert found.models[0].name == "normal[female, other]"
    assert_as_in_r(found.models[-1], R["by_two"])


def test_residuals_are_missing_outside_the_sample_and_can_choose_rows(findings):
    first, second, above = findings(f"""{WAGES}models:
      first: {{formula: wage ~ education, transforms: [{{filter: age > 40}}]}}
      second: residuals(first) ~ age
      above: {{formula: wage ~ age, subset: residuals(first) > 0}}""").models
    assert second.whole("y") == pytest.approx(first.whole("residuals"))
    assert above.sample.n == (first.whole("residuals") > 0).sum()


def test_a_dot_leaves_out_generated_columns_and_those_of_by(findings):
    rng = np.random.default_rng(2)
    found = findings(
        "defaults: {tests: []}\nmodels: {a: y ~ x, b: {formula: y ~ ., weights: exp(fitted(a)), by: [g, h]}}",
        {"y": rng.normal(size=40), "x": rng.normal(size=40), "g": [1, 2] * 20, "h": [1] * 20 + [2] * 20},
    )
    assert [term.name for term in found.models[-1].sample.terms] == ["(Intercept)", "x"]


def test_a_generated_regressor_brings_a_caution_until_the_bootstrap_fits_both_stages(findings):
    found = findings(f"""{WAGES}models:
      first: education ~ experience
      usual: age ~ fitted(first)
      drawn: {{from: usual, se: {{bootstrap: {{draws: 150}}}}}}""")
    _, usual, drawn = found.models
    assert "may be too small" in found.words.text(usual.cautions[0])
    assert usual.coefficients[1].std_error < R["two_steps_se"] / 5
    assert drawn.coefficients[1].std_error == pytest.approx(R["two_steps_se"], rel=0.25)
    assert not drawn.cautions
    assert "every stage" in remarks(found, drawn)


def test_a_refit_to_some_rows_equals_the_whole_chain_on_those_rows(findings):
    models = """models:
      first: wage ~ education | occupation
      variance: log(residuals(first)^2) ~ age
      second: {formula: wage ~ education, weights: 1 / exp(fitted(variance))}"""
    whole = findings(WAGES + models).models[-1]
    rows = np.random.default_rng(1).integers(whole.sample.n, size=whole.sample.n)
    again = findings("defaults: {tests: []}\n" + models, whole.sample.frame()[rows][:, :11]).models[-1]
    assert whole.refit(rows=rows).coef == pytest.approx(again.coef, rel=1e-8)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("models: {a: wage ~ fitted(b), b: age ~ residuals(a)}", "circle"),
        ("models: {a: {formula: wage ~ age, weights: fitted(a)}}", "itself|circle"),
        ("models: {first: wage ~ age, b: wage ~ fitted(frist)}", "unknown model `frist`"),
        ("models: {a: wage ~ age, b: wage ~ fitted(a + 1)}", "name of one model"),
        ("models: {a: 'wage ~ sw(age, union)', b: wage ~ fitted(a)}", "several models"),
        ("transforms: [{derive: {e: residuals(a)}}]\nmodels: {a: wage ~ age}", "before any fit"),
        (
            "models: {b: wage ~ fitted(a), a: {formula: wage ~ age, "
            "transforms: [{aggregate: {by: age, values: {wage: mean(wage)}}}]}}",
            "not this model's rows",
        ),
        (
            "models: {a: wage ~ age, b: {from: a, se: {cluster: occupation}}}\n"
            "estimates: {d: a.coef.age - b.coef.age}",
            "cluster their errors alike",
        ),
        (f"{PATHS}estimates: {{d: a.coef.educaton}}", "education"),
        ("models: {a: wage ~ age}\noutputs: [{histogram: residuals(a)}]", "only in another model's"),
        (f"{PATHS}tests: [white]", "tests one model"),
        (f"{PATHS}outputs: [{{compare: {{difference: experience}}}}]", "only one of the models"),
    ],
)
def test_a_mistake_is_named(refusal, text, said):
    message = refusal(WAGES + text)
    assert any(each in message for each in said.split("|")), message


def test_estimates_and_tests_across_clustered_models_match_the_stacked_regression(document, findings):
    text = f"""{FIRMS}estimates: {{gap: late.coef.value - early.coef.value}}
tests:
  - hypothesis: [late.coef.value = early.coef.value, late.coef.capital = early.coef.capital]
expect: estimates.gap.std_error > 0 & tests.hypothesis.statistic > 0
outputs: [{{compare: {{difference: true}}}}]"""
    results = findings(text).results
    [gap], [test] = results.estimates, results.tests
    assert [gap.estimate, gap.std_error] == pytest.approx(R["clustered_gap"], rel=1e-8)
    assert (test.statistic, test.distribution) == (pytest.approx(R["clustered_wald"], rel=1e-8), "χ²")
    assert results.expectations_hold
    rows = rows_of(document(text))
    assert rows["Difference in value"][1].value == pytest.approx(gap.estimate)
    assert rows["p-value"][1].value == pytest.approx(gap.p_value)


def test_a_change_between_builds_includes_the_estimates_across_models(results):
    before, after = (results(f"{FIRMS}estimates: {{gap: late.coef.value + {k}}}") for k in (0, 1))
    [shift] = compare_results(before, after).shifts
    assert (shift.label, shift.difference) == ("gap", pytest.approx(1))


def test_a_logit_joins_a_line(results):
    [gap] = results(f"""{WAGES}estimates: {{gap: a.coef.education - b.coef.education}}
models: {{a: {{formula: union ~ education, estimator: logit}}, b: log(wage) ~ education}}""").estimates
    assert [gap.estimate, gap.std_error] == pytest.approx(R["logit_gap"], rel=1e-6)


@pytest.mark.parametrize("se", ["hc0", "hc3", "{cluster: firm}", "{cluster: [firm, year]}"])
def test_a_model_keeps_its_own_errors_in_the_joint_covariance(findings, se):
    models = findings(f"""
        dataset: DATA/investment.csv
        defaults: {{tests: [], se: {se}}}
        models:
          a: {{formula: invest ~ value, weights: 1 / value}}
          b: invest ~ value + capital | firm""").models
    both = stats.joint(models)
    for model in models:
        own = both.inference.covariance.vcov[both.span(model), both.span(model)]
        assert own == pytest.approx(model.covariance.vcov, rel=1e-6)


def test_errors_that_have_no_joint_form_are_refused(refusal):
    assert "no joint form" in refusal("""
        dataset: {path: DATA/us_macro.csv, time: quarter}
        defaults: {tests: [], se: newey_west}
        models: {a: consumption ~ dpi, b: invest ~ dpi}
        estimates: {gap: a.coef.dpi - b.coef.dpi}""")


def test_three_groups_are_compared_by_chi_squared(document):
    rows = rows_of(
        document(f"""{WAGES}models: {{m: {{formula: log(wage) ~ education, by: sector}}}}
outputs: [{{compare: {{difference: education}}}}]""")
    )
    assert rows["Equal coefficients of education, χ²"][2].value == pytest.approx(R["three_groups"], rel=1e-8)


def test_bootstrapped_models_are_drawn_together(results):
    [row] = results(
        "dataset: DATA/wages.csv\ndefaults: {tests: [], se: {bootstrap: {draws: 299}}}\n"
        f"{PATHS}estimates: {{indirect: a.coef.education * b.coef.experience}}"
    ).estimates
    assert [row.std_error, row.conf_low, row.conf_high] == pytest.approx(R["indirect_bootstrap"], rel=0.2)


def test_a_test_across_overlapping_samples_has_its_stated_size(findings):
    """200 seeded replications, as the groups of one dataset. Taken as independent, the fits never reject."""
    rng, count, n = np.random.default_rng(3), 200, 100
    x = rng.normal(size=count * n)
    y = x + rng.normal(size=count * n) * (1 + abs(x))
    models = findings(
        "defaults: {tests: [], by: g}\nmodels: {a: y ~ x, b: {from: a, subset: u < 0.7}}",
        {"x": x, "y": y, "u": rng.random(count * n), "g": np.arange(count * n) // n},
    ).models
    pairs = zip(models[:count], models[count:], strict=True)
    assert 0.02 <= np.mean([stats.joint(pair).test_equal([1, 3]).p_value < 0.05 for pair in pairs]) <= 0.09

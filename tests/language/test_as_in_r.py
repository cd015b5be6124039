"""What an R user types, and what R gives for it."""

import numpy as np
import pytest

rng = np.random.default_rng(0)
DATA = {
    "y": rng.normal(size=24),
    "x": rng.normal(size=24),
    "firm": np.repeat(["a", "B", "c", "D"], 6),
    "year": np.tile(np.arange(2000, 2006), 4),
}
PANEL = "dataset: {path: data.parquet, unit: firm, time: year}\n"


def estimates(model):
    return [row.estimate for row in model.coefficients]


@pytest.mark.parametrize(
    ("inner", "by"), [("lag(x)", "year"), ("diff(x)", "year"), ("abs(x - mean(x, by = firm))", "year")]
)
def test_a_summary_by_groups_sees_the_values_that_a_derived_column_would_hold(results, inner, by):
    found = results(
        f"{PANEL}transforms: [{{derive: {{v: '{inner}'}}}}]\n"
        f"models: {{one: 'y ~ mean({inner}, by = {by})', two: 'y ~ mean(v, by = {by})'}}",
        DATA,
    ).models
    assert estimates(found["one"]) == pytest.approx(estimates(found["two"]))


def test_aggregate_takes_lags_within_units_and_not_within_its_own_groups(findings):
    data = findings(
        f"{PANEL}transforms: [{{aggregate: {{by: year, values: {{v: sum(lag(x))}}}}}}]", DATA
    ).data
    assert data.frame.collect()["v"][1:].to_list() == pytest.approx(DATA["x"].reshape(4, 6).sum(axis=0)[:-1])


@pytest.mark.parametrize(
    ("condition", "rows"),
    [("year %in% 2003:2001", 12), ('firm < "c"', 12), ("year > mean(year, na.rm = TRUE)", 12)],
)
def test_conditions_keep_the_rows_that_r_keeps(findings, condition, rows):
    data = findings(f"transforms:\n  - filter: {condition}", DATA).data
    assert data.rows == rows
    assert "firm" not in condition or set(data.frame.collect()["firm"]) == {"a", "B"}


def test_as_factor_is_factor_under_its_own_name(one_model):
    model = one_model(DATA, "y ~ as.factor(year)")
    assert model.terms[1].name == "as.factor(year)2001"
    assert model.coef == pytest.approx(one_model(DATA, "y ~ factor(year)").coef)


def test_a_caret_joins_fixed_effects_as_in_fixest(one_model):
    data = {**DATA, "late": DATA["year"] > 2002}
    assert one_model(data, "y ~ x | firm^late").coef == pytest.approx(
        one_model(data, "y ~ x + firm:late").coef[1]
    )


def test_a_condition_that_never_holds_is_dropped_as_lm_drops_it(one_model):
    assert [term.name for term in one_model(DATA, "y ~ x + I(x > 99)").dropped_terms] == ["I(x > 99)TRUE"]


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("y ~ x:offset(year)", "y ~ x + offset(z)"),
        ("y ~ year/x", "I(year/x); for nesting, year + year:x"),
        ("lm(y ~ x)", "Write only `y ~ x`"),
        ("y x year", "outcome ~ x1 + x2"),
        ("y ~ x, year", "outcome ~ x1 + x2"),
        ("y ~ i.firm", "factor(firm)"),
        ("y ~ as.numeric(factor(year))", "number the levels"),
        ("y ~ I(x - mean(x, na.rm = FALSE))", "always skips"),
    ],
)
def test_what_cannot_be_read_gets_the_words_to_type(refusal, formula, advice):
    assert advice in refusal(f"models: {{m: '{formula}'}}", DATA)


def test_a_term_is_removed_however_its_case_is_typed_and_a_misspelt_one_is_an_error(one_model, refusal):
    assert [term.name for term in one_model(DATA, "y ~ . - Firm - YEAR").terms] == ["(Intercept)", "x"]
    assert "unknown column `yeer`" in refusal("models: {m: y ~ . - yeer}", DATA)
    assert "both sides" in refusal("models: {m: Y ~ x + y}", DATA)


def test_round_breaks_near_ties_as_r_4_does(findings):
    values = {"x": [0.15, 0.25, 0.35, 0.45, 0.55, 0.65, -0.15, None]}
    data = findings("transforms: [{derive: {r: 'round(x, 1)'}}]", values).data
    assert data.frame.collect()["r"].to_list() == [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, -0.1, None]


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("k %% 49 == 0", 204),
        ("round(k * 100, -5) == 1e5", 999),
        ("k / 10 == 0.6", 1),
        ("round(k / 100, 1) == 0.6", 10),
        ("log10(k) >= 3", 9001),
    ],
)
def test_arithmetic_is_exact_where_rs_is(findings, condition, rows):
    """R: k <- 1:10000; sum(CONDITION). The rounding to 1e5 is counted by hand, as R is one bit off there."""
    assert findings(f"transforms:\n  - filter: {condition}", {"k": np.arange(1, 10_001)}).data.rows == rows


@pytest.mark.parametrize("formula", ["y ~ x + I(x > 99)", "y ~ x * I(year > 0)"])
def test_a_model_with_a_condition_that_never_changes_can_be_charted(document, formula):
    assert document(f"models: {{m: {formula}}}\noutputs: [fit_plot]", DATA).elements

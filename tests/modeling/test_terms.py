"""Formula terms, offsets and absorbed effects. The numbers are R's, from references/terms.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from report.errors import ReportError
from report.modeling.margins import average_marginal_effects
from report.modeling.remarks import model_remarks
from report.text.phrases import Words

R = json.loads((Path(__file__).parents[1] / "references/terms.json").read_text(encoding="utf-8"))
DATA, AT = R["data"], R["at"]
ERRORS = {"classical": "classical", "robust": "robust", "cluster": {"cluster": "firm"}}


def cases(name):
    return pytest.mark.parametrize("case", R[name], ids=lambda c: f"{c.get('estimator', '')} {c['formula']}")


def errors(model):
    return [row.std_error for row in model.coefficients]


def point(formula):
    return [{name: value for name, value in AT.items() if name in formula}]


@pytest.fixture
def panel(findings):
    def fit(formula, **keys):
        model = json.dumps({"formula": formula, "tests": [], **keys})
        text = f"dataset: {{path: data.parquet, unit: firm, time: year}}\nmodels: {{m: {model}}}"
        return findings(text, DATA).models[0]

    return fit


@cases("terms")
def test_terms_equal_lm_and_glm(panel, case):
    predict = point(case["formula"]) if "prediction" in case else []
    model = panel(case["formula"], estimator=case["estimator"], predict=predict)
    rows = {row.term: (row.estimate, row.std_error) for row in model.coefficients}
    assert set(rows) == set(case["terms"])
    for term, *expected in zip(case["terms"], case["coef"], case["se"], strict=True):
        assert rows[term] == approx(expected, rel=1e-6)
    assert (model.stats["n"], model.stats["log_likelihood"]) == approx((case["n"], case["log_likelihood"]))
    if predict:
        assert model.predictions[0].fit == approx(case["prediction"])
    for name, expected in case.get("margins", {}).items():
        row = next(effect.row for effect in average_marginal_effects(model) if effect.name == name)
        assert (row.estimate, row.std_error) == approx(expected, rel=1e-5)


def test_levels_are_in_natural_order_and_the_reference_is_rs(panel):
    names = [term.name for term in panel("y ~ size + wave").terms]
    assert names[1:] == ["size5-9", "size50-99", "size100+", "wavet2", "wavet10"]


@cases("effects")
def test_absorbed_effects_equal_fixest(panel, case):
    keys = {"estimator": case["estimator"], **({"weights": "w"} if case["weighted"] else {})}
    for name, se in ERRORS.items():
        model = panel(case["formula"], se=se, predict=point(case["formula"]) * (name == "cluster"), **keys)
        assert errors(model) == approx(case[name], rel=1e-5), name
    assert [term.name for term in model.terms] == case["terms"]
    assert model.coef == approx(case["coef"], rel=1e-6)
    assert model.sample.n + model.stats["n_dropped"] == len(DATA["y"])
    assert model.sample.n == case["n"]
    assert model.predictions[0].fit == approx(case["prediction"], rel=1e-5)
    if case["estimator"] != "ols":
        assert model.stats["log_likelihood"] == approx(case["log_likelihood"])


@cases("trends")
def test_absorbed_slopes_equal_lm_with_every_column(panel, case):
    model = panel(case["formula"], predict=point(case["formula"]))
    assert (*model.coef, *errors(model)) == approx((case["coef"], case["se"]))
    assert model.df_residual == case["df"]
    assert model.predictions[0].fit == approx(case["prediction"])
    assert np.square(model.whole("residuals")).sum() == approx(model.stats["ss_residual"])
    if "hc3" in case:
        assert errors(panel(case["formula"], se="hc3")) == approx([case["hc3"]])


def test_clustered_errors_count_slopes_as_fixest_does(panel):
    assert errors(panel("y ~ x | firm[year] + year", se=ERRORS["cluster"])) == approx(R["clustered_trend"])


@pytest.mark.parametrize(
    ("formula", "estimator"), [("y ~ x | firm[z]", "ols"), ("count ~ x | firm", "poisson")]
)
def test_streamed_rows_give_the_same_fit(panel, request, formula, estimator):
    whole = panel(formula, estimator=estimator, se="robust")
    request.getfixturevalue("tiny_blocks")
    streamed = panel(formula, estimator=estimator, se="robust")
    assert errors(streamed) == approx(errors(whole))
    margins = [average_marginal_effects(each)[0].row.estimate for each in (whole, streamed)]
    assert margins[1] == approx(margins[0])


def test_a_resample_absorbs_its_own_slopes(panel):
    model, late = panel("y ~ x | firm[year]"), np.array(DATA["year"]) > 2002
    assert model.refit(rows=late).coef == approx(panel("y ~ x | firm[year]", subset="year > 2002").coef)


def test_marginal_effects_use_each_rows_own_effects(panel):
    counts = panel("count ~ x + I(x^2) + offset(log(z)) | firm", estimator="poisson", se=ERRORS["cluster"])
    (effect,) = average_marginal_effects(counts)
    assert (effect.row.estimate, effect.row.std_error) == approx(R["poisson_margin"], rel=1e-5)
    (effect,) = average_marginal_effects(panel("event ~ x | firm + year", estimator="logit"))
    assert effect.row.estimate == approx(R["logit_margin"])


@pytest.mark.parametrize("term", ["ban", "mixed"])
def test_separated_zeros_are_left_out_and_counted(panel, term):
    model = panel(f"count ~ x + {term} | firm + year", estimator="poisson", se="robust")
    expected = R["separated"]
    assert (*model.coef, *errors(model)) == approx((*expected["coef"], *expected["robust"]), rel=1e-6)
    assert model.sample.n == expected["n"] == len(DATA["y"]) - model.stats["n_dropped"]
    assert any("separated" in str(lost.reason) for lost in model.sample.lost)
    assert str(model.cautions[0]).startswith(f"{term} has no finite estimate")


def test_zeros_that_two_effects_separate_together_are_left_out(one_model):
    """Two blocks of groups are linked only by zeros, all in one direction, and no group is all zeros."""
    random = np.random.RandomState(0)
    a, b = np.repeat(np.arange(6), 10), np.tile([0, 1], 30) + np.repeat([0, 2], 30)
    x, y = random.normal(size=63), np.append(1 + random.poisson(2, 60), [0, 0, 0])
    data = {"a": np.append(a, [0, 1, 2]), "b": np.append(b, [2, 3, 3]), "x": x, "y": y}
    model = one_model(data, "y ~ x | a + b", estimator="poisson")
    assert model.sample.n == 60
    assert model.coef == approx(one_model(data, "y ~ x | a + b", estimator="poisson", subset="y > 0").coef)


def test_an_extreme_value_is_not_taken_for_separation(one_model):
    data = {**DATA, "x": [*DATA["x"]]}
    counts, firms = np.array(DATA["count"]), np.array(DATA["firm"])
    is_used = np.isin(firms, firms[counts > 0])
    data["x"][np.flatnonzero((counts == 0) & is_used)[0]] = 1e6
    data = {name: np.array(values)[is_used] for name, values in data.items()}
    model = one_model(data, "count ~ x | firm", estimator="poisson")
    assert model.sample.n == is_used.sum()
    assert model.coef == approx(one_model(data, "count ~ x + factor(firm)", estimator="poisson").coef[1:2])


def test_badly_connected_groups_give_the_fit_with_dummies(one_model, monkeypatch):
    monkeypatch.setattr("report.modeling.reweighting._PATIENCE", 5)
    random, a = np.random.RandomState(0), np.repeat(np.arange(30), 6)
    x = random.normal(size=len(a))
    data = {"a": a, "b": a + np.tile([0, 1], 90), "x": x, "y": 1 + random.poisson(np.exp(x))}
    model = one_model(data, "y ~ x + sqrt(b) | a + b", estimator="poisson")
    dummies = one_model(data, "y ~ x + factor(a) + factor(b)", estimator="poisson")
    assert model.coef == approx(dummies.coef[1:2])
    assert model.fit.dropped == ["sqrt(b)"]


def test_a_short_binary_panel_is_biased_and_says_so(one_model):
    """With two rows in a group, logit's estimate tends to twice the truth (Andersen, 1973)."""
    random = np.random.RandomState(0)
    x, level = np.tile([0, 1], 10_000), np.repeat(random.normal(size=10_000), 2)
    data = {"g": np.arange(20_000) // 2, "x": x, "y": 1 * (level + x > random.logistic(size=20_000))}
    short = one_model(data, "y ~ x | g", estimator="logit")
    assert short.coef == approx([2], rel=0.06)
    assert "incidental-parameter" in str(short.cautions[0])
    assert not one_model(data, "y ~ x | I(g %% 50)", estimator="logit").cautions
    assert not one_model(data, "y ~ x | g", estimator="poisson").cautions


@pytest.mark.parametrize(
    ("language", "labels", "notes"),
    [
        (
            "en",
            ["z, orthogonal polynomial of degree 1"],
            ["as an offset", "slope on year for each group of firm"],
        ),
        ("zh-Hans", ["z的 1 次正交多项式"], ["偏移项", "斜率随"]),
    ],
)
def test_terms_are_described_in_the_reports_language(panel, language, labels, notes):
    model, words = panel("y ~ poly(z, 1) + offset(x) | firm[year]"), Words(language)
    assert [words.text(term.label).replace(" ", "") for term in model.terms] == [
        label.replace(" ", "") for label in labels
    ]
    said = " ".join(map(words.text, model_remarks(model)))
    assert all(note in said for note in notes)


@pytest.mark.parametrize(
    ("formula", "keys", "message"),
    [
        ("y ~ firm[year]", {}, "belongs after the `|`"),
        ("y ~ x | firm[size]", {}, "a slope needs numbers"),
        ("y ~ x | firm[z^2]", {}, r"I\(z\^2\)"),
        ("y ~ x | firm[z]^market[z]", {}, "not an effect with slopes"),
        ("y ~ x | firm[[z]", {}, "never closed"),
        ("y ~ x | firm[yaer]", {}, "yaer"),
        ("y ~ x | firm[treat]", {"predict": [{"x": 0, "firm": 7, "treat": 0}]}, "unknown"),
        ("y ~ year | firm[year]", {}, "does not vary"),
        ("y ~ poly(size, 2)", {}, "needs numbers"),
        ("y ~ poly(treat, 2)", {}, "too few for a polynomial"),
        ("y ~ poly(x, 0)", {}, "from 1 to 25"),
        ("y ~ i(year, treat, ref = 1999)", {}, "1999"),
        ("y ~ i(size, ref = small)", {}, "in quotes"),
        ("y ~ i(year, treat, base = 2001)", {}, "wrong arguments"),
        ("y ~ lag(x, 1:99999)", {}, "limit"),
        ("y ~ x / z", {}, r"I\(x/z\)"),
        ("y ~ x + offset(size)", {}, "not a number"),
        ("y ~ x:offset(z)", {}, "offset"),
        ("count ~ x + offset(log(ban))", {"estimator": "poisson"}, r"log\(ban\)"),
        ("y ~ x + offset(z)", {"estimator": "random_effects"}, "cannot use an offset"),
        ("count ~ treat | firm", {"estimator": "poisson"}, "does not vary"),
        ("count ~ ban | firm", {"estimator": "poisson"}, "separation: `ban`"),
        ("I(count > 0) ~ x + ban | firm", {"estimator": "logit"}, "separation: `ban`"),
        ("I(count > 0) ~ x + ban | firm", {"estimator": "probit"}, "separation: `ban`"),
        ("I(x > 0) ~ x | firm", {"estimator": "logit"}, "separation: `x`"),
        ("treat ~ x | firm", {"estimator": "logit"}, "outcome never changes"),
        ("count ~ x | firm", {"estimator": "logit"}, "must be 0 or 1"),
    ],
)
def test_a_mistake_is_explained(panel, formula, keys, message):
    with pytest.raises(ReportError, match=message.replace("|", r"\|")):
        panel(formula, **keys)


def test_a_comparison_shows_which_models_absorb_slopes(document):
    spec = "models: {a: y ~ x | firm, b: 'y ~ x | firm[year]'}\noutputs: [{compare: [a, b]}]"
    table = next(element for element in document(spec, DATA).elements if hasattr(element, "rows"))
    assert ["Slopes on year by firm", "No", "Yes"] in [list(row.cells) for row in table.rows]


def test_separation_is_found_among_outcomes_of_very_different_sizes(one_model):
    """As in trade flows: here the firms' sizes span sixteen orders of magnitude."""
    flows = np.array(DATA["count"]) * 10 ** (np.array(DATA["firm"]) % 5 * 4.0)
    data = {**DATA, "count": flows, "ban": np.array(DATA["ban"]) * (np.array(DATA["firm"]) % 5 < 2)}
    model = one_model(data, "count ~ x + ban | firm + year", estimator="poisson")
    assert model.fit.dropped == ["ban"]
    assert model.coef == approx(one_model(data, "count ~ x | firm + year", estimator="poisson").coef)


def test_slopes_work_with_instruments_and_resampling(panel):
    absorbed = panel("y ~ 1 | firm[year] | x ~ mixed", se={"bootstrap": {"draws": 50, "cluster": "firm"}})
    assert absorbed.coef[0] == approx(
        panel("y ~ factor(firm) * I(year - 2004) | x ~ mixed").row("x").estimate
    )


def test_a_nested_test_counts_absorbed_slopes(findings):
    spec = """
        models:
          small: y ~ x | firm
          absorbed: {formula: "y ~ x + z | firm[year]", tests: [nested: small]}
          columns: {formula: "y ~ x + z + factor(firm):I(year - 2004) | firm", tests: [nested: small]}
    """
    absorbed, columns = (model.tests[0] for model in findings(spec, DATA).models[1:])
    assert (absorbed.statistic, *absorbed.df) == approx((columns.statistic, *columns.df))
